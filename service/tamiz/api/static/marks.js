// Marks the words that decided a score, and those that a policy lists.
// Spans count code points, so a text comes here as `Array.from(text)`.

import { element } from "./dom.js";

// A span with this weight, in log-odds, gets the strongest colour.
const FULL_WEIGHT = 3;
// A span under this share of the heaviest one's weight decides little, and is left unmarked.
const LEAST_SHARE = 0.15;
const MOST_SPANS = 8;

/** The spans that matter, heaviest first. */
export function deciding(spans) {
  const size = (span) => Math.abs(span.weight);
  const heaviest = [...spans].sort((a, b) => size(b) - size(a)).slice(0, MOST_SPANS);
  return heaviest.filter((span) => size(span) >= LEAST_SHARE * size(heaviest[0]));
}

/** The text as strings and marks. Where spans overlap, the earlier in the list shows. */
export function highlight(characters, spans) {
  const owners = new Array(characters.length);
  for (const span of [...spans].reverse()) owners.fill(span, span.start, span.end);

  const pieces = [];
  let start = 0;
  for (let end = 1; end <= characters.length; end++) {
    if (end < characters.length && owners[end] === owners[start]) continue;
    const piece = characters.slice(start, end).join("");
    pieces.push(owners[start] ? mark(piece, owners[start]) : piece);
    start = end;
  }
  return pieces;
}

function mark(text, { weight, list }) {
  if (list) return element("mark.listed", { title: `The policy has this in ${list}` }, text);
  const strength = Math.min(1, Math.abs(weight) / FULL_WEIGHT);
  const properties = { "--strength": strength, title: effect(weight) };
  return element(weight < 0 ? "mark.lowers" : "mark", properties, text);
}

export function weights(characters, spans) {
  const items = spans.map(({ start, end, weight }) =>
    element(
      weight < 0 ? "li.tag.teal" : "li.tag.rose",
      { title: effect(weight) },
      element("bdi", characters.slice(start, end).join("")),
      ` ${signed(weight)}`,
    ),
  );
  return element("ul.weights", { ariaLabel: "The weight of each word" }, items);
}

function signed(weight) {
  return `${weight < 0 ? "−" : "+"}${Math.abs(weight).toFixed(2)}`;
}

/** A weight is a change in log-odds. */
function effect(weight) {
  const factor = Math.exp(Math.abs(weight)).toLocaleString("en", { maximumSignificantDigits: 2 });
  return `${weight < 0 ? "Divides" : "Multiplies"} the odds by ${factor}`;
}
