"""The tweet model: each word adds to the log-odds, and a text's worst passage gives its score.

Words outside that passage count for nothing, so padding can't water an insult down.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tamiz.kernels import inlined, kernel, routine
from tamiz.text import Tokens
from tamiz.text.disguises import Letters
from tamiz.text.features import MAX_FEATURES, word_features
from tamiz.text.hashing import slot
from tamiz.text.vocabulary import is_cue
from tamiz.text.words import IN_PHRASE, SENTENCE_START, Words

MAX_PASSAGE = 48
# Weights are whole numbers of this step, in the log-odds that training fits, as is the toll.
STEP = 1 / 128
TOLL = 0.5
# A row of the table is one feature's check and its weight in this many columns: eight bytes.
LANES = 3
_BUFFER = 2048


@dataclass(frozen=True, eq=False)
class PassagePredictor:
    """``weights`` has one column for a binary model, else one for each label.

    A feature's weights stand in the row that ``place`` gives, if that row holds its check.
    A column's log-odds are ``bias + step * (the passage's weights - tolls)``. A long text
    has more chances to trip, so it loses ``length_penalty`` times the log of their number.
    """

    checks: NDArray[np.int16]
    weights: NDArray[np.int16]
    step: NDArray[np.float64]
    bias: NDArray[np.float64]
    length_penalty: float

    def predict(self, tokens: Tokens) -> NDArray[np.float64]:
        """Return each text's probability in each column."""
        scores = np.empty((len(tokens), len(self.bias)))
        for stack, columns in stack_up([(self, i) for i in range(len(self.bias))]):
            stack.weigh(tokens, np.ones(len(tokens), bool), scores, columns)
        return scores

    def column(self, i: int) -> "PassagePredictor":
        """Return one column as a binary model."""
        one = slice(i, i + 1)
        weights = np.ascontiguousarray(self.weights[:, one])
        return replace(self, weights=weights, step=self.step[one], bias=self.bias[one])

    def rescaled(self, slope: float, intercept: float) -> "PassagePredictor":
        """Return the model whose log-odds are ``slope * ours + intercept``."""
        return replace(
            self,
            step=self.step * slope,
            bias=self.bias * slope + intercept,
            length_penalty=self.length_penalty * slope,
        )


class Stack:
    """Up to three columns of models that share their rows, read in one pass."""

    def __init__(self, columns: Sequence[tuple[PassagePredictor, int]]) -> None:
        self.table = np.zeros((len(columns[0][0].checks), 1 + LANES), np.int16)
        self.table[:, 0] = columns[0][0].checks
        for lane, (model, column) in enumerate(columns, 1):
            self.table[:, lane] = model.weights[:, column]
        self.scales = np.array([(m.bias[i], m.step[i], m.length_penalty) for m, i in columns])

    def weigh(
        self,
        tokens: Tokens,
        chosen: NDArray[np.bool_],
        scores: NDArray[np.float64],
        columns: NDArray[np.int64],
    ) -> "Weighing":
        """Write the chosen texts' probabilities into those columns of ``scores``."""
        weights = np.empty((len(tokens.words), LANES), np.int32)
        passages = np.empty((len(tokens), LANES, 2), np.int64)
        _weigh(
            tokens.words, tokens.letters, tokens.bounds, chosen, self.table, self.scales,
            columns, scores, weights, passages,
        )  # fmt: skip
        return Weighing(tokens, weights, passages, self.scales)


@dataclass(eq=False)
class Weighing:
    """What each word added, and which passage decided, for the texts that a stack weighed."""

    tokens: Tokens
    weights: NDArray[np.int32]
    passages: NDArray[np.int64]
    scales: NDArray[np.float64]

    def spans(self, text: int, lane: int) -> list[dict[str, Any]]:
        """Return the deciding passage's words, and its phrases whole, with their log-odds."""
        first, end = self.passages[text, lane].tolist()
        words, step = self.tokens.words, self.scales.item(lane, 1)
        spans: list[dict[str, Any]] = []
        opening, total = None, 0
        for word, weight in zip(
            words[first:end].tolist(), self.weights[first:end, lane].tolist(), strict=True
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
def _cut(words: Words, i: int, first: int, end: int, toll: float) -> float:
    """Return what it costs a passage to begin or end just before word ``i``."""
    if not first < i < end or words[i]["flags"] & SENTENCE_START:
        return 0.0
    return np.inf if words[i - 1]["flags"] & IN_PHRASE else toll


@inlined
def worst_passage(
    words: Words, weights: NDArray[Any], first: int, end: int, lane: int, toll: float
) -> tuple[float, int, int]:
    """Return the sum and bounds of the heaviest run of ``MAX_PASSAGE`` words or fewer.

    A run pays ``toll`` at each end that cuts a sentence, so that context counts up to a point,
    and for each further sentence, so that mild ones don't pile up. It never cuts a phrase.
    """
    best, best_first, best_end = (-np.inf if first < end else 0.0), first, first
    total, start, cut = -np.inf, first, 0.0
    for i in range(first, end):
        if i - start >= MAX_PASSAGE:
            total, tail = -np.inf, 0.0
            for j in range(i - 1, i - MAX_PASSAGE, -1):
                tail += weights[j, lane]
                if tail - _cut(words, j, first, end, toll) > total:
                    total, start = tail - _cut(words, j, first, end, toll), j
                tail -= toll * (words[j]["flags"] & SENTENCE_START)
        total -= toll * (words[i]["flags"] & SENTENCE_START)
        if total <= -cut:
            total, start = -cut, i
        total += weights[i, lane]
        cut = _cut(words, i + 1, first, end, toll)
        if total - cut > best:
            best, best_first, best_end = total - cut, start, i + 1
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
    i = first
    while i < end:
        batch, count = i, 0
        while i < end and count <= len(keys) - MAX_FEATURES:
            count = word_features(words, letters, first, end, i, keys, count)
            counts[i - batch] = count
            i += 1
        j = 0
        for word in range(batch, i):
            a = b = c = 0
            while j < counts[word - batch]:
                row, check = place(keys[j], len(table))
                found = -(table[row, 0] == check)
                a, b, c = (
                    a + (table[row, 1] & found),
                    b + (table[row, 2] & found),
                    c + (table[row, 3] & found),
                )
                j += 1
            weights[word, 0], weights[word, 1], weights[word, 2] = a, b, c


@routine
def _chances(words: Words, first: int, end: int, start: int, stop: int) -> float:
    """Return the log of how many more chances than a tweet a long text had to trip.

    They are its different cues outside the passage, so polite or repeated padding adds none.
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
    for text in range(len(chosen)):
        if not chosen[text]:
            continue
        first, end = bounds[text], bounds[text + 1]
        _add_up(words, letters, first, end, table, keys, counts, weights)
        for lane in range(len(columns)):
            total, start, stop = worst_passage(words, weights, first, end, lane, TOLL / STEP)
            passages[text, lane, 0], passages[text, lane, 1] = start, stop
            excess = _chances(words, first, end, start, stop)
            log_odds = scales[lane, 0] + scales[lane, 1] * total - scales[lane, 2] * excess
            scores[text, columns[lane]] = 1 / (1 + np.exp(min(-log_odds, 700.0)))


def stack_up(
    columns: Sequence[tuple[PassagePredictor, int]],
) -> list[tuple[Stack, NDArray[np.int64]]]:
    """Pack models' columns into as few stacks as they fit, each with the positions it took."""
    groups: list[list[int]] = []
    for position, (model, _) in enumerate(columns):
        for group in groups:
            if len(group) < LANES and np.array_equal(columns[group[0]][0].checks, model.checks):
                group.append(position)
                break
        else:
            groups.append([position])
    return [(Stack([columns[i] for i in group]), np.array(group)) for group in groups]
