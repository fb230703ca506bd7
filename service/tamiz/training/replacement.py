"""Sets a newly trained model beside those that it would replace, on the same held-out examples."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from tamiz.models.manifest import Manifest
from tamiz.models.model import Model
from tamiz.settings import ACCURATE
from tamiz.training import figures, metrics
from tamiz.training import labels as spelling
from tamiz.training.answers import Answers, answer, shipped
from tamiz.training.examples import Examples
from tamiz.training.metrics import ABSTAINED, Codes, Figure
from tamiz.training.plans import MIN_EACH_LABEL
from tamiz.training.summary import Section

_SHIPPED, _EARLIER = "shipped", "earlier"
_TOO_FEW = (
    "The new model is not shown to be any better: that takes held-out examples of two labels, "
    f"{MIN_EACH_LABEL} of each at the least."
)
_TITLES = {"auc": "AUC"} | figures.TITLES
_SHOWN = ("auc", "f1", "precision", "recall", "false_alarms", "macro_f1", "accuracy")


@dataclass(frozen=True)
class HeldOut:
    """Examples with the ``answers``, by mode, of models that had not seen them.

    ``shipped`` has the shipped model's answers, if training came by them.
    """

    examples: Examples
    truth: Codes
    groups: Codes
    answers: Mapping[str, Answers]
    shipped: Mapping[str, Answers] = field(default_factory=dict)


def replaced(manifest: Manifest, earlier: Model | None) -> dict[str, list[Model]]:
    """Return the shipped models of that name, and the ``earlier`` one in the model's folder."""
    found = {_SHIPPED: shipped().models, _EARLIER: [earlier] if earlier else []}
    alike = {
        title: [
            model
            for model in models
            if (model.manifest.name, model.manifest.kind) == (manifest.name, manifest.kind)
        ]
        for title, models in found.items()
    }
    return {title: models for title, models in alike.items() if models}


def compare(
    manifest: Manifest, held_out: HeldOut, rivals: Mapping[str, Sequence[Model]], seed: int
) -> Iterator[Section]:
    """Yield a table and a verdict for each mode."""
    examples, truth, labels = held_out.examples, held_out.truth, manifest.labels
    for mode, new in held_out.answers.items():
        columns = {
            title: held_out.shipped[mode]
            if title == _SHIPPED and mode in held_out.shipped
            else _answers(models, examples, labels, mode)
            for title, models in rivals.items()
        } | {"new": new}
        predictions = [each.predicted for each in columns.values()]
        measures = metrics.measure_together(truth, predictions, len(labels), held_out.groups, seed)
        described = [
            figures.describe(truth, each, labels, measured)
            for each, measured in zip(columns.values(), measures, strict=True)
        ]
        if manifest.binary and len(set(truth)) == 2:
            scores = [each.positive_scores for each in columns.values()]
            judged, draws = "auc", metrics.auc_draws(truth, scores, held_out.groups, seed)
        else:
            judged, draws = "macro_f1", np.array([each.macro_f1 for each in measures])
        rows = [
            [_TITLES[name], *(f"{each[name]:.3f}" for each in described)]
            for name in _SHOWN
            if name in described[0]
        ]
        in_mode = f", in the {mode} mode" * (mode != ACCURATE)
        remarks = []
        for i, rival in enumerate(rivals):
            remarks.append(_verdict(rival, judged, Figure.from_draws(draws[-1] - draws[i])))
            f1 = Figure.from_draws(measures[-1].f1[:, -1] - measures[i].f1[:, -1])
            if manifest.binary and f1.low * f1.high > 0:
                change = "more" if f1.value > 0 else "less"
                remarks.append(f"At its threshold it flags {change} accurately: {_gain('f1', f1)}.")
        if (np.bincount(truth) >= MIN_EACH_LABEL).sum() < 2:
            remarks = [_TOO_FEW]
        title = f"On the same {len(examples):,} held-out {examples.unit}s{in_mode}"
        yield Section(title, [[["Model", *map(str.title, columns)], *rows]], remarks)


def _answers(models: Sequence[Model], examples: Examples, labels: list[str], mode: str) -> Answers:
    """Return a rival's answers, numbered by the new model's labels. Any other label is wrong."""
    given, manifest = answer(models, examples, mode=mode), models[0].manifest
    if manifest.binary:
        return given
    known = spelling.match(manifest.labels, labels)
    places = [labels.index(known[each]) if each in known else ABSTAINED for each in manifest.labels]
    return replace(given, predicted=np.array([*places, ABSTAINED])[given.predicted])


def _gain(measure: str, gain: Figure) -> str:
    return (
        f"{_TITLES[measure]} {gain.value:+.3f} (95% interval {gain.low:+.3f} to {gain.high:+.3f})"
    )


def _verdict(rival: str, measure: str, gain: Figure) -> str:
    change = _gain(measure, gain)
    if gain.low > 0:
        return f"The new model is better than the {rival} one: {change}."
    if gain.value > 0:
        verdict = f"no better than the {rival} one, as far as these data show: {change}."
    else:
        verdict = f"{'worse' if gain.high < 0 else 'no better'} than the {rival} one: {change}."
    # A shipped model has seen the training files of the public corpora.
    caveat = f"The {rival} one is flattered by any of these rows that it learned from."
    return f"The new model is {verdict} {caveat}"
