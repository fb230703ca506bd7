"""The model of country, region and occupation: built-in knowledge, and words learned from data."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tamiz.kernels import kernel
from tamiz.models.author.base import BatchPredictor, TimelineChunk, Verdict
from tamiz.models.author.clues import ENOUGH, Clues, Findings
from tamiz.models.author.dialects import combine
from tamiz.models.author.disclosures import Disclosures
from tamiz.models.author.phrases import Mentions
from tamiz.models.author.rows import join_rows
from tamiz.models.author.timeline import Projections, TimelinePredictor, abstention, softmax
from tamiz.models.predictor import Floats
from tamiz.results import MAX_EVIDENCE, Evidence

_ENOUGH_WORDS = 1.0
# The words were learned from authors who all had a label, so they count for little against
# evidence that this one has none: a Uruguayan writes much like an Argentine.
_WORDS_AGAINST_ELSEWHERE = 0.35
_ENOUGH_ELSEWHERE = 1.0

_Read = dict[TimelinePredictor, Projections]


@dataclass(frozen=True, eq=False)
class TraitPredictor(BatchPredictor):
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

    def weigh(
        self,
        mentions: Mentions,
        told: NDArray[Any],
        style: NDArray[np.int32],
        author_count: int = 1,
    ) -> Findings:
        """Return the points, before any gain, that an observation's first three parts give."""
        findings = self.clues.weigh(mentions, author_count)
        return self.disclosures.revise(findings, told, style) if self.disclosures else findings

    def decide_each(
        self, observations: Sequence[NDArray[Any]], tweet_counts: Sequence[int]
    ) -> list[Verdict]:
        count = len(tweet_counts)
        columns = zip(*(row for rows in observations for row in rows.tolist()), strict=True)
        mentions, told, style, *uses = (_joined(column, count) for column in columns)
        findings = self.weigh(mentions, told, style, count)
        parts = zip((self.words, self.dialects), uses, strict=True)
        read = {part: part.project_each(own, count) for part, own in parts if part}
        learned = self._learned(read, count)
        log_odds, known = _add_up(findings.points, self.gains, self.bias, learned)

        verdicts = []
        for author, (probabilities, label) in enumerate(
            zip(softmax(log_odds), log_odds.argmax(axis=1).tolist(), strict=True)
        ):
            by_clues, by_words = known.item(author, label), learned.item(author, label)
            words_suffice = by_words >= _ENOUGH_WORDS and any(
                part.stands_out(each.of(author), label) for part, each in read.items()
            )
            if by_clues < ENOUGH and not words_suffice:
                reason = abstention(findings.tweet_counts.item(author))
                verdicts.append(Verdict(probabilities, reason))
                continue
            rival = by_clues + _WORDS_AGAINST_ELSEWHERE * by_words
            from_elsewhere = known.item(author, -1) > max(rival, _ENOUGH_ELSEWHERE)
            if from_elsewhere or probabilities[label] < self.confidence:
                verdicts.append(Verdict(probabilities, "weak_evidence"))
                continue
            found = self.clues.evidence(mentions, findings, author, label)
            evidence = self._evidence(found, told, read, author, label)
            verdicts.append(Verdict(probabilities, None, evidence))
        return verdicts

    def _evidence(
        self, found: list[Evidence], told: NDArray[Any], read: _Read, author: int, label: int
    ) -> list[Evidence]:
        """Add the learned parts' evidence to what the clues ``found``, each tweet once."""
        if self.disclosures:
            profile = [item for item in found if item["index"] < 0]
            found = [*profile, *self.disclosures.evidence(told, self.clues, author, label), *found]
        for part, each in read.items():
            found += part.evidence(each.of(author), label) if len(found) < MAX_EVIDENCE else []
        evidence: dict[int, Evidence] = {}
        for item in found:
            evidence.setdefault(item["index"], item)
        return [*evidence.values()][:MAX_EVIDENCE]

    def _learned(self, read: _Read, author_count: int) -> Floats:
        """Return the log-odds of each author's words."""
        if self.words:
            learned: Floats = self.gains[-1] * self.words.log_odds(read[self.words])
        else:
            learned = np.zeros((author_count, len(self.bias)))
        if not self.dialects:
            return learned
        counted, bias = self.dialects.log_odds(read[self.dialects]), self.dialects.bias
        return combine(counted, bias, learned, self.words.seen) if self.words else counted + bias


@kernel
def _add_up(points: Floats, gains: Floats, bias: Floats, learned: Floats) -> tuple[Floats, Floats]:
    """Return each author's log-odds, and their points for each label before any gain."""
    author_count, row_count, label_count = points.shape
    log_odds, known = np.empty(learned.shape), np.zeros((author_count, label_count))
    for author in range(author_count):
        for label in range(label_count):
            weighed = 0.0
            for row in range(row_count):
                known[author, label] += points[author, row, label]
                weighed += gains[row] * points[author, row, label]
            if label < len(bias):
                log_odds[author, label] = bias[label] + weighed + learned[author, label]
    return log_odds, known


def _joined(parts: Sequence[Any], author_count: int) -> Any:
    return None if parts[0] is None else join_rows(parts, author_count)
