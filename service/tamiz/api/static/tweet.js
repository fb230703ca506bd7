// One tweet: its scores, and the words that decided the chosen attribute.

import { call } from "./client.js";
import { element } from "./dom.js";
import { languageName, thresholdsOf, title, verdictsOf, verdictView } from "./verdicts.js";

// A span with this weight, in log-odds, gets the strongest colour.
const FULL_WEIGHT = 3;
// A span under this share of the heaviest one's weight decides little, and is left unmarked.
const LEAST_SHARE = 0.15;
const MOST_SPANS = 8;

export async function scoreTweet(text, language) {
  const result = await call("/v1/tweets/score", { text, language, explain: true });
  const thresholds = await thresholdsOf(result);
  const verdicts = verdictsOf(result);
  // Spans count code points, where a JavaScript string counts UTF-16 units.
  const characters = Array.from(text);
  const explanation = element("div.explanation");

  function explain(name, verdict) {
    const spans = deciding(verdict.spans ?? []);
    explanation.replaceChildren(
      element(
        "div.heading",
        element("h2.eyebrow", spans.length ? `Deciding words: ${title(name)}` : "Tweet"),
        element("span.tag", languageName(result.language)),
      ),
      element("blockquote", { dir: "auto", lang: result.language }, highlight(characters, spans)),
      ...(spans.length ? [weights(characters, spans)] : []),
    );
  }

  const rank = ([, verdict]) => (verdict.flagged ? 1 : 0) + (verdict.score ?? 0);
  const first = verdicts.reduce((best, next) => (rank(next) > rank(best) ? next : best));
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
      verdictView(name, verdict, thresholds.get(name)),
    ),
  );
  const view = element(
    "div.card",
    explanation,
    element("fieldset", { ariaLabel: "Attribute to explain" }, rows),
    element("p.note", "Choose an attribute to see its words. The tick is its threshold."),
  );
  return { result, view };
}

/** The spans that matter, heaviest first. */
function deciding(spans) {
  const size = (span) => Math.abs(span.weight);
  const heaviest = [...spans].sort((a, b) => size(b) - size(a)).slice(0, MOST_SPANS);
  return heaviest.filter((span) => size(span) >= LEAST_SHARE * size(heaviest[0]));
}

/** The text as strings and marks. Where spans overlap, the heavier one shows. */
function highlight(characters, spans) {
  const owners = new Array(characters.length);
  for (const span of [...spans].reverse()) owners.fill(span, span.start, span.end);

  const pieces = [];
  let start = 0;
  for (let end = 1; end <= characters.length; end++) {
    if (end < characters.length && owners[end] === owners[start]) continue;
    const piece = characters.slice(start, end).join("");
    pieces.push(owners[start] ? mark(piece, owners[start].weight) : piece);
    start = end;
  }
  return pieces;
}

function mark(text, weight) {
  const strength = Math.min(1, Math.abs(weight) / FULL_WEIGHT);
  const properties = { "--strength": strength, title: `${signed(weight)} to the log-odds` };
  return element(weight < 0 ? "mark.lowers" : "mark", properties, text);
}

function weights(characters, spans) {
  const items = spans.map(({ start, end, weight }) =>
    element(
      weight < 0 ? "li.tag.teal" : "li.tag.rose",
      element("bdi", characters.slice(start, end).join("")),
      ` ${signed(weight)}`,
    ),
  );
  return element("ul.weights", { ariaLabel: "What each adds to the log-odds" }, items);
}

function signed(weight) {
  return `${weight < 0 ? "−" : "+"}${Math.abs(weight).toFixed(2)}`;
}
