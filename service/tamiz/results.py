"""The types of the results."""

from typing import TypedDict


class Span(TypedDict):
    """Words that moved the score, by code points of the text as it was sent."""

    start: int
    end: int
    weight: float
