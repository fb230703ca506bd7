"""The tweet models: fit on most of the data to calibrate and set thresholds, then on all of it."""

from pathlib import Path
from typing import Any, NamedTuple

import joblib
import numpy as np
from sklearn.pipeline import Pipeline

from tamiz.estimators import HashedNgrams, Normaliser, PassageClassifier
from tamiz.models import bundle
from tamiz.models.manifest import Manifest
from tamiz.models.model import Model
from tamiz.models.tweet.passages import PassagePredictor
from tamiz.scoring.tweets import TweetScorer
from tamiz.training.calibration import Platt, best_f1_threshold, false_alarm_threshold, fit_platt
from tamiz.training.shipped import Built
from tamiz.training.shipped.tweet_cards import Sample, describe
from tamiz.training.shipped.tweet_examples import ATTRIBUTES, LANGUAGES, TrainingSet, gather


class Tuning(NamedTuple):
    platt: Platt
    threshold: float
    sources: list[str]
    held_out: Sample


def build(config: dict[str, Any], corpora: Path) -> list[Built]:
    data = gather(config, corpora)
    classifier = PassageClassifier(**config["classifier"])
    trials = classifier.fit_together(data.where(~data.held_out))
    finals = classifier.fit_together(data.examples)
    models, tunings = [], []
    for column, name in enumerate(ATTRIBUTES):
        tuned = [
            tune(trial.column(column), data, name, config["reference"][language])
            for language, trial in zip(LANGUAGES, trials, strict=True)
        ]
        pair = [
            _model(classifier, final.column(column), name, language, tuning, data)
            for language, final, tuning in zip(LANGUAGES, finals, tuned, strict=True)
        ]
        # The languages are fitted together, so they share a version.
        version = joblib.hash([model.manifest.version for model in pair])[:12]
        models += [model.with_version(version) for model in pair]
        tunings += tuned
    scorer = TweetScorer([bundle.load(bundle.SHIPPED / "language-any"), *models], {})
    return [
        describe(model, tuning.held_out, scorer, corpora)
        for model, tuning in zip(models, tunings, strict=True)
    ]


def tune(
    trial: PassagePredictor, data: TrainingSet, name: str, reference: dict[str, Any]
) -> Tuning:
    """Calibrate a model, and choose its threshold, on texts that it has not seen."""
    settings, labels = reference[name], data.labels[:, ATTRIBUTES.index(name)]
    chosen = data.held_out & np.isin(data.sources, settings["sources"]) & ~np.isnan(labels)
    truth = labels[chosen] >= 0.5
    scores = trial.predict(data.examples.tokens.select(chosen))[:, 0]
    platt = fit_platt(truth, scores)
    scores = platt.apply(scores)
    threshold = best_f1_threshold(truth, scores)
    if "false_alarms" in settings:
        ordinary = data.held_out & np.isin(data.sources, reference["ordinary"])
        ordinary &= ~(data.labels[:, :2] > 0).any(axis=1)
        harmless = platt.apply(trial.predict(data.examples.tokens.select(ordinary))[:, 0])
        threshold = max(threshold, false_alarm_threshold(harmless, settings["false_alarms"]))
    sample = Sample("held-out training texts", truth, scores)
    return Tuning(platt, round(threshold, 2), settings["sources"], sample)


def _model(
    classifier: PassageClassifier,
    predictor: PassagePredictor,
    name: str,
    language: str,
    tuning: Tuning,
    data: TrainingSet,
) -> Model:
    fitted = PassageClassifier(**classifier.get_params())
    fitted.predictor_, fitted.classes_ = predictor.rescaled(*tuning.platt), np.array([0, 1])
    features = Pipeline([("normalise", Normaliser()), ("features", HashedNgrams())])
    calibration = {
        "method": "Platt scaling",
        "data": f"held-out texts of {', '.join(tuning.sources)}",
        "rows": len(tuning.held_out.truth),
        "base_rate": round(float(tuning.held_out.truth.mean()), 4),
    }
    return Model.from_pipeline(
        Pipeline([*features.fit([]).steps, ("classify", fitted)]),
        Manifest(
            name, language, "tweet", "default", ["0", "1"], tuning.threshold, calibration, data.data
        ),
    )
