// The pieces that show a verdict, for tweets and authors alike. They go by a verdict's shape,
// never by its name, so a deployment's own attributes and traits appear like the shipped ones.

import { call } from "./client.js";
import { element } from "./dom.js";

const REASONS = {
  too_few_tweets: "There are too few tweets.",
  weak_evidence: "The evidence is too weak.",
  outside_mexico: "Regions are only for authors in Mexico.",
  unsupported_language: "The model does not cover this language.",
};
const LABELS_SHOWN = 4;
const languageNames = new Intl.DisplayNames("en", { type: "language" });
const countryNames = new Intl.DisplayNames("en", { type: "region" });

let catalogue = { versions: null, models: [] };

/** The thresholds behind a result, by model name. They are fetched again after a model swap. */
export async function thresholdsOf(result) {
  const versions = JSON.stringify(result.models);
  if (catalogue.versions !== versions) {
    catalogue = { versions, models: (await call("/v1/models")).models };
  }
  const inLanguage = (language) => catalogue.models.filter((model) => model.language === language);
  const models = [...inLanguage("any"), ...inLanguage(result.language)];
  return new Map(models.map((model) => [model.name, model.threshold]));
}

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
  return parts.join(". ");
}

/** A verdict's heading, its meters, and its reason where it abstains. */
export function verdictView(name, verdict, threshold) {
  const flagged = verdict.flagged || verdict.count > 0;
  const tone = verdict.reason ? ".amber" : flagged ? ".rose" : ".teal";
  const value = verdict.score ?? verdict.share;
  return [
    element(
      "span.heading",
      element("span.name", title(name)),
      element(verdict.label == null ? `span.tag${tone}` : "span.label", outcome(name, verdict)),
      verdict.score != null && element("span.figure", verdict.score.toFixed(2)),
      verdict.share != null && element("span.figure", `${(verdict.share * 100).toFixed(1)}%`),
    ),
    verdict.reason && element("span.note", REASONS[verdict.reason] ?? `${title(verdict.reason)}.`),
    value != null && meter(value, tone, threshold),
    // A ranking under "Can't tell" would read as the guess that the model declined to make.
    verdict.label != null && verdict.scores && ranking(name, verdict),
  ];
}

export function rawAnswer(result) {
  const json = element("pre", JSON.stringify(result, null, 2));
  return element("details", element("summary", "Answer as JSON"), json);
}

function meter(value, tone, threshold) {
  return element(
    `span.meter${tone}`,
    element("span.fill", { "--at": value }),
    threshold != null && [
      element("span.threshold", { "--at": threshold, title: `Threshold ${threshold}` }),
      element("span.unseen", `Threshold ${threshold}`),
    ],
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
