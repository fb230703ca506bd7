"""The losses and the descent that fit a network to labels."""

import logging
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from tamiz.training.encoder.batches import Batches, without
from tamiz.training.encoder.network import Network, Outputs

_log = logging.getLogger(__name__)

_WARM_UP = 0.06
_CORPUS_HEAD_WEIGHT = 0.1
_REPORT_STEPS = 200
_HEAD_TEXTS = 3000
_HEAD_PENALTY = 2.0
# Below this log-odds a text is plainly harmless, and no word needs to answer for the difference.
_PLAINLY_HARMLESS = -4.0


def fit_heads(network: Network, batches: Batches, targets: Tensor) -> None:
    """Fit the heads alone, to the pretrained body's states of the first texts.

    Heads that start from nothing push the whole body towards the base rates, which wipes out much
    of what it knew (Kumar et al. 2022).
    """
    wanted = targets[:_HEAD_TEXTS].float()
    states, known = _states(network, batches, len(wanted)).float(), ~wanted.isnan()
    optimiser = torch.optim.LBFGS(
        network.head.parameters(), max_iter=100, line_search_fn="strong_wolfe"
    )

    def loss() -> Tensor:
        optimiser.zero_grad()
        errors = functional.binary_cross_entropy_with_logits(
            network.head(states) @ network.ties, wanted.nan_to_num(), reduction="none"
        )
        size = network.head.weight.square().sum() + 0.01 * network.head.bias.square().sum()
        total: Tensor = (errors * known).sum() + _HEAD_PENALTY * size
        total.backward()
        return total

    optimiser.step(loss)
    optimiser.zero_grad()


def fit_labels(
    network: Network,
    batches: Batches,
    targets: Tensor,
    settings: dict[str, Any],
    progress: Path,
) -> None:
    """``targets`` has a row for each text of ``batches``, NaN where a label is unknown."""

    def loss(rows: Tensor, width: int) -> Tensor:
        pieces, mask = batches.take(rows, width)
        outputs, wanted = network(pieces, mask), targets[rows].float()
        errors = functional.binary_cross_entropy_with_logits(
            outputs.log_odds, wanted.nan_to_num(), reduction="none"
        )
        known = ~wanted.isnan()
        strayed = outputs.departures.square() * known[:, network.guideline_heads :]
        total: Tensor = (errors * known).sum() + settings["departure_penalty"] * strayed.sum()
        if weight := settings.get("share_weight"):
            total = total + weight * _unexplained(network, batches, pieces, mask, outputs)
        # Dividing by a constant gives long and short texts the same weight.
        return total / 256

    plan = batches.plan(np.arange(len(targets)), np.random.default_rng(0))
    _descend(network, plan, loss, settings, progress)


def _unexplained(
    network: Network, batches: Batches, pieces: Tensor, mask: Tensor, outputs: Outputs
) -> Tensor:
    """Return how far some words' shares are from what the log-odds lose without those words.

    Shares that learn this, as in FastSHAP (Jethani et al. 2022), explain a text in the same pass
    that scores it.
    """
    few = slice(0, 1 + len(pieces) // 3)
    dropped = batches.some_words(pieces[few])
    with torch.no_grad():
        rest = network(*without(pieces[few], mask[few], dropped)).log_odds
        lost = outputs.log_odds[few].clamp(_PLAINLY_HARMLESS) - rest.clamp(_PLAINLY_HARMLESS)
    claimed = (outputs.shares[few] * dropped[..., None]).sum(1)
    return _weighted_sum(network, (claimed - lost).square())


def _weighted_sum(network: Network, errors: Tensor) -> Tensor:
    own = network.guideline_heads
    return errors[:, :own].sum() + _CORPUS_HEAD_WEIGHT * errors[:, own:].sum()


def _states(network: Network, batches: Batches, count: int) -> Tensor:
    """Return the state of each of the first ``count`` texts."""
    width = network.head.in_features
    states = torch.empty(count, width, dtype=torch.float16, device=batches.device)
    network.eval()
    with torch.no_grad(), _mixed_precision(batches.device):
        for rows, size in batches.plan(np.arange(count), np.random.default_rng(0)):
            states[rows] = network(*batches.take(rows, size)).state.half()
    return states


def _mixed_precision(device: torch.device) -> torch.autocast:
    # Without instructions for it, a processor is slower in 16 bits than in 32.
    quicker = device.type == "cuda" or torch.cpu.get_capabilities().get("avx512_bf16", False)
    return torch.autocast(device.type, torch.bfloat16, enabled=quicker)


def _descend(
    module: nn.Module,
    plan: list[tuple[Tensor, int]],
    loss: Callable[[Tensor, int], Tensor],
    settings: dict[str, Any],
    progress: Path,
) -> None:
    # Most word pieces are seen seldom, so they learn at the heads' higher rate.
    groups: dict[bool, list[nn.Parameter]] = {True: [], False: []}
    for name, parameter in module.named_parameters():
        groups["body." in name and "word_embeddings" not in name].append(parameter)
    rates = {True: settings["rate"], False: settings["head_rate"]}
    optimiser = torch.optim.AdamW(
        [{"params": group, "lr": rates[is_body]} for is_body, group in groups.items()],
        betas=(0.9, 0.98),
        eps=1e-6,
        fused=True,
    )
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda step: min((step + 1) / len(plan) / _WARM_UP, 1 - step / len(plan))
    )
    parts = (module, optimiser, schedule)
    if progress.exists():
        for part, state in zip(parts, torch.load(progress), strict=True):
            part.load_state_dict(state)
    module.train()
    done, recent = schedule.last_epoch, []
    for step, (rows, width) in enumerate(plan[done:], done + 1):
        with _mixed_precision(rows.device):
            value = loss(rows, width)
        value.backward()
        nn.utils.clip_grad_norm_(module.parameters(), 1.0)
        optimiser.step()
        optimiser.zero_grad()
        schedule.step()
        recent.append(value.detach())
        if step % _REPORT_STEPS == 0:
            _log.info("Step %d of %d: loss %.4f", step, len(plan), torch.stack(recent).mean())
            recent.clear()
            torch.save([part.state_dict() for part in parts], progress.with_suffix(".new"))
            progress.with_suffix(".new").replace(progress)
    module.eval()
