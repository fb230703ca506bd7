"""The classifier that builds on a shipped tweet model."""

from collections.abc import Sequence
from numbers import Real
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.utils.validation import check_is_fitted, check_scalar

from tamiz.errors import EstimatorError
from tamiz.models import bundle
from tamiz.models.classifier import ArrayClassifier, check_labels
from tamiz.models.model import Model
from tamiz.models.transformers import tokens_of
from tamiz.models.tweet.adapted import AdaptedPredictor
from tamiz.models.tweet.correction import LabelledTexts, fit_correction
from tamiz.models.tweet.passages import PassagePredictor
from tamiz.models.tweet.two_stage import TwoStagePredictor


class AdaptedClassifier(ArrayClassifier[AdaptedPredictor | PassagePredictor]):
    """Learns a correction to a shipped model's log-odds, and keeps a copy of that model.

    After ``EncoderScores`` it has both stages. Straight after a ``Normaliser`` it has the first.

    Parameters
    ----------
    shipped : str, default="aggressive-es"
        The model to build on: an attribute and a language.
    prior_scale : float, default=1.0
        Multiplies the widths of the correction's priors. More trusts the labels more.

    Examples
    --------
    >>> model = make_pipeline(Normaliser(), EncoderScores(), AdaptedClassifier("aggressive-es"))
    >>> model = model.fit(["ya llegó el tlacuache", "ya llegó el alcalde"] * 30, [1, 0] * 30)
    >>> model.predict(["habló el tlacuache", "eres un idiota", "habló el alcalde"]).tolist()
    [1, 1, 0]
    """

    def __init__(self, shipped: str = "aggressive-es", prior_scale: float = 1.0) -> None:
        self.shipped = shipped
        self.prior_scale = prior_scale

    def fit(self, X: Any, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        tokens = tokens_of(X)
        classes, targets = np.unique(check_labels(tokens, y), return_inverse=True)
        if len(classes) != 2:
            raise EstimatorError("A shipped model can be corrected with two classes, and no other.")
        weights = np.ones(len(targets)) if sample_weight is None else np.asarray(sample_weight)
        models, has_encoder = bundle.load_shipped(), hasattr(X, "columns")
        skipped = np.full(
            (len(tokens), len(self.original(models).inputs[0].manifest.labels)), np.nan
        )
        texts = LabelledTexts(tokens, np.asarray(X) if has_encoder else skipped, targets, weights)
        adapted = self.correct(models, texts)
        return self.adopt(adapted if has_encoder else adapted.first_stage(), classes)

    def original(self, models: Sequence[Model]) -> Model:
        """Return the one of the shipped ``models`` that this builds on."""
        known = {m.manifest.key: m for m in models if isinstance(m.predictor, TwoStagePredictor)}
        if self.shipped not in known:
            raise EstimatorError(f"The models to build on are: {', '.join(known)}.")
        return known[self.shipped]

    def correct(self, models: Sequence[Model], texts: LabelledTexts) -> AdaptedPredictor:
        """Return the corrected predictor, and leave the classifier as it is."""
        original = self.original(models)
        others = [
            model.predictor.passages
            for model in models
            if isinstance(model.predictor, TwoStagePredictor)
            and model is not original
            and model.manifest.language == original.manifest.language
        ]
        scale = check_scalar(self.prior_scale, "prior_scale", Real, min_val=0)
        return fit_correction(original.predictor_as(TwoStagePredictor), others, texts, scale)

    def adopt(self, predictor: AdaptedPredictor | PassagePredictor, classes: ArrayLike) -> Self:
        """Take a predictor that is fitted already."""
        self.predictor_, self.classes_ = predictor, np.asarray(classes)
        return self

    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        """Return an array of shape (texts, 2)."""
        check_is_fitted(self)
        if isinstance(self.predictor_, AdaptedPredictor):
            scores = self.predictor_.predict(tokens_of(X), np.asarray(X))
        else:
            scores = self.predictor_.predict(tokens_of(X))[:, 0]
        return np.column_stack([1 - scores, scores])
