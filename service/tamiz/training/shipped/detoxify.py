"""Detoxify's original model, the transformer that the cards and benchmarks compare Tamiz with."""

from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from transformers import AutoModelForSequenceClassification, AutoTokenizer

MODEL = "unitary/toxic-bert"
_BATCH = 16


class Detoxify:
    def __init__(self) -> None:
        self._tokeniser = AutoTokenizer.from_pretrained(MODEL)
        self._network = AutoModelForSequenceClassification.from_pretrained(MODEL).eval()

    def score(self, texts: Sequence[str]) -> dict[str, NDArray[np.float32]]:
        """Return each label's probabilities. Texts of like length share a batch, for speed."""
        labels = self._network.config.id2label
        order, scores = np.argsort([*map(len, texts)]), np.empty((len(texts), len(labels)), "f")
        for rows in np.array_split(order, max(1, len(order) // _BATCH)):
            batch = [texts[i] for i in rows]
            inputs = self._tokeniser(batch, padding=True, truncation=True, return_tensors="pt")
            with torch.inference_mode():
                scores[rows] = self._network(**inputs).logits.sigmoid().numpy()
        return {name: scores[:, column] for column, name in labels.items()}


def detoxify_scores(texts: Sequence[str]) -> dict[str, NDArray[np.float32]]:
    return Detoxify().score(texts)
