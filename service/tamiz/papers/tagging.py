"""Parts of speech, lemmas and pretrained word vectors, from spaCy (the ``pos`` extra)."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from importlib.metadata import version
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tamiz.errors import ModelError
from tamiz.papers.base import Floats, TextTransformer
from tamiz.papers.cleaning import TOKEN, WORD
from tamiz.papers.extras import require, spacy_model

# A memory zone, which keeps spaCy's vocabulary from growing with traffic, is for one thread.
_LOCK = threading.Lock()
_BATCH_CHARACTERS = 20_000


class Tagged(NamedTuple):
    word: str
    lemma: str
    part_of_speech: str


class Tagger:
    """A handle on a spaCy model. It pickles as the model's name and version, and checks both."""

    def __init__(self, language: str) -> None:
        require("pos", "This model", language)
        self.language = language
        self.version = version(spacy_model(language))

    def tag(self, lines: Sequence[str]) -> list[list[Tagged]]:
        # spaCy takes a few kilobytes for each token in a batch.
        batch_size = int(np.clip(_BATCH_CHARACTERS // max(map(len, [" ", *lines])), 1, 64))
        with _LOCK:
            nlp = _load(self.language, self.version)
            with nlp.memory_zone():
                # Our tokens, so that the tags line up with the other steps' words.
                docs = nlp.pipe((_doc(nlp, line) for line in lines), batch_size=batch_size)
                return [[Tagged(w.text, w.lemma_, w.pos_) for w in doc] for doc in docs]

    def vectors(self, words: Sequence[str]) -> NDArray[np.float32]:
        """Return shape (n_words, 300): a vector of length 1 for each known word, else zeros."""
        with _LOCK:
            vectors = _load(self.language, self.version).vocab.vectors
        rows = np.array([vectors.find(key=word) for word in words], dtype=np.intp)
        found = vectors.data[rows] * (rows >= 0)[:, None]
        return np.asarray(found / np.linalg.norm(found, axis=1, keepdims=True).clip(min=1e-9))


def _doc(nlp: Any, line: str) -> Any:
    from spacy.tokens import Doc

    return Doc(nlp.vocab, words=TOKEN.findall(line))


@cache
def _load(language: str, trained_with: str) -> Any:
    require("pos", "This model", language)
    name = spacy_model(language)
    if version(name) != trained_with:
        raise ModelError(
            f"This model was trained with spaCy's {name} {trained_with}, "
            f"but {version(name)} is installed."
        )
    import spacy

    return spacy.load(name, exclude=["parser", "senter", "ner"])


@dataclass(repr=False, eq=False)
class TaggerTransformer(TextTransformer):
    """A step that uses the language's spaCy model."""

    language: str

    def _prepare(self) -> None:
        self.tagger_ = Tagger(self.language)

    def _rewrite(self, texts: Sequence[str], field: str) -> list[str]:
        """Put one field of its tag in place of each token."""
        documents = [text.split("\n") for text in texts]
        tagged = self.tagger_.tag([line for lines in documents for line in lines])
        rewritten = (" ".join(getattr(token, field) for token in line) for line in tagged)
        return ["\n".join(next(rewritten) for _ in lines) for lines in documents]


class PartsOfSpeech(TaggerTransformer):
    """Replace each token by its universal part-of-speech tag."""

    def transform(self, X: Sequence[str]) -> list[str]:
        return self._rewrite(X, "part_of_speech")


class Lemmas(TaggerTransformer):
    """Replace each token by its lemma."""

    def transform(self, X: Sequence[str]) -> list[str]:
        return self._rewrite(X, "lemma")


class MeanVector(TaggerTransformer):
    """Represent a text as fastText does, by the mean of its words' unit vectors."""

    def transform(self, X: Sequence[str]) -> Floats:
        vectors = (self.tagger_.vectors(WORD.findall(text)) for text in X)
        return np.array([each.sum(axis=0) / max(len(each), 1) for each in vectors], dtype=float)
