"""What every predictor has, whether it reads tweets, authors or languages."""

from dataclasses import dataclass, field
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]


class Predictor:
    """A fitted model, without scikit-learn.

    To be saved as plain arrays, it is a frozen dataclass that ``registry.CLASSES`` lists, whose
    fields hold arrays, numbers, strings, a ``File`` or other such dataclasses.
    """

    def rescaled(self, slope: float, intercepts: ArrayLike) -> Self:
        """Return the model whose log-odds are ``slope * ours + intercept``, label by label.

        A model that keeps only the positive label's log-odds takes the last intercept.
        """
        raise NotImplementedError(f"{type(self).__name__} can't be calibrated.")

    def first_stage(self) -> "Predictor":
        """Return the predictor that answers in the fast mode."""
        return self


@dataclass(frozen=True, eq=False)
class File:
    """A predictor's field that is saved as a file of its own in the model's folder."""

    name: str
    content: bytes = field(repr=False)
