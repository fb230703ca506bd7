"""The training run: rounds of fine-tuning, with pruning between them."""

from pathlib import Path
from typing import Any

import numpy as np
import torch

from tamiz.training.encoder.augmentation import Augmenter
from tamiz.training.encoder.batches import Batches
from tamiz.training.encoder.fitting import fit_heads, fit_labels
from tamiz.training.encoder.network import Network
from tamiz.training.encoder.pruning import prune
from tamiz.training.encoder.texts import TrainingTexts
from tamiz.training.encoder.vocabulary import Vocabulary

_PRUNING_TEXTS = 3000


def fine_tune(
    data: TrainingTexts, body: Any, vocabulary: Vocabulary, settings: dict[str, Any], folder: Path
) -> Network:
    """Run the ``rounds``. A run that is cut off goes on from its checkpoints in ``folder``."""
    torch.manual_seed(0)
    network = Network(body, data.attributes)
    for number, own in enumerate(settings["rounds"]):
        done, progress = folder / f"round-{number}.pt", folder / f"progress-{number}.pt"
        if not done.exists():
            run_round(network, data, vocabulary, settings | own, number, progress)
            torch.save(network.cpu(), done.with_suffix(".new"))
            done.with_suffix(".new").replace(done)
            progress.unlink(missing_ok=True)
        network = torch.load(done, weights_only=False)
    return network


def run_round(
    network: Network,
    data: TrainingTexts,
    vocabulary: Vocabulary,
    settings: dict[str, Any],
    number: int,
    progress: Path,
) -> None:
    """Prune the layers to their share to ``keep``, if there is one, and learn from fresh draws."""
    torch.manual_seed(number)
    device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
    network.to(device)
    random, augmenter = np.random.default_rng(number), Augmenter(data, number)
    # A fraction of a pass is the chance of one more.
    copies = (data.passes * settings["share"] + random.random(len(data.texts))).astype(int)
    rows = random.permutation(np.arange(len(copies)).repeat(copies))
    batches = Batches([augmenter.same_meaning(row) for row in rows.tolist()], vocabulary, device)
    targets = torch.from_numpy(data.targets[rows]).to(device)
    if number == 0:
        fit_heads(network, batches, targets)
    if "keep" in settings:
        prune(network, batches, min(len(rows), _PRUNING_TEXTS), settings["keep"])
    fit_labels(network, batches, targets, settings, progress)
