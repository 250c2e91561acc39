// @ts-check

const COLUMN_WIDTHS = [4, 8, 14, 24, 40, 64, 96];
const TICK_WIDTH = 72;
const PAUSE_SECONDS = 0.5;
const PAUSE_LABEL_WIDTH = 40;
/** With more lanes than this, most are at rest wherever one looks. */
const MANY_LANES = 24;

/**
 * A lane is busy in the ranges of columns where it has an entry, a change, or a state that is not at rest.
 * @typedef {{row: HTMLElement, track: HTMLElement, busy: [number, number][]}} Lane
 */

/** Draws a lane for each subject, and a column for each entry, so that milliseconds and minutes are equally readable. */
class Timeline {
  /** @param {Model} model */
  constructor(model) {
    this.model = model;
    this.view = byId("timeline");
    this.chart = byId("chart");
    this.hideResting = /** @type {HTMLInputElement} */ (byId("hide-resting"));
    /** @type {Map<?number, Lane>} by subject; null has what belongs to no node */
    this.lanes = new Map();
    /** @type {Entry[]} the chosen entry and its causes */
    this.chain = [];
    this.zoomLevel = COLUMN_WIDTHS.indexOf(model.entries.length > 200 ? 40 : 64);

    this.chart.style.setProperty("--columns", String(model.entries.length + 2));
    this.drawLanes();
    this.marks = model.entries.map((entry) => this.drawMark(entry));
    this.hideResting.checked = this.lanes.size > MANY_LANES;
    this.hideResting.addEventListener("change", () => this.refresh());
    this.view.addEventListener("scroll", () => this.refresh());
    addEventListener("resize", () => this.refresh());
    this.zoom(0);
  }

  get columnWidth() {
    return COLUMN_WIDTHS[this.zoomLevel];
  }

  drawLanes() {
    if (this.model.entries.some((entry) => entry.subject === null)) {
      this.chart.append(this.addLane(null, { node: "", kind: "", id: "", name: "cluster" }).row);
    }
    for (const node of this.model.nodes) {
      const group = element("div", "group");
      for (const index of this.model.subjectsOf(node)) {
        const lane = this.addLane(index, this.model.subjects[index]);
        for (const span of this.model.spans[index]) this.drawBar(lane, span);
        group.append(lane.row);
      }
      this.chart.append(group);
    }
  }

  /**
   * @param {?number} index
   * @param {Subject} subject
   */
  addLane(index, { node, kind, id, name }) {
    const heading = index === null || kind === "node";
    const caption = heading || this.model.nodes.length === 1 ? kind : `${node} ${kind}`;
    const label = element("span", "name", element("b", "", name), element("small", "", caption));
    label.title = `${name}\n${id}`;
    const track = element("div", "track");
    /** @type {Lane} */
    const lane = { row: element("div", "lane " + kind, label, track), track, busy: heading ? [[0, Infinity]] : [] };
    this.lanes.set(index, lane);
    return lane;
  }

  /**
   * @param {Lane} lane
   * @param {Span} span
   */
  drawBar(lane, span) {
    const bar = element("div", "bar " + toneOf(span.state), element("span", "", span.state));
    bar.title = span.detail ? `${span.state}: ${span.detail}` : span.state;
    bar.style.setProperty("--length", String(span.to - span.from));
    this.place(lane, choosing(bar, span.from), span.from, TONES.resting.includes(span.state) ? span.from : span.to);
  }

  /** @param {Entry} entry */
  drawMark(entry) {
    const mark = choosing(element("div", "mark " + classesOf(entry)), entry.id);
    mark.title = `${timestamp(entry.time)} ${headline(entry)}`;
    this.place(/** @type {Lane} */ (this.lanes.get(entry.subject)), mark, entry.id, entry.id);
    return mark;
  }

  /**
   * @param {Lane} lane
   * @param {HTMLElement} item
   * @param {number} first
   * @param {number} last
   */
  place(lane, item, first, last) {
    lane.track.append(atColumn(item, first));
    lane.busy.push([first, last]);
  }

  /** Labels as many times and pauses as there is room for, and rules a line for each pause and fault. */
  drawAxis() {
    const ticks = [];
    const rules = [];
    let [lastTick, lastPause, before] = [-Infinity, -Infinity, 0];
    for (const entry of this.model.entries) {
      const x = entry.id * this.columnWidth;
      if (entry.time - before >= PAUSE_SECONDS && x - lastPause >= PAUSE_LABEL_WIDTH) {
        ticks.push(atColumn(element("span", "pause", "+" + roughly(entry.time - before)), entry.id - 0.5));
        rules.push(atColumn(element("div", "rule pause"), entry.id - 0.5));
        lastPause = x;
      }
      if (x - lastTick >= TICK_WIDTH) {
        ticks.push(atColumn(element("span", "tick", timestamp(entry.time)), entry.id));
        lastTick = x;
      }
      if (entry.kind === "fault" || entry.kind === "verdict") rules.push(atColumn(element("div", "rule failed"), entry.id));
      before = entry.time;
    }
    fill(byId("ticks"), ticks);
    fill(byId("rules"), rules);
  }

  /** @param {number} levels */
  zoom(levels) {
    this.zoomLevel = Math.max(0, Math.min(this.zoomLevel + levels, COLUMN_WIDTHS.length - 1));
    this.chart.style.setProperty("--column", this.columnWidth + "px");
    this.drawAxis();
    this.reveal();
  }

  /** @param {Entry} entry */
  show(entry) {
    for (const { id } of this.chain) this.marks[id - 1].classList.remove("chosen", "cause");
    this.chain = [entry, ...this.model.causes(entry)];
    for (const { id } of this.chain) this.marks[id - 1].classList.add(id === entry.id ? "chosen" : "cause");
    atColumn(byId("cursor"), entry.id);
    this.reveal();
  }

  /** Scrolls to the chosen entry, unless it is in view. */
  reveal() {
    const [chosen] = this.chain;
    if (!chosen) return;
    const [first, last] = this.columnsInView();
    if (chosen.id < first + 0.5 || chosen.id > last - 0.5) {
      this.view.scrollLeft = (chosen.id - (last - first) / 2) * this.columnWidth;
    }
    this.refresh();
    this.marks[chosen.id - 1].scrollIntoView({ block: "nearest", inline: "nearest" });
  }

  columnsInView() {
    const width = this.view.clientWidth - byId("ticks").offsetLeft;
    return [this.view.scrollLeft / this.columnWidth, (this.view.scrollLeft + width) / this.columnWidth];
  }

  /** Hides the lanes that are at rest throughout the view, and joins the chosen entry to its causes. */
  refresh() {
    const [first, last] = this.columnsInView();
    const chained = new Set(this.chain.map((entry) => entry.subject));
    for (const [subject, lane] of this.lanes) {
      const busy = chained.has(subject) || lane.busy.some(([from, to]) => from <= last && to >= first);
      lane.row.hidden = this.hideResting.checked && !busy;
    }
    const origin = this.chart.getBoundingClientRect();
    const points = this.chain.map(({ id }) => {
      const box = this.marks[id - 1].getBoundingClientRect();
      return `${box.x + box.width / 2 - origin.x},${box.y + box.height / 2 - origin.y}`;
    });
    byId("thread-line").setAttribute("points", points.join(" "));
  }
}

/**
 * @param {HTMLElement} item
 * @param {number} column
 */
function atColumn(item, column) {
  item.style.setProperty("--at", String(column));
  return item;
}
