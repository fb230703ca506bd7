"""What building and measuring the author models have in common."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from tamiz.models import bundle
from tamiz.models.author.knowledge import load_knowledge
from tamiz.models.author.knowledge.terms import Term
from tamiz.models.author.trait_classifiers import from_knowledge
from tamiz.models.author.traits import TraitPredictor
from tamiz.models.manifest import Manifest
from tamiz.models.model import Model
from tamiz.settings import FAST
from tamiz.training import recipes
from tamiz.training.answers import Answers, answer
from tamiz.training.examples import Examples
from tamiz.training.metrics import rate
from tamiz.training.shipped.corpora import credit, read_rows
from tamiz.training.shipped.disclosures import DisclosureTrainer
from tamiz.training.shipped.markdown import table
from tamiz.training.shipped.readings import ABROAD, CORPORA, Reading, written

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


def fit(
    trait: str,
    start: TraitPredictor,
    config: Mapping[str, Any],
    timelines: Timelines = (),
    labels: Sequence[str] = (),
) -> Model:
    """Fit the trait's recipe, building on ``start`` in place of the shipped model."""
    manifest = Manifest(trait, "es", "author", trait, list(load_knowledge(trait).labels))
    pipeline = recipes.build(trait, unit="author", language="es", seed=0)
    pipeline[-1].set_params(**config["classifier"])
    return Model.from_pipeline(pipeline.fit(timelines, labels, classify__start=start), manifest)


def fit_disclosures(
    trait: str, readings: Sequence[Reading], terms: Iterable[Term], config: Mapping[str, Any]
) -> Model:
    """Fit to the readings that are not held out, and to the trait's written sentences."""
    knowledge, settings = load_knowledge(trait), config["disclosures"]
    real = [each for each in readings if not each.held_out and each.label != ABROAD]
    made = list(
        written(trait, [*terms], [each.tweets for each in real if not each.label], settings)
    )
    learned = DisclosureTrainer([*real, *made], knowledge.clues, knowledge.labels, settings).fit()
    gains, bias = np.array([1.0, 1.0, 0.0]), np.zeros(len(knowledge.labels))
    start = replace(from_knowledge(trait), disclosures=learned, gains=gains, bias=bias)
    model = fit(trait, start, config)
    data = [
        credit("timelines", len(real)),
        *(credit(name, sum(each.corpus == name for each in real)) for name in CORPORA),
        credit("profile sentences", sum(len(each.cited) for each in made)),
        credit_knowledge(model),
    ]
    return model.with_manifest(data=data)


def agreement(
    model: Model,
    readings: Sequence[Reading],
    figures: Shares,
    config: Mapping[str, Any],
    *others: Model,
) -> dict[str, Any]:
    """Compare a model, and its rules alone, with the held-out readings. Return a card's values."""
    trait, held_out = model.manifest.name, [each for each in readings if each.held_out]
    truth = np.array([each.answer.replace(ABROAD, "") for each in held_out])
    leans, timelines = np.array([each.label for each in held_out]), [r.tweets for r in held_out]
    ours = given(model, timelines, *others)
    ruled = given(fit(trait, from_knowledge(trait), config), timelines, *others)
    rows = [
        (
            name,
            figures.share(f"{name}: precision", (found == truth)[found != ""]),
            figures.share(f"{name}: recall", (found == truth)[truth != ""]),
        )
        for name, found in (("This model", ours), ("Its rules alone", ruled))
    ]
    by_label = [
        (f"`{x}`", (truth == x).sum(), (ours == x).sum(), ((ours == x) & (truth == x)).sum())
        for x in model.manifest.labels
    ]
    unshared = (ours != "") & (ours != truth)
    return {
        "held_out": len(held_out),
        "agreement": table(
            ("", "Its labels that the reader shares", "The reader's that it finds"), rows
        ),
        "by_label": table(("Label", "The reader gave", "It gave", "Both"), by_label),
        "unshared": unshared.sum(),
        "leaning": (unshared & (ours == leans)).sum(),
        "contradicted": (unshared & (ours != leans) & (leans != "")).sum(),
    }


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
