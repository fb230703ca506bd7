"""Applies a calibration to any kind of model. Plain arrays stay so, and explain as before."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from tamiz.models.model import Model
from tamiz.models.rescaled import SUREST
from tamiz.models.tweet.base import ChunkScores, TextChunk, TweetPredictor
from tamiz.training.calibration import fit_platt, fit_shares, log_odds
from tamiz.training.metrics import Codes, Floats


class Scaling(NamedTuple):
    """Each label's log-odds become ``slope * old + intercept``. For a flag, the first is 0."""

    slope: float
    intercepts: list[float]

    @classmethod
    def fit(cls, model: Model, truth: Codes, scores: Floats) -> "Scaling":
        """Fit to the ``raw_scores`` that this model, or ones like it, gave to unseen examples."""
        if len(model.manifest.labels) == 2:
            slope, intercept = fit_platt(truth, scores[:, -1])
            return cls(slope, [0.0, intercept])
        squashed = isinstance(model.predictor, TweetPredictor) and model.predictor.one_vs_rest
        margins = log_odds(scores) if squashed else np.log(scores.clip(SUREST))
        slope, intercepts = fit_shares(truth, margins, squashed)
        return cls(slope, intercepts.tolist())

    def apply(self, model: Model) -> Model:
        """Return the rescaled model, under the old one's manifest."""
        return replace(model, predictor=model.predictor.rescaled(self.slope, self.intercepts))


def raw_scores(model: Model, samples: Sequence[Any]) -> Floats:
    """Return unrounded scores. One-vs-rest labels each have their own, yet to be normalised."""
    if model.manifest.unit != "tweet":
        return np.asarray(model.pipeline.predict_proba(samples), np.float64)
    member, count = model.as_member(0, 0), len(samples)
    matrix = np.empty((count, model.manifest.width))
    scores = ChunkScores(np.zeros(count, np.int8), np.zeros(count), matrix, None)
    member.predictor.group_scorer([member])(TextChunk(samples), scores)
    return matrix


def revised(model: Model, **changes: Any) -> Model:
    """Return a model with changes to its manifest, and the version that its content earns."""
    return model.with_manifest(version="", **changes).sealed()
