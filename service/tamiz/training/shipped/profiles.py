"""What building and measuring the author models have in common."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from tamiz.models import bundle
from tamiz.models.author.knowledge import load_knowledge
from tamiz.models.author.traits import TraitPredictor
from tamiz.models.manifest import Manifest
from tamiz.models.model import Model
from tamiz.settings import FAST
from tamiz.training.answers import Answers, answer
from tamiz.training.examples import Examples
from tamiz.training.fitting import Trainer
from tamiz.training.metrics import rate
from tamiz.training.shipped.corpora import credit, read_rows
from tamiz.training.shipped.markdown import table

Timelines = Sequence[Sequence[str]]


@dataclass
class Shares:
    """A manifest's figures, which are also the rows of its card's tables."""

    values: dict[str, dict[str, Any]] = field(default_factory=dict)

    def share(self, name: str, hits: Iterable[Any], baseline: float | None = None) -> str:
        """Record how many of some cases hold, and return that as a table's cell."""
        held = [bool(hit) for hit in hits]
        figure = rate(sum(held), len(held))
        self.values[name] = figure._asdict() | {"n": len(held)}
        if baseline is not None:
            self.values[name]["baseline"] = round(baseline, 4)
        if not held:
            return "no authors"
        return f"{figure.value:.1%} of {len(held):,} ({figure.low:.1%} to {figure.high:.1%})"


def read_authors(corpora: Path, name: str, target: str) -> tuple[list[list[str]], list[str]]:
    rows = read_rows(corpora, f"authors/{name}")
    return [row["tweets"] for row in rows], [row[target] for row in rows]


def trainer(
    trait: str, timelines: Timelines, labels: Sequence[str], config: dict[str, Any]
) -> Trainer:
    manifest = Manifest(trait, "es", "author", trait, list(load_knowledge(trait).labels))
    return Trainer(manifest, Examples.of_authors(timelines, labels), params=config["classifier"])


def card(name: str, **values: Any) -> str:
    """Fill in a template of models/cards."""
    return (bundle.SHIPPED / "cards" / f"{name}.md").read_text("utf-8").format(**values)


def credit_knowledge(model: Model) -> dict[str, Any]:
    """Return the manifest's entry for the word lists, which counts their phrases."""
    return credit("knowledge", len(model.predictor_as(TraitPredictor).clues.phrases.roles) - 1)


def served(model: Model, timelines: Timelines, *others: Model) -> Answers:
    """Answer as the service would.

    The shipped models may be half rebuilt, so it loads only those that every profile needs.
    """
    keys = ("language-any", "aggressive-es", "aggressive-en")
    base = model.inputs or [bundle.load(bundle.SHIPPED / key).in_mode(FAST) for key in keys]
    examples = Examples.of_authors(timelines, [""] * len(timelines))
    return answer([model], examples, base=[*base, *others])


def given(model: Model, timelines: Timelines, *others: Model) -> Any:
    """Return an array of the labels that the service gives: "" where it abstains."""
    return np.append(model.manifest.labels, "")[served(model, timelines, *others).predicted]


def spread(counts: Mapping[str, int]) -> str:
    """Return a table of how many authors got each answer."""
    total = sum(counts.values())
    ordered = sorted(counts.items(), key=lambda item: -item[1])
    rows = [(label or "abstains", n, f"{n / total:.1%}") for label, n in ordered]
    return table(("Answer", "Authors", "Share"), rows)
