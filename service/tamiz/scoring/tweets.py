"""Scores texts: find each one's language, then weigh it with that language's models."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from tamiz.errors import InputError, ModelError
from tamiz.limits import MAX_TEXT_CHARS
from tamiz.model import Model
from tamiz.predictors.language import CODES, NO_HINT
from tamiz.predictors.passages import Stack, stack_up
from tamiz.scoring.results import Attribute, Spans, TweetResults
from tamiz.text import Lexicon, Tokens, tokenise

# A chunk this small keeps its words in the processor's cache from one step to the next.
CHUNK_TEXTS = 512

Hint = str | Sequence[str | None] | None


class Reading(dict[Lexicon, Tokens]):
    """Some texts, and their tokens under each lexicon that a model asks for."""

    def __init__(self, texts: Sequence[str]) -> None:
        self.texts = texts

    def __missing__(self, lexicon: Lexicon) -> Tokens:
        tokens = self[lexicon] = tokenise(self.texts, lexicon)
        return tokens


@dataclass(eq=False)
class Scored:
    """Unrounded scores, NaN where no model reads the language, and the evidence for Spanish."""

    languages: NDArray[np.int8]
    matrix: NDArray[np.float64]
    spanish: NDArray[np.float64]


class TweetScorer:
    """Applies a language model and some tweet models."""

    def __init__(self, models: Sequence[Model], thresholds: Mapping[str, float]) -> None:
        [self._language] = [model for model in models if model.manifest.unit == "language"]
        self.attributes: list[Attribute] = []
        self.width = 0
        placed: list[list[tuple[Model, Attribute]]] = [[] for _ in CODES]
        for name, by_language in choose_by_language(models, "tweet").items():
            attribute = _attribute(name, self.width, by_language, thresholds.get(name))
            self.attributes.append(attribute)
            self.width = attribute.columns.stop
            for language, model in by_language.items():
                placed[language].append((model, attribute))
        self._stacks = [list(_stacks(pairs)) for pairs in placed]
        self._pickled = [[pair for pair in pairs if not pair[0].lexicon] for pairs in placed]

    def score(self, texts: Sequence[str], hint: Hint = None, explain: bool = False) -> TweetResults:
        hints = read_hints(hint, len(texts))
        spans: Spans | None = {} if explain else None
        if len(texts) <= CHUNK_TEXTS:
            scored = self.score_chunk(Reading(texts), hints, spans)
            return TweetResults(self.attributes, scored.languages, scored.matrix, spans)
        languages, matrix = np.empty(len(texts), np.int8), np.empty((len(texts), self.width))
        for start in range(0, len(texts), CHUNK_TEXTS):
            chunk = slice(start, start + CHUNK_TEXTS)
            scored = self.score_chunk(Reading(texts[chunk]), hints[chunk], spans, start)
            languages[chunk], matrix[chunk] = scored.languages, scored.matrix
        return TweetResults(self.attributes, languages, matrix, spans)

    def score_chunk(
        self, reading: Reading, hints: NDArray[np.int8], spans: Spans | None = None, offset: int = 0
    ) -> Scored:
        """Score some texts. Their spans go in ``spans``, by ``offset`` plus their index."""
        assert self._language.lexicon
        tokens = reading[self._language.lexicon]
        languages, log_odds = self._language.predictor.identify(tokens, hints)
        matrix = np.empty((len(languages), self.width))
        matrix.fill(np.nan)
        for language in set(languages.tobytes()):
            chosen = languages == language
            for lexicon, stack, columns in self._stacks[language]:
                weighing = stack.weigh(reading[lexicon], chosen, matrix, columns)
                if spans is not None:
                    for text in chosen.nonzero()[0].tolist():
                        for lane, column in enumerate(columns.tolist()):
                            spans[offset + text, column] = weighing.spans(text, lane)
            for model, attribute in self._pickled[language]:
                scores = model.predictor.predict([reading.texts[i] for i in chosen.nonzero()[0]])
                matrix[chosen, attribute.columns] = (
                    scores[:, 1:] if attribute.thresholds else scores
                )
        for attribute in self.attributes:
            if not attribute.thresholds:
                matrix[:, attribute.columns] /= matrix[:, attribute.columns].sum(1, keepdims=True)
        return Scored(languages, matrix, log_odds[:, 0])


def choose_by_language(models: Sequence[Model], unit: str) -> dict[str, dict[int, Model]]:
    """Map each name to its model for each language. A later model replaces an earlier one."""
    chosen: dict[str, dict[int, Model]] = {}
    for model in models:
        if model.manifest.unit == unit:
            code = model.manifest.language
            for language in range(len(CODES)) if code == "any" else [CODES.index(code)]:
                chosen.setdefault(model.manifest.name, {})[language] = model
    return chosen


def _attribute(
    name: str, column: int, by_language: Mapping[int, Model], threshold: float | None
) -> Attribute:
    manifests = {language: model.manifest for language, model in by_language.items()}
    first = next(iter(manifests.values()))
    if len({() if m.binary else tuple(m.labels) for m in manifests.values()}) > 1:
        raise ModelError(f"The models named {name!r} must have the same labels in every language.")
    own = [manifests.get(language, first).threshold or 0.0 for language in range(len(CODES))]
    thresholds = tuple(own if threshold is None else [threshold] * len(CODES))
    return Attribute(name, column, tuple(first.labels), thresholds if first.binary else None)


def _stacks(
    pairs: Sequence[tuple[Model, Attribute]],
) -> Iterator[tuple[Lexicon, Stack, NDArray[np.int64]]]:
    for lexicon in dict.fromkeys(model.lexicon for model, _ in pairs if model.lexicon):
        lanes = [
            (model.predictor, lane, attribute.column + lane)
            for model, attribute in pairs
            if model.lexicon is lexicon
            for lane in range(len(model.predictor.bias))
        ]
        columns = np.array([column for _, _, column in lanes])
        for stack, positions in stack_up([(predictor, lane) for predictor, lane, _ in lanes]):
            yield lexicon, stack, columns[positions]


def check_texts(texts: Sequence[object], offset: int = 0) -> None:
    """Refuse anything but strings within the limit, naming the first such item's index."""
    try:
        if max(map(str.__len__, texts), default=0) <= MAX_TEXT_CHARS:  # type: ignore[arg-type]
            return
    except TypeError:
        pass
    for index, text in enumerate(texts, offset):
        if not isinstance(text, str):
            raise InputError(f"Tweet {index} must be a string, not {type(text).__name__}.")
        if len(text) > MAX_TEXT_CHARS:
            raise InputError(f"Tweet {index} is longer than {MAX_TEXT_CHARS:,} characters.")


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
