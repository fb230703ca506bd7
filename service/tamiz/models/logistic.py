"""scikit-learn's logistic regression, with the same settings in each release that we support.

Release 1.10 puts ``alpha``, which is 1 / C, in the place of ``C``, and has another default
solver. Python 3.11 stops at 1.9.
"""

from collections.abc import Iterable
from typing import Any

from sklearn.linear_model import LogisticRegression


def logistic_regression(C: float = 1.0, **parameters: Any) -> LogisticRegression:
    [(name, [value])] = penalty_grid([C]).items()
    return LogisticRegression(solver="lbfgs", **{name: value}, **parameters)


def penalty_grid(values: Iterable[float]) -> dict[str, list[float]]:
    """Return the parameter grid that tries these values of C."""
    if "alpha" in LogisticRegression().get_params():
        return {"alpha": [1 / C for C in values]}
    return {"C": list(values)}
