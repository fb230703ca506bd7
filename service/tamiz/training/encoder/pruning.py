"""Removes the attention heads and feed-forward neurons that a network misses least.

This is the Optimal Brain Surgeon for whole units, as in ZipLM (Kurtic et al. 2023): the units that
stay are refitted by least squares to stand in for those that go.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from tamiz.training.encoder.batches import Batches
from tamiz.training.encoder.network import Network

# Neurons go this many at a time, which also suits the processor's vector instructions.
_NEURONS = 16
_DAMPING = 1e-3


@dataclass
class _Block:
    """Layers that make units of ``size`` values each, and the ``output`` that reads them.

    ``inputs`` sums the products of those values, with a 1 for the bias, and ``gradients`` the
    products of the scores' gradients at the output.
    """

    sources: list[nn.Linear]
    output: nn.Linear
    size: int
    at_a_time: int
    inputs: Any = 0
    gradients: Any = 0

    @property
    def weights(self) -> Tensor:
        return torch.column_stack([self.output.weight, self.output.bias]).detach()

    @property
    def step_size(self) -> int:
        """The number of weights that one step removes."""
        return self.size * self.at_a_time * (1 + len(self.sources)) * len(self.output.weight)


def prune(network: Network, batches: Batches, count: int, share: float) -> None:
    """Keep ``share`` of the layers' weights, judging by the first ``count`` texts."""
    blocks = [block for layer in network.body.encoder.layer for block in _blocks(layer)]
    _observe(network, blocks, batches, count)
    steps = [
        (cost / block.step_size, place, values)
        for place, block in enumerate(blocks)
        for cost, values in _removals(block)
    ]
    excess = (1 - share) * sum(
        block.output.weight.numel() * (1 + len(block.sources)) for block in blocks
    )
    kept = [torch.ones(len(block.inputs), dtype=torch.bool) for block in blocks]
    for _, place, values in sorted(steps, key=lambda step: step[0]):
        if excess <= 0:
            break
        kept[place][values.cpu()] = False
        excess -= blocks[place].step_size
    for block, own in zip(blocks, kept, strict=True):
        _keep(block, own)


def _blocks(layer: Any) -> list[_Block]:
    heads = layer.attention.self
    sources = [heads.query, heads.key, heads.value]
    return [
        _Block(sources, layer.attention.output.dense, heads.attention_head_size, 1),
        _Block([layer.intermediate.dense], layer.output.dense, 1, _NEURONS),
    ]


def _observe(network: Network, blocks: list[_Block], batches: Batches, count: int) -> None:
    seen: list[tuple[Tensor, Tensor]] = []
    hooks = [
        block.output.register_forward_hook(lambda _, given, made: seen.append((given[0], made)))
        for block in blocks
    ]
    network.eval()
    for rows, width in batches.plan(np.arange(count), np.random.default_rng(0)):
        pieces, mask = batches.take(rows, width)
        log_odds = network(pieces, mask).log_odds
        # With random signs, the gradients' products measure the squared change in all the scores.
        changed = (log_odds * torch.randn_like(log_odds).sign()).sum()
        gradients = torch.autograd.grad(changed, [made for _, made in seen])
        for block, (given, _), gradient in zip(blocks, seen, gradients, strict=True):
            values = nn.functional.pad(given.detach()[mask], (0, 1), value=1)
            block.inputs += values.T @ values
            block.gradients += gradient[mask].T @ gradient[mask]
        seen.clear()
    for block, hook in zip(blocks, hooks, strict=True):
        hook.remove()
        block.inputs.diagonal().add_(_DAMPING * block.inputs.diagonal().mean())


def _removals(block: _Block) -> list[tuple[float, Tensor]]:
    """Return the greedy order of removal: each step's cost, which never falls, and its values."""
    inverse, weights = torch.linalg.inv(block.inputs.double()), block.weights.double()
    gradients = block.gradients.double()
    units = torch.arange(len(inverse) - 1, device=inverse.device).view(-1, block.size)
    steps, cost = [], 0.0
    while len(units) > block.at_a_time:
        harm = torch.einsum("oua,oub->uab", weights[:, units], (gradients @ weights)[:, units])
        costs = (harm * inverse[units[:, :, None], units[:, None]].inverse()).sum((1, 2))
        order = costs.argsort()
        going, units = units[order[: block.at_a_time]].ravel(), units[order[block.at_a_time :]]
        cost = max(cost, float(costs[order[: block.at_a_time]].sum()))
        steps.append((cost, going))
        update = torch.linalg.solve(inverse[going][:, going], inverse[going])
        weights -= weights[:, going] @ update
        inverse -= inverse[:, going] @ update
    return steps


def _keep(block: _Block, kept: Tensor) -> None:
    products = block.inputs.double()[kept]
    refitted = torch.linalg.solve(products[:, kept], products @ block.weights.double().T).T.float()
    _replace(block.output, refitted[:, :-1], refitted[:, -1])
    for source in block.sources:
        _replace(source, source.weight[kept[:-1]], source.bias[kept[:-1]])


def _replace(layer: nn.Linear, weight: Tensor, bias: Tensor) -> None:
    layer.weight, layer.bias = (nn.Parameter(each.detach().contiguous()) for each in (weight, bias))
    layer.out_features, layer.in_features = weight.shape
