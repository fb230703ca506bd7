"""The default tweet model: the passage model's log-odds, combined with the encoder's."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from tamiz.errors import ModelError
from tamiz.models.logit import logit
from tamiz.models.predictor import Floats
from tamiz.models.tweet.base import ChunkScores, GroupScorer, Member, TextChunk, TweetPredictor
from tamiz.models.tweet.encoder import ENCODER, Encoded, EncoderPredictor
from tamiz.models.tweet.passages import PassagePredictor
from tamiz.results import Span
from tamiz.text import Lexicon, Tokens

# The encoder gives every word some share. Smaller ones than this are noise.
_SMALLEST_SHARE = 0.1


@dataclass(frozen=True, eq=False)
class TwoStagePredictor(TweetPredictor):
    """A flag whose log-odds are a weighted sum of the passages', one encoder ``column``'s, and 1.

    ``weights`` has one row of those three for texts that the encoder skips, and one for the rest.
    """

    passages: PassagePredictor
    column: int
    weights: Floats

    def first_stage(self) -> PassagePredictor:
        return self.passages

    def rescaled(self, slope: float, intercepts: ArrayLike) -> Self:
        return replace(self, weights=self.weights * slope + [0, 0, np.ravel(intercepts)[-1]])

    def combine(self, first_scores: Floats, encoded: Floats) -> Floats:
        """Return probabilities, from the passages' and from the encoder's log-odds or NaN."""
        second = encoded[:, self.column]
        was_read = second == second  # not NaN
        a, b, c = self.weights.take(was_read, axis=0).T
        log_odds = a * logit(first_scores) + b * np.where(was_read, second, 0.0) + c
        scores: Floats = 1 / (1 + np.exp(-np.maximum(log_odds, -700)))
        return scores

    def _spans(self, first: list[Span], tokens: Tokens, encoded: Encoded, text: int) -> list[Span]:
        """Add the encoder's share of each word to the first stage's spans."""
        a, b, _ = self.weights[int(text in encoded.windows)].tolist()
        weights = {(span["start"], span["end"]): a * span["weight"] for span in first}
        if text in encoded.windows:
            word, shares = encoded.word_shares(text, self.column)
            places = tokens.words[word : word + len(shares)][["start", "end"]].tolist()
            for (start, end), share in zip(places, (b * shares).tolist(), strict=True):
                place = next((p for p in weights if p[0] <= start < p[1]), (start, end))
                if place in weights or abs(share) >= _SMALLEST_SHARE:
                    weights[place] = weights.get(place, 0.0) + share
        return [
            {"start": start, "end": end, "weight": rounded}
            for (start, end), weight in sorted(weights.items())
            if (rounded := round(weight, 4))
        ]

    @classmethod
    def group_scorer(cls, members: Sequence[Member[Self]]) -> GroupScorer:
        """Run each encoder once for all the members that read it."""
        first_stage = PassagePredictor.group_scorer(
            [Member(m.predictor.passages, m.lexicon, m.language, m.columns) for m in members]
        )
        groups: dict[tuple[EncoderPredictor, Lexicon], list[Member[Self]]] = defaultdict(list)
        for member in members:
            if not isinstance(encoder := member.inputs.get(ENCODER), EncoderPredictor):
                raise ModelError(f"A two-stage model needs {ENCODER} among its inputs.")
            groups[encoder, member.lexicon].append(member)

        def score(chunk: TextChunk, scores: ChunkScores) -> None:
            first_stage(chunk, scores)
            for (encoder, lexicon), group in groups.items():
                tokens = chunk.tokens(lexicon)
                masks = {each: scores.languages == each for each in {m.language for m in group}}
                encoded = encoder.encode(tokens, np.logical_or.reduce([*masks.values()]))
                rows = {language: mask.nonzero()[0] for language, mask in masks.items()}
                for member in group:
                    if len(own := rows[member.language]):
                        member.predictor._write(member.columns.start, own, tokens, encoded, scores)

        return score

    def _write(
        self, column: int, rows: np.ndarray, tokens: Tokens, encoded: Encoded, scores: ChunkScores
    ) -> None:
        matrix, spans = scores.matrix, scores.spans
        matrix[rows, column] = self.combine(matrix[rows, column], encoded.log_odds[rows])
        if spans is not None:
            for text in rows.tolist():
                spans[text, column] = self._spans(spans[text, column], tokens, encoded, text)
