// One author: each trait, with the tweets that support it.

import { call } from "./client.js";
import { element } from "./dom.js";
import { languageName, thresholdsOf, verdictsOf, verdictView } from "./verdicts.js";

export async function profileTimeline(text, language) {
  const tweets = readTweets(text);
  const { bio, profile_location } = readJson(text) ?? {};
  const profile = { bio, profile_location };
  const result = await call("/v1/authors/profile", { tweets, language, ...profile });
  const thresholds = await thresholdsOf(result);
  const heading = element(
    "div.heading",
    element("h2.eyebrow", `${result.scored_count} of ${result.tweet_count} tweets scored`),
    element("span.tag", languageName(result.language)),
  );
  const cards = verdictsOf(result).map(([name, verdict]) =>
    element(
      "div.card.trait",
      verdictView(name, verdict, thresholds.get(name)),
      verdict.evidence?.length > 0 && evidenceView(verdict.evidence, tweets, profile),
    ),
  );
  return { result, view: [heading, ...cards] };
}

/** The texts in what was pasted: a tweet a line, JSON Lines, a JSON list or a request's body. */
function readTweets(text) {
  const whole = readJson(text);
  const list = whole?.tweets ?? whole;
  // Only JSON starts like this, and profiling its lines as tweets would give a wrong answer.
  if (whole === undefined && /^\s*(\[\s*\{\s*"|\[\s*".*"\s*,|\{\s*"tweets"\s*:)/.test(text)) {
    throw new Error("This looks like JSON, but it is not valid. Is part of it missing?");
  }
  const lines = () => text.split("\n").filter((line) => line.trim());
  const items = Array.isArray(list) ? list : lines().map((line) => readJson(line) ?? line);
  return items.map((item, index) => {
    const tweet = typeof item === "string" ? item : (item?.full_text ?? item?.text);
    if (typeof tweet !== "string") throw new Error(`Tweet ${index + 1} has no “text”.`);
    return tweet;
  });
}

/** The list or object that `text` spells, if it spells one. */
function readJson(text) {
  try {
    return /^\s*[[{]/.test(text) ? JSON.parse(text) : undefined;
  } catch {
    return undefined;
  }
}

function evidenceView(evidence, tweets, profile) {
  const items = evidence.map(({ index, source, term, score }) => {
    const text = source ? profile[source] : tweets[index];
    const marked = term && markTerm(text, term);
    const detail = marked ? null : (term ?? score?.toFixed(2));
    return element(
      "li",
      element("span.note", source?.replace("profile_", "") ?? `#${index + 1}`),
      element("blockquote", { dir: "auto" }, marked || text),
      detail && element("span.tag", detail),
    );
  });
  return element("ol.evidence", { ariaLabel: "Evidence" }, items);
}

/** The text with the term marked, or null where it is spelled too differently to be found. */
function markTerm(text, term) {
  // Terms come without case, accents or punctuation. A letter folds to one letter, so offsets hold.
  const fold = (letter) =>
    /[\p{L}\p{N}]/u.test(letter) ? letter.toLowerCase().normalize("NFD")[0] : " ";
  const start = ` ${text.replace(/./gs, fold)} `.indexOf(` ${term.replace(/./gs, fold)} `);
  if (start < 0) return null;
  const end = start + term.length;
  return [text.slice(0, start), element("mark", text.slice(start, end)), text.slice(end)];
}
