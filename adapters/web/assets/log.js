// Follows a log, by asking for the bytes after those that the page has.
"use strict";

{
  const log = byId("log");
  const piece = 256 << 10, mostBehind = 8 * piece, usuallyShown = 2 << 20, mostShown = 16 << 20;
  let offset = Number(log.dataset.end), mark = log.dataset.mark, whole = log.dataset.start === "0", decoder = new TextDecoder();
  let shown = log.textContent.length;
  // A reader who has chosen where to start keeps all from there on.
  const query = new URLSearchParams(location.search), pinned = query.has("at") || Number(query.get("start") ?? -1) >= 0;

  const atBottom = () => log.scrollHeight - log.scrollTop - log.clientHeight < 24;
  const toBottom = () => log.scrollTop = log.scrollHeight;
  const pictures = text => text.replace(/[\0-\x08\v\f\x0e-\x1f]/g, code => String.fromCharCode(0x2400 + code.charCodeAt(0))).replace(/\r\n?/g, "\n");

  // isRead says that the old text may be before the reader's eyes.
  const isRead = () => pinned || !atBottom() || isSelecting();
  const note = text => Object.assign(document.createElement("mark"), {textContent: text});

  // add keeps to the bottom, unless the reader has scrolled away from it.
  function add(node) {
    const sticks = atBottom(), trims = !isRead();
    log.append(node);
    shown += node.textContent.length;
    while (trims && shown > usuallyShown && log.firstChild !== node) {
      shown -= log.firstChild.textContent.length;
      log.firstChild.remove();
      whole = false;
    }
    if (sticks) toBottom();
  }

  function jump(to, why) {
    add(note(why));
    [offset, mark, whole, decoder] = [to, null, false, new TextDecoder()];
  }

  function finish(why) {
    tell("Stale", why);
    byId("live").remove();
    return null;
  }

  // poll returns the milliseconds until the next one, or null after the last.
  async function poll() {
    if (shown > mostShown && pinned) {
      const end = note("The page is full. ");
      end.append(Object.assign(document.createElement("a"), {href: `?start=${offset}`, textContent: "Read on"}));
      add(end);
      return finish("The page is full");
    }
    const answer = isLive() && await ask(`?format=raw&start=${offset}&end=${offset + piece}`);
    if (!answer) return 1000;
    const {headers, bytes} = answer, size = Number(headers.get("X-Log-Size")), ended = headers.get("X-Log-Ended") === "true";
    if (!headers.has("X-Log-Size")) return ended ? finish("This has been aggregated; reload for the rest") : 5000;
    if (shown > mostShown && isRead()) {
      tell("Held", "The page is full, and goes on when you scroll to its end");
      return 1000;
    }
    tell("Live");
    if (size < offset || mark && mark !== headers.get("X-Log-From")) {
      jump(0, "Here the file was rotated or cut short. It is shown from its start.");
    } else if (size - offset > mostBehind && !pinned) {
      jump(size - piece, `${(size - piece - offset).toLocaleString("en")} bytes are left out here. The download has them.`);
    } else if (bytes.byteLength > 0) {
      offset += bytes.byteLength;
      mark = headers.get("X-Log-To");
      add(document.createTextNode(pictures(decoder.decode(bytes, {stream: true}))));
      setText(byId("extent"), `${whole ? "All" : "The end of"} ${size.toLocaleString("en")} bytes`);
    }
    if (offset < size) return 50;
    return ended ? finish("The container has ended") : 1000;
  }

  async function follow() {
    const delay = await poll();
    if (delay !== null) setTimeout(follow, delay);
  }

  byId("wrap").addEventListener("click", () => log.classList.toggle("unwrapped"));
  addEventListener("DOMContentLoaded", () => {
    log.focus({focusVisible: false});
    if (!pinned) toBottom();
    if ("follow" in log.dataset) follow();
  });
}
