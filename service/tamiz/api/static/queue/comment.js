// One comment of the queue: the verdict to judge, and how it looks.

import { element } from "../dom.js";
import { placeOf } from "../files.js";
import { deciding, highlight } from "../marks.js";
import { actionTag, causeName, title } from "../verdicts.js";
import { own } from "./rules.js";

/**
 * What "right" and "wrong" refer to, as `[attribute, 1 or 0]`: the attribute filtered by, or else
 * those that put the comment in the queue, or else that it is not aggressive.
 */
export function verdictOn({ result, decision }, rules, filter) {
  const holding = decision.reasons.filter((reason) => rules.attributes.includes(reason));
  const names = rules.attributes.includes(filter)
    ? [filter]
    : holding.length
      ? holding
      : ["aggressive"];
  return names
    .filter((name) => result[name].score != null)
    .map((name) => [name, Number(holding.includes(name) || rules.holds(name, result))]);
}

/** `actions` has `judge(row, isRight)` and `cycle(row, attribute)`. */
export function commentView(row, verdict, values, rules, actions) {
  const causes = row.decision.reasons.filter((reason) => !rules.attributes.includes(reason));
  const marks = verdict.map(([name, value]) =>
    own(values, name) == null ? null : values[name] === value,
  );
  const button = (isRight) =>
    element(
      `button.button.${isRight ? "right" : "wrong"}`,
      {
        ariaPressed: marks.every((mark) => mark === isRight),
        onclick: () => actions.judge(row, isRight),
      },
      isRight ? "Right" : "Wrong",
    );
  const wording = verdict.map(([name, value]) => title(value ? name : `not ${name}`));
  return [
    element(
      "div.heading",
      actionTag(row.decision.action),
      causes.map((reason) => element("span.tag.amber", causeName(reason))),
      element("span.note.place", placeOf(row)),
      verdict.length > 0 &&
        element("div.verdict", element("span.name", wording.join(", ")), [true, false].map(button)),
    ),
    quotation(row, verdict),
    element(
      "div.scores",
      rules.attributes.map((name, index) => chip(row, name, index, values, rules, actions)),
    ),
  ];
}

/** The text, with the words that raise the verdict's attributes marked once they have come. */
export function quotation({ text, result, explained }, verdict) {
  const raising = ([name]) => (explained[name].spans ?? []).filter((span) => span.weight > 0);
  const spans = explained
    ? [...explained.decision.spans, ...deciding(verdict.flatMap(raising))]
    : [];
  const marked = spans.length ? highlight(Array.from(text), spans) : text;
  return element("blockquote", { dir: "auto", lang: result.language }, marked);
}

function chip(row, name, index, values, rules, actions) {
  const { score } = row.result[name];
  const label = own(values, name);
  return element(
    rules.holds(name, row.result) ? "button.tag.rose" : "button.tag",
    { title: "Label as yes, no or unknown", onclick: () => actions.cycle(row, name) },
    index < 9 && element("kbd", `${index + 1}`),
    `${title(name)} ${score?.toFixed(2) ?? "?"}`,
    label != null && element("b", label ? "yes" : "no"),
  );
}
