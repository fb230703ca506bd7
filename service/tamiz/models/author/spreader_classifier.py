"""The hate-spreader model's steps: score each tweet, then judge the author by those scores."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from sklearn.base import TransformerMixin
from sklearn.utils.validation import check_is_fitted

from tamiz.errors import EstimatorError
from tamiz.limits import PLACES
from tamiz.models import bundle
from tamiz.models.author.base import TimelineChunk
from tamiz.models.author.classifier import AuthorClassifier, check_authors
from tamiz.models.author.knowledge.files import phrases, read_toml
from tamiz.models.author.spreader import ATTRIBUTES, SpreaderPredictor, terms_of
from tamiz.models.classifier import TextStep
from tamiz.models.logistic import logistic_regression
from tamiz.models.model import Model
from tamiz.models.tweet.base import TextChunk
from tamiz.models.tweet.language import OTHER
from tamiz.models.tweet.router import Router, read_hints
from tamiz.settings import FAST
from tamiz.text import builtin_lexicon, tokenise


class TweetScores(TransformerMixin, TextStep):
    """Adds the shipped tweet models' verdicts to each author, and drops tweets they can't read.

    It takes their fast forms, so that an author gets the same verdict in both modes.

    Examples
    --------
    >>> [author] = make_pipeline(Normaliser(), TweetScores()).fit_transform([["Eres un idiota"]])
    >>> (author.scores["aggressive"] > 0.5).tolist()
    [True]
    """

    def fit(self, X: Any, y: Any = None) -> Self:
        folders = (sorted(bundle.SHIPPED.glob(f"{name}-*/")) for name in ("language", *ATTRIBUTES))
        models = (bundle.load(folder) for group in folders for folder in group)
        self.models_ = tuple(model.in_mode(FAST) for model in models)
        return self

    def transform(self, X: Sequence[TimelineChunk]) -> list[TimelineChunk]:
        check_is_fitted(self)
        router, authors = Router(self.models_), []
        for author in X:
            scored = router.score(TextChunk(author.texts), read_hints(None, len(author.texts)))
            matrix = scored.matrix.round(PLACES)
            scores = {name: matrix[:, columns.start] for name, columns in router.columns.items()}
            read = replace(author, scores=scores, flags=router.flags(scored))
            authors.append(read.select(scored.languages != OTHER))
        return authors

    def store(self, model: Model) -> Model:
        return replace(model, inputs=self.models_)

    def restore(self, model: Model) -> None:
        self.models_ = model.inputs


class SpreaderClassifier(AuthorClassifier[SpreaderPredictor]):
    """Logistic regression on an author's rates of abuse and rude words, after ``TweetScores``.

    Whatever the labels, it flags only authors who have hateful tweets.

    Parameters
    ----------
    C : float, default=1.0
        The inverse strength of regularisation.
    min_authors : int, default=5
        A word counts if this many authors use it.
    blatant_share : float, default=0.05
        Whatever their words, an author reaches even odds when this share of tweets is hateful.
    min_tweets : int, default=10
        The service abstains on a shorter timeline.
    min_abusive : int, default=2
        A flag needs this many different tweets against a group, one of them flagged hateful and
        the others at least suspect. From 1 to 5.
    min_share : float, default=0.01
        A flag needs this share of the tweets to be such.
    suspect_score : float, default=0.3
        A tweet is suspect from this ``hateful`` score.
    hate_gain : float, default=0.7
        The log-odds that the log rate of hateful tweets adds, whatever the labels teach.

    Examples
    --------
    >>> hateful = ["Los inmigrantes son una plaga", "Los gays me dan asco"] * 50
    >>> kind = ["Qué bonito día"] * 100
    >>> model = make_pipeline(Normaliser(), TweetScores(), SpreaderClassifier())
    >>> model.fit([hateful, kind] * 5, [1, 0] * 5).predict([hateful]).tolist()
    [1]
    """

    def __init__(
        self,
        C: float = 1.0,
        min_authors: int = 5,
        blatant_share: float = 0.05,
        min_tweets: int = 10,
        min_abusive: int = 2,
        min_share: float = 0.01,
        suspect_score: float = 0.3,
        hate_gain: float = 0.7,
    ) -> None:
        self.C = C
        self.min_authors = min_authors
        self.blatant_share = blatant_share
        self.min_tweets = min_tweets
        self.min_abusive = min_abusive
        self.min_share = min_share
        self.suspect_score = suspect_score
        self.hate_gain = hate_gain

    def fit(
        self, X: Sequence[TimelineChunk], y: ArrayLike, sample_weight: ArrayLike | None = None
    ) -> Self:
        self.classes_ = np.unique(check_authors(X, y))
        if len(self.classes_) != 2:
            raise EstimatorError("The hate-spreader recipe needs exactly two classes.")
        used = [terms_of(author) for author in X]
        terms, authors = np.unique(np.concatenate([*map(np.unique, used)]), return_counts=True)
        _, uses = np.unique(np.concatenate(used), return_counts=True)
        kept = authors >= self.min_authors
        if not kept.any():
            raise EstimatorError(f"No telling word is used by {self.min_authors} authors or more.")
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
            hateful_only=True,
            suspect_score=self.suspect_score,
            hate_gain=self.hate_gain,
            targets=_target_keys(),
        )
        features = [blank.features(blank.observe(author), len(author.texts)) for author in X]
        fitted = logistic_regression(C=self.C, max_iter=500)
        fitted.fit(sparse.csr_matrix(np.array(features)), y, sample_weight)
        weights, bias = fitted.coef_[0].astype(np.float16), float(fitted.intercept_[0])
        self.predictor_ = replace(blank, weights=weights, bias=bias)
        return self


@cache
def _target_keys() -> tuple[int, ...]:
    words = phrases(",".join(read_toml("targets.toml").values()))
    return tuple(sorted({*tokenise(words, builtin_lexicon()).words["key"].tolist()}))
