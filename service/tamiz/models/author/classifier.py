"""What the author classifiers share."""

from collections.abc import Sequence
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.utils.validation import check_is_fitted

from tamiz.errors import EstimatorError
from tamiz.models.author.base import AuthorPredictor, TimelineChunk, Verdict
from tamiz.models.classifier import ArrayClassifier, check_labels

P = TypeVar("P", bound=AuthorPredictor)


class AuthorClassifier(ArrayClassifier[P]):
    """A classifier of timelines. ``predict`` answers also where the service would abstain."""

    def verdicts(self, X: Sequence[TimelineChunk]) -> list[Verdict]:
        """Return each author's probabilities, evidence and any reason to abstain."""
        check_is_fitted(self)
        predictor = self.predictor_
        return [predictor.decide(predictor.observe(author), len(author.texts)) for author in X]

    def predict_proba(self, X: Sequence[TimelineChunk]) -> NDArray[np.float64]:
        """Return an array of shape (authors, classes)."""
        rows = [verdict.probabilities for verdict in self.verdicts(X)]
        return np.reshape(rows, (len(X), len(self.classes_)))


def check_authors(X: Sequence[TimelineChunk], y: ArrayLike) -> NDArray[Any]:
    """Refuse anything but one label for each timeline, and return the labels."""
    if not all(isinstance(author, TimelineChunk) for author in X):
        raise EstimatorError(
            "An author model learns from timelines: give a list of texts for each."
        )
    return check_labels(X, y)
