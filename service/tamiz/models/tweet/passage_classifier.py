"""The default tweet classifier."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.utils.validation import check_is_fitted

from tamiz.errors import InputError
from tamiz.models.classifier import ArrayClassifier
from tamiz.models.tweet.descent import PassageExamples, fit_passages
from tamiz.models.tweet.passages import PassagePredictor
from tamiz.text import Tokens

# A small data set gets more epochs, until the descent has taken about this many steps.
_ENOUGH_STEPS = 40_000
_MAX_EPOCHS = 100


class PassageClassifier(ArrayClassifier[PassagePredictor]):
    """Logistic regression on a text's worst passage; one against the rest for several labels.

    ``dropout`` is how often training shows a rude or identity word by its class alone, so that
    an unseen insult acts like a seen one. A feature counts if ``min_texts`` texts have it.
    """

    def __init__(
        self,
        rate: float = 0.02,
        epochs: int = 4,
        dropout: float = 0.3,
        min_texts: int = 2,
        length_penalty: float = 0.5,
        random_state: int = 0,
    ) -> None:
        self.rate = rate
        self.epochs = epochs
        self.dropout = dropout
        self.min_texts = min_texts
        self.length_penalty = length_penalty
        self.random_state = random_state

    def fit(self, X: Tokens, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        self.classes_, labels = np.unique(np.asarray(y), return_inverse=True)
        if len(self.classes_) < 2 or len(labels) != len(X):
            raise InputError("Training needs a label for each text, and two classes or more.")
        targets = np.eye(len(self.classes_))[labels]
        targets = np.ascontiguousarray(targets[:, 1:] if len(self.classes_) == 2 else targets)
        weights = np.ones_like(targets)
        if sample_weight is not None:
            weights *= np.asarray(sample_weight)[:, None]
        alike = np.zeros(len(X), np.int64)
        [self.predictor_] = self.fit_together(PassageExamples(X, targets, weights, alike, alike))
        return self

    def fit_together(self, examples: PassageExamples) -> list[PassagePredictor]:
        """Fit several targets and languages at once, and return a predictor for each language."""
        return fit_passages(
            examples,
            rate=self.rate,
            epochs=max(self.epochs, min(_MAX_EPOCHS, _ENOUGH_STEPS // len(examples.tokens))),
            dropout=self.dropout,
            min_texts=self.min_texts,
            length_penalty=self.length_penalty,
            seed=self.random_state,
        )

    def predict_proba(self, X: Tokens) -> NDArray[np.float64]:
        """Return an array of shape (texts, classes)."""
        check_is_fitted(self)
        scores = self.predictor_.predict(X)
        if scores.shape[1] == 1:
            return np.hstack([1 - scores, scores])
        shares: NDArray[np.float64] = scores / scores.sum(axis=1, keepdims=True)
        return shares
