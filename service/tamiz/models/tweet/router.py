"""Finds each text's language, and has that language's models score it."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from tamiz.errors import InputError, ModelError
from tamiz.limits import PLACES
from tamiz.models.model import Model
from tamiz.models.tweet.base import ChunkScores, Member, TextChunk, TweetPredictor
from tamiz.models.tweet.language import CODES, NO_HINT, LanguagePredictor
from tamiz.yield_points import yield_point

# A timeline is read this many tweets at a time.
CHUNK_TEXTS = 512

Hint = str | Sequence[str | None] | None


class Router:
    """Applies a language model and some tweet models, of whatever kinds.

    ``models`` has each attribute's model by language, and ``columns`` its place in the scores.
    """

    def __init__(self, models: Sequence[Model]) -> None:
        [language] = [model for model in models if model.manifest.unit == "language"]
        self._language, self._lexicon = language.predictor_as(LanguagePredictor), language.lexicon
        self.models = choose_by_language(models, "tweet")
        self.columns: dict[str, slice] = {}
        self.width = 0
        kinds: dict[type[TweetPredictor], list[Member[TweetPredictor]]] = defaultdict(list)
        for name, by_language in self.models.items():
            start, self.width = self.width, self.width + _width(name, [*by_language.values()])
            self.columns[name] = slice(start, self.width)
            for index, model in by_language.items():
                member = model.as_member(index, start)
                kinds[member.predictor.kind()].append(member)
        self._scorers = [kind.group_scorer(members) for kind, members in kinds.items()]
        self._shares = [each for each in self.columns.values() if each.stop - each.start > 1]

    def score(
        self, chunk: TextChunk, hints: NDArray[np.int8], explain: bool = False
    ) -> ChunkScores:
        yield_point()
        languages, log_odds = self._language.identify(chunk.tokens(self._lexicon), hints)
        matrix = np.empty((len(languages), self.width))
        matrix.fill(np.nan)
        scores = ChunkScores(languages, log_odds[:, 0], matrix, {} if explain else None)
        for scorer in self._scorers:
            scorer(chunk, scores)
        for columns in self._shares:
            matrix[:, columns] /= matrix[:, columns].sum(axis=1, keepdims=True)
        return scores

    def flags(self, scores: ChunkScores) -> dict[str, NDArray[np.bool_]]:
        """Return each binary attribute's flags, at the thresholds in its models' manifests."""
        matrix = scores.matrix.round(PLACES)
        return {
            name: matrix[:, self.columns[name].start] >= thresholds[scores.languages]
            for name, thresholds in self._thresholds.items()
        }

    @cached_property
    def _thresholds(self) -> dict[str, NDArray[np.float64]]:
        found: dict[str, NDArray[np.float64]] = defaultdict(lambda: np.full(len(CODES), np.inf))
        for name, by_language in self.models.items():
            for language, model in by_language.items():
                if model.manifest.binary:
                    found[name][language] = model.manifest.threshold
        return dict(found)


def _width(name: str, models: Sequence[Model]) -> int:
    manifests = [model.manifest for model in models]
    if len({() if m.binary else tuple(m.labels) for m in manifests}) > 1:
        raise ModelError(f"The models named {name!r} must have the same labels in every language.")
    return manifests[0].width


def choose_by_language(models: Sequence[Model], unit: str) -> dict[str, dict[int, Model]]:
    """Map each name to its model for each language. A later model replaces an earlier one."""
    chosen: dict[str, dict[int, Model]] = {}
    for model in models:
        if model.manifest.unit == unit:
            code = model.manifest.language
            for language in range(len(CODES)) if code == "any" else [CODES.index(code)]:
                chosen.setdefault(model.manifest.name, {})[language] = model
    return chosen


def read_hints(hint: Hint, count: int) -> NDArray[np.int8]:
    if hint is None or isinstance(hint, str):
        indexes = bytearray([_hint_index(hint)]) * count
    else:
        indexes = bytearray(map(_hint_index, hint))
    if len(indexes) != count:
        raise InputError(f"There are {count} texts, but {len(indexes)} language hints.")
    return np.frombuffer(indexes, np.int8)


def _hint_index(tag: str | None) -> int:
    """Read a tag such as "es-MX" or "EN". One for an unsupported language is no hint."""
    if not isinstance(tag, str) or tag[2:3].isalpha():
        return NO_HINT
    return CODES.index(code) if (code := tag[:2].lower()) in CODES else NO_HINT
