"""Scores any number of texts, a chunk at a time."""

from collections.abc import Mapping, Sequence

import numpy as np

from tamiz.errors import InputError
from tamiz.limits import MAX_TEXT_CHARS
from tamiz.models.model import Model
from tamiz.models.tweet.base import Spans, TextChunk
from tamiz.models.tweet.language import CODES
from tamiz.models.tweet.router import Hint, Router, read_hints
from tamiz.scoring.attributes import Attribute
from tamiz.scoring.decisions import Rules
from tamiz.scoring.listed_words import NO_MATCHES
from tamiz.scoring.results import TweetResults
from tamiz.scoring.word_search import TEXT, Integers

# A chunk has at most this many texts and characters, which bounds its memory and its time.
_CHUNK_TEXTS, _CHUNK_CHARS = 2048, 1 << 20


class TweetScorer:
    """Applies a language model and some tweet models, with their thresholds or those given."""

    def __init__(self, models: Sequence[Model], thresholds: Mapping[str, float]) -> None:
        self.router = router = Router(models)
        self.attributes = [
            _attribute(name, router.columns[name].start, by_language, thresholds.get(name))
            for name, by_language in router.models.items()
        ]

    def score(
        self,
        texts: Sequence[str],
        hint: Hint = None,
        explain: bool = False,
        rules: Rules | None = None,
    ) -> TweetResults:
        hints, router = read_hints(hint, len(texts)), self.router
        size = min(_CHUNK_TEXTS, _CHUNK_CHARS // (check_texts(texts) or 1))
        if len(texts) <= size:
            chunk, matches = _read(texts, rules)
            scored = router.score(chunk, hints, explain)
            return TweetResults(
                self.attributes, scored.languages, scored.matrix, scored.spans, rules, matches
            )
        languages, matrix = np.empty(len(texts), np.int8), np.empty((len(texts), router.width))
        spans: Spans = {}
        listed = []
        for start in range(0, len(texts), size):
            rows = slice(start, start + size)
            chunk, matches = _read(texts[rows], rules)
            matches[:, TEXT] += start
            listed.append(matches)
            scored = router.score(chunk, hints[rows], explain)
            languages[rows], matrix[rows] = scored.languages, scored.matrix
            for (text, column), found in (scored.spans or {}).items():
                spans[start + text, column] = found
        return TweetResults(
            self.attributes,
            languages,
            matrix,
            spans if explain else None,
            rules,
            np.concatenate(listed),
        )


def _read(texts: Sequence[str], rules: Rules | None) -> tuple[TextChunk, Integers]:
    """Return the texts as the models are to see them, and the listed words that they hold."""
    chunk = TextChunk(texts)
    return rules.words.apply(chunk) if rules and rules.words else (chunk, NO_MATCHES)


def _attribute(
    name: str, column: int, by_language: Mapping[int, Model], threshold: float | None
) -> Attribute:
    manifests = {language: model.manifest for language, model in by_language.items()}
    first = next(iter(manifests.values()))
    own = [manifests.get(language, first).threshold or 0.0 for language in range(len(CODES))]
    thresholds = tuple(own if threshold is None else [threshold] * len(CODES))
    return Attribute(name, column, tuple(first.labels), thresholds if first.binary else None)


def check_texts(texts: Sequence[object], offset: int = 0) -> int:
    """Return the longest text's length.

    Refuse anything but strings within the limit, naming the first such item's index.
    """
    if texts and {*map(type, texts)} == {str}:
        longest: int = max(map(len, texts))  # type: ignore[arg-type]
        if longest <= MAX_TEXT_CHARS:
            return longest
    longest = 0
    for index, text in enumerate(texts, offset):
        if not isinstance(text, str):
            raise InputError(f"Tweet {index} must be a string, not {type(text).__name__}.")
        if len(text) > MAX_TEXT_CHARS:
            raise InputError(f"Tweet {index} is longer than {MAX_TEXT_CHARS:,} characters.")
        longest = max(longest, len(text))
    return longest
