"""Cuts a text's glyphs into normalised words."""

from tamiz.kernels import inlined, routine, unsigned
from tamiz.text import characters as kinds
from tamiz.text import words as flags
from tamiz.text.characters import Glyphs, folded, in_word, is_upper, kind_of
from tamiz.text.disguises import is_stretched
from tamiz.text.hashing import EMPTY_KEY, extend
from tamiz.text.placeholders import may_open_placeholder, skip_mention, skip_placeholder
from tamiz.text.repairs import add_joined, mend_spacing, read_disguised, read_spaced
from tamiz.text.scan import (
    LETTER_COUNT,
    OPENS_SENTENCE,
    PENDING,
    WORD_COUNT,
    Scan,
    add_tidied,
    add_word,
    add_written,
)
from tamiz.text.vocabulary import MAX_WORD
from tamiz.text.words import join_phrases, mark

_FLAG_LETTERS = (0x1F1E6, 0x1F1FF)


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
            add_joined(scan, piece, end, flags.HASHTAG)
            end += folded(glyphs[end]) == ord("_")
            piece = end
    return end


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
        glyph = glyphs[unsigned(i)]
        if kind_of(glyph) == kinds.SPACE or kind_of(glyph) == kinds.APOSTROPHE:
            break
        if in_word(glyph) or kind_of(glyph) == kinds.SYMBOL:
            return True
    return False


@inlined
def _read_word(scan: Scan, start: int, stop: int) -> int:
    glyphs, first = scan.glyphs, scan.state[LETTER_COUNT]
    end, length, key, seen = start, 0, EMPTY_KEY, 0
    previous, doubled, stretched = 0, False, False
    while True:
        while in_word(glyphs[unsigned(end)]):
            glyph = glyphs[unsigned(end)]
            letter = folded(glyph)
            scan.letters[unsigned(first + length)] = letter
            key = extend(key, letter)
            stretched |= is_stretched(letter, previous, doubled)
            previous, doubled = letter, letter == previous
            seen |= kind_of(glyph)
            end, length = end + 1, length + 1
        if not _joins(glyphs, end):
            break
        end += 1
    alone = length == 1 and end + 2 <= stop
    if alone and not (in_word(glyphs[end + 1]) and in_word(glyphs[end + 2])):
        spaced = read_spaced(scan, start, stop)
        if spaced > start:
            return spaced
    if _runs_on(glyphs, end):
        disguised = read_disguised(scan, start, stop)
        if disguised > start:
            return disguised
        stretched = True  # the attempt wrote over this word's letters
    marks = flags.OTHER_SCRIPT * (seen & kinds.FOREIGN != 0)
    if stretched or seen & kinds.DIGIT:
        add_tidied(scan, start, end, marks)
    else:
        add_word(scan, start, end, length, key, marks)
        if not scan.words[scan.state[WORD_COUNT] - 1]["flags"] & flags.LISTED or length == 1:
            mend_spacing(scan, start, end)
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
    add_written(scan, start, end, length, 0)
    return end


@routine
def _read_symbol(scan: Scan, start: int, stop: int) -> int:
    """Read what a symbol opens: a hashtag, a mention, or a word such as "$hit"."""
    symbol = folded(scan.glyphs[start])
    if symbol == ord("#") and in_word(scan.glyphs[start + 1]):
        return _read_hashtag(scan, start)
    if symbol == ord("@") or symbol == ord("$"):
        end = read_disguised(scan, start, stop)
        if end > start:
            return end
    return skip_mention(scan.glyphs, start) if symbol == ord("@") else start + 1


@inlined
def read_text(scan: Scan, stop: int) -> bool:
    """Add the words of ``glyphs[:stop]``, and tell whether the text is a retweet."""
    glyphs, state = scan.glyphs, scan.state
    first_word = sentence = state[WORD_COUNT]
    quotation = -1
    state[PENDING] = OPENS_SENTENCE
    retweet = (
        stop > 3
        and folded(glyphs[0]) == ord("r")
        and folded(glyphs[1]) == ord("t")
        and kind_of(glyphs[2]) == kinds.SPACE
        and (folded(glyphs[3]) == ord("@") or skip_placeholder(glyphs, 3) > 3)
    )
    i = 3 if retweet else 0
    while i < stop:
        kind = kind_of(glyphs[unsigned(i)])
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
                sentence, state[PENDING] = state[WORD_COUNT], OPENS_SENTENCE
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
    join_phrases(scan.words, first_word, state[WORD_COUNT], scan.table, scan.known)
    return bool(retweet)
