"""The log-odds of scores that may be 0 or 1. Serving can't wait for SciPy's import."""

import numpy as np
from numpy.typing import ArrayLike

from tamiz.models.predictor import Floats


def logit(scores: ArrayLike, margin: float = 1e-12) -> Floats:
    """Return the log-odds of the scores, each kept at least ``margin`` from 0 and from 1."""
    clipped = np.minimum(np.maximum(scores, margin), 1 - margin)
    log_odds: Floats = np.log(clipped / (1 - clipped))
    return log_odds
