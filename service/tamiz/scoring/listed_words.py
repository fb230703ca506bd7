"""Finds a policy's words and phrases in texts, through the disguises that the models see through.

The scanner undoes a disguise only if its lexicon has the word, and a model's lexicon can't change.
So the models' own tokens are searched first. Then the few places that look disguised are read
again, with a lexicon that also has the listed words.
"""

import re
from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from tamiz.errors import InputError
from tamiz.models.tweet.base import TextChunk
from tamiz.scoring.allowed_words import ALLOW_WORDS, ChunkWithout, split_matches
from tamiz.scoring.disguise_search import SHORTEST_DISGUISED, disguised_windows, prefix_keys
from tamiz.scoring.policies import WORD_LISTS
from tamiz.scoring.word_search import (
    TEXT,
    WORD_LIST,
    Index,
    Integers,
    find_matches,
    merge_matches,
    phrase_keys,
)
from tamiz.text import SENTENCE_START, Lexicon, Tokens, classes, tokenise
from tamiz.text.characters import GLYPHS
from tamiz.text.hashing import build_filter, build_table
from tamiz.text.tokens import Joined, tokenise_joined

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
        counts = np.diff(tokens.bounds)
        stretch = (counts == 1) * (sizes - tokens.words["length"][tokens.bounds[:-1]])
        self._index = _index(tokens, np.array(kinds), np.array(sizes), stretch <= 0)
        # "Isaac" is read as "isac", and may be disguised. "Queee" is a disguise already.
        plain = stretch <= 1
        self._known = _known_words(tokens.select(plain), singled.select(plain.repeat(counts)))
        found = self._search(TextChunk(entries[:spelled]))[:, [TEXT, WORD_LIST]].tolist()
        if missed := {*enumerate(kinds[:spelled])}.difference(map(tuple, found)):
            i, kind = min(missed)
            cause = "can't be matched: mentions and links are not read."
            raise EntryError(cause, WORD_LISTS[kind], entries[i])
        # This readies the kernels that hide allowed words, so that no request waits for them.
        self.apply(TextChunk(entries[:1]))[0].tokens(lexicon)

    def apply(self, chunk: TextChunk) -> tuple[TextChunk, Integers]:
        """Return the texts without their allowed words, and the matches outside those."""
        matches = self._search(chunk)
        if not (self._allows and len(matches)):
            return chunk, matches
        allowed, others = split_matches(matches)
        return ChunkWithout(chunk, allowed), others

    def _search(self, chunk: TextChunk) -> Integers:
        """Return the matches by text, start and word list. One may stand twice."""
        tokens = chunk.tokens(self._lexicon)
        matches = find_matches(tokens.words, tokens.bounds, *self._index)
        windows, points, lengths = disguised_windows(
            *chunk.joined, GLYPHS, tokens.words, tokens.letters, tokens.bounds,
            *self._known, self._reach,
        )  # fmt: skip
        reread = NO_MATCHES
        # The kernels are compiled for code points that are read-only, as those of texts are.
        points.flags.writeable = False
        if len(windows):
            tokens = tokenise_joined(Joined(points, lengths), self._disguises)
            reread = find_matches(tokens.words, tokens.bounds, *self._index)
        return merge_matches(matches, reread, windows, points, GLYPHS)


def _index(tokens: Tokens, kinds: Integers, sizes: Integers, plain: NDArray[np.bool_]) -> Index:
    keys, rows = np.unique(phrase_keys(tokens.words, tokens.bounds), return_inverse=True)
    shortest = np.full((len(keys), len(WORD_LISTS)), _UNLISTED, np.int32)
    np.minimum.at(shortest, (rows[tokens.bounds[1:] - 1], kinds), sizes)
    crosses = np.zeros(len(keys), bool)
    crosses[rows[tokens.words["flags"] & SENTENCE_START != 0]] = True
    table = build_table(keys, np.arange(1, len(keys) + 1))
    entries, firsts = np.arange(len(tokens)).repeat(np.diff(tokens.bounds)), tokens.bounds[:-1]
    longest = np.lexsort((-tokens.words["length"], entries))[firsts]
    anchors = build_filter(tokens.words["key"][longest[plain]])
    return Index(table, anchors, shortest, crosses, int((longest - firsts).max()))


def _known_words(*spellings: Tokens) -> tuple[Integers, NDArray[np.uint8]]:
    """Return a table of the words that may be disguised, and a filter of their beginnings."""
    words = [each.words[each.words["length"] >= SHORTEST_DISGUISED] for each in spellings]
    keys = np.concatenate([each["key"] for each in words])
    beginnings = [
        prefix_keys(own, each.letters) for own, each in zip(words, spellings, strict=True)
    ]
    return build_table(keys, np.ones_like(keys)), build_filter(np.concatenate(beginnings))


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
