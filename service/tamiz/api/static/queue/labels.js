// The moderator's labels. Each says what a text is, 1 or 0 for an attribute, and not whether a
// verdict was right. So it holds when a threshold moves, and in any file that has the same text.

import * as storage from "./storage.js";

export class Labels {
  #byText = new Map();
  // The texts whose stored labels are out of date.
  #unsaved = new Set();

  /** `onUnsaved` is called when the browser can't keep a label. */
  constructor(onUnsaved) {
    this.onUnsaved = onUnsaved;
  }

  get size() {
    return this.#byText.size;
  }

  /** Take in what is stored, which another tab may have added to. */
  async load() {
    const stored = await storage.loadAll("labels").catch(() => (this.onUnsaved(), []));
    for (const label of stored) {
      if (!this.#unsaved.has(label.text)) this.#byText.set(label.text, label);
    }
  }

  has({ text }) {
    return this.#byText.has(text);
  }

  of({ text }) {
    return this.#byText.get(text)?.values ?? {};
  }

  /** Lay values over a row's. `null` removes one. */
  set(row, changes) {
    const { id, text } = row;
    const pairs = Object.entries({ ...this.of(row), ...changes }).filter(
      ([, value]) => value != null,
    );
    const label = { id, text, values: Object.fromEntries(pairs) };
    if (pairs.length) this.#byText.set(text, label);
    else this.#byText.delete(text);
    const done = pairs.length
      ? storage.save("labels", text, label)
      : storage.remove("labels", text);
    done.catch(() => {
      this.#unsaved.add(text);
      this.onUnsaved();
    });
  }

  /** JSON Lines for `tamiz train`, which skips a null. */
  toFile() {
    const labels = [...this.#byText.values()];
    const names = new Set(labels.flatMap((label) => Object.keys(label.values)));
    const unknown = Object.fromEntries([...names].map((name) => [name, null]));
    const line = ({ id, text, values }) => JSON.stringify({ id, text, ...unknown, ...values });
    return labels.map((label) => `${line(label)}\n`).join("");
  }
}
