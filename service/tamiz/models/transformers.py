"""The text core as scikit-learn transformers."""

from collections.abc import Iterable
from dataclasses import replace
from numbers import Integral
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.base import TransformerMixin
from sklearn.utils.validation import check_is_fitted, check_scalar

from tamiz.errors import EstimatorError
from tamiz.models.author.base import TimelineChunk
from tamiz.models.classifier import TextStep
from tamiz.models.model import Model
from tamiz.models.samples import check_is_list
from tamiz.text import Lexicon, Tokens, builtin_lexicon, tokenise
from tamiz.text.features import list_features

Normalised = Tokens | list[TimelineChunk]


class Normaliser(TransformerMixin, TextStep):
    """Turns texts into ``Tokens``, or authors (each a list of texts) into a ``TimelineChunk`` each.

    It folds case, accents (not ñ), HTML entities, stretched letters, look-alikes and disguises,
    keeps emoji, and drops mentions and links. ``Tokens`` is also a sequence of normalised
    strings, so any of scikit-learn's vectorisers can follow.

    Examples
    --------
    >>> list(Normaliser().fit_transform(["@ana Eres un 1D10T4"]))
    ['eres un idiota']
    """

    def fit(self, X: Any, y: Any = None) -> Self:
        self.lexicon_ = builtin_lexicon()
        return self

    def transform(self, X: Iterable[Any]) -> Normalised:
        check_is_fitted(self)
        return _normalise(X, self.lexicon_)

    def store(self, model: Model) -> Model:
        return replace(model, lexicon=self.lexicon_)

    def restore(self, model: Model) -> None:
        self.lexicon_ = model.lexicon


class NgramCounts(sparse.csr_matrix):
    """Counts that remember their ``tokens``, for a classifier that also reads the words' order."""

    tokens: Tokens | None = None


class HashedNgrams(TransformerMixin, TextStep):
    """Counts the tweet model's word, character and word-class n-grams in a sparse matrix.

    It takes a ``Normaliser``'s output, or else normalises the texts or authors itself.

    Parameters
    ----------
    bits : int, default=20
        The matrix has ``2**bits`` columns. From 1 to 30.

    Examples
    --------
    >>> counts = HashedNgrams(bits=10).fit_transform(["idiota", "1D10T4"])
    >>> counts.shape, (counts[0] != counts[1]).nnz
    ((2, 1024), 0)
    """

    def __init__(self, bits: int = 20) -> None:
        self.bits = bits

    def fit(self, X: Any, y: Any = None) -> Self:
        self.n_features_out_ = 1 << check_scalar(self.bits, "bits", Integral, min_val=1, max_val=30)
        self.lexicon_ = None if _is_normalised(X) else builtin_lexicon()
        return self

    def transform(self, X: Any) -> NgramCounts:
        check_is_fitted(self)
        read = X if _is_normalised(X) else _normalise(X, self.lexicon_ or builtin_lexicon())
        if not isinstance(read, Tokens):
            rows = [self._count(author.tokens, author.tokens.bounds[[0, -1]]) for author in read]
            return NgramCounts(sparse.vstack(rows))
        counts = self._count(read, read.bounds)
        counts.tokens = read
        return counts

    def _count(self, tokens: Tokens, first_words: Any) -> NgramCounts:
        keys, bounds = list_features(tokens)
        columns = keys >> (64 - self.bits) & (self.n_features_out_ - 1)
        shape = (len(first_words) - 1, self.n_features_out_)
        counts = NgramCounts((np.ones(len(keys)), columns, bounds[first_words]), shape=shape)
        counts.sum_duplicates()
        return counts

    def store(self, model: Model) -> Model:
        return replace(model, lexicon=self.lexicon_ or model.lexicon)

    def restore(self, model: Model) -> None:
        self.n_features_out_, self.lexicon_ = 1 << self.bits, model.lexicon


def tokens_of(X: Any) -> Tokens:
    """Return the tokens that a ``Normaliser`` made of some texts, or that a later step kept."""
    tokens = getattr(X, "tokens", X)
    if not isinstance(tokens, Tokens):
        raise EstimatorError("Expected single texts, as a Normaliser or HashedNgrams gives them.")
    return tokens


def _is_normalised(X: Any) -> bool:
    is_list = isinstance(X, list) and bool(X)
    return isinstance(X, Tokens) or (is_list and isinstance(X[0], TimelineChunk))


def _normalise(X: Iterable[Any], lexicon: Lexicon) -> Normalised:
    check_is_list(X)
    samples = list(X)
    if all(isinstance(sample, str) for sample in samples):
        return tokenise(samples, lexicon)
    authors = []
    for tweets in samples:
        texts = list(tweets) if isinstance(tweets, Iterable) else [tweets]
        if isinstance(tweets, str) or not all(isinstance(text, str) for text in texts):
            raise EstimatorError(
                "Expected every sample to be a text, or every one a list of texts."
            )
        check_is_list(tweets)
        authors.append(TimelineChunk(texts, tokenise(texts, lexicon), np.arange(len(texts))))
    return authors
