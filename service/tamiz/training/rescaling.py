"""Applies a calibration to any kind of model. Plain arrays stay so, and explain as before."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.pipeline import Pipeline

from tamiz.estimators.rescaled import SUREST, Rescaled
from tamiz.model import Model
from tamiz.predictors import PassagePredictor
from tamiz.training.calibration import fit_platt, fit_shares, log_odds
from tamiz.training.metrics import Codes, Floats


@dataclass(frozen=True)
class Scaling:
    """Each label's log-odds become ``slope * old + intercept``. For a flag, the first is 0."""

    slope: float
    intercepts: Sequence[float]

    @classmethod
    def fit(cls, model: Model, truth: Codes, scores: Floats) -> "Scaling":
        """Fit to the ``raw_scores`` that this model, or ones like it, gave to unseen examples."""
        if len(model.manifest.labels) == 2:
            slope, intercept = fit_platt(truth, scores[:, -1])
            return cls(slope, [0.0, intercept])
        squashed = isinstance(model.predictor, PassagePredictor)
        margins = log_odds(scores) if squashed else np.log(scores.clip(SUREST))
        slope, intercepts = fit_shares(truth, margins, squashed)
        return cls(slope, intercepts.tolist())

    def apply(self, model: Model) -> Model:
        """Return the rescaled model, under the old one's manifest."""
        if model.lexicon is None:
            *steps, (name, last) = model.pipeline.steps
            wrapped = Rescaled(clone(last), self.slope, list(self.intercepts)).adopt(last)
            return Model.from_pipeline(Pipeline([*steps, (name, wrapped)]), model.manifest)
        # A flag may keep one bias, for the positive label against the other.
        one_bias = np.size(model.predictor.bias) == 1
        intercept = self.intercepts[1] if one_bias else np.array(self.intercepts)
        return replace(model, predictor=model.predictor.rescaled(self.slope, intercept))


def raw_scores(model: Model, samples: Sequence[Any]) -> Floats:
    """Return unrounded scores. A passage model's labels each have their own, yet to be shared."""
    if isinstance(model.predictor, PassagePredictor):
        return model.predictor.predict(model.pipeline[0].transform(samples))
    return np.asarray(model.pipeline.predict_proba(samples), np.float64)


def revised(model: Model, **changes: Any) -> Model:
    """Return a model with changes to its manifest, and the version that its content earns."""
    return Model.from_pipeline(model.pipeline, replace(model.manifest, version="", **changes))
