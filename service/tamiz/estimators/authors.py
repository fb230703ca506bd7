"""What the author classifiers share."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from tamiz.predictors.timeline import Stretch, Verdict


class AuthorClassifier(ClassifierMixin, BaseEstimator):
    """Predicts through the ``predictor_`` that ``fit`` sets, the same one that is served."""

    predictor_: Any
    classes_: NDArray[Any]

    def verdicts(self, X: Sequence[Stretch]) -> list[Verdict]:
        """Return each author's probabilities, evidence and any reason to abstain."""
        check_is_fitted(self)
        predictor = self.predictor_
        return [predictor.decide(predictor.observe(author), len(author.texts)) for author in X]

    def predict_proba(self, X: Sequence[Stretch]) -> NDArray[np.float64]:
        """Return an array of shape (authors, classes)."""
        rows = [verdict.probabilities for verdict in self.verdicts(X)]
        return np.reshape(rows, (len(X), len(self.classes_)))

    def predict(self, X: Sequence[Stretch]) -> NDArray[Any]:
        """Return the likeliest class, also where the service would abstain."""
        likeliest = self.predict_proba(X).argmax(axis=1)
        labels: NDArray[Any] = self.classes_[likeliest]
        return labels
