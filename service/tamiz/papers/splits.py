"""Stratified splits that take a class of any size."""

import numpy as np
from sklearn.model_selection import StratifiedKFold

from tamiz.papers.base import Indices, Labels


def folds(y: Labels, count: int, seed: int) -> list[tuple[Indices, Indices]]:
    """Return scikit-learn's stratified (train, test) rows, in no more folds than a class fills.

    The only row of a class is in every training part, and is tested in the first fold.
    """
    _, codes, sizes = np.unique(y, return_inverse=True, return_counts=True)
    alone, rest = np.flatnonzero(sizes[codes] == 1), np.flatnonzero(sizes[codes] > 1)
    if len(rest) == 0:
        return [(alone, alone)]
    splitter = StratifiedKFold(min(count, sizes[sizes > 1].min()), shuffle=True, random_state=seed)
    return [
        (np.union1d(rest[train], alone), rest[test] if fold else np.union1d(rest[test], alone))
        for fold, (train, test) in enumerate(splitter.split(rest, codes[rest]))
    ]


def sample(y: Labels, share: float, seed: int) -> Indices:
    """Return that share of each class's rows, rounded up, in their original order."""
    random, labels = np.random.default_rng(seed), np.asarray(y)
    classes = [random.permutation(np.flatnonzero(labels == label)) for label in np.unique(labels)]
    return np.sort(np.concatenate([rows[: int(np.ceil(share * len(rows)))] for rows in classes]))
