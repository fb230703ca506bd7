"""Rebuilds the shipped models from the corpora: one module, and one file in models/, for each."""

from dataclasses import dataclass, field

from tamiz.models.model import Model


@dataclass(frozen=True)
class Built:
    """A model, the Markdown body of its card, and any other files of the card by name."""

    model: Model
    card: str
    files: dict[str, str] = field(default_factory=dict)
