"""The occupation model, from labelled timelines and the lists of how people speak of work."""

from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np

from tamiz.models.author.knowledge.terms import occupation_terms
from tamiz.models.model import Model
from tamiz.training.metrics import ABSTAINED, Figure, measure
from tamiz.training.shipped import Built, profiles
from tamiz.training.shipped.corpora import credit, read_rows
from tamiz.training.shipped.markdown import table
from tamiz.training.shipped.profiles import Shares
from tamiz.training.shipped.readings import read_labelled


def build(config: dict[str, Any], corpora: Path) -> list[Built]:
    readings = read_labelled(corpora, "occupation")
    model, tried = profiles.fit_disclosures("occupation", readings, occupation_terms(), config)
    labels, figures = model.manifest.labels, Shares()
    compared = profiles.agreement(model, readings, tried, figures, config)

    timelines, known = profiles.read_authors(corpora, "occupation/figures.test", "occupation")
    given, truth = profiles.given(model, timelines), np.array(known)
    true = [labels.index(label) for label in truth]
    measures = measure(true, [labels.index(x) if x else ABSTAINED for x in given], len(labels))
    largest = [Counter(true).most_common(1)[0][0]] * len(true)
    baseline = float(measure(true, largest, len(labels)).macro_f1[0])
    forced = measure(true, model.pipeline.predict_proba(timelines).argmax(axis=1), len(labels))
    macro = Figure.from_draws(measures.macro_f1)
    figures.values["figures: macro-F1"] = macro._asdict() | {
        "n": len(true),
        "baseline": round(baseline, 4),
    }
    rows = [
        (
            f"`{label}`",
            int(measures.support[0, i]),
            int(measures.hits[0, i]),
            int(np.sum((truth == label) & (given == ""))),
            int(measures.claimed[0, i] - measures.hits[0, i]),
            f"{measures.f1[0, i]:.2f}" if measures.support[0, i] else "",
        )
        for i, label in enumerate(labels)
    ]

    crowd, crowd_truth = _answers(model, corpora, "occupation/crowd.test", "occupation")
    card = profiles.card(
        "occupation",
        count=len(true),
        macro=macro,
        baseline=baseline,
        forced=forced.macro_f1[0],
        classes=table(("Class", "Authors", "Right", "Abstains", "Wrongly given", "F1"), rows),
        coverage=figures.share("crowd: coverage", crowd != ""),
        precision=figures.share("crowd: precision", (crowd == crowd_truth)[crowd != ""]),
        **compared,
    )
    data = list(model.manifest.data)
    for name in config["consulted"]:
        data.append(credit(f"authors/{name}", len(read_rows(corpora, f"authors/{name}.train"))))
    return [Built(model.revised(data=data, figures=figures.values), card)]


def _answers(model: Model, corpora: Path, name: str, target: str) -> tuple[Any, Any]:
    timelines, truth = profiles.read_authors(corpora, name, target)
    return profiles.given(model, timelines), np.array(truth)
