"""The features by which a tweet is judged to speak of its own author.

A tweet has its words, their stems and its word pairs. For each label that its mentions point to, it
also has what the lists know of them (their kind, cues and rules), and the words on either side.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from tamiz.kernels import inlined, kernel, widen
from tamiz.models.author.base import TimelineChunk
from tamiz.models.author.clues import Clues, holds
from tamiz.models.author.phrases import RETWEET, Mentions
from tamiz.text import CAPITALISED, CLAUSE_START
from tamiz.text.disguises import Letters
from tamiz.text.hashing import EMPTY_KEY, extend, mix
from tamiz.text.words import Words

# A feature's ``label`` is ``WHOLE_TWEET`` for a word. ``mention`` is its row among the mentions.
# It is ``general`` if it names no particular word.
FEATURE = np.dtype(
    [("key", np.int64), ("mention", np.int32), ("label", np.int16), ("general", np.bool_)]
)
WHOLE_TWEET = -1
# Only so many of a text's words and mentions are read, so that a long one can't add up to more.
_MOST_WORDS, _MOST_MENTIONS = 64, 12

_KIND, _CUE, _RULE, _PHRASE, _SHARE, _BEFORE, _AFTER, _CROWD, _RETWEETED, _JOINED = range(1, 11)
_STEM_LETTERS = 5
_CUE_BITS = 63
_FIXED_FEATURES = 14


def list_features(chunk: TimelineChunk, mentions: Mentions, clues: Clues) -> NDArray[Any]:
    """Return the features of a chunk's tweets, in order. One may be listed more than once."""
    tokens = chunk.tokens
    # In a kernel, NumPy's searches and sums make a start import SciPy, which takes 0.2 s.
    firsts = np.concatenate([(mentions["phrase"] == 0).nonzero()[0], [len(mentions)]])
    return _list(
        tokens.words,
        tokens.letters,
        tokens.bounds,
        mentions,
        firsts,
        clues.bounds,
        clues.senses,
        clues.rules,
    )


@inlined
def _add(
    features: NDArray[Any], count: int, key: int, mention: int, label: int, general: bool
) -> int:
    feature = features[count]
    feature["general"] = general
    feature["key"], feature["mention"], feature["label"] = key, mention, label
    return count + 1


@inlined
def _key(words: Words, i: int, start: int, end: int) -> int:
    return widen(words[i]["key"]) if start <= i < end else EMPTY_KEY


@kernel
def _list(
    words: Words,
    letters: Letters,
    tweet_bounds: NDArray[np.int64],
    mentions: Mentions,
    firsts: NDArray[np.int64],
    bounds: NDArray[np.int32],
    senses: NDArray[Any],
    rules: NDArray[Any],
) -> NDArray[Any]:
    """Tweet ``i`` has the mentions from ``firsts[i]`` up to ``firsts[i + 1]``."""
    room = 3 * len(words)
    for tweet in range(len(firsts) - 1):
        for row in range(firsts[tweet] + 1, min(firsts[tweet + 1], firsts[tweet] + _MOST_MENTIONS)):
            phrase = mentions[row]["phrase"]
            each = _FIXED_FEATURES + 2 * _CUE_BITS + len(rules)
            room += (bounds[phrase + 1] - bounds[phrase]) * each
    found, n = np.empty(room, FEATURE), 0

    for tweet in range(len(firsts) - 1):
        first, start, end = firsts[tweet], tweet_bounds[tweet], tweet_bounds[tweet + 1]
        retweet = mentions[first]["cues"] & RETWEET
        for i in range(start, start if retweet else min(end, start + _MOST_WORDS)):
            n = _add(found, n, words[i]["key"], first, WHOLE_TWEET, False)
            if words[i]["length"] > _STEM_LETTERS:
                stem = EMPTY_KEY
                for place in range(words[i]["first"], words[i]["first"] + _STEM_LETTERS):
                    stem = extend(stem, widen(letters[place]))
                n = _add(found, n, stem, first, WHOLE_TWEET, False)
            if i > start:
                n = _add(
                    found, n, mix(words[i - 1]["key"], words[i]["key"]), first, WHOLE_TWEET, False
                )
        crowd = min(firsts[tweet + 1] - first, 5)
        for row in range(first + 1, min(firsts[tweet + 1], first + _MOST_MENTIONS)):
            phrase, cues = widen(mentions[row]["phrase"]), mentions[row]["cues"]
            left = mentions[row]["start"] - 1
            right = left + 1 + mentions[row]["length"]
            before, after = _key(words, left, start, end), _key(words, right, start, end)
            shape = words[right]["flags"] & CLAUSE_START if right < end else CLAUSE_START
            shape |= words[right + 1]["flags"] & CAPITALISED if right + 1 < end else 0
            after = EMPTY_KEY if shape & CLAUSE_START else after
            # "Cantante de ópera" goes on with a term of the lists, and "de baño" doesn't.
            joined = row + 1 < firsts[tweet + 1] and mentions[row + 1]["start"] <= right + 2
            tail = mix(mix(mix(_JOINED, after), widen(shape)), widen(joined))
            for sense in senses[bounds[phrase] : bounds[phrase + 1]]:
                kind, label = mix(_KIND, widen(sense["kind"])), widen(sense["label"])
                n = _add(found, n, mix(_SHARE, int(sense["share"] * 4.4)), row, label, True)
                if retweet:
                    n = _add(found, n, mix(_RETWEETED, 0), row, label, True)
                    n = _add(found, n, mix(_RETWEETED, kind), row, label, True)
                    continue
                for key in (kind, mix(_CROWD, crowd), mix(tail, kind), mix(mix(tail, kind), label)):
                    n = _add(found, n, key, row, label, True)
                for key in (
                    mix(_PHRASE, phrase),
                    mix(_BEFORE, before),
                    mix(mix(_BEFORE, before), kind),
                    mix(mix(_BEFORE, before), _key(words, left - 1, start, end)),
                    mix(_AFTER, after),
                    mix(mix(_AFTER, after), kind),
                    mix(mix(_AFTER, after), _key(words, right + 1, start, end)),
                ):
                    n = _add(found, n, key, row, label, False)
                for bit in range(_CUE_BITS):
                    if cues >> bit & 1:
                        n = _add(found, n, mix(_CUE, bit), row, label, True)
                        n = _add(found, n, mix(mix(_CUE, bit), kind), row, label, True)
                for number in range(len(rules)):
                    if holds(rules[number], sense["kind"], cues):
                        n = _add(found, n, mix(_RULE, number), row, label, True)
    return found[:n]
