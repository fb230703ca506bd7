"""Judges whether an author attacks people for who they are, again and again.

A flag needs several tweets against a group, which are its evidence. Of authors who have them, it
weighs the tweet models' scores and the words that have a class in the lexicon. Names, parties,
flags and identity terms are not among those words, so they can't sway it. Everything is a rate per
tweet, so a longer timeline of the same kind gets the same score.
"""

from bisect import bisect
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby
from math import log, log1p
from operator import add
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tamiz.kernels import kernel
from tamiz.models.author.base import AuthorPredictor, TimelineChunk, Verdict
from tamiz.models.predictor import Floats
from tamiz.results import MAX_EVIDENCE
from tamiz.text import Tokens, classes
from tamiz.text.hashing import build_table, lookup
from tamiz.text.words import Words

ATTRIBUTES = ("hateful", "aggressive")
READ_CLASSES = np.zeros(256, bool)
READ_CLASSES[classes.RUDE_FIRST : classes.HOSTILE_END] = True
READ_CLASSES[classes.IDENTITY_END : len(classes.NAMES)] = True
READ_CLASSES[classes.NAMES.index("role")] = False
# An attack on who someone is names a group, or uses a slur for it.
_NAMES_GROUP = np.isin(classes.NAMES, ["slur", "sexist_slur"])
_NAMES_GROUP[classes.HOSTILE_END : classes.IDENTITY_END] = True

# A score adds to the rate of abuse what it has over this floor, so harmless tweets add nothing.
_FLOOR = 0.2
_BASE_RATE = 0.005
# Where a model is not ``hateful_only``, a tweet is abusive from this score of either attribute.
_ABUSIVE = 0.5
# A shorter timeline is read as if it went on with harmless tweets in the usual words.
_ENOUGH, _ENOUGH_FOR_BLATANT = 100, 30
_BLATANT_SLOPE = 3.0
# That reading can't clear an author who has this share of abusive tweets.
_DOUBTFUL_SHARE = 0.1
# Dividing by the root of a term's usual rate, plus this, gives all terms a like spread.
_RARE = 0.002
# The highest log-odds with no abusive tweet, and what each one adds, while they are too few.
_CEILING, _CEILING_STEP = -3.0, 1.2


class _Abusive(NamedTuple):
    """An abusive tweet. Unless it ``is_sure``, it is only suspect."""

    score: float
    place: int
    wording: int
    is_sure: bool


class _Tally(NamedTuple):
    """``certainty`` adds up how far the hateful tweets' scores are from 0.5 toward 1."""

    terms: NDArray[np.float32]
    excess: Floats
    abusive: int
    hateful: int
    certainty: float
    strongest: list[_Abusive]


@dataclass(frozen=True, eq=False)
class SpreaderPredictor(AuthorPredictor):
    """Logistic regression on the log rates of abuse, and on the rates of ``terms``.

    A term is a word class's number or a word's key, and ``usual`` is its rate in training.
    Whatever their words, an author reaches even odds when ``blatant_share`` of their tweets are
    hateful. A flag needs ``min_abusive`` different abusive tweets, and ``min_share`` of them all.

    With ``hateful_only``, an abusive tweet names a group, has a slur or has one of ``targets``, and
    is flagged hateful or reaches ``suspect_score``. One in ``min_abusive`` of them must be flagged,
    and ``hate_gain`` weighs the log rate of those. Without it, as in models of format 1, any
    hateful or aggressive tweet is abusive.
    """

    terms: NDArray[np.int64]
    usual: NDArray[np.float16]
    weights: NDArray[np.float16]
    bias: float
    blatant_share: float
    min_tweets: int
    min_abusive: int
    min_share: float
    slope: float = 1.0
    intercept: float = 0.0
    hateful_only: bool = False
    suspect_score: float = np.inf
    hate_gain: float = 0.0
    targets: tuple[int, ...] = ()

    def rescaled(self, slope: float, intercepts: ArrayLike) -> Self:
        intercept = self.intercept * slope + float(np.ravel(intercepts)[-1])
        return replace(self, slope=self.slope * slope, intercept=intercept)

    @property
    def tweets_needed(self) -> list[int]:
        return sorted({self.min_tweets, _ENOUGH})

    @cached_property
    def _places(self) -> NDArray[np.int64]:
        return build_table(self.terms, np.arange(1, len(self.terms) + 1))

    @cached_property
    def _targets(self) -> frozenset[int]:
        return frozenset(self.targets)

    @cached_property
    def _widened(self) -> tuple[Floats, Floats, Floats]:
        """Each term's usual rate and spread, and the weights: sums in 16 bits are slow."""
        usual = self.usual.astype(float)
        return usual, np.sqrt(usual + _RARE), self.weights.astype(float)

    def observe(self, chunk: TimelineChunk) -> NDArray[Any]:
        """Return a row for each author."""
        scores, tokens = np.array([chunk.scores[name] for name in ATTRIBUTES]), chunk.tokens
        counts, excess = _count(
            tokens.words, tokens.bounds, chunk.bounds, READ_CLASSES, self._places, len(self.terms),
            scores,
        )  # fmt: skip
        if self.hateful_only:
            strengths, is_hateful = scores[0], chunk.flags["hateful"]
            suspects = (is_hateful | (strengths >= self.suspect_score)).nonzero()[0].tolist()
            abusive = [i for i in suspects if self._names_group(tokens, i)]
        else:
            strengths, is_hateful = scores.max(axis=0), scores[0] >= _ABUSIVE
            abusive = (strengths >= _ABUSIVE).nonzero()[0].tolist()
        rows = np.empty(len(counts), object)
        for author in range(len(rows)):
            rows[author] = _Tally(counts[author], excess[author], 0, 0, 0.0, [])
        keys, bounds = tokens.words["key"], tokens.bounds
        for author, [*own] in groupby(abusive, lambda i: bisect(chunk.starts, i) - 1):
            found = [
                _Abusive(
                    strengths.item(i),
                    chunk.indexes.item(i),
                    # The sum of a tweet's keys tells its wording from others.
                    keys[bounds[i] : bounds[i + 1]].sum(),
                    is_hateful.item(i) or not self.hateful_only,
                )
                for i in own
            ]
            hateful = [scores.item(0, i) for i in own if is_hateful[i]]
            certainty = sum(max(2 * score - 1, 0) for score in hateful)
            rows[author] = _Tally(
                counts[author], excess[author], len(own), len(hateful), certainty, _strongest(found)
            )
        return rows

    def observe_each(self, chunk: TimelineChunk) -> NDArray[Any]:
        return self.observe(chunk)[:, None]

    def _names_group(self, tokens: Tokens, tweet: int) -> bool:
        """The hateful model's other flags are mostly plain insults."""
        words = tokens.words[tokens.bounds[tweet] : tokens.bounds[tweet + 1]]
        is_target = self._targets.intersection(words["key"].tolist())
        return bool(is_target or _NAMES_GROUP[words["word_class"]].any())

    def features(self, observations: NDArray[Any], tweet_count: int) -> Floats:
        return self._features(_joined(observations), tweet_count)

    def _features(self, tally: _Tally, tweet_count: int) -> Floats:
        usual, spread, _ = self._widened
        return _features(tally.terms, tally.excess, usual, spread, tweet_count)

    def decide(self, observations: NDArray[Any], tweet_count: int) -> Verdict:
        _, _, abusive, hateful, certainty, strongest = tally = _joined(observations)
        log_odds = float(self._features(tally, tweet_count).dot(self._widened[-1])) + self.bias
        log_odds += self.hate_gain * log1p(_ENOUGH * certainty / max(tweet_count, _ENOUGH))
        if share := hateful / max(tweet_count, _ENOUGH_FOR_BLATANT):
            log_odds = max(log_odds, _BLATANT_SLOPE * log(share / self.blatant_share))
        # Suspect tweets only back up hateful ones, and count for nothing without them.
        if self.hateful_only:
            abusive = min(abusive, self.min_abusive * hateful)
        if abusive < self.min_abusive:
            log_odds = min(log_odds, _CEILING + _CEILING_STEP * abusive)
        score = 1 / (1 + float(np.exp(-self.slope * log_odds - self.intercept)))
        enough = len(strongest) >= self.min_abusive and abusive >= self.min_abusive
        shown = strongest[: self.min_abusive * enough]
        shown += [tweet for tweet in strongest[len(shown) :] if tweet.is_sure]
        return Verdict(
            np.array([1 - score, score]),
            "too_few_tweets" if tweet_count < self.min_tweets else None,
            [{"index": tweet.place, "score": tweet.score} for tweet in shown],
            can_flag=enough and abusive >= self.min_share * tweet_count,
            can_clear=tweet_count >= _ENOUGH or abusive < _DOUBTFUL_SHARE * tweet_count,
        )


def terms_of(chunk: TimelineChunk) -> NDArray[np.int64]:
    """Return the class and the key of each word that the model may read."""
    return _terms(chunk.tokens.words, READ_CLASSES)


@kernel
def _terms(words: Words, read: NDArray[np.bool_]) -> NDArray[np.int64]:
    terms, count = np.empty(2 * len(words), np.int64), 0
    for word in words:
        terms[count], terms[count + 1] = word["word_class"], word["key"]
        count += 2 * read[word["word_class"]]
    return terms[:count]


@kernel
def _count(
    words: Words,
    bounds: NDArray[np.int64],
    author_bounds: NDArray[np.int64],
    read: NDArray[np.bool_],
    places: NDArray[np.int64],
    term_count: int,
    scores: Floats,
) -> tuple[NDArray[np.float32], Floats]:
    """Return each author's uses of each term, and what each row of scores has over the floor."""
    counts = np.zeros((len(author_bounds) - 1, term_count), np.float32)
    excess = np.zeros((len(counts), len(scores)))
    for author in range(len(counts)):
        first, end = author_bounds[author], author_bounds[author + 1]
        for term in _terms(words[bounds[first] : bounds[end]], read):
            place = lookup(places, term)
            if place:
                counts[author, place - 1] += 1
        for row in range(len(scores)):
            for tweet in range(first, end):
                # A score is NaN where the model's own inputs can't read the tweet's language.
                if scores[row, tweet] > _FLOOR:
                    excess[author, row] += (scores[row, tweet] - _FLOOR) / (1 - _FLOOR)
    return counts, excess


@kernel
def _features(
    counts: NDArray[np.float32], excess: Floats, usual: Floats, spread: Floats, tweet_count: int
) -> Floats:
    length, features = max(tweet_count, _ENOUGH), np.empty(len(excess) + len(counts))
    for i in range(len(excess)):
        features[i] = np.log(excess[i] / length + _BASE_RATE)
    rates = features[len(excess) :]
    for i in range(len(counts)):
        rates[i] = min((counts[i] + (length - tweet_count) * usual[i]) / (length * spread[i]), 1.0)
    return features


def _joined(tallies: NDArray[Any]) -> _Tally:
    whole: _Tally = tallies[0]
    for tally in tallies[1:]:
        whole = _Tally(*map(add, whole, tally))
        whole = whole._replace(strongest=_strongest(whole.strongest))
    return whole


def _strongest(tweets: list[_Abusive]) -> list[_Abusive]:
    """Return the highest-scoring of some tweets, each wording once."""
    different: dict[int, _Abusive] = {}
    for tweet in sorted(tweets, key=lambda tweet: (-tweet.is_sure, -tweet.score)):
        different.setdefault(tweet.wording, tweet)
    return list(different.values())[:MAX_EVIDENCE]
