"""Classifiers of country, region and occupation, which start from built-in knowledge."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tamiz.errors import EstimatorError
from tamiz.models import bundle
from tamiz.models.author.base import TimelineChunk
from tamiz.models.author.classifier import AuthorClassifier, check_authors
from tamiz.models.author.knowledge import load_knowledge
from tamiz.models.author.timeline import TimelinePredictor
from tamiz.models.author.timeline_classifier import (
    Codes,
    HeldOut,
    TimelineClassifier,
)
from tamiz.models.author.traits import TraitPredictor
from tamiz.models.likelihood import fit_softmax
from tamiz.models.predictor import Floats

# Data may turn a tally down, but not off: few timelines say "I live in", and those that do are
# right. It takes some dozens of authors to move a gain from its built-in value.
_GAIN_LIMITS = (0.1, 4.0)
_GAIN_PULL, _BIAS_PULL = 10.0, 2.0
# A label without authors must trail by these log-odds for these shares of the authors.
_TRAILING = {0.5: 4.5, 0.95: 1.0}


class TraitClassifier(AuthorClassifier[TraitPredictor]):
    """Adds a ``TimelineClassifier`` to the shipped model, and weighs them on held-out authors.

    ``fit([], [])`` gives what was shipped. ``classes_`` is always the trait's whole set.

    Parameters
    ----------
    C : float, default=0.7
        The inverse strength of the word model's regularisation.
    confidence : float or None, default=None
        The service abstains under this probability. ``None`` takes the trait's own.
    seed : int, default=0
        Seeds the word model.
    """

    trait: ClassVar[str]
    _confidence: ClassVar[float]
    _give_up: ClassVar[float] = 0.0

    def __init__(self, C: float = 0.7, confidence: float | None = None, seed: int = 0) -> None:
        self.C = C
        self.confidence = confidence
        self.seed = seed

    def fit(
        self, X: Sequence[TimelineChunk], y: ArrayLike, start: TraitPredictor | None = None
    ) -> Self:
        """Build on ``start``, which by default is the shipped model without its word model."""
        self.classes_, codes = self._encode(check_authors(X, y), load_knowledge(self.trait).labels)
        confidence = self._confidence if self.confidence is None else self.confidence
        model = replace(start or _shipped(self.trait), confidence=confidence)
        if len(X):
            learner = TimelineClassifier(
                C=self.C, give_up=self._give_up, read_retweets=False, seed=self.seed
            )
            words, trials = learner.learn(X, codes, len(self.classes_))
            if words and trials:
                model = _blend(model, words, trials, X, codes)
                if model.dialects:
                    model = replace(model, dialects=_with_margins(model.dialects, words, X))
        self.predictor_ = model
        return self

    def _encode(self, y: NDArray[Any], labels: Sequence[str]) -> tuple[NDArray[Any], Codes]:
        """Return the classes, spelled as in ``y``, and each author's place among them."""
        places = {label.casefold(): i for i, label in enumerate(labels)}
        classes, codes = list(labels), []
        for label in map(str, y):
            place = places.get(label.strip().casefold())
            if place is None:
                raise EstimatorError(
                    f"{label!r} is no {self.trait}: use {', '.join(labels)}, or the default recipe."
                )
            classes[place] = label
            codes.append(place)
        return np.array(classes), np.array(codes, np.intp)


class RegionClassifier(TraitClassifier):
    """Which of Mexico's six regions an author lives in.

    ``TraitClassifier`` has the parameters.

    Examples
    --------
    >>> model = make_pipeline(Normaliser(), RegionClassifier()).fit([], [])
    >>> model.predict([["Vivo en Monterrey"]]).tolist()
    ['northeast']
    """

    trait = "region"
    _confidence = 0.66


class OccupationClassifier(TraitClassifier):
    """Which of MEX-A3T's eight occupations an author has.

    ``TraitClassifier`` has the parameters.

    Examples
    --------
    >>> model = make_pipeline(Normaliser(), OccupationClassifier()).fit([], [])
    >>> model.predict([["Soy enfermera"]]).tolist()
    ['health']
    """

    trait = "occupation"
    _confidence = 0.6


class CountryClassifier(TraitClassifier):
    """Which of 21 countries an author is from.

    ``TraitClassifier`` has the parameters.

    Examples
    --------
    >>> model = make_pipeline(Normaliser(), CountryClassifier()).fit([], [])
    >>> model.predict([["Vivo en Bogotá"]]).tolist()
    ['CO']
    """

    trait = "country"
    _confidence = 0.4
    _give_up = 0.003


def from_knowledge(trait: str) -> TraitPredictor:
    """Return the model of a trait's lists and rules alone, which has learned nothing."""
    knowledge = load_knowledge(trait)
    gains = np.append(np.ones(len(knowledge.tallies)), 0.0)
    return TraitPredictor(knowledge.clues, None, gains, knowledge.prior, confidence=0.5)


@cache
def _shipped(trait: str) -> TraitPredictor:
    model = bundle.load(bundle.SHIPPED / f"{trait}-es").predictor_as(TraitPredictor)
    gains = np.append(np.ones(len(model.gains) - 1), 0.0)
    return replace(model, words=None, gains=gains, bias=np.zeros(len(model.bias)))


def _with_margins(
    dialects: TimelinePredictor, words: TimelinePredictor, X: Sequence[TimelineChunk]
) -> TimelinePredictor:
    """Widen the margin of any label without authors that would take these authors from theirs."""
    read = [dialects.project(dialects.observe(author)) for author in X]
    odds = np.array([dialects.slope(each.norm) * each.nearness for each in read])
    leads = odds - odds[:, words.seen].max(axis=1, keepdims=True)
    needed = [np.quantile(leads, share, axis=0) + gap for share, gap in _TRAILING.items()]
    margins = np.where(words.seen, 0.0, np.max(needed, axis=0))
    return replace(dialects, bias=np.minimum(dialects.bias, -margins))


def _blend(
    model: TraitPredictor,
    words: TimelinePredictor,
    trials: Sequence[HeldOut],
    X: Sequence[TimelineChunk],
    codes: Codes,
) -> TraitPredictor:
    sources, clues_alone = [], replace(model, dialects=None)
    for trial in trials:
        author = X[trial.author]
        first_tweets = author.select(np.arange(len(author.texts)) < trial.tweet_count)
        seen = clues_alone.observe(first_tweets)[0, :3]
        learned = words.slope(trial.projection.norm) * trial.projection.nearness
        sources.append(np.vstack([model.weigh(*seen).points[0, :, :-1], learned]))
    # The dialects speak for the labels that have no authors, which must not be learned as rare.
    fitted = words.seen if model.dialects else np.ones(len(model.bias), bool)
    table, count = np.array(sources).swapaxes(1, 2)[:, fitted], len(model.gains)

    def log_odds(values: Floats) -> Any:
        return table @ values[:count] + values[count:]

    values = fit_softmax(
        log_odds,
        np.eye(len(fitted))[codes[[trial.author for trial in trials]]][:, fitted],
        np.concatenate([model.gains, model.bias[fitted]]),
        [_GAIN_LIMITS] * (count - 1) + [(0.0, 4.0)] + [(-np.inf, np.inf)] * int(fitted.sum()),
        np.array([_GAIN_PULL] * (count - 1) + [_BIAS_PULL] * (1 + int(fitted.sum()))),
    )
    bias = model.bias.copy()
    bias[fitted] = values[count:]
    return replace(model, words=words, gains=values[:count], bias=bias)
