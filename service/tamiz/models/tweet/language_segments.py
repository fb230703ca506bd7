"""Finds a text's likeliest third language, and any Spanish or English segment within it."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tamiz.kernels import inlined, kernel, routine, unsigned
from tamiz.models.tweet.language import (
    ENGLISH,
    OTHER,
    RECENT_BITS,
    SPANISH,
    STEP,
    LanguagePredictor,
    evidence_of,
    is_new,
    script_evidence,
    spanish_prior,
    weight_of,
)
from tamiz.text import Tokens
from tamiz.text.hashing import prefetch_key
from tamiz.text.vocabulary import is_hostile
from tamiz.text.words import CLAUSE_START, OTHER_SCRIPT, SENTENCE_START, Words

# All in nats. A text with no more pooled evidence than this is ours without a closer look.
_SCREEN = 1.0
# One borrowed word, unless it is hostile, makes no segment.
_WORD_CAP = 5.0
# A hostile word's evidence for our languages counts twice, and gains this much.
_HOSTILE_BONUS = 1.0
# What a segment pays for each end that cuts a clause.
_BOUNDARY_PENALTY = 1.0
# The evidence of the word this far ahead is prefetched.
_AHEAD = 12


@dataclass(frozen=True, eq=False)
class SegmentPredictor(LanguagePredictor):
    """Screens texts with the pooled evidence, and weighs the doubtful ones language by language.

    ``third`` has a row for each of the sorted ``keys``: the word's evidence for each third language
    over Spanish and English. Its last column is for a language that shares no word with them.
    ``margins`` has the evidence that each of the other columns needs.
    """

    third: NDArray[np.int8]
    margins: NDArray[np.float64]
    min_segment: float

    def identify(
        self, tokens: Tokens, hints: NDArray[np.int8]
    ) -> tuple[NDArray[np.int8], NDArray[np.float64]]:
        languages, log_odds = np.empty(len(hints), np.int8), np.empty((len(hints), 2))
        _identify(
            tokens.words,
            tokens.bounds,
            hints,
            self._table,
            self.keys,
            self.third,
            self.margins,
            self.min_segment,
            languages,
            log_odds,
        )
        return languages, log_odds


@inlined
def _row(word: Any, keys: NDArray[np.int64]) -> int:
    """Return a word's place among the keys, or -1."""
    low, size = 0, len(keys)
    while size > 1:
        low += size // 2 * (keys[low + size // 2] <= word["key"])
        size -= size // 2
    return low if size and keys[low] == word["key"] else -1


@inlined
def _most_foreign(word: Any) -> float:
    """Keep a word that is hostile in our languages from counting for another, as "puta" would."""
    return 0.0 if is_hostile(word["word_class"]) else np.inf


@routine
def _likeliest_third(
    words: Words,
    rows: NDArray[np.int64],
    third: NDArray[np.int8],
    margins: NDArray[np.float64],
    recent: NDArray[np.int64],
    totals: NDArray[np.float64],
) -> tuple[int, float]:
    """Return the column of a text's likeliest third language, and its log-odds over ours."""
    script = 0.0
    for i in range(len(words)):
        word = words[i]
        if not is_new(word, recent):
            continue
        if word["flags"] & OTHER_SCRIPT:
            script += script_evidence(word)
        elif rows[i] >= 0:
            row, weight, most = rows[i], STEP * weight_of(word), _most_foreign(word)
            for column in range(len(margins)):
                totals[column] += min(third[row, column] * weight, most)
    likeliest, log_odds = len(margins), -np.inf if len(margins) else -_WORD_CAP
    for column in range(len(margins)):
        if totals[column] - margins[column] > log_odds:
            likeliest, log_odds = column, totals[column] - margins[column]
    # If only its script makes a text foreign, no third language explains its Latin words.
    return likeliest if log_odds > 0 else len(margins), log_odds + script


@inlined
def _penalty(flags: int) -> float:
    return 0.0 if flags & (SENTENCE_START | CLAUSE_START) else _BOUNDARY_PENALTY


@routine
def _clearest_segment(
    words: Words,
    rows: NDArray[np.int64],
    table: NDArray[np.int64],
    third: NDArray[np.int8],
    column: int,
) -> tuple[float, float]:
    """Return the most evidence that a run of words has for our languages, and that run's lean.

    A hostile sentence that is likelier ours than not is always clear enough.
    """
    clearest = clearest_lean = run = run_lean = -np.inf
    hostile_ours = hostile_lean = sentence = sentence_lean = 0.0
    hostile = False
    for i in range(len(words)):
        word = words[i]
        lean, foreign = evidence_of(word, table)
        if rows[i] >= 0 and not word["flags"] & OTHER_SCRIPT:
            foreign = third[rows[i], column] * STEP * weight_of(word)
        ours = min(-foreign, _WORD_CAP)
        lean *= ours > 0
        if is_hostile(word["word_class"]):
            ours, hostile = max(ours, 2 * ours) + _HOSTILE_BONUS, True
        if run <= -_penalty(word["flags"]):
            run, run_lean = -_penalty(word["flags"]), 0.0
        run, run_lean = run + ours, run_lean + lean
        sentence, sentence_lean = sentence + ours, sentence_lean + lean
        following = words[i + 1]["flags"] if i + 1 < len(words) else SENTENCE_START
        if run - _penalty(following) > clearest:
            clearest, clearest_lean = run - _penalty(following), run_lean
        if following & SENTENCE_START:
            if hostile and sentence > hostile_ours:
                hostile_ours, hostile_lean = sentence, sentence_lean
            sentence, sentence_lean, hostile = 0.0, 0.0, False
    return (np.inf, hostile_lean) if hostile_ours > 0 else (clearest, clearest_lean)


@kernel
def _identify(
    words: Words,
    bounds: NDArray[np.int64],
    hints: NDArray[np.int8],
    table: NDArray[np.int64],
    keys: NDArray[np.int64],
    third: NDArray[np.int8],
    margins: NDArray[np.float64],
    min_segment: float,
    languages: NDArray[np.int8],
    log_odds: NDArray[np.float64],
) -> None:
    recent = np.zeros(1 << RECENT_BITS, np.int64)
    for text in range(len(hints)):
        recent[:] = 0
        spanish = pooled = 0.0
        for i in range(bounds[text], bounds[text + 1]):
            prefetch_key(table, words[unsigned(min(i + _AHEAD, len(words) - 1))]["key"])
            if is_new(words[i], recent):
                lean, foreign = evidence_of(words[i], table)
                spanish += lean * (foreign <= 0)
                pooled += min(foreign, _most_foreign(words[i]))
        other = pooled - _SCREEN - _WORD_CAP
        if pooled > _SCREEN:
            own = words[bounds[text] : bounds[text + 1]]
            rows = np.empty(len(own), np.int64)
            for i in range(len(own)):
                rows[i] = _row(own[i], keys)
            recent[:] = 0
            totals = np.zeros(len(margins))
            column, other = _likeliest_third(own, rows, third, margins, recent, totals)
            if other > 0:
                clearest, spanish = _clearest_segment(own, rows, table, third, column)
                # Where the third language barely leads, a fainter segment is enough.
                other = min(other - max(clearest, 0.0), min_segment - clearest)
        spanish += spanish_prior(hints[text])
        log_odds[text, 0], log_odds[text, 1] = spanish, other
        languages[text] = OTHER if other > 0 else SPANISH if spanish > 0 else ENGLISH
