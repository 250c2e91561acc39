// The server writes every page. This keeps one up to date, and adds the theme and the keys.
"use strict";

const root = document.documentElement;
const byId = id => document.getElementById(id);
const isPressed = button => button?.getAttribute("aria-pressed") === "true";
const toggle = button => button.setAttribute("aria-pressed", !isPressed(button));
const isLive = () => isPressed(byId("live")) && !document.hidden;
const isSelecting = () => !getSelection().isCollapsed && byId("main").contains(getSelection().anchorNode);

function setText(element, text) {
  if (element && element.textContent !== text) element.textContent = text;
}

// tell says how the page stands, in the button and in a sentence. Only one that is live may claim to know the node's health.
function tell(state, text = "") {
  root.dataset.state = state;
  setText(byId("notice"), text);
  setText(byId("live"), isPressed(byId("live")) ? state : "Paused");
  if (state === "Stale" && byId("health")) Object.assign(byId("health"), {className: "badge calm", textContent: "unknown"});
}

// stored reads or writes a choice. A browser may forbid both.
function stored(key, value) {
  try {
    return value ? localStorage.setItem(key, value) : localStorage.getItem(key);
  } catch {
    return null;
  }
}

root.dataset.scripted = "";
root.dataset.theme = stored("theme") ?? "";

function switchTheme() {
  const dark = root.dataset.theme ? root.dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  root.dataset.theme = dark ? "light" : "dark";
  stored("theme", root.dataset.theme);
}

let lastHeard = new Date();

// ask returns a good answer with its bytes, or says what came in its place and returns null.
async function ask(url) {
  const unanswered = () => tell("Stale", `The node does not answer; this is as of ${lastHeard.toLocaleTimeString()}`);
  const slow = setTimeout(unanswered, 3000);
  const response = await fetch(url, {redirect: "manual", signal: AbortSignal.timeout(20000)}).catch(() => null);
  const bytes = await response?.arrayBuffer().catch(() => null);
  clearTimeout(slow);
  if (bytes && (response.ok || response.headers.has("X-Log-Awaited"))) {
    lastHeard = new Date();
    return {headers: response.headers, bytes};
  }
  if (response?.status === 401 || response?.status === 403) {
    tell("Stale", "You may no longer see this; reload to log in");
    setText(byId("you"), "");
  } else if (response?.status === 404 || response?.type === "opaqueredirect") {
    tell("Stale", "This has left the node");
  } else {
    unanswered();
  }
  return null;
}

// morph changes only what differs, so the focus, the scrolling and a half-typed filter stay.
function morph(old, fresh) {
  if (old.isEqualNode(fresh)) return;
  if (old.nodeName !== fresh.nodeName || !(old instanceof Element)) return old.replaceWith(fresh);
  for (const name of old.getAttributeNames()) if (!fresh.hasAttribute(name)) old.removeAttribute(name);
  for (const {name, value} of fresh.attributes) if (old.getAttribute(name) !== value) old.setAttribute(name, value);
  const was = [...old.childNodes], is = [...fresh.childNodes];
  is.forEach((child, i) => i < was.length ? morph(was[i], child) : old.append(child));
  was.slice(is.length).forEach(child => child.remove());
}

// refocus follows a row that has moved, or Enter would open the one that has taken its place.
function refocus(element, href) {
  if (element.isConnected && (!href || element.getAttribute("href") === href || "inplace" in element.dataset)) return;
  const same = element.id ? byId(element.id) : [...byId("main").querySelectorAll("a")].find(a => a.getAttribute("href") === href);
  (same ?? byId("main")).focus({preventScroll: true});
}

let lastAsked = 0;

// refresh spares a selection, unless the reader has asked for another view.
async function refresh(asked = true) {
  const turn = ++lastAsked;
  const answer = await ask(location.href);
  const fresh = answer && new DOMParser().parseFromString(new TextDecoder().decode(answer.bytes), "text/html");
  if (!fresh?.getElementById("main") || turn !== lastAsked) return;
  if (fresh.getElementById("log")) return location.reload(); // it has a script of its own
  const held = !asked && isSelecting();
  const focused = document.activeElement, href = focused.getAttribute("href");
  for (const id of ["you", held ? "health" : "main"]) if (byId(id)) morph(byId(id), fresh.getElementById(id));
  refocus(focused, href);
  held ? tell("Held", "The page stands still while text is selected") : tell("Live");
}

function go(url) {
  history.replaceState(null, "", url);
  return refresh();
}

async function keepUp() {
  if (isLive()) await refresh(false);
  setTimeout(keepUp, 2000);
}

function step(by) {
  const rows = [...document.querySelectorAll("tbody tr")].filter(row => row.querySelector("a"));
  const at = rows.indexOf(document.activeElement.closest("tr"));
  rows[Math.max(0, Math.min(at + by, rows.length - 1))]?.querySelector("a").focus();
}

const keys = {
  "/": () => byId("filter")?.select(),
  j: () => step(1),
  k: () => step(-1),
  p: () => byId("live")?.click(),
  t: switchTheme,
};

addEventListener("keydown", event => {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.key === "Escape" && event.target.id === "filter") {
    event.target.value = "";
    applyFilter();
    byId("main").focus({preventScroll: true});
  }
  if (event.target instanceof HTMLInputElement) return;
  const tab = /^[1-9]$/.test(event.key) && document.querySelectorAll("header nav a")[event.key - 1];
  if (!tab && !Object.hasOwn(keys, event.key)) return;
  event.preventDefault();
  tab ? tab.click() : keys[event.key]();
});

addEventListener("click", event => {
  const target = event.target.closest("button[type=button], a[data-inplace]");
  if (!target || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  if (target.id === "theme") switchTheme();
  else if (target.hasAttribute("aria-pressed")) toggle(target);
  else go(target.href).then(() => target.rel && byId("filter").scrollIntoView({block: "nearest"}));
  if (target.id === "live") tell(root.dataset.state ?? "Live", byId("notice").textContent);
});

let typing;

function applyFilter() {
  clearTimeout(typing);
  return go("?" + new URLSearchParams([...new FormData(byId("filter").form)].filter(([, value]) => value)));
}

addEventListener("input", event => {
  if (event.target.id !== "filter") return;
  clearTimeout(typing);
  typing = setTimeout(applyFilter, 120);
});

addEventListener("submit", event => {
  if (event.target !== byId("filter")?.form) return;
  event.preventDefault();
  applyFilter().then(() => byId("filter").closest("section").querySelector("tbody a")?.focus());
});

addEventListener("DOMContentLoaded", () => byId("live") && !byId("log") && setTimeout(keepUp, 2000));
