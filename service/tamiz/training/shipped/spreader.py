"""The hate-spreader models, from PAN 2021's authors and ordinary ones."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import joblib
import numpy as np
from numpy.typing import NDArray
from sklearn.base import clone
from sklearn.model_selection import RepeatedStratifiedKFold

from tamiz.limits import PLACES
from tamiz.models.author.base import TimelineChunk
from tamiz.models.author.spreader import SpreaderPredictor
from tamiz.models.author.spreader_classifier import SpreaderClassifier
from tamiz.models.bundle import SHIPPED
from tamiz.models.manifest import Manifest
from tamiz.models.model import Model
from tamiz.training import recipes
from tamiz.training.calibration import false_alarm_threshold
from tamiz.training.plans import SPREADER, SPREADER_RECIPE
from tamiz.training.shipped import Built, profiles, written
from tamiz.training.shipped.corpora import credit, read_pan21, read_rows
from tamiz.training.shipped.markdown import table

# Under this, an author with one hateful tweet would abstain instead of being cleared.
_LOWEST_THRESHOLD = 0.15
# An author with this many tweets that are labelled hateful counts as a real spreader.
_REPEATED = 2
_JOINED = 1000

#: By suspect score: held-out scores, a row for each repeat, with NaN where no threshold would flag.
Trials = dict[float, NDArray[np.float64]]


def build(config: dict[str, Any], corpora: Path) -> list[Built]:
    codes: dict[str, str] = {}
    for folder in config["labels"]:
        codes |= written.read_labels(SHIPPED / folder)
    hateful = {
        key: 1.0 if "H" in code else 0.5 for key, code in codes.items() if "H" in code.upper()
    }
    built = [
        _build(language, config | own, corpora, hateful)
        for language, own in config["languages"].items()
    ]
    version = joblib.hash([each.model.manifest.version for each in built])[:12]
    return [replace(each, model=each.model.with_version(version)) for each in built]


def _build(
    language: str, own: dict[str, Any], corpora: Path, hateful: Mapping[str, float]
) -> Built:
    timelines, labels = read_pan21(corpora, "train", language)
    pan_count, weights = len(labels), [1.0] * len(labels)
    data = [credit("authors/pan21", pan_count)]
    for name, weight in own["ordinary"].items():
        rows = read_rows(corpora, f"{name}.train")
        timelines += [row["tweets"] for row in rows]
        labels, weights = labels + [0] * len(rows), weights + [weight] * len(rows)
        data.append(credit(name, len(rows)))
    truth, in_pan = np.array(labels), np.arange(len(labels)) < pan_count

    # The first steps learn nothing from the authors, so each tweet is scored once for all folds.
    pipeline = recipes.build(SPREADER_RECIPE, unit="author", language=language, seed=0)
    authors = pipeline[:-1].fit_transform(timelines)
    classifier = pipeline[-1].set_params(**own["classifier"])
    trials = _cross_validate(classifier, authors, truth, np.array(weights), own)
    suspect_score, threshold = _choose(trials, truth, in_pan, own)
    scores = trials[suspect_score]
    classifier.set_params(suspect_score=suspect_score).fit(authors, truth, weights)
    manifest = Manifest(SPREADER, language, "author", SPREADER_RECIPE, ["0", "1"], threshold)
    model = Model.from_pipeline(pipeline, manifest)

    shares, flagged = profiles.Shares(), scores >= threshold
    card = profiles.card(
        "spreader",
        threshold=threshold,
        terms=len(model.predictor_as(SpreaderPredictor).terms),
        published=own["published"],
        false_alarms=own["false_alarms"],
        cross_validated=np.mean(flagged[:, in_pan] == truth[in_pan]),
        by_labels=_by_labels(flagged[0], in_pan, _count(timelines, hateful), shares),
        by_length=_on_pan(model, *read_pan21(corpora, "test", language), shares),
        ordinary=_on_ordinary(model, own["tests"], corpora, shares),
        **classifier.get_params(),
    )
    return Built(model.revised(data=data, figures=shares.values), card)


def _cross_validate(
    classifier: SpreaderClassifier,
    authors: Sequence[TimelineChunk],
    truth: NDArray[np.int64],
    weights: NDArray[np.float64],
    config: Mapping[str, Any],
) -> Trials:
    repeats = config["repeats"]
    trials = {each: np.empty((repeats, len(authors))) for each in config["suspect_scores"]}
    folds = RepeatedStratifiedKFold(n_splits=5, n_repeats=repeats, random_state=0)
    for number, (seen, unseen) in enumerate(folds.split(truth, truth)):
        fitted = clone(classifier).fit([authors[i] for i in seen], truth[seen], weights[seen])
        for suspect_score, scores in trials.items():
            # The weights don't depend on it, so one fit serves for all.
            fitted.predictor_ = replace(fitted.predictor_, suspect_score=suspect_score)
            scores[number // 5, unseen] = [
                verdict.probabilities[-1].round(PLACES) if verdict.flag(0)[0] else np.nan
                for verdict in fitted.verdicts([authors[i] for i in unseen])
            ]
    return trials


def _choose(
    trials: Trials, truth: NDArray[np.int64], in_pan: NDArray[np.bool_], config: Mapping[str, Any]
) -> tuple[float, float]:
    """Return the strictest suspect score that is about as accurate as any, and its threshold."""
    thresholds, accuracies = {}, {}
    for each, scores in trials.items():
        lowest = false_alarm_threshold(scores[:, ~in_pan].ravel(), config["false_alarms"])
        thresholds[each] = max(round(lowest, 2), _LOWEST_THRESHOLD)
        accuracies[each] = np.mean((scores[:, in_pan] >= thresholds[each]) == truth[in_pan])
    least = max(accuracies.values()) - config["tolerance"]
    strictest = max(each for each, accuracy in accuracies.items() if accuracy >= least)
    return strictest, thresholds[strictest]


def _count(timelines: profiles.Timelines, hateful: Mapping[str, float]) -> NDArray[np.float64]:
    """Count each author's different tweets that are labelled hateful."""
    return np.array(
        [sum(hateful.get(written.text_hash(text), 0.0) for text in set(each)) for each in timelines]
    )


def _by_labels(
    flagged: NDArray[np.bool_],
    in_pan: NDArray[np.bool_],
    counts: NDArray[np.float64],
    shares: profiles.Shares,
) -> str:
    kinds = {"no hateful tweet": counts == 0, f"{_REPEATED} or more": counts >= _REPEATED}
    rows = []
    for source, own in (("Ordinary", ~in_pan), ("PAN 2021", in_pan)):
        cells = (
            shares.share(f"share flagged, cross-validated: {source}, {kind}", flagged[own & chosen])
            for kind, chosen in kinds.items()
        )
        rows.append((source, *cells))
    return table(("Training authors", *(f"Flagged, with {kind}" for kind in kinds)), rows)


def _on_pan(
    model: Model, timelines: list[list[str]], labels: list[int], shares: profiles.Shares
) -> str:
    truth, rows = np.array(labels), []
    for length in (10, 50, 200):
        given = profiles.served(model, [tweets[:length] for tweets in timelines]).predicted
        accuracy = shares.share(f"PAN 2021 accuracy, {length} tweets", given == truth, 0.5)
        flagged = (f"{(given[truth == label] == 1).mean():.0%}" for label in (1, 0))
        rows.append((length, accuracy, *flagged, f"{(given < 0).mean():.0%}"))
    return table(("Tweets", "Accuracy", "Spreaders flagged", "Others flagged", "Abstains"), rows)


def _on_ordinary(model: Model, tests: list[str], corpora: Path, shares: profiles.Shares) -> str:
    rows = []
    for name in tests:
        timelines = [row["tweets"] for row in read_rows(corpora, name)]
        stream = [text for tweets in timelines for text in tweets]
        joined = [stream[i : i + _JOINED] for i in range(0, len(stream) - _JOINED, _JOINED)]
        samples = {"": timelines, ", 30 tweets": [t[:30] for t in timelines], ", joined": joined}
        cells = (
            shares.share(f"share flagged, {name}{about}", _flags(model, sample))
            for about, sample in samples.items()
        )
        rows.append((name, *cells))
    return table(("Authors", "Whole timeline", "First 30 tweets", f"{_JOINED:,}, joined"), rows)


def _flags(model: Model, timelines: profiles.Timelines) -> NDArray[np.bool_]:
    return np.asarray(profiles.served(model, timelines).predicted == 1)
