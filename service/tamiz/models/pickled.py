"""Any fitted scikit-learn pipeline, as a predictor. It gives probabilities, but no evidence."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tamiz.models.author.base import AuthorPredictor, TimelineChunk, Verdict
from tamiz.models.predictor import Floats
from tamiz.models.tweet.base import ChunkScores, GroupScorer, Member, TextChunk, TweetPredictor

if TYPE_CHECKING:
    from sklearn.pipeline import Pipeline


@dataclass(frozen=True, eq=False)
class PickledPredictor(TweetPredictor, AuthorPredictor):
    """``pipeline`` takes texts or, for authors, lists of texts."""

    pipeline: "Pipeline"
    _classes: object = field(init=False, repr=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "_classes", getattr(self.pipeline, "classes_", None))

    @property
    def is_refitted(self) -> bool:
        """Tell whether the pipeline has been fitted since, which gives it new ``classes_``."""
        classes = self.pipeline.classes_
        return classes is not self._classes and classes is self.pipeline.classes_

    def predict(self, samples: Sequence[Any]) -> Floats:
        return np.asarray(self.pipeline.predict_proba(samples), np.float64)

    @classmethod
    def group_scorer(cls, members: Sequence[Member[Self]]) -> GroupScorer:
        def score(chunk: TextChunk, scores: ChunkScores) -> None:
            for member in members:
                if rows := np.flatnonzero(scores.languages == member.language).tolist():
                    found = member.predictor.predict([chunk.texts[row] for row in rows])
                    scores.matrix[np.ix_(rows, member.columns)] = found[:, -len(member.columns) :]

        return score

    def observe(self, chunk: TimelineChunk) -> NDArray[np.object_]:
        return np.array(chunk.texts, object)

    def decide(self, observations: NDArray[np.object_], tweet_count: int) -> Verdict:
        return Verdict(self.predict([observations.tolist()])[0])

    def rescaled(self, slope: float, intercepts: ArrayLike) -> Self:
        from sklearn.base import clone
        from sklearn.pipeline import Pipeline

        from tamiz.models.rescaled import Rescaled

        *steps, (name, last) = self.pipeline.steps
        wrapped = Rescaled(clone(last), slope, np.ravel(intercepts).tolist()).adopt(last)
        return replace(self, pipeline=Pipeline([*steps, (name, wrapped)]))
