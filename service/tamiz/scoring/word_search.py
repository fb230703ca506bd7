"""The kernels that look for listed words among the words of some texts."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tamiz.kernels import inlined, kernel, routine, unsigned, widen
from tamiz.text.characters import FOREIGN, Glyphs, kind_of
from tamiz.text.disguises import Letters
from tamiz.text.hashing import lookup, may_hold, mix
from tamiz.text.words import HASHTAG, SENTENCE_START, Words

Integers = NDArray[np.int64]

#: The columns of an array of matches. ``START`` and ``END`` are code points of the text.
TEXT, START, END, WORD_LIST, FLAGS = range(5)


class Index(NamedTuple):
    """Each entry of the word lists, and each beginning of one, has a row.

    ``table`` gives a key's row plus one. ``filter`` has each entry's longest word, which is
    likely its rarest, and which follows ``lead`` other words at most. It lacks the stretched
    entries, which only a stretched word can match.
    ``shortest[row, word_list]`` is the number of characters that a match needs, since "KKK" is read
    as a stretched "k" but "k" must not match it. ``crosses[row]`` says that the entry itself has a
    full stop before the row's last word.
    """

    table: Integers
    filter: NDArray[np.uint8]
    shortest: NDArray[np.int32]
    crosses: NDArray[np.bool_]
    lead: int


@kernel
def phrase_keys(words: Words, bounds: Integers) -> Integers:
    """Return, for each word, the key of its text up to there."""
    keys = np.empty(len(words), np.int64)
    for text in range(len(bounds) - 1):
        for i in range(bounds[text], bounds[text + 1]):
            keys[i] = mix(keys[i - 1], words[i]["key"]) if i > bounds[text] else words[i]["key"]
    return keys


@kernel
def find_matches(
    words: Words,
    bounds: Integers,
    table: Integers,
    keys: NDArray[np.uint8],
    shortest: NDArray[np.int32],
    crosses: NDArray[np.bool_],
    lead: int,
) -> Integers:
    """Return a row for each match, by text and start. Its flags are those of its first word."""
    rows = np.empty((len(bounds), 5), np.int64)
    count = _write_matches(words, bounds, table, keys, shortest, crosses, lead, rows)
    if count > len(rows):
        rows = np.empty((count, 5), np.int64)
        _write_matches(words, bounds, table, keys, shortest, crosses, lead, rows)
    return rows[:count]


@routine
def _write_matches(
    words: Words,
    bounds: Integers,
    table: Integers,
    keys: NDArray[np.uint8],
    shortest: NDArray[np.int32],
    crosses: NDArray[np.bool_],
    lead: int,
    rows: Integers,
) -> int:
    """Write the matches that fit, and count them all."""
    count = text = untried = 0
    for anchor in range(len(words)):
        word = words[unsigned(anchor)]
        if not (may_hold(keys, word["key"]) | (word["end"] - word["start"] > word["length"])):
            continue
        while bounds[text + 1] <= anchor:
            text += 1
        first, untried = max(untried, bounds[text], anchor - lead), anchor + 1
        for i in range(first, untried):
            key = words[i]["key"]
            for j in range(i, bounds[text + 1]):
                key = mix(key, words[j]["key"]) if j > i else key
                row = lookup(table, key) - 1
                if row < 0 or (j > i and words[j]["flags"] & SENTENCE_START and not crosses[row]):
                    break
                start, end = widen(words[i]["start"]), widen(words[j]["end"])
                for word_list in range(shortest.shape[1]):
                    found = end - start >= shortest[row, word_list]
                    if found and count < len(rows):
                        rows[count, TEXT], rows[count, START], rows[count, END] = text, start, end
                        rows[count, WORD_LIST], rows[count, FLAGS] = word_list, words[i]["flags"]
                    count += found
    return count


@inlined
def _is_letter(points: Letters, glyphs: Glyphs, i: int) -> bool:
    return points[i] < len(glyphs) and kind_of(glyphs[points[i]]) <= FOREIGN


@kernel
def merge_matches(
    matches: Integers, reread: Integers, windows: Integers, points: Letters, glyphs: Glyphs
) -> Integers:
    """Add the matches that were ``reread`` in ``windows``, whose code points are ``points``.

    The result is sorted by text, start and word list. A match may stand twice.
    """
    rows, count = np.concatenate((matches, reread)), len(matches)
    offset = passed = 0
    for match in reread:
        while passed < match[TEXT]:
            offset, passed = offset + windows[passed, END] - windows[passed, START], passed + 1
        text, opening, closing = windows[passed, 0], windows[passed, 1], windows[passed, 2]
        start, end = offset + match[START], offset + match[END]
        # With "pera" listed, the scanner would find it in "espera" and in the mention "@pera".
        inside = (start > offset and _is_letter(points, glyphs, start - 1)) or (
            opening + match[END] < closing and _is_letter(points, glyphs, end)
        )
        if match[FLAGS] & HASHTAG or not (inside or points[start] == ord("@")):
            rows[count, TEXT], rows[count, FLAGS] = text, match[FLAGS]
            rows[count, START], rows[count, END] = opening + match[START], opening + match[END]
            rows[count, WORD_LIST], count = match[WORD_LIST], count + 1
    order = (rows[:count, TEXT] << 32 | rows[:count, START]) << 2 | rows[:count, WORD_LIST]
    return rows[order.argsort(kind="mergesort")]
