"""Writes the tweet models' cards."""

from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tamiz.models.model import Model
from tamiz.scoring.tweets import TweetScorer
from tamiz.training.metrics import Figure, by_threshold, reliability
from tamiz.training.plots import reliability_plot
from tamiz.training.shipped import Built, tweet_figures
from tamiz.training.shipped.corpora import read_rows
from tamiz.training.shipped.markdown import table

MEANINGS = {
    "aggressive": "Scores whether a text humiliates, belittles or discredits a person or a group. "
    "Swearing at things or at oneself, friendly swearing and reported speech are not aggressive.",
    "hateful": "Scores whether a text attacks people for who they are.",
    "vulgar": "Scores coarse language, whatever the intent. It is no sign of abuse by itself. Its "
    "labels were partly filled from our lexicon, so it is close to a word list that sees through "
    "disguises.",
}

CARD = """\
{meaning} It flags at **{threshold}**.

It is a linear model on the text's worst passage, fitted together with the other attributes and
the other language ([method](../../docs/architecture.md#the-tweet-model)).

## Figures

{tests}

## Calibration and thresholds

Scores are calibrated on {data} (sources in `models/tweets.toml`),
of which {base_rate:.0%} are positive. Ordinary traffic has far fewer, so there a score overstates
the chance and precision is lower. `tamiz calibrate` fits the scores to your own traffic. The
held-out rows were scored by a fit that had not seen them; they also chose the threshold.

![Share of positives against score](reliability.svg)

{thresholds}
{abuse}
## Limits

- It reads words and their neighbours, not meaning. It misses irony, veiled threats and insults
  with no telling word, and sometimes flags quoted abuse, reclaimed slurs and friends' banter.
- The corpora define abuse in different ways, and lean to the years 2017 to 2021.
- Use a flag to bring a text to a person's attention, not to sanction its author.
"""

TESTS = """\
At the shipped thresholds, with 95% intervals. The baseline flags any text with a rude word. These
models learned from many corpora and from model-written sentences, so the figures are **not like
the published ones**, which used each task's own data. Our sentences cover the same kinds of
behaviour as HateCheck's, which flatters that figure; any that resembled a test's were dropped.
Settings were chosen on held-out training texts, but the tests were read five times on the way, and
the English false-alarm limit was loosened after the first reading.

{table}"""

ABUSE = """
## False alarms by identity term

Harmless model-written sentences (`models/tweet_tests.toml`) that this model flags:

{identities}
"""

DODGES = """
## Dodging and long texts

Of the {count} positives of {test} that have a rude word and are flagged aggressive or hateful,
the share still flagged after each trick:

{dodges}

Everyday tweets with no rude word, joined into longer texts, that are flagged aggressive or hateful:

{long}
"""


class Sample(NamedTuple):
    name: str
    truth: NDArray[np.bool_]
    scores: NDArray[np.float64]


def describe(model: Model, held_out: Sample, scorer: TweetScorer, corpora: Path) -> Built:
    """Measure a model, and return it with its figures and its card."""
    manifest = model.manifest
    assert manifest.calibration
    assert manifest.threshold
    name, language = manifest.name, manifest.language
    tests = tweet_figures.tests_of(name, language)
    figures = {test["name"]: tweet_figures.run_test(test, scorer.score, corpora) for test in tests}
    samples = [held_out]
    for test in tests:
        if test.get("label") == name:
            rows = read_rows(corpora, test["file"])
            scores = scorer.score([row["text"] for row in rows]).scores[name]
            samples.append(Sample(test["name"], np.array([row[name] == 1 for row in rows]), scores))
    abuse = ""
    if name in tweet_figures.ABUSE:
        alarms = tweet_figures.identity_alarms(scorer.score, name, language)
        abuse = ABUSE.format(identities=table(("Term", "Flagged"), _shares(alarms)))
    if name == "aggressive":
        abuse += _dodges(tests, scorer, corpora, language)
    card = CARD.format(
        meaning=MEANINGS[name],
        threshold=manifest.threshold,
        tests=_tests(tests, figures),
        thresholds=_thresholds(samples, manifest.threshold),
        abuse=abuse,
        **manifest.calibration,
    )
    plot = reliability_plot({s.name: reliability(s.truth, s.scores) for s in samples})
    curve = by_threshold(held_out.truth, held_out.scores, [manifest.threshold])
    figures[held_out.name] = {
        "measure": "F1",
        "value": round(float(curve.f1[0]), 4),
        "n": len(held_out.truth),
        "baseline": round(float(2 * held_out.truth.mean() / (1 + held_out.truth.mean())), 4),
    }
    model = replace(model, manifest=replace(manifest, figures=figures))
    return Built(model, card, {"reliability.svg": plot})


def _tests(tests: list[dict[str, Any]], figures: dict[str, Any]) -> str:
    if not tests:
        return "We have no test file for this attribute: see the held-out figures below."
    rows = [
        (
            test["name"],
            f"{figure['n']:,}",
            " or ".join(test["flags"]),
            test["measure"],
            Figure(figure["value"], figure["low"], figure["high"]),
            f"{figure['baseline']:.3f}",
            test.get("published", ""),
        )
        for test, figure in zip(tests, figures.values(), strict=True)
    ]
    header = ("Test", "Texts", "Flag", "Measure", "Tamiz", "Baseline", "Published")
    return TESTS.format(table=table(header, rows))


def _thresholds(samples: list[Sample], shipped: float) -> str:
    cuts = sorted({0.3, 0.5, 0.7, 0.8, 0.85, 0.9, shipped})
    header, columns = (
        ["Threshold"],
        [[f"{cut:.2f}" + " (shipped)" * (cut == shipped) for cut in cuts]],
    )
    for sample in samples:
        curve = by_threshold(sample.truth, sample.scores, cuts)
        about = f"{sample.name} ({len(sample.truth):,}, {sample.truth.mean():.0%} positive)"
        header += [f"Precision, {about}", "Recall"]
        columns += [[f"{v:.2f}" for v in values] for values in (curve.precision, curve.recall)]
    return table(header, zip(*columns, strict=True))


def _dodges(tests: list[dict[str, Any]], scorer: TweetScorer, corpora: Path, language: str) -> str:
    test = next(test for test in tests if test.get("label") == "aggressive")
    abusive = [row["text"] for row in read_rows(corpora, test["file"]) if row["aggressive"]]
    count, shares = tweet_figures.dodges(scorer.score, abusive, language)
    everyday = [row["text"] for row in read_rows(corpora, f"tweets/{language}/everyday.test")]
    alarms = tweet_figures.long_text_alarms(scorer.score, everyday)
    return DODGES.format(
        count=count,
        test=test["name"],
        dodges=table(("Trick", "Still flagged"), ((k, f"{v:.0%}") for k, v in shares.items())),
        long=table(("Tweets joined", "Flagged"), _shares(alarms)),
    )


def _shares(counts: dict[Any, tuple[int, int]]) -> list[tuple[Any, str]]:
    return [
        (key, f"{part / whole:.1%} ({part} of {whole:,})") for key, (part, whole) in counts.items()
    ]
