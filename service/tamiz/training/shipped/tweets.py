"""The tweet models: a linear model and an encoder, each fitted to all attributes and languages."""

from pathlib import Path
from typing import Any

import joblib
import numpy as np
from sklearn.pipeline import Pipeline

from tamiz.estimators import (
    EncoderScores,
    HashedNgrams,
    Normaliser,
    PassageClassifier,
    TwoStageClassifier,
)
from tamiz.models import bundle
from tamiz.models.manifest import Manifest
from tamiz.models.model import Model
from tamiz.models.tweet.two_stage import TwoStagePredictor
from tamiz.text import builtin_lexicon, tokenise
from tamiz.training.shipped import Built
from tamiz.training.shipped.tweet_cards import CardWriter
from tamiz.training.shipped.tweet_data import LANGUAGES, gather
from tamiz.training.shipped.tweet_encoder import trained_encoder
from tamiz.training.shipped.tweet_stages import Stages, fit_stages
from tamiz.training.shipped.tweet_texts import training_texts
from tamiz.training.shipped.tweet_tuning import Development, Tuning, development, tune


def build(config: dict[str, Any], corpora: Path) -> list[Built]:
    data = gather(config, corpora, bundle.SHIPPED)
    tokens = tokenise(data.texts, builtin_lexicon())
    trained = trained_encoder(training_texts(data, tokens, config), data.texts, config)
    stages = fit_stages(data, tokens, trained, config)
    encoder, tuned = assemble(stages, development(data, tokens, stages, config), config)
    writer = CardWriter([model for model, _ in tuned], data, corpora)
    cards = [writer.describe(model, tuning.sample) for model, tuning in tuned]
    return [writer.describe_encoder(encoder, config), *cards]


def assemble(
    stages: Stages, held_out: Development, config: dict[str, Any]
) -> tuple[Model, list[tuple[Model, Tuning]]]:
    """Return the encoder, and each attribute's calibrated model in each language."""
    credits = [*held_out.data.credits, *config["pretrained"]]
    manifest = Manifest("encoder", "any", "encoder", "fine-tuned", stages.encoder.columns)
    encoder = Model(manifest, stages.encoder, builtin_lexicon()).revised(data=credits)
    tuned: list[tuple[Model, Tuning]] = []
    for name, attribute in config["attributes"].items():
        whole, fast, tunings = [], [], []
        for language in LANGUAGES:
            predictor, *both = tune(stages, held_out, name, language, config)
            manifests = [
                _manifest(name, language, tuning, attribute[language]["calibration"], credits)
                for tuning in both
            ]
            pipelines = _pipelines(predictor, encoder, manifests[0].key, config["classifier"])
            whole.append(Model.from_pipeline(pipelines[0], manifests[0]))
            fast.append(Model.from_pipeline(pipelines[1], manifests[1]))
            tunings.append(both[0])
        models = map(Model.with_fast_form, _with_one_version(whole), _with_one_version(fast))
        tuned += zip(models, tunings, strict=True)
    return encoder, tuned


def _with_one_version(models: list[Model]) -> list[Model]:
    """The languages are fitted together, so they share a version."""
    version = joblib.hash([(model.manifest.version, model.manifest.inputs) for model in models])
    return [model.with_version(version[:12]) for model in models]


def _pipelines(
    predictor: TwoStagePredictor, encoder: Model, column: str, settings: dict[str, Any]
) -> tuple[Pipeline, Pipeline]:
    """Return the fitted steps of the accurate mode, and those of the fast one."""
    encode, both = EncoderScores(), TwoStageClassifier(column, settings)
    first = PassageClassifier(**settings)
    encode.model_, both.predictor_, first.predictor_ = encoder, predictor, predictor.passages
    both.classes_ = first.classes_ = np.array([0, 1])
    features = Pipeline([("normalise", Normaliser()), ("features", HashedNgrams())]).fit([]).steps
    return (
        Pipeline([features[0], ("encode", encode), ("classify", both)]),
        Pipeline([*features, ("classify", first)]),
    )


def _manifest(
    name: str, language: str, tuning: Tuning, heads: list[str], credits: list[dict[str, Any]]
) -> Manifest:
    labels = [f"the {head.partition('.')[0]} corpus's" for head in heads if "." in head]
    calibration = {
        "method": "logistic regression",
        "data": " or ".join(["development texts with model labels", *labels]),
        "rows": len(tuning.sample.truth),
        "base_rate": round(float(tuning.sample.truth.mean()), 4),
    }
    return Manifest(
        name, language, "tweet", "default", ["0", "1"], tuning.threshold, calibration, credits
    )
