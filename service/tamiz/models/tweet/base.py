"""The interface of tweet models: what they read, and where they write their scores."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import ClassVar, Generic, Self, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from tamiz.models.predictor import Floats, Predictor
from tamiz.results import Span
from tamiz.text import Lexicon, Tokens
from tamiz.text.tokens import join, tokenise_joined

P = TypeVar("P", bound="TweetPredictor", covariant=True)

#: The spans behind each score, by the text's index and the score's column.
Spans: TypeAlias = dict[tuple[int, int], list[Span]]


class TextChunk:
    """Some texts that are scored together. They are tokenised once for each lexicon."""

    def __init__(self, texts: Sequence[str]) -> None:
        self.texts, self.joined = texts, join(texts)
        self._tokens: dict[Lexicon, Tokens] = {}

    def tokens(self, lexicon: Lexicon) -> Tokens:
        if lexicon not in self._tokens:
            self._tokens[lexicon] = tokenise_joined(self.joined, lexicon)
        return self._tokens[lexicon]

    def take_tokens(self, lexicon: Lexicon) -> Tokens:
        """Return tokens that the caller may change. Whoever asks next gets new ones."""
        self.tokens(lexicon)
        return self._tokens.pop(lexicon)


@dataclass(eq=False)
class ChunkScores:
    """A row for each text of a chunk. Languages are indexes into ``language.CODES``.

    ``matrix`` has unrounded probabilities, NaN until a model writes them. ``spanish`` has the
    log-odds of Spanish over English. ``spans`` is ``None`` unless an explanation is wanted.
    """

    languages: NDArray[np.int8]
    spanish: Floats
    matrix: Floats
    spans: Spans | None


@dataclass(frozen=True)
class Member(Generic[P]):
    """A predictor in service: it fills ``columns`` for the texts of one ``language``.

    A binary model has one column, and any other has one for each label. ``inputs`` has the
    predictors of the model's inputs by key, such as "encoder-any". Models that name the same
    input get the same object.
    """

    predictor: P
    lexicon: Lexicon
    language: int
    columns: range
    inputs: Mapping[str, Predictor] = field(default_factory=dict)


#: Writes the scores of some members, and their spans if wanted. Threads may share it.
GroupScorer: TypeAlias = Callable[[TextChunk, ChunkScores], None]


class TweetPredictor(Predictor, ABC):
    """A kind of tweet model. All the models of a kind are scored together, so they can share work.

    With several labels, a text's columns need not add up to 1: they are normalised afterwards.
    """

    #: Whether each label's column is a sigmoid of its own, and not its share of a softmax.
    one_vs_rest: ClassVar[bool] = False

    @classmethod
    def kind(cls) -> type["TweetPredictor"]:
        """Return the class whose ``group_scorer`` this has, and with whose models it is scored."""
        return next(each for each in cls.__mro__ if "group_scorer" in vars(each))

    @classmethod
    @abstractmethod
    def group_scorer(cls, members: Sequence[Member[Self]]) -> GroupScorer:
        """Return one scorer for all the members, which are of any attribute and language."""
