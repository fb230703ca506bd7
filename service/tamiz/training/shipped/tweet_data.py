"""Gathers the corpora, the ordinary timelines and our own labels and sentences into one table."""

import zlib
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.feature_extraction.text import TfidfVectorizer

from tamiz.text import Tokens, classes
from tamiz.training.shipped import written
from tamiz.training.shipped.corpora import credit, read_pan21, read_rows

LANGUAGES = ("es", "en")
_ARRAYS = ("languages", "sources", "labels", "held_out")

Row = dict[str, Any]
Mask = NDArray[np.bool_]


@dataclass(frozen=True)
class TweetData:
    """``labels`` has a column for each of the ``heads``, NaN where unknown.

    The first heads are the attributes under our guideline. The others are the corpora's own
    labels, named like "olid.aggressive".
    """

    texts: list[str]
    languages: NDArray[np.int8]
    sources: NDArray[np.str_]
    heads: list[str]
    labels: NDArray[np.float16]
    held_out: Mask
    credits: list[dict[str, Any]]

    def label(self, head: str) -> NDArray[np.float16]:
        return self.labels[:, self.heads.index(head)]

    def select(self, chosen: Mask) -> "TweetData":
        return self.take(np.flatnonzero(chosen))

    def take(self, rows: NDArray[np.int64]) -> "TweetData":
        texts = [self.texts[row] for row in rows.tolist()]
        return replace(self, texts=texts, **{name: getattr(self, name)[rows] for name in _ARRAYS})

    def followed_by(self, other: "TweetData") -> "TweetData":
        arrays: Row = {n: np.concatenate([getattr(self, n), getattr(other, n)]) for n in _ARRAYS}
        return replace(self, texts=self.texts + other.texts, **arrays)

    @property
    def model_labelled(self) -> Mask:
        known: Mask = ~np.isnan(self.labels[:, 0])
        return known


def gather(config: dict[str, Any], corpora: Path, folder: Path) -> TweetData:
    """``folder`` holds our labels, sentences and contrasts."""
    letters = {name: attribute["letter"] for name, attribute in config["attributes"].items()}
    heads = [*letters]
    for name, source in config["sources"].items():
        heads += [f"{name}.{attribute}" for attribute in source.get("labels", {})]
    codes, counts = written.read_labels(folder / "labels"), Counter[str]()
    rows: dict[str, Row] = {}
    for name, source in config["sources"].items():
        for row in _read(source, corpora, folder, counts):
            # A text in two sources is one row, so it can't be on both sides of the split.
            key = written.text_hash(row["text"])
            if key not in rows:
                held_out = row.get("held_out", _is_held_out(row, source, config))
                rows[key] = {"text": row["text"], "source": name, "held_out": held_out}
                counts["labels"] += key in codes
            code = row.get("code") or codes.get(key)
            if code and code != written.THIRD_LANGUAGE:
                rows[key] |= written.read_code(code, letters)
            for attribute, own in source.get("labels", {}).items():
                if own in row:
                    rows[key][f"{name}.{attribute}"] = row[own]
    table = list(rows.values())
    labels = np.full((len(table), len(heads)), np.nan, np.float16)
    columns = {head: column for column, head in enumerate(heads)}
    for i, row in enumerate(table):
        for head in row.keys() & columns:
            labels[i, columns[head]] = row[head]
    languages = [LANGUAGES.index(config["sources"][row["source"]]["language"]) for row in table]
    return TweetData(
        [row["text"] for row in table],
        np.array(languages, np.int8),
        np.array([row["source"] for row in table]),
        heads,
        labels,
        np.array([row["held_out"] for row in table]),
        [credit(name, count) for name, count in counts.items()],
    )


def presumed_harmless(
    data: TweetData, tokens: Tokens, config: dict[str, Any], share: float
) -> Mask:
    """Draw a share of the ordinary texts that have no label and no hostile word.

    What we labelled was picked for looking suspect, so the models need these too. All those that
    name an identity are taken, since the corpora have few harmless ones.
    """
    polite = count_classes(tokens, classes.RUDE_FIRST, classes.HOSTILE_END) == 0
    drawn = np.random.default_rng(0).random(len(tokens)) < share
    drawn |= count_classes(tokens, classes.HOSTILE_END, classes.IDENTITY_END) > 0
    ordinary = np.isin(data.sources, config["presumed_harmless"]["sources"])
    chosen: Mask = ordinary & polite & drawn & ~data.model_labelled
    return chosen


def count_classes(tokens: Tokens, first: int, end: int) -> NDArray[np.int64]:
    """Count each text's words whose class is from ``first`` up to ``end``."""
    found = (tokens.words["word_class"] >= first) & (tokens.words["word_class"] < end)
    return np.diff(np.append(0, found.cumsum())[tokens.bounds])


def _read(source: Row, corpora: Path, folder: Path, counts: Counter[str]) -> list[Row]:
    """Return a source's rows, and count them by corpus."""
    language, kind = source["language"], source.get("kind", "corpus")
    if kind == "corpus":
        files = {name: read_rows(corpora, f"{name}.train") for name in source["files"]}
    elif kind == "timelines":
        files = {name: list(_tweets(name, language, corpora)) for name in source["files"]}
    else:
        own = (
            written.read_contrasts(folder / kind, language, source["fills"])
            if kind == "contrasts"
            else written.read_sentences(folder / kind, language)
        )
        files = {kind: _unlike_tests(list(own), language, corpora)}
    counts.update({name: len(rows) for name, rows in files.items()})
    rows = [row for rows in files.values() for row in rows]
    return _with_mean_labels(rows, source["labels"]) if source.get("copies") else rows


def _with_mean_labels(rows: list[Row], labels: dict[str, str]) -> list[Row]:
    """Give all the copies of a tweet, which share a group, the mean of their labels."""
    given = defaultdict(list)
    for row in rows:
        for name in row.keys() & labels.values():
            given[row["group"], name].append(row[name])
    means = {key: sum(values) / len(values) for key, values in given.items()}
    return [
        row
        | {name: means[key] for name in labels.values() if (key := (row["group"], name)) in means}
        for row in rows
    ]


def _tweets(name: str, language: str, corpora: Path) -> Iterator[Row]:
    if name == "authors/pan21":
        timelines, _ = read_pan21(corpora, "train", language)
    else:
        timelines = [row["tweets"] for row in read_rows(corpora, f"{name}.train")]
    for author, tweets in enumerate(timelines):
        yield from ({"text": text, "group": f"{name}/{author}"} for text in tweets)


def _is_held_out(row: Row, source: Row, config: dict[str, Any]) -> bool:
    """Hold out a share of each source: by author or group where it has them, else by text."""
    share = source.get("held_out", config["held_out"])
    return bool(zlib.crc32(str(row.get("group", row["text"])).encode()) % 1000 < 1000 * share)


def _unlike_tests(rows: list[Row], language: str, corpora: Path) -> list[Row]:
    """Drop written sentences that happen to resemble a test's, by the corpora's own rule."""
    tests = [
        row["text"]
        for file in sorted((corpora / "tweets" / language).glob("*.test.jsonl.gz"))
        for row in read_rows(corpora, f"tweets/{language}/{file.name.removesuffix('.jsonl.gz')}")
    ]
    vectors = TfidfVectorizer(strip_accents="unicode").fit_transform(
        [*(row["text"] for row in rows), *tests]
    )
    ours, theirs = vectors[: len(rows)], vectors[len(rows) :].T.tocsr()
    nearest = [(ours[i : i + 500] @ theirs).max(axis=1).toarray() for i in range(0, len(rows), 500)]
    return [row for row, cosine in zip(rows, np.vstack(nearest), strict=True) if cosine < 0.7]
