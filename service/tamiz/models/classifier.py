"""What Tamiz's own estimators share."""

from collections.abc import Sized
from dataclasses import replace
from typing import Any, Generic, TypeVar, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags

from tamiz.errors import EstimatorError
from tamiz.models.model import ArrayStep, Model
from tamiz.models.predictor import Predictor

P = TypeVar("P", bound=Predictor)


class TextStep(ArrayStep, BaseEstimator):
    """A step that takes texts or what earlier steps made of them, and no numeric array."""

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        return tags


class ArrayClassifier(ClassifierMixin, TextStep, Generic[P]):
    """Predicts through the ``predictor_`` that ``fit`` sets, the same one that is served."""

    predictor_: P
    classes_: NDArray[Any]

    def predict(self, X: Any) -> NDArray[Any]:
        """Return the likeliest class of each sample."""
        likeliest = self.predict_proba(X).argmax(axis=1)
        labels: NDArray[Any] = self.classes_[likeliest]
        return labels

    def store(self, model: Model) -> Model:
        return replace(model, predictor=self.predictor_)

    def restore(self, model: Model) -> None:
        self.predictor_ = cast(P, model.predictor)
        self.classes_ = np.array(model.manifest.steps[-1]["classes"])


def check_labels(X: Sized, y: ArrayLike) -> NDArray[Any]:
    """Refuse anything but one class for each sample, and return the labels."""
    labels = np.asarray(y)
    if labels.shape != (len(X),):
        raise EstimatorError(f"Expected one label for each of the {len(X)} samples.")
    if labels.dtype.kind == "f" and (labels != labels.round()).any():
        raise EstimatorError("Unknown label type: expected classes, not continuous values or NaN.")
    return labels
