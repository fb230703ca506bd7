"""The interface of author models: what they read, and what they answer."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import compress
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from tamiz.limits import PLACES
from tamiz.models.predictor import Predictor
from tamiz.results import PROFILE_FIELDS, Evidence
from tamiz.text import Tokens
from tamiz.text.tokens import Joined, join
from tamiz.yield_points import yield_point

#: The indexes that stand for the profile's fields in a chunk, below those of the tweets.
PROFILE_INDEXES = {name: -1 - place for place, name in enumerate(PROFILE_FIELDS)}
#: Under this many, finding nothing in a timeline is put down to its length.
FEW_TWEETS = 5

SeenTerms = dict[Predictor, NDArray[np.bool_]]


@dataclass(frozen=True)
class TimelineChunk:
    """Consecutive tweets of one author, or the short timelines of several, end to end.

    ``indexes`` gives each tweet's place in its timeline as it was sent. ``scores`` holds each
    tweet's probability under the tweet models that the author model names as its inputs, and
    ``flags`` their verdicts at their own thresholds, whatever a deployment has set.
    """

    texts: Sequence[str]
    tokens: Tokens
    indexes: NDArray[np.int64]
    scores: Mapping[str, NDArray[np.float64]] = field(default_factory=dict)
    flags: Mapping[str, NDArray[np.bool_]] = field(default_factory=dict)
    #: In a long timeline, where a predictor that counts each term once may note those it has met.
    seen_terms: SeenTerms | None = None
    #: Where each author's tweets start. An author may have none.
    starts: Sequence[int] = (0,)

    @cached_property
    def joined(self) -> Joined:
        return join(self.texts)

    @cached_property
    def bounds(self) -> NDArray[np.int64]:
        """Author ``i`` has the tweets from ``bounds[i]`` up to ``bounds[i + 1]``."""
        return np.array([*self.starts, len(self.texts)], np.int64)

    def select(self, chosen: NDArray[np.bool_]) -> "TimelineChunk":
        """Return the chunk of some of the tweets."""
        if np.count_nonzero(chosen) == len(chosen):
            return self
        return TimelineChunk(
            list(compress(self.texts, chosen.tolist())),
            self.tokens.select(chosen),
            self.indexes[chosen],
            {name: values[chosen] for name, values in self.scores.items()},
            {name: values[chosen] for name, values in self.flags.items()},
            starts=chosen.nonzero()[0].searchsorted(self.starts).tolist(),
        )

    def of_authors(self, authors: Sequence[int]) -> "TimelineChunk":
        """Return the chunk of some of the authors, who are given in ascending order."""
        if len(authors) == len(self.starts):
            return self
        chosen = np.zeros(len(self.starts), bool)
        chosen[list(authors)] = True
        part = self.select(chosen.repeat(np.diff(self.bounds)))
        return replace(part, starts=[part.starts[author] for author in authors])


@dataclass(frozen=True)
class Verdict:
    """A probability for each label, and the tweets behind them, strongest first.

    A ``reason`` means that the model abstains. Each piece of evidence has an ``index`` and
    either a ``score`` or a ``term``. Without ``can_flag``, the evidence is too thin for a flag
    under any threshold; without ``can_clear``, the timeline is too short to rule one out.
    """

    probabilities: NDArray[np.float64]
    reason: str | None = None
    evidence: Sequence[Evidence] = ()
    can_flag: bool = True
    can_clear: bool = True

    def flag(self, threshold: float) -> tuple[bool | None, str | None]:
        """Apply a binary model's threshold. Return the flag, or ``None`` and the reason."""
        if self.reason:
            return None, self.reason
        if self.probabilities[-1].round(PLACES) >= threshold:
            return (True, None) if self.can_flag else (None, "weak_evidence")
        return (False, None) if self.can_clear else (None, "too_few_tweets")


class AuthorPredictor(Predictor, ABC):
    """Judges an author in two steps, so that no timeline's tokens need to fit in memory.

    ``observe`` and ``decide`` take one author. A kind may also override ``observe_each`` and
    ``decide_each`` to take many at once, if no verdict then depends on its neighbours.
    """

    #: Whether it also observes the bio and the profile's location, as a chunk before the others.
    reads_profile: ClassVar[bool] = False

    @property
    def tweets_needed(self) -> list[int]:
        """The lengths of timeline, shortest first, under which it may answer ``too_few_tweets``."""
        return [FEW_TWEETS]

    @abstractmethod
    def observe(self, chunk: TimelineChunk) -> NDArray[Any]:
        """Return what matters in a chunk, as rows that can be joined to other chunks'."""

    @abstractmethod
    def decide(self, observations: NDArray[Any], tweet_count: int) -> Verdict:
        """Judge the joined observations of a timeline's ``tweet_count`` scored tweets."""

    def observe_each(self, chunk: TimelineChunk) -> Any:
        """Observe a chunk of any number of authors, for ``decide_each``."""
        return [self.observe(chunk.of_authors([author])) for author in range(len(chunk.starts))]

    def decide_each(
        self, observations: Sequence[Any], tweet_counts: Sequence[int]
    ) -> list[Verdict]:
        """Judge some authors by what ``observe_each`` made of each chunk. All are in each one."""
        verdicts = []
        for own, count in zip(zip(*observations, strict=True), tweet_counts, strict=True):
            yield_point()
            verdicts.append(self.decide(np.concatenate(own) if len(own) > 1 else own[0], count))
        return verdicts


class BatchPredictor(AuthorPredictor, ABC):
    """A kind whose ``observe`` takes any number of authors, and notes whose each row is."""

    def observe_each(self, chunk: TimelineChunk) -> NDArray[Any]:
        return self.observe(chunk)

    def decide(self, observations: NDArray[Any], tweet_count: int) -> Verdict:
        return self.decide_each([observations], [tweet_count])[0]

    @abstractmethod
    def decide_each(
        self, observations: Sequence[NDArray[Any]], tweet_counts: Sequence[int]
    ) -> list[Verdict]: ...
