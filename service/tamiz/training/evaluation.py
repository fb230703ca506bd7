"""Measures models on labelled data as they would be served, alone and side by side."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from tamiz.errors import InputError, ModelError
from tamiz.formats.fields import list_names
from tamiz.models.model import versions
from tamiz.training import candidates, figures
from tamiz.training.answers import Answers, answer
from tamiz.training.candidates import Candidate
from tamiz.training.examples import Examples, labelled_examples
from tamiz.training.figures import Figures
from tamiz.training.metrics import ABSTAINED, Codes, Measures, measure_together
from tamiz.training.tables import Table

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Outcome:
    """One model's answers, numbered by its comparison's labels."""

    answers: Answers
    measures: Measures
    figures: Figures


@dataclass(frozen=True)
class Comparison:
    """The outcomes for one target and, if there are several, what they could do together."""

    examples: Examples
    truth: Codes
    labels: list[str]
    outcomes: list[Outcome]
    ensemble: Figures | None


@dataclass(frozen=True)
class Evaluation:
    comparisons: list[Comparison]

    @property
    def means(self) -> list[Figures]:
        """The mean macro-F1 over the targets: of each one's first model, its second, and so on."""
        if len(self.comparisons) < 2:
            return []
        teams = zip(*(comparison.outcomes for comparison in self.comparisons), strict=False)
        means = []
        for team in teams:
            draws = np.mean([outcome.measures.macro_f1 for outcome in team], axis=0)
            names = {"models": [outcome.figures["model"] for outcome in team]}
            means.append(figures.flattened(macro_f1=draws) | names)
        return means

    def to_dict(self) -> dict[str, Any]:
        """Return the first model's figures, followed by every model's and by what they share."""
        models = [outcome.figures for each in self.comparisons for outcome in each.outcomes]
        ensembles = [each.ensemble for each in self.comparisons if each.ensemble]
        return models[0] | {"models": models, "ensembles": ensembles, "means": self.means}


def evaluate(
    found: Sequence[Sequence[Candidate]],
    table: Table,
    targets: Sequence[str],
    *,
    positive: Sequence[str] = (),
    group: str | None = None,
    thresholds: Mapping[str, float] | None = None,
    seed: int = 0,
) -> Evaluation:
    """Measure the candidates that each of a user's arguments gave."""
    comparisons = []
    for offset, (target, rivals) in enumerate(_assign(found, table, targets).items()):
        kinds = {(rival.manifest.unit, rival.manifest.binary) for rival in rivals}
        if len(kinds) > 1:
            titles = ", ".join(rival.title for rival in rivals)
            raise ModelError(f"Can't compare {titles}: they give different kinds of answer.")
        examples = labelled_examples(table, target, rivals[0].manifest.unit)
        comparisons.append(
            _compare(rivals, examples, positive, group, thresholds or {}, seed + offset)
        )
    return Evaluation(comparisons)


def _assign(
    found: Sequence[Sequence[Candidate]], table: Table, targets: Sequence[str]
) -> dict[str, list[Candidate]]:
    """Give each target the models that suit it, or else the one in its own position."""
    if len(targets) == 1:
        return {targets[0]: [candidates.choose(each, table, targets[0]) for each in found]}
    assigned = {
        target: [each for group in found for each in candidates.suited(group, table, target)]
        for target in targets
    }
    used = [each.title for rivals in assigned.values() for each in rivals]
    all_used = all(any(each.title in used for each in group) for group in found)
    if all(assigned.values()) and all_used and len(set(used)) == len(used):
        return assigned
    if len(found) != len(targets):
        raise InputError(
            "Can't tell which model is for which --target. Give one model for each, in order."
        )
    return {
        target: [candidates.choose(group, table, target)]
        for target, group in zip(targets, found, strict=True)
    }


def _compare(
    rivals: Sequence[Candidate],
    examples: Examples,
    positive: Sequence[str],
    group: str | None,
    thresholds: Mapping[str, float],
    seed: int,
) -> Comparison:
    truth, labels = candidates.read_truth(examples, rivals[0].manifest, positive)
    labels, answers = list(labels), []
    for rival in rivals:
        logger.info(f"Scoring {len(examples):,} {examples.unit}s with {rival.title}")
        places = _places(rival, examples, truth, labels, positive)
        given = answer(rival.models, examples, thresholds, rival.mode)
        _warn(rival, examples, given, thresholds)
        answers.append(replace(given, predicted=np.append(places, ABSTAINED)[given.predicted]))
    right = np.array([given.predicted == truth for given in answers])
    perfect = np.where(right.any(axis=0), truth, answers[0].predicted)
    predictions = [*(given.predicted for given in answers), perfect]
    *measured, bound = measure_together(
        truth, predictions, len(labels), examples.groups(group), seed
    )
    outcomes: list[Outcome] = []
    for rival, given, measures in zip(rivals, answers, measured, strict=True):
        found = figures.describe(truth, given, labels, measures)
        found |= _about(rival, examples, thresholds)
        if outcomes:
            found["against_first"] = _difference(measures, measured[0])
        outcomes.append(Outcome(given, measures, found))
    ensemble = figures.flattened(**figures.headline(bound)) | {
        "target": examples.target,
        "right_by_some": int(right.any(axis=0).sum()),
        "right_by_all": int(right.all(axis=0).sum()),
        "right_by_none": int((~right).all(axis=0).sum()),
    }
    return Comparison(examples, truth, labels, outcomes, ensemble if len(rivals) > 1 else None)


def _places(
    rival: Candidate, examples: Examples, truth: Codes, labels: list[str], positive: Sequence[str]
) -> list[int]:
    """Return where a model's labels stand among a comparison's, adding any that are new."""
    own_truth, own = candidates.read_truth(examples, rival.manifest, positive)
    if rival.manifest.binary:
        if (own_truth != truth).any():
            raise InputError(f"{rival.title} flags the label that the first model does not.")
        return [0, 1]
    if strangers := own[len(rival.manifest.labels) :]:
        logger.warning(f"{rival.title} never gives {list_names(strangers)}: those count as wrong.")
    shared = dict(zip(own_truth.tolist(), truth.tolist(), strict=True))
    for place, label in enumerate(rival.manifest.labels):
        if place not in shared and label not in labels:
            labels.append(label)
    return [
        shared[place] if place in shared else labels.index(label)
        for place, label in enumerate(rival.manifest.labels)
    ]


def _warn(
    rival: Candidate, examples: Examples, answers: Answers, thresholds: Mapping[str, float]
) -> None:
    candidates.warn_if_seen(rival, examples)
    name, units = rival.manifest.name, f"{examples.unit}s"
    own = np.any([answers.read_by(model) for model in rival.models], axis=0)
    if others := int((~own & (answers.predicted != ABSTAINED)).sum()):
        logger.warning(
            f"As in service, the shipped {name!r} answers {others:,} of {len(own):,} {units}, "
            f"which are not in the language of {rival.title}."
        )
    if name in thresholds:
        logger.warning(f"TAMIZ_THRESHOLDS sets the threshold of {name!r} to {thresholds[name]:g}.")
    if examples.unit == "author" and not any(examples.table.timelines):
        logger.warning("No row names an author, so each is one. See --author-field.")


def _about(rival: Candidate, examples: Examples, thresholds: Mapping[str, float]) -> Figures:
    name, models = rival.manifest.name, [model.in_mode(rival.mode) for model in rival.models]
    return {
        "model": rival.title,
        "name": name,
        "version": versions(models)[name],
        "mode": rival.mode,
        "thresholds": {
            model.manifest.language: thresholds.get(name, model.manifest.threshold)
            for model in models
            if model.manifest.binary
        },
        "target": examples.target,
        "unit": examples.unit,
        "unlabelled": examples.unlabelled,
        "unreadable": examples.table.unreadable,
    }


def _difference(measures: Measures, first: Measures) -> Figures:
    """Both are measured on the same resamples, so this interval is narrower than either's."""
    name, draws = next(iter(figures.headline(measures).items()))
    return figures.flattened(**{name: draws - figures.headline(first)[name]})
