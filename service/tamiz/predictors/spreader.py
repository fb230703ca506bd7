"""Judges whether an author spreads hate, by how much of the timeline is itself abusive.

It reads the tweet models' scores and no words, so topics, parties and flags can't sway it.
"""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tamiz.predictors.timeline import MAX_EVIDENCE, Stretch, Verdict

ATTRIBUTES = ("hateful", "aggressive")
OBSERVATION = np.dtype([("index", np.int64), ("wording", np.int64), ("scores", np.float64, 2)])


@dataclass(frozen=True, eq=False)
class SpreaderPredictor:
    """Logistic regression on the log of each attribute's rate in the timeline.

    A tweet adds to a rate what its score has over ``floor``, so harmless tweets add nothing.
    Every timeline starts with ``prior_tweets`` harmless ones, so a short one needs a higher share.
    An author with fewer than ``min_abusive`` tweets that reach ``thresholds`` scores ``ceiling``
    at most, which is under any flag.
    """

    weights: NDArray[np.float64]
    bias: float
    thresholds: NDArray[np.float64]
    floor: float
    base_rate: float
    prior_tweets: float
    min_tweets: int
    min_abusive: int

    def rescaled(self, slope: float, intercept: float) -> "SpreaderPredictor":
        """Return the model whose log-odds are ``slope * ours + intercept``."""
        return replace(self, weights=self.weights * slope, bias=self.bias * slope + intercept)

    def observe(self, stretch: Stretch) -> NDArray[Any]:
        scores = np.column_stack([stretch.scores[name] for name in ATTRIBUTES])
        kept = np.flatnonzero(scores.max(axis=1) > self.floor)
        observations = np.empty(len(kept), OBSERVATION)
        observations["index"], observations["scores"] = stretch.indexes[kept], scores[kept]
        # Sums wrap, and their differences still tell wordings apart.
        sums = np.concatenate([[0], stretch.tokens.words["key"].cumsum()])
        observations["wording"] = np.diff(sums[stretch.tokens.bounds])[kept]
        return observations

    def log_rates(self, observations: NDArray[Any], tweet_count: int) -> NDArray[np.float64]:
        excess = (observations["scores"] - self.floor).clip(0) / (1 - self.floor)
        rates: NDArray[np.float64] = excess.sum(axis=0) / (tweet_count + self.prior_tweets)
        return np.log(rates + self.base_rate)

    def decide(self, observations: NDArray[Any], tweet_count: int) -> Verdict:
        log_odds = self.log_rates(observations, tweet_count) @ self.weights + self.bias
        score = 1 / (1 + np.exp(-log_odds))
        abusive = observations[(observations["scores"] >= self.thresholds).any(axis=1)]
        strengths = abusive["scores"].max(axis=1)
        evidence = [
            {"index": int(abusive["index"][i]), "score": float(strengths[i])}
            for i in np.argsort(-strengths, kind="stable")[:MAX_EVIDENCE]
        ]
        reason = None
        if tweet_count < self.min_tweets:
            reason = "too_few_tweets"
        elif len(abusive) < self.min_abusive and score >= 0.5:
            reason = "weak_evidence"
        return Verdict(np.array([1 - score, score]), reason, evidence)
