"""A scan in progress, and the ways to add a word to it."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tamiz.kernels import inlined, routine, unsigned
from tamiz.text import words as flags
from tamiz.text.characters import Glyphs, Positions, is_upper
from tamiz.text.disguises import (
    KeyTable,
    Letters,
    key_of,
    tidy,
)
from tamiz.text.hashing import lookup
from tamiz.text.vocabulary import CONTINUES, KNOWN, class_of
from tamiz.text.words import Words

MAX_JOINED = 96
# The fields of ``Scan.state``: how many words and letters are written, and the next word's flags.
WORD_COUNT, LETTER_COUNT, PENDING = range(3)
OPENS_SENTENCE = flags.SENTENCE_START | flags.CLAUSE_START


class Scan(NamedTuple):
    """The text being read, the lexicon, the output so far and room to work in."""

    glyphs: Glyphs
    origins: Positions
    table: KeyTable
    known: NDArray[np.uint8]
    classed: NDArray[np.uint8]
    rude_words: NDArray[np.int32]
    words: Words
    letters: Letters
    state: NDArray[np.int64]
    places: Positions
    work: NDArray[np.int32]


@inlined
def add_word(scan: Scan, start: int, end: int, length: int, key: int, marks: int) -> None:
    """Add the word of ``glyphs[start:end]``, whose letters are already written."""
    value = lookup(scan.table, key)
    word = scan.words[unsigned(scan.state[WORD_COUNT])]
    word["key"], word["word_class"] = key, class_of(value)
    word["first"], word["length"] = scan.state[LETTER_COUNT], length
    word["start"], word["end"] = scan.origins[unsigned(start)], scan.origins[unsigned(end)]
    word["flags"] = (
        marks
        | scan.state[PENDING]
        | flags.CAPITALISED * is_upper(scan.glyphs[unsigned(start)])
        | flags.LISTED * (value & KNOWN != 0)
        | flags.OPENS_PHRASE * (value & CONTINUES != 0)
    )
    scan.state[WORD_COUNT] += 1
    scan.state[LETTER_COUNT] += length
    scan.state[PENDING] = 0


@routine
def add_written(scan: Scan, start: int, end: int, length: int, marks: int) -> None:
    add_word(
        scan, start, end, length, key_of(scan.letters, scan.state[LETTER_COUNT], length), marks
    )


@routine
def add_tidied(scan: Scan, start: int, end: int, marks: int) -> None:
    length = tidy(
        scan.glyphs, start, end, scan.table, scan.known, scan.letters, scan.state[LETTER_COUNT]
    )
    add_written(scan, start, end, length, marks)


@routine
def take_back(scan: Scan, count: int) -> None:
    """Remove the last words, but leave their letters written."""
    scan.state[WORD_COUNT] -= count
    word = scan.words[scan.state[WORD_COUNT]]
    scan.state[LETTER_COUNT], scan.state[PENDING] = word["first"], word["flags"] & OPENS_SENTENCE
