"""Fits scores to the rates seen in labelled data, and chooses the threshold."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit, log_expit, logit
from scipy.stats import binom

from tamiz.errors import InputError
from tamiz.limits import PLACES
from tamiz.models.likelihood import fit_softmax
from tamiz.models.model import Model
from tamiz.models.rescaled import SUREST
from tamiz.models.tweet.base import ChunkScores, TextChunk, TweetPredictor
from tamiz.training.metrics import Floats, by_threshold

_TICKS = 10**PLACES
# A slope must be positive: the scores keep their order, and the worst passage stays the worst.
_LOG_SLOPES = (math.log(0.02), math.log(20))
# As if a few more rows said that the slope is 1. It decides only where the data say little.
_PULL = 0.25
# The best F1 of a sample is a lucky peak: thresholds that come this close to it are as good.
_AS_GOOD = 0.003
# How sure it is that the false-alarm rate on new data stays under the rate asked for.
CONFIDENCE = 0.8


class Platt(NamedTuple):
    """Platt scaling: new log-odds are ``slope * old + intercept``.

    Two labels have one intercept, for the positive one. More have one each.
    """

    slope: float
    intercept: float | list[float]

    def apply(self, scores: ArrayLike) -> Floats:
        return np.asarray(expit(self.slope * log_odds(scores) + self.intercept))

    def apply_to(self, model: Model) -> Model:
        """Return the rescaled model, under the old one's manifest. It explains as before."""
        each = self.intercept if isinstance(self.intercept, list) else [0.0, self.intercept]
        return replace(model, predictor=model.predictor.rescaled(self.slope, each))


def log_odds(scores: ArrayLike) -> Floats:
    return np.asarray(logit(np.clip(np.asarray(scores, np.float64), SUREST, 1 - SUREST)))


def fit_platt(
    truth: ArrayLike, scores: ArrayLike, weights: ArrayLike | None = None, one_vs_rest: bool = False
) -> Platt:
    """Fit to unrounded scores for unseen rows: the positive label's, or a column for each label.

    ``one_vs_rest`` columns are sigmoids that are yet to be normalised, and not a softmax.
    """
    codes, given = np.asarray(truth, np.int64), np.asarray(scores, np.float64)
    count = 1 if given.ndim == 1 else given.shape[1]
    margins = log_odds(given) if count == 1 or one_vs_rest else np.log(given.clip(SUREST))
    targets = np.eye(max(count, 2))[codes]
    if count == 1:
        # Platt's targets stop short of 0 and 1, so that separable data give a finite slope.
        targets += (1 - 2 * targets) / (targets.sum(axis=0)[codes, None] + 2)
    if weights is not None:
        targets *= np.asarray(weights, np.float64)[:, None]

    def rescaled(values: Floats) -> Any:
        fitted = np.exp(values[0]) * margins + values[1:]
        if count == 1:
            return np.column_stack([np.zeros(len(fitted)), fitted])
        return log_expit(fitted) if one_vs_rest else fitted

    limits = [_LOG_SLOPES, *[(-np.inf, np.inf)] * count]
    pull = [_PULL, *[_PULL * (count > 1)] * count]
    log_slope, *rest = fit_softmax(rescaled, targets, np.zeros(1 + count), limits, pull).round(6)
    intercepts = [float(each) for each in rest]
    return Platt(round(math.exp(log_slope), 6), intercepts if count > 1 else intercepts[0])


def fit_platt_for(model: Model, truth: ArrayLike, scores: Floats) -> Platt:
    """Fit to the ``raw_scores`` that this model, or ones like it, gave to unseen examples."""
    if len(model.manifest.labels) == 2:
        return fit_platt(truth, scores[:, -1])
    one_vs_rest = isinstance(model.predictor, TweetPredictor) and model.predictor.one_vs_rest
    return fit_platt(truth, scores, one_vs_rest=one_vs_rest)


def raw_scores(model: Model, samples: Sequence[Any]) -> Floats:
    """Return unrounded scores. One-vs-rest labels each have their own, yet to be normalised."""
    if model.manifest.unit != "tweet":
        return np.asarray(model.pipeline.predict_proba(samples), np.float64)
    member, count = model.as_member(0, 0), len(samples)
    matrix = np.empty((count, model.manifest.width))
    scores = ChunkScores(np.zeros(count, np.int8), np.zeros(count), matrix, None)
    member.predictor.group_scorer([member])(TextChunk(samples), scores)
    return matrix


def best_f1_threshold(truth: ArrayLike, scores: ArrayLike) -> float:
    """Return the middle one of the thresholds that give about the best F1."""
    curve = by_threshold(truth, np.round(np.asarray(scores), PLACES), np.arange(1, _TICKS) / _TICKS)
    good = curve.thresholds[curve.f1 >= curve.f1.max() - _AS_GOOD]
    return float(good[len(good) // 2])


def expected_f1_threshold(scores: Floats) -> float:
    """Return the threshold with the best F1 if the scores are true probabilities.

    It is half of that F1, and no one label's luck can move it.
    """
    hits = np.sort(scores)[::-1].cumsum()
    return float((hits / (np.arange(1, len(hits) + 1) + hits[-1])).max())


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
