"""A pretrained encoder with a head for each label, and one that shares a score among the pieces."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from transformers import AutoModel

from tamiz.training.encoder.vocabulary import Vocabulary


class Outputs(NamedTuple):
    """``departures`` are how far each corpus's head strays from its attribute's, bias aside."""

    log_odds: Tensor
    shares: Tensor
    state: Tensor
    departures: Tensor


class Network(nn.Module):
    """A corpus's head is its attribute's plus a departure, since corpora define abuse differently.

    ``attributes`` gives the head that each head departs from, or else its own index.
    """

    ties: Tensor

    def __init__(self, body: Any, attributes: Sequence[int]) -> None:
        super().__init__()
        self.body, heads = body, len(attributes)
        self.head = nn.Linear(body.config.hidden_size, heads)
        self.shares = nn.Linear(body.config.hidden_size, heads)
        for layer in (self.head, self.shares):
            nn.init.zeros_(layer.weight)
            nn.init.zeros_(layer.bias)
        ties = torch.eye(heads)
        ties[list(attributes), range(heads)] = 1
        self.register_buffer("ties", ties)
        self.guideline_heads = len(set(attributes))

    def forward(self, pieces: Tensor, mask: Tensor) -> Outputs:
        embedded = self.body.embeddings(input_ids=pieces)
        ignored = torch.where(mask, 0.0, -torch.inf)[:, None, None]
        states = self.body.encoder(embedded, attention_mask=ignored)[0]
        with torch.autocast(pieces.device.type, enabled=False):
            states = states.float() * mask[..., None]
            state = states.sum(1) / mask.sum(1, keepdim=True)
            own = self.head(state)
            departures = (own - self.head.bias)[:, self.guideline_heads :]
            return Outputs(own @ self.ties, self.shares(states), state, departures)


def pretrained_body(settings: dict[str, Any], vocabulary: Vocabulary) -> Any:
    """Load ``settings["model"]`` with the vocabulary's pieces."""
    dropout = settings["dropout"]
    body = AutoModel.from_pretrained(
        settings["model"],
        add_pooling_layer=False,
        # On a processor, the fused attention's gradient is slow in 16 bits.
        attn_implementation="eager",
        hidden_dropout_prob=dropout,
        attention_probs_dropout_prob=dropout,
    )
    table = body.embeddings.word_embeddings.weight.detach()
    rows = torch.stack([table[each].mean(0) for each in vocabulary.rows])
    body.embeddings.word_embeddings = nn.Embedding.from_pretrained(rows, freeze=False)
    body.config.vocab_size = len(rows)
    return body
