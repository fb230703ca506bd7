"""Finds a policy's words and phrases in texts, through the disguises that the models see through.

The scanner undoes a disguise only if its lexicon has the word, and a model's lexicon can't change.
So the models' own tokens are searched first. Then the few places that look disguised are read
again, with a lexicon that also has the listed words.
"""

import re
from collections.abc import Mapping, Sequence

import numpy as np

from tamiz.errors import InputError
from tamiz.models.tweet.base import TextChunk
from tamiz.scoring.allowed_words import ChunkWithout
from tamiz.scoring.policies import WORD_LISTS
from tamiz.scoring.word_search import (
    END,
    SHORTEST_DISGUISED,
    START,
    TEXT,
    WORD_LIST,
    Index,
    Integers,
    disguised_windows,
    find_matches,
    phrase_keys,
)
from tamiz.text import HASHTAG, SENTENCE_START, Lexicon, Tokens, classes, tokenise
from tamiz.text.characters import GLYPHS, code_points
from tamiz.text.hashing import build_filter, build_table

ALLOW_WORDS = WORD_LISTS.index("allow_words")
MAX_PHRASE_WORDS = 16
NO_MATCHES = np.empty((0, 5), np.int64)

# A shorter phrase, run together, is too often another word: "a la" and "ala".
_SHORTEST_JOINED = 7
_UNLISTED = np.iinfo(np.int32).max


class EntryError(InputError):
    """An entry of a word list can't work."""

    def __init__(self, cause: str, word_list: str, entry: str) -> None:
        super().__init__(f"{entry!r} {cause}")
        self.word_list, self.entry = word_list, entry


class ListedWords:
    """The entries of some word lists, read with the ``lexicon`` of the models."""

    def __init__(self, lists: Mapping[str, Sequence[str]], lexicon: Lexicon) -> None:
        self._lexicon, self._allows = lexicon, bool(lists[WORD_LISTS[ALLOW_WORDS]])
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
        self._reach = int(np.diff(tokens.bounds).max()) - 1
        words = tokens.spell(0, len(tokens.words))
        self._disguises = _with_insults(lexicon, words)
        # The models read "carrrro" as "caro", unless their lexicon has "carro".
        singled = tokenise([re.sub(r"(.)\1+", r"\1", word) for word in words], lexicon)
        both = np.concatenate([tokens.words, singled.words])
        keys = both["key"][both["length"] >= SHORTEST_DISGUISED]
        self._index = _index(tokens, np.array(kinds), np.array(sizes), keys)
        self._known = build_table(keys, np.ones_like(keys))
        found = self._search(TextChunk(entries[:spelled]))[:, [TEXT, WORD_LIST]].tolist()
        if missed := {*enumerate(kinds[:spelled])}.difference(map(tuple, found)):
            i, kind = min(missed)
            cause = "can't be matched: mentions and links are not read."
            raise EntryError(cause, WORD_LISTS[kind], entries[i])

    def apply(self, chunk: TextChunk) -> tuple[TextChunk, Integers]:
        """Return the texts without their allowed words, and the matches outside those."""
        matches = self._search(chunk)
        if not (self._allows and len(matches)):
            return chunk, matches
        # Of two that begin together, the allowed one comes first.
        matches = matches[np.lexsort((matches[:, WORD_LIST], matches[:, START], matches[:, TEXT]))]
        allowed = matches[:, WORD_LIST] == ALLOW_WORDS
        ends = matches[:, TEXT] << 32 | matches[:, END]
        outside = ends > np.maximum.accumulate(ends * allowed)
        return ChunkWithout(chunk, matches[allowed]), matches[outside]

    def _search(self, chunk: TextChunk) -> Integers:
        """Return the matches in no order. One may stand twice."""
        texts, tokens = chunk.texts, chunk.tokens(self._lexicon)
        matches = find_matches(tokens.words, tokens.bounds, *self._index)
        lengths = np.fromiter(map(len, texts), np.int64, len(texts))
        windows = disguised_windows(
            code_points("".join(texts)), lengths, GLYPHS, tokens.words, tokens.letters,
            tokens.bounds, self._known, self._index.filter, self._reach,
        ).tolist()  # fmt: skip
        if not windows:
            return matches
        parts = [texts[index][start:end] for index, start, end in windows]
        tokens, disguised = tokenise(parts, self._disguises), []
        found = find_matches(tokens.words, tokens.bounds, *self._index)
        for part, start, end, word_list, flags in found.tolist():
            # With "pera" listed, the scanner would find it in "espera" and in the mention "@pera".
            text = parts[part]
            inside = text[start - 1 : start].isalpha() or text[end : end + 1].isalpha()
            if flags & HASHTAG or not (inside or text[start] == "@"):
                index, offset, _ = windows[part]
                disguised.append((index, offset + start, offset + end, word_list, flags))
        return np.concatenate([matches, disguised]) if disguised else matches


def _index(tokens: Tokens, kinds: Integers, sizes: Integers, more_keys: Integers) -> Index:
    keys, rows = np.unique(phrase_keys(tokens.words, tokens.bounds), return_inverse=True)
    shortest = np.full((len(keys), len(WORD_LISTS)), _UNLISTED, np.int32)
    np.minimum.at(shortest, (rows[tokens.bounds[1:] - 1], kinds), sizes)
    crosses = np.zeros(len(keys), bool)
    crosses[rows[tokens.words["flags"] & SENTENCE_START != 0]] = True
    table = build_table(keys, np.arange(1, len(keys) + 1))
    return Index(table, build_filter(np.append(keys, more_keys)), shortest, crosses)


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
        if len(word) >= SHORTEST_DISGUISED and not is_rude:
            entries.pop(word, None)
            entries[word] = classes.NAMES.index("insult")
    lines = "".join(f"{entry}\n" for entry in entries).encode()
    return Lexicon(np.frombuffer(lines, np.uint8), np.array([*entries.values()], np.uint8))
