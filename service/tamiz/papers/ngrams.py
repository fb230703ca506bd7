"""Counts of word, character, typed character and skip n-grams."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Self

from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.feature_extraction.text import CountVectorizer

from tamiz.papers.base import Matrix
from tamiz.papers.cleaning import TOKEN

_LETTER = re.compile(r"\w")
_MARK = re.compile(r"[^\w ]")


@dataclass(repr=False, eq=False)
class Ngrams(TransformerMixin, BaseEstimator):
    """Count the n-grams that at least ``min_df`` training texts have. None spans two tweets."""

    sizes: tuple[int, ...] = (1,)
    min_df: int = 1

    def terms(self, text: str) -> list[str]:
        """List a text's n-grams."""
        raise NotImplementedError

    def fit(self, X: Sequence[str], y: object = None) -> Self:
        self.fit_transform(X)
        return self

    def fit_transform(self, X: Sequence[str], y: object = None) -> Matrix:
        self.counter_ = CountVectorizer(analyzer=list, min_df=self.min_df, dtype=float)
        try:
            return self.counter_.fit_transform(map(self.terms, X))
        except ValueError:
            # No term is left, as when no text has a listed word. Later steps need a column.
            return self.counter_.set_params(vocabulary=[""]).transform([[]] * len(X))

    def transform(self, X: Sequence[str]) -> Matrix:
        """Return sparse counts of shape (n_texts, n_terms)."""
        return self.counter_.transform(map(self.terms, X))


@dataclass(repr=False, eq=False)
class WordNgrams(Ngrams):
    """N-grams of tokens, with ``skip`` tokens left out between each one and the next."""

    skip: int = 0

    def terms(self, text: str) -> list[str]:
        step = self.skip + 1
        terms: list[str] = []
        for line in text.split("\n"):
            tokens = TOKEN.findall(line)
            for size in self.sizes:
                shifted = (tokens[place * step :] for place in range(size))
                terms += map(" ".join, zip(*shifted, strict=False))
        return terms


class CharacterNgrams(Ngrams):
    """N-grams of characters, spaces among them."""

    def terms(self, text: str) -> list[str]:
        return [
            line[start : start + size]
            for line in text.split("\n")
            for size in self.sizes
            for start in range(len(line) - size + 1)
        ]


class TypedCharacterNgrams(Ngrams):
    """Character n-grams told apart by their place: "prefix:con" is not "whole-word:con"."""

    def terms(self, text: str) -> list[str]:
        return [term for line in text.split("\n") for term in self._line_terms(line)]

    def _line_terms(self, line: str) -> Iterator[str]:
        shape = f" {_MARK.sub('.', _LETTER.sub('a', line))} "
        for size in self.sizes:
            for start in range(len(line) - size + 1):
                yield _kind(shape[start : start + size + 2]) + line[start : start + size]


@cache
def _kind(shape: str) -> str:
    """Name an n-gram's type from its shape (a: letter, dot: mark) with one character each side."""
    before, gram, after = shape[0], shape[1:-1], shape[-1]
    if "." in gram[1:-1]:
        return "mid-punct:"
    if gram[0] == ".":
        return "beg-punct:"
    if gram[-1] == ".":
        return "end-punct:"
    if gram[0] == " ":
        return "space-prefix:"
    if gram[-1] == " ":
        return "space-suffix:"
    if " " in gram:
        return "multi-word:"
    if before == "a":
        return "mid-word:" if after == "a" else "suffix:"
    return "prefix:" if after == "a" else "whole-word:"
