"""Finds known phrases in tweets, each with the cues that bear on it."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tamiz.kernels import inlined, kernel
from tamiz.models.author.base import PROFILE_INDEXES, TimelineChunk
from tamiz.text import CAPITALISED, CLAUSE_START, HASHTAG, QUESTION, QUOTED, SENTENCE_START
from tamiz.text.disguises import Letters
from tamiz.text.hashing import EMPTY_KEY, build_table, lookup, mix
from tamiz.text.words import Words

# Every tweet has a row for phrase 0, then one for each term in it. Tweets that differ only in
# numbers, emoji, links or mentions have the same fingerprint. ``start`` and ``length`` place a
# term among the chunk's words.
MENTION = np.dtype(
    [("fingerprint", np.int64), ("cues", np.int64)]
    + [(name, np.int32) for name in ("index", "phrase", "start")]
    + [("length", np.int16), ("author", np.int16)]
)
Mentions = NDArray[Any]

# Roles and cues are sets of bits: those that the text shows, four roles, then one for each cue.
RETWEET = 1
SHOWN_CUES = {
    "retweet": RETWEET,
    "opening": CLAUSE_START,
    "capitalised": CAPITALISED,
    "quoted": QUOTED,
    "hashtag": HASHTAG,
    "question": QUESTION,
}
TERM, FILLER, BREAK = 1 << 6, 1 << 7, 1 << 8
# Normalising makes "trabajó" (someone worked) read as "trabajo" (I work). A word that ends in ó
# matches only phrases that are listed with one.
ACCENTED = 1 << 9
FIRST_CUE_BIT = 10
# No mention has a role, so two of the roles' bits also serve as cues: the field that it is in.
SHOWN_CUES |= {name: TERM << place for place, name in enumerate(PROFILE_INDEXES)}
# A third marks the place that a photo or a check-in is tagged with: what follows a lone "@".
_TAGGED = SHOWN_CUES["tagged"] = BREAK
REACHES = ("next", "previous", "clause", "sentence", "tweet")
_NEXT, _PREVIOUS, _CLAUSE, _SENTENCE, _TWEET = range(len(REACHES))
_WORD_CUES = CAPITALISED | QUOTED | HASHTAG | QUESTION
_LONGEST_ABBREVIATION = 3
_FIRST_SYMBOL = 0x2000
_COMBINING_ACUTE = 0x301


@dataclass(frozen=True, eq=False)
class PhraseBook:
    """Phrases numbered from 1, each with a role and a line of ``spellings``.

    ``keys`` has every phrase and every start of one. Its value is twice the phrase's number, plus
    one if a longer phrase starts so. ``reaches`` has the cues of each of ``REACHES``.
    """

    keys: NDArray[np.int64]
    values: NDArray[np.int32]
    roles: NDArray[np.int64]
    reaches: NDArray[np.int64]
    spellings: NDArray[np.uint8]

    @cached_property
    def _table(self) -> NDArray[np.int64]:
        return build_table(self.keys, self.values.astype(np.int64))

    @cached_property
    def terms(self) -> list[str]:
        """The normalised spelling of each phrase that is a term, by number."""
        return self.spellings.tobytes().decode().split("\n")

    def find(self, chunk: TimelineChunk) -> Mentions:
        tokens = chunk.tokens
        mentions = np.empty(len(tokens) + len(tokens.words), MENTION)
        points, lengths = chunk.joined
        count = _find(
            tokens.words, tokens.letters, tokens.bounds, tokens.retweets, points, lengths,
            chunk.indexes, chunk.bounds, self._table, self.roles, self.reaches, mentions,
        )  # fmt: skip
        found = mentions[:count].copy()
        if count and chunk.indexes[0] < 0:
            for name, index in PROFILE_INDEXES.items():
                found["cues"][found["index"] == index] |= SHOWN_CUES[name]
        return found


@inlined
def _longest(words: Words, start: int, end: int, table: NDArray[np.int64]) -> tuple[int, int]:
    """Return the number of the longest phrase at ``start``, or 0, and where it ends."""
    key = words[start]["key"]
    value = lookup(table, key)
    phrase, stop, i = value >> 1, start + 1, start + 1
    while value & 1 and i < end:
        # A full stop ends a phrase, unless it is the one in "Cd. Juárez".
        if words[i]["flags"] & SENTENCE_START and words[i - 1]["length"] > _LONGEST_ABBREVIATION:
            break
        key = mix(key, words[i]["key"])
        value = lookup(table, key)
        i += 1
        if value >> 1:
            phrase, stop = value >> 1, i
    return phrase, stop


@inlined
def _ends_in_accent(words: Words, start: int, end: int, points: Letters, offset: int) -> bool:
    for i in range(start, end):
        last = offset + words[i]["end"] - 1
        if points[last] == ord("ó") or points[last] == ord("Ó"):
            return True
        if points[last] == _COMBINING_ACUTE and points[last - 1] == ord("o"):
            return True
    return False


@inlined
def _tag_start(points: Letters, offset: int, length: int) -> int:
    for i in range(length - 1):
        if points[offset + i] == ord("@") and points[offset + i + 1] == ord(" "):
            return i
    return length


@inlined
def _fingerprint(words: Words, start: int, end: int, letters: Letters) -> int:
    key = EMPTY_KEY
    for i in range(start, end):
        if ord("9") < letters[words[i]["first"]] < _FIRST_SYMBOL:
            key = mix(key, words[i]["key"])
    return key


@inlined
def _spread(mentions: Mentions, start: int, end: int, cues: int) -> None:
    for i in range(start, end):
        mentions[i]["cues"] |= cues


@kernel
def _find(
    words: Words,
    letters: Letters,
    bounds: NDArray[np.int64],
    retweets: NDArray[np.bool_],
    points: Letters,
    lengths: NDArray[np.int64],
    indexes: NDArray[np.int64],
    author_bounds: NDArray[np.int64],
    table: NDArray[np.int64],
    roles: NDArray[np.int64],
    reaches: NDArray[np.int64],
    mentions: Mentions,
) -> int:
    count = offset = author = 0
    for tweet in range(len(retweets)):
        while author_bounds[author + 1] <= tweet:
            author += 1
        i, end = bounds[tweet], bounds[tweet + 1]
        tweet_start = sentence_start = count
        mentions[count]["phrase"] = mentions[count]["cues"] = 0
        count += 1
        waiting = in_clause = in_sentence = role = 0
        after_term = False
        in_tweet, tag = int(retweets[tweet]), _tag_start(points, offset, lengths[tweet])
        while i < end:
            flags = words[i]["flags"]
            if flags & SENTENCE_START:
                _spread(mentions, sentence_start, count, in_sentence)
                sentence_start, in_sentence, waiting, after_term = count, 0, 0, False
            if flags & CLAUSE_START:
                in_clause = 0
                # A cue outlives the comma of a list, as in "soy mamá, esposa y enfermera".
                waiting *= role & (FILLER | reaches[_NEXT]) == FILLER
            phrase, stop = _longest(words, i, end, table)
            role = roles[phrase]
            if role and not role & ACCENTED and _ends_in_accent(words, i, stop, points, offset):
                role = 0
            if after_term:
                mentions[count - 1]["cues"] |= role & reaches[_PREVIOUS]
            if role & TERM:
                mentions[count]["phrase"] = phrase
                mentions[count]["start"], mentions[count]["length"] = i, stop - i
                mentions[count]["cues"] = waiting | in_clause | (flags & _WORD_CUES)
                mentions[count]["cues"] |= _TAGGED * (words[i]["start"] > tag)
                count += 1
            if role & TERM or not role & (FILLER | reaches[_NEXT]):
                waiting = 0
            if role & BREAK:
                in_clause = 0
            if role & reaches[_NEXT]:
                waiting |= role & reaches[_NEXT] | flags & CLAUSE_START
            in_clause |= role & reaches[_CLAUSE]
            in_sentence |= role & reaches[_SENTENCE]
            in_tweet |= role & reaches[_TWEET]
            if role and not role & TERM and stop - i > 1:
                # A cue's last word may also begin a term, as in "mi Ciudad Juárez".
                overlapping, further = _longest(words, stop - 1, end, table)
                stop -= further > stop and roles[overlapping] & TERM != 0
            i, after_term = stop, bool(role & TERM or (after_term and role & FILLER))
        _spread(mentions, sentence_start, count, in_sentence)
        _spread(mentions, tweet_start, count, in_tweet)
        fingerprint = _fingerprint(words, bounds[tweet], end, letters)
        for row in range(tweet_start, count):
            mentions[row]["fingerprint"], mentions[row]["index"] = fingerprint, indexes[tweet]
            mentions[row]["author"] = author
        offset += lengths[tweet]
    return count


@kernel
def prefix_keys(words: Words, bounds: NDArray[np.int64]) -> NDArray[np.int64]:
    """Return, for each word, the key of its text up to that word."""
    keys = np.empty(len(words), np.int64)
    for text in range(len(bounds) - 1):
        for i in range(bounds[text], bounds[text + 1]):
            keys[i] = mix(keys[i - 1], words[i]["key"]) if i > bounds[text] else words[i]["key"]
    return keys
