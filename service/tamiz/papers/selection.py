"""The choice of a few dense features, and of a classifier and its settings for them."""

import logging
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from sklearn import config_context
from sklearn.base import BaseEstimator, TransformerMixin, clone
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import ParameterGrid
from sklearn.neighbors import KNeighborsClassifier

from tamiz.papers.base import Classifier, Estimator, Floats, Labels, Wrapper
from tamiz.papers.splits import folds, sample

logger = logging.getLogger(__name__)


class ColumnFilter(TransformerMixin, BaseEstimator):
    """Keeps the ``columns_`` that ``fit`` chose."""

    columns_: list[int]

    def transform(self, X: Floats) -> Floats:
        return X[:, self.columns_]


@dataclass(repr=False, eq=False)
class CorrelationFilter(ColumnFilter):
    """Drop constant columns, and those with a Pearson's |r| above ``limit`` with one kept."""

    limit: float = 0.95

    def fit(self, X: Floats, y: object = None) -> Self:
        varying = np.flatnonzero(np.ptp(X, axis=0) > 1e-12)
        correlation = np.abs(np.atleast_2d(np.corrcoef(X[:, varying], rowvar=False)))
        kept: list[int] = []
        for place in range(len(varying)):
            if (correlation[place, kept] <= self.limit).all():
                kept.append(place)
        self.columns_ = varying[kept].tolist() or [0]
        return self


@dataclass(repr=False, eq=False)
class AucFilter(ColumnFilter):
    """Keep the ``share`` of columns whose ROC AUC, for any class, is farthest from 0.5.

    They come out strongest first.
    """

    share: float = 0.5

    def fit(self, X: Floats, y: Labels) -> Self:
        members = [np.asarray(y) == label for label in np.unique(y)]
        strength = [max(abs(roc_auc_score(m, column) - 0.5) for m in members) for column in X.T]
        order = np.argsort(np.negative(strength), kind="stable")
        self.columns_ = order[: int(np.ceil(self.share * len(order)))].tolist()
        return self


@dataclass(repr=False, eq=False)
class Neighbours(Wrapper):
    """K nearest neighbours, or all the rows if there are fewer."""

    k: int = 5
    weights: str = "uniform"
    _inner = "search_"

    def fit(self, X: Floats, y: Labels) -> Self:
        search = KNeighborsClassifier(min(self.k, len(y)), weights=self.weights)
        return self._adopt(search.fit(X, y))


@dataclass(repr=False, eq=False)
class BackwardSearch(Classifier):
    """Sequential backward selection with a classifier's defaults, then a grid search.

    Each round tries leaving out each column, and drops the ``step`` share that is missed least:
    at least one, so 0 gives the textbook method. It stops at ``fewest`` columns. The best subset
    within each of ``limits`` goes on to the grid. All is judged by 5-fold accuracy on a sample of
    about ``rows`` rows.
    """

    classifier: Estimator
    grid: dict[str, list[Any]]
    fewest: int = 10
    limits: tuple[int, ...] = (15, 20, 30)
    step: float = 0.1
    rows: int = 400
    seed: int = 0

    def fit(self, X: Floats, y: Labels) -> Self:
        y = np.asarray(y)
        rows = sample(y, self.rows / len(y), self.seed)
        # Thousands of tiny fits: scikit-learn's checks would take longer than they do.
        with config_context(assume_finite=True, skip_parameter_validation=True):
            self.accuracy_, self.columns_, self.settings_ = self._search(X[rows], y[rows])
        self.classifier_ = clone(self.classifier).set_params(**self.settings_)
        self.classes_ = self.classifier_.fit(X[:, self.columns_], y).classes_
        name = type(self.classifier).__name__
        logger.info("%s: accuracy %.3f with %d features", name, self.accuracy_, len(self.columns_))
        return self

    def predict_proba(self, X: Floats) -> Floats:
        return np.asarray(self.classifier_.predict_proba(X[:, self.columns_]))

    def _search(self, X: Floats, y: Any) -> tuple[float, list[int], dict[str, Any]]:
        splits = folds(y, 5, self.seed)

        def accuracy(columns: list[int], **settings: Any) -> float:
            model, chosen = clone(self.classifier).set_params(**settings), X[:, columns]
            right = (model.fit(chosen[a], y[a]).predict(chosen[b]) == y[b] for a, b in splits)
            return float(sum(map(np.sum, right)) / len(y))

        columns = list(range(X.shape[1]))
        path = [(accuracy(columns), columns)]
        while len(columns) > self.fewest:
            without = {c: accuracy([other for other in columns if other != c]) for c in columns}
            size = max(len(columns) - max(int(self.step * len(columns)), 1), self.fewest)
            # In a tie, the later column goes.
            columns = sorted(sorted(columns, key=without.__getitem__)[:size])
            path.append((accuracy(columns), columns))

        subsets: list[list[int]] = []
        for limit in self.limits:
            allowed = [each for each in reversed(path) if len(each[1]) <= max(limit, self.fewest)]
            best = max(allowed, key=lambda each: each[0])[1]
            if best not in subsets:
                subsets.append(best)
        grid = ParameterGrid(self.grid)
        trials = [(accuracy(each, **values), each, values) for each in subsets for values in grid]
        return max(trials, key=lambda trial: trial[0])


@dataclass(repr=False, eq=False)
class MostAccurate(Wrapper):
    """Run several backward searches, and keep the one with the best cross-validated accuracy."""

    searches: list[BackwardSearch]
    _inner = "best_"

    def fit(self, X: Floats, y: Labels) -> Self:
        self.searches_ = [clone(search).fit(X, y) for search in self.searches]
        return self._adopt(max(self.searches_, key=lambda search: search.accuracy_))
