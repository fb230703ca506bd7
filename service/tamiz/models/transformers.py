"""The text core as scikit-learn transformers."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from tamiz.errors import InputError
from tamiz.models.author.base import TimelineChunk
from tamiz.models.model import ArrayStep, Model
from tamiz.text import Tokens, builtin_lexicon, tokenise
from tamiz.text.features import list_features


class Normaliser(ArrayStep, TransformerMixin, BaseEstimator):
    """Turns texts into ``Tokens``, or authors (each a list of texts) into a ``TimelineChunk`` each.

    It folds case, accents (not ñ), HTML entities, stretched letters, look-alikes and disguises,
    keeps emoji, and drops mentions and links. ``Tokens`` is also a sequence of normalised
    strings, so any of scikit-learn's vectorisers can follow.
    """

    def fit(self, X: Any, y: Any = None) -> Self:
        self.lexicon_ = builtin_lexicon()
        return self

    def transform(self, X: Iterable[Any]) -> Tokens | list[TimelineChunk]:
        check_is_fitted(self)
        if isinstance(X, str):
            raise InputError("Expected a list of texts, not one text.")
        samples = list(X)
        if all(isinstance(sample, str) for sample in samples):
            return tokenise(samples, self.lexicon_)
        return [self._chunk(sample) for sample in samples]

    def store(self, model: Model) -> Model:
        return replace(model, lexicon=self.lexicon_)

    def restore(self, model: Model) -> None:
        self.lexicon_ = model.lexicon

    def _chunk(self, tweets: Any) -> TimelineChunk:
        texts = list(tweets) if isinstance(tweets, Iterable) else [tweets]
        if isinstance(tweets, str) or not all(isinstance(text, str) for text in texts):
            raise InputError("Expected every sample to be a text, or every one a list of texts.")
        return TimelineChunk(texts, tokenise(texts, self.lexicon_), np.arange(len(texts)))


class HashedNgrams(TransformerMixin, BaseEstimator):
    """Counts the tweet model's word, character and word-class n-grams in ``2**bits`` columns."""

    def __init__(self, bits: int = 20) -> None:
        self.bits = bits

    def fit(self, X: Tokens, y: Any = None) -> Self:
        self.n_features_out_ = 1 << self.bits
        return self

    def transform(self, X: Tokens) -> sparse.csr_matrix:
        check_is_fitted(self)
        keys, bounds = list_features(X)
        columns = keys >> (64 - self.bits) & (self.n_features_out_ - 1)
        counts = sparse.csr_matrix(
            (np.ones(len(keys)), columns, bounds[X.bounds]), shape=(len(X), self.n_features_out_)
        )
        counts.sum_duplicates()
        return counts
