"""Finds the words whose edges are disguised: run together, spaced out, or split by symbols."""

from tamiz.kernels import inlined, routine
from tamiz.text import characters as kinds
from tamiz.text import words as flags
from tamiz.text.characters import folded, in_word, kind_of
from tamiz.text.disguises import (
    addresses_someone,
    find_seam,
    holds_hostile_word,
    key_of,
    respell,
    separate,
    tidy,
    unmask,
)
from tamiz.text.hashing import lookup, lookup_among
from tamiz.text.placeholders import skip_mention
from tamiz.text.scan import (
    LETTER_COUNT,
    MAX_JOINED,
    OPENS_SENTENCE,
    WORD_COUNT,
    Scan,
    add_tidied,
    add_word,
    add_written,
    take_back,
)
from tamiz.text.vocabulary import KNOWN, MAX_WORD, is_cue, is_hostile, is_rude

_SHORTEST_JOINED = 7
_SHORTEST_SEAMED = 5
_SHORTEST_SENTENCE = 10


@routine
def _add_separated(scan: Scan, count: int, marks: int) -> None:
    """Add the pieces that ``separate`` has cut."""
    i = 0
    while i < count:
        end = scan.work[0, i]
        add_tidied(scan, scan.places[i], scan.places[end - 1] + 1, marks)
        i = end


@routine
def add_joined(scan: Scan, start: int, end: int, marks: int) -> None:
    """Add a run of letters: as several words if that brings a hostile one to light."""
    count = end - start
    length = tidy(
        scan.glyphs, start, end, scan.table, scan.known, scan.letters, scan.state[LETTER_COUNT]
    )
    key = key_of(scan.letters, scan.state[LETTER_COUNT], length)
    if (
        _SHORTEST_JOINED <= count <= MAX_JOINED
        and not lookup(scan.table, key) & KNOWN
        and holds_hostile_word(scan.glyphs, start, end, scan.table, scan.classed)
    ):
        for i in range(count):
            scan.places[i] = start + i
        if separate(scan.glyphs, scan.places, count, scan.table, scan.known, scan.work):
            _add_separated(scan, count, marks)
            return
    add_word(scan, start, end, length, key, marks)


@routine
def read_spaced(scan: Scan, start: int, stop: int) -> int:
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
    hostile = separate(glyphs, scan.places, count, scan.table, scan.known, scan.work)
    if count == 3 and not hostile and scan.work[0, 0] < count:
        return start
    _add_separated(scan, count, 0)
    end: int = scan.places[count - 1] + 1
    return end


@routine
def _is_rude_handle(scan: Scan, start: int, end: int, length: int) -> bool:
    """Tell a mention such as "@rata" from "@nimal", whose hostile word needs the "@"."""
    if folded(scan.glyphs[start]) != ord("@") or skip_mention(scan.glyphs, start) < end:
        return False
    first = scan.state[LETTER_COUNT]
    rest = lookup(scan.table, key_of(scan.letters, first + 1, length - 1))
    return bool(scan.letters[first] == folded(scan.glyphs[start + 1]) or is_hostile(rest))


@routine
def read_disguised(scan: Scan, start: int, stop: int) -> int:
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
        length, value = respell(glyphs, start, end, scan.table, scan.known, scan.letters, first)
        # "Amig@s" is one word too, while "a.m" is two.
        found = is_hostile(value) or (length == end - start and in_word(glyphs[start]))
        if not found or (masks == 1 and not is_rude(value)):
            length = unmask(glyphs, start, end, scan.rude_words, scan.letters, first)
        if length and not _is_rude_handle(scan, start, end, length):
            add_written(scan, start, end, length, 0)
            return end
    return start


@inlined
def mend_spacing(scan: Scan, start: int, end: int) -> None:
    """Join the last word to the one before ("idi ota") or cut it up, if that shows a cue."""
    last = scan.state[WORD_COUNT] - 1
    word = scan.words[last]
    first, length, opening = word["first"], word["length"], word["flags"] & OPENS_SENTENCE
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
            if is_cue(lookup_among(scan.table, scan.classed, key)):
                take_back(scan, 2)
                add_word(scan, end - 1 - joined, end, joined, key, 0)
                return
    seam = (
        find_seam(scan.letters, first, length, scan.table, scan.classed)
        if _SHORTEST_SEAMED <= length <= MAX_WORD
        else 0
    )
    if seam:
        take_back(scan, 1)
        add_written(scan, start, start + seam, seam, 0)
        add_written(scan, start + seam, end, length - seam, 0)
    elif length >= _SHORTEST_SENTENCE and addresses_someone(
        scan.letters, first, scan.table, scan.classed
    ):
        take_back(scan, 1)
        add_joined(scan, start, end, 0)
