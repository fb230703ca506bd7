"""The one optimiser behind every calibration: a softmax's likelihood, with a Gaussian prior."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import ArrayLike
from scipy import optimize, special

from tamiz.models.predictor import Floats


def fit_softmax(
    log_odds: Callable[[Floats], Floats],
    targets: Floats,
    start: Floats,
    limits: Sequence[tuple[float, float]],
    pull: ArrayLike,
) -> Floats:
    """Return the likeliest arguments of ``log_odds``, each pulled toward its start.

    ``targets`` and the log-odds have a row for each example and a column for each label.
    """

    def loss(values: Floats) -> float:
        fit = (targets * special.log_softmax(log_odds(values), axis=1)).sum(axis=1).sum()
        return float((np.sum(np.multiply(pull, (values - start) ** 2)) - fit) / len(targets))

    return np.asarray(optimize.minimize(loss, start, method="L-BFGS-B", bounds=limits).x)
