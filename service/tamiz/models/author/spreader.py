"""Judges whether an author attacks people for who they are, again and again.

A flag needs several hateful tweets, which are its evidence. Among the authors who have them, it
weighs the tweet models' scores and the words that have a class in the lexicon. Names, parties,
flags and identity terms are not among those words, so they can't sway it. Everything is a rate per
tweet, so a longer timeline of the same kind gets the same score.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tamiz.kernels import kernel
from tamiz.models.author.base import AuthorPredictor, TimelineChunk, Verdict
from tamiz.results import MAX_EVIDENCE
from tamiz.text import classes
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


@dataclass(frozen=True, eq=False)
class SpreaderPredictor(AuthorPredictor):
    """Logistic regression on the log rates of abuse, and on the rates of ``terms``.

    A term is a word class's number or a word's key, and ``usual`` is its rate in training.
    Whatever their words, an author reaches even odds when ``blatant_share`` of their tweets are
    hateful. A flag needs ``min_abusive`` different abusive tweets, and ``min_share`` of them all.
    With ``hateful_only``, a tweet is abusive if it is flagged hateful and names a group or has a
    slur. Without it, as in models of format 1, an aggressive tweet is abusive too.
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
    def _widened(self) -> tuple[NDArray[np.float64], NDArray[np.float64], NDArray[np.float64]]:
        """Each term's usual rate and spread, and the weights: sums in 16 bits are slow."""
        usual = self.usual.astype(float)
        return usual, np.sqrt(usual + _RARE), self.weights.astype(float)

    @cached_property
    def _tally(self) -> np.dtype[Any]:
        strongest = [("score", float), ("index", int), ("wording", int)]
        return np.dtype(
            [
                ("terms", np.float32, len(self.terms)),
                ("excess", float, len(ATTRIBUTES)),
                ("hateful", int),
                ("abusive", int),
                ("strongest", strongest, MAX_EVIDENCE),
            ]
        )

    def observe(self, chunk: TimelineChunk) -> NDArray[Any]:
        tally = np.zeros(1, self._tally)
        _count(terms_of(chunk), self._places, tally["terms"][0])
        scores = np.array([chunk.scores[name] for name in ATTRIBUTES])
        tally["excess"] = np.maximum(scores - _FLOOR, 0).sum(axis=1) / (1 - _FLOOR)
        if self.hateful_only:
            strengths, abusive = scores[0], hateful_tweets(chunk)
            tally["hateful"] = len(abusive)
        else:
            strengths = scores.max(axis=0)
            abusive = np.flatnonzero(strengths >= _ABUSIVE)
            tally["hateful"] = (scores[0] >= _ABUSIVE).sum()
        tally["abusive"] = len(abusive)
        keys, bounds = chunk.tokens.words["key"], chunk.tokens.bounds
        strongest = _strongest(
            [
                # The sum of a tweet's keys tells its wording from others.
                (strengths.item(i), chunk.indexes.item(i), keys[bounds[i] : bounds[i + 1]].sum())
                for i in abusive.tolist()
            ]
        )
        tally["strongest"][0, : len(strongest)] = strongest
        return tally

    def features(self, observations: NDArray[Any], tweet_count: int) -> NDArray[np.float64]:
        length, (usual, spread, _) = max(tweet_count, _ENOUGH), self._widened
        abuse = observations["excess"].sum(axis=0) / length
        counts = observations["terms"].sum(axis=0, dtype=float)
        rates = (counts + (length - tweet_count) * usual) / length
        return np.append(np.log(abuse + _BASE_RATE), np.minimum(rates / spread, 1))

    def decide(self, observations: NDArray[Any], tweet_count: int) -> Verdict:
        *_, weights = self._widened
        log_odds = self.features(observations, tweet_count) @ weights + self.bias
        abusive = observations["abusive"].sum()
        if hateful := observations["hateful"].sum() / max(tweet_count, _ENOUGH_FOR_BLATANT):
            log_odds = max(log_odds, _BLATANT_SLOPE * np.log(hateful / self.blatant_share))
        if abusive < self.min_abusive:
            log_odds = min(log_odds, _CEILING + _CEILING_STEP * abusive)
        score = 1 / (1 + np.exp(-self.slope * log_odds - self.intercept))
        strongest = _strongest(observations["strongest"].ravel().tolist())
        return Verdict(
            np.array([1 - score, score]),
            "too_few_tweets" if tweet_count < self.min_tweets else None,
            [{"index": index, "score": strength} for strength, index, _ in strongest],
            can_flag=len(strongest) >= self.min_abusive and abusive >= self.min_share * tweet_count,
            can_clear=tweet_count >= _ENOUGH or abusive < _DOUBTFUL_SHARE * tweet_count,
        )


def hateful_tweets(chunk: TimelineChunk) -> NDArray[np.int64]:
    """Return the places of the tweets that are flagged hateful, and name a group or have a slur.

    The hateful model's other flags are mostly plain insults.
    """
    kinds, bounds = chunk.tokens.words["word_class"], chunk.tokens.bounds
    flagged = np.flatnonzero(chunk.flags["hateful"])
    return flagged[[_NAMES_GROUP[kinds[bounds[i] : bounds[i + 1]]].any() for i in flagged]]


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
def _count(terms: NDArray[np.int64], places: NDArray[np.int64], counts: NDArray[Any]) -> None:
    for term in terms:
        place = lookup(places, term)
        if place:
            counts[place - 1] += 1


def _strongest(tweets: list[tuple[float, int, int]]) -> list[tuple[float, int, int]]:
    """Return the highest-scoring of some (score, index, wording), each wording once."""
    different: dict[int, tuple[float, int, int]] = {}
    for tweet in sorted(tweets, key=lambda tweet: -tweet[0]):
        if tweet[0] > 0:
            different.setdefault(tweet[2], tweet)
    return list(different.values())[:MAX_EVIDENCE]
