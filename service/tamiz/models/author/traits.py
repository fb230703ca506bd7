"""The model of country, region and occupation: built-in knowledge, and words learned from data."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tamiz.kernels import kernel
from tamiz.models.author.base import AuthorPredictor, TimelineChunk, Verdict
from tamiz.models.author.clues import ENOUGH, Clues, Findings
from tamiz.models.author.dialects import combine
from tamiz.models.author.disclosures import Disclosures
from tamiz.models.author.phrases import Mentions
from tamiz.models.author.timeline import Projection, TimelinePredictor, abstention, softmax
from tamiz.models.predictor import Floats
from tamiz.results import MAX_EVIDENCE, Evidence

_ENOUGH_WORDS = 1.0
# The words were learned from authors who all had a label, so they count for little against
# evidence that this one has none: a Uruguayan writes much like an Argentine.
_WORDS_AGAINST_ELSEWHERE = 0.35
_ENOUGH_ELSEWHERE = 1.0


@dataclass(frozen=True, eq=False)
class TraitPredictor(AuthorPredictor):
    """The log-odds are ``bias``, the clues' points and the learned words, each times its gain.

    ``gains`` has one value for each row of points, then one for the words. ``words`` is None in
    a model that has seen none of a user's authors. ``disclosures`` turns the clues' tallies and
    each tweet into learned points. ``dialects`` knows the labels that ``words`` never saw.
    """

    clues: Clues
    words: TimelinePredictor | None
    gains: NDArray[np.float64]
    bias: NDArray[np.float64]
    confidence: float
    disclosures: Disclosures | None = None
    dialects: TimelinePredictor | None = None

    reads_profile = True

    def rescaled(self, slope: float, intercepts: ArrayLike) -> Self:
        return replace(
            self,
            gains=self.gains * slope,
            bias=self.bias * slope + np.asarray(intercepts),
            dialects=self.dialects and self.dialects.rescaled(slope, 0.0),
        )

    def observe(self, chunk: TimelineChunk) -> NDArray[Any]:
        """Return one row: the mentions, what the tweets tell, and each word model's uses."""
        row = np.empty((1, 5), object)
        row[0, 0] = mentions = self.clues.phrases.find(chunk)
        if self.disclosures:
            row[0, 1] = self.disclosures.observe(chunk, mentions, self.clues)
        style = self.disclosures.style if self.disclosures else None
        for column, part in enumerate((style, self.words, self.dialects), 2):
            row[0, column] = part.observe(chunk) if part else None
        return row

    def weigh(self, mentions: Mentions, told: NDArray[Any], style: NDArray[np.int32]) -> Findings:
        """Return the points, before any gain, that an observation's first three parts give."""
        findings = self.clues.weigh(mentions)
        return self.disclosures.revise(findings, told, style) if self.disclosures else findings

    def decide(self, observations: NDArray[Any], tweet_count: int) -> Verdict:
        mentions, told, style, *uses = map(_joined, zip(*observations.tolist(), strict=True))
        findings = self.weigh(mentions, told, style)
        parts = (self.words, self.dialects)
        read = {part: part.project(own) for part, own in zip(parts, uses, strict=True) if part}
        learned = self._learned(read)
        probabilities, label, known = _add_up(findings.points, self.gains, self.bias, learned)

        by_words = learned[label] >= _ENOUGH_WORDS and any(
            part.stands_out(projection, label) for part, projection in read.items()
        )
        if known[label] < ENOUGH and not by_words:
            return Verdict(probabilities, abstention(findings.tweet_count))
        rival = known[label] + _WORDS_AGAINST_ELSEWHERE * learned[label]
        from_elsewhere = known[-1] > max(rival, _ENOUGH_ELSEWHERE)
        if from_elsewhere or probabilities[label] < self.confidence:
            return Verdict(probabilities, "weak_evidence")

        found = self.clues.evidence(mentions, findings, label)
        if self.disclosures:
            profile = [item for item in found if item["index"] < 0]
            found = [*profile, *self.disclosures.evidence(told, self.clues, label), *found]
        for part, projection in read.items():
            found += part.evidence(projection, label) if len(found) < MAX_EVIDENCE else []
        evidence: dict[int, Evidence] = {}
        for item in found:
            evidence.setdefault(item["index"], item)
        return Verdict(probabilities, None, [*evidence.values()][:MAX_EVIDENCE])

    def _learned(self, read: dict[TimelinePredictor, Projection]) -> Floats:
        """Return the log-odds of the author's words."""
        odds = {part: part.slope(seen) * seen.nearness for part, seen in read.items()}
        learned = self.gains[-1] * odds[self.words] if self.words else np.zeros(len(self.bias))
        if not self.dialects:
            return learned
        counted, bias = odds[self.dialects], self.dialects.bias
        return combine(counted, bias, learned, self.words.seen) if self.words else counted + bias


@kernel
def _add_up(
    points: Floats, gains: Floats, bias: Floats, learned: Floats
) -> tuple[Floats, int, Floats]:
    """Return the probabilities, the likeliest label, and each label's points before any gain."""
    log_odds, known = np.empty(len(bias)), np.zeros(points.shape[1])
    for label in range(len(known)):
        weighed = 0.0
        for row in range(len(points)):
            known[label] += points[row, label]
            weighed += gains[row] * points[row, label]
        if label < len(bias):
            log_odds[label] = bias[label] + weighed + learned[label]
    return softmax(log_odds), int(log_odds.argmax()), known


def _joined(parts: Sequence[Any]) -> NDArray[Any]:
    is_whole = len(parts) == 1 or parts[0] is None
    joined: NDArray[Any] = parts[0] if is_whole else np.concatenate(parts)
    return joined
