// The pieces that show a verdict, for tweets and authors alike. They go by a verdict's shape,
// never by its name, so a deployment's own attributes and traits appear like the shipped ones.

import { counted, element } from "./dom.js";

const REASONS = {
  weak_evidence: "The evidence is too weak.",
  outside_mexico: "Regions are only for authors in Mexico.",
  unsupported_language: "The model does not cover this language.",
};
const ACTIONS = {
  allow: ["Allow", "teal"],
  review: ["Review", "amber"],
  block: ["Block", "rose"],
};
const CAUSES = {
  block_words: "Blocked word",
  review_words: "Listed word",
  unsupported_language: "Unsupported language",
};
const LABELS_SHOWN = 4;
const languageNames = new Intl.DisplayNames("en", { type: "language" });
const countryNames = new Intl.DisplayNames("en", { type: "region" });

/** A result's verdicts as `[name, verdict]`, with groups such as `location` opened. */
export function verdictsOf(result) {
  return Object.entries(result).flatMap(([name, value]) => {
    if (name === "models" || value?.constructor !== Object) return [];
    const isVerdict = ["flagged", "label", "share"].some((field) => field in value);
    return isVerdict ? [[name, value]] : verdictsOf(value);
  });
}

export function title(name) {
  return name.replaceAll("_", " ").replace(/^./u, (letter) => letter.toUpperCase());
}

export function labelName(name, label) {
  return name === "country" && /^[A-Z]{2}$/.test(label)
    ? countryNames.of(label)
    : title(`${label}`);
}

export function languageName(code) {
  return code === "und" ? "Unsupported language" : languageNames.of(code);
}

/** The verdict in a word or two. */
export function outcome(name, verdict) {
  if (verdict.share != null) return `${verdict.count} flagged`;
  if (verdict.flagged != null) return verdict.flagged ? "Flagged" : "Not flagged";
  return verdict.label == null ? "Can’t tell" : labelName(name, verdict.label);
}

export function summary(result) {
  const parts = verdictsOf(result).map(
    ([name, verdict]) => `${title(name)}: ${outcome(name, verdict)}`,
  );
  const action = result.decision ? [ACTIONS[result.decision.action][0]] : [];
  return [...action, ...parts].join(". ");
}

/** One of a decision's reasons, in words. */
export function causeName(reason) {
  return CAUSES[reason] ?? title(reason);
}

export function actionTag(action) {
  const [name, tone] = ACTIONS[action];
  return element(`span.tag.action.${tone}`, name);
}

/** A verdict's heading, its meters, and its reason where it abstains. */
export function verdictView(name, verdict, model, tweetCount) {
  const flagged = verdict.flagged || verdict.count > 0;
  const tone = verdict.reason ? ".amber" : flagged ? ".rose" : ".teal";
  // A score or a ranking under "Can't tell" would read as the guess that the model declined to make.
  const score = verdict.reason ? null : verdict.score;
  const value = score ?? verdict.share;
  return [
    element(
      "span.heading",
      element("span.name", title(name)),
      element(verdict.label == null ? `span.tag${tone}` : "span.label", outcome(name, verdict)),
      score != null && element("span.figure", score.toFixed(2)),
      verdict.share != null && element("span.figure", `${(verdict.share * 100).toFixed(1)}%`),
    ),
    verdict.reason && element("span.note", reasonText(verdict.reason, model, tweetCount)),
    value != null && meter(value, tone, model?.threshold),
    verdict.label != null && verdict.scores && ranking(name, verdict),
  ];
}

function reasonText(reason, model, tweetCount) {
  if (reason !== "too_few_tweets") return REASONS[reason] ?? `${title(reason)}.`;
  const needed = model?.tweets_needed?.find((count) => count > tweetCount) ?? tweetCount + 1;
  return `Too few tweets: it needs ${counted(needed, "tweet")}, and has ${tweetCount}.`;
}

export function rawAnswer(result) {
  const json = element("pre", JSON.stringify(result, null, 2));
  return element("details", element("summary", "Answer as JSON"), json);
}

function meter(value, tone, threshold) {
  return element(
    `span.meter${tone}`,
    element("span.fill", { "--at": value }),
    threshold != null &&
      element("span.threshold", { "--at": threshold }, element("span", `Threshold ${threshold}`)),
  );
}

function ranking(name, verdict) {
  const likely = Object.entries(verdict.scores).filter(([, score]) => score >= 0.005);
  const best = likely.sort((a, b) => b[1] - a[1]);
  return element(
    "span.shares",
    best
      .slice(0, LABELS_SHOWN)
      .map(([label, score]) => [
        element("span", labelName(name, label)),
        meter(score, label === `${verdict.label}` ? ".teal" : ""),
        element("span.figure", score.toFixed(2)),
      ]),
  );
}
