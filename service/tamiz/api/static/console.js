// Wires the console's two panels to their forms, and the tabs to the panels.

import { keyField } from "./client.js";
import { element, errorMessage } from "./dom.js";
import { TIMELINES, TWEETS } from "./examples.js";
import { profileTimeline } from "./timeline.js";
import { scoreTweet } from "./tweet.js";
import { rawAnswer, summary } from "./verdicts.js";

const TYPING_PAUSE_MS = 300;
const announcement = document.getElementById("announcement");

function connect(panel, { ask, examples, whileTyping }) {
  const form = panel.querySelector("form");
  const answer = panel.querySelector(".answer");
  const { text, language } = form.elements;
  let latest = 0;
  let timer;

  async function answerFor(input) {
    if (!input.trim()) return { nodes: [], spoken: "" };
    try {
      const { result, view } = await ask(input, language.value || undefined);
      return { nodes: [view, rawAnswer(result)].flat(), spoken: summary(result) };
    } catch (error) {
      return { nodes: [errorMessage(error)], spoken: "" };
    }
  }

  async function refresh() {
    clearTimeout(timer);
    const turn = ++latest;
    answer.ariaBusy = true;
    const { nodes, spoken } = await answerFor(text.value);
    // A slow answer must not replace that of a later text.
    if (turn !== latest) return;
    answer.replaceChildren(...nodes);
    answer.ariaBusy = false;
    announcement.textContent = spoken;
  }

  function refreshAfterPause() {
    clearTimeout(timer);
    timer = setTimeout(refresh, TYPING_PAUSE_MS);
  }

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
  if (whileTyping) text.addEventListener("input", refreshAfterPause);
  language.addEventListener("change", refresh);
  keyField.addEventListener("change", refresh);

  for (const [name, example] of Object.entries(examples)) {
    const onclick = () => {
      text.value = example;
      form.requestSubmit();
    };
    form.querySelector(".examples").append(element("button", { type: "button", onclick }, name));
  }
}

function connectTabs(tabs) {
  function select(chosen) {
    for (const tab of tabs) {
      tab.ariaSelected = tab === chosen;
      tab.tabIndex = tab === chosen ? 0 : -1;
      document.getElementById(tab.getAttribute("aria-controls")).hidden = tab !== chosen;
    }
    chosen.focus();
  }

  tabs.forEach((tab, index) => {
    tab.addEventListener("click", () => select(tab));
    tab.addEventListener("keydown", (event) => {
      const next = { ArrowLeft: index - 1, ArrowRight: index + 1, Home: 0, End: -1 }[event.key];
      if (next === undefined) return;
      event.preventDefault();
      select(tabs.at(next % tabs.length));
    });
  });
}

connect(document.getElementById("tweet"), { ask: scoreTweet, examples: TWEETS, whileTyping: true });
connect(document.getElementById("timeline"), { ask: profileTimeline, examples: TIMELINES });
connectTabs([...document.querySelectorAll('[role="tab"]')]);
