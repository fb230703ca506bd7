"""What the encoder learns from."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True)
class TrainingTexts:
    """Texts as ``punctuated`` words them, with their labels.

    ``targets`` has a column for each head, NaN where unknown. The first heads are the attributes
    under the guideline. Each other is one corpus's label, and ``attributes`` gives the head that
    it departs from. Fine-tuning sees a text ``passes`` times. ``swaps`` has, for each
    language, the words that may stand in for a rude or identity word.
    """

    texts: list[str]
    languages: NDArray[np.int8]
    targets: NDArray[np.float16]
    attributes: list[int]
    passes: NDArray[np.float64]
    held_out: NDArray[np.bool_]
    swaps: list[dict[str, list[str]]]
