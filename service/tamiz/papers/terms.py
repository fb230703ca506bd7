"""Supervised choice and weighting of terms: chi-squared, second-order attributes and DPP."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.feature_selection import chi2
from sklearn.preprocessing import normalize

from tamiz.papers.base import Floats, Indices, Labels, Matrix
from tamiz.papers.cleaning import WORD, fold
from tamiz.papers.ngrams import WordNgrams
from tamiz.papers.splits import folds
from tamiz.papers.wordlists import word_list

_PHRASE_END = re.compile(r"(?<=[.!?])\s+|\n")


def _strongest(scores: Floats, count: int) -> Indices:
    return np.sort(np.argsort(-np.nan_to_num(scores), kind="stable")[:count])


def _class_sums(X: Matrix, y: Labels) -> Floats:
    """Add up each class's rows: shape (n_classes, n_terms)."""
    labels = np.asarray(y)
    return np.vstack([np.asarray(X[labels == label].sum(axis=0)) for label in np.unique(labels)])


@dataclass(repr=False, eq=False)
class ChiSquared(TransformerMixin, BaseEstimator):
    """Keep the ``terms`` columns that depend most on the class, or all if there are fewer."""

    terms: int = 10_000

    def fit(self, X: Matrix, y: Labels) -> Self:
        self.columns_ = _strongest(chi2(X, y)[0], self.terms)
        return self

    def transform(self, X: Matrix) -> Matrix:
        return X[:, self.columns_]


@dataclass(repr=False, eq=False)
class SecondOrderAttributes(TransformerMixin, BaseEstimator):
    """Turn term counts into one column a class: how far the text's terms lean towards it.

    A term's vector is its log relative frequency in each class, scaled to add up to 1 over the
    class's terms and then over the classes. A text's is the mean of its terms' vectors.
    """

    seed: int = 0

    def fit(self, X: Matrix, y: Labels) -> Self:
        weights = _class_sums(normalize(X, norm="l1").log1p(), y)
        self.term_vectors_ = normalize(normalize(weights, norm="l1").T, norm="l1")
        return self

    def transform(self, X: Matrix) -> Floats:
        # Scaling again leaves out the terms that the training rows lacked.
        return np.asarray(normalize(X @ self.term_vectors_, norm="l1"))

    def fit_transform(self, X: Matrix, y: Labels) -> Floats:
        """Transform each row by other rows' vectors, or its rare terms give its label away."""
        y = np.asarray(y)
        attributes = np.zeros((len(y), len(np.unique(y))))
        for train, test in folds(y, 10, self.seed):
            attributes[test] = self.fit(X[train], y[train]).transform(X[test])
        self.fit(X, y)
        return attributes


@dataclass(repr=False, eq=False)
class PersonalPurity(TransformerMixin, BaseEstimator):
    """Choose terms by discriminative personal purity (DPP), and weigh them by personal use.

    A phrase is personal if it has a first-person singular pronoun. A term's personal expression
    intensity (PEI) in a text is the harmonic mean of the share of its phrases that are personal and
    the share of the personal phrases that have it; NEI is the same for the other phrases.

    A term's purity in a class is log2(2 + the sum of (PEI + 1) / (NEI + 1) / 2 over the class's
    texts that have it). DPP is the highest purity times the Gini coefficient of the term's spread
    over the classes. A term's weight in a text is sqrt(relative frequency) ** (1 - PEI).
    """

    language: str
    terms: int = 5000

    def fit(self, X: Sequence[str], y: Labels) -> Self:
        self.pronouns_ = word_list("first-person", self.language)
        self.counter_ = WordNgrams(min_df=2).fit(X)
        counts, personal, impersonal = self._intensities(X)
        present = counts.sign()
        ratio = (present + personal).multiply((present + impersonal).power(-1)).tocsr()
        purity = np.log2(2 + _class_sums(ratio, y) / 2)
        spread = _class_sums(present, y) / np.unique(y, return_counts=True)[1][:, None]
        gini = (normalize(spread, norm="l1", axis=0) ** 2).sum(axis=0)
        self.scores_ = purity.max(axis=0) * gini
        self.columns_ = _strongest(self.scores_, self.terms)
        return self

    def transform(self, X: Sequence[str]) -> Matrix:
        counts, personal, _ = self._intensities(X)
        weights = normalize(counts, norm="l1").tocoo()
        if weights.nnz:
            weights.data = np.sqrt(weights.data) ** (1 - personal[weights.row, weights.col])
        # Built from its parts, the matrix gets the 32-bit indices that liblinear needs.
        chosen = weights.tocsr()[:, self.columns_]
        return sparse.csr_matrix((chosen.data, chosen.indices, chosen.indptr), chosen.shape)

    def _intensities(self, texts: Sequence[str]) -> tuple[Matrix, Matrix, Matrix]:
        """Return the terms' counts, PEI and NEI, each of shape (n_texts, n_terms)."""
        split = [_PHRASE_END.split(text) for text in texts]
        phrases = [phrase for each in split for phrase in each]
        owners = np.repeat(np.arange(len(texts)), [len(each) for each in split])
        is_personal = np.array([self._is_personal(phrase) for phrase in phrases])
        counts = sparse.csr_array(self.counter_.transform(phrases))

        def by_text(chosen: object) -> Matrix:
            ones = np.ones(len(phrases)) * np.asarray(chosen)
            return sparse.csr_array((ones, (owners, np.arange(len(phrases)))))

        with_term = by_text(True) @ counts.sign()

        def intensity(kind: Matrix) -> Matrix:
            # The harmonic mean of a/b and a/c is 2a / (b + c).
            of_kind = with_term.sign().multiply(kind.sum(axis=1)[:, None])
            return 2 * (kind @ counts.sign()).multiply((with_term + of_kind).power(-1)).tocsr()

        return (
            by_text(True) @ counts,
            intensity(by_text(is_personal)),
            intensity(by_text(~is_personal)),
        )

    def _is_personal(self, phrase: str) -> bool:
        return not self.pronouns_.isdisjoint(WORD.findall(fold(phrase)))
