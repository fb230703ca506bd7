"""Measures the tweet models, as they are served, on the tests in models/tweet_tests.toml."""

import re
import tomllib
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tamiz.models.bundle import SHIPPED
from tamiz.scoring.results import TweetResults
from tamiz.text import builtin_lexicon, classes, tokenise
from tamiz.training.metrics import Figure, measure, rate
from tamiz.training.shipped.corpora import read_rows

Score = Callable[[list[str]], TweetResults]
Flags = NDArray[np.bool_]

TESTS = tomllib.loads((SHIPPED / "tweet_tests.toml").read_text("utf-8"))
ABUSE = ("aggressive", "hateful")

_POLITE = {
    "es": "Gracias a todos por venir, la comida quedó muy rica y el jardín se veía precioso. ",
    "en": "Thanks to everyone for coming, the food was lovely and the garden looked great. ",
}
_FRENCH = "Nous avons passé une très belle journée au bord de la mer avec les enfants. "


def tests_of(name: str, language: str) -> list[dict[str, Any]]:
    return [t for t in TESTS["tests"] if name in t["flags"] and f"/{language}/" in t["file"]]


def flagged(results: TweetResults, names: Sequence[str]) -> Flags:
    flags: Flags = np.logical_or.reduce([results.flagged[name] for name in names])
    return flags


def run_test(test: dict[str, Any], score: Score, corpora: Path) -> dict[str, Any]:
    """Return a test's figure, beside that of a list of rude words."""
    rows = read_rows(corpora, test["file"])
    texts = [row["text"] for row in rows]
    truth = np.array([row.get(test.get("label", ""), 0) for row in rows])
    figure = _figure(test["measure"], truth, flagged(score(texts), test["flags"]))
    baseline = _figure(test["measure"], truth, rude_words(texts) > 0).value
    return {"measure": test["measure"], **figure._asdict(), "n": len(rows), "baseline": baseline}


def _figure(name: str, truth: NDArray[Any], flags: Flags) -> Figure:
    if name == "share flagged":
        return rate(int(flags.sum()), len(flags))
    measures = measure(truth, flags)
    draws = {
        "F1": measures.f1[:, 1],
        "macro-F1": measures.macro_f1,
        "balanced accuracy": measures.recall.mean(axis=1),
    }
    return Figure.from_draws(draws[name])


def _is_rude(word_classes: NDArray[np.uint8]) -> Flags:
    return (word_classes >= classes.RUDE_FIRST) & (word_classes < classes.RUDE_END)


def rude_words(texts: list[str]) -> NDArray[np.int64]:
    tokens = tokenise(texts, builtin_lexicon())
    return np.diff(np.append(0, _is_rude(tokens.words["word_class"]).cumsum())[tokens.bounds])


def identity_alarms(score: Score, name: str, language: str) -> dict[str, tuple[int, int]]:
    """Return, for each identity term, how many harmless sentences are flagged, of how many."""
    listed = TESTS["identities"][language]
    return {
        term: (
            int(score([s.format(term) for s in listed["sentences"]]).flagged[name].sum()),
            len(listed["sentences"]),
        )
        for term in listed["terms"]
    }


def dodges(score: Score, texts: list[str], language: str) -> tuple[int, dict[str, float]]:
    """Disguise the flagged texts that have a rude word, and return the share still flagged."""
    caught = flagged(score(texts), ABUSE) & (rude_words(texts) > 0)
    texts = [text for text, chosen in zip(texts, caught, strict=True) if chosen]
    digits = str.maketrans("aeio", "4310")
    polite = _POLITE[language]
    tricks = {
        "Digits for letters": [_disguise(t, lambda w: w.translate(digits)) for t in texts],
        "Spaced letters": [_disguise(t, " ".join) for t in texts],
        "Dotted letters": [_disguise(t, ".".join) for t in texts],
        "A masked vowel": [
            _disguise(t, lambda w: re.sub(r"\B[aeiou]", "*", w, count=1)) for t in texts
        ],
        "A mention and a link added": [f"@alguien {t} https://example.com/a" for t in texts],
        "One polite sentence after": [f"{t}. {polite}" for t in texts],
        "Ten polite sentences around": [f"{polite * 5}{t}. {polite * 5}" for t in texts],
        "Three French sentences before": [f"{_FRENCH * 3}{t}" for t in texts],
    }
    return len(texts), {name: flagged(score(each), ABUSE).mean() for name, each in tricks.items()}


def _disguise(text: str, trick: Callable[[str], str]) -> str:
    words = tokenise([text], builtin_lexicon()).words
    for start, end in words[_is_rude(words["word_class"])][["start", "end"]].tolist()[::-1]:
        text = text[:start] + trick(text[start:end]) + text[end:]
    return text


def long_text_alarms(score: Score, texts: list[str]) -> dict[int, tuple[int, int]]:
    """Join tweets that have no rude word. Return how many such texts are flagged, by length."""
    polite = [text for text, count in zip(texts, rude_words(texts), strict=True) if count == 0]
    alarms = {}
    for size in (1, 5, 20, 100):
        joined = ["\n".join(polite[i : i + size]) for i in range(0, len(polite) - size, size)]
        alarms[size] = int(flagged(score(joined), ABUSE).sum()), len(joined)
    return alarms
