"""Calibration for a classifier that has no plain-array form to rescale."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import softmax
from sklearn.base import BaseEstimator, ClassifierMixin, clone

# A probability of 0 has no logarithm to rescale.
SUREST = 1e-15


class Rescaled(ClassifierMixin, BaseEstimator):
    """Gives each class ``slope * log(probability) + intercept`` as its log-odds.

    A saved model names this class and its module, so neither may change.
    """

    def __init__(self, classifier: Any, slope: float, intercepts: Sequence[float]) -> None:
        self.classifier = classifier
        self.slope = slope
        self.intercepts = intercepts

    def fit(self, X: Any, y: ArrayLike) -> Self:
        return self.adopt(clone(self.classifier).fit(X, y))

    def adopt(self, fitted: Any) -> Self:
        """Take a classifier that is fitted already."""
        self.classifier_, self.classes_ = fitted, fitted.classes_
        return self

    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        scores = np.asarray(self.classifier_.predict_proba(X), np.float64)
        logs = np.log(scores.clip(SUREST))
        return np.asarray(softmax(self.slope * logs + self.intercepts, axis=1))

    def predict(self, X: Any) -> NDArray[Any]:
        labels: NDArray[Any] = self.classes_[self.predict_proba(X).argmax(axis=1)]
        return labels
