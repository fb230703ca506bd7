// A panel with a text on one side and its answer on the other: the tweet's and the timeline's.

import { keyField } from "./client.js";
import { announce, element, errorMessage, fill } from "./dom.js";
import { recall, remember } from "./drafts.js";
import { rawAnswer, summary } from "./verdicts.js";

const TYPING_PAUSE_MS = 300;
// For this long the last answer stays, dimmed, so that typing doesn't flicker.
const PATIENCE_MS = 1000;

export function connectPanel(panel, { ask, examples, whileTyping }) {
  const form = panel.querySelector("form");
  const answer = panel.querySelector(".answer");
  const { text } = form.elements;
  let latest = 0;
  let timer;

  async function answerFor(input) {
    if (!input.trim()) return { nodes: [], spoken: "" };
    const chosen = [...form.querySelectorAll("select")].filter((select) => select.value);
    try {
      const options = Object.fromEntries(chosen.map(({ name, value }) => [name, value]));
      const { result, view } = await ask(input, options);
      return { nodes: [view, rawAnswer(result)], spoken: summary(result) };
    } catch (error) {
      return { nodes: [errorMessage(error)], spoken: "" };
    }
  }

  function show(nodes) {
    fill(answer, nodes);
    answer.ariaBusy = false;
  }

  async function refresh() {
    clearTimeout(timer);
    const turn = ++latest;
    answer.ariaBusy = true;
    const waiting = element("p.card.note", { role: "status" }, "Waiting for the server…");
    const patience = setTimeout(() => turn === latest && show([waiting]), PATIENCE_MS);
    const { nodes, spoken } = await answerFor(text.value);
    clearTimeout(patience);
    // A slow answer must not replace that of a later text.
    if (turn !== latest) return;
    show(nodes);
    announce(spoken);
  }

  text.addEventListener("input", () => {
    clearTimeout(timer);
    if (whileTyping) {
      timer = setTimeout(refresh, TYPING_PAUSE_MS);
    } else {
      latest++;
      show([]);
    }
  });
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    await refresh();
    if (!text.value.trim()) text.focus();
    else if (keyField.ariaInvalid === "true") keyField.focus();
    else if (answer.getBoundingClientRect().top > innerHeight * 0.6) answer.scrollIntoView();
  });
  text.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) form.requestSubmit();
  });
  form.addEventListener("change", (event) => event.target !== text && refresh());
  keyField.addEventListener("change", refresh);

  keepDrafts(form, examples);
  if (whileTyping && text.value) refresh();
}

/** Offer the examples. The user's own text outlasts a click on one, and a visit to another page. */
function keepDrafts(form, examples) {
  const { text } = form.elements;
  const isOwn = (value) => value.trim() !== "" && !Object.values(examples).includes(value);
  let replaced = recall(`${text.id}-replaced`);
  const restore = element(
    "button.restore",
    { type: "button", hidden: !replaced, onclick: () => put(replaced) },
    "↩ Restore my text",
  );

  function put(value) {
    if (isOwn(text.value)) replaced = text.value;
    else if (value === replaced) replaced = "";
    text.value = value;
    restore.hidden = !replaced;
    remember(`${text.id}-replaced`, replaced);
    remember(text.id, value);
    form.requestSubmit();
  }

  text.value = recall(text.id) || text.value;
  text.addEventListener("input", () => remember(text.id, text.value));
  const buttons = Object.entries(examples).map(([name, example]) =>
    element("button", { type: "button", onclick: () => put(example) }, name),
  );
  fill(form.querySelector(".examples"), buttons, restore);
}
