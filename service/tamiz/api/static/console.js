// Starts the console's three panels, and wires the tabs to them.

import { recall, remember } from "./drafts.js";
import { TIMELINES, TWEETS } from "./examples.js";
import { connectPanel } from "./panel.js";
import { connectQueue } from "./queue/panel.js";
import { profileTimeline } from "./timeline.js";
import { offerPolicies, scoreTweet } from "./tweet.js";

function connectTabs(tabs) {
  function select(chosen) {
    for (const tab of tabs) {
      tab.ariaSelected = tab === chosen;
      tab.tabIndex = tab === chosen ? 0 : -1;
      document.getElementById(tab.getAttribute("aria-controls")).hidden = tab !== chosen;
    }
    remember("tab", chosen.id);
  }

  tabs.forEach((tab, index) => {
    tab.addEventListener("click", () => select(tab));
    tab.addEventListener("keydown", (event) => {
      const next = { ArrowLeft: index - 1, ArrowRight: index + 1, Home: 0, End: -1 }[event.key];
      if (next === undefined) return;
      event.preventDefault();
      select(tabs.at(next % tabs.length));
      tabs.at(next % tabs.length).focus();
    });
  });
  select(tabs.find((tab) => tab.id === recall("tab")) ?? tabs[0]);
}

const [tweet, timeline, queue] = document.querySelectorAll('[role="tabpanel"]');
connectTabs([...document.querySelectorAll('[role="tab"]')]);
connectPanel(tweet, { ask: scoreTweet, examples: TWEETS, whileTyping: true });
offerPolicies(tweet.querySelector("[name=policy]"));
connectPanel(timeline, { ask: profileTimeline, examples: TIMELINES });
connectQueue(queue);
