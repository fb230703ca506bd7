"""What Tamiz's own classifiers share."""

from dataclasses import replace
from typing import Any, Generic, TypeVar, cast

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin

from tamiz.models.model import ArrayStep, Model
from tamiz.models.predictor import Predictor

P = TypeVar("P", bound=Predictor)


class ArrayClassifier(ArrayStep, ClassifierMixin, BaseEstimator, Generic[P]):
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
