"""Fits a correction to a two-stage model: logistic regression, with that model as its offset.

The correction has weights for the n-grams of the labelled texts, for the other attributes' word
weights and for the encoder's columns. Each has a Gaussian prior at 0, so a few labels change
little and many change more. Both modes share the first two, and their losses are averaged.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.optimize import brentq, minimize
from scipy.special import expit

from tamiz.models.logit import logit
from tamiz.models.predictor import Floats
from tamiz.models.tweet.adapted import AdaptedPredictor
from tamiz.models.tweet.passages import MAX_PASSAGE, PassagePredictor, WeightTable, place
from tamiz.models.tweet.two_stage import TwoStagePredictor
from tamiz.text import Tokens, features

# The priors' standard deviations, in log-odds, chosen on the shipped models' development texts.
_NGRAM, _ATTRIBUTE, _COLUMN, _INTERCEPT = 0.12, 0.05, 0.07, 3.0
# A word or pair on whose texts the model errs by this many standard errors, and by this much on
# average, is the site's own, such as a nickname or a brand. Its prior widens to ``_OWN_WORD``.
_SURPRISE, _MEAN_ERROR, _OWN_WORD = (2.5, 3.5), 0.3, 1.5
_MIN_TEXTS = 2


@dataclass(frozen=True)
class LabelledTexts:
    """``encoded`` has the encoder's log-odds, with a row of NaN where it skipped a text."""

    tokens: Tokens
    encoded: Floats
    targets: NDArray[np.int64]
    weights: Floats

    def select(self, chosen: NDArray[np.bool_]) -> "LabelledTexts":
        tokens, encoded = self.tokens.select(chosen), self.encoded[chosen]
        return LabelledTexts(tokens, encoded, self.targets[chosen], self.weights[chosen])


def fit_correction(
    model: TwoStagePredictor,
    others: Sequence[PassagePredictor],
    texts: LabelledTexts,
    prior_scale: float = 1.0,
) -> AdaptedPredictor:
    """Correct a model. Of the ``others``, those that have the same features may be mixed in."""
    original, was_read = model.passages, ~np.isnan(texts.encoded[:, 0])
    attributes = [original, *(p for p in others if np.array_equal(p.checks, original.checks))]
    fast, sums = _passage_sums(attributes, texts.tokens)
    offsets = logit(np.append(fast, model.combine(fast, texts.encoded)))
    centre = texts.encoded[was_read].sum(axis=0) / max(was_read.sum(), 1)
    columns = np.nan_to_num(texts.encoded - centre)

    # The rows are the texts in the fast mode, and then in the accurate one.
    ones, targets = np.ones((len(fast), 1)), np.tile(texts.targets, 2)
    weights, sums = np.tile(texts.weights, 2) / 2, sums - sums.mean(axis=0)
    dense = np.block([[sums, 0 * columns, ones, 0 * ones], [sums, columns, 0 * ones, ones]])
    sizes = [len(attributes), len(centre), 2]
    priors = np.repeat([_ATTRIBUTE * prior_scale, _COLUMN * prior_scale, _INTERCEPT], sizes)
    expected = expit(offsets + dense @ _regress(dense, priors, offsets, targets, weights))
    keys, counts = _count_ngrams(texts.tokens)
    counts = sparse.vstack([counts, counts], "csr")
    priors = np.append(
        priors, prior_scale * _ngram_priors(keys, counts, expected, targets, weights)
    )
    found = _regress(sparse.hstack([dense, counts], "csr"), priors, offsets, targets, weights)
    shares, blend, _, ngrams = np.split(found, np.cumsum(sizes))

    corrected = _with_ngrams(_mixed(attributes, shares), keys, ngrams)
    shift = fit_intercept(corrected.predict(texts.tokens)[:, 0], texts)
    first, second, constants = model.weights.T
    adapted = AdaptedPredictor(
        original,
        0,
        np.array([[1, 0, constants[0]], [1, 1, constants[1] - blend @ centre]]),
        corrected.rescaled(1.0, shift),
        first - 1,
        blend + second[1] * np.eye(len(blend))[model.column],
    )
    return adapted.rescaled(1.0, fit_intercept(adapted.predict(texts.tokens, texts.encoded), texts))


def fit_intercept(scores: Floats, texts: LabelledTexts) -> float:
    """Return what the log-odds must gain for the mean score to be the share of positives."""
    log_odds = logit(scores)
    return float(brentq(lambda b: texts.weights @ (expit(log_odds + b) - texts.targets), -99, 99))


def _passage_sums(attributes: Sequence[PassagePredictor], tokens: Tokens) -> tuple[Floats, Floats]:
    """Return the first one's scores, and what each one's weights add up to over its passages."""
    count = len(attributes)
    scores, every = np.empty((len(tokens), count)), np.ones(len(tokens), bool)
    weighed = WeightTable(attributes).weigh(tokens, every, scores, np.arange(count))
    totals = np.vstack([np.zeros(count), weighed.weights[:, :count].cumsum(axis=0)])
    first, end = weighed.passages[:, 0].T
    return scores[:, 0], (totals[end] - totals[first]) * [each.step[0] for each in attributes]


def _count_ngrams(tokens: Tokens) -> tuple[features.Keys, Any]:
    """Return the features that several texts have, and a matrix of their counts in each.

    They are counted over the whole text: its passage so far may lack the word that matters.
    """
    every, bounds = features.list_features(tokens)
    keys, columns = np.unique(every, return_inverse=True)
    shape = (len(tokens), len(keys))
    counts = sparse.csr_array((np.ones(len(every)), columns, bounds[tokens.bounds]), shape)
    counts.sum_duplicates()
    common = np.bincount(counts.indices, minlength=len(keys)) >= _MIN_TEXTS
    # Only a part of a long text will count toward its score.
    damping = np.sqrt(MAX_PASSAGE / np.diff(tokens.bounds).clip(MAX_PASSAGE))
    return keys[common], sparse.diags_array(damping) @ counts[:, common]


def _ngram_priors(
    keys: features.Keys, counts: Any, expected: Floats, targets: NDArray[Any], weights: Floats
) -> Floats:
    """Widen the priors of the words that a score test picks out."""
    present = (counts > 0).T
    error = present @ (weights * (targets - expected))
    variance = present @ (weights * expected * (1 - expected)) + 0.5
    is_word = np.isin(keys & features.FAMILY_MASK, [features.WORD, features.BIGRAM])
    is_word &= np.abs(error) >= _MEAN_ERROR * (present @ weights)
    surprise = is_word * np.abs(error) / np.sqrt(variance)
    return np.asarray(np.interp(surprise, _SURPRISE, (_NGRAM, _OWN_WORD)))


def _regress(
    terms: Any, priors: Floats, offsets: Floats, targets: NDArray[Any], weights: Floats
) -> Floats:
    """Return the likeliest coefficients, given the standard deviations of their priors."""

    def loss(values: Floats) -> tuple[float, Floats]:
        log_odds = offsets + terms @ (values * priors)
        total = weights @ (np.logaddexp(0, log_odds) - targets * log_odds) + values @ values / 2
        return total, (weights * (expit(log_odds) - targets)) @ terms * priors + values

    found = minimize(loss, np.zeros(len(priors)), jac=True, method="L-BFGS-B", tol=1e-6)
    coefficients: Floats = found.x * priors
    return coefficients


def _mixed(attributes: Sequence[PassagePredictor], shares: Floats) -> PassagePredictor:
    """Add to the first one's word weights a share of each one's."""
    own = attributes[0]
    added = sum(p.weights * (p.step * share) for p, share in zip(attributes, shares, strict=True))
    return replace(own, weights=(own.weights + added / own.step).round().astype(np.int16))


def _with_ngrams(model: PassagePredictor, keys: features.Keys, added: Floats) -> PassagePredictor:
    """Add to some features' weights. Where two need one row of the table, the heavier has it."""
    rows, checks = place.py_func(keys, len(model.checks))  # type: ignore[attr-defined]
    is_known, present = model.checks[rows] == checks, model.weights[rows, 0]
    steps = (added / model.step).round() + is_known * present
    chosen = np.flatnonzero(is_known | (np.abs(steps) > np.abs(present)))
    chosen = chosen[np.argsort(-np.abs(steps[chosen]), kind="stable")]
    chosen = chosen[np.unique(rows[chosen], return_index=True)[1]]
    new = replace(model, checks=model.checks.copy(), weights=model.weights.copy())
    new.checks[rows[chosen]], new.weights[rows[chosen], 0] = checks[chosen], steps[chosen]
    return new
