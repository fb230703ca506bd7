"""Features that count what a list names."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tamiz.papers.base import Floats, TextTransformer
from tamiz.papers.cleaning import WORD, fold
from tamiz.papers.wordlists import table, word_list


@dataclass(repr=False, eq=False)
class ListCounts(TextTransformer):
    """Count a text's words in each list: shape (n_texts, n_lists)."""

    lists: tuple[str, ...]
    language: str

    def _prepare(self) -> None:
        self.lists_ = [word_list(name, self.language) for name in self.lists]

    def transform(self, X: Sequence[str]) -> Floats:
        counts = np.zeros((len(X), len(self.lists_)))
        for row, text in zip(counts, X, strict=True):
            words = WORD.findall(fold(text))
            row[:] = [sum(word in listed for word in words) for listed in self.lists_]
        return counts


@dataclass(repr=False, eq=False)
class PatternCounts(TextTransformer):
    """Count the matches of each row of a table of patterns: shape (n_texts, n_rows)."""

    table: str
    language: str

    def _prepare(self) -> None:
        self.patterns_ = [re.compile(pattern) for _, pattern in table(self.table, self.language)]

    def transform(self, X: Sequence[str]) -> Floats:
        counts = [[len(each.findall(text)) for each in self.patterns_] for text in map(fold, X)]
        return np.array(counts, dtype=float)


@dataclass(repr=False, eq=False)
class HasVulgarity(TextTransformer):
    """1 for a text with a vulgar word or an insulting phrase, else 0: shape (n_texts, 1)."""

    language: str

    def _prepare(self) -> None:
        self.counters_ = [
            ListCounts(("vulgar",), self.language).fit([]),
            PatternCounts("insult-phrases", self.language).fit([]),
        ]

    def transform(self, X: Sequence[str]) -> Floats:
        counts = np.hstack([counter.transform(X) for counter in self.counters_])
        return np.asarray(counts.any(axis=1, keepdims=True), dtype=float)
