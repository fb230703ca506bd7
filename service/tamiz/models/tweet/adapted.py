"""A two-stage model with a correction that it learned from a user's labels."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tamiz.models.logit import logit
from tamiz.models.predictor import Floats
from tamiz.models.tweet.base import ChunkScores
from tamiz.models.tweet.encoder import Encoded
from tamiz.models.tweet.passages import PassagePredictor, WeightTable
from tamiz.models.tweet.two_stage import TwoStagePredictor
from tamiz.results import Span
from tamiz.text import Tokens


@dataclass(frozen=True, eq=False)
class AdaptedPredictor(TwoStagePredictor):
    """Keeps the original ``passages`` beside the ``corrected`` ones, which the fast mode uses.

    Its first stage's log-odds are the corrected ones plus ``original_weights`` times the original
    ones: one weight for texts that the encoder skips, and one for the rest. So a word's correction
    counts in full, whatever the gate says and however much the encoder is trusted. Its second
    stage is a ``blend`` of all the encoder's columns.
    """

    corrected: PassagePredictor
    original_weights: Floats
    blend: Floats

    def first_stage(self) -> PassagePredictor:
        return self.corrected

    @cached_property
    def _table(self) -> WeightTable:
        return WeightTable([self.corrected])

    def predict(self, tokens: Tokens, encoded: Floats) -> Floats:
        """Return probabilities, given the encoder's log-odds for the same texts."""
        original, corrected = (p.predict(tokens)[:, 0] for p in (self.passages, self.corrected))
        return self.combine(self._first_scores(original, corrected, encoded), self._blend(encoded))

    def _first_scores(self, original: Floats, corrected: Floats, encoded: Floats) -> Floats:
        weights = self.original_weights[(~np.isnan(encoded[:, 0])).astype(int)]
        scores: Floats = 1 / (1 + np.exp(-logit(corrected) - weights * logit(original)))
        return scores

    def _blend(self, columns: Floats) -> Floats:
        # A matrix product may add up in another order for another number of rows.
        blended: Floats = (columns * self.blend).sum(axis=-1, keepdims=True)
        return blended

    def _write(
        self, column: int, rows: np.ndarray, tokens: Tokens, encoded: Encoded, scores: ChunkScores
    ) -> None:
        chosen, corrected = np.zeros(len(tokens), bool), np.empty((len(tokens), 1))
        chosen[rows] = True
        weighed = self._table.weigh(tokens, chosen, corrected, np.zeros(1, np.int64))
        scores.matrix[rows, column] = self._first_scores(
            scores.matrix[rows, column], corrected[rows, 0], encoded.log_odds[rows]
        )
        windows = {}
        if (spans := scores.spans) is not None:
            for text in rows.tolist():
                weight = self.original_weights.item(int(text in encoded.windows))
                spans[text, column] = _added(weighed.spans(text, 0), spans[text, column], weight)
            for text, own in encoded.windows.items():
                windows[text] = [
                    each._replace(
                        log_odds=self._blend(each.log_odds), shares=self._blend(each.shares)
                    )
                    for each in own
                ]
        super()._write(
            column, rows, tokens, Encoded(self._blend(encoded.log_odds), windows), scores
        )


def _added(spans: list[Span], others: list[Span], weight: float) -> list[Span]:
    totals: dict[tuple[int, int], float] = defaultdict(float)
    for factor, some in ((1.0, spans), (weight, others)):
        for span in some:
            totals[span["start"], span["end"]] += factor * span["weight"]
    return [{"start": start, "end": end, "weight": total} for (start, end), total in totals.items()]
