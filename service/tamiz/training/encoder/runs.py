"""The training runs: fine-tuning on the labels, and distilling a teacher over many more texts."""

from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from tamiz.training.encoder.augmentation import Augmenter
from tamiz.training.encoder.batches import Batches
from tamiz.training.encoder.fitting import fit_labels, fit_teacher_scores, predict
from tamiz.training.encoder.network import Network
from tamiz.training.encoder.texts import TrainingTexts
from tamiz.training.encoder.vocabulary import OPENS_WORD, Vocabulary

_NEIGHBOURS = 10


def fine_tune(
    data: TrainingTexts,
    body: Any,
    vocabulary: Vocabulary,
    settings: dict[str, Any],
    progress: Path | None = None,
) -> Network:
    """Learn the labels. A run that is cut off goes on from its ``progress`` file."""
    torch.manual_seed(0)
    network, device = Network(body, data.attributes), _device()
    network.to(device)
    rows = _drawn(data.passes ** settings.get("focus", 1) * settings["passes"])
    augmenter = Augmenter(data, {}, seed=0)
    batches = Batches([augmenter.same_meaning(row) for row in rows.tolist()], vocabulary, device)
    fit_labels(
        network, batches, torch.from_numpy(data.targets[rows]).to(device), settings, progress
    )
    return network


def transfer_set(
    data: TrainingTexts, body: Any, vocabulary: Vocabulary
) -> tuple[list[str], NDArray[np.int64]]:
    """Return every text as it is and then the variations, with the row behind each variation."""
    augmenter = Augmenter(data, _neighbours(body, vocabulary), seed=1)
    varied = _drawn(data.variations)
    return [*data.texts, *map(augmenter.variation, varied.tolist())], varied


def teach(
    data: TrainingTexts,
    transfer: list[str],
    body: Any,
    vocabulary: Vocabulary,
    settings: dict[str, Any],
) -> tuple[Tensor, Tensor]:
    """Fine-tune the teacher, and return its log-odds and states for the transfer set."""
    network = fine_tune(data, body, vocabulary, settings)
    return predict(network, Batches(transfer, vocabulary, _device()), len(transfer))


def distil(
    data: TrainingTexts,
    transfer: list[str],
    teacher: tuple[Tensor, Tensor],
    body: Any,
    vocabulary: Vocabulary,
    settings: dict[str, Any],
) -> Network:
    """Return a student that has seen no held-out text."""
    torch.manual_seed(0)
    network, device = Network(body, data.attributes), _device()
    network.to(device)
    rows = np.setdiff1d(np.arange(len(transfer)), np.flatnonzero(data.held_out))
    fit_teacher_scores(network, Batches(transfer, vocabulary, device), rows, teacher, settings)
    return network


def _drawn(copies: NDArray[np.float64]) -> NDArray[np.int64]:
    """Repeat each row that many times, with a fraction as the chance of one more."""
    whole = (copies + np.random.default_rng(0).random(len(copies))).astype(int)
    return np.arange(len(copies)).repeat(whole)


def _device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def _neighbours(body: Any, vocabulary: Vocabulary) -> dict[str, list[str]]:
    """Map each word that the pretrained model knows whole to the nearest others."""
    whole = [
        i
        for i, piece in enumerate(vocabulary.pieces)
        if piece[0] == OPENS_WORD and len(piece) > 2 and len(vocabulary.rows[i]) == 1
    ]
    words = [vocabulary.pieces[i][1:] for i in whole]
    vectors = body.embeddings.word_embeddings.weight.detach()[whole].to(_device())
    vectors = torch.nn.functional.normalize(vectors - vectors.mean(0))
    count = min(_NEIGHBOURS + 1, len(words))
    nearest = torch.cat([(part @ vectors.T).topk(count).indices for part in vectors.split(2048)])
    return {
        word: [words[i] for i in row[1:]] for word, row in zip(words, nearest.tolist(), strict=True)
    }
