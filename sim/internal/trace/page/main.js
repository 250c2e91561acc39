// @ts-check

/** Keeps the views on one chosen entry, which the address names so that it can be shared. */
class Page {
  /** @param {Model} model of at least one entry */
  constructor(model) {
    this.model = model;
    this.timeline = new Timeline(model);
    this.views = [this.timeline, new Log(model), new Details(model)];
    const verdict = model.entries.find((entry) => entry.kind === "verdict");
    this.chosen = this.addressed() ?? verdict ?? model.entries[0];
    this.drawHeader(verdict);
    this.listen();
    this.choose(this.chosen);
  }

  addressed() {
    return this.model.entry(Number(location.hash.slice(1)));
  }

  /** @param {Entry | undefined} verdict */
  drawHeader(verdict) {
    const { entries, faults } = this.model;
    const count = (/** @type {number} */ n, /** @type {string} */ noun) => `${n} ${noun}${n === 1 ? "" : "s"}`;
    const length = roughly(entries[entries.length - 1].time);
    byId("summary").textContent = `${count(entries.length, "event")} and ${count(faults.length, "fault")} in ${length}`;
    for (const id of ["previous-fault", "next-fault"]) byId(id).hidden = faults.length === 0;
    if (verdict) Object.assign(choosing(byId("verdict"), verdict.id), { hidden: false, textContent: headline(verdict) });
  }

  listen() {
    const step = (/** @type {number} */ by) => () => this.choose(this.model.entry(this.chosen.id + by));
    const nextFault = () => this.choose(this.model.faults.find((fault) => fault.id > this.chosen.id));
    const previousFault = () => this.choose(this.model.faults.findLast((fault) => fault.id < this.chosen.id));
    const zoom = (/** @type {number} */ levels) => () => this.timeline.zoom(levels);

    /** @type {Record<string, () => void>} */
    const anywhere = {
      ArrowLeft: step(-1),
      ArrowRight: step(1),
      Home: () => this.choose(this.model.entries[0]),
      End: () => this.choose(this.model.entries.at(-1)),
      c: () => this.choose(this.model.entry(this.chosen.cause)),
      r: () => this.choose(this.model.results(this.chosen)[0]),
      f: nextFault,
      F: previousFault,
      "+": zoom(1),
      "=": zoom(1),
      "-": zoom(-1),
    };
    /** @type {Record<string, () => void>} elsewhere, these scroll */
    const inLog = { ArrowUp: step(-1), ArrowDown: step(1) };

    addEventListener("keydown", (event) => {
      const command = anywhere[event.key] ?? (event.target === byId("log") ? inLog[event.key] : undefined);
      if (!command || event.ctrlKey || event.metaKey || event.altKey) return;
      event.preventDefault();
      command();
    });
    addEventListener("click", (event) => {
      const target = /** @type {Element} */ (event.target).closest("[data-entry]");
      if (target instanceof HTMLElement) this.choose(this.model.entry(Number(target.dataset.entry)));
    });
    addEventListener("hashchange", () => this.choose(this.addressed()));
    byId("next-fault").addEventListener("click", nextFault);
    byId("previous-fault").addEventListener("click", previousFault);
    byId("zoom-in").addEventListener("click", zoom(1));
    byId("zoom-out").addEventListener("click", zoom(-1));
  }

  /** @param {Entry | undefined} entry */
  choose(entry) {
    if (!entry) return;
    const followedLink = byId("details").contains(document.activeElement);
    this.chosen = entry;
    for (const view of this.views) view.show(entry);
    // The link that had the focus has been replaced.
    if (followedLink) (byId("causes").querySelector("button") ?? byId("log")).focus();
    history.replaceState(null, "", "#" + entry.id);
  }
}

const model = new Model(JSON.parse(byId("trace").textContent ?? ""));
if (model.entries.length > 0) new Page(model);
