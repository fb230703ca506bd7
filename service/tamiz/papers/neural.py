"""A scikit-learn classifier around the papers' neural networks. It imports torch on first use."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import TYPE_CHECKING, Any, Literal, Self

import numpy as np
from sklearn.base import clone

from tamiz.papers.base import Classifier, Estimator, Floats, Labels
from tamiz.papers.cleaning import TOKEN
from tamiz.papers.extras import require
from tamiz.papers.splits import sample
from tamiz.papers.tagging import Tagger

if TYPE_CHECKING:
    from tamiz.papers.networks import EncodedTexts, Network


@dataclass(repr=False, eq=False)
class NeuralClassifier(Classifier):
    """Word embeddings, an encoder and a softmax, trained with early stopping.

    ``embeddings`` are "random" (``dimensions`` wide, and learned), "static" (spaCy's, fixed) or
    "non-static" (spaCy's, tuned). Those that are learned are for the ``vocabulary`` most common
    words that two texts have. A text is cut at ``length`` words.

    ``preprocess`` is a step from texts to texts, for the encoder only; ``features`` is one from
    texts to a dense matrix, which joins the encoder's output before the ``dense`` layers.
    ``validation`` is the share of rows held out.
    """

    encoder: Literal["cnn", "lstm", "attention"]
    language: str
    embeddings: Literal["random", "static", "non-static"] = "random"
    dimensions: int = 64
    vocabulary: int = 10_000
    length: int = 1000
    units: int = 32
    dense: tuple[int, ...] = ()
    preprocess: Estimator = None
    features: Estimator = None
    dropout: float = 0.5
    learning_rate: float = 0.002
    validation: float = 0.1
    epochs: int = 30
    patience: int = 2
    seed: int = 0

    def fit(self, X: Sequence[str], y: Labels) -> Self:
        require("neural", "This model")
        from tamiz.papers import networks

        self.classes_, truth = np.unique(y, return_inverse=True)
        self.tagger_ = None if self.embeddings == "random" else Tagger(self.language)
        self.preprocess_, self.features_ = (
            None if step is None else clone(step).fit(X, y)
            for step in (self.preprocess, self.features)
        )
        texts = self._words(X)
        self.ids_ = self._choose_words(texts)
        inputs = self._inputs(X, texts)
        self.shape_: dict[str, Any] = {
            "encoder": self.encoder,
            "words": len(self.ids_) + 1,
            "dimensions": self.dimensions if inputs.vectors is None else inputs.vectors.shape[1],
            "units": self.units,
            "features": inputs.features.shape[1],
            "dense": self.dense,
            "classes": len(self.classes_),
            "pretrained": self.tagger_ is not None,
            "dropout": self.dropout,
        }
        self.weights_ = networks.train(
            self.shape_,
            inputs,
            truth,
            sample(y, 1 - self.validation, self.seed),
            epochs=self.epochs,
            patience=self.patience,
            learning_rate=self.learning_rate,
            seed=self.seed,
        )
        self.__dict__.pop("_network", None)
        return self

    def predict_proba(self, X: Sequence[str]) -> Floats:
        network = self._network
        from tamiz.papers import networks

        return networks.probabilities(network, self._inputs(X, self._words(X)))

    def __getstate__(self) -> dict[str, Any]:
        # Without the network, a saved model holds nothing of torch's.
        return {key: value for key, value in super().__getstate__().items() if key != "_network"}

    @cached_property
    def _network(self) -> "Network":
        require("neural", "This model")
        from tamiz.papers import networks

        return networks.restore(self.shape_, self.weights_)

    def _words(self, X: Sequence[str]) -> list[list[str]]:
        texts = X if self.preprocess_ is None else self.preprocess_.transform(X)
        return [TOKEN.findall(text) for text in texts]

    def _choose_words(self, texts: list[list[str]]) -> dict[str, int]:
        """Number the words with an embedding to learn. Row 0, always zero, is for the others."""
        if self.embeddings == "static":
            return {}
        spread = Counter(chain.from_iterable(map(set, texts)))
        counts = Counter(word for words in texts for word in words if spread[word] > 1)
        return {word: row for row, (word, _) in enumerate(counts.most_common(self.vocabulary), 1)}

    def _inputs(self, X: Sequence[str], texts: list[list[str]]) -> "EncodedTexts":
        from tamiz.papers.networks import EncodedTexts

        places: dict[str, int] = {}
        sequences = []
        for words in texts:
            known = words if self.tagger_ else [word for word in words if word in self.ids_]
            kept = known[: self.length] or [""]
            sequences.append(np.array([places.setdefault(word, len(places)) for word in kept]))
        return EncodedTexts(
            texts=sequences,
            ids=np.array([self.ids_.get(word, 0) for word in places]),
            vectors=self.tagger_.vectors(list(places)) if self.tagger_ else None,
            features=np.zeros((len(X), 0))
            if self.features_ is None
            else self.features_.transform(X),
        )
