"""Cuts a text's glyphs into normalised words."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tamiz.kernels import inlined, routine
from tamiz.text import characters as kinds
from tamiz.text import words as flags
from tamiz.text.characters import Glyphs, Positions, folded, in_word, is_upper, kind_of
from tamiz.text.disguises import (
    Letters,
    Table,
    find_seam,
    key_of,
    never_doubles,
    respell,
    separate,
    tidy,
    unmask,
)
from tamiz.text.hashing import EMPTY_KEY, extend, lookup
from tamiz.text.placeholders import may_open_placeholder, skip_mention, skip_placeholder
from tamiz.text.vocabulary import CONTINUES, KNOWN, MAX_WORD, class_of, is_cue, is_hostile, is_rude
from tamiz.text.words import Words, join_phrases, mark

MAX_JOINED = 96
_SHORTEST_JOINED = 7
_SHORTEST_SEAMED = 5
# The fields of ``Scan.state``: how many words and letters are written, and the next word's flags.
WORD_COUNT, LETTER_COUNT, PENDING = range(3)
_FLAG_LETTERS = (0x1F1E6, 0x1F1FF)
_OPENS_SENTENCE = flags.SENTENCE_START | flags.CLAUSE_START


class Scan(NamedTuple):
    """The text being read, the lexicon, the output so far and room to work in."""

    glyphs: Glyphs
    origins: Positions
    table: Table
    classed: NDArray[np.uint8]
    rude_words: NDArray[np.int32]
    words: Words
    letters: Letters
    state: NDArray[np.int64]
    places: Positions
    work: NDArray[np.int32]


@inlined
def _add(scan: Scan, start: int, end: int, length: int, key: int, marks: int) -> None:
    """Add the word of ``glyphs[start:end]``, whose letters are already written."""
    value = lookup(scan.table, key)
    word = scan.words[scan.state[WORD_COUNT]]
    word["key"], word["word_class"] = key, class_of(value)
    word["first"], word["length"] = scan.state[LETTER_COUNT], length
    word["start"], word["end"] = scan.origins[start], scan.origins[end]
    word["flags"] = (
        marks
        | scan.state[PENDING]
        | flags.CAPITALISED * is_upper(scan.glyphs[start])
        | flags.LISTED * (value & KNOWN != 0)
        | flags.OPENS_PHRASE * (value & CONTINUES != 0)
    )
    scan.state[WORD_COUNT] += 1
    scan.state[LETTER_COUNT] += length
    scan.state[PENDING] = 0


@routine
def _add_written(scan: Scan, start: int, end: int, length: int, marks: int) -> None:
    _add(scan, start, end, length, key_of(scan.letters, scan.state[LETTER_COUNT], length), marks)


@routine
def _add_tidied(scan: Scan, start: int, end: int, marks: int) -> None:
    length = tidy(scan.glyphs, start, end, scan.table, scan.letters, scan.state[LETTER_COUNT])
    _add_written(scan, start, end, length, marks)


@routine
def _add_separated(scan: Scan, count: int, marks: int) -> None:
    """Add the pieces that ``separate`` has cut."""
    i = 0
    while i < count:
        end = scan.work[0, i]
        _add_tidied(scan, scan.places[i], scan.places[end - 1] + 1, marks)
        i = end


@routine
def _add_joined(scan: Scan, start: int, end: int, marks: int) -> None:
    """Add a run of letters: as several words if that brings a hostile one to light."""
    count = end - start
    length = tidy(scan.glyphs, start, end, scan.table, scan.letters, scan.state[LETTER_COUNT])
    key = key_of(scan.letters, scan.state[LETTER_COUNT], length)
    if _SHORTEST_JOINED <= count <= MAX_JOINED and not lookup(scan.table, key) & KNOWN:
        for i in range(count):
            scan.places[i] = start + i
        if separate(scan.glyphs, scan.places, count, scan.table, scan.work):
            _add_separated(scan, count, marks)
            return
    _add(scan, start, end, length, key, marks)


@routine
def _read_hashtag(scan: Scan, start: int) -> int:
    glyphs, piece, end = scan.glyphs, start + 1, start + 1
    while in_word(glyphs[end]):
        end += 1
        after_lower = kind_of(glyphs[end - 1]) != kinds.DIGIT and not is_upper(glyphs[end - 1])
        opens_word = is_upper(glyphs[end]) and (
            after_lower
            or (kind_of(glyphs[end + 1]) == kinds.LETTER and not is_upper(glyphs[end + 1]))
        )
        if opens_word or not in_word(glyphs[end]):
            _add_joined(scan, piece, end, flags.HASHTAG)
            end += folded(glyphs[end]) == ord("_")
            piece = end
    return end


@routine
def _read_spaced(scan: Scan, start: int, stop: int) -> int:
    """Read letters that stand apart, as in "p u t a". Return their end, or ``start``."""
    glyphs, count, i = scan.glyphs, 0, start
    gap = folded(glyphs[start + 1])
    while i < stop and count < MAX_JOINED and not in_word(glyphs[i + 1]):
        if not in_word(glyphs[i]) and folded(glyphs[i]) != ord("@"):
            break
        goes_on = folded(glyphs[i + 1]) == gap or kind_of(glyphs[i + 1]) == kinds.SPACE
        if not goes_on and in_word(glyphs[i + 2]) | (kind_of(glyphs[i + 1]) == kinds.SYMBOL):
            break
        scan.places[count] = i
        count += 1
        if not goes_on:
            break
        i += 2
        while i < stop and kind_of(glyphs[i]) == kinds.SPACE:
            i += 1
    letter_count = 0
    for i in range(count):
        letter_count += kind_of(glyphs[scan.places[i]]) == kinds.LETTER
    if count < 3 or 3 * letter_count < count:
        return start
    hostile = separate(glyphs, scan.places, count, scan.table, scan.work)
    if count == 3 and not hostile and scan.work[0, 0] < count:
        return start
    _add_separated(scan, count, 0)
    end: int = scan.places[count - 1] + 1
    return end


@routine
def _read_disguised(scan: Scan, start: int, stop: int) -> int:
    """Read a hostile word with symbols in it, as in "pen-de-jo", "id!ota" or "p*ta".

    Return its end, or ``start`` if there is none.
    """
    glyphs, first = scan.glyphs, scan.state[LETTER_COUNT]
    reach = start
    while reach < min(stop, start + MAX_WORD):
        if kind_of(glyphs[reach]) == kinds.SPACE or kind_of(glyphs[reach]) == kinds.APOSTROPHE:
            break
        reach += 1
    # Stars on both sides are emphasis, not a mask.
    starred = start > 0 and folded(glyphs[start - 1]) == ord("*")
    for end in range(reach, start + 2, -1):
        last = folded(glyphs[end - 1])
        closes = in_word(glyphs[end - 1]) or last == ord("@") or last == ord("$")
        if in_word(glyphs[end]) or not (closes or (last == ord("*") and not starred)):
            continue
        symbols, masks = 0, 0
        for i in range(start, end):
            symbols += not in_word(glyphs[i])
            masks += folded(glyphs[i]) == ord("*")
        if symbols == 0:
            break
        length, value = respell(glyphs, start, end, scan.table, scan.letters, first)
        # "Amig@s" is one word too, while "a.m" is two.
        found = is_hostile(value) or (length == end - start and in_word(glyphs[start]))
        if not found or (masks == 1 and not is_rude(value)):
            length = unmask(glyphs, start, end, scan.rude_words, scan.letters, first)
        if length:
            _add_written(scan, start, end, length, 0)
            return end
    return start


@inlined
def _mend_spacing(scan: Scan, start: int, end: int) -> None:
    """Join the last word to the one before ("idi ota") or cut it in two, if that shows a cue."""
    last = scan.state[WORD_COUNT] - 1
    word = scan.words[last]
    first, length, opening = word["first"], word["length"], word["flags"] & _OPENS_SENTENCE
    if length != end - start or is_cue(word["word_class"]):
        return
    if not opening and start >= 2 and in_word(scan.glyphs[start - 2]):
        before = scan.words[last - 1]
        joined = before["length"] + length
        adjacent = before["end"] == scan.origins[start - 1] and joined <= end - 1
        if (
            adjacent
            and joined > 3
            and (before["length"] == 1 or not before["flags"] & flags.LISTED)
        ):
            key = key_of(scan.letters, before["first"], joined)
            if is_cue(lookup(scan.table, key)):
                _take_back(scan, 2)
                _add(scan, end - 1 - joined, end, joined, key, 0)
                return
    seam = (
        find_seam(scan.letters, first, length, scan.table, scan.classed)
        if _SHORTEST_SEAMED <= length <= MAX_WORD
        else 0
    )
    if seam:
        _take_back(scan, 1)
        _add_written(scan, start, start + seam, seam, 0)
        _add_written(scan, start + seam, end, length - seam, 0)


@routine
def _take_back(scan: Scan, count: int) -> None:
    """Remove the last words, but leave their letters written."""
    scan.state[WORD_COUNT] -= count
    word = scan.words[scan.state[WORD_COUNT]]
    scan.state[LETTER_COUNT], scan.state[PENDING] = word["first"], word["flags"] & _OPENS_SENTENCE


@inlined
def _joins(glyphs: Glyphs, i: int) -> bool:
    """Tell whether the glyph at ``i`` is an apostrophe to drop, as in "don't".

    It stays in "he'll" and "who're", which would turn into other words.
    """
    if kind_of(glyphs[i]) != kinds.APOSTROPHE or kind_of(glyphs[i + 1]) != kinds.LETTER:
        return False
    after = folded(glyphs[i + 1])
    return after != ord("l") and not (after == ord("r") and folded(glyphs[i - 1]) == ord("o"))


@inlined
def _runs_on(glyphs: Glyphs, end: int) -> bool:
    """Tell whether a symbol or another word follows a word before any space does."""
    for i in range(end, end + MAX_WORD):
        if kind_of(glyphs[i]) == kinds.SPACE or kind_of(glyphs[i]) == kinds.APOSTROPHE:
            break
        if in_word(glyphs[i]) or kind_of(glyphs[i]) == kinds.SYMBOL:
            return True
    return False


@inlined
def _read_word(scan: Scan, start: int, stop: int) -> int:
    glyphs, first = scan.glyphs, scan.state[LETTER_COUNT]
    end, length, key, seen = start, 0, EMPTY_KEY, 0
    previous, doubled, stretched = 0, False, False
    while True:
        while in_word(glyphs[end]):
            letter = folded(glyphs[end])
            scan.letters[first + length] = letter
            key = extend(key, letter)
            if letter == previous:
                stretched |= doubled or never_doubles(letter)
            previous, doubled = letter, letter == previous
            seen |= kind_of(glyphs[end])
            end, length = end + 1, length + 1
        if not _joins(glyphs, end):
            break
        end += 1
    alone = length == 1 and end + 2 <= stop
    if alone and not (in_word(glyphs[end + 1]) and in_word(glyphs[end + 2])):
        spaced = _read_spaced(scan, start, stop)
        if spaced > start:
            return spaced
    if _runs_on(glyphs, end):
        disguised = _read_disguised(scan, start, stop)
        if disguised > start:
            return disguised
        stretched = True  # the attempt wrote over this word's letters
    marks = flags.OTHER_SCRIPT * (seen & kinds.FOREIGN != 0)
    if stretched or seen & kinds.DIGIT:
        _add_tidied(scan, start, end, marks)
    else:
        _add(scan, start, end, length, key, marks)
        if not scan.words[scan.state[WORD_COUNT] - 1]["flags"] & flags.LISTED or length == 1:
            _mend_spacing(scan, start, end)
    return end


@routine
def _read_emoji(scan: Scan, start: int) -> int:
    """Read an emoji with its repeats, or the two letters of a flag."""
    glyphs, first, end = scan.glyphs, scan.state[LETTER_COUNT], start + 1
    scan.letters[first], length = folded(glyphs[start]), 1
    low, high = _FLAG_LETTERS
    if low <= folded(glyphs[start]) <= high and low <= folded(glyphs[end]) <= high:
        scan.letters[first + 1], length, end = folded(glyphs[end]), 2, end + 1
    while glyphs[end] == glyphs[start] and length == 1:
        end += 1
    _add_written(scan, start, end, length, 0)
    return end


@routine
def _read_symbol(scan: Scan, start: int, stop: int) -> int:
    """Read what a symbol opens: a hashtag, a mention, or a word such as "$hit"."""
    symbol = folded(scan.glyphs[start])
    if symbol == ord("#") and in_word(scan.glyphs[start + 1]):
        return _read_hashtag(scan, start)
    if symbol == ord("@") or symbol == ord("$"):
        end = _read_disguised(scan, start, stop)
        if end > start:
            return end
    return skip_mention(scan.glyphs, start) if symbol == ord("@") else start + 1


@inlined
def read_text(scan: Scan, stop: int) -> bool:
    """Add the words of ``glyphs[:stop]``, and tell whether the text is a retweet."""
    glyphs, state = scan.glyphs, scan.state
    first_word = sentence = state[WORD_COUNT]
    quotation = -1
    state[PENDING] = _OPENS_SENTENCE
    retweet = (
        stop > 3
        and folded(glyphs[0]) == ord("r")
        and folded(glyphs[1]) == ord("t")
        and kind_of(glyphs[2]) == kinds.SPACE
        and (folded(glyphs[3]) == ord("@") or skip_placeholder(glyphs, 3) > 3)
    )
    i = 3 if retweet else 0
    while i < stop:
        kind = kind_of(glyphs[i])
        if kind == kinds.SPACE:
            i += 1
            continue
        end = skip_placeholder(glyphs, i) if may_open_placeholder(glyphs, i) else i
        if end > i:
            i = end
        elif kind <= kinds.DIGIT:
            i = _read_word(scan, i, stop)
        elif kind == kinds.EMOJI:
            i = _read_emoji(scan, i)
        elif kind == kinds.SYMBOL:
            i = _read_symbol(scan, i, stop)
        else:
            if kind == kinds.STOP:
                if folded(glyphs[i]) == ord("?"):
                    mark(scan.words, sentence, state[WORD_COUNT], flags.QUESTION)
                sentence, state[PENDING] = state[WORD_COUNT], _OPENS_SENTENCE
            elif kind == kinds.PAUSE:
                state[PENDING] |= flags.CLAUSE_START
            elif kind == kinds.APOSTROPHE and i > 0 and in_word(glyphs[i - 1]) and quotation < 0:
                pass  # as in "the girls' team"
            elif quotation < 0:
                quotation = state[WORD_COUNT]
            else:
                mark(scan.words, quotation, state[WORD_COUNT], flags.QUOTED)
                quotation = -1
            i += 1
    join_phrases(scan.words, first_word, state[WORD_COUNT], scan.table)
    return bool(retweet)
