"""Cuts long texts into windows, each short enough for the encoder to read whole."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from tamiz.text import SENTENCE_START, Tokens

# A text of up to this many words is one window. With its marks, it stays under 512 pieces.
WHOLE_TEXT = 60
WINDOW = 44
# Where a window has to cut a sentence, the next one repeats this many words.
_OVERLAP = 14


def cut_windows(tokens: Tokens, texts: NDArray[np.int64]) -> NDArray[np.int64]:
    """Return a row for each window of those texts: its text, its first word and its end."""
    rows = np.column_stack([texts, tokens.bounds[texts], tokens.bounds[texts + 1]])
    long = rows[:, 2] - rows[:, 1] > WHOLE_TEXT
    if not long.any():
        return rows
    parts = [
        (text, first + start, first + stop)
        for text, first, end in rows[long].tolist()
        for start, stop in _cut((tokens.words["flags"][first:end] & SENTENCE_START).astype(bool))
    ]
    return np.vstack([rows[~long], parts])


def _cut(opens_sentence: NDArray[np.bool_]) -> Iterator[tuple[int, int]]:
    start, opens = 0, opens_sentence.tobytes()
    while len(opens) - start > WINDOW:
        stop = opens.rfind(1, start + _OVERLAP, start + WINDOW + 1)
        yield start, stop if stop > 0 else start + WINDOW
        start = stop if stop > 0 else start + WINDOW - _OVERLAP
    yield start, len(opens)


def as_texts(tokens: Tokens, windows: NDArray[np.int64]) -> Tokens:
    """Return tokens in which each window is a text."""
    counts = windows[:, 2] - windows[:, 1]
    bounds = np.append(0, counts.cumsum())
    places = np.arange(bounds[-1]) + (windows[:, 1] - bounds[:-1]).repeat(counts)
    return Tokens(tokens.words.take(places), tokens.letters, bounds, np.zeros(len(windows), bool))


def whole_sentences(tokens: Tokens, passages: NDArray[np.int64]) -> NDArray[np.int64]:
    """Widen each row's first word and end to those of its sentences, within its text."""
    edges = np.union1d(np.flatnonzero(tokens.words["flags"] & SENTENCE_START), tokens.bounds)
    firsts = edges.searchsorted(passages[:, 0], "right") - 1
    return np.column_stack([edges[firsts], edges[edges.searchsorted(passages[:, 1])]])
