"""Fits passage models by stochastic gradient descent, several at a time.

A text's loss moves only the weights of the passage that decides its score. Each weight is the sum
of a part that all languages share and a part of the text's own, so what the large English corpora
teach about word classes carries over to Spanish.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tamiz.kernels import kernel
from tamiz.models.tweet.passages import (
    BOUNDARY_PENALTY,
    STEP,
    PassagePredictor,
    place,
    worst_passage,
)
from tamiz.text import Tokens, features
from tamiz.text.features import Keys, list_features
from tamiz.text.vocabulary import is_cue
from tamiz.text.words import Words

Floats = NDArray[np.float32]
Indexes = NDArray[np.int64]

# Learning rates by family, as multiples of the base rate.
_RATES = np.ones(features.FAMILY_MASK + 1, np.float32)
_RATES[features.WORD] = 1.5
# The families that spell a word out. Dropout hides them, and leaves the word's class to answer.
_SPELLING = np.isin(
    np.arange(len(_RATES)), [features.WORD, features.LETTERS, features.BIGRAM, features.CUE_WORD]
)
_OWN_RATE = 0.25
_BIAS_RATE = 0.01
_MAX_ROWS = 1 << 19


@dataclass(frozen=True)
class PassageExamples:
    """``targets`` and ``weights`` have a column for each model; a weight of 0 means unknown.

    ``languages`` and ``sources`` number each text's language and corpus from 0. Each source gets
    its own bias, so that a corpus's style can't stand in for its base rate.
    """

    tokens: Tokens
    targets: NDArray[np.float64]
    weights: NDArray[np.float64]
    languages: Indexes
    sources: Indexes


def fit_passages(
    examples: PassageExamples,
    *,
    rate: float,
    epochs: int,
    dropout: float,
    min_texts: int,
    length_penalty: float,
    seed: int,
) -> list[PassagePredictor]:
    """Return a predictor for each language, with the first source's bias."""
    tokens, columns = examples.tokens, examples.targets.shape[1]
    keys, bounds = list_features(tokens)
    ids, bounds, vocabulary = _number(keys, bounds, tokens.bounds, min_texts)
    del keys
    families = vocabulary & features.FAMILY_MASK
    parts = 1 + examples.languages.max() + 1
    # Along the last axis: a weight, and AdaGrad's sum of its squared gradients.
    state = np.zeros((len(vocabulary), parts, columns, 2), np.float32)
    state[..., 1] = 1
    biases = np.full((examples.sources.max() + 1, columns), -1.5)
    random, averaged = np.random.default_rng(seed), epochs - epochs // 2
    weights, bias = np.zeros_like(state[..., 0]), np.zeros(columns)
    for epoch in range(epochs):
        order = random.permutation(len(tokens))
        hidden = _hide(tokens.words, random.random(len(tokens.words)), dropout)
        # Until there are weights to choose a passage by, the whole text is the passage.
        _epoch(
            order, tokens.words, tokens.bounds, bounds, ids, hidden, _SPELLING[families],
            rate * _RATES[families], examples.targets, examples.weights, examples.languages,
            examples.sources, epoch == 0, state, biases,
        )  # fmt: skip
        if epoch >= epochs // 2:
            weights += state[..., 0] / averaged
            bias += biases[0] / averaged
    return [
        _pack(vocabulary, weights[:, 0] + weights[:, part], bias, length_penalty)
        for part in range(1, parts)
    ]


def _pack(
    vocabulary: Keys, weights: Floats, bias: NDArray[np.float64], length_penalty: float
) -> PassagePredictor:
    """Put features in their rows. Where two meet, the commoner one, which comes first, stays."""
    steps = (weights / STEP).round().astype(np.int16)
    kept = np.abs(steps).max(axis=1, initial=0) > 1
    size = min(_MAX_ROWS, 1 << int(8 * kept.sum()).bit_length())
    rows, checks = place.py_func(vocabulary[kept], size)  # type: ignore[attr-defined]
    rows, firsts = np.unique(rows, return_index=True)
    table, checked = np.zeros((size, steps.shape[1]), np.int16), np.zeros(size, np.int16)
    table[rows], checked[rows] = steps[kept][firsts], checks[firsts]
    return PassagePredictor(checked, table, np.full(len(bias), STEP), bias, length_penalty)


@kernel
def _number(
    keys: Keys, bounds: Indexes, texts: Indexes, min_texts: int
) -> tuple[NDArray[np.int32], Indexes, Keys]:
    """Number the features that enough texts have, commonest first, and leave out the others."""
    size = 1024
    while size < min(2 * len(keys), max(1 << 22, len(keys) // 2)):
        size *= 2
    # Each row: a key, how many texts have it, and the last of them.
    seen, rows = np.zeros((size, 3), np.int64), np.full(len(keys), -1, np.int32)
    free = size * 7 // 8
    for text in range(len(texts) - 1):
        for j in range(bounds[texts[text]], bounds[texts[text + 1]]):
            row = (keys[j] >> 32) & (size - 1)
            while seen[row, 1] and seen[row, 0] != keys[j]:
                row = (row + 1) & (size - 1)
            if seen[row, 1] == 0 and free == 0:
                continue  # a feature first met this late is rare
            free -= seen[row, 1] == 0
            seen[row, 1] += seen[row, 2] != text + 1
            seen[row, 0], seen[row, 2], rows[j] = keys[j], text + 1, row
    common = np.flatnonzero(seen[:, 1] >= max(1, min_texts))
    common = common[np.argsort(-seen[common, 1], kind="mergesort")]
    numbers = np.full(size + 1, -1, np.int32)
    numbers[common] = np.arange(len(common))
    kept_bounds, count = np.zeros_like(bounds), 0
    for word in range(len(bounds) - 1):
        for j in range(bounds[word], bounds[word + 1]):
            rows[count] = numbers[rows[j]]
            count += rows[count] >= 0
        kept_bounds[word + 1] = count
    return rows[:count], kept_bounds, seen[common, 0]


@kernel
def _hide(words: Words, draws: NDArray[np.float64], dropout: float) -> NDArray[np.bool_]:
    """Choose the words to show by their class alone: cues thrice as often as others."""
    hidden = np.empty(len(words), np.bool_)
    for i in range(len(words)):
        hidden[i] = draws[i] < (dropout if is_cue(words[i]["word_class"]) else dropout / 3)
    return hidden


@kernel
def _epoch(
    order: Indexes,
    words: Words,
    texts: Indexes,
    bounds: Indexes,
    ids: NDArray[np.int32],
    hidden: NDArray[np.bool_],
    spelling: NDArray[np.bool_],
    rates: NDArray[Any],
    targets: NDArray[np.float64],
    weights: NDArray[np.float64],
    languages: Indexes,
    sources: Indexes,
    whole: bool,
    state: Floats,
    biases: NDArray[np.float64],
) -> None:
    columns = targets.shape[1]
    added = np.zeros((np.diff(texts).max() + 1, columns), np.float32)
    for text in order:
        first, count, own = texts[text], texts[text + 1] - texts[text], 1 + languages[text]
        added[:count] = 0
        for i in range(count):
            for f in ids[bounds[first + i] : bounds[first + i + 1]]:
                if not (hidden[first + i] and spelling[f]):
                    for k in range(columns):
                        added[i, k] += state[f, 0, k, 0] + state[f, own, k, 0]
        for k in range(columns):
            if weights[text, k] == 0:
                continue
            total, start, stop = worst_passage(words[first:], added, 0, count, k, BOUNDARY_PENALTY)
            if whole:
                total, start, stop = added[:count, k].sum(), 0, count
            predicted = 1 / (1 + np.exp(-total - biases[sources[text], k]))
            gradient = np.float32(weights[text, k] * (predicted - targets[text, k]))
            biases[sources[text], k] -= _BIAS_RATE * gradient
            for i in range(first + start, first + stop):
                for f in ids[bounds[i] : bounds[i + 1]]:
                    if hidden[i] and spelling[f]:
                        continue
                    for part, share in ((np.int64(0), 1.0), (own, _OWN_RATE)):
                        state[f, part, k, 1] += gradient * gradient
                        state[f, part, k, 0] -= (
                            share * rates[f] * gradient / np.sqrt(state[f, part, k, 1])
                        )
