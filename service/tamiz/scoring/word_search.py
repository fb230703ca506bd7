"""The kernels that look for listed words, and for the places where one may be disguised."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tamiz.kernels import inlined, kernel, routine, widen
from tamiz.text.characters import Glyphs, in_word
from tamiz.text.disguises import Letters
from tamiz.text.hashing import EMPTY_KEY, extend, lookup, may_hold, mix
from tamiz.text.vocabulary import MAX_WORD
from tamiz.text.words import HASHTAG, LISTED, SENTENCE_START, Words

Integers = NDArray[np.int64]

#: The columns of an array of matches. ``START`` and ``END`` are code points of the text.
TEXT, START, END, WORD_LIST, FLAGS = range(5)
#: A shorter word would be found in too many places by chance.
SHORTEST_DISGUISED = 3


class Index(NamedTuple):
    """Each entry of the word lists, and each beginning of one, has a row.

    ``table`` gives a key's row plus one. ``filter`` has at least the same keys.
    ``shortest[row, word_list]`` is the number of characters that a match needs, since "KKK" is read
    as a stretched "k" but "k" must not match it. ``crosses[row]`` says that the entry itself has a
    full stop before the row's last word.
    """

    table: Integers
    filter: NDArray[np.uint8]
    shortest: NDArray[np.int32]
    crosses: NDArray[np.bool_]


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
) -> Integers:
    """Return a row for each match. Its flags are those of its first word."""
    found = []
    for text in range(len(bounds) - 1):
        for i in range(bounds[text], bounds[text + 1]):
            key = words[i]["key"]
            if not may_hold(keys, key):
                continue
            for j in range(i, bounds[text + 1]):
                key = mix(key, words[j]["key"]) if j > i else key
                row = lookup(table, key) - 1
                if row < 0 or (j > i and words[j]["flags"] & SENTENCE_START and not crosses[row]):
                    break
                start, end = widen(words[i]["start"]), widen(words[j]["end"])
                for word_list in range(shortest.shape[1]):
                    if end - start >= shortest[row, word_list]:
                        found.append((text, start, end, word_list, widen(words[i]["flags"])))
    rows = np.empty((len(found), 5), np.int64)
    for i in range(len(found)):
        for column in range(5):
            rows[i, column] = found[i][column]
    return rows


@inlined
def _is_mask(point: int) -> bool:
    return point == ord("*") or point == ord("@") or point == ord("$")


@inlined
def _is_digit(point: int) -> bool:
    return (point >= ord("0")) & (point <= ord("9"))


@inlined
def _runs_on(points: Letters, glyphs: Glyphs, end: int, stop: int) -> bool:
    """Tell whether the symbol at ``end`` may be inside a word, as in "c*cas" or "ca-cas"."""
    symbol = points[end]
    if _is_mask(symbol) or end + 1 == stop or symbol == ord("'") or symbol >= 128:
        return _is_mask(symbol)
    after = points[end + 1]
    if in_word(glyphs[symbol]) or (_is_digit(after) and _is_digit(points[end - 1])):
        return False
    repeated = after == symbol and after != ord(".") and after != ord("!") and after != ord("?")
    return repeated or _is_mask(after) or (after < len(glyphs) and in_word(glyphs[after]))


@inlined
def _has_stand_ins(points: Letters, start: int, end: int) -> bool:
    """Tell whether digits may stand for letters. In "4T" or "2024" they don't."""
    digits = 0
    for i in range(start, end):
        digits += _is_digit(points[i])
    return 0 < digits < end - start and end - start > 2


@inlined
def _has(table: Integers, keys: NDArray[np.uint8], key: int) -> bool:
    return may_hold(keys, key) and lookup(table, key) != 0


@routine
def _holds_word(
    letters: Letters, first: int, length: int, known: Integers, keys: NDArray[np.uint8]
) -> bool:
    """Tell whether a listed word is inside a longer one."""
    for start in range(first, first + length):
        key = EMPTY_KEY
        for i in range(start, min(first + length, start + MAX_WORD)):
            key = extend(key, widen(letters[i]))
            if SHORTEST_DISGUISED <= i - start + 1 < length and _has(known, keys, key):
                return True
    return False


@kernel
def disguised_windows(
    points: Letters,
    lengths: Integers,
    glyphs: Glyphs,
    words: Words,
    letters: Letters,
    bounds: Integers,
    known: Integers,
    keys: NDArray[np.uint8],
    reach: int,
) -> Integers:
    """Return the text, start and end of each run of words within ``reach`` of a likely disguise.

    The table ``known`` has each listed word, also with its double letters made single, and the
    filter ``keys`` has them too.
    """
    windows, count, offset = np.empty((len(words), 3), np.int64), 0, 0
    for text in range(len(lengths)):
        first, last, stop = bounds[text], bounds[text + 1] - 1, offset + lengths[text]
        digits, is_fragment = 0, False
        for point in points[offset:stop]:
            digits += _is_digit(point)
        for i in range(first, last + 1):
            word = words[i]
            start, end, length = offset + word["start"], offset + word["end"], word["length"]
            was_fragment, is_fragment = is_fragment, (length == 1) | (word["flags"] & LISTED == 0)
            after_dollar = points[max(start - 1, offset)] == ord("$")
            touched = (points[min(end, stop - 1)] > ord(" ")) & (end < stop)
            doubtful = was_fragment | (digits > 0) | (word["flags"] & HASHTAG != 0)
            # One branch for the usual word: several would be mispredicted.
            if not (after_dollar | touched | (end - start > length) | (is_fragment & doubtful)):
                continue
            # The words, from ``low`` to ``high``, that a disguised one may have been read as.
            low = high = i
            disguised = after_dollar
            if touched and _runs_on(points, glyphs, end, stop):
                disguised, high = True, i + 1
            if end - start > length:
                # Its letters stand apart, or some were stretched.
                disguised |= points[start + 1] < ord("0") or _has(known, keys, word["key"])
            if is_fragment:
                disguised |= digits > 0 and _has_stand_ins(points, start, end)
                if word["flags"] & HASHTAG:
                    disguised |= _holds_word(letters, word["first"], length, known, keys)
                if was_fragment:
                    joined = words[i - 1]["key"]
                    for j in range(word["first"], word["first"] + length):
                        joined = extend(joined, widen(letters[j]))
                    if _has(known, keys, joined):
                        disguised, low = True, i - 1
            if not disguised:
                continue
            opening = words[low - reach - 1]["end"] if low - reach > first else 0
            if count == 0 or windows[count - 1, 0] != text or windows[count - 1, 2] < opening:
                windows[count, 0], windows[count, 1] = text, opening
                count += 1
            closing = words[high + reach + 1]["start"] if high + reach < last else lengths[text]
            windows[count - 1, 2] = closing
        offset = stop
    return windows[:count]
