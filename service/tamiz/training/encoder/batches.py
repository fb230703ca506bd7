"""Texts as word pieces on the training device, in batches of like length."""

from collections.abc import Sequence
from itertools import chain

import numpy as np
import torch
from torch import Tensor

from tamiz.text.pieces import END, START, Pieces
from tamiz.training.encoder.vocabulary import OPENS_WORD, Vocabulary

MAX_PIECES = 120
# torch compiles a 16-bit product anew for each shape. So batches have one size, and few widths.
_BATCH_PIECES = 960
_WIDTHS = np.array([width for width in range(6, MAX_PIECES + 1) if _BATCH_PIECES % width == 0])


class Batches:
    """Every text's pieces, end to end, between its start and end pieces."""

    def __init__(self, texts: Sequence[str], vocabulary: Vocabulary, device: torch.device) -> None:
        pieces = Pieces(vocabulary.model)
        cut = [[START, *pieces.of(text)[: MAX_PIECES - 2], END] for text in texts]
        self._sizes = np.fromiter(map(len, cut), np.int64)
        flat = np.fromiter(chain.from_iterable(cut), np.int64)
        self._pieces = torch.from_numpy(flat).to(device)
        self._ends = torch.from_numpy(self._sizes.cumsum()).to(device)
        self._lengths = torch.from_numpy(self._sizes).to(device)
        opens = [piece[0] in (OPENS_WORD, "<") for piece in vocabulary.pieces]
        self._opens_word = torch.tensor(opens, device=device)
        self.device = device

    def plan(self, rows: np.ndarray, random: np.random.Generator) -> list[tuple[Tensor, int]]:
        """Shuffle rows into batches of like length. Return each with its width."""
        rows = random.permutation(rows)
        widths = _WIDTHS[np.searchsorted(_WIDTHS, self._sizes[rows])]
        batches = [
            (batch, width)
            for width in np.unique(widths).tolist()
            for batch in torch.tensor(rows[widths == width], device=self.device).split(
                _BATCH_PIECES // width
            )
        ]
        return [batches[i] for i in random.permutation(len(batches))]

    def take(self, rows: Tensor, width: int) -> tuple[Tensor, Tensor]:
        """Return the texts' pieces, padded with the end piece, and the mask of those that count."""
        places, ends = torch.arange(width, device=self.device), self._ends[rows, None]
        lengths = self._lengths[rows, None]
        return self._pieces[torch.minimum(ends - lengths + places, ends - 1)], places < lengths

    def some_words(self, pieces: Tensor) -> Tensor:
        """Choose up to half of each text's words at random, and return the mask of their pieces."""
        words = self._opens_word[pieces].cumsum(1) - 1
        draws = torch.rand(pieces.shape, device=self.device)
        rate = 0.05 + 0.45 * torch.rand(len(pieces), 1, device=self.device)
        return (draws.gather(1, words) < rate) & (pieces != START) & (pieces != END)


def without(pieces: Tensor, mask: Tensor, dropped: Tensor) -> tuple[Tensor, Tensor]:
    """Close up the texts over their dropped pieces."""
    kept = mask & ~dropped
    order = (~kept).int().argsort(dim=1, stable=True)
    return pieces.gather(1, order), kept.gather(1, order)
