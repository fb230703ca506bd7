"""Ways to combine classifiers, learned from their scores on rows that they did not see."""

import logging
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy.special import logit
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler

from tamiz.papers.base import Classifier, Estimator, Floats, Labels, most_likely, take
from tamiz.papers.splits import folds

logger = logging.getLogger(__name__)


def out_of_fold(estimator: Estimator, X: Any, y: Labels, count: int, seed: int) -> Floats:
    """Score each row with a copy of the estimator that was fitted on the other folds."""
    splits = folds(y, count, seed)
    scores = [
        clone(estimator).fit(take(X, train), take(y, train)).predict_proba(take(X, test))
        for train, test in splits
    ]
    return np.vstack(scores)[np.argsort(np.concatenate([test for _, test in splits]))]


@dataclass(repr=False, eq=False)
class Stack(Classifier):
    """A logistic regression, with classes weighted equally, over the members' log-odds.

    ``members`` are (name, Pipeline) pairs. One that ends in a search with a ``best_estimator_``
    searches once, on all rows, and the folds refit its winner.
    """

    members: list[tuple[str, Pipeline]]
    folds: int = 3
    seed: int = 0

    def fit(self, X: Any, y: Labels) -> Self:
        self.members_ = []
        scores = []
        for name, member in self.members:
            logger.info("Stacking %s", name)
            fitted = clone(member).fit(X, y)
            self.members_.append(fitted)
            *steps, (last, classifier) = fitted.steps
            settled = Pipeline([*steps, (last, getattr(classifier, "best_estimator_", classifier))])
            scores.append(out_of_fold(settled, X, y, self.folds, self.seed))
        combiner = LogisticRegression(class_weight="balanced", max_iter=1000)
        self.combiner_ = make_pipeline(StandardScaler(), combiner).fit(_log_odds(scores), y)
        self.classes_ = self.combiner_.classes_
        return self

    def predict_proba(self, X: Any) -> Floats:
        scores = [member.predict_proba(X) for member in self.members_]
        return np.asarray(self.combiner_.predict_proba(_log_odds(scores)))


def _log_odds(scores: list[Floats]) -> Floats:
    # Trees and neighbours give scores of exactly 0 and 1.
    return np.asarray(logit(np.hstack(scores).clip(1e-4, 1 - 1e-4)))


@dataclass(repr=False, eq=False)
class AlphaBlend(Classifier):
    """``alpha * first + (1 - alpha) * second``, with the most accurate alpha in steps of 0.05.

    Each member is a Pipeline whose steps before the last use no labels: they run once, and only the
    last is cross-validated. Of equally accurate weights, the one nearest to 0.5 wins.
    """

    first: Pipeline
    second: Pipeline
    folds: int = 3
    seed: int = 0

    def fit(self, X: Any, y: Labels) -> Self:
        self.classes_, truth = np.unique(y, return_inverse=True)
        self.members_ = [clone(self.first), clone(self.second)]
        first, second = (self._fit_member(member, X, y) for member in self.members_)

        def accuracy(alpha: float) -> float:
            return float(np.mean(most_likely(alpha * first + (1 - alpha) * second) == truth))

        twentieths = sorted(range(21), key=lambda step: abs(step - 10))
        self.alpha_ = max((step / 20 for step in twentieths), key=accuracy)
        logger.info("Alpha %.2f: accuracy %.3f", self.alpha_, accuracy(self.alpha_))
        return self

    def predict_proba(self, X: Any) -> Floats:
        first, second = (member.predict_proba(X) for member in self.members_)
        return np.asarray(self.alpha_ * first + (1 - self.alpha_) * second)

    def _fit_member(self, member: Pipeline, X: Any, y: Labels) -> Floats:
        for _, step in member.steps[:-1]:
            X = step.fit_transform(X)
        member[-1].fit(X, y)
        return out_of_fold(member[-1], X, y, self.folds, self.seed)
