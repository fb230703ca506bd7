"""The kernels that find the places where a listed word may be disguised."""

import numpy as np
from numpy.typing import NDArray

from tamiz.kernels import inlined, kernel, routine, unsigned, widen
from tamiz.scoring.word_search import END, START, TEXT, Integers
from tamiz.text.characters import Glyphs, in_word
from tamiz.text.disguises import Letters
from tamiz.text.hashing import EMPTY_KEY, extend, lookup, may_hold
from tamiz.text.vocabulary import MAX_WORD
from tamiz.text.words import HASHTAG, LISTED, Words

#: A shorter word would be found in too many places by chance.
SHORTEST_DISGUISED = 3


@kernel
def prefix_keys(words: Words, letters: Letters) -> Integers:
    """Return the key of each beginning of each word, the whole word included."""
    keys = []
    for word in words:
        key = EMPTY_KEY
        for letter in letters[word["first"] : word["first"] + word["length"]]:
            key = extend(key, widen(letter))
            keys.append(key)
    return np.array(keys)


@inlined
def _is_mask(point: int) -> bool:
    return (point == ord("*")) | (point == ord("@")) | (point == ord("$"))


@inlined
def _only_separates(point: int) -> bool:
    """Tell whether a symbol neither stands for a letter nor masks one."""
    return (point == ord(",")) | (point == ord(".")) | (point == ord(":")) | (point == ord("/"))


@inlined
def _is_digit(point: int) -> bool:
    return (point >= ord("0")) & (point <= ord("9"))


@routine
def _count_digits(points: Letters) -> int:
    digits = 0
    for i in range(len(points)):
        digits += _is_digit(points[i])
    return digits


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
    return 0 < _count_digits(points[start:end]) < end - start and end - start > 2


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
            if not may_hold(keys, key):
                break
            if SHORTEST_DISGUISED <= i - start + 1 < length and lookup(known, key):
                return True
    return False


@routine
def _may_join(
    points: Letters, words: Words, letters: Letters, known: Integers, keys: NDArray[np.uint8]
) -> bool:
    """Tell whether the first of some words may begin a listed one, as in "ca.cas"."""
    key, previous = EMPTY_KEY, 0
    for i in range(min(len(words), MAX_WORD)):
        for letter in letters[words[i]["first"] : words[i]["first"] + words[i]["length"]]:
            key, previous = key if letter == previous else extend(key, widen(letter)), widen(letter)
        if not may_hold(keys, key):
            return False
        if i + 1 == len(words) or lookup(known, key) * i:
            return lookup(known, key) != 0
        end = words[i]["end"]
        if words[i + 1]["start"] != end + 1 or not _only_separates(points[end]):
            return bool(points[end] > ord(" "))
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
) -> tuple[Integers, Letters, Integers]:
    """Return the runs of words within ``reach`` of a likely disguise.

    Each has a row of its text, start and end. Their code points and their lengths follow.
    The table ``known`` has each listed word, also with its double letters made single, and the
    filter ``keys`` has their beginnings.
    """
    windows = np.empty((len(words), 3), np.int64)
    count = _write_windows(
        points, lengths, glyphs, words, letters, bounds, known, keys, reach, windows
    )
    sizes = windows[:count, END] - windows[:count, START]
    own, offsets, at = np.empty(sizes.sum(), np.uint32), lengths.cumsum() - lengths, 0
    for i in range(count):
        first = offsets[windows[i, TEXT]] + windows[i, START]
        for j in range(sizes[i]):
            own[unsigned(at + j)] = points[unsigned(first + j)]
        at += sizes[i]
    return windows[:count], own, sizes


@routine
def _write_windows(
    points: Letters,
    lengths: Integers,
    glyphs: Glyphs,
    words: Words,
    letters: Letters,
    bounds: Integers,
    known: Integers,
    keys: NDArray[np.uint8],
    reach: int,
    windows: Integers,
) -> int:
    count = offset = 0
    for text in range(len(lengths)):
        first, last, stop = bounds[text], bounds[text + 1] - 1, offset + lengths[text]
        digits, may_open = 0, False
        # Most digits are in links, after the last word.
        if first <= last:
            digits = _count_digits(
                points[offset + words[first]["start"] : offset + words[last]["end"]]
            )
        for i in range(first, last + 1):
            word = words[unsigned(i)]
            start, end, length = offset + word["start"], offset + word["end"], word["length"]
            is_fragment = (length == 1) | (word["flags"] & LISTED == 0)
            was_fragment, may_open = may_open, is_fragment & may_hold(keys, word["key"])
            after_dollar = points[unsigned(max(start - 1, offset))] == ord("$")
            symbol = points[unsigned(min(end, stop - 1))]
            after = points[unsigned(min(end + 1, stop - 1))]
            touched = (end < stop) & (symbol > ord(" ")) & ((after > ord(" ")) | _is_mask(symbol))
            doubtful = was_fragment | (digits > 0) | (word["flags"] & HASHTAG != 0)
            # One branch for the usual word: several would be mispredicted.
            if not (after_dollar | touched | (end - start > length) | (is_fragment & doubtful)):
                continue
            # The words, from ``low`` to ``high``, that a disguised one may have been read as.
            low = high = i
            disguised = after_dollar
            if touched and _runs_on(points, glyphs, end, stop):
                is_plain = digits == 0 and _only_separates(symbol) and after >= ord("A")
                is_plain &= word["flags"] & HASHTAG == 0
                rest = words[i : last + 1]
                if not is_plain or _may_join(points[offset:stop], rest, letters, known, keys):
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
    return count
