"""Stratified splits that, unlike scikit-learn's, take a class of any size."""

import numpy as np

from tamiz.papers.base import Indices, Labels


def folds(y: Labels, count: int, seed: int) -> list[tuple[Indices, Indices]]:
    """Return (train, test) rows such that every row is tested once.

    Every training part has every class: the only row of a class stays in all of them.
    """
    classes = _shuffled_classes(y, seed)
    count = min(count, len(y))
    fold = np.empty(len(y), dtype=np.intp)
    fold[np.concatenate(classes)] = np.arange(len(y)) % count
    alone = np.isin(np.arange(len(y)), [rows[0] for rows in classes if len(rows) == 1])
    return [(np.flatnonzero((fold != k) | alone), np.flatnonzero(fold == k)) for k in range(count)]


def sample(y: Labels, share: float, seed: int) -> Indices:
    """Return that share of each class's rows, rounded up, in their original order."""
    classes = _shuffled_classes(y, seed)
    return np.sort(np.concatenate([rows[: int(np.ceil(share * len(rows)))] for rows in classes]))


def _shuffled_classes(y: Labels, seed: int) -> list[Indices]:
    random = np.random.default_rng(seed)
    labels = np.asarray(y)
    return [random.permutation(np.flatnonzero(labels == label)) for label in np.unique(labels)]
