"""Hides a policy's allowed words from the models, without reading the texts again."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from tamiz.kernels import kernel
from tamiz.models.tweet.base import TextChunk
from tamiz.scoring.word_search import END, START, TEXT, WORD_LIST, Integers
from tamiz.text import Lexicon, Tokens
from tamiz.text.hashing import lookup
from tamiz.text.vocabulary import class_of
from tamiz.text.words import CLAUSE_START, IN_PHRASE, SENTENCE_START, Words, join_phrases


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
            whole = self._whole.tokens(lexicon)
            words, bounds = _remove(whole.words, whole.bounds, self._matches, lexicon.table)
            self._tokens[lexicon] = Tokens(words, whole.letters, bounds, whole.retweets)
        return self._tokens[lexicon]


@kernel
def _remove(
    words: Words, bounds: Integers, matches: Integers, table: Integers
) -> tuple[Words, Integers]:
    kept, kept_bounds, count, match = np.empty_like(words), np.zeros_like(bounds), 0, 0
    for text in range(len(bounds) - 1):
        first, end = bounds[text], bounds[text + 1]
        if match == len(matches) or matches[match, TEXT] != text:
            for i in range(first, end):
                kept[count + i - first] = words[i]
            count += end - first
        else:
            hidden_to = opening = 0
            for i in range(first, end):
                # The next word opens the sentence or clause that a hidden phrase opened.
                if words[i]["start"] >= hidden_to:
                    opening |= words[i]["flags"] & (SENTENCE_START | CLAUSE_START)
                while (
                    match < len(matches)
                    and matches[match, TEXT] == text
                    and matches[match, START] < words[i]["end"]
                ):
                    hidden_to, match = max(hidden_to, matches[match, END]), match + 1
                if words[i]["start"] >= hidden_to:
                    kept[count] = words[i]
                    kept[count]["flags"] = words[i]["flags"] & ~IN_PHRASE | opening
                    kept[count]["word_class"] = class_of(lookup(table, words[i]["key"]))
                    count, opening = count + 1, 0
            join_phrases(kept, kept_bounds[text], count, table)
            while match < len(matches) and matches[match, TEXT] == text:
                match += 1
        kept_bounds[text + 1] = count
    return kept[:count], kept_bounds
