"""The model of country, region and occupation: built-in knowledge, and words learned from data."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tamiz.models.author.base import AuthorPredictor, TimelineChunk, Verdict
from tamiz.models.author.clues import Clues
from tamiz.models.author.timeline import TimelinePredictor, abstention, softmax
from tamiz.results import MAX_EVIDENCE

# The log-odds from which knowledge is evidence enough by itself.
ENOUGH = 2.0
_ENOUGH_WORDS = 1.0
# The words were learned from authors who all had a label, so they count for little against
# evidence that this one has none: a Uruguayan writes much like an Argentine.
_WORDS_AGAINST_ELSEWHERE = 0.35
_ENOUGH_ELSEWHERE = 1.0


@dataclass(frozen=True, eq=False)
class TraitPredictor(AuthorPredictor):
    """The log-odds are ``bias``, the clues' tallies and the learned words, each times its gain.

    ``gains`` has one value for each tally, then one for the words. ``words`` is None in a model
    that has seen no data.
    """

    clues: Clues
    words: TimelinePredictor | None
    gains: NDArray[np.float64]
    bias: NDArray[np.float64]
    confidence: float

    reads_profile = True

    def rescaled(self, slope: float, intercepts: ArrayLike) -> Self:
        return replace(
            self, gains=self.gains * slope, bias=self.bias * slope + np.asarray(intercepts)
        )

    def observe(self, chunk: TimelineChunk) -> NDArray[Any]:
        """Return one row: the chunk's mentions, and its uses of learned words."""
        row = np.empty((1, 2), object)
        row[0, 0] = self.clues.phrases.find(chunk)
        row[0, 1] = self.words.observe(chunk) if self.words else None
        return row

    def decide(self, observations: NDArray[Any], tweet_count: int) -> Verdict:
        mentions = _joined(observations[:, 0])
        findings = self.clues.weigh(mentions)
        log_odds = self.bias + self.gains[:-1] @ findings.points[:, :-1]
        learned = np.zeros(len(log_odds))
        if self.words:
            projection = self.words.project(_joined(observations[:, 1]))
            learned = self.gains[-1] * self.words.slope(projection) * projection.nearness
            log_odds += learned
        probabilities = softmax(log_odds)
        label = int(probabilities.argmax())

        known = findings.points.sum(axis=0).tolist()
        by_words = (
            self.words
            and self.words.stands_out(projection, label)
            and learned[label] >= _ENOUGH_WORDS
        )
        if known[label] < ENOUGH and not by_words:
            return Verdict(probabilities, abstention(findings.tweet_count))
        rival = known[label] + _WORDS_AGAINST_ELSEWHERE * learned[label]
        from_elsewhere = known[-1] > max(rival, _ENOUGH_ELSEWHERE)
        if from_elsewhere or probabilities[label] < self.confidence:
            return Verdict(probabilities, "weak_evidence")

        evidence = self.clues.evidence(mentions, findings, label)
        if self.words and len(evidence) < MAX_EVIDENCE:
            named = {item["index"] for item in evidence}
            evidence += [
                e for e in self.words.evidence(projection, label) if e["index"] not in named
            ]
        return Verdict(probabilities, None, evidence[:MAX_EVIDENCE])


def _joined(parts: NDArray[Any]) -> NDArray[Any]:
    joined: NDArray[Any] = parts[0] if len(parts) == 1 else np.concatenate(parts.tolist())
    return joined
