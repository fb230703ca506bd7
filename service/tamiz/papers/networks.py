"""The torch side of the neural classifiers (the ``neural`` extra).

Saved models name none of these classes: they hold arrays, under the names of the layers.
"""

import logging
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from tamiz.papers.base import Floats, Indices

logger = logging.getLogger(__name__)

Weights: TypeAlias = dict[str, NDArray[np.float32]]
_SCORING_BATCH = 64


class EncodedTexts(NamedTuple):
    """Texts as arrays. A text is a run of one or more rows of ``ids`` and ``vectors``."""

    texts: list[Indices]
    # Each word's row in the network's own embedding table.
    ids: Indices
    # Each word's pretrained vector, if the network uses them.
    vectors: NDArray[np.float32] | None
    # Shape (n_texts, n_features): what goes past the encoder, straight to the last layers.
    features: Floats


class Convolutions(nn.Module):
    """Filters over 3, 4 and 5 words, each pooled to its maximum."""

    def __init__(self, dimensions: int, units: int) -> None:
        super().__init__()
        self.filters = nn.ModuleList(
            nn.Conv1d(dimensions, units, width, padding=width // 2) for width in (3, 4, 5)
        )
        self.width = 3 * units

    def forward(self, words: Tensor, mask: Tensor) -> Tensor:
        words = words.transpose(1, 2)
        maps = (layer(words)[:, :, : mask.shape[1]].relu() for layer in self.filters)
        return torch.cat([(each * mask[:, None]).amax(dim=2) for each in maps], dim=1)


class MeanLSTM(nn.Module):
    """An LSTM whose states are averaged: its last alone forgets most of a thousand words."""

    def __init__(self, dimensions: int, units: int) -> None:
        super().__init__()
        self.lstm = nn.LSTM(dimensions, units, batch_first=True)
        self.width = units

    def forward(self, words: Tensor, mask: Tensor) -> Tensor:
        states, _ = self.lstm(words)
        mean: Tensor = (states * mask[:, :, None]).sum(dim=1) / mask.sum(dim=1, keepdim=True)
        return mean


class PostAttentionLSTM(nn.Module):
    """A Bi-LSTM, and a second LSTM that reads it through attention steered by its past state."""

    steps = 3

    def __init__(self, dimensions: int, units: int) -> None:
        super().__init__()
        self.forwards = nn.LSTM(dimensions, units, batch_first=True)
        self.backwards = nn.LSTM(dimensions, units, batch_first=True)
        self.attention = nn.Sequential(nn.Linear(3 * units, units), nn.Tanh(), nn.Linear(units, 1))
        self.post_attention = nn.LSTMCell(2 * units, units)
        self.width = units

    def forward(self, words: Tensor, mask: Tensor) -> Tensor:
        # Each text is reversed within its own length, so that the padding is read last. Packed
        # sequences would do the same, but have no fast kernel on a CPU.
        texts = torch.arange(len(words))[:, None]
        reverse = (mask.sum(dim=1, keepdim=True) - 1 - torch.arange(mask.shape[1])).clamp(min=0)
        backwards = self.backwards(words[texts, reverse])[0][texts, reverse]
        states = torch.cat([self.forwards(words)[0], backwards], dim=2)
        past = cell = words.new_zeros(len(words), self.width)
        for _step in range(self.steps):
            both = torch.cat([states, past[:, None].expand(-1, mask.shape[1], -1)], dim=2)
            weights = self.attention(both).masked_fill(~mask[:, :, None], -torch.inf).softmax(dim=1)
            past, cell = self.post_attention((weights * states).sum(dim=1), (past, cell))
        return past


_ENCODERS: dict[str, type[Convolutions | MeanLSTM | PostAttentionLSTM]] = {
    "cnn": Convolutions,
    "lstm": MeanLSTM,
    "attention": PostAttentionLSTM,
}


class Network(nn.Module):
    """Embeddings, an encoder, and dense layers over its output and the side features.

    With pretrained vectors, the network's own table starts at zero and learns what to add to them.
    So a word that training never saw still has its vector.
    """

    def __init__(
        self,
        *,
        encoder: str,
        words: int,
        dimensions: int,
        units: int,
        features: int,
        dense: tuple[int, ...],
        classes: int,
        pretrained: bool,
        dropout: float,
    ) -> None:
        super().__init__()
        self.embedding = nn.Embedding(words, dimensions, padding_idx=0)
        self.embedding.weight.data *= 0.0 if pretrained else 0.1
        self.embedding.requires_grad_(words > 1)
        self.encoder = _ENCODERS[encoder](dimensions, units)
        self.dropout = nn.Dropout(dropout)
        self.head = nn.Sequential()
        width = self.encoder.width + features
        for size in dense:
            self.head.extend([nn.Linear(width, size), nn.ReLU()])
            width = size
        self.head.append(nn.Linear(width, classes))

    def forward(self, inputs: EncodedTexts, rows: Indices) -> Tensor:
        lengths = np.array([len(inputs.texts[row]) for row in rows])
        present = np.arange(lengths.max()) < lengths[:, None]
        places = np.zeros(present.shape, dtype=np.intp)
        places[present] = np.concatenate([inputs.texts[row] for row in rows])
        mask = torch.from_numpy(present)
        words = self.embedding(torch.from_numpy(inputs.ids[places]))
        if inputs.vectors is not None:
            words = words + torch.from_numpy(inputs.vectors[places])
        encoded = self.dropout(self.encoder(words * mask[:, :, None], mask))
        features = torch.from_numpy(inputs.features[rows]).to(encoded.dtype)
        logits: Tensor = self.head(torch.cat([encoded, features], dim=1))
        return logits


def train(
    shape: dict[str, Any],
    inputs: EncodedTexts,
    truth: Indices,
    training: Indices,
    *,
    epochs: int,
    patience: int,
    learning_rate: float,
    seed: int,
) -> Weights:
    """Fit by Adam on the training rows, and return the epoch with the least loss on the others."""
    validation = np.setdiff1d(np.arange(len(truth)), training)
    if len(validation) == 0:
        validation = training
    labels = torch.from_numpy(truth)
    random = np.random.default_rng(seed)
    # Few rows need small batches, or an epoch has too few steps.
    batch_size = int(np.clip(len(training) // 12, 2, 50))
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(seed)
        network = Network(**shape)
        optimiser = torch.optim.Adam(network.parameters(), learning_rate, fused=True)
        losses: list[float] = []
        for epoch in range(epochs):
            network.train()
            for rows in _shuffled_batches(inputs, training, batch_size, random):
                optimiser.zero_grad()
                loss = nn.functional.cross_entropy(network(inputs, rows), labels[rows])
                torch.autograd.backward(loss)
                optimiser.step()
            logits = _logits(network, inputs, validation)
            losses.append(nn.functional.cross_entropy(logits, labels[validation]).item())
            logger.info("Epoch %d: validation loss %.3f", epoch + 1, losses[-1])
            if np.argmin(losses) == epoch:
                best = {name: each.numpy().copy() for name, each in network.state_dict().items()}
            elif epoch - np.argmin(losses) >= patience:
                break
    return best


def restore(shape: dict[str, Any], weights: Weights) -> Network:
    """Rebuild a network in double precision, so that a text's batch can't move its score."""
    with torch.random.fork_rng(devices=[]):
        network = Network(**shape)
    network.load_state_dict({name: torch.tensor(array) for name, array in weights.items()})
    network.double()
    return network


def probabilities(network: Network, inputs: EncodedTexts) -> Floats:
    return np.asarray(_logits(network, inputs, np.arange(len(inputs.texts))).softmax(dim=1).numpy())


def _logits(network: Network, inputs: EncodedTexts, rows: Indices) -> Tensor:
    network.eval()
    order = _by_length(inputs, rows)
    with torch.no_grad():
        logits = [network(inputs, batch) for batch in _batches(rows[order], _SCORING_BATCH)]
    return torch.cat(logits)[np.argsort(order)]


def _shuffled_batches(
    inputs: EncodedTexts, rows: Indices, size: int, random: np.random.Generator
) -> list[Indices]:
    pools = _batches(random.permutation(rows), 4 * size)
    batches = [each for pool in pools for each in _batches(pool[_by_length(inputs, pool)], size)]
    return [batches[place] for place in random.permutation(len(batches))]


def _by_length(inputs: EncodedTexts, rows: Indices) -> Indices:
    """Order rows so that texts of like length share a batch, and little is spent on padding."""
    return np.argsort([len(inputs.texts[row]) for row in rows], kind="stable")


def _batches(rows: Indices, size: int) -> list[Indices]:
    return [rows[start : start + size] for start in range(0, len(rows), size)]
