// Follows a log, by asking for the bytes after those that the page has.
"use strict";

{
  const log = byId("log");
  const piece = 256 << 10, mostBehind = 8 * piece, mostShown = 2 << 20;
  let offset = Number(log.dataset.end), whole = log.dataset.start === "0", decoder = new TextDecoder();
  let shown = log.textContent.length;
  const room = Math.max(mostShown, shown + piece); // "Show all" is not undone at once

  const atBottom = () => log.scrollHeight - log.scrollTop - log.clientHeight < 24;
  const toBottom = () => log.scrollTop = log.scrollHeight;
  const pictures = text => text.replace(/[\0-\x08\v\f\x0e-\x1f]/g, code => String.fromCharCode(0x2400 + code.charCodeAt(0))).replace(/\r\n?/g, "\n");

  // add keeps to the bottom, unless the reader has scrolled away from it.
  function add(node) {
    const sticks = atBottom();
    log.append(node);
    shown += node.textContent.length;
    while (shown > room && log.firstChild !== node) {
      shown -= log.firstChild.textContent.length;
      log.firstChild.remove();
      whole = false;
    }
    if (sticks) toBottom();
  }

  function jump(to, why) {
    add(Object.assign(document.createElement("mark"), {textContent: why}));
    offset = to;
    whole = false;
    decoder = new TextDecoder();
  }

  // poll returns the milliseconds until the next one, or null after the last.
  async function poll() {
    const response = isLive() && await ask(`?format=raw&start=${offset}&end=${offset + piece}`);
    const bytes = response && await response.arrayBuffer().catch(() => null);
    if (!bytes) return 1000;
    const size = Number(response.headers.get("X-Log-Size"));
    if (size < offset) {
      jump(0, "The file was cut short, and is shown from its start.");
    } else if (size - offset > mostBehind) {
      jump(size - piece, `${(size - piece - offset).toLocaleString("en")} bytes are left out here. The download has them.`);
    } else if (bytes.byteLength > 0) {
      offset += bytes.byteLength;
      add(document.createTextNode(pictures(decoder.decode(bytes, {stream: true}))));
      byId("extent").textContent = `${whole ? "All" : "The end of"} ${size.toLocaleString("en")} bytes`;
    }
    if (offset < size) return 50;
    if (response.headers.get("X-Log-Ended") !== "true") return 1000;
    notice("The container has ended");
    byId("live").remove();
    return null;
  }

  async function follow() {
    const delay = await poll();
    if (delay !== null) setTimeout(follow, delay);
  }

  byId("wrap").addEventListener("click", () => log.classList.toggle("unwrapped"));
  addEventListener("DOMContentLoaded", () => {
    log.focus({focusVisible: false});
    if (!new URLSearchParams(location.search).has("start")) toBottom();
    if ("follow" in log.dataset) follow();
  });
}
