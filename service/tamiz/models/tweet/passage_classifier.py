"""The default tweet classifier."""

from numbers import Integral, Real
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.utils.validation import check_is_fitted, check_scalar

from tamiz.errors import EstimatorError
from tamiz.models.classifier import ArrayClassifier, check_labels
from tamiz.models.transformers import tokens_of
from tamiz.models.tweet.descent import PassageExamples, fit_passages
from tamiz.models.tweet.passages import PassagePredictor

# A small data set gets more epochs, until the descent has taken about this many steps.
_ENOUGH_STEPS = 40_000
_MIN_EPOCHS, _MAX_EPOCHS = 4, 100


class PassageClassifier(ArrayClassifier[PassagePredictor]):
    """Logistic regression on a text's worst passage; one against the rest for several labels.

    It follows a ``Normaliser`` or ``HashedNgrams``, and hashes the same features word by word.

    Parameters
    ----------
    rate : float, default=0.02
        AdaGrad's base learning rate.
    epochs : int or None, default=None
        Passes over the data. ``None`` takes 4, or up to 100 for a small data set.
    dropout : float, default=0.3
        How often training shows a rude or identity word by its class alone, so that an unseen
        insult acts like a seen one.
    min_texts : int, default=2
        A feature counts if this many texts have it.
    length_penalty : float, default=0.5
        What a long text loses in log-odds, times the log of its cues outside the passage.
    random_state : int, default=0
        Seeds the order of the texts and the dropout.

    Examples
    --------
    >>> model = make_pipeline(Normaliser(), PassageClassifier())
    >>> model = model.fit(["eres un idiota", "eres un genio"] * 5, [1, 0] * 5)
    >>> model.predict(["eres un imbécil"]).tolist()
    [1]
    """

    def __init__(
        self,
        rate: float = 0.02,
        epochs: int | None = None,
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

    def fit(self, X: Any, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        X = tokens_of(X)
        self.classes_, labels = np.unique(check_labels(X, y), return_inverse=True)
        if len(self.classes_) < 2:
            raise EstimatorError("Training needs texts of two classes or more.")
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
        enough = np.clip(_ENOUGH_STEPS // len(examples.tokens), _MIN_EPOCHS, _MAX_EPOCHS)
        epochs = int(enough) if self.epochs is None else self.epochs
        return fit_passages(
            examples,
            rate=self.rate,
            epochs=check_scalar(epochs, "epochs", Integral, min_val=1),
            dropout=check_scalar(self.dropout, "dropout", Real, min_val=0, max_val=1),
            min_texts=self.min_texts,
            length_penalty=self.length_penalty,
            seed=self.random_state,
        )

    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        """Return an array of shape (texts, classes)."""
        check_is_fitted(self)
        scores = self.predictor_.predict(tokens_of(X))
        if scores.shape[1] == 1:
            return np.hstack([1 - scores, scores])
        shares: NDArray[np.float64] = scores / scores.sum(axis=1, keepdims=True)
        return shares
