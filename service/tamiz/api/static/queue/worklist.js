// The comments, a page at a time, and the keys that move among them and label them.

import { announce, element, fill } from "../dom.js";
import { scoreParts } from "../files.js";
import { causeName } from "../verdicts.js";
import { commentView, quotation, verdictOn } from "./comment.js";
import { own } from "./rules.js";

const PAGE_ROWS = 25;
const CAUSES = ["block_words", "review_words", "unsupported_language"];
// The deciding words are asked for once a slider or a held key has rested this long.
const REST_MS = 150;

const byId = (id) => document.getElementById(id);

export class Worklist {
  #rows = [];
  #shown = [];
  #at = 0;
  #rules;
  #timer;

  constructor(labels, onLabel) {
    this.labels = labels;
    this.onLabel = onLabel;
    for (const id of ["view", "filter"]) byId(id).onchange = () => this.refilter();
    byId("previous-page").onclick = () => this.#select(this.#start - PAGE_ROWS);
    byId("next-page").onclick = () => this.#select(this.#start + PAGE_ROWS);
    document.addEventListener("keydown", (event) => this.#press(event));
  }

  get #start() {
    return this.#at - (this.#at % PAGE_ROWS);
  }

  get #page() {
    return this.#shown.slice(this.#start, this.#start + PAGE_ROWS);
  }

  /** Show scored and decided rows, from the first that has no label. */
  open(rows, rules) {
    this.#rows = rows.toSorted((a, b) => b.result.decision.priority - a.result.decision.priority);
    this.#rules = rules;
    const filter = byId("filter").value;
    const causes = CAUSES.filter((cause) =>
      rows.some((row) => row.decision.reasons.includes(cause)),
    );
    const option = (name) => new Option(causeName(name), name, false, name === filter);
    fill(
      byId("filter"),
      new Option("Any attribute", ""),
      [...rules.attributes, ...causes].map(option),
    );
    this.refilter();
    const unlabelled = this.#shown.findIndex((row) => !this.labels.has(row));
    if (unlabelled > 0) this.#select(unlabelled);
  }

  /** Choose the rows again, and go to the top. */
  refilter() {
    const [view, filter] = [byId("view").value, byId("filter").value];
    const isAttribute = this.#rules.attributes.includes(filter);
    const isQueued = ({ decision, result }) =>
      filter
        ? decision.reasons.includes(filter) || (isAttribute && this.#rules.holds(filter, result))
        : decision.action !== "allow";
    this.#shown = this.#rows.filter(
      (row) => view === "all" || isQueued(row) === (view === "queued"),
    );
    const score = (row) => row.result[filter].score ?? -1;
    if (isAttribute) this.#shown.sort((a, b) => score(b) - score(a));
    this.#at = 0;
    this.#render();
  }

  judge(row, isRight) {
    const verdict = this.#verdict(row);
    if (!verdict.length) return announce("This comment has no verdict. Label it with the digits.");
    this.#label(
      row,
      verdict.map(([name, value]) => [name, isRight ? value : 1 - value]),
      1,
    );
  }

  /** Unknown, yes, no, and unknown again. */
  cycle(row, name) {
    const value = own(this.labels.of(row), name);
    this.#label(row, [[name, value == null ? 1 : value ? 0 : null]]);
  }

  #verdict(row) {
    return verdictOn(row, this.#rules, byId("filter").value);
  }

  #label(row, pairs, step = 0) {
    this.labels.set(row, Object.fromEntries(pairs));
    this.onLabel();
    // Copies of a text share its label.
    this.#page.forEach((other, offset) => {
      if (other.text === row.text) fill(byId("comments").children[offset], this.#view(other));
    });
    this.#select(this.#shown.indexOf(row) + step);
  }

  #press(event) {
    const row = this.#shown[this.#at];
    const isTyping = event.target.matches("input:not([type=range], [type=checkbox], [type=file])");
    const isChord = event.ctrlKey || event.metaKey || event.altKey;
    if (!row || isTyping || isChord || !byId("worklist").checkVisibility()) return;
    const key = event.key.toLowerCase();
    const inList = byId("comments").contains(event.target);
    const step = { j: 1, k: -1, ...(inList && { arrowdown: 1, arrowup: -1 }) }[key];
    const attribute = /^[1-9]$/.test(key) && this.#rules.attributes[key - 1];
    if (step) this.#select(this.#at + step);
    // A held key would label comments that nobody has read.
    else if (event.repeat) return;
    else if (key === "r" || key === "w") this.judge(row, key === "r");
    else if (key === "u")
      this.#label(
        row,
        Object.keys(this.labels.of(row)).map((name) => [name, null]),
      );
    else if (attribute) this.cycle(row, attribute);
    else return;
    event.preventDefault();
  }

  #select(index) {
    const start = this.#start;
    this.#moveTo(Math.max(0, Math.min(index, this.#shown.length - 1)));
    if (this.#start !== start) this.#render();
    const node = byId("comments").children[this.#at - this.#start];
    node.focus({ preventScroll: true });
    node.scrollIntoView({ block: "nearest" });
  }

  #moveTo(index) {
    this.#at = index;
    [...byId("comments").children].forEach((node, offset) => {
      const isCurrent = offset === index % PAGE_ROWS;
      Object.assign(node, { tabIndex: isCurrent ? 0 : -1, ariaCurrent: isCurrent });
    });
  }

  #render() {
    const [start, count, page] = [this.#start, this.#shown.length, this.#page];
    const nodes = page.map((row, offset) => this.#item(row, start + offset));
    fill(byId("comments"), count ? nodes : element("li.card.note", "No comment fits this choice."));
    const [first, last, all] = [start + 1, start + page.length, count].map((n) =>
      n.toLocaleString("en"),
    );
    byId("page-range").textContent = count ? `${first}–${last} of ${all}` : "";
    byId("previous-page").disabled = start === 0;
    byId("next-page").disabled = start + PAGE_ROWS >= count;
    if (count) this.#moveTo(this.#at);
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#explain(page), REST_MS);
  }

  #item(row, index) {
    const node = element("li.card.comment", this.#view(row));
    node.addEventListener("focusin", () => this.#moveTo(index));
    return node;
  }

  #view(row) {
    return commentView(row, this.#verdict(row), this.labels.of(row), this.#rules, this);
  }

  /** Only the comments in view are explained: it takes longer than scoring. */
  async #explain(page) {
    const wanted = page.filter((row) => row.explained === undefined);
    const options = { explain: true, policy: this.#rules.policy.name };
    for (const row of wanted) row.explained = null;
    try {
      for await (const { rows, results } of scoreParts(wanted, options)) {
        rows.forEach((row, index) => this.#mark(row, results[index]));
      }
    } catch {
      // The comments stay unmarked, until the page is shown again.
      for (const row of wanted) row.explained ??= undefined;
    }
  }

  #mark(row, explained) {
    row.explained = explained;
    const node = byId("comments").children[this.#page.indexOf(row)];
    node?.querySelector("blockquote").replaceWith(quotation(row, this.#verdict(row)));
  }
}
