"""Tells Spanish from English from any other language, by the words that a text uses."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tamiz.kernels import inlined, kernel
from tamiz.models.predictor import Predictor
from tamiz.text import Tokens
from tamiz.text.hashing import build_table, lookup, slot
from tamiz.text.vocabulary import is_rude
from tamiz.text.words import HASHTAG, OTHER_SCRIPT, SENTENCE_START, Words

CODES = ("es", "en", "und")
SPANISH, ENGLISH, OTHER = range(3)
NO_HINT = OTHER

# Evidence is a log-likelihood ratio, stored in a signed byte in steps of this many nats.
STEP = 1 / 8
_HINT = 5.0
_SPANISH_FIRST = 0.25
# A third language needs this much evidence, with no run of words this clearly ours.
_CLEARLY_OTHER = 10.5
_CLEARLY_OURS = 7.0
_OTHER_SCRIPT_LETTER = 1.0
_OUR_RUDE_WORD = 4.0
RECENT_BITS = 7


@dataclass(frozen=True, eq=False)
class LanguagePredictor(Predictor):
    """Each word's evidence for Spanish over English, and for a third language over both.

    It pools all third languages. Saved models rely on its rule: ``SegmentPredictor`` has the one
    that new models get.
    """

    keys: NDArray[np.int64]
    spanish: NDArray[np.int8]
    other: NDArray[np.int8]

    @cached_property
    def _table(self) -> NDArray[np.int64]:
        values = self.spanish.view(np.uint8) | self.other.view(np.uint8).astype(np.int64) << 8
        return build_table(self.keys, values | 1 << 16)

    def identify(
        self, tokens: Tokens, hints: NDArray[np.int8]
    ) -> tuple[NDArray[np.int8], NDArray[np.float64]]:
        """Return each text's index in ``CODES``, and the log-odds behind it.

        The first column is for Spanish over English, the second for a third language.
        """
        languages, log_odds = np.empty(len(hints), np.int8), np.empty((len(hints), 2))
        _identify(tokens.words, tokens.bounds, hints, self._table, languages, log_odds)
        return languages, log_odds


@inlined
def _nats(value: int) -> float:
    return (((value & 0xFF) ^ 0x80) - 0x80) * STEP


@inlined
def script_evidence(word: Any) -> float:
    """Return the evidence for a third language in a word of another script."""
    # One letter may be a smiley's mouth.
    return float(_OTHER_SCRIPT_LETTER * word["length"] + _CLEARLY_OTHER * (word["length"] > 1))


@inlined
def weight_of(word: Any) -> float:
    # Hashtags cross languages freely.
    return 0.25 if word["flags"] & HASHTAG else 1.0


@inlined
def evidence_of(word: Any, table: NDArray[np.int64]) -> tuple[float, float]:
    """Return a word's evidence for Spanish over English, and for a third language over both."""
    if word["flags"] & OTHER_SCRIPT:
        return 0.0, script_evidence(word)
    value, weight = lookup(table, word["key"]), weight_of(word)
    return weight * _nats(value), weight * _nats(value >> 8)


@inlined
def spanish_prior(hint: int) -> float:
    return _HINT * ((hint == SPANISH) - (hint == ENGLISH)) + _SPANISH_FIRST


@inlined
def is_new(word: Any, recent: NDArray[np.int64]) -> bool:
    """Note a word. A repeated one is no new evidence, or "sí, sí, sí" could pile up as Italian."""
    place = slot(word["key"], RECENT_BITS)
    if recent[place] == word["key"]:
        return False
    recent[place] = word["key"]
    return True


@kernel
def _identify(
    words: Words,
    bounds: NDArray[np.int64],
    hints: NDArray[np.int8],
    table: NDArray[np.int64],
    languages: NDArray[np.int8],
    log_odds: NDArray[np.float64],
) -> None:
    recent = np.zeros(1 << RECENT_BITS, np.int64)
    for text in range(len(hints)):
        recent[:] = 0
        spanish = spanish_prior(hints[text])
        other = ours = clearest = sentence = 0.0
        rude = False
        for i in range(bounds[text], bounds[text + 1]):
            word = words[i]
            if is_new(word, recent):
                lean, foreign = evidence_of(word, table)
                if foreign > 0:
                    lean = 0.0
                else:
                    foreign -= _OUR_RUDE_WORD * is_rude(word["word_class"])
                spanish, other, sentence = spanish + lean, other + foreign, sentence + foreign
                ours = max(0.0, ours - foreign)
                clearest = max(clearest, ours)
                rude |= is_rude(word["word_class"])
            if i + 1 == bounds[text + 1] or words[i + 1]["flags"] & SENTENCE_START:
                # Foreign padding can't hide a rude sentence that may be ours.
                if rude and sentence < 0:
                    clearest = np.inf
                sentence, rude = 0.0, False
        other = min(other - _CLEARLY_OTHER, _CLEARLY_OURS - clearest)
        log_odds[text, 0], log_odds[text, 1] = spanish, other
        languages[text] = OTHER if other > 0 else SPANISH if spanish > 0 else ENGLISH
