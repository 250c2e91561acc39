// @ts-check

/** A retry loop makes a chain of any length. The last link shown leads on to the rest. */
const CAUSES_SHOWN = 8;

/** Tells what one entry did, why it happened, and how everything stood after it. */
class Details {
  /** @param {Model} model */
  constructor(model) {
    this.model = model;
    this.subjectsByNode = model.nodes.map((node) => model.subjectsOf(node));
  }

  /** @param {Entry} entry */
  show(entry) {
    const facts = [`${entry.kind} ${entry.id}`, `at ${timestamp(entry.time)} s`, entry.node && `on ${entry.node}`];
    byId("when").textContent = facts.join(" ");
    byId("what").textContent = entry.text;
    byId("what").className = classesOf(entry);
    fill(byId("consequences"), [...entry.changes.map((change) => this.change(change)), ...this.actions(entry)]);
    fill(byId("causes"), this.causes(entry));
    fill(byId("results"), this.links(this.model.results(entry)));
    fill(byId("state"), this.subjectsByNode.map((subjects) => this.state(subjects, entry)));
  }

  /** @param {Change} change */
  change({ subject, from, to, detail }) {
    const path = from ? [badge(from), " → ", badge(to)] : [badge(to)];
    return element("li", "", element("b", "", this.model.subjects[subject].name), " ", ...path, " ", element("small", "", detail ?? ""));
  }

  /** @param {Entry} entry */
  actions(entry) {
    const writes = entry.actions.filter((action) => action.write).map((action) => action.text);
    const others = entry.actions.filter((action) => !action.write).map((action) => element("li", "", "⇒ " + action.text));
    return writes.length > 0 ? [element("li", "", element("small", "", writes.join(", "))), ...others] : others;
  }

  /** @param {Entry} entry */
  causes(entry) {
    const chain = this.model.causes(entry);
    const items = this.links(chain.slice(0, CAUSES_SHOWN));
    if (chain.length > CAUSES_SHOWN) items.push(element("li", "", element("small", "", `and ${chain.length - CAUSES_SHOWN} before that`)));
    return items;
  }

  /** @param {Entry[]} entries */
  links(entries) {
    if (entries.length === 0) return [element("li", "", element("small", "", "nothing in this trace"))];
    return entries.map((entry) => {
      const text = element("span", "text", headline(entry));
      const link = element("button", "link " + classesOf(entry), element("time", "", timestamp(entry.time)), text);
      return element("li", "", choosing(link, entry.id));
    });
  }

  /**
   * @param {number[]} subjects those of one node
   * @param {Entry} entry
   */
  state(subjects, entry) {
    const table = element("table", "");
    const retired = []; // a busy node has too many for a row each
    for (const index of subjects) {
      const span = this.model.stateAfter(index, entry);
      if (!span) continue;
      const { name, kind, id } = this.model.subjects[index];
      if (span.state === RETIRED && span.from !== entry.id) {
        retired.push(name);
        continue;
      }
      const heading = element("th", "", name);
      heading.title = id;
      table.append(stateRow(span.from === entry.id ? kind + " changed" : kind, heading, span.state, span.detail));
    }
    if (retired.length > 0) table.append(stateRow("", element("th", "", retired.length + " more"), RETIRED, retired.join(", ")));
    return table;
  }
}

/**
 * @param {string} className
 * @param {HTMLElement} heading
 * @param {string} state
 * @param {string} detail
 */
function stateRow(className, heading, state, detail) {
  return element("tr", className, heading, element("td", "", badge(state)), element("td", "", element("small", "", detail)));
}
