// @ts-check

/** Lists the entries in words. */
class Log {
  /** @param {Model} model */
  constructor(model) {
    this.model = model;
    this.list = byId("log");
    this.rows = model.entries.map((entry) => this.drawRow(entry));
    fill(this.list, this.rows);
  }

  /** @param {Entry} entry */
  drawRow(entry) {
    const reached = new Map(entry.changes.map((change) => [change.subject, change.to]));
    const outcome = [...reached].map(([subject, state]) => `${this.model.subjects[subject].name} ${state}`);
    outcome.push(...entry.actions.filter((action) => action.failed).map((action) => action.text));
    const row = element("div", "row " + classesOf(entry), element("time", "", timestamp(entry.time)));
    if (this.model.nodes.length > 1) row.append(element("span", "where", entry.node));
    row.append(element("span", "text", headline(entry)), element("span", "outcome", outcome.join(", ")));
    row.id = "entry-" + entry.id;
    row.role = "option";
    return choosing(row, entry.id);
  }

  /** @param {Entry} entry */
  show(entry) {
    const row = this.rows[entry.id - 1];
    this.list.querySelector("[aria-selected]")?.removeAttribute("aria-selected");
    row.ariaSelected = "true";
    this.list.setAttribute("aria-activedescendant", row.id);
    row.scrollIntoView({ block: "nearest" });
  }
}
