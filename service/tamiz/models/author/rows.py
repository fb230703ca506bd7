"""Observations of several authors: arrays whose rows are in the order of their authors."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tamiz.kernels import inlined

#: The column with the author's number in a plain array. Records have a 16-bit field, "author".
AUTHOR = 2


def join_rows(parts: Sequence[NDArray[Any]], author_count: int) -> NDArray[Any]:
    """Join the rows of some chunks, each author's together and in the order of the chunks."""
    if len(parts) == 1:
        return parts[0]
    rows: NDArray[Any] = np.concatenate(parts)
    if author_count == 1:
        return rows
    authors = rows["author"] if rows.dtype.names else rows[:, AUTHOR]
    return rows.take(authors.argsort(kind="stable"), axis=0)


@inlined
def end_of(authors: NDArray[Any], author: int, start: int) -> int:
    """Return where the rows of an author end, given where they start."""
    while start < len(authors) and authors[start] == author:
        start += 1
    return start
