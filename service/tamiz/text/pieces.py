"""Cuts normalised words into the word pieces of an encoder's vocabulary."""

from functools import lru_cache
from itertools import chain

START, END = 1, 2
# With this bound, no run of gibberish can push other words out of an encoder's reach.
MAX_WORD_PIECES = 5
_MAX_LETTERS = 32
_CACHED_WORDS = 1 << 15


class Pieces:
    """A SentencePiece model, applied a word at a time."""

    def __init__(self, model: bytes) -> None:
        from sentencepiece import SentencePieceProcessor

        self._model = SentencePieceProcessor(model_proto=model)
        self._cut = lru_cache(_CACHED_WORDS)(
            lambda word: self._model.encode(word)[:MAX_WORD_PIECES]
        )

    def of(self, text: str) -> list[int]:
        """Return the pieces of some words that spaces separate."""
        return list(chain.from_iterable(self._cut(word[:_MAX_LETTERS]) for word in text.split()))
