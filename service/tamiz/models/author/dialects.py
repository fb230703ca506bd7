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
    """Return each author's log-odds by country. ``by_authors`` holds only for the ``seen`` ones.

    Another country stands to the best of those as the counts say, less a margin: its ``bias``.
    """
    all_odds = np.empty(by_counts.shape)
    for author in range(len(all_odds)):
        odds, counted, learned = all_odds[author], by_counts[author], by_authors[author]
        mean = sum(counted[seen]) / sum(seen)
        best = most_counted = -np.inf
        for i in range(len(seen)):
            if seen[i]:
                odds[i] = (1 - _SHARE) * learned[i] + _SHARE * (counted[i] - mean)
                best, most_counted = max(best, odds[i]), max(most_counted, counted[i])
        for i in range(len(seen)):
            if not seen[i]:
                odds[i] = best + counted[i] - most_counted + min(bias[i], -_LEAST_MARGIN)
    return all_odds
