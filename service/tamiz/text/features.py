"""The hashed features of each word: its spelling, its class and the company it keeps.

A *cue* is a word that may be hostile or that names an identity. What it means depends on who is
addressed and how, so a cue owns the features of its context on both sides. "Puto calor" and
"eres un puto" then differ in the weight of the same word.
"""

import numpy as np
from numpy.typing import NDArray

from tamiz.kernels import inlined, kernel, routine, unsigned, widen
from tamiz.text import classes
from tamiz.text.disguises import Letters
from tamiz.text.hashing import mix
from tamiz.text.tokens import Tokens
from tamiz.text.vocabulary import is_cue
from tamiz.text.words import (
    CLAUSE_START,
    IN_PHRASE,
    LISTED,
    QUOTED,
    SENTENCE_START,
    Words,
)

Keys = NDArray[np.int64]

# A key's low bits give its family, so that training can treat each family in its own way.
WORD, LETTERS, BIGRAM, CUE_WORD, NEIGHBOUR, CLASS, CLASS_PAIR = range(7)
FAMILY_MASK = 7
MAX_FEATURES = 128

_MAX_LETTERS = 20
_FOUR_LETTERS = (1 << 48) - 1
_REACH = 10
_NEGATION_REACH = 4
_EDGE = 63

_GROUPS = (
    "insult vulgar_insult slur sexist_slur curse swear_or_insult belittling vermin",
    "swear_intensifier swear swear_praise sexual",
    "dismissal threat violence death disgust hatred menace inferior exclusion anger negative",
    "identity identities woman women migrants",
    "you you_are you_verb",
    "me i_am",
    "person people role they this all",
    "praise affection friend laugh",
)
# Like classes share a group, which lets rare ones learn from common ones.
_GROUP = np.arange(64)
for _names in _GROUPS:
    _members = [classes.NAMES.index(name) for name in _names.split()]
    _GROUP[_members] = _members[0]


@inlined
def _put(keys: Keys, count: int, family: int, kind: int, value: int) -> int:
    keys[unsigned(count)] = mix(value, kind << 3 | family) & ~FAMILY_MASK | family
    return count + 1


@inlined
def _pack(a: int, b: int, c: int) -> int:
    return (a << 8 | b) << 8 | c


@routine
def _cue_features(words: Words, first: int, end: int, i: int, keys: Keys, count: int) -> int:
    key, cue = words[i]["key"], widen(words[i]["word_class"])
    group = _GROUP[cue]
    start = i
    while start > first and words[start - 1]["flags"] & IN_PHRASE:
        start -= 1
    left = start
    while left > max(first, start - _REACH) and not words[left]["flags"] & SENTENCE_START:
        left -= 1
    right = i + 1
    while right < min(end, i + 1 + _REACH) and not words[right]["flags"] & SENTENCE_START:
        right += 1

    negated, reported, same_clause = False, words[i]["flags"] & QUOTED != 0, True
    for j in range(start - 1, left - 1, -1):
        other = words[j]["word_class"]
        same_clause &= not words[j + 1]["flags"] & CLAUSE_START and other != classes.BUT
        negated |= other == classes.NEGATION and same_clause and start - j <= _NEGATION_REACH
        reported |= other == classes.REPORT
    scope = negated + 2 * reported
    count = _put(keys, count, CLASS, 2, _pack(0, scope, cue))
    count = _put(keys, count, CLASS, 3, _pack(0, scope, group))

    nearest_left = 0
    for side in range(2):
        step = 2 * side - 1
        begin = i + 1 if side else start - 1
        inside = right - begin if side else start - left
        word = words[begin]["key"] if inside > 0 else 0
        count = _put(keys, count, NEIGHBOUR, side, mix(word, cue))
        count = _put(keys, count, NEIGHBOUR, 2 + side, mix(word, group))
        further = words[begin + step]["key"] if inside > 1 else 0
        count = _put(keys, count, NEIGHBOUR, 4 + side, mix(further, group))
        count = _put(keys, count, NEIGHBOUR, 6 + side, mix(mix(further, word), group))
        if side:
            count = _put(keys, count, BIGRAM, 1, mix(key, word))
            following = words[begin]["word_class"] if inside > 0 else _EDGE
            count = _put(keys, count, CLASS, 4, _pack(0, cue, following))
        nearest, second, seen = 0, 0, 0
        # On the left, the cues of the sentence before count too: it may name the target.
        for distance in range(inside if side else min(_REACH, start - first)):
            j = begin + step * distance
            other = widen(words[j]["word_class"])
            if other <= classes.INNOCENT or other == classes.ARTICLE or seen >> other & 1:
                continue
            if distance >= inside and not is_cue(other):
                continue
            seen |= 1 << other
            band = (distance >= 2) + (distance >= 5)
            count = _put(keys, count, CLASS_PAIR, side, _pack(other, cue, band))
            count = _put(keys, count, CLASS_PAIR, 2 + side, _pack(_GROUP[other], group, scope))
            second = other if nearest and not second else second
            nearest = nearest or other
        count = _put(
            keys, count, CLASS_PAIR, 4 + side, _pack(_GROUP[second], _GROUP[nearest], group)
        )
        count = _put(keys, count, CUE_WORD, side, mix(key, nearest))
        if side:
            around = _pack(_GROUP[nearest_left], _GROUP[nearest], group)
            count = _put(keys, count, CLASS_PAIR, 6, around)
        nearest_left = nearest
    return count


@inlined
def word_features(
    words: Words, letters: Letters, first: int, end: int, i: int, keys: Keys, count: int
) -> int:
    """Append the keys of word ``i``, in the text ``words[first:end]``. Return the new count."""
    word = words[unsigned(i)]
    word_class, length = widen(word["word_class"]), word["length"]
    count = _put(keys, count, WORD, 0, word["key"])
    opens = word["flags"] & SENTENCE_START != 0
    count = _put(keys, count, BIGRAM, 0, mix(0 if opens else words[i - 1]["key"], word["key"]))
    previous = _EDGE if opens else widen(words[i - 1]["word_class"])
    if word_class > classes.INNOCENT:
        count = _put(keys, count, CLASS, 0, word_class)
    if word_class > classes.INNOCENT or previous > classes.INNOCENT:
        count = _put(keys, count, CLASS, 1, _pack(0, previous, word_class))
    # Spelling says little more about a word that the lexicon lists as harmless.
    if length > 2 and (is_cue(word_class) or not word["flags"] & LISTED):
        at = word["first"]
        window = (ord(" ") << 12 ^ letters[at]) << 12 ^ letters[at + 1]
        for j in range(2, min(length, _MAX_LETTERS) + 1):
            window = window << 12 ^ (letters[unsigned(at + j)] if j < length else ord(" "))
            count = _put(keys, count, LETTERS, 0, window & _FOUR_LETTERS)
    if is_cue(word_class):
        count = _cue_features(words, first, end, i, keys, count)
    return count


def list_features(tokens: Tokens) -> tuple[Keys, NDArray[np.int64]]:
    """Return all words' keys end to end: word ``i`` has ``keys[bounds[i]:bounds[i + 1]]``."""
    return _list_features(tokens.words, tokens.letters, tokens.bounds)


@kernel
def _list_features(
    words: Words, letters: Letters, texts: NDArray[np.int64]
) -> tuple[Keys, NDArray[np.int64]]:
    keys, bounds = (
        np.empty(8 * len(words) + MAX_FEATURES, np.int64),
        np.zeros(len(words) + 1, np.int64),
    )
    for text in range(len(texts) - 1):
        first, end = texts[text], texts[text + 1]
        for i in range(first, end):
            if bounds[i] + MAX_FEATURES > len(keys):
                keys = np.concatenate((keys, np.empty(len(keys) // 2 + MAX_FEATURES, np.int64)))
            bounds[i + 1] = word_features(words, letters, first, end, i, keys, bounds[i])
    return keys[: bounds[-1]], bounds
