// One author: each trait, with the tweets that support it.

import { modelsFor } from "./catalogue.js";
import { call } from "./client.js";
import { counted, element } from "./dom.js";
import { placeOf, readFile, scoreParts } from "./files.js";
import { languageName, verdictsOf, verdictView } from "./verdicts.js";

const PROBLEMS_SHOWN = 5;

export async function profileTimeline(text, { language }) {
  const { rows, profile } = await readTimeline(text);
  const tweets = rows.map((row) => row.text);
  const result = await call("/v1/authors/profile", { tweets, language, ...profile });
  const models = await modelsFor(result);
  const aggressive = result.aggressiveness;
  const hasMore = aggressive?.count > aggressive?.evidence.length;
  const allFlagged = hasMore && (await flaggedAmong(tweets, language));
  const heading = element(
    "div.heading",
    element("h2.eyebrow", `${result.scored_count} of ${result.tweet_count} tweets scored`),
    element("span.tag", languageName(result.language)),
  );
  const cards = verdictsOf(result).map(([name, verdict]) => {
    const evidence = (verdict === aggressive && allFlagged) || verdict.evidence;
    return element(
      "div.card.trait",
      verdictView(name, verdict, models.get(name), result.scored_count),
      evidence?.length > 0 && evidenceView(evidence, rows, profile),
    );
  });
  return { result, view: [heading, ...cards] };
}

/** One author's tweets. A profile of only some, or of several people's, would mislead. */
async function readTimeline(text) {
  const { rows, author_count, profile } = await readFile(new File([text], "Pasted text"));
  const bad = rows.filter((row) => row.error);
  if (bad.length) {
    const lines = bad
      .slice(0, PROBLEMS_SHOWN)
      .map((row) => `${placeOf(row)}: ${row.error.message}`);
    throw new Error([`${counted(bad.length, "row")} could not be read.`, ...lines].join("\n"));
  }
  if (author_count > 1) {
    throw new Error(`These tweets have ${author_count} authors. Paste those of one.`);
  }
  return { rows, profile };
}

/** Every aggressive tweet as evidence, where a profile names only the strongest. */
async function flaggedAmong(tweets, language) {
  const results = [];
  const rows = tweets.map((text) => ({ text }));
  for await (const part of scoreParts(rows, { language })) results.push(...part.results);
  return results
    .map(({ aggressive }, index) => ({ index, ...aggressive }))
    .filter((tweet) => tweet.flagged)
    .sort((a, b) => b.score - a.score);
}

function evidenceView(evidence, rows, profile) {
  const items = evidence.map(({ index, source, term, score }) => {
    const text = source ? profile[source] : rows[index].text;
    const marked = term && markTerm(text, term);
    const detail = marked ? null : (term ?? score?.toFixed(2));
    return element(
      "li",
      element("span.note", source?.replace("profile_", "") ?? placeOf(rows[index])),
      element("blockquote", { dir: "auto" }, marked || text),
      detail && element("span.tag", detail),
    );
  });
  return element("ol.evidence", { ariaLabel: "Evidence", tabIndex: 0 }, items);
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
