"""Joins a word model of a few countries' authors with word counts of every country."""

import numpy as np
from numpy.typing import NDArray

from tamiz.models.predictor import Floats

# The counts' part in the log-odds of a country whose authors were also seen.
_SHARE = 0.5
_LEAST_MARGIN = 2.0


def combine(by_counts: Floats, bias: Floats, by_authors: Floats, seen: NDArray[np.bool_]) -> Floats:
    """Return log-odds for every country. ``by_authors`` holds only for the ``seen`` ones.

    Another country stands to the best of those as the counts say, less a margin: its ``bias``.
    """
    lead = by_counts - by_counts[seen].max() + np.minimum(bias, -_LEAST_MARGIN)
    both = (1 - _SHARE) * by_authors + _SHARE * (by_counts - by_counts[seen].mean())
    return np.asarray(np.where(seen, both, both[seen].max() + lead))
