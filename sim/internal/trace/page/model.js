// @ts-check
"use strict";

/**
 * The trace, as json.go writes it.
 * @typedef {{node: string, kind: string, id: string, name: string, initial?: string}} Subject
 * @typedef {{subject: number, from: string, trigger: string, to: string, detail?: string}} Change
 * @typedef {{effect: string, text: string, write?: boolean, failed?: boolean}} Action
 * @typedef {{id: number, time: number, node: string, kind: string, subject: ?number, text: string,
 *   failed?: boolean, cause: ?number, changes: Change[], actions: Action[]}} Entry
 * @typedef {{nodes: string[], subjects: Subject[], entries: Entry[]}} Trace
 */

/**
 * A state that holds from one entry's id to another's.
 * @typedef {{state: string, detail: string, from: number, to: number}} Span
 */

const KINDS = ["node", "application", "container", "lease", "resource", "disk", "health", "probe"];
const GONE = "gone";
const FREE = "free";
const RETIRED = "retired";

/** Answers questions about a trace. It knows nothing of the page. */
class Model {
  /** @param {Trace} trace */
  constructor(trace) {
    this.nodes = trace.nodes;
    this.subjects = trace.subjects;
    this.entries = trace.entries;
    this.faults = trace.entries.filter((entry) => entry.kind === "fault");
    this.spans = this.foldChanges();
  }

  /** @returns {Span[][]} each subject's states in order, without those that it only passed through */
  foldChanges() {
    const end = this.entries.length + 1;
    const spans = this.subjects.map(({ initial }) => (initial ? [{ state: initial, detail: "", from: 0, to: end }] : []));
    for (const entry of this.entries) {
      for (const change of entry.changes) {
        const own = spans[change.subject];
        const last = own.at(-1);
        if (last?.from === entry.id) own.pop();
        else if (last) last.to = entry.id;
        const detail = change.to === FREE ? "" : (change.detail ?? ""); // or a free uid would show its last tenant
        own.push({ state: change.to, detail, from: entry.id, to: end });
      }
    }
    return spans.map((own) => own.filter((span) => span.state !== GONE));
  }

  /**
   * @param {?number} id
   * @returns {Entry | undefined}
   */
  entry(id) {
    return id === null ? undefined : this.entries[id - 1];
  }

  /**
   * @param {Entry} entry
   * @returns {Entry[]} its cause, the cause of that, and so on
   */
  causes(entry) {
    const chain = [];
    for (let cause = this.entry(entry.cause); cause; cause = this.entry(cause.cause)) chain.push(cause);
    return chain;
  }

  /** @param {Entry} entry */
  results(entry) {
    return this.entries.filter((other) => other.cause === entry.id);
  }

  /**
   * @param {string} node
   * @returns {number[]} its subjects by kind, then by age
   */
  subjectsOf(node) {
    const rank = (/** @type {number} */ index) => KINDS.indexOf(this.subjects[index].kind);
    return [...this.subjects.keys()].filter((index) => this.subjects[index].node === node).sort((a, b) => rank(a) - rank(b));
  }

  /**
   * @param {number} subject
   * @param {Entry} entry
   */
  stateAfter(subject, entry) {
    return this.spans[subject].find((span) => span.from <= entry.id && entry.id < span.to);
  }
}
