"""What the papers' transformers and classifiers have in common."""

from collections.abc import Sequence
from typing import Any, ClassVar, Self, TypeAlias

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


class Wrapper(Classifier):
    """A classifier whose ``fit`` sets up another. ``_inner`` names the attribute that holds it."""

    _inner: ClassVar[str] = "classifier_"

    def _adopt(self, fitted: Estimator) -> Self:
        setattr(self, self._inner, fitted)
        self.classes_ = fitted.classes_
        return self

    def predict_proba(self, X: Any) -> Floats:
        return np.asarray(getattr(self, self._inner).predict_proba(X))


def most_likely(probabilities: Floats) -> Indices:
    """Pick each row's class; of two classes, the second wins from 0.5 on."""
    if probabilities.shape[1] == 2:
        return (probabilities[:, 1] >= 0.5).astype(np.intp)
    return np.asarray(probabilities.argmax(axis=1))
