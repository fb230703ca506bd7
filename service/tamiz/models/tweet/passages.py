"""The tweet model: each word adds to the log-odds, and a text's worst passage gives its score.

Words outside that passage count for nothing, so padding can't water an insult down.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self
from weakref import WeakValueDictionary

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tamiz.kernels import inlined, kernel, prefetch, routine, unsigned
from tamiz.models.predictor import Floats
from tamiz.models.tweet.base import ChunkScores, GroupScorer, Member, TextChunk, TweetPredictor
from tamiz.results import Span
from tamiz.text import Tokens
from tamiz.text.disguises import Letters
from tamiz.text.features import MAX_FEATURES, word_features
from tamiz.text.hashing import slot
from tamiz.text.vocabulary import is_cue
from tamiz.text.words import IN_PHRASE, SENTENCE_START, Words

MAX_PASSAGE = 48
# Weights are whole numbers of this step. It and the penalty are in the log-odds that training fits.
STEP = 1 / 128
BOUNDARY_PENALTY = 0.5
# Columns are summed in registers, this many at a time.
_BLOCK = 5
_BUFFER = 2048
# Both modes have the same weights, and so share a table. Whoever holds one also holds its weights.
_tables: WeakValueDictionary[tuple[int, ...], NDArray[np.int16]] = WeakValueDictionary()


@dataclass(frozen=True, eq=False)
class PassagePredictor(TweetPredictor):
    """``weights`` has one column for a binary model, else one for each label.

    A feature's weights stand in the row that ``place`` gives, if that row holds its check.
    A column's log-odds are ``bias + step * (the passage's weights - boundary penalties)``.
    The maximum over more passages is higher, so a long text loses ``length_penalty`` times the
    log of its number of other cues.
    """

    checks: NDArray[np.int16]
    weights: NDArray[np.int16]
    step: Floats
    bias: Floats
    length_penalty: float

    one_vs_rest = True

    @classmethod
    def group_scorer(cls, members: Sequence[Member[Self]]) -> GroupScorer:
        """Read each text once for all the members that have the same features."""
        groups: list[list[Member[Self]]] = []
        for member in members:
            for group in groups:
                if _share_rows(group[0], member):
                    group.append(member)
                    break
            else:
                groups.append([member])
        tables = [
            (
                group[0].language,
                group[0].lexicon,
                WeightTable([member.predictor for member in group]),
                np.array([column for member in group for column in member.columns]),
            )
            for group in groups
        ]

        def score(chunk: TextChunk, scores: ChunkScores) -> None:
            present = scores.languages.tobytes()
            for language, lexicon, table, columns in tables:
                if language not in present:
                    continue
                chosen = scores.languages == language
                weights = table.weigh(chunk.tokens(lexicon), chosen, scores.matrix, columns)
                if scores.spans is not None:
                    for text in chosen.nonzero()[0].tolist():
                        for own, column in enumerate(columns.tolist()):
                            scores.spans[text, column] = weights.spans(text, own)

        return score

    def predict(self, tokens: Tokens) -> Floats:
        """Return each text's probability in each column."""
        scores, columns = np.empty((len(tokens), len(self.bias))), np.arange(len(self.bias))
        WeightTable([self]).weigh(tokens, np.ones(len(tokens), bool), scores, columns)
        return scores

    def column(self, i: int) -> "PassagePredictor":
        """Return one column as a binary model."""
        one = slice(i, i + 1)
        weights = np.ascontiguousarray(self.weights[:, one])
        return replace(self, weights=weights, step=self.step[one], bias=self.bias[one])

    def rescaled(self, slope: float, intercepts: ArrayLike) -> Self:
        return replace(
            self,
            step=self.step * slope,
            bias=self.bias * slope + np.ravel(intercepts)[-len(self.bias) :],
            length_penalty=self.length_penalty * slope,
        )


def _share_rows(first: Member[PassagePredictor], second: Member[PassagePredictor]) -> bool:
    return (first.language, first.lexicon) == (second.language, second.lexicon) and np.array_equal(
        first.predictor.checks, second.predictor.checks
    )


class WeightTable:
    """All the columns of some predictors that have the same checks, read in one pass.

    A row has a feature's weights, padded to whole blocks, with its check in the last place.
    A row of zeros after the others stands for every unknown feature.
    """

    def __init__(self, predictors: Sequence[PassagePredictor]) -> None:
        self._predictors = predictors
        self.scales = np.array(
            [
                (p.bias[i], p.step[i], p.length_penalty)
                for p in predictors
                for i in range(len(p.bias))
            ]
        )

    @cached_property
    def table(self) -> NDArray[np.int16]:
        checks = self._predictors[0].checks
        key = (id(checks), *(id(each.weights) for each in self._predictors))
        if (shared := _tables.get(key)) is not None:
            return shared
        columns = [column for each in self._predictors for column in each.weights.T]
        table = np.zeros((len(checks) + 1, -(-len(columns) // _BLOCK) * _BLOCK + 1), np.int16)
        for i, column in [*enumerate(columns), (-1, checks)]:
            table[:-1, i] = column
        _tables[key] = table
        return table

    def weigh(
        self, tokens: Tokens, chosen: NDArray[np.bool_], scores: Floats, columns: NDArray[np.int64]
    ) -> "WordWeights":
        """Write the chosen texts' probabilities into those columns of ``scores``."""
        weights = np.empty((len(tokens.words), self.table.shape[1] - 1), np.int32)
        passages = np.empty((len(tokens), len(columns), 2), np.int64)
        _weigh(
            tokens.words, tokens.letters, tokens.bounds, chosen, self.table, self.scales,
            columns, scores, weights, passages,
        )  # fmt: skip
        return WordWeights(tokens, weights, passages, self.scales)


@dataclass(eq=False)
class WordWeights:
    """What each word added, and which passage decided, for the texts that a table weighed."""

    tokens: Tokens
    weights: NDArray[np.int32]
    passages: NDArray[np.int64]
    scales: NDArray[np.float64]

    def spans(self, text: int, column: int) -> list[Span]:
        """Return the deciding passage's words, and its phrases whole, with their log-odds."""
        first, end = self.passages[text, column].tolist()
        words, step = self.tokens.words, self.scales.item(column, 1)
        spans: list[Span] = []
        opening, total = None, 0
        for word, weight in zip(
            words[first:end].tolist(), self.weights[first:end, column].tolist(), strict=True
        ):
            _, _, start, stop, _, flags, _ = word
            opening, total = start if opening is None else opening, total + weight
            if not flags & IN_PHRASE:
                if total:
                    spans.append({"start": opening, "end": stop, "weight": round(total * step, 4)})
                opening, total = None, 0
        return spans


@inlined
def place(key: int, rows: int) -> tuple[int, int]:
    """Return a feature's row among a power of two, and its check, which is never 0."""
    return (key >> 40) & (rows - 1), ((key >> 25) & 0x7FFF) - 0x8000


@inlined
def _cut(words: Words, i: int, first: int, end: int, penalty: float) -> float:
    """Return what it costs a passage to begin or end just before word ``i``."""
    if not first < i < end or words[unsigned(i)]["flags"] & SENTENCE_START:
        return 0.0
    return np.inf if words[unsigned(i - 1)]["flags"] & IN_PHRASE else penalty


@inlined
def worst_passage(
    words: Words, weights: NDArray[Any], first: int, end: int, column: int, penalty: float
) -> tuple[float, int, int]:
    """Return the sum and bounds of the heaviest run of ``MAX_PASSAGE`` words or fewer.

    A run loses ``penalty`` at each end that cuts a sentence, so that context counts up to a point,
    and for each further sentence, so that mild ones don't pile up. It never cuts a phrase.
    """
    best, best_first, best_end = (-np.inf if first < end else 0.0), first, first
    total, start, cut = -np.inf, first, 0.0
    for i in range(first, end):
        if i - start >= MAX_PASSAGE:
            total, tail = -np.inf, 0.0
            for j in range(i - 1, i - MAX_PASSAGE, -1):
                tail += weights[j, column]
                if tail - _cut(words, j, first, end, penalty) > total:
                    total, start = tail - _cut(words, j, first, end, penalty), j
                tail -= penalty * (words[j]["flags"] & SENTENCE_START)
        total -= penalty * (words[unsigned(i)]["flags"] & SENTENCE_START)
        # In arithmetic, because the processor can't predict either choice.
        start += (total <= -cut) * (i - start)
        total = max(total, -cut) + weights[unsigned(i), unsigned(column)]
        cut = _cut(words, i + 1, first, end, penalty)
        better = total - cut > best
        best_first += better * (start - best_first)
        best_end += better * (i + 1 - best_end)
        best = max(best, total - cut)
    return best, best_first, best_end


@routine
def _add_up(
    words: Words,
    letters: Letters,
    first: int,
    end: int,
    table: NDArray[np.int16],
    keys: NDArray[np.int64],
    counts: NDArray[np.int64],
    weights: NDArray[np.int32],
) -> None:
    """Write each word's weights. Features are listed first, so that their look-ups overlap."""
    i, unknown, width = first, len(table) - 1, table.shape[1] - 1
    while i < end:
        batch, count = i, 0
        while i < end and count <= len(keys) - MAX_FEATURES:
            listed, count = count, word_features(words, letters, first, end, i, keys, count)
            for j in range(listed, count):
                # A row may lie across two cache lines.
                at = place(keys[unsigned(j)], unknown)[0] * (width + 1)
                prefetch(table, at)
                prefetch(table, at + width)
            counts[unsigned(i - batch)] = count
            i += 1
        for j in range(count):
            row, check = place(keys[j], unknown)
            keys[j] = row if table[unsigned(row), unsigned(width)] == check else unknown
        for block in range(0, width, _BLOCK):
            j = 0
            for word in range(batch, i):
                a = b = c = d = e = 0
                while j < counts[unsigned(word - batch)]:
                    own = table[unsigned(keys[unsigned(j)]), block:]
                    a, b, c, d, e = a + own[0], b + own[1], c + own[2], d + own[3], e + own[4]
                    j += 1
                sums = weights[unsigned(word), block:]
                sums[0], sums[1], sums[2], sums[3], sums[4] = a, b, c, d, e


@routine
def _log_other_cues(words: Words, first: int, end: int, start: int, stop: int) -> float:
    """Return the log of a long text's count of different cues outside the passage.

    Polite or repeated padding adds none.
    """
    if end - first <= MAX_PASSAGE:
        return 0.0
    count, seen = 0, 0
    for i in range(first, end):
        if is_cue(words[i]["word_class"]) and not start <= i < stop:
            bit = 1 << slot(words[i]["key"], 6)
            count += seen & bit == 0
            seen |= bit
    return float(np.log1p(count * (1 - MAX_PASSAGE / (end - first))))


@kernel
def _weigh(
    words: Words,
    letters: Letters,
    bounds: NDArray[np.int64],
    chosen: NDArray[np.bool_],
    table: NDArray[np.int16],
    scales: NDArray[np.float64],
    columns: NDArray[np.int64],
    scores: NDArray[np.float64],
    weights: NDArray[np.int32],
    passages: NDArray[np.int64],
) -> None:
    keys, counts = np.empty(_BUFFER, np.int64), np.empty(_BUFFER, np.int64)
    penalty = BOUNDARY_PENALTY / STEP
    for text in range(len(chosen)):
        if not chosen[text]:
            continue
        first, end = bounds[text], bounds[text + 1]
        _add_up(words, letters, first, end, table, keys, counts, weights)
        for column in range(len(columns)):
            total, start, stop = worst_passage(words, weights, first, end, column, penalty)
            passages[text, column, 0], passages[text, column, 1] = start, stop
            excess = _log_other_cues(words, first, end, start, stop)
            log_odds = scales[column, 0] + scales[column, 1] * total - scales[column, 2] * excess
            scores[text, columns[column]] = 1 / (1 + np.exp(min(-log_odds, 700.0)))
