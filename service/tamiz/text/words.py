"""A word as the models see it, and what its neighbours add to it."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from tamiz.kernels import routine, unsigned
from tamiz.text.classes import PLAIN
from tamiz.text.hashing import lookup_among, mix
from tamiz.text.vocabulary import CLASS_MASK, CONTINUES, KNOWN

# ``start`` and ``end`` are code points of the text as sent; ``first`` and ``length`` place the
# normalised spelling among the letters.
WORD = np.dtype(
    [
        ("key", np.int64),
        ("first", np.int64),
        ("start", np.int32),
        ("end", np.int32),
        ("length", np.int32),
        ("flags", np.uint16),
        ("word_class", np.uint8),
    ],
    align=True,
)
Words = NDArray[Any]

SENTENCE_START = 1
CLAUSE_START = 2
CAPITALISED = 4
QUOTED = 8
HASHTAG = 16
QUESTION = 32
OTHER_SCRIPT = 64
LISTED = 128  # the lexicon has the word
OPENS_PHRASE = 256  # the lexicon has a phrase that begins with it
IN_PHRASE = 512  # it is part of a phrase, whose last word carries the class


@routine
def mark(words: Words, first: int, end: int, flag: int) -> None:
    for i in range(first, end):
        words[i]["flags"] |= flag


@routine
def join_phrases(
    words: Words, first: int, end: int, table: NDArray[np.int64], known: NDArray[np.uint8]
) -> None:
    """Give each of the lexicon's phrases its class, longest match first."""
    i = first
    while i < end:
        last = i
        if words[unsigned(i)]["flags"] & OPENS_PHRASE:
            key = words[unsigned(i)]["key"]
            for j in range(i + 1, end):
                if words[unsigned(j)]["flags"] & SENTENCE_START:
                    break
                key = mix(key, words[unsigned(j)]["key"])
                value = lookup_among(table, known, key)
                if value & KNOWN:
                    last = j
                    phrase_class = value & CLASS_MASK
                if not value & CONTINUES:
                    break
            if last > i:
                mark(words, i, last, IN_PHRASE)
                for j in range(i, last):
                    words[j]["word_class"] = PLAIN
                words[last]["word_class"] = phrase_class
        i = last + 1
