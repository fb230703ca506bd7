"""Learns what each tweet says of its own author, and adds a timeline's tweets up.

The first stage is a logistic regression on ``tweet_features``. It gives each tweet, for each
label, the probability that a careful reader would cite it for that label. The second is another,
on the best of those probabilities, the rules' tallies and the timeline's words. It gives the
log-odds that the reader would give the author that label, against "can't tell".
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tamiz.kernels import inlined, kernel, widen
from tamiz.limits import PLACES
from tamiz.models.author.base import TimelineChunk
from tamiz.models.author.clues import ENOUGH, Clues, Findings
from tamiz.models.author.phrases import Mentions
from tamiz.models.author.rows import end_of
from tamiz.models.author.timeline import TimelinePredictor
from tamiz.models.author.tweet_features import WHOLE_TWEET, list_features
from tamiz.models.predictor import Floats
from tamiz.results import MAX_EVIDENCE, Evidence
from tamiz.text.hashing import build_table, lookup, mix

# What a tweet tells for one label, and the phrase that tells most, or 0.
TOLD = np.dtype(
    [("fingerprint", np.int64), ("probability", np.float64)]
    + [(name, np.int32) for name in ("index", "phrase")]
    + [(name, np.int16) for name in ("label", "author")]
)
_LEAST_PROBABILITY = 0.02
_BEST_TWEETS = 3
#: The row of a summary that has the tally after the profile's, which is that of plain statements.
STATEMENTS = 4 + _BEST_TWEETS
# The labelled timelines have this many tweets. In a longer one, weak signs add up more slowly.
_USUAL_LENGTH = 100
_SHORT_LENGTH = 35
# Few people speak of themselves in a smaller share of their own tweets.
_FEED_SHARE = 1 / 6


@dataclass(frozen=True, eq=False)
class Disclosures:
    """Row ``i`` of ``weights`` is for ``keys[i]``: a column for each label, then a shared one.

    The shared weight counts for the label of a mention or, for a word, for each label that its
    tweet mentions. ``tweet_bias`` is by label, for tweets without and with such a mention.
    ``gains`` and ``bias`` weigh ``summarise``, and a label needs the log-odds ``threshold``.
    ``style`` is a word model of whole timelines, whose last label is "can't tell".
    """

    keys: NDArray[np.int64]
    weights: NDArray[np.float32]
    tweet_bias: Floats
    gains: Floats
    bias: Floats
    threshold: float
    style: TimelinePredictor | None = None

    @cached_property
    def _table(self) -> NDArray[np.int64]:
        return build_table(self.keys, np.arange(1, len(self.keys) + 1))

    def observe(self, chunk: TimelineChunk, mentions: Mentions, clues: Clues) -> NDArray[Any]:
        """Return a row of ``TOLD`` for each tweet and label that it may tell of."""
        features = list_features(chunk, mentions, clues)
        told = _tell(features, mentions, self._table, self.weights, self.tweet_bias)
        # The rules alone read the profile: no labelled timeline has one.
        return told[told["index"] >= 0]

    def revise(self, findings: Findings, told: NDArray[Any], uses: NDArray[np.int32]) -> Findings:
        """Give each author two rows of points: the profile's tally, and then the tweets' points."""
        count = len(findings.points)
        nearness = self.style.project_each(uses, count).nearness if self.style else None
        summaries = summarise(findings, told, nearness)
        points = _revise(findings.points, summaries, self.gains, self.bias, ENOUGH - self.threshold)
        return findings._replace(points=points)

    def evidence(self, told: NDArray[Any], clues: Clues, author: int, label: int) -> list[Evidence]:
        """Return an author's tweets that tell most, each with its term or else its probability."""
        own = told[(told["author"] == author) & (told["label"] == label)]
        best: dict[int, Evidence] = {}
        for row in np.argsort(-own["probability"], kind="stable"):
            fingerprint, probability, index, phrase, *_ = own.item(row)
            item = Evidence(index=index, term=clues.phrases.terms[phrase])
            best.setdefault(
                fingerprint,
                item if phrase else {"index": index, "score": round(probability, PLACES)},
            )
            if len(best) == MAX_EVIDENCE:
                break
        return [*best.values()]


def summarise(findings: Findings, told: NDArray[Any], nearness: Floats | None) -> Floats:
    """Return the second stage's features: (authors, features, labels).

    ``nearness`` is that of each author's style, if there is a model of it.
    """
    points, _, _, tweet_counts, personal_shares = findings
    nearness = np.zeros((len(points), points.shape[2])) if nearness is None else nearness
    return _summarise_each(points, told, nearness, tweet_counts, personal_shares)


@kernel
def _summarise_each(
    points: Floats,
    told: NDArray[Any],
    nearness: Floats,
    tweet_counts: NDArray[np.int64],
    personal_shares: Floats,
) -> Floats:
    author_count, tally_count, label_count = points.shape
    rows, end = np.ones((author_count, 2 * (STATEMENTS + tally_count + 2), label_count)), 0
    for i in range(author_count):
        start, end = end, end_of(told["author"], i, end)
        own = told[start:end]
        _summarise(points[i], own, nearness[i], tweet_counts[i], personal_shares[i], rows[i])
    return rows


@kernel
def _summarise(
    points: Floats,
    told: NDArray[Any],
    nearness: Floats,
    tweet_count: int,
    personal_share: float,
    rows: Floats,
) -> None:
    """Write one author's features over ``rows``, which are all ones."""
    label_count = points.shape[1]
    best, (mass, variety) = np.zeros((_BEST_TWEETS, label_count)), np.zeros((2, label_count))
    counted, by_phrase = {0}, {0: 0.0}
    for row in told:
        label, probability = row["label"], row["probability"]
        if mix(row["fingerprint"], widen(label)) in counted:
            continue
        counted.add(mix(row["fingerprint"], widen(label)))
        mass[label] += probability
        # In ``variety``, a phrase counts only by its best tweet.
        phrase = widen(row["phrase"]) * label_count + label
        earlier = by_phrase.setdefault(phrase, 0.0)
        if probability > earlier:
            variety[label] += probability - earlier
            by_phrase[phrase] = probability
        for rank in range(_BEST_TWEETS):
            if probability > best[rank, label]:
                probability, best[rank, label] = best[rank, label], probability
    damping = max(tweet_count / _USUAL_LENGTH, 1.0) ** 0.75
    total, tallies = sum(mass), len(points) - 1
    most_stated = max(points[1])
    height = len(rows) // 2
    shortness = 1 / (1 + (tweet_count / _SHORT_LENGTH) ** 2)
    for label in range(label_count):
        own = rows[:height, label]
        own[1] = np.log1p(mass[label] / damping)
        # Whoever has several homes or jobs may have none of them.
        own[2] = -np.log1p(max(total - mass[label], 0.0) / damping)
        own[3] = -np.log1p(-0.99 * best[0, label])
        for rank in range(_BEST_TWEETS):
            own[4 + rank] = best[rank, label]
        for tally in range(tallies):
            own[STATEMENTS + tally] = points[1 + tally, label]
        # Whoever says outright what they are is not something else that they never claim.
        own[STATEMENTS] = own[STATEMENTS] or -most_stated
        own[-3] = nearness[label] - nearness[-1]
        own[-2] = np.log1p(variety[label] / np.sqrt(damping))
        # A feed of headlines names places and trades all day, and tells nothing of a person.
        own[-1] = min(np.log(personal_share / _FEED_SHARE), 0.0)
        # Each feature has one gain for a short timeline and one for a long one.
        for i in range(height):
            rows[height + i, label], own[i] = own[i] * (1 - shortness), own[i] * shortness


@kernel
def _revise(
    tallies: Floats, summaries: Floats, gains: Floats, bias: Floats, shift: float
) -> Floats:
    points = np.empty((len(tallies), 2, len(bias)))
    for author in range(len(tallies)):
        for label in range(len(bias)):
            total = bias[label] + shift
            for row in range(len(gains)):
                total += gains[row, label] * summaries[author, row, label]
            points[author, 0, label], points[author, 1, label] = tallies[author, 0, label], total
    return points


@inlined
def _in_one_tweet(mention: Any, other: Any) -> bool:
    return bool(mention["index"] == other["index"] and mention["author"] == other["author"])


@kernel
def _tell(
    features: NDArray[Any],
    mentions: Mentions,
    table: NDArray[np.int64],
    weights: NDArray[np.float32],
    bias: Floats,
) -> NDArray[Any]:
    label_count = bias.shape[1]
    told, count = np.empty(len(mentions) * label_count, TOLD), 0
    # For each key: the last tweet that had it, and a bit for each label that it counted for.
    last, counted = np.empty(len(weights) + 1, np.int32), np.empty(len(weights) + 1, np.int32)
    # In a loop of their own, the look-ups wait for memory side by side.
    rows = np.empty(len(features), np.int32)
    for i in range(len(features)):
        rows[i] = lookup(table, features[i]["key"])
        last[rows[i]] = -1
    sums, strengths = np.zeros(label_count + 1), np.zeros(len(mentions))
    named = np.zeros(label_count, np.int64)
    end = 0
    while end < len(features):
        start, tweet = end, mentions[features[end]["mention"]]
        sums.fill(0.0)
        while end < len(features) and _in_one_tweet(mentions[features[end]["mention"]], tweet):
            feature, row, end = features[end], rows[end], end + 1
            label = feature["label"]
            if not row:
                continue
            strengths[feature["mention"]] += weights[row - 1, label_count]
            if last[row] != start:
                last[row], counted[row] = start, 0
            if counted[row] >> (label + 1) & 1:
                continue
            counted[row] |= 1 << (label + 1)
            if label == WHOLE_TWEET:
                for column in range(label_count + 1):
                    sums[column] += weights[row - 1, column]
            else:
                sums[label] += weights[row - 1, label_count]
        named.fill(0)
        for i in range(start, end):
            label, mention = features[i]["label"], features[i]["mention"]
            if label != WHOLE_TWEET and (
                not named[label] or strengths[mention] > strengths[named[label]]
            ):
                named[label] = mention
        for label in range(label_count):
            log_odds = bias[1, label] + sums[label_count] if named[label] else bias[0, label]
            probability = 1 / (1 + np.exp(-log_odds - sums[label]))
            if probability >= _LEAST_PROBABILITY:
                found, count = told[count], count + 1
                found["fingerprint"], found["index"] = tweet["fingerprint"], tweet["index"]
                found["probability"], found["label"] = probability, label
                found["author"] = tweet["author"]
                found["phrase"] = mentions[named[label]]["phrase"]
    return told[:count].copy()
