"""Fits scores to the rates seen in labelled data, and chooses the threshold."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import minimize
from scipy.special import expit, log_expit, log_softmax, logit
from scipy.stats import binom

from tamiz.errors import InputError
from tamiz.limits import PLACES
from tamiz.models.rescaled import SUREST
from tamiz.training.metrics import Floats, by_threshold

_TICKS = 10**PLACES
# A slope must be positive: the scores keep their order, and the worst passage stays the worst.
_SLOPES = (0.02, 20.0)
# As if a few more rows said that the slope is 1. It decides only where the data say little.
_PULL = 0.5
# The best F1 of a sample is a lucky peak: thresholds that come this close to it are as good.
_AS_GOOD = 0.003
# How sure it is that the false-alarm rate on new data stays under the rate asked for.
CONFIDENCE = 0.8


class Platt(NamedTuple):
    """Platt scaling: new log-odds are ``slope * old + intercept``."""

    slope: float
    intercept: float

    def apply(self, scores: ArrayLike) -> Floats:
        return np.asarray(expit(self.slope * log_odds(scores) + self.intercept))


def log_odds(scores: ArrayLike) -> Floats:
    return np.asarray(logit(np.clip(np.asarray(scores, np.float64), SUREST, 1 - SUREST)))


def fit_platt(truth: ArrayLike, scores: ArrayLike, weights: ArrayLike | None = None) -> Platt:
    """Fit to unrounded scores that the model gave to rows it had not seen."""
    positive, margins = np.asarray(truth, bool), log_odds(scores)
    shares = np.ones(len(margins)) if weights is None else np.asarray(weights, np.float64)
    # Platt's targets stop short of 0 and 1, so that separable data give a finite slope.
    targets = np.where(positive, 1 - 1 / (positive.sum() + 2), 1 / ((~positive).sum() + 2))

    def loss(fit: Floats) -> tuple[float, Floats]:
        fitted = fit[0] * margins + fit[1]
        misfit = -shares @ (targets * log_expit(fitted) + (1 - targets) * log_expit(-fitted))
        errors = shares * (expit(fitted) - targets)
        pull = np.log(fit[0])
        gradient = np.array([errors @ margins + _PULL * pull / fit[0], errors.sum()])
        return misfit + _PULL * pull**2 / 2, gradient

    best = minimize(loss, [1.0, 0.0], jac=True, method="L-BFGS-B", bounds=[_SLOPES, (None, None)])
    return Platt(*best.x.round(6).tolist())


def fit_shares(truth: ArrayLike, margins: Floats, squashed: bool) -> tuple[float, Floats]:
    """For several labels: return one slope for the margins, and an intercept for each label.

    A label's share goes with the exponential of its margin or, if ``squashed``, with its sigmoid.
    """
    targets = np.eye(margins.shape[1])[np.asarray(truth, np.int64)]

    def loss(fit: Floats) -> tuple[float, Floats]:
        fitted = fit[0] * margins + fit[1:]
        logs = log_softmax(log_expit(fitted) if squashed else fitted, axis=1)
        errors = (np.exp(logs) - targets) * (expit(-fitted) if squashed else 1)
        pulls = np.array([np.log(fit[0]), *fit[1:]])
        gradient = np.array([(errors * margins).sum(), *errors.sum(axis=0)])
        gradient += _PULL * np.array([pulls[0] / fit[0], *pulls[1:]])
        return _PULL * pulls @ pulls / 2 - (targets * logs).sum(), gradient

    free = [(None, None)] * margins.shape[1]
    start = [1.0] + [0.0] * margins.shape[1]
    best = minimize(loss, start, jac=True, method="L-BFGS-B", bounds=[_SLOPES, *free]).x.round(6)
    return float(best[0]), best[1:]


def best_f1_threshold(truth: ArrayLike, scores: ArrayLike) -> float:
    """Return the middle one of the thresholds that give about the best F1."""
    curve = by_threshold(truth, np.round(np.asarray(scores), PLACES), np.arange(1, _TICKS) / _TICKS)
    good = curve.thresholds[curve.f1 >= curve.f1.max() - _AS_GOOD]
    return float(good[len(good) // 2])


def false_alarm_threshold(negative_scores: ArrayLike, rate: float) -> float:
    """Return the lowest threshold that should flag at most that share of new negative rows.

    The sample's own quantile would overshoot on new data half of the time, so this one stands a
    little higher: by the order statistics' binomial law, it holds with ``CONFIDENCE``.
    """
    scores = np.sort(np.nan_to_num(np.asarray(negative_scores, np.float64)).round(PLACES))[::-1]
    needed = math.ceil(1 / rate)
    if len(scores) < needed:
        raise InputError(
            f"A false-alarm rate of {rate:g} can't be set from {len(scores):,} negative examples: "
            f"it takes {needed:,} at the least, and {10 * needed:,} to set it well."
        )
    allowed = max(int(binom.ppf(1 - CONFIDENCE, len(scores), rate)) - 1, 0)
    if scores[allowed] >= 1:
        raise InputError(
            f"No threshold gives a false-alarm rate of {rate:g}: too many negative examples get "
            "the top score. Check their labels."
        )
    return round(float(scores[allowed] + 1 / _TICKS), PLACES)
