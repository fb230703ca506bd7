"""Turns texts into normalised words, in one pass that every model shares."""

from codecs import utf_32_le_decode
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, overload

import numpy as np
from numpy.typing import NDArray

from tamiz.kernels import kernel
from tamiz.text.characters import GLYPHS, Glyphs, code_points, fold
from tamiz.text.disguises import KeyTable, Letters
from tamiz.text.scan import LETTER_COUNT, MAX_JOINED, WORD_COUNT, Scan
from tamiz.text.scanner import read_text
from tamiz.text.vocabulary import MAX_WORD, Lexicon
from tamiz.text.words import WORD, Words


@dataclass(eq=False)
class Tokens(Sequence[str]):
    """The words of many texts, end to end: text ``i`` has ``words[bounds[i]:bounds[i + 1]]``.

    As a sequence, it gives each text's normalised words, joined by spaces.
    """

    words: Words
    letters: Letters
    bounds: NDArray[np.int64]
    retweets: NDArray[np.bool_]

    def __len__(self) -> int:
        return len(self.retweets)

    @overload
    def __getitem__(self, index: int) -> str: ...
    @overload
    def __getitem__(self, index: slice) -> list[str]: ...
    def __getitem__(self, index: int | slice) -> str | list[str]:
        chosen = range(len(self))[index]
        if isinstance(chosen, range):
            return [self[i] for i in chosen]
        return " ".join(self.spell(*self.bounds[chosen : chosen + 2]))

    def spell(self, first: int, end: int) -> list[str]:
        """Return the normalised spellings of ``words[first:end]``."""
        words = self.words[first:end]
        places = zip(words["first"].tolist(), words["length"].tolist(), strict=True)
        letters = self.letters.data
        return [utf_32_le_decode(letters[i : i + n])[0] for i, n in places]

    def select(self, chosen: NDArray[np.bool_]) -> "Tokens":
        """Return the tokens of some of the texts."""
        counts = np.diff(self.bounds)
        bounds = np.concatenate([[0], counts[chosen].cumsum()])
        return Tokens(
            self.words[chosen.repeat(counts)], self.letters, bounds, self.retweets[chosen]
        )


class Joined(NamedTuple):
    """The code points of some texts, end to end, and each text's number of them."""

    points: NDArray[np.uint32]
    lengths: NDArray[np.int64]


def join(texts: Sequence[str]) -> Joined:
    return Joined(code_points("".join(texts)), np.fromiter(map(len, texts), np.int64, len(texts)))


def tokenise(texts: Sequence[str], lexicon: Lexicon) -> Tokens:
    """Fold, cut and classify the words of some texts."""
    return tokenise_joined(join(texts), lexicon)


def tokenise_joined(texts: Joined, lexicon: Lexicon) -> Tokens:
    points, lengths = texts
    # A ligature folds to two letters, and each letter may become a word.
    room = 2 * len(points) + MAX_WORD
    words, bounds = np.empty(room, WORD), np.empty(len(lengths) + 1, np.int64)
    letters, retweets = np.empty(room, np.uint32), np.empty(len(lengths), bool)
    word_count, letter_count = _tokenise(
        points,
        lengths,
        GLYPHS,
        lexicon.table,
        lexicon.known,
        lexicon.classed,
        lexicon.rude_words,
        words,
        letters,
        bounds,
        retweets,
    )
    return Tokens(words[:word_count], letters[:letter_count], bounds, retweets)


@kernel
def _tokenise(
    points: NDArray[np.uint32],
    lengths: NDArray[np.int64],
    glyph_table: Glyphs,
    table: KeyTable,
    known: NDArray[np.uint8],
    classed: NDArray[np.uint8],
    rude_words: NDArray[np.int32],
    words: Words,
    letters: Letters,
    bounds: NDArray[np.int64],
    retweets: NDArray[np.bool_],
) -> tuple[int, int]:
    longest = 0
    for length in lengths:
        longest = max(longest, length)
    glyphs, origins = np.empty(2 * longest + 2, np.int32), np.empty(2 * longest + 2, np.int32)
    state = np.zeros(3, np.int64)
    places, work = np.empty(MAX_JOINED, np.int32), np.empty((4, MAX_JOINED + 1), np.int32)
    scan = Scan(
        glyphs, origins, table, known, classed, rude_words, words, letters, state, places, work
    )
    bounds[0] = start = 0
    for i in range(len(lengths)):
        count = fold(points, start, start + lengths[i], glyph_table, glyphs, origins)
        retweets[i] = read_text(scan, count)
        bounds[i + 1] = state[WORD_COUNT]
        start += lengths[i]
    return state[WORD_COUNT], state[LETTER_COUNT]
