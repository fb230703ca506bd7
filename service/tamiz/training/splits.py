"""Held-out splits in which no group, and no repeated text, is on both sides."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from tamiz.models.tweet.router import CHUNK_TEXTS
from tamiz.text import builtin_lexicon, tokenise
from tamiz.training.examples import Examples, number
from tamiz.training.metrics import Codes

Mask = NDArray[np.bool_]


def wordings(examples: Examples) -> Codes:
    """Give examples one number if only case, accents, mentions, links or an "RT" part them."""
    texts, keys = examples.texts, []
    for start in range(0, len(texts), CHUNK_TEXTS):
        tokens = tokenise(texts[start : start + CHUNK_TEXTS], builtin_lexicon())
        words = np.ascontiguousarray(tokens.words["key"])
        keys += [words[first:end].tobytes() for first, end in pairwise(tokens.bounds.tolist())]
    numbers = number(keys)
    if examples.unit == "tweet":
        return numbers
    ends = np.cumsum([len(timeline) for timeline in examples.samples])[:-1]
    return number(np.unique(timeline).tobytes() for timeline in np.split(numbers, ends))


def count_different(truth: Codes, wording: Codes) -> Codes:
    """Count each label's different examples: copies of one text tell no more than it does."""
    return np.bincount(np.unique(np.stack([truth, wording]), axis=1)[0])


def deal(truth: Codes, groups: Codes, count: int, seed: int) -> Codes:
    """Return each example's fold. Groups stay whole, and each label is spread evenly."""
    groups = np.unique(groups, return_inverse=True)[1]
    rarity = np.bincount(truth).argsort(kind="stable").argsort()[truth]
    rarest = np.full(groups.max() + 1, rarity.max())
    np.minimum.at(rarest, groups, rarity)
    luck = np.random.default_rng(seed).random(len(rarest))
    folds = np.empty(len(rarest), np.int64)
    folds[np.lexsort((luck, -np.bincount(groups), rarest))] = np.arange(len(rarest)) % count
    return folds[groups]


def held_out(
    truth: Codes, groups: Codes, wording: Codes, count: int, seed: int
) -> Iterator[tuple[Mask, Mask]]:
    """Yield the examples to train on and to test, for each of ``count`` folds that has any.

    A text that several groups use leaves the training side. Joining those groups instead would
    soon chain them all into one.
    """
    folds = deal(truth, groups, count, seed)
    for fold in np.unique(folds):
        test = folds == fold
        yield ~np.isin(wording, wording[test]), test
