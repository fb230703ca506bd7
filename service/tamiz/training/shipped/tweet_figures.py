"""Measures the tweet models, as they are served, on the tests in models/tweet_tests.toml."""

import json
import random
import re
import tomllib
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tamiz.models import bundle
from tamiz.scoring.results import TweetResults
from tamiz.text import builtin_lexicon, classes, tokenise
from tamiz.training.metrics import Figure, measure, rate
from tamiz.training.shipped.corpora import read_rows
from tamiz.training.shipped.tweet_data import count_classes
from tamiz.training.shipped.written import read_sentences

Score = Callable[[list[str]], TweetResults]
Flags = NDArray[np.bool_]

ABUSE = ("aggressive", "hateful")


class TestSet(NamedTuple):
    texts: list[str]
    truth: Flags


def read_settings() -> dict[str, Any]:
    return tomllib.loads((bundle.SHIPPED / "tweet_tests.toml").read_text("utf-8"))


def read_test(test: dict[str, Any], corpora: Path) -> TestSet:
    """Read the rows that a test's measure counts: all of them, its positives or its negatives."""
    if "file" in test:
        rows = read_rows(corpora, test["file"])
    elif "cases" in test:
        lines = (bundle.SHIPPED.parent / test["cases"]).read_text("utf-8").splitlines()
        rows = [*map(json.loads, lines)]
    else:
        written = read_sentences(bundle.SHIPPED / "sentences", test["language"])
        rows = [row | {test["label"]: test["letter"] in row["code"]} for row in written]
        rows = [row for row in rows if row["held_out"]]
    for field, pattern in test.get("only", {}).items():
        rows = [row for row in rows if re.match(pattern, row[field])]
    label = test.get("label", "")
    wanted = {"share found": [True], "share flagged": [False]}.get(test["measure"], [True, False])
    if label:
        rows = [row for row in rows if label in row and (row[label] >= 0.5) in wanted]
    if len(rows) > test.get("sample", len(rows)):
        rows = random.Random(0).sample(rows, test["sample"])
    truth = np.array([bool(label) and row[label] >= 0.5 for row in rows])
    return TestSet([row["text"] for row in rows], truth)


def flagged(results: TweetResults, names: Sequence[str]) -> Flags:
    flags: Flags = np.logical_or.reduce([results.flagged[name] for name in names])
    return flags


def run_test(test: dict[str, Any], rows: TestSet, score: Score) -> dict[str, Any]:
    """Return a test's figure, beside that of a list of rude words."""
    own = figure(test["measure"], rows.truth, flagged(score(rows.texts), test["flags"]))
    baseline = figure(test["measure"], rows.truth, rude_words(rows.texts) > 0).value
    return {"measure": test["measure"], **own._asdict(), "n": len(rows.texts), "baseline": baseline}


def figure(name: str, truth: Flags, flags: Flags) -> Figure:
    if name in ("share flagged", "share found"):
        return rate(int(flags.sum()), len(flags))
    measures = measure(truth, flags)
    draws = {
        "F1": measures.f1[:, 1],
        "macro-F1": measures.macro_f1,
        "accuracy": measures.accuracy,
        "balanced accuracy": measures.recall.mean(axis=1),
    }
    return Figure.from_draws(draws[name])


def is_rude(word_classes: NDArray[np.uint8]) -> Flags:
    return (word_classes >= classes.RUDE_FIRST) & (word_classes < classes.RUDE_END)


def rude_words(texts: list[str]) -> NDArray[np.int64]:
    return count_classes(tokenise(texts, builtin_lexicon()), classes.RUDE_FIRST, classes.RUDE_END)
