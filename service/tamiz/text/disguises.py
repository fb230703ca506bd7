"""Finds the spelling behind stretched letters, digits for letters, masks and joined words."""

import numpy as np
from numpy.typing import NDArray

from tamiz.kernels import inlined, routine, unsigned, widen
from tamiz.text.characters import DIGIT, LETTER, Glyphs, folded, in_word, kind_of
from tamiz.text.classes import INNOCENT, YOU, YOU_ARE
from tamiz.text.hashing import EMPTY_KEY, extend, lookup, lookup_among, may_hold
from tamiz.text.vocabulary import CLASS_MASK, KNOWN, MAX_WORD, is_cue, is_hostile, shape

Letters = NDArray[np.uint32]
KeyTable = NDArray[np.int64]

# What to keep of a stretched letter: two of a consonant only, two of any letter, or one.
_DOUBLE_CONSONANTS, _DOUBLE_ALL, _SINGLE = range(3)
# A stand-in that may be either of two letters has a second reading.
_READINGS = np.array([np.arange(128)] * 2)
_READINGS[0, [ord(c) for c in "013456789@$!|"]] = [*map(ord, "oieasgtbgasil")]
_READINGS[1] = _READINGS[0]
_READINGS[1, [ord(c) for c in "1@|"]] = [*map(ord, "loi")]
_AS_WRITTEN = -1
_MASKS = np.isin(np.arange(128), [ord(c) for c in "*#%_@$!-"])
_VOWELS = np.isin(np.arange(128), [ord(c) for c in "aeiou"])
# What each piece costs when letters are cut into words, and the length from which a known word is
# unlikely to be there by chance.
_WORD, _TINY_WORD, _UNKNOWN_PIECE, _NEVER = 2, 3, 6, 1 << 20
_SAFE_LENGTH = 6
_SHORTEST_CUE = 4


@inlined
def read_as_letter(glyph: int, reading: int) -> int:
    """Return the letter that a glyph stands for, or else its own character."""
    character = folded(glyph)
    return _READINGS[reading, character] if character < 128 else character


@inlined
def never_doubles(letter: int) -> bool:
    return (letter == ord("a")) | (letter == ord("i")) | (letter == ord("u"))


@inlined
def is_stretched(letter: int, previous: int, doubled: bool) -> bool:
    """Tell whether a letter is one too many, after ``previous``, which may be ``doubled``."""
    return (letter == previous) & (doubled | never_doubles(letter))


@inlined
def key_of(letters: Letters, first: int, length: int) -> int:
    key = EMPTY_KEY
    for i in range(first, first + length):
        key = extend(key, widen(letters[unsigned(i)]))
    return key


@routine
def _shrink(letters: Letters, first: int, length: int, keep: int) -> int:
    """Shorten the stretched letters of a word in place, and return its new length."""
    end, i, at = first + length, first, first
    while i < end:
        letter, run = letters[i], 1
        while i + run < end and letters[i + run] == letter:
            run += 1
        i += run
        if not ord("0") <= letter <= ord("9") and run > (1 if never_doubles(letter) else 2):
            vowel = letter < 128 and _VOWELS[letter]
            run = 2 if keep == _DOUBLE_ALL or (keep == _DOUBLE_CONSONANTS and not vowel) else 1
        for _ in range(run):
            letters[at] = letter
            at += 1
    return at - first


@routine
def _spell(glyphs: Glyphs, start: int, end: int, reading: int, letters: Letters, first: int) -> int:
    """Write the letters that some glyphs stand for, less separators, and return their number."""
    at = first
    for i in range(start, end):
        letter = folded(glyphs[i]) if reading == _AS_WRITTEN else read_as_letter(glyphs[i], reading)
        if in_word(glyphs[i]) or letter != folded(glyphs[i]):
            letters[at] = letter
            at += 1
    return at - first


@routine
def respell(
    glyphs: Glyphs,
    start: int,
    end: int,
    table: KeyTable,
    known: NDArray[np.uint8],
    letters: Letters,
    first: int,
) -> tuple[int, int]:
    """Write the known word that some glyphs disguise. Return its length and value, or zeros."""
    has_stand_in = False
    for i in range(start, end):
        has_stand_in |= read_as_letter(glyphs[i], 0) != folded(glyphs[i])
    for reading in (0, 1, _AS_WRITTEN):
        for keep in range(3):
            spelled = _spell(glyphs, start, end, reading, letters, first)
            length = _shrink(letters, first, spelled, keep)
            value = lookup_among(table, known, key_of(letters, first, length))
            if value & KNOWN:
                return length, value
            if length == spelled and keep == _DOUBLE_CONSONANTS:
                break
        if not has_stand_in:
            break
    return 0, 0


@inlined
def _write_if_plain(glyphs: Glyphs, start: int, end: int, letters: Letters, first: int) -> bool:
    """Write some glyphs' letters, and tell whether they are only letters, with none stretched."""
    plain, previous, doubled = True, 0, False
    for i in range(end - start):
        glyph = glyphs[unsigned(start + i)]
        letters[unsigned(first + i)] = letter = folded(glyph)
        plain &= (kind_of(glyph) == LETTER) & (not is_stretched(letter, previous, doubled))
        previous, doubled = letter, letter == previous
    return plain


@routine
def tidy(
    glyphs: Glyphs,
    start: int,
    end: int,
    table: KeyTable,
    known: NDArray[np.uint8],
    letters: Letters,
    first: int,
) -> int:
    """Write the likeliest spelling of a word with digits or stretched letters; give its length."""
    if _write_if_plain(glyphs, start, end, letters, first):
        return end - start
    letter_count, inner_digit = 0, False
    for i in range(start, end):
        if kind_of(glyphs[i]) == LETTER:
            inner_digit |= letter_count > 0 and kind_of(glyphs[i - 1]) == DIGIT
            letter_count += 1
    # One letter among digits is a measure or a code, such as "4t" or "10am", not a disguise.
    if letter_count > 1 or (letter_count == 1 and end - start > 3):
        length, _ = respell(glyphs, start, end, table, known, letters, first)
        if length:
            return length
    spelled = _spell(glyphs, start, end, 0 if inner_digit else _AS_WRITTEN, letters, first)
    return _shrink(letters, first, spelled, _SINGLE)


@routine
def _first_of_shape(rude_words: NDArray[np.int32], wanted: int) -> int:
    low, high = 0, len(rude_words)
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if rude_words[middle, 0] < wanted else (low, middle)
    return low


@routine
def unmask(
    glyphs: Glyphs,
    start: int,
    end: int,
    rude_words: NDArray[np.int32],
    letters: Letters,
    first: int,
) -> int:
    """Write the rude word that fits a mask such as "p*ta". Return its length, or 0."""
    length = end - start
    if not 3 <= length <= MAX_WORD:
        return 0
    wanted = shape(length, read_as_letter(glyphs[start], 0))
    for row in range(_first_of_shape(rude_words, wanted), len(rude_words)):
        if rude_words[row, 0] != wanted:
            break
        for i in range(length):
            glyph = glyphs[start + i]
            letters[first + i] = rude_words[row, 1 + i]
            masked = folded(glyph) < 128 and _MASKS[folded(glyph)]
            if not masked and read_as_letter(glyph, 0) != rude_words[row, 1 + i]:
                break
        else:
            return length
    return 0


@inlined
def find_seam(
    letters: Letters, first: int, length: int, table: KeyTable, classed: NDArray[np.uint8]
) -> int:
    """Return where a cue meets another word with a class, as in "eresidiota". Else 0."""
    key = EMPTY_KEY
    for seam in range(1, length - 2):
        key = extend(key, widen(letters[unsigned(first + seam - 1)]))
        if not may_hold(classed, key):
            continue
        rest = key_of(letters, first + seam, length - seam)
        if may_hold(classed, rest):
            left, right = lookup(table, key) & CLASS_MASK, lookup(table, rest) & CLASS_MASK
            if min(left, right) > INNOCENT and (
                (is_cue(left) and seam >= _SHORTEST_CUE)
                or (is_cue(right) and length - seam >= _SHORTEST_CUE)
            ):
                return seam
    return 0


@inlined
def addresses_someone(
    letters: Letters, first: int, table: KeyTable, classed: NDArray[np.uint8]
) -> bool:
    """Tell whether a long word begins like "eres" or "you", as a sentence run together would."""
    for length in range(3, 5):
        if lookup_among(table, classed, key_of(letters, first, length)) & CLASS_MASK in (
            YOU,
            YOU_ARE,
        ):
            return True
    return False


@routine
def holds_hostile_word(
    glyphs: Glyphs, start: int, end: int, table: KeyTable, classed: NDArray[np.uint8]
) -> bool:
    """Tell whether ``separate`` could find one, in a fraction of its time."""
    for i in range(start, end):
        key = EMPTY_KEY
        for j in range(i, min(end, i + MAX_WORD)):
            key = extend(key, read_as_letter(glyphs[unsigned(j)], 0))
            if is_hostile(lookup_among(table, classed, key)):
                return True
    return False


@routine
def separate(
    glyphs: Glyphs,
    places: NDArray[np.int32],
    count: int,
    table: KeyTable,
    known: NDArray[np.uint8],
    work: NDArray[np.int32],
) -> bool:
    """Cut letters that were run together into words, and tell whether one of them is hostile.

    The letters are ``glyphs[places[:count]]``. Afterwards ``work[0, i]`` is where the piece that
    begins at letter ``i`` ends. Known words are cheap and an unknown piece is dear. A short
    word may not touch an unknown piece, or "disputa" would hold an insult.
    """
    ends, best, best_known, hostile = work[0], work[1], work[2], work[3]
    best[count] = best_known[count] = hostile[count] = 0
    for i in range(count - 1, -1, -1):
        # The cost of the letters from i on, and the same where a known word begins there.
        best_known[i], key = _NEVER, EMPTY_KEY
        best[i], ends[i], hostile[i] = _UNKNOWN_PIECE + count - i, count, False
        for end in range(i + 1, min(count, i + MAX_WORD) + 1):
            key = extend(key, read_as_letter(glyphs[places[end - 1]], 0))
            value = lookup_among(table, known, key)
            if not value & KNOWN:
                continue
            short = end - i < _SAFE_LENGTH
            if short and end < count and best_known[end] > best[end]:
                continue
            cost = best[end] + (_TINY_WORD if end - i < 3 else _WORD)
            if cost < best[i]:
                best[i] = best_known[i] = cost
                ends[i], hostile[i] = end, hostile[end] or is_hostile(value)
        if best_known[i] == _NEVER:
            for end in range(i + 1, count):
                cost = _UNKNOWN_PIECE + end - i + best_known[end]
                if cost < best[i] and ends[end] - end >= _SAFE_LENGTH:
                    best[i], ends[i], hostile[i] = cost, end, hostile[end]
    return bool(hostile[0])
