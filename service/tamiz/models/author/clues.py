"""Weighs what a timeline mentions, by rules that put statements about oneself first."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tamiz.kernels import inlined, kernel, routine
from tamiz.models.author.phrases import RETWEET, Mentions, PhraseBook
from tamiz.models.author.rows import end_of
from tamiz.results import MAX_EVIDENCE, Evidence

# What a phrase may mean: a kind of term, and how far it points to a label.
SENSE = np.dtype([("kind", np.int16), ("label", np.int16), ("share", np.float32)])
# A rule holds for a mention of one of its kinds that has all, any and none of three sets of cues.
RULE = np.dtype(
    [(name, np.int64) for name in ("tally", "kinds", "all", "any", "unless")]
    + [("weight", np.float64)]
)
STRENGTH = np.dtype([("row", np.int32), ("label", np.int32), ("strength", np.float32)])
# A tally's settings for one label. See ``knowledge/region/rules.toml``.
TALLY = np.dtype(
    [(name, np.float64) for name in ("gain", "scale", "per_tweet", "power", "cap", "repeats")]
    + [("full_at", np.int64), ("within", np.int64)]
)
# The points from which knowledge is evidence enough by itself.
ENOUGH = 2.0
_FREE_REPEATS = 2


class Findings(NamedTuple):
    """Log-odds by author, tally and label, and a ``STRENGTH`` for each mention and label it backs.

    Author ``i`` has ``strengths[bounds[i]:bounds[i + 1]]``, and ``personal_shares[i]`` of their
    own tweets are in the first person.
    """

    points: NDArray[np.float64]
    strengths: NDArray[Any]
    bounds: NDArray[np.int64]
    tweet_counts: NDArray[np.int64]
    personal_shares: NDArray[np.float64]


@dataclass(frozen=True, eq=False)
class Clues:
    """Phrase ``i`` has ``senses[bounds[i]:bounds[i + 1]]``; ``tallies`` is (tallies, labels + 1).

    The extra label is "elsewhere": evidence that the author has none of the others. ``personal``
    is the cue of the first person.
    """

    phrases: PhraseBook
    bounds: NDArray[np.int32]
    senses: NDArray[Any]
    rules: NDArray[Any]
    tallies: NDArray[Any]
    personal: int = 0

    def weigh(self, mentions: Mentions, author_count: int = 1) -> Findings:
        """Add up each author's mentions. A tweet counts once, however often it was posted."""
        knowledge = self.bounds, self.senses, self.rules, self.tallies, self.personal
        return Findings(*_weigh(mentions, author_count, *knowledge))

    def evidence(
        self, mentions: Mentions, findings: Findings, author: int, label: int
    ) -> list[Evidence]:
        """Return an author's tweets that speak most for a label, each with its strongest term."""
        own = findings.strengths[findings.bounds[author] : findings.bounds[author + 1]]
        own = own[own["label"] == label]
        terms: dict[int, str] = {}
        for row in own["row"][np.argsort(-own["strength"], kind="stable")]:
            _, _, index, phrase, *_ = mentions.item(row)
            terms.setdefault(index, self.phrases.terms[phrase])
            if len(terms) == MAX_EVIDENCE:
                break
        return [{"index": index, "term": term} for index, term in terms.items()]


@inlined
def holds(rule: Any, kind: int, cues: int) -> bool:
    return bool(
        rule["kinds"] >> kind & 1
        and cues & rule["all"] == rule["all"]
        and (cues & rule["any"] or not rule["any"])
        and not cues & rule["unless"]
    )


@kernel
def _first_rows(mentions: Mentions) -> NDArray[np.int32]:
    """Return where each distinct tweet first comes, in a fifth of the memory of a ``dict``."""
    slots = np.full(2 * len(mentions) + 1, -1, np.int32)
    rows, count = np.empty(len(mentions), np.int32), 0
    for row in range(len(mentions)):
        if mentions[row]["phrase"]:
            continue
        fingerprint = mentions[row]["fingerprint"]
        slot = fingerprint % len(slots)
        while slots[slot] >= 0 and mentions[slots[slot]]["fingerprint"] != fingerprint:
            slot = (slot + 1) % len(slots)
        if slots[slot] < 0:
            slots[slot] = rows[count] = row
            count += 1
    return rows[:count]


@kernel
def _weigh(
    mentions: Mentions,
    author_count: int,
    bounds: NDArray[np.int32],
    senses: NDArray[Any],
    rules: NDArray[Any],
    tallies: NDArray[Any],
    personal: int,
) -> tuple[
    NDArray[np.float64], NDArray[Any], NDArray[np.int64], NDArray[np.int64], NDArray[np.float64]
]:
    points = np.zeros((author_count, tallies.shape[0], tallies.shape[1]))
    strengths, count = np.empty(64, STRENGTH), 0
    ends, tweet_counts = np.zeros(author_count + 1, np.int64), np.zeros(author_count, np.int64)
    personal_shares = np.zeros(author_count)

    uses, in_tweet, end = np.zeros(len(bounds), np.int32), np.zeros(tallies.shape), 0
    for author in range(author_count):
        start, end = end, end_of(mentions["author"], author, end)
        totals, first_rows = points[author], _first_rows(mentions[start:end])
        tweet_count = len(first_rows)
        # A timeline starts as if one of four tweets were personal, so a short one is like any.
        personal_count, own_count = 1, 4
        for place in first_rows:
            first = start + place
            if not mentions[first]["cues"] & RETWEET:
                own_count += 1
                personal_count += mentions[first]["cues"] & personal != 0
            row = first + 1
            while row < end and mentions[row]["phrase"]:
                phrase, cues, counted = mentions[row]["phrase"], mentions[row]["cues"], False
                for sense in senses[bounds[phrase] : bounds[phrase + 1]]:
                    label = sense["label"]
                    for rule in rules:
                        if not holds(rule, sense["kind"], cues):
                            continue
                        t = rule["tally"]
                        tally, weight = tallies[t, label], rule["weight"] * sense["share"]
                        if uses[phrase] >= _FREE_REPEATS + tally["repeats"] * tweet_count:
                            continue
                        counted = True
                        # A tweet weighs what its best mention does.
                        totals[t, label] += max(weight - in_tweet[t, label], 0.0)
                        in_tweet[t, label] = max(weight, in_tweet[t, label])
                        if tally["within"] == t and weight * tally["gain"] > 0:
                            if count == len(strengths):
                                strengths = np.concatenate((strengths, strengths))
                            found, count = strengths[count], count + 1
                            found["row"], found["label"] = row, label
                            found["strength"] = weight * tally["gain"] / tally["scale"]
                uses[phrase] += counted
                row += 1
            if row > first + 1:
                in_tweet.fill(0.0)
        for row in range(start, end):
            uses[mentions[row]["phrase"]] = 0
        _to_points(totals, tallies, tweet_count)
        ends[author + 1], tweet_counts[author] = count, tweet_count
        personal_shares[author] = personal_count / own_count
    return points, strengths[:count], ends, tweet_counts, personal_shares


@routine
def _to_points(totals: NDArray[np.float64], tallies: NDArray[Any], tweet_count: int) -> None:
    """Turn an author's total weights into log-odds, in place."""
    for t in range(tallies.shape[0]):
        for label in range(tallies.shape[1]):
            tally = tallies[t, label]
            ratio = totals[t, label] / (tally["scale"] + tally["per_tweet"] * tweet_count)
            points = min(tally["gain"] * np.log1p(ratio ** tally["power"]), tally["cap"])
            totals[t, label] = points * min(tweet_count / tally["full_at"], 1.0)
            totals[t, label] = min(totals[t, label], totals[tally["within"], label])
