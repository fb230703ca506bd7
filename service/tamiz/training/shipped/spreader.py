"""The hate-spreader models, from PAN 2021's authors and, in Spanish, ordinary ones."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import joblib
import numpy as np
from numpy.typing import NDArray
from sklearn.base import clone
from sklearn.model_selection import RepeatedStratifiedKFold
from sklearn.pipeline import Pipeline

from tamiz.estimators import Normaliser, SpreaderClassifier, TweetScores
from tamiz.models.author.base import TimelineChunk, Verdict
from tamiz.models.manifest import Manifest
from tamiz.models.model import Model
from tamiz.training.calibration import false_alarm_threshold
from tamiz.training.metrics import Figure, rate
from tamiz.training.shipped import Built
from tamiz.training.shipped.corpora import credit, read_pan21, read_rows
from tamiz.training.shipped.markdown import table
from tamiz.training.shipped.profiles import NOT_FOR

CARD = """\
Tells whether an author spreads hate speech, in the sense of PAN 2021. It flags at **{threshold}**.

It reads how much of the timeline the tweet models find hateful or aggressive, and how often the
author uses each class of word in the lexicon and some {terms:,} such words. It reads no names,
party names, flags or identity terms. A flag needs {min_abusive} different abusive tweets or more,
and returns the strongest. With fewer, a high score abstains as `weak_evidence`. Under {min_tweets}
tweets it abstains as `too_few_tweets`, and so it does under 100 if it can't flag but a tenth of
them are abusive.

## Figures

For the served verdict, with 95% intervals. An abstention is a wrong answer, but no false alarm.
The test is **PAN 2021's official one**, rebuilt from a participant's files; chance is 50%.
Published: {published}. The tweet models learned from other corpora, so this is unlike a paper's.

Repeated cross-validation on the 200 training authors, which chose the settings, gives an accuracy
of {cross_validated:.3f}. The tests were read five times. Only the tweet models and the handling of
short timelines changed between the readings.

{by_length}

{ordinary}

## Limits

- PAN's spreaders were found by keyword, and many tweet about one country's politics. An author
  who is harsh about politicians, and nothing more, can be flagged.
- Many of PAN's spreaders have only a few abusive tweets in 200. We miss those on purpose: the
  models that find them do so by party names and flags, and flag most politicians too.
- A few dozen tweets show only blatant spreaders: no flag there is weak evidence of anything.
- Scores are not calibrated to any real share of spreaders.

{not_for}
"""

ORDINARY = """\
Authors who were not collected for abuse (nor checked for it) that are flagged, by how many of
their tweets are read. The longer rows join authors of the same country or field, since few
timelines are that long.

{table}"""
NO_ORDINARY = "We have no ordinary English timelines, so their false-alarm rate is unknown."


def build(config: dict[str, Any], corpora: Path) -> list[Built]:
    built = [_build(code, own, config, corpora) for code, own in config["languages"].items()]
    version = joblib.hash([each.model.manifest.version for each in built])[:12]
    return [replace(each, model=each.model.with_version(version)) for each in built]


def _build(language: str, own: dict[str, Any], config: dict[str, Any], corpora: Path) -> Built:
    timelines, labels = read_pan21(corpora, "train", language)
    pan_count, weights, data = len(labels), [1.0] * len(labels), [credit("authors/pan21", 200)]
    for name, weight in own.get("ordinary", {}).items():
        rows = read_rows(corpora, f"{name}.train")
        timelines += [row["tweets"] for row in rows]
        labels, weights = labels + [0] * len(rows), weights + [weight] * len(rows)
        data.append(credit(name, len(rows)))
    classifier = SpreaderClassifier(**own["classifier"])
    pipeline = Pipeline(
        [("normalise", Normaliser()), ("score", TweetScores()), ("classify", classifier)]
    )
    authors = pipeline[:-1].fit_transform(timelines)
    truth = np.array(labels)
    repeats = cross_validate(classifier, authors, truth, np.array(weights), config["repeats"])
    threshold = 0.5
    if "false_alarms" in own:
        scores = [v.probabilities[1] * v.can_flag for each in repeats for v in each[pan_count:]]
        threshold = round(false_alarm_threshold(scores, own["false_alarms"]), 2)
    accuracy = np.mean([answers(each, threshold) == truth for each in repeats], axis=0)[:pan_count]
    classifier.fit(authors, truth, weights)

    def judge(timelines: Sequence[Sequence[str]]) -> NDArray[np.int64]:
        return answers(classifier.verdicts(pipeline[:-1].transform(timelines)), threshold)

    figures: dict[str, Any] = {}
    card = CARD.format(
        threshold=threshold,
        terms=len(classifier.predictor_.terms),
        published=own["published"],
        cross_validated=accuracy.mean(),
        by_length=_on_pan(judge, *read_pan21(corpora, "test", language), figures),
        ordinary=_on_ordinary(judge, own.get("tests", {}), corpora, figures),
        not_for=NOT_FOR,
        **classifier.get_params(),
    )
    manifest = Manifest(
        "hate_spreader", language, "author", "hate-spreader", ["0", "1"], threshold,
        data=data, figures=figures,
    )  # fmt: skip
    return Built(Model.from_pipeline(pipeline, manifest), card)


def cross_validate(
    classifier: SpreaderClassifier,
    authors: Sequence[TimelineChunk],
    truth: NDArray[np.int64],
    weights: NDArray[np.float64],
    repeats: int,
) -> list[list[Verdict]]:
    """Return, for each repeat, every author's verdict from a fit that had not seen them."""
    verdicts: list[dict[int, Verdict]] = [{} for _ in range(repeats)]
    folds = RepeatedStratifiedKFold(n_splits=5, n_repeats=repeats, random_state=0)
    for fold, (seen, unseen) in enumerate(folds.split(truth, truth)):
        fitted = clone(classifier).fit([authors[i] for i in seen], truth[seen], weights[seen])
        verdicts[fold // 5] |= zip(
            unseen, fitted.verdicts([authors[i] for i in unseen]), strict=True
        )
    return [[each[i] for i in range(len(truth))] for each in verdicts]


def answers(verdicts: Sequence[Verdict], threshold: float) -> NDArray[np.int64]:
    """Return 1 for a flag, 0 for none and -1 for an abstention."""
    flags = [verdict.flag(threshold)[0] for verdict in verdicts]
    return np.array([-1 if flag is None else flag for flag in flags], np.int64)


def _share(hits: NDArray[np.bool_]) -> Figure:
    return rate(int(hits.sum()), len(hits))


def _on_pan(
    judge: Any, timelines: list[list[str]], labels: list[int], figures: dict[str, Any]
) -> str:
    truth, rows = np.array(labels), []
    for length in (10, 50, 200):
        given = judge([tweets[:length] for tweets in timelines])
        accuracy = _share(given == truth)
        figures[f"PAN 2021 accuracy, {length} tweets"] = accuracy._asdict() | {
            "n": len(truth),
            "baseline": 0.5,
        }
        flagged = (f"{(given[truth == label] == 1).mean():.0%}" for label in (1, 0))
        rows.append((length, len(truth), accuracy, *flagged, f"{(given < 0).mean():.0%}"))
    header = ("Tweets", "Authors", "Accuracy", "Spreaders flagged", "Others flagged", "Abstains")
    return table(header, rows)


def _on_ordinary(judge: Any, tests: dict[str, str], corpora: Path, figures: dict[str, Any]) -> str:
    rows = []
    for name, field in tests.items():
        authors = sorted(read_rows(corpora, name), key=lambda row: row[field])
        timelines = [row["tweets"] for row in authors]
        stream = [text for tweets in timelines for text in tweets]
        samples = {f"first {n}": [tweets[:n] for tweets in timelines] for n in (10, 50)}
        samples["all"] = timelines
        for n in (200, 1000, 3200):
            samples[f"{n:,}, joined"] = [stream[i : i + n] for i in range(0, len(stream) - n, n)]
        for about, sample in samples.items():
            flagged = _share(judge(sample) == 1)
            rows.append((name, about, len(sample), flagged))
            if about == "all":
                figures[f"share flagged, {name}"] = flagged._asdict() | {"n": len(sample)}
    header = ("Authors", "Tweets", "Timelines", "Flagged")
    return ORDINARY.format(table=table(header, rows)) if rows else NO_ORDINARY
