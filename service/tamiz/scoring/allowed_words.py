"""Hides a policy's allowed words from the models, without reading the texts again."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from tamiz.kernels import kernel, routine, unsigned, widen
from tamiz.models.tweet.base import TextChunk
from tamiz.scoring.policies import WORD_LISTS
from tamiz.scoring.word_search import END, START, TEXT, WORD_LIST, Integers
from tamiz.text import Lexicon, Tokens
from tamiz.text.hashing import lookup
from tamiz.text.vocabulary import class_of
from tamiz.text.words import CLAUSE_START, IN_PHRASE, SENTENCE_START, Words, join_phrases

ALLOW_WORDS = WORD_LISTS.index("allow_words")


class ChunkWithout(TextChunk):
    """A chunk without the words that some ``matches`` touch. Those are sorted by text and start."""

    def __init__(self, chunk: TextChunk, matches: Integers) -> None:
        self._whole, self._matches, self._tokens = chunk, matches, {}

    @cached_property
    def texts(self) -> Sequence[str]:  # type: ignore[override]
        """The texts with spaces for those words, for the models that read raw text."""
        texts = list(self._whole.texts)
        for i, start, end in self._matches[:, :WORD_LIST].tolist():
            texts[i] = texts[i][:start] + " " * (end - start) + texts[i][end:]
        return texts

    def tokens(self, lexicon: Lexicon) -> Tokens:
        if lexicon not in self._tokens:
            own = self._whole.take_tokens(lexicon)
            _remove(own.words, own.bounds, self._matches, lexicon.table, lexicon.known)
            self._tokens[lexicon] = replace(own, words=own.words[: own.bounds[-1]])
        return self._tokens[lexicon]


@kernel
def split_matches(matches: Integers) -> tuple[Integers, Integers]:
    """Return the allowed words among some sorted matches, and the others that reach beyond them."""
    allowed, others = np.empty_like(matches), np.empty_like(matches)
    allowed_count = other_count = allowed_to = 0
    for i in range(len(matches)):
        end = matches[i, TEXT] << 32 | matches[i, END]
        for column in range(matches.shape[1]):
            allowed[allowed_count, column] = others[other_count, column] = matches[i, column]
        if matches[i, WORD_LIST] == ALLOW_WORDS:
            allowed_count, allowed_to = allowed_count + 1, max(allowed_to, end)
        elif end > allowed_to:
            other_count += 1
    return allowed[:allowed_count], others[:other_count]


@kernel
def _remove(
    words: Words, bounds: Integers, matches: Integers, table: Integers, known: NDArray[np.uint8]
) -> None:
    """Take the matched words out of ``words`` and ``bounds``, in place."""
    count = match = end = 0
    for text in range(len(bounds) - 1):
        first, end, last_match = end, bounds[text + 1], match
        while last_match < len(matches) and matches[last_match, TEXT] == text:
            last_match += 1
        if last_match > match:
            end = _remove_from_text(words, first, end, matches[match:last_match], table, known)
        for i in range(first, end):
            words[unsigned(count + i - first)] = words[unsigned(i)]
        count, end, match = count + end - first, bounds[text + 1], last_match
        bounds[text + 1] = count


@routine
def _remove_from_text(
    words: Words, first: int, end: int, matches: Integers, table: Integers, known: NDArray[np.uint8]
) -> int:
    """Close up ``words[first:end]``, find its phrases anew, and return its new end."""
    count, match, hidden_to, opening, flags = first, 0, 0, 0, 0
    for i in range(first, end):
        in_phrase, flags = (flags | words[i]["flags"]) & IN_PHRASE, widen(words[i]["flags"])
        # The next word opens the sentence or clause that a hidden phrase opened.
        if words[i]["start"] >= hidden_to:
            opening |= flags & (SENTENCE_START | CLAUSE_START)
        while match < len(matches) and matches[match, START] < words[i]["end"]:
            hidden_to, match = max(hidden_to, matches[match, END]), match + 1
        if words[i]["start"] >= hidden_to:
            words[count] = words[i]
            words[count]["flags"] = flags & ~IN_PHRASE | opening
            if in_phrase:
                words[count]["word_class"] = class_of(lookup(table, words[count]["key"]))
            count, opening = count + 1, 0
    join_phrases(words, first, count, table, known)
    return count
