"""What a model would answer if it were served, through the Scorer that serves it."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray
from tqdm import tqdm

from tamiz.models.model import Model
from tamiz.scoring import Scorer
from tamiz.scoring.authors import LOCATION, LOCATION_MODELS
from tamiz.settings import ACCURATE, Settings
from tamiz.training.examples import Examples
from tamiz.training.metrics import ABSTAINED, Codes, Floats

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Answers:
    """For each example: the label given or ``ABSTAINED``, and each label's score or NaN.

    An author's ``evidence`` is a list of indexes into the timeline.
    """

    predicted: Codes
    scores: Floats
    reasons: NDArray[np.object_]
    languages: NDArray[np.object_]
    evidence: NDArray[np.object_]

    @classmethod
    def join(cls, parts: Sequence["Answers"]) -> "Answers":
        return cls(*(np.concatenate([getattr(p, f.name) for p in parts]) for f in fields(cls)))

    @property
    def positive_scores(self) -> Floats:
        """The last label's scores, with NaN wherever the model abstains."""
        return np.where(self.predicted == ABSTAINED, np.nan, self.scores[:, -1])

    @property
    def given_scores(self) -> Floats:
        """The likeliest label's scores, with NaN wherever the model abstains."""
        return np.where(self.predicted == ABSTAINED, np.nan, self.scores.max(axis=1))

    def read_by(self, model: Model) -> NDArray[np.bool_]:
        """Tell which examples are in a model's language."""
        language = model.manifest.language
        return np.asarray((self.languages == language) | (language == "any"))


@cache
def shipped() -> Scorer:
    """The shipped models alone, whatever the environment lays over them."""
    return Scorer.load(Settings())


def answer(
    models: Sequence[Model],
    examples: Examples,
    thresholds: Mapping[str, float] | None = None,
    mode: str = ACCURATE,
    base: Sequence[Model] = (),
) -> Answers:
    """Lay some models of one name over ``base`` or the shipped ones, and ask about each example."""
    manifest = models[0].manifest
    name, labels = manifest.name, manifest.labels
    overridden = {each: value for each, value in (thresholds or {}).items() if each == name}
    scorer = Scorer(
        [*(base or shipped().models), *models], Settings(thresholds=overridden, mode=mode)
    )
    places = {label: place for place, label in enumerate(labels)}
    predicted = np.full(len(examples), ABSTAINED)
    scores = np.full((len(examples), len(labels)), np.nan)
    reasons, languages, evidence = np.empty((3, len(examples)), object)
    for i, result in enumerate(_results(scorer, name, examples)):
        given = result[name] if name in result else result[LOCATION][name]
        languages[i], reasons[i] = result["language"], given.get("reason")
        evidence[i] = [item["index"] for item in given.get("evidence", ())]
        if manifest.binary and given["score"] is not None:
            scores[i] = 1 - given["score"], given["score"]
            predicted[i] = ABSTAINED if given["flagged"] is None else given["flagged"]
        elif given.get("scores"):
            scores[i] = [given["scores"].get(label, 0.0) for label in labels]
            predicted[i] = places.get(given["label"], ABSTAINED)
    return Answers(predicted, scores, reasons, languages, evidence)


def _results(scorer: Scorer, name: str, examples: Examples) -> Any:
    if examples.unit == "tweet":
        return scorer.score_tweets(examples.samples, examples.hints)
    traits = [LOCATION if name in LOCATION_MODELS else name]
    quiet = None if logger.isEnabledFor(logging.INFO) else True
    timelines = tqdm(examples.samples, "Scoring", unit=" authors", leave=False, disable=quiet)
    return (
        scorer.profile_author(timeline, hint, traits)
        for timeline, hint in zip(timelines, examples.hints, strict=True)
    )
