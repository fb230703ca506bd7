"""Ways to combine classifiers, learned from their scores on rows that they did not see."""

import logging
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy.special import logit
from sklearn.base import clone
from sklearn.ensemble import StackingClassifier
from sklearn.model_selection import cross_val_predict
from sklearn.pipeline import Pipeline, make_pipeline, make_union
from sklearn.preprocessing import FunctionTransformer, StandardScaler

from tamiz.models.logistic import logistic_regression
from tamiz.papers.base import Classifier, Floats, Labels, Wrapper, most_likely
from tamiz.papers.microtc import TextModelSearch
from tamiz.papers.splits import folds

logger = logging.getLogger(__name__)


@dataclass(repr=False, eq=False)
class Stack(Wrapper):
    """scikit-learn's stacking: a logistic regression, with equal class weights, over log-odds.

    ``members`` are (name, Pipeline) pairs. One that ends in a ``TextModelSearch`` searches once,
    on all rows, and the folds refit its winner.
    """

    members: list[tuple[str, Pipeline]]
    folds: int = 3
    seed: int = 0

    def fit(self, X: Any, y: Labels) -> Self:
        logger.info("Stacking %s", ", ".join(name for name, _ in self.members))
        members = [(name, Named(_settled(each, X, y), np.unique(y))) for name, each in self.members]
        regression = logistic_regression(class_weight="balanced", max_iter=1000)
        combiner = make_pipeline(FunctionTransformer(log_odds), StandardScaler(), regression)
        stack = StackingClassifier(members, combiner, cv=folds(y, self.folds, self.seed))
        # The folds' rows would otherwise be saved with the model.
        return self._adopt(stack.fit(X, y).set_params(cv=None))

    def __setstate__(self, state: dict[str, Any]) -> None:
        if "combiner_" in state:  # format 1
            members = (FunctionTransformer(each.predict_proba) for each in state.pop("members_"))
            steps = make_union(*members), FunctionTransformer(log_odds), state.pop("combiner_")
            state["classifier_"] = make_pipeline(*steps)
        super().__setstate__(state)


@dataclass(repr=False, eq=False)
class Named(Classifier):
    """Turns the stack's numbers back into ``labels``, since a trait's recipe knows them by name."""

    member: Pipeline
    labels: Labels

    def fit(self, X: Any, y: Labels) -> Self:
        self.member_ = clone(self.member).fit(X, np.take(self.labels, y))
        self.classes_ = np.arange(len(self.labels))
        return self

    def predict_proba(self, X: Any) -> Floats:
        columns = [self.member_.classes_.tolist().index(label) for label in self.labels]
        return np.asarray(self.member_.predict_proba(X)[:, columns])


def _settled(member: Pipeline, X: Any, y: Labels) -> Pipeline:
    if not isinstance(member[-1], TextModelSearch):
        return member
    *steps, (name, search) = clone(member).fit(X, y).steps
    return clone(Pipeline([*steps, (name, search.best_estimator_)]))


def log_odds(scores: Floats) -> Floats:
    # Trees and neighbours give scores of exactly 0 and 1.
    return np.asarray(logit(scores.clip(1e-4, 1 - 1e-4)))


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
        last, splits = member[-1].fit(X, y), folds(y, self.folds, self.seed)
        return np.asarray(cross_val_predict(last, X, y, cv=splits, method="predict_proba"))
