"""The hate-spreader models, from PAN 2021's authors and, in Spanish, ordinary ones."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import joblib
import numpy as np
from numpy.typing import NDArray
from sklearn.model_selection import RepeatedStratifiedKFold

from tamiz.models.author.spreader import SpreaderPredictor
from tamiz.models.manifest import Manifest
from tamiz.training.answers import Answers
from tamiz.training.calibration import false_alarm_threshold
from tamiz.training.examples import Examples
from tamiz.training.fitting import Trainer
from tamiz.training.metrics import Figure, rate
from tamiz.training.shipped import Built, profiles
from tamiz.training.shipped.corpora import credit, read_pan21, read_rows
from tamiz.training.shipped.markdown import table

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
    pan_count, weights, data = (
        len(labels),
        [1.0] * len(labels),
        [credit("authors/pan21", len(labels))],
    )
    for name, weight in own.get("ordinary", {}).items():
        rows = read_rows(corpora, f"{name}.train")
        timelines += [row["tweets"] for row in rows]
        labels, weights = labels + [0] * len(rows), weights + [weight] * len(rows)
        data.append(credit(name, len(rows)))
    manifest = Manifest("hate_spreader", language, "author", "hate-spreader", ["0", "1"], 0.5)
    examples = Examples.of_authors(timelines, [str(label) for label in labels])
    trainer = Trainer(manifest, examples, params=own["classifier"], weights=weights)
    trials = []
    folds = RepeatedStratifiedKFold(n_splits=5, n_repeats=config["repeats"], random_state=0)
    for _, unseen in folds.split(labels, labels):
        trials.append((trainer.fit(~np.isin(np.arange(len(labels)), unseen)), unseen))

    def held_out(threshold: float, rows: range) -> tuple[Answers, NDArray[np.int64]]:
        """Return those rows' answers from the fits that had not seen them, and their labels."""
        parts = [(each, np.intersect1d(unseen, rows)) for each, unseen in trials]
        answers = [
            profiles.served(each.with_manifest(threshold=threshold), [timelines[i] for i in part])
            for each, part in parts
        ]
        return Answers.join(answers), trainer.truth[np.concatenate([part for _, part in parts])]

    threshold = 0.5
    if "false_alarms" in own:
        # At a threshold of 0, the only authors without a score are those who can't be flagged.
        ordinary, _ = held_out(0.0, range(pan_count, len(labels)))
        lowest = false_alarm_threshold(ordinary.positive_scores, own["false_alarms"])
        threshold = max(round(lowest, 2), 0.01)
    answers, truth = held_out(threshold, range(pan_count))
    model = trainer.fit().with_manifest(threshold=threshold)

    def judge(timelines: profiles.Timelines) -> NDArray[np.int64]:
        return profiles.served(model, timelines).predicted

    figures: dict[str, Any] = {}
    card = profiles.card(
        "spreader",
        threshold=threshold,
        terms=len(model.predictor_as(SpreaderPredictor).terms),
        published=own["published"],
        cross_validated=np.mean(answers.predicted == truth),
        by_length=_on_pan(judge, *read_pan21(corpora, "test", language), figures),
        ordinary=_on_ordinary(judge, own.get("tests", {}), corpora, figures),
        **model.manifest.steps[-1]["params"],
    )
    return Built(model.revised(data=data, figures=figures), card)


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
