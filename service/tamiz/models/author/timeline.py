"""The general author model: a linear model of the words and word pairs that a timeline uses.

A term counts once however often it is used, so repetition can't raise a score.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tamiz.kernels import inlined, kernel
from tamiz.models.author.base import FEW_TWEETS, BatchPredictor, TimelineChunk, Verdict
from tamiz.models.author.rows import AUTHOR, end_of, join_rows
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


class Projections(NamedTuple):
    """The same for several authors. Author ``i`` has the tweets from ``bounds[i]`` on."""

    nearness: NDArray[np.float64]
    norms: NDArray[np.float64]
    term_counts: NDArray[np.int64]
    indexes: NDArray[np.int64]
    by_tweet: NDArray[np.float64]
    bounds: NDArray[np.int64]

    def of(self, author: int) -> Projection:
        own = slice(self.bounds.item(author), self.bounds.item(author + 1))
        norm, term_count = self.norms.item(author), self.term_counts.item(author)
        return Projection(
            self.nearness[author], norm, term_count, self.indexes[own], self.by_tweet[own]
        )


@dataclass(frozen=True, eq=False)
class TimelinePredictor(BatchPredictor):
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
        """Return a row (term, tweet index, author) for an author's first use of each known term."""
        tokens = chunk.tokens
        uses = _first_uses(
            tokens.words, tokens.bounds, tokens.retweets, self.reads_retweets, chunk.indexes,
            chunk.bounds, self._table, len(self.keys),
        )  # fmt: skip
        if chunk.seen_terms is not None:
            seen = chunk.seen_terms.setdefault(self, np.zeros(len(self.keys), np.bool_))
            uses = uses[~seen[uses[:, 0]]]
            seen[uses[:, 0]] = True
        return uses

    def project(self, observations: NDArray[np.int32]) -> Projection:
        return self.project_each(observations, 1).of(0)

    def project_each(self, observations: NDArray[np.int32], author_count: int) -> Projections:
        return Projections(
            *_add_up(observations, author_count, self.salience, self.weights, self.step)
        )

    def slope(self, norm: float) -> float:
        """Return the log-odds that a unit of nearness is worth in a timeline of this norm."""
        return float(self.sharpness * self._size(norm) ** self.growth)

    def log_odds(self, projections: Projections) -> NDArray[np.float64]:
        """Return each author's log-odds, before the bias."""
        slopes = np.array([*map(self.slope, projections.norms.tolist())])
        log_odds: NDArray[np.float64] = slopes[:, None] * projections.nearness
        return log_odds

    def stands_out(self, projection: Projection, label: int) -> bool:
        # The fewer the words, the nearer chance alone can bring them.
        lead = projection.nearness.item(label) * self._size(projection.norm) ** 0.5
        return projection.term_count >= MIN_TERMS and bool(lead >= self.floor)

    def _size(self, norm: float) -> float:
        return min(norm / self.max_norm, 1.0)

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

    def decide_each(
        self, observations: Sequence[NDArray[np.int32]], tweet_counts: Sequence[int]
    ) -> list[Verdict]:
        count = len(tweet_counts)
        projections = self.project_each(join_rows(observations, count), count)
        probabilities = softmax(self.bias + self.log_odds(projections))
        return [*map(self._verdict, map(projections.of, range(count)), probabilities, tweet_counts)]

    def _verdict(
        self, projection: Projection, probabilities: NDArray[np.float64], tweet_count: int
    ) -> Verdict:
        label = int(probabilities.argmax())
        if projection.term_count < MIN_TERMS:
            return Verdict(probabilities, abstention(tweet_count))
        if probabilities[label] < self.confidence or not self.stands_out(projection, label):
            return Verdict(probabilities, "weak_evidence")
        return Verdict(probabilities, None, self.evidence(projection, label))


@kernel
def softmax(log_odds: NDArray[np.float64]) -> NDArray[np.float64]:
    """Return the probabilities of each row."""
    row_count, label_count = log_odds.shape
    odds = np.empty((row_count, label_count))
    for row in range(row_count):
        highest, total = max(log_odds[row]), 0.0
        for label in range(label_count):
            odds[row, label] = np.exp(log_odds[row, label] - highest)
            total += odds[row, label]
        for label in range(label_count):
            odds[row, label] /= total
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
    author_bounds: NDArray[np.int64],
    table: NDArray[np.int64],
    term_count: int,
) -> NDArray[np.int32]:
    uses, count = np.empty((2 * len(words) + 1, 3), np.int32), 0
    seen = _no_terms(term_count + 1)
    for author in range(len(author_bounds) - 1):
        first = count
        _is_new(seen, 0)
        for tweet in range(author_bounds[author], author_bounds[author + 1]):
            if retweets[tweet] and not reads_retweets:
                continue
            for i in range(bounds[tweet], bounds[tweet + 1]):
                for paired in range(1 + (i > bounds[tweet])):
                    number = lookup(table, _term(words, i, paired))
                    uses[count, 0], uses[count, 1] = number - 1, indexes[tweet]
                    count += _is_new(seen, number)
        for row in range(first, count):
            uses[row, AUTHOR], seen[(uses[row, 0] + 1) >> 3] = author, 0
    return uses[:count].copy()


@inlined
def _opens_tweet(uses: NDArray[np.int32], row: int) -> bool:
    return bool(
        row == 0 or uses[row, 1] != uses[row - 1, 1] or uses[row, AUTHOR] != uses[row - 1, AUTHOR]
    )


@kernel
def _add_up(
    uses: NDArray[np.int32],
    author_count: int,
    salience: NDArray[np.float32],
    weights: NDArray[np.int8],
    step: float,
) -> tuple[NDArray[Any], ...]:
    """Add up the weights of each author's distinct terms, by the tweet that used each first and
    in all. Return the fields of ``Projections``.
    """
    tweet_count, label_count = 0, weights.shape[1]
    for row in range(len(uses)):
        tweet_count += _opens_tweet(uses, row)
    indexes, by_tweet = np.zeros(tweet_count, np.int64), np.zeros((tweet_count, label_count))
    sums, norms = np.zeros((author_count, label_count)), np.zeros(author_count)
    counts, bounds = np.zeros(author_count, np.int64), np.zeros(author_count + 1, np.int64)
    seen, tweet, end = _no_terms(len(salience)), -1, 0
    for author in range(author_count):
        start, end, squares = end, end_of(uses[:, AUTHOR], author, end), 0.0
        for row in range(start, end):
            term = uses[row, 0]
            tweet += _opens_tweet(uses, row)
            indexes[tweet] = uses[row, 1]
            if not _is_new(seen, term):
                continue
            counts[author] += 1
            value = np.float64(salience[term])
            squares += value * value
            for label in range(label_count):
                by_tweet[tweet, label] += value * weights[term, label]
                sums[author, label] += value * weights[term, label]
        for row in range(start, end):
            seen[uses[row, 0] >> 3] = 0
        norms[author], bounds[author + 1] = np.sqrt(squares), tweet + 1
        scale = step / norms[author] if squares else 0.0
        for label in range(label_count):
            sums[author, label] *= scale
            for own in range(bounds[author], tweet + 1):
                by_tweet[own, label] *= scale
    return sums, norms, counts, indexes, by_tweet, bounds
