"""The default tweet model's steps: the encoder, and the classifier that combines both stages."""

from dataclasses import replace
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.optimize import minimize
from scipy.special import expit
from sklearn.base import TransformerMixin
from sklearn.utils.validation import check_is_fitted

from tamiz.errors import EstimatorError
from tamiz.models import bundle
from tamiz.models.classifier import ArrayClassifier, TextStep, check_labels
from tamiz.models.logit import logit
from tamiz.models.model import Model
from tamiz.models.predictor import Floats
from tamiz.models.transformers import tokens_of
from tamiz.models.tweet.encoder import ENCODER, EncoderPredictor
from tamiz.models.tweet.passage_classifier import PassageClassifier
from tamiz.models.tweet.two_stage import TwoStagePredictor
from tamiz.text import Tokens

_FOLDS = 3
# What the weights are without data: the first stage alone, or the mean of both.
_PRIOR = np.array([[1.0, 0.0, 0.0], [0.5, 0.5, 0.0]])


class EncoderLogOdds(np.ndarray[Any, Any]):
    """Log-odds that remember their ``tokens`` and the names of their ``columns``."""

    tokens: Tokens | None = None
    columns: list[str]


class EncoderScores(TransformerMixin, TextStep):
    """Gives the shipped encoder's log-odds, by attribute and language, after a ``Normaliser``.

    A text that the encoder's gate finds harmless gets a row of NaN.

    Examples
    --------
    >>> steps = make_pipeline(Normaliser(), EncoderScores())
    >>> scores = steps.fit_transform(["Te voy a matar, imbécil"])
    >>> bool(scores[0, scores.columns.index("threat-es")] > 0)
    True
    """

    def fit(self, X: Any, y: Any = None) -> Self:
        self.model_ = bundle.load(bundle.SHIPPED / ENCODER)
        return self

    def transform(self, X: Any) -> EncoderLogOdds:
        check_is_fitted(self)
        tokens, encoder = tokens_of(X), self.model_.predictor_as(EncoderPredictor)
        scores = encoder.encode(tokens, np.ones(len(tokens), bool)).log_odds.view(EncoderLogOdds)
        scores.tokens, scores.columns = tokens, encoder.columns
        return scores

    def store(self, model: Model) -> Model:
        return replace(model, inputs=(self.model_,))

    def restore(self, model: Model) -> None:
        [self.model_] = model.inputs


class TwoStageClassifier(ArrayClassifier[TwoStagePredictor]):
    """Fits a ``PassageClassifier``, and weighs it against a column of ``EncoderScores``.

    Parameters
    ----------
    column : str, default="aggressive-es"
        The encoder's score to use: an attribute and a language.
    first_stage : dict or None, default=None
        The parameters of the ``PassageClassifier``.

    Examples
    --------
    >>> model = make_pipeline(Normaliser(), EncoderScores(), TwoStageClassifier("threat-es"))
    >>> model = model.fit(["te voy a matar", "te voy a llamar"] * 6, [1, 0] * 6)
    >>> model.predict(["te voy a acuchillar"]).tolist()
    [1]
    """

    def __init__(
        self, column: str = "aggressive-es", first_stage: dict[str, Any] | None = None
    ) -> None:
        self.column = column
        self.first_stage = first_stage

    def fit(self, X: Any, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        tokens = tokens_of(X)
        if self.column not in getattr(X, "columns", ()):
            raise EstimatorError(f"Expected the output of EncoderScores, with {self.column!r}.")
        self.classes_, labels = np.unique(check_labels(tokens, y), return_inverse=True)
        if len(self.classes_) != 2 or np.bincount(labels).min() < _FOLDS:
            raise EstimatorError(f"Two stages need two classes, of {_FOLDS} texts or more each.")
        weights = np.ones(len(labels)) if sample_weight is None else np.asarray(sample_weight)

        def fitted(rows: NDArray[np.bool_]) -> PassageClassifier:
            classifier = PassageClassifier(**self.first_stage or {})
            return classifier.fit(tokens.select(rows), labels[rows], weights[rows])

        # The first stage is weighed by how it does on texts that it has not seen.
        folds, unseen = labels.argsort(kind="stable").argsort() % _FOLDS, np.empty(len(labels))
        for fold in range(_FOLDS):
            rows = folds == fold
            unseen[rows] = fitted(~rows).predict_proba(tokens.select(rows))[:, 1]
        column = X.columns.index(self.column)
        self.predictor_ = TwoStagePredictor(
            fitted(folds >= 0).predictor_,
            column,
            fit_stage_weights(unseen, np.asarray(X)[:, column], labels, weights),
        )
        return self

    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        """Return an array of shape (texts, 2)."""
        check_is_fitted(self)
        first = self.predictor_.passages.predict(tokens_of(X))[:, 0]
        scores = self.predictor_.combine(first, np.asarray(X))
        return np.column_stack([1 - scores, scores])


def fit_stage_weights(
    first_scores: Floats, second: Floats, targets: NDArray[Any], weights: Floats
) -> Floats:
    """Fit ``TwoStagePredictor.weights`` by logistic regression. No stage may count against."""
    was_read = ~np.isnan(second)
    terms = np.column_stack([logit(first_scores), np.nan_to_num(second), np.ones(len(second))])

    def loss(values: Floats) -> tuple[float, Floats]:
        table = values.reshape(_PRIOR.shape)
        log_odds, pull = (terms * table[was_read.astype(int)]).sum(axis=1), table - _PRIOR
        errors = weights * (expit(log_odds) - targets)
        slopes = [errors[rows] @ terms[rows] for rows in (~was_read, was_read)] + pull
        total = weights @ (np.logaddexp(0, log_odds) - targets * log_odds) + (pull**2).sum() / 2
        return total, slopes.ravel()

    bounds = [(0.01, None), (0, None), (None, None)] * 2
    found: Floats = minimize(loss, _PRIOR.ravel(), jac=True, bounds=bounds).x
    return found.reshape(_PRIOR.shape).round(6)
