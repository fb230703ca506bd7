"""microTC: a search for the text model that suits the data."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from random import Random
from typing import Any, Self

import numpy as np
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.metrics import f1_score
from sklearn.model_selection import cross_val_predict
from sklearn.pipeline import Pipeline, make_union

from tamiz.papers.base import Labels, Wrapper
from tamiz.papers.cleaning import Clean, Stem
from tamiz.papers.linear import LinearSVM
from tamiz.papers.ngrams import CharacterNgrams, Ngrams, WordNgrams
from tamiz.papers.splits import folds, sample

logger = logging.getLogger(__name__)

_CLEANING: dict[str, tuple[Any, ...]] = {
    "lowercase": (True, False),
    "strip_accents": (True, False),
    "strip_marks": (False, True),
    "squeeze_repeats": (False, True),
    "links": ("group", "drop", "keep"),
    "mentions": ("group", "drop", "keep"),
    "numbers": ("group", "drop", "keep"),
}
# Each is (kind, size, skip).
_TOKENISERS = (
    *(("word", size, 0) for size in (1, 2, 3)),
    *(("word", size, skip) for size, skip in ((2, 1), (2, 2), (3, 1))),
    *(("character", size, 0) for size in (1, 2, 3, 4, 5)),
)
_MOST_TOKENISERS = 4
# The search starts from the first value of each setting.
SPACE = _CLEANING | {"stem": (False, True), "idf": (True, False), "min_df": (2, 1, 5)}
_FIRST_TOKENISERS = frozenset({("word", 1, 0), ("word", 2, 0), ("character", 4, 0)})


def text_model(settings: dict[str, Any], language: str) -> Pipeline:
    """Build the pipeline for a value of each setting in SPACE and a set of "tokenisers"."""
    counters: list[Ngrams] = [
        WordNgrams((size,), settings["min_df"], skip)
        if kind == "word"
        else CharacterNgrams((size,), settings["min_df"])
        for kind, size, skip in sorted(settings["tokenisers"])
    ]
    return Pipeline(
        [
            ("clean", Clean(**{name: settings[name] for name in _CLEANING})),
            ("stem", Stem(language) if settings["stem"] else "passthrough"),
            ("count", make_union(*counters)),
            ("weigh", TfidfTransformer(use_idf=settings["idf"])),
            ("svm", LinearSVM()),
        ]
    )


@dataclass(repr=False, eq=False)
class TextModelSearch(Wrapper):
    """Try random settings, climb from the best by single changes, and fit the winner on all rows.

    A trial's score is its 3-fold macro-F1 on a sample of about ``characters`` characters.
    After ``fit``, ``trials_`` has each (score, settings) and ``best_estimator_`` the model.
    """

    language: str
    random_trials: int = 6
    climbing_trials: int = 10
    characters: int = 1_500_000
    seed: int = 0
    _inner = "best_estimator_"

    def fit(self, X: Sequence[str], y: Labels) -> Self:
        rows = sample(y, self.characters / max(sum(map(len, X)), 1), self.seed)
        texts, labels = [X[row] for row in rows], np.asarray(y)[rows]
        random = Random(self.seed)
        self.trials_: list[tuple[float, dict[str, Any]]] = []
        while len(self.trials_) <= self.random_trials + self.climbing_trials:
            settings = self._propose(random)
            self.trials_.append((self._score(settings, texts, labels), settings))
            logger.info("Text model %d: macro-F1 %.3f", len(self.trials_), self.trials_[-1][0])
        return self._adopt(text_model(self._best(), self.language).fit(X, y))

    def _best(self) -> dict[str, Any]:
        return max(self.trials_, key=lambda trial: trial[0])[1]

    def _propose(self, random: Random) -> dict[str, Any]:
        if not self.trials_:
            first = {name: values[0] for name, values in SPACE.items()}
            return first | {"tokenisers": _FIRST_TOKENISERS}
        if len(self.trials_) <= self.random_trials:
            return _random_settings(random)
        tried = [settings for _, settings in self.trials_]
        untried = [each for each in _neighbours(self._best()) if each not in tried]
        return random.choice(untried) if untried else _random_settings(random)

    def _score(self, settings: dict[str, Any], texts: Sequence[str], y: Labels) -> float:
        model = text_model(settings, self.language)
        # The text model sees no labels, so the folds can share it.
        features = model[:-1].fit_transform(texts)
        predicted = cross_val_predict(model[-1], features, y, cv=folds(y, 3, self.seed))
        return float(f1_score(y, predicted, average="macro"))


def _random_settings(random: Random) -> dict[str, Any]:
    settings = {name: random.choice(values) for name, values in SPACE.items()}
    tokenisers = random.sample(_TOKENISERS, random.randint(1, _MOST_TOKENISERS))
    return settings | {"tokenisers": frozenset(tokenisers)}


def _neighbours(settings: dict[str, Any]) -> list[dict[str, Any]]:
    """List the settings that differ in one value, or by one tokeniser more or less."""
    changes = [(name, value) for name, values in SPACE.items() for value in values]
    sets = [settings["tokenisers"] ^ {tokeniser} for tokeniser in _TOKENISERS]
    changes += [("tokenisers", each) for each in sets if 0 < len(each) <= _MOST_TOKENISERS]
    return [settings | {name: value} for name, value in changes if value != settings[name]]
