"""The general author model: a linear model of the words and word pairs that a timeline uses.

A term counts once however often it is used, so repetition can't raise a score.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tamiz.kernels import inlined, kernel
from tamiz.models.author.base import FEW_TWEETS, AuthorPredictor, TimelineChunk, Verdict
from tamiz.results import MAX_EVIDENCE, Evidence
from tamiz.text.hashing import build_table, lookup, mix
from tamiz.text.words import Words

# With fewer known terms than a few tweets hold, no score can be trusted.
MIN_TERMS = 12


class Projection(NamedTuple):
    """How near a timeline is to each label, and what each of its tweets adds to that."""

    nearness: NDArray[np.float64]
    norm: float
    term_count: int
    indexes: NDArray[np.int64]
    by_tweet: NDArray[np.float64]


@dataclass(frozen=True, eq=False)
class TimelinePredictor(AuthorPredictor):
    """A timeline is the vector of its terms' ``salience``, scaled to length one.

    Its nearness to a label is the product with ``step * weights[:, label]``. Its size is its
    norm as a share of ``max_norm``, at most 1. The log-odds are
    ``bias + nearness * sharpness * size ** growth``. A label is given if ``nearness * sqrt(size)``
    reaches ``floor`` and its probability ``confidence``.
    """

    keys: NDArray[np.int64]
    salience: NDArray[np.float32]
    weights: NDArray[np.int8]
    step: float
    bias: NDArray[np.float64]
    reads_retweets: bool
    sharpness: float = 1.0
    growth: float = 0.0
    max_norm: float = 1.0
    floor: float = -np.inf
    confidence: float = 0.0

    @cached_property
    def _table(self) -> NDArray[np.int64]:
        return build_table(self.keys, np.arange(1, len(self.keys) + 1))

    @cached_property
    def seen(self) -> NDArray[np.bool_]:
        """Which labels it had authors of."""
        return np.asarray(self.weights.any(axis=0))

    def rescaled(self, slope: float, intercepts: ArrayLike) -> Self:
        return replace(
            self, sharpness=self.sharpness * slope, bias=self.bias * slope + np.asarray(intercepts)
        )

    def observe(self, chunk: TimelineChunk) -> NDArray[np.int32]:
        """Return a row (term, tweet index) for the first use of each known term."""
        tokens = chunk.tokens
        uses = _first_uses(
            tokens.words, tokens.bounds, tokens.retweets, self.reads_retweets, chunk.indexes,
            self._table, len(self.keys),
        )  # fmt: skip
        if chunk.seen_terms is not None:
            seen = chunk.seen_terms.setdefault(self, np.zeros(len(self.keys), np.bool_))
            uses = uses[~seen[uses[:, 0]]]
            seen[uses[:, 0]] = True
        return uses

    def project(self, observations: NDArray[np.int32]) -> Projection:
        return Projection(*_add_up(observations, self.salience, self.weights, self.step))

    def slope(self, projection: Projection) -> float:
        """Return the log-odds that a unit of nearness is worth in this timeline."""
        return float(self.sharpness * self._size(projection) ** self.growth)

    def stands_out(self, projection: Projection, label: int) -> bool:
        # The fewer the words, the nearer chance alone can bring them.
        lead = projection.nearness[label] * self._size(projection) ** 0.5
        return projection.term_count >= MIN_TERMS and bool(lead >= self.floor)

    def _size(self, projection: Projection) -> float:
        return min(projection.norm / self.max_norm, 1.0)

    def evidence(self, projection: Projection, label: int) -> list[Evidence]:
        """Return the tweets that speak most for a label. A score is that tweet's share of it."""
        support = np.maximum(projection.by_tweet[:, label], 0.0)
        best = np.argsort(-support)[:MAX_EVIDENCE]
        total = support.sum()
        return [
            {"index": index, "score": round(float(part / total), 4)}
            for index, part in zip(projection.indexes[best].tolist(), support[best], strict=True)
            if part
        ]

    def decide(self, observations: NDArray[np.int32], tweet_count: int) -> Verdict:
        projection = self.project(observations)
        probabilities = softmax(self.bias + self.slope(projection) * projection.nearness)
        label = int(probabilities.argmax())
        if projection.term_count < MIN_TERMS:
            return Verdict(probabilities, abstention(tweet_count))
        if probabilities[label] < self.confidence or not self.stands_out(projection, label):
            return Verdict(probabilities, "weak_evidence")
        return Verdict(probabilities, None, self.evidence(projection, label))


@kernel
def softmax(log_odds: NDArray[np.float64]) -> NDArray[np.float64]:
    odds: NDArray[np.float64] = np.exp(log_odds - log_odds.max())
    odds /= odds.sum()
    return odds


def abstention(tweet_count: int) -> str:
    """Return the reason for finding nothing in a timeline of this length."""
    return "too_few_tweets" if tweet_count < FEW_TWEETS else "weak_evidence"


@inlined
def _term(words: Words, i: int, paired: int) -> int:
    """Return the key of word ``i``, or of that word after the one before it."""
    return mix(words[i - 1]["key"], words[i]["key"]) if paired else words[i]["key"]


@kernel
def term_keys(
    words: Words, bounds: NDArray[np.int64], skipped: NDArray[np.bool_]
) -> tuple[NDArray[np.int64], NDArray[np.bool_]]:
    """Return the key of every term in some tweets, and whether it is a pair of words."""
    keys, pairs, count = np.empty(2 * len(words), np.int64), np.empty(2 * len(words), np.bool_), 0
    for tweet in np.flatnonzero(~skipped):
        for i in range(bounds[tweet], bounds[tweet + 1]):
            for paired in range(1 + (i > bounds[tweet])):
                keys[count], pairs[count] = _term(words, i, paired), paired
                count += 1
    return keys[:count], pairs[:count]


@kernel
def _no_terms(term_count: int) -> NDArray[np.uint8]:
    """Return a bit for each term. To clear a byte for each takes longer than to read a tweet."""
    return np.zeros(term_count // 8 + 1, np.uint8)


@inlined
def _is_new(seen: NDArray[np.uint8], term: int) -> bool:
    """Set a term's bit, and tell whether it was clear."""
    before = seen[term >> 3]
    seen[term >> 3] |= 1 << (term & 7)
    return bool(seen[term >> 3] != before)


@kernel
def _first_uses(
    words: Words,
    bounds: NDArray[np.int64],
    retweets: NDArray[np.bool_],
    reads_retweets: bool,
    indexes: NDArray[np.int64],
    table: NDArray[np.int64],
    term_count: int,
) -> NDArray[np.int32]:
    uses, count = np.empty((2 * len(words) + 1, 2), np.int32), 0
    seen = _no_terms(term_count + 1)
    _is_new(seen, 0)
    for tweet in range(len(retweets)):
        if retweets[tweet] and not reads_retweets:
            continue
        for i in range(bounds[tweet], bounds[tweet + 1]):
            for paired in range(1 + (i > bounds[tweet])):
                number = lookup(table, _term(words, i, paired))
                uses[count, 0], uses[count, 1] = number - 1, indexes[tweet]
                count += _is_new(seen, number)
    return uses[:count].copy()


@kernel
def _add_up(
    uses: NDArray[np.int32], salience: NDArray[np.float32], weights: NDArray[np.int8], step: float
) -> tuple[NDArray[np.float64], float, int, NDArray[np.int64], NDArray[np.float64]]:
    """Add up the weights of the distinct terms, by the tweet that used each first and in all."""
    tweet_count = 0
    for row in range(len(uses)):
        tweet_count += row == 0 or uses[row, 1] != uses[row - 1, 1]
    indexes, by_tweet = np.empty(tweet_count, np.int64), np.zeros((tweet_count, weights.shape[1]))
    sums, seen = np.zeros(weights.shape[1]), _no_terms(len(salience))
    tweet, squares, count = -1, 0.0, 0
    for row in range(len(uses)):
        term = uses[row, 0]
        tweet += row == 0 or uses[row, 1] != uses[row - 1, 1]
        indexes[tweet] = uses[row, 1]
        if not _is_new(seen, term):
            continue
        count += 1
        value = np.float64(salience[term])
        squares += value * value
        for label in range(weights.shape[1]):
            by_tweet[tweet, label] += value * weights[term, label]
            sums[label] += value * weights[term, label]
    norm = np.sqrt(squares)
    scale = step / norm if norm else 0.0
    return sums * scale, norm, count, indexes, by_tweet * scale
