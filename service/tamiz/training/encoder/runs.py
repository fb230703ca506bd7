"""The training run: rounds of fine-tuning, with pruning between them."""

import itertools
from copy import deepcopy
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
    """Run the ``rounds``. Training that is cut off goes on from its checkpoints in ``folder``."""
    torch.manual_seed(0)
    network, seeds = Network(body, data.attributes), itertools.count()
    for own in settings["rounds"]:
        runs = [network] if own.get("average_with_start") else []
        for seed in itertools.islice(seeds, own.get("runs", 1)):
            done, progress = folder / f"run-{seed}.pt", folder / f"progress-{seed}.pt"
            if not done.exists():
                trained = deepcopy(network)
                run_round(trained, data, vocabulary, settings | own, seed, progress)
                torch.save(trained.cpu(), done.with_suffix(".new"))
                done.with_suffix(".new").replace(done)
                progress.unlink(missing_ok=True)
            runs.append(torch.load(done, weights_only=False))
        network = averaged(runs)
    return network


def averaged(runs: list[Network]) -> Network:
    """Average the weights of runs from one start, which scores about as well as their ensemble.

    This is a uniform model soup (Wortsman et al. 2022).
    """
    network, states = deepcopy(runs[0]), [run.state_dict() for run in runs]
    network.load_state_dict(
        {name: torch.stack([state[name] for state in states]).mean(0) for name in states[0]}
    )
    return network


def run_round(
    network: Network,
    data: TrainingTexts,
    vocabulary: Vocabulary,
    settings: dict[str, Any],
    seed: int,
    progress: Path,
) -> None:
    """Prune the layers to their share to ``keep``, if there is one, and learn from fresh draws."""
    torch.manual_seed(seed)
    device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
    network.to(device)
    random, augmenter = np.random.default_rng(seed), Augmenter(data, seed)
    # A fraction of a pass is the chance of one more.
    copies = (data.passes * settings["share"] + random.random(len(data.texts))).astype(int)
    rows = random.permutation(np.arange(len(copies)).repeat(copies))
    batches = Batches([augmenter.same_meaning(row) for row in rows.tolist()], vocabulary, device)
    targets = torch.from_numpy(data.targets[rows]).to(device)
    if not network.head.weight.any():
        fit_heads(network, batches, targets)
    if "keep" in settings:
        prune(network, batches, min(len(rows), _PRUNING_TEXTS), settings["keep"])
    fit_labels(network, batches, targets, settings, progress)
