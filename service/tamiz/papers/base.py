"""What the papers' transformers and classifiers have in common."""

from collections.abc import Sequence
from typing import Any, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, TransformerMixin

Floats: TypeAlias = NDArray[np.float64]
Indices: TypeAlias = NDArray[np.intp]
Labels: TypeAlias = Sequence[Any] | NDArray[Any]
# Neither scikit-learn nor scipy.sparse has type annotations.
Estimator: TypeAlias = Any
Matrix: TypeAlias = Any


class TextTransformer(TransformerMixin, BaseEstimator):
    """A step that rewrites or measures texts, and learns nothing from them."""

    def fit(self, X: object, y: object = None) -> Self:
        self._prepare()
        self.is_fitted_ = True
        return self

    def _prepare(self) -> None:
        """Load the step's word lists into fitted attributes."""


class Classifier(ClassifierMixin, BaseEstimator):
    """A classifier whose labels always agree with its probabilities."""

    classes_: NDArray[Any]

    def predict_proba(self, X: Any) -> Floats:
        """Return an array of shape (n_samples, n_classes) whose rows add up to 1."""
        raise NotImplementedError

    def predict(self, X: Any) -> NDArray[Any]:
        best = most_likely(self.predict_proba(X))
        return self.classes_[best]


def most_likely(probabilities: Floats) -> Indices:
    """Pick each row's class; of two classes, the second wins from 0.5 on."""
    if probabilities.shape[1] == 2:
        return (probabilities[:, 1] >= 0.5).astype(np.intp)
    return np.asarray(probabilities.argmax(axis=1))


def take(X: Any, rows: Indices) -> Any:
    """Select rows of a matrix or of a list of texts."""
    return [X[row] for row in rows] if isinstance(X, Sequence) else X[rows]
