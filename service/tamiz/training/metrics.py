"""The papers' measures, their bootstrap intervals, and the curves behind the plots.

Labels are numbered from 0, and the positive one of two is 1. An abstention is a wrong answer: it
lowers accuracy and its true class's recall, but it flags no one, so it is no false alarm.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse
from sklearn.metrics import roc_auc_score

from tamiz.intervals import TAILS, share_interval
from tamiz.limits import PLACES

Floats = NDArray[np.float64]
Codes = NDArray[np.int64]

ABSTAINED = -1
RESAMPLES = 1000


class Figure(NamedTuple):
    """A measure, and the ends of its 95% interval."""

    value: float
    low: float
    high: float

    @classmethod
    def from_draws(cls, draws: Floats) -> "Figure":
        """Take the measure on the data, followed by its values on the resamples."""
        ends = np.quantile(draws[1:], TAILS)
        return cls(*(round(float(number), PLACES) for number in (draws[0], *ends)))

    def __str__(self) -> str:
        return f"{self.value:.3f} ({self.low:.3f} to {self.high:.3f})"


@dataclass(frozen=True)
class Measures:
    """Counts of shape (1 + resamples, classes): the data's own first. So do the measures."""

    hits: Floats
    claimed: Floats
    support: Floats

    @property
    def precision(self) -> Floats:
        return _ratio(self.hits, self.claimed)

    @property
    def recall(self) -> Floats:
        return _ratio(self.hits, self.support)

    @property
    def f1(self) -> Floats:
        return _ratio(2 * self.hits, self.claimed + self.support)

    @property
    def macro_f1(self) -> Floats:
        """The mean F1 of the classes that the data have."""
        present = self.support > 0
        return _ratio((self.f1 * present).sum(axis=1), present.sum(axis=1))

    @property
    def accuracy(self) -> Floats:
        return _ratio(self.hits.sum(axis=1), self.support.sum(axis=1))


def measure(
    truth: ArrayLike,
    predicted: ArrayLike,
    classes: int = 2,
    groups: ArrayLike | None = None,
    seed: int = 0,
) -> Measures:
    """Count hits and misses, on the data and on resamples of its rows or of its whole groups."""
    return measure_together(truth, [predicted], classes, groups, seed)[0]


def measure_together(
    truth: ArrayLike,
    predictions: Sequence[ArrayLike],
    classes: int,
    groups: ArrayLike | None,
    seed: int,
) -> list[Measures]:
    """Measure several models' answers on the same resamples."""
    marks = [_marks(truth, predicted, classes) for predicted in predictions]
    counts = _resample(sparse.hstack(marks, format="csr"), groups, seed)
    return [Measures(*np.split(part, 3, axis=1)) for part in np.split(counts, len(marks), axis=1)]


def _marks(truth: ArrayLike, predicted: ArrayLike, classes: int) -> Any:
    """Return what each row adds to each class's hits, claims and support."""
    true, given = np.asarray(truth, np.int64), np.asarray(predicted, np.int64)
    rows = np.tile(np.arange(len(true)), 3)
    columns = np.concatenate([true, classes + given.clip(0), 2 * classes + true])
    values = np.concatenate([true == given, given != ABSTAINED, np.ones(len(true))])
    return sparse.csr_matrix((values, (rows, columns)), shape=(len(true), 3 * classes))


def _resample(marks: Any, groups: ArrayLike | None, seed: int) -> Floats:
    random = np.random.default_rng(seed)
    if groups is not None:
        members = np.unique(np.asarray(groups), return_inverse=True)[1]
        marks = sparse.csr_matrix((np.ones(len(members)), (members, range(len(members))))) @ marks
    # Rows that add the same counts are drawn as one kind, so more rows take no more draws.
    signatures = marks.astype(np.int64) @ random.integers(1 << 62, size=marks.shape[1])
    _, firsts, sizes = np.unique(signatures, return_index=True, return_counts=True)
    kinds = marks[firsts].T
    draws = (random.multinomial(sizes.sum(), sizes / sizes.sum()) for _ in range(RESAMPLES))
    return np.array([kinds @ drawn for drawn in chain([sizes], draws)])


def _ratio(part: Floats, whole: NDArray[Any]) -> Floats:
    ratios: Floats = np.divide(part, whole, out=np.zeros(np.shape(part)), where=whole > 0)
    return ratios


def confusion(truth: ArrayLike, predicted: ArrayLike, classes: int = 2) -> Codes:
    """Count rows by true class and answer. A last column holds the abstentions."""
    matrix = np.zeros((classes, classes + 1), np.int64)
    np.add.at(matrix, (np.asarray(truth, np.int64), np.asarray(predicted, np.int64)), 1)
    return matrix


def rate(count: int, total: int) -> Figure:
    """Return a share with its exact (Clopper-Pearson) interval, which holds for rare events."""
    return Figure(*share_interval(count, total))


class Curve(NamedTuple):
    """What flagging the scores at or above each threshold gives."""

    thresholds: Floats
    precision: Floats
    recall: Floats
    f1: Floats
    false_alarms: Floats


def by_threshold(truth: ArrayLike, scores: ArrayLike, thresholds: ArrayLike | None = None) -> Curve:
    """Measure the positive class at some thresholds, or at every score, lowest first.

    A score of NaN is an abstention, which no threshold flags.
    """
    positive, values = np.asarray(truth, bool), np.asarray(scores, np.float64)
    scored = ~np.isnan(values)
    cuts = np.unique(values[scored]) if thresholds is None else np.asarray(thresholds, np.float64)
    hits, alarms = (
        chosen.sum() - np.searchsorted(np.sort(values[chosen]), cuts)
        for chosen in (scored & positive, scored & ~positive)
    )
    return Curve(
        cuts,
        _ratio(hits, hits + alarms),
        hits / max(positive.sum(), 1),
        _ratio(2 * hits, hits + alarms + positive.sum()),
        alarms / max((~positive).sum(), 1),
    )


def auc(truth: ArrayLike, scores: ArrayLike) -> float:
    """Return the chance that a positive row outscores a negative one. Abstentions rank last."""
    return float(roc_auc_score(truth, np.nan_to_num(np.asarray(scores, np.float64), nan=-1)))


def auc_draws(truth: Codes, scores: Sequence[Floats], groups: Codes, seed: int) -> Floats:
    """Return a row for each model: its AUC on the data, and then on resamples of whole groups."""
    random, members = np.random.default_rng(seed), np.unique(groups, return_inverse=True)[1]
    ranks = [np.unique(np.nan_to_num(each, nan=-1), return_inverse=True)[1] for each in scores]
    count, draws = members.max() + 1, []
    weights: Codes = np.ones(len(truth), np.int64)
    for _ in range(1 + RESAMPLES):
        positives, negatives = weights * truth, weights * (1 - truth)
        if pairs := positives.sum() * negatives.sum():
            ties = [(np.bincount(r, positives), np.bincount(r, negatives)) for r in ranks]
            draws.append([above @ (below.cumsum() - below / 2) / pairs for above, below in ties])
        weights = np.bincount(random.integers(count, size=count), minlength=count)[members]
    return np.array(draws).T


class Reliability(NamedTuple):
    """For each bin of scores that has rows: their mean score, share of positives and number."""

    scores: Floats
    observed: Floats
    counts: Codes

    @property
    def error(self) -> float:
        """The expected calibration error: the mean gap between score and share, by row."""
        return float(np.abs(self.scores - self.observed) @ self.counts / max(self.counts.sum(), 1))


def reliability(truth: ArrayLike, scores: ArrayLike, bins: int = 10) -> Reliability:
    """Sort the scores into bins of equal width, leaving out any NaN."""
    values = np.asarray(scores, np.float64)
    positive, values = np.asarray(truth, bool)[~np.isnan(values)], values[~np.isnan(values)]
    places = np.minimum(values * bins, bins - 1).astype(np.int64)
    counts = np.bincount(places)
    used = counts > 0
    means, shares = (np.bincount(places, each)[used] / counts[used] for each in (values, positive))
    return Reliability(means, shares, counts[used])
