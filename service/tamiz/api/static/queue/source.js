// The card that takes a file, and shows how far its reading and scoring have come.

import { counted, element, errorMessage, fill } from "../dom.js";
import { COMMENTS } from "../examples.js";
import { placeOf } from "../files.js";

const OPTIONS = ["text_field", "encoding", "records"];
const PROBLEMS_SHOWN = 100;

const byId = (id) => document.getElementById(id);

export class Source {
  /** `onFile` gets a File, `onOptions` is called when the reading options are sent. */
  constructor(panel, onFile, onOptions) {
    this.form = panel.querySelector("form");
    const { file, example } = this.form.elements;
    const take = (chosen) => {
      // A file's options are its own.
      this.form.reset();
      onFile(chosen);
    };
    file.onchange = () => file.files.length && take(file.files[0]);
    example.onclick = () => take(new File([COMMENTS], "example.csv"));
    this.form.onsubmit = (event) => (event.preventDefault(), onOptions());
    // A file dropped beside the card would otherwise replace the page.
    for (const type of ["dragover", "dragleave", "drop"]) {
      document.addEventListener(type, (event) => {
        if (panel.hidden || !event.dataTransfer.types.includes("Files")) return;
        event.preventDefault();
        this.form.classList.toggle("dragging", type === "dragover");
        const { files } = event.dataTransfer;
        if (files.length === 1) take(files[0]);
        else if (files.length) this.showError(new Error("Drop one file, or a zip of several."));
      });
    }
  }

  get options() {
    const { elements } = this.form;
    const pairs = OPTIONS.map((name) => [name, elements[name].value.trim()]);
    pairs.push(["no_header", elements.no_header.checked]);
    return Object.fromEntries(pairs.filter(([, value]) => value));
  }

  set options(options) {
    for (const name of OPTIONS) this.form.elements[name].value = options[name] ?? "";
    this.form.elements.no_header.checked = options.no_header ?? false;
  }

  showFile(name, note) {
    this.form.classList.add("loaded");
    this.form.elements.example.hidden = true;
    byId("file-name").textContent = name;
    byId("file-note").textContent = note;
    fill(byId("problems"));
  }

  /** `button` is a label and its action. With no `done`, the progress is unknown. */
  showProgress(text, done, total, [label, onclick] = []) {
    const bar = byId("progress").querySelector("progress");
    byId("progress").hidden = false;
    byId("progress-text").textContent = text;
    if (done === undefined) bar.removeAttribute("value");
    else Object.assign(bar, { max: total, value: done });
    Object.assign(this.form.elements.pause, { hidden: !label, textContent: label, onclick });
  }

  hideProgress() {
    byId("progress").hidden = true;
  }

  showUnread(rows, warnings) {
    const line = (row) => element("li", `${placeOf(row)}: ${row.error.message}`);
    fill(
      byId("problems"),
      warnings.map((warning) => element("p.note", warning)),
      rows.length > 0 &&
        element(
          "details.unread",
          element("summary", `${counted(rows.length, "row")} could not be read`),
          element("ul.note", rows.slice(0, PROBLEMS_SHOWN).map(line)),
          rows.length > PROBLEMS_SHOWN &&
            element("p.note", `These are the first ${PROBLEMS_SHOWN}.`),
        ),
    );
  }

  showError(error) {
    this.hideError();
    byId("problems").prepend(errorMessage(error));
    // The readers' advice names the command line's options, which these stand for.
    if (error.message.includes("--")) this.form.querySelector("details").open = true;
  }

  hideError() {
    byId("problems").querySelector(".error")?.remove();
  }
}
