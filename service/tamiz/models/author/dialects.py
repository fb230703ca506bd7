"""Joins a word model of a few countries' authors with word counts of every country."""

import numpy as np
from numpy.typing import NDArray

from tamiz.kernels import kernel
from tamiz.models.predictor import Floats

# The counts' part in the log-odds of a country whose authors were also seen.
_SHARE = 0.5
_LEAST_MARGIN = 2.0


@kernel
def combine(by_counts: Floats, bias: Floats, by_authors: Floats, seen: NDArray[np.bool_]) -> Floats:
    """Return log-odds for every country. ``by_authors`` holds only for the ``seen`` ones.

    Another country stands to the best of those as the counts say, less a margin: its ``bias``.
    """
    odds, mean = np.empty(len(seen)), by_counts[seen].mean()
    best = most_counted = -np.inf
    for i in range(len(seen)):
        if seen[i]:
            odds[i] = (1 - _SHARE) * by_authors[i] + _SHARE * (by_counts[i] - mean)
            best, most_counted = max(best, odds[i]), max(most_counted, by_counts[i])
    for i in range(len(seen)):
        if not seen[i]:
            odds[i] = best + by_counts[i] - most_counted + min(bias[i], -_LEAST_MARGIN)
    return odds
