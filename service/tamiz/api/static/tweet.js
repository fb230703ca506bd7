// One tweet: the decision, its scores, and the words that decided the chosen attribute.

import { modelsFor } from "./catalogue.js";
import { call, keyField } from "./client.js";
import { element, fill } from "./dom.js";
import { deciding, highlight, weights } from "./marks.js";
import { actionTag, causeName, languageName, title, verdictsOf, verdictView } from "./verdicts.js";

const WEIGHTS =
  "A weight says how far a word pushes the score, in its context. " +
  "Each +0.7 doubles the odds, and each −0.7 halves them.";

export async function scoreTweet(text, options) {
  const result = await call("/v1/tweets/score", { text, ...options, explain: true });
  const models = await modelsFor(result);
  const verdicts = verdictsOf(result);
  const { action, reasons, spans: listed } = result.decision;
  const characters = Array.from(text);
  const explanation = element("div.explanation");

  function explain(name, verdict) {
    const spans = deciding(verdict.spans ?? []);
    const marked = highlight(characters, [...listed, ...spans]);
    const quote = element("blockquote", { dir: "auto", lang: result.language }, marked);
    fill(
      explanation,
      element("h2.eyebrow", spans.length ? `Deciding words: ${title(name)}` : "Tweet"),
      quote,
      spans.length > 0 && [weights(characters, spans), element("p.note", WEIGHTS)],
    );
    // A long text scrolls within its box, and opens at its deciding words.
    requestAnimationFrame(() => {
      quote.scrollTop = (quote.querySelector("mark")?.offsetTop ?? 0) - quote.clientHeight / 3;
    });
  }

  const rank = ([, verdict]) => (verdict.flagged ? 1 : 0) + (verdict.score ?? 0);
  const first =
    verdicts.find(([name]) => name === reasons[0]) ??
    verdicts.reduce((best, next) => (rank(next) > rank(best) ? next : best));
  explain(...first);

  const rows = verdicts.map(([name, verdict]) =>
    element(
      "label.attribute",
      element("input.unseen", {
        type: "radio",
        name: "attribute",
        value: name,
        checked: name === first[0],
        onchange: () => explain(name, verdict),
      }),
      verdictView(name, verdict, models.get(name)),
    ),
  );
  const view = element(
    "div.card",
    element(
      "div.heading.decision",
      actionTag(action),
      element("span.note", reasons.map(causeName).join(", ")),
      element("span.tag", languageName(result.language)),
    ),
    element("fieldset", { ariaLabel: "Attribute to explain" }, rows),
    explanation,
  );
  return { result, view };
}

/** Show a choice of policies, if the server has several. */
export function offerPolicies(select) {
  async function offer() {
    // Without a key there is no list, and scoring will say why.
    const { policies } = await call("/v1/policies").catch(() => ({ policies: [] }));
    fill(
      select,
      policies.map(({ name }) => new Option(`Policy: ${name}`, name)),
    );
    select.hidden = policies.length < 2;
  }
  keyField.addEventListener("change", offer);
  offer();
}
