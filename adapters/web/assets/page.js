// The server writes every page. This keeps one up to date, and adds the theme and the keys.
"use strict";

const root = document.documentElement;
const byId = id => document.getElementById(id);
const isPressed = button => button?.getAttribute("aria-pressed") === "true";
const toggle = button => button.setAttribute("aria-pressed", !isPressed(button));
const isLive = () => isPressed(byId("live")) && !document.hidden;

function notice(text) {
  if (byId("notice").textContent !== text) byId("notice").textContent = text;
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

// ask returns a good answer, or says what came in its place and returns null.
async function ask(url) {
  const response = await fetch(url, {redirect: "manual", signal: AbortSignal.timeout(30000)}).catch(() => null);
  if (response?.ok) {
    notice("");
    return response;
  }
  if (response?.status === 404 || response?.type === "opaqueredirect") notice("This has left the node");
  else if (response?.status === 401 || response?.status === 403) notice("You may no longer see this");
  else notice("The node does not answer; retrying");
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

async function refresh() {
  const turn = ++lastAsked;
  const text = await (await ask(location.href))?.text().catch(() => null);
  const fresh = text && new DOMParser().parseFromString(text, "text/html").getElementById("main");
  if (!fresh || turn !== lastAsked) return;
  const focused = document.activeElement, href = focused.getAttribute("href");
  morph(byId("main"), fresh);
  refocus(focused, href);
}

function go(url) {
  history.replaceState(null, "", url);
  return refresh();
}

async function keepUp() {
  const selecting = !getSelection().isCollapsed;
  if (isLive() && !selecting) await refresh();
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
  if (event.target.id === "filter") {
    if (event.key === "Escape") byId("main").focus({preventScroll: true});
    return;
  }
  const tab = /^[1-9]$/.test(event.key) && document.querySelectorAll("header nav a")[event.key - 1];
  if (!tab && !Object.hasOwn(keys, event.key)) return;
  event.preventDefault();
  tab ? tab.click() : keys[event.key]();
});

addEventListener("click", event => {
  const target = event.target.closest("button, a[data-inplace]");
  if (!target || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  if (target.id === "theme") switchTheme();
  else if (target.hasAttribute("aria-pressed")) toggle(target);
  else go(target.href).then(() => target.rel && byId("filter").scrollIntoView({block: "nearest"}));
});

let typing;

function applyFilter() {
  clearTimeout(typing);
  return go("?" + new URLSearchParams([...new FormData(byId("filter").form)].filter(([, value]) => value)));
}

addEventListener("input", () => {
  clearTimeout(typing);
  typing = setTimeout(applyFilter, 120);
});

addEventListener("submit", event => {
  event.preventDefault();
  applyFilter().then(() => byId("filter").closest("section").querySelector("tbody a")?.focus());
});

addEventListener("DOMContentLoaded", () => byId("live") && !byId("log") && setTimeout(keepUp, 2000));
