// @ts-check

/** The colours of states. Any other is drawn as work in progress. */
const TONES = {
  waiting: ["waiting", "queued", "registering", "tight"],
  good: ["running", "active", "leased", "ready", "joined", "sound"],
  ending: ["cancelling", "lingering", "stopping", "finishing", "cleaning", "archiving", "expiring", "trimming", "draining", "scrubbing", "stale", "removing", "leaving"],
  trouble: ["killing", "quarantined", "dismissed", "halted", "dead"],
  resting: ["idle", "done", "retired", "retained", "free", "gone"],
};

/** @param {string} state */
function toneOf(state) {
  return "tone-" + (Object.entries(TONES).find(([, states]) => states.includes(state))?.[0] ?? "working");
}

/**
 * Makes an element. Strings become text and never markup, which is what keeps users' text harmless.
 * @param {string} tag
 * @param {string} className
 * @param {...(Node | string)} children
 */
function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

/**
 * Sets an element's children, of which there may be too many to pass as arguments.
 * @param {HTMLElement} parent
 * @param {Node[]} children
 */
function fill(parent, children) {
  parent.replaceChildren();
  for (const child of children) parent.append(child);
  return parent;
}

/** @param {string} id */
function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * Makes a click on an element choose an entry.
 * @param {HTMLElement} target
 * @param {number} id
 */
function choosing(target, id) {
  target.dataset.entry = String(id);
  return target;
}

/** @param {Entry} entry */
function classesOf(entry) {
  return entry.failed ? entry.kind + " failed" : entry.kind;
}

/** @param {Entry} entry */
function headline(entry) {
  return entry.text.split("\n", 1)[0];
}

/** @param {number} seconds */
function timestamp(seconds) {
  return (Math.floor(Math.round(seconds * 1e6) / 1000) / 1000).toFixed(3);
}

/** @param {number} seconds */
function roughly(seconds) {
  if (seconds < 10) return Number(seconds.toFixed(1)) + "s";
  if (seconds < 120) return Math.round(seconds) + "s";
  return seconds < 7200 ? Math.round(seconds / 60) + "m" : Math.round(seconds / 3600) + "h";
}

/** @param {string} state */
function badge(state) {
  return element("span", "badge " + toneOf(state), state);
}
