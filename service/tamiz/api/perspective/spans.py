"""A comment's sentences, with offsets in UTF-16 units as JavaScript counts them."""

import math
import re
from itertools import pairwise
from typing import NamedTuple

MAX_SPANS = 128

_SENTENCE_END = re.compile(r"[.!?…][\"'”»)]?\s+|\n\s*")


class Excerpt(NamedTuple):
    """The text that one of Perspective's span scores is for, and its place in the comment."""

    text: str
    begin: int
    end: int


def whole(text: str, begin: int = 0) -> Excerpt:
    return Excerpt(text, begin, begin + len(text.encode("utf-16-le", "surrogatepass")) // 2)


def sentences(text: str) -> list[Excerpt]:
    """Cut a text into spans that cover it. Past ``MAX_SPANS``, a span has several sentences."""
    first = len(text) - len(text.lstrip())
    ends = (match.end() for match in _SENTENCE_END.finditer(text, first))
    starts = [0, *(end for end in ends if end < len(text))]
    step = math.ceil(len(starts) / MAX_SPANS)
    spans: list[Excerpt] = []
    for start, end in pairwise([*starts[::step], len(text)]):
        spans.append(whole(text[start:end], spans[-1].end if spans else 0))
    return spans
