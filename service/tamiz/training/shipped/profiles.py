"""What building and measuring the country, region and occupation models have in common."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.pipeline import Pipeline

from tamiz.estimators import AuthorClassifier, Normaliser
from tamiz.models.author.base import Verdict
from tamiz.training.metrics import rate
from tamiz.training.shipped.corpora import credit, read_rows
from tamiz.training.shipped.markdown import table

Timelines = Sequence[Sequence[str]]

NOT_FOR = """\
## What it is not for

A profile is an estimate from public words, and anyone can write anything. Don't use it to decide
on jobs, credit, housing, insurance or the like, to find a person, or to sanction anyone without
review. It is meant for describing groups of authors, and as a lead for a person who then reads
the evidence."""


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


def fit(classifier: AuthorClassifier[Any], timelines: Timelines, labels: Sequence[str]) -> Pipeline:
    return Pipeline([("normalise", Normaliser()), ("classify", classifier)]).fit(timelines, labels)


def credit_knowledge(pipeline: Pipeline) -> dict[str, Any]:
    """Return the manifest's entry for the word lists, which counts their phrases."""
    return credit("knowledge", len(pipeline[-1].predictor_.clues.phrases.roles) - 1)


def judge(pipeline: Pipeline, timelines: Timelines) -> list[Verdict]:
    verdicts: list[Verdict] = pipeline[-1].verdicts(pipeline[0].transform(timelines))
    return verdicts


def answers(pipeline: Pipeline, verdicts: Iterable[Verdict]) -> Any:
    """Return an array of the labels that the service gives: "" where it abstains."""
    labels = pipeline.classes_
    return np.array(["" if v.reason else labels[v.probabilities.argmax()] for v in verdicts])


def spread(counts: Mapping[str, int]) -> str:
    """Return a table of how many authors got each answer."""
    total = sum(counts.values())
    ordered = sorted(counts.items(), key=lambda item: -item[1])
    rows = [(label or "abstains", n, f"{n / total:.1%}") for label, n in ordered]
    return table(("Answer", "Authors", "Share"), rows)
