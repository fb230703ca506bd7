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
from tamiz.predictors.spreader import ATTRIBUTES, SpreaderPredictor, terms_of
from tamiz.predictors.timeline import Stretch
from tamiz.scoring.tweets import TweetScorer


class TweetScores(TransformerMixin, BaseEstimator):
    """Adds the shipped tweet models' scores to each author, and drops tweets they can't read."""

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
    """Fits a ``SpreaderPredictor``, on the terms that ``min_authors`` authors use.

    ``C`` is the inverse strength of regularisation. The predictor explains the other parameters.
    """

    def __init__(
        self,
        C: float = 1.0,
        min_authors: int = 5,
        blatant_share: float = 0.15,
        min_tweets: int = 10,
        min_abusive: int = 3,
        min_share: float = 0.015,
    ) -> None:
        self.C = C
        self.min_authors = min_authors
        self.blatant_share = blatant_share
        self.min_tweets = min_tweets
        self.min_abusive = min_abusive
        self.min_share = min_share

    def fit(
        self, X: Sequence[Stretch], y: ArrayLike, sample_weight: ArrayLike | None = None
    ) -> Self:
        self.classes_ = np.unique(np.asarray(y))
        if len(self.classes_) != 2:
            raise InputError("The hate-spreader recipe needs exactly two classes.")
        used = [terms_of(author) for author in X]
        terms, authors = np.unique(np.concatenate([*map(np.unique, used)]), return_counts=True)
        _, uses = np.unique(np.concatenate(used), return_counts=True)
        kept = authors >= self.min_authors
        if not kept.any():
            raise InputError(f"No telling word is used by {self.min_authors} authors or more.")
        usual = uses[kept] / sum(len(author.texts) for author in X)
        blank = SpreaderPredictor(
            terms[kept],
            usual.astype(np.float16),
            np.empty(0, np.float16),
            0.0,
            self.blatant_share,
            self.min_tweets,
            self.min_abusive,
            self.min_share,
        )
        features = [blank.features(blank.observe(author), len(author.texts)) for author in X]
        fitted = LogisticRegression(C=self.C, max_iter=500).fit(features, y, sample_weight)
        weights, bias = fitted.coef_[0].astype(np.float16), float(fitted.intercept_[0])
        self.predictor_ = replace(blank, weights=weights, bias=bias)
        return self
