"""Fits an existing model's scores and threshold to a user's own traffic."""

import logging
from collections.abc import Sequence
from typing import Any

import numpy as np

from tamiz.errors import InputError
from tamiz.formats.fields import list_names
from tamiz.models.model import Model
from tamiz.settings import ACCURATE, FAST
from tamiz.training import figures, splits
from tamiz.training.answers import answer
from tamiz.training.calibration import Platt, fit_platt_for, raw_scores
from tamiz.training.candidates import Candidate, read_truth, warn_if_seen
from tamiz.training.decisions import Rule
from tamiz.training.examples import Examples
from tamiz.training.fitting import calibration_record, source
from tamiz.training.metrics import Codes, auc
from tamiz.training.plans import MIN_EACH_LABEL

logger = logging.getLogger(__name__)


def in_main_language(candidate: Candidate, examples: Examples) -> tuple[Model, Examples]:
    """Return the candidate's model that would answer most of the examples, and those examples."""
    warn_if_seen(candidate, examples)
    answers = answer(candidate.models, examples, mode=FAST)
    model = max(candidate.models, key=lambda model: int(answers.read_by(model).sum()))
    own, language = answers.read_by(model), model.manifest.language
    if not own.any():
        raise InputError(f"None of the {examples.unit}s is in the model's language, {language}.")
    if not own.all():
        logger.warning(
            f"Skipped {(~own).sum():,} of {len(own):,} {examples.unit}s: they are not in this "
            f"model's language, {language}. Each language's model is calibrated on its own."
        )
    return model, examples.select(own)


def calibrate(
    model: Model,
    examples: Examples,
    *,
    false_alarms: float | None = None,
    positive: Sequence[str] = (),
    group: str | None = None,
    mode: str = ACCURATE,
    seed: int = 0,
) -> Model:
    """Return the same model with new scores and threshold. What it ranks higher, it still does.

    With hardly any positive examples, a false-alarm rate still sets the threshold alone.
    Of a two-stage model, only the form that answers in ``mode`` changes.
    """
    whole, model, scalings = model, model.in_mode(mode), []
    is_whole = model is whole
    manifest = model.manifest
    truth, labels = read_truth(examples, manifest, positive)
    if labels != manifest.labels:
        strangers = list_names(labels[len(manifest.labels) :])
        raise InputError(f"{manifest.name!r} never gives {strangers}. Train a model that does.")
    if false_alarms is not None and not manifest.binary:
        raise InputError(f"--false-alarms is for a flag, and {manifest.name!r} gives a label.")
    changes: dict[str, Any] = {"data": [*manifest.data, source(examples)]}
    record = dict(manifest.calibration or {})
    wording = splits.wordings(examples)
    different = splits.count_different(truth, wording)
    if false_alarms is not None and different[0] < min(MIN_EACH_LABEL, (truth == 0).sum()):
        raise InputError(
            f"The negative examples are copies of the same {different[0]}: no false-alarm rate "
            "can be set from those. If the text is in another field, name it with --text-field."
        )
    if (different >= MIN_EACH_LABEL).sum() >= 2:
        scalings.append(_fit_scaling(model, examples, truth))
        model = scalings[0].apply_to(model)
        record = calibration_record(examples.table.name, truth, labels, manifest.binary)
    elif false_alarms is None:
        raise InputError(
            f"Too few rows to calibrate on: {examples.describe()}, of which {wording.max() + 1:,} "
            f"are different. It takes two classes with {MIN_EACH_LABEL} different ones each at "
            "the least. Negative ones alone can set --false-alarms."
        )
    else:
        logger.warning("Too few different examples to fit the scores: only the threshold moves.")
    answers = answer([model], examples, mode=mode)
    groups = examples.groups(group)
    groups = wording if groups is None else groups
    if manifest.binary:
        rule, own = Rule(manifest.unit, false_alarms), np.ones(len(truth), bool)
        changes["threshold"], answers = rule.decide(truth, answers, own, groups, seed)
        record = record and record | {"threshold": str(rule)}
    found = figures.for_manifest(truth, answers, labels, groups, seed)
    model = model.revised(calibration=record or None, figures=found, **changes)
    if is_whole:
        return model
    return whole.with_fast_form(model, *scalings).with_manifest(data=model.manifest.data)


def _fit_scaling(model: Model, examples: Examples, truth: Codes) -> Platt:
    scores = raw_scores(model, examples.samples)
    if model.manifest.binary and auc(truth, scores[:, -1]) < 0.5:
        raise InputError(
            "The model scores the negative examples above the positive ones, and no calibration "
            "mends that. If the labels are the other way round, say so with --positive."
        )
    return fit_platt_for(model, truth, scores)
