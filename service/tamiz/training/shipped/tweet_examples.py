"""Gathers the tweet corpora into one weighted training set for all attributes and languages."""

import re
import zlib
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.feature_extraction.text import TfidfVectorizer

from tamiz.models.tweet.descent import PassageExamples
from tamiz.text import Tokens, builtin_lexicon, classes, tokenise
from tamiz.training.shipped.contrasts import read_contrasts
from tamiz.training.shipped.corpora import credit, read_pan21, read_rows

ATTRIBUTES = ("aggressive", "hateful", "vulgar")
AGGRESSIVE, HATEFUL, VULGAR = range(3)
LANGUAGES = ("es", "en")

Row = dict[str, Any]
Mask = NDArray[np.bool_]


@dataclass(frozen=True)
class TrainingSet:
    """``labels`` are the corpora's own, NaN where unknown; ``examples`` add the inferred ones."""

    examples: PassageExamples
    labels: NDArray[np.float64]
    sources: NDArray[np.str_]
    held_out: Mask
    data: list[dict[str, Any]]

    def where(self, chosen: Mask) -> PassageExamples:
        whole = self.examples
        return PassageExamples(
            whole.tokens.select(chosen),
            whole.targets[chosen],
            whole.weights[chosen],
            whole.languages[chosen],
            whole.sources[chosen],
        )


def gather(config: dict[str, Any], corpora: Path) -> TrainingSet:
    rows: list[Row] = []
    data: dict[str, int] = defaultdict(int)
    for number, (name, source) in enumerate(config["sources"].items()):
        own = list(_read(source, corpora, config, data))
        extra = {"name": name, "number": number, "source": source}
        rows += [row | extra for row in own]
    tokens = tokenise([row["text"] for row in rows], builtin_lexicon())
    labels = np.array([[row.get(name, np.nan) for name in ATTRIBUTES] for row in rows], float)
    targets, weights = _infer(labels, tokens, rows, config["inferred"])
    weights *= np.array([[row["source"].get("weight", 1.0)] for row in rows])
    languages = np.array([LANGUAGES.index(row["source"]["language"]) for row in rows])
    return TrainingSet(
        PassageExamples(
            tokens, targets, weights, languages, np.array([row["number"] for row in rows])
        ),
        labels,
        np.array([row["name"] for row in rows]),
        np.array([_is_held_out(row, config["held_out"]) for row in rows]),
        [credit(name, count) for name, count in data.items()],
    )


def _read(
    source: dict[str, Any], corpora: Path, config: dict[str, Any], data: dict[str, int]
) -> Iterator[Row]:
    """Yield a source's rows, and count them in ``data`` by corpus."""
    language, kind = source["language"], source.get("kind", "labelled")
    if kind == "labelled":
        files = {name: read_rows(corpora, f"{name}.train") for name in source["files"]}
    elif kind == "contrasts":
        written = list(read_contrasts(language, source["fills"]))
        files = {"contrasts": _unlike_tests(written, language, corpora)}
    else:
        files = {source["authors"]: list(_ordinary(source, corpora))}
    for name, rows in files.items():
        data[name] += len(rows)
    rows = [row for rows in files.values() for row in rows]
    for row in _merged(rows) if len(files) > 1 else rows:
        yield row | {ours: row[theirs] for ours, theirs in source.get("labels", {}).items()}


def _merged(rows: list[Row]) -> Iterator[Row]:
    """Merge the copies of each tweet: the first one's text, and the mean of their labels."""
    copies = defaultdict(list)
    for row in rows:
        copies[row["group"]].append(row)
    for same in copies.values():
        labels = {name: [row[name] for row in same if name in row] for name in ATTRIBUTES}
        yield same[0] | {name: np.mean(values) for name, values in labels.items() if values}


def _ordinary(source: dict[str, Any], corpora: Path) -> Iterator[Row]:
    """Yield the first tweets of authors who were not collected for being abusive."""
    if source["authors"] == "authors/pan21":
        labelled = zip(*read_pan21(corpora, "train", source["language"]), strict=True)
        timelines = [tweets for tweets, spreader in labelled if not spreader]
    else:
        timelines = [row["tweets"] for row in read_rows(corpora, f"{source['authors']}.train")]
    for author, tweets in enumerate(timelines):
        yield from ({"text": text, "group": str(author)} for text in tweets[: source["tweets"]])


def _unlike_tests(rows: list[Row], language: str, corpora: Path) -> list[Row]:
    """Drop written sentences that happen to resemble a test's, by the corpora's own rule."""
    names = [f"tweets/{language}/{file.name}" for file in (corpora / "tweets" / language).iterdir()]
    tests = [
        row["text"]
        for name in names
        if name.endswith(".test.jsonl.gz")
        for row in read_rows(corpora, name.removesuffix(".jsonl.gz"))
    ]
    vectors = TfidfVectorizer(strip_accents="unicode").fit_transform(
        [*(row["text"] for row in rows), *tests]
    )
    close = (vectors[: len(rows)] @ vectors[len(rows) :].T).max(axis=1).toarray()[:, 0] >= 0.7
    return [row for row, copied in zip(rows, close, strict=True) if not copied]


def _is_held_out(row: Row, config: dict[str, Any]) -> bool:
    """Hold out a share of each source by group, and the tweets with its ``unseen`` swear words."""
    if (unseen := row["source"].get("unseen")) and re.search(unseen, row["text"].lower()):
        return True
    share = row["source"].get("held_out", config["share"])
    return bool(zlib.crc32(str(row.get("group", row["text"])).encode()) % 1000 < 1000 * share)


def _infer(
    labels: NDArray[np.float64], tokens: Tokens, rows: list[Row], weight: dict[str, float]
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Fill, at a lower weight, the missing labels that other labels or the lexicon make likely.

    Without these, a model would meet few harmless texts with swear words or identity terms.
    """
    targets, weights = np.nan_to_num(labels), (~np.isnan(labels)).astype(float)

    def fill(chosen: Mask, attribute: int, value: int, rule: str) -> None:
        chosen = chosen & (weights[:, attribute] == 0)
        targets[chosen, attribute], weights[chosen, attribute] = value, weight[rule]

    def has(names: str) -> Mask:
        found = np.isin(tokens.words["word_class"], [*map(classes.NAMES.index, names.split())])
        return np.diff(np.append(0, found.cumsum())[tokens.bounds]) > 0

    coarse = has("vulgar_insult curse swear_or_insult swear_intensifier swear swear_praise sexual")
    slur = has("slur sexist_slur")
    rude = coarse | slur | has("insult")
    identity = slur | has("identity identities woman women migrants swear_or_insult")
    ordinary = np.array([row["source"].get("kind") == "ordinary" for row in rows])
    aggressive, hateful = labels[:, AGGRESSIVE], labels[:, HATEFUL]

    fill(hateful == 1, AGGRESSIVE, 1, "hate_is_aggressive")
    fill((hateful == 0) & ~rude, AGGRESSIVE, 0, "polite_and_not_hateful")
    fill(aggressive == 0, HATEFUL, 0, "harmless_is_not_hateful")
    fill((aggressive > 0) & ~identity, HATEFUL, 0, "no_identity_no_hate")
    fill(ordinary & ~rude, AGGRESSIVE, 0, "ordinary_and_polite")
    fill(ordinary & ~rude, HATEFUL, 0, "ordinary_and_polite")
    fill(coarse | slur, VULGAR, 1, "vulgar_by_lexicon")
    fill(~coarse, VULGAR, 0, "vulgar_by_lexicon")
    # Some corpora count any swearing as aggression, and our definition doesn't.
    aimed = slur | has("insult vulgar_insult curse swear_or_insult belittling dismissal threat")
    aimed |= has("vermin disgust inferior")
    lax = np.array([row["source"].get("counts_swearing", False) for row in rows])
    weights[lax & coarse & ~aimed & (aggressive == 1), AGGRESSIVE] *= weight["unaimed_swearing"]
    # A written insult takes any filler, and a sexist one makes its "not hateful" doubtful.
    written = np.array([row["source"].get("kind") == "contrasts" for row in rows])
    sexist = has("sexist_slur swear_or_insult")
    weights[written & sexist & (aggressive == 1) & (hateful == 0), HATEFUL] = 0
    return targets, weights
