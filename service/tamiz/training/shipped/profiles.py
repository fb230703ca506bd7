"""What building and measuring the author models have in common."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from scipy import special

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
#: Readings, each with the label that a model gives it, or "".
Labels = list[tuple[Reading, str]]
T = TypeVar("T")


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
) -> tuple[Model, Labels]:
    """Fit to the readings that are not held out, and to the trait's written sentences.

    Also return the label that cross-validation gives each of those readings.
    """
    knowledge, settings = load_knowledge(trait), config["disclosures"]
    real = [each for each in readings if not each.held_out and each.label != ABROAD]
    made = list(
        written(trait, [*terms], [each.tweets for each in real if not each.label], settings)
    )
    trainer = DisclosureTrainer([*real, *made], knowledge.clues, knowledge.labels, settings)
    features = trainer.cross_validate()
    odds = trainer.log_odds(features)[: len(real)]
    stands_out = special.softmax(odds, axis=1).max(axis=1) >= config["classifier"]["confidence"]
    best = np.where(stands_out, np.array(knowledge.labels)[odds.argmax(axis=1)], "")
    given = zip(real, best.tolist(), odds.max(axis=1), strict=True)
    trial = one_each((each, (label, top)) for each, label, top in given if not each.selected)
    threshold = _threshold(trial, settings)
    learned = trainer.fit(features, threshold)
    gains, bias = np.array([1.0, 1.0, 0.0]), np.zeros(len(knowledge.labels))
    start = replace(from_knowledge(trait), disclosures=learned, gains=gains, bias=bias)
    model = fit(trait, start, config)
    data = [
        credit("timelines", len(real)),
        *(credit(name, sum(each.corpus == name for each in real)) for name in CORPORA),
        credit("profile sentences", sum(len(each.cited) for each in made)),
        credit_knowledge(model),
    ]
    tried = [(reading, label if top >= threshold else "") for reading, (label, top) in trial]
    return model.with_manifest(data=data), tried


def one_each(pairs: Iterable[tuple[Reading, T]]) -> list[tuple[Reading, T]]:
    """Keep one timeline of each person."""
    return [*{reading.group: (reading, value) for reading, value in pairs}.values()]


def _threshold(
    trial: Sequence[tuple[Reading, tuple[str, float]]], config: Mapping[str, Any]
) -> float:
    """Return the highest log-odds that find the wanted share of the reader's labels."""
    found = [top if label == r.answer else -np.inf for r, (label, top) in trial if r.answer]
    lowest = special.logit(config["short_threshold"])
    return float(max(np.quantile(found, 1 - config["recall"], method="lower"), lowest))


def agreement(
    model: Model,
    readings: Sequence[Reading],
    tried: Labels,
    figures: Shares,
    config: Mapping[str, Any],
    *others: Model,
) -> dict[str, Any]:
    """Compare a model, and its rules alone, with the held-out readings. Return a card's values."""
    trait, labels = model.manifest.name, model.manifest.labels
    held_out = [each for each, _ in one_each((each, None) for each in readings if each.held_out)]
    truth = np.array([each.answer.replace(ABROAD, "") for each in held_out])
    leans, timelines = np.array([each.label for each in held_out]), [r.tweets for r in held_out]
    ours = given(model, timelines, *others)
    ruled = given(fit(trait, from_knowledge(trait), config), timelines, *others)
    trials = {
        "This model": [*zip(held_out, ours, strict=True)],
        "Its rules alone": [*zip(held_out, ruled, strict=True)],
        "Cross-validation": tried,
    }
    rows = [
        (
            name,
            figures.share(f"{name}: precision", (x == r.answer for r, x in own if x)),
            figures.share(f"{name}: precision, with leans", (x == r.label for r, x in own if x)),
            figures.share(f"{name}: recall", (x == r.answer for r, x in own if r.answer in labels)),
            figures.share(
                f"{name}: recall, with leans", (x == r.label for r, x in own if r.label in labels)
            ),
        )
        for name, own in trials.items()
    ]
    header = ["", "Its labels that the reader shares", "Counting leans"]
    header += ["The reader's that it finds", "Counting leans"]
    disclosures = model.predictor_as(TraitPredictor).disclosures
    by_label = [
        (f"`{x}`", (truth == x).sum(), (ours == x).sum(), ((ours == x) & (truth == x)).sum())
        for x in labels
    ]
    return {
        "held_out": len(held_out),
        "tried": len(tried),
        "threshold": special.expit(disclosures.threshold if disclosures else 0.0),
        "recall": config["disclosures"]["recall"],
        "agreement": table(header, rows),
        "by_label": table(("Label", "The reader gave", "It gave", "Both"), by_label),
        "contradicted": ((ours != "") & (ours != leans) & (leans != "")).sum(),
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
