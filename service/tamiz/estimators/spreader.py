"""The hate-spreader model's steps: score each tweet, then judge the author by those scores."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.linear_model import LogisticRegression
from sklearn.utils.validation import check_is_fitted

from tamiz import bundle
from tamiz.errors import InputError
from tamiz.estimators.authors import AuthorClassifier
from tamiz.predictors.spreader import ATTRIBUTES, SpreaderPredictor
from tamiz.predictors.timeline import Stretch
from tamiz.scoring.tweets import TweetScorer


class TweetScores(TransformerMixin, BaseEstimator):
    """Adds the shipped tweet models' scores to each author, and drops the tweets they can't read."""

    def fit(self, X: Any, y: Any = None) -> Self:
        folders = (sorted(bundle.SHIPPED.glob(f"{name}-*/")) for name in ("language", *ATTRIBUTES))
        self.models_ = tuple(bundle.load(folder) for group in folders for folder in group)
        return self

    def transform(self, X: Sequence[Stretch]) -> list[Stretch]:
        check_is_fitted(self)
        scorer = TweetScorer(self.models_, {})
        scored = []
        for author in X:
            results = scorer.score(author.texts)
            scored.append(replace(author, scores=results.scores).select(results.languages != "und"))
        return scored


class SpreaderClassifier(AuthorClassifier):
    """Fits a ``SpreaderPredictor``, whose docstring explains the parameters."""

    def __init__(
        self,
        floor: float = 0.3,
        base_rate: float = 0.005,
        prior_tweets: float = 20,
        abusive_score: float = 0.5,
        min_tweets: int = 10,
        min_abusive: int = 3,
    ) -> None:
        self.floor = floor
        self.base_rate = base_rate
        self.prior_tweets = prior_tweets
        self.abusive_score = abusive_score
        self.min_tweets = min_tweets
        self.min_abusive = min_abusive

    def fit(self, X: Sequence[Stretch], y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        self.classes_ = np.unique(np.asarray(y))
        if len(self.classes_) != 2:
            raise InputError("The hate-spreader recipe needs exactly two classes.")
        params = self.get_params()
        thresholds = np.full(2, params.pop("abusive_score"))
        blank = SpreaderPredictor(np.zeros(len(ATTRIBUTES)), 0.0, thresholds, **params)
        rates = [blank.log_rates(blank.observe(author), len(author.texts)) for author in X]
        fitted = LogisticRegression().fit(rates, y, sample_weight)
        self.predictor_ = replace(blank, weights=fitted.coef_[0], bias=float(fitted.intercept_[0]))
        return self
