"""Finds a policy's words and phrases in texts, through the disguises that the models see through.

The scanner undoes a disguise only if its lexicon has the word, and a model's lexicon can't change.
So the models' own tokens are searched first. Then the few places that look disguised are read
again, with a lexicon that also has the listed words.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tamiz.errors import InputError
from tamiz.kernels import inlined, kernel, widen
from tamiz.models.tweet.base import TextChunk
from tamiz.scoring.policies import WORD_LISTS
from tamiz.text import Lexicon, Tokens, classes, tokenise
from tamiz.text.characters import GLYPHS, Glyphs, code_points, in_word
from tamiz.text.disguises import Letters, key_of
from tamiz.text.hashing import build_table, lookup, mix
from tamiz.text.words import HASHTAG, LISTED, SENTENCE_START, Words

Integers = NDArray[np.int64]

ALLOW_WORDS = WORD_LISTS.index("allow_words")
MAX_PHRASE_WORDS = 16

_SHORTEST_DISGUISED = 3
# A shorter phrase, run together, is too often another word: "a la" and "ala".
_SHORTEST_JOINED = 7
_UNLISTED = np.iinfo(np.int32).max


class Match(NamedTuple):
    """Code points of a text, and the place in ``WORD_LISTS`` of the list that has them."""

    start: int
    end: int
    word_list: int


class EntryError(InputError):
    """An entry of a word list can't work."""

    def __init__(self, cause: str, word_list: str, entry: str) -> None:
        super().__init__(f"{entry!r} {cause}")
        self.word_list, self.entry = word_list, entry


class ListedWords:
    """The entries of some word lists, read with the ``lexicon`` of the models.

    Each entry, and each beginning of one, has a row. ``_shortest[row, word_list]`` is the number of
    characters that a match needs, since "KKK" is read as a stretched "k" but "k" must not match it.
    ``_crosses[row]`` says that the entry itself has a full stop before the row's last word.
    """

    def __init__(self, lists: Mapping[str, Sequence[str]], lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        entries = [entry for name in WORD_LISTS for entry in lists[name]]
        kinds = [i for i, name in enumerate(WORD_LISTS) for _ in lists[name]]
        sizes = [sum(map(str.isalnum, entry)) for entry in entries]
        spellings = list(tokenise(entries, lexicon))
        _check_entries(entries, kinds, spellings)
        spelled = len(entries)
        for i, spelling in enumerate(spellings):
            if " " in spelling and sizes[i] >= _SHORTEST_JOINED:
                entries.append(spelling.replace(" ", ""))
                kinds.append(kinds[i])
                sizes.append(sizes[i])
        tokens = tokenise(entries, lexicon)
        self._index(tokens, np.array(kinds), np.array(sizes))
        self._disguises = _with_insults(lexicon, tokens.spell(0, len(tokens.words)))
        found = self._search(TextChunk(entries[:spelled]))
        for i in range(spelled):
            if not any(match.word_list == kinds[i] for match in found.get(i, ())):
                cause = "can't be matched: mentions and links are not read."
                raise EntryError(cause, WORD_LISTS[kinds[i]], entries[i])

    def _index(self, tokens: Tokens, kinds: Integers, sizes: Integers) -> None:
        keys, rows = np.unique(_phrase_keys(tokens.words, tokens.bounds), return_inverse=True)
        self._table = build_table(keys, np.arange(1, len(keys) + 1))
        self._shortest = np.full((len(keys), len(WORD_LISTS)), _UNLISTED, np.int32)
        np.minimum.at(self._shortest, (rows[tokens.bounds[1:] - 1], kinds), sizes)
        self._crosses = np.zeros(len(keys), bool)
        self._crosses[rows[tokens.words["flags"] & SENTENCE_START != 0]] = True
        self._longest = int(np.diff(tokens.bounds).max())

    def apply(self, chunk: TextChunk) -> tuple[TextChunk, dict[int, list[Match]]]:
        """Return the texts with their allowed words blanked out, and the other matches by text."""
        blanked, listed = {}, {}
        for index, matches in self._search(chunk).items():
            characters: list[str] = []
            allowed_to, kept = 0, []
            # Of two that begin together, the longer comes first, and then the allowed one.
            for match in sorted({*matches}, key=lambda m: (m.start, -m.end, m.word_list)):
                if match.word_list == ALLOW_WORDS:
                    characters = characters or list(chunk.texts[index])
                    characters[match.start : match.end] = " " * (match.end - match.start)
                    allowed_to = max(allowed_to, match.end)
                elif match.end > allowed_to:
                    kept.append(match)
            if characters:
                blanked[index] = "".join(characters)
            if kept:
                listed[index] = kept
        return chunk.replacing(blanked), listed

    def _search(self, chunk: TextChunk) -> dict[int, list[Match]]:
        texts, tokens = chunk.texts, chunk.tokens(self._lexicon)
        found: dict[int, list[Match]] = {}
        for index, start, end, word_list, _ in self._matches(tokens):
            found.setdefault(index, []).append(Match(start, end, word_list))
        lengths = np.fromiter(map(len, texts), np.int64, len(texts))
        windows = _disguised_windows(
            code_points("".join(texts)), lengths, GLYPHS, tokens.words, tokens.letters,
            tokens.bounds, self._table, self._longest,
        ).tolist()  # fmt: skip
        if not windows:
            return found
        parts = [texts[index][start:end] for index, start, end in windows]
        for part, start, end, word_list, flags in self._matches(tokenise(parts, self._disguises)):
            # With "pera" listed, the scanner would find it in "espera" and in the mention "@pera".
            text = parts[part]
            inside = text[start - 1 : start].isalpha() or text[end : end + 1].isalpha()
            if flags & HASHTAG or not (inside or text[start] == "@"):
                index, offset, _ = windows[part]
                found.setdefault(index, []).append(Match(offset + start, offset + end, word_list))
        return found

    def _matches(self, tokens: Tokens) -> list[list[int]]:
        found = _match(tokens.words, tokens.bounds, self._table, self._shortest, self._crosses)
        rows: list[list[int]] = found.tolist()
        return rows


def _check_entries(entries: Sequence[str], kinds: Sequence[int], spellings: Sequence[str]) -> None:
    allowed = {each for each, kind in zip(spellings, kinds, strict=True) if kind == ALLOW_WORDS}
    for entry, kind, spelling in zip(entries, kinds, spellings, strict=True):
        if not spelling:
            cause = "has no word: mentions, links and punctuation are not read."
        elif spelling.count(" ") >= MAX_PHRASE_WORDS:
            cause = f"has more than {MAX_PHRASE_WORDS} words."
        elif kind != ALLOW_WORDS and spelling in allowed:
            cause = "is also among allow_words."
        else:
            continue
        raise EntryError(cause, WORD_LISTS[kind], entry)


def _with_insults(lexicon: Lexicon, words: Sequence[str]) -> Lexicon:
    """Add words as insults. They come last, so a mask that fits a known rude word stays that."""
    entries = dict(zip(lexicon.spellings, lexicon.classes.tolist(), strict=True))
    for word in words:
        is_rude = classes.RUDE_FIRST <= entries.get(word, classes.PLAIN) < classes.RUDE_END
        if len(word) >= _SHORTEST_DISGUISED and not is_rude:
            entries.pop(word, None)
            entries[word] = classes.NAMES.index("insult")
    lines = "".join(f"{entry}\n" for entry in entries).encode()
    return Lexicon(np.frombuffer(lines, np.uint8), np.array([*entries.values()], np.uint8))


@kernel
def _phrase_keys(words: Words, bounds: Integers) -> Integers:
    """Return, for each word, the key of its text up to there."""
    keys = np.empty(len(words), np.int64)
    for text in range(len(bounds) - 1):
        for i in range(bounds[text], bounds[text + 1]):
            keys[i] = mix(keys[i - 1], words[i]["key"]) if i > bounds[text] else words[i]["key"]
    return keys


@kernel
def _match(
    words: Words,
    bounds: Integers,
    table: Integers,
    shortest: NDArray[np.int32],
    crosses: NDArray[np.bool_],
) -> Integers:
    """Return each match's text, start, end and word list, and its first word's flags."""
    found = []
    for text in range(len(bounds) - 1):
        for i in range(bounds[text], bounds[text + 1]):
            key = words[i]["key"]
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
def _touches_symbol(points: Letters, glyphs: Glyphs, start: int, end: int, stop: int) -> bool:
    """Tell whether a symbol may be part of ``points[start:end]``, as in "c*cas" or "ca-cas"."""
    if points[max(start - 1, 0)] == ord("$"):
        return True
    if end == stop or points[end] <= ord(" ") or points[end] == ord("'"):
        return False
    if _is_mask(points[end]) or end + 1 == stop:
        return _is_mask(points[end])
    after = points[end + 1]
    repeated = after == points[end] and after != ord(".") and after != ord("!") and after < 128
    return repeated or _is_mask(after) or (after < len(glyphs) and in_word(glyphs[after]))


@inlined
def _has_digit_and_letter(points: Letters, start: int, end: int) -> bool:
    digits = 0
    for i in range(start, end):
        digits += ord("0") <= points[i] <= ord("9")
    return 0 < digits < end - start


@inlined
def _is_fragment(words: Words, i: int) -> bool:
    return bool(words[i]["length"] == 1 or not words[i]["flags"] & LISTED)


@kernel
def _disguised_windows(
    points: Letters,
    lengths: Integers,
    glyphs: Glyphs,
    words: Words,
    letters: Letters,
    bounds: Integers,
    table: Integers,
    reach: int,
) -> Integers:
    """Return the text, start and end of each run of words within ``reach`` of a likely disguise."""
    windows, count, offset = np.empty((len(words), 3), np.int64), 0, 0
    for text in range(len(lengths)):
        first, last, stop = bounds[text], bounds[text + 1] - 1, offset + lengths[text]
        for i in range(first, last + 1):
            word = words[i]
            start, end = offset + word["start"], offset + word["end"]
            unknown = not word["flags"] & LISTED
            disguised = end - start > word["length"] + (not unknown)
            disguised |= _touches_symbol(points, glyphs, start, end, stop)
            if _is_fragment(words, i) and not disguised:
                disguised = word["flags"] & HASHTAG != 0 and word["length"] >= _SHORTEST_JOINED
                disguised |= _has_digit_and_letter(points, start, end)
                if i > first and _is_fragment(words, i - 1):
                    joined = words[i - 1]["length"] + word["length"]
                    disguised |= lookup(table, key_of(letters, words[i - 1]["first"], joined)) > 0
            if not disguised:
                continue
            opening = words[i - reach - 1]["end"] if i - reach > first else 0
            if count == 0 or windows[count - 1, 0] != text or windows[count - 1, 2] < opening:
                windows[count, 0], windows[count, 1] = text, opening
                count += 1
            closing = words[i + reach + 1]["start"] if i + reach < last else lengths[text]
            windows[count - 1, 2] = closing
        offset = stop
    return windows[:count]
