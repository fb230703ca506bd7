"""Fits a recipe: on splits for its figures, calibration and threshold, then on all the data."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, cast

import numpy as np
from sklearn.base import clone

from tamiz.errors import InputError
from tamiz.models.manifest import PICKLE, Manifest
from tamiz.models.model import Model
from tamiz.settings import ACCURATE
from tamiz.training import figures, recipes, splits
from tamiz.training.answers import Answers, answer
from tamiz.training.calibration import fit_platt_for, raw_scores
from tamiz.training.decisions import Rule
from tamiz.training.examples import Examples
from tamiz.training.metrics import Codes, Floats, auc
from tamiz.training.plans import DEFAULT, SPREADER_RECIPE, TRAITS
from tamiz.training.replacement import HeldOut

logger = logging.getLogger(__name__)

FOLDS = 5
NO_SPLIT = (
    "No split leaves enough of every label to train on: there are too few different "
    "texts or groups. The model has no held-out figures, and is not calibrated."
)
# From this many examples, a fifth of them is held-out data enough.
_PLENTY = 50_000
_OWN_RECIPES = (DEFAULT, SPREADER_RECIPE, *TRAITS)
# A calibration from fewer different examples of each label, or from scores that rank no better
# than this, would do harm.
_MIN_TO_CALIBRATE, _MIN_AUC = 10, 0.55


@dataclass(frozen=True)
class Trial:
    """A model, and the examples that it did not see with its unrounded scores for them."""

    model: Model
    unseen: splits.Mask
    scores: Floats


def train(
    manifest: Manifest,
    examples: Examples,
    *,
    group: str | None = None,
    folds: int | None = None,
    seed: int = 0,
) -> tuple[Model, HeldOut | None]:
    """Fit the planned model. One fold means a single split, and none means no held-out figures.

    A paper's recipe keeps the paper's own decision rule: it is measured, but not calibrated.
    """
    trainer = Trainer(manifest, examples, group=group, seed=seed)
    check_varied(examples, trainer.wording)
    is_own = manifest.recipe in _OWN_RECIPES
    if folds is None:
        folds = FOLDS if is_own and len(examples) < _PLENTY else 1
    trials = trainer.try_out(folds)
    logger.info(f"Fitting on all {len(examples):,} {examples.unit}s")
    model = trainer.fit()
    if not trials:
        if folds:
            logger.warning(NO_SPLIT)
        return model.revised(data=[source(examples)]), None
    calibrated = is_own or manifest.recipe.startswith("ensemble")
    return trainer.conclude(model, trials, calibrated)


def check_varied(examples: Examples, wording: Codes) -> None:
    if wording.max() == 0:
        raise InputError(
            f"All the {examples.unit}s have the same words, so there is nothing to learn "
            "from. If the text is in another field, name it with --text-field."
        )


def split_progress(number: int, folds: int, kept: splits.Mask, test: splits.Mask) -> str:
    return f"Split {number} of {folds}: fitting on {kept.sum():,}, testing on {test.sum():,}"


def source(examples: Examples) -> dict[str, Any]:
    """Return a manifest's entry for a user's data."""
    return {"name": examples.table.name, "rows": len(examples), "texts": examples.fingerprint}


def calibration_record(data: str, truth: Codes, labels: list[str], binary: bool) -> dict[str, Any]:
    """Return what a manifest says of the data that its scores are fitted to."""
    shares = (np.bincount(truth, minlength=len(labels)) / len(truth)).round(4).tolist()
    base_rate = shares[-1] if binary else dict(zip(labels, shares, strict=True))
    return {"data": data, "rows": len(truth), "base_rate": base_rate}


class Trainer:
    """Fits the recipe that a manifest names, for a user's model and a shipped one alike.

    ``params`` go to the recipe's last step, and so do the examples' ``weights``.
    """

    def __init__(
        self,
        manifest: Manifest,
        examples: Examples,
        *,
        params: Mapping[str, Any] | None = None,
        weights: Sequence[float] | None = None,
        group: str | None = None,
        seed: int = 0,
    ) -> None:
        self.manifest, self.examples, self.weights = manifest, examples, weights
        self.group, self.seed = group, seed
        unit = cast(recipes.Unit, manifest.unit)
        self.recipe = recipes.build(
            manifest.recipe, unit=unit, language=manifest.language, seed=seed
        )
        self.recipe[-1].set_params(**params or {})
        places = {label: place for place, label in enumerate(manifest.labels)}
        self.truth = np.array([places.get(label, -1) for label in examples.labels])
        if (self.truth < 0).any():
            raise InputError(
                f"The {manifest.recipe} recipe knows only the labels {', '.join(places)}. "
                "For others, use --recipe default."
            )

    @cached_property
    def wording(self) -> Codes:
        return splits.wordings(self.examples)

    @cached_property
    def groups(self) -> Codes:
        groups = self.examples.groups(self.group)
        return self.wording if groups is None else groups

    def fit(self, chosen: splits.Mask | None = None) -> Model:
        """Fit to all the examples or the chosen ones. ``revised`` gives the model a version."""
        chosen = np.ones(len(self.examples), bool) if chosen is None else chosen
        manifest, part, pipeline = self.manifest, self.examples.select(chosen), clone(self.recipe)
        # Classes come out sorted, and a flag's labels need not be.
        targets = self.truth[chosen] if manifest.binary else part.labels
        extra = {}
        if self.weights is not None:
            extra[f"{pipeline.steps[-1][0]}__sample_weight"] = np.asarray(self.weights)[chosen]
        try:
            pipeline.fit(part.samples, targets, **extra)
        except InputError:
            raise
        except ValueError as error:
            raise InputError(
                f"The {manifest.recipe} recipe can't learn from these data: {error}"
            ) from error
        return Model.from_pipeline(pipeline, replace(manifest, version="unfinished"))

    def try_out(self, folds: int) -> list[Trial]:
        trials: list[Trial] = []
        count = folds if folds > 1 else FOLDS
        for kept, test in splits.held_out(self.truth, self.groups, self.wording, count, self.seed):
            if len(trials) == folds:
                break
            if not np.isin(self.truth, self.truth[kept]).all() and not self._knows_labels(kept):
                continue
            logger.info(split_progress(len(trials) + 1, folds, kept, test))
            try:
                model = self.fit(kept)
            except InputError:  # a part can be too little; if the whole is too, its fit says why
                continue
            scores = raw_scores(model, self.examples.select(test).samples)
            trials.append(Trial(model, test, scores))
        return trials

    def _knows_labels(self, kept: splits.Mask) -> bool:
        return self.manifest.recipe in TRAITS and bool(kept.any())

    def conclude(self, model: Model, trials: list[Trial], calibrate: bool) -> tuple[Model, HeldOut]:
        """Calibrate the model by the trials, and write their figures into its manifest."""
        rows = np.concatenate([np.flatnonzero(trial.unseen) for trial in trials])
        scores = np.concatenate([trial.scores for trial in trials])
        truth, groups, manifest = self.truth[rows], self.groups[rows], self.manifest
        changes: dict[str, Any] = {}
        models = [trial.model for trial in trials]
        if calibrate := calibrate and self._can_calibrate(rows, scores):
            # Our author classifiers have calibrated themselves, for short timelines too.
            if manifest.unit == "tweet" or model.manifest.loader == PICKLE:
                scaling = fit_platt_for(model, truth, scores)
                model, *models = map(scaling.apply_to, [model, *models])
            data = f"{self.examples.table.name}, held out"
            changes["calibration"] = calibration_record(
                data, truth, manifest.labels, manifest.binary
            )
        answers = Answers.join(
            [
                answer([each], self.examples.select(trial.unseen))
                for each, trial in zip(models, trials, strict=True)
            ]
        )
        if calibrate and manifest.binary:
            rule, own = Rule(manifest.unit), answers.read_by(model)
            changes["threshold"], answers = rule.decide(truth, answers, own, groups, self.seed)
            changes["calibration"]["threshold"] = str(rule)
        found = figures.for_manifest(truth, answers, manifest.labels, groups, self.seed)
        held_out = HeldOut(self.examples.take(rows), truth, groups, {ACCURATE: answers})
        return model.revised(data=[source(self.examples)], figures=found, **changes), held_out

    def _can_calibrate(self, rows: Codes, scores: Floats) -> bool:
        truth = self.truth[rows]
        if (splits.count_different(truth, self.wording[rows]) >= _MIN_TO_CALIBRATE).sum() < 2:
            logger.warning(f"Too few different {self.manifest.unit}s to calibrate the scores on.")
            return False
        if len(self.manifest.labels) == 2 and auc(truth, scores[:, -1]) < _MIN_AUC:
            logger.warning(
                f"On {self.manifest.unit}s that it has not seen, the model does no better than "
                "chance. Check the labels, or add data. Its scores are not calibrated."
            )
            return False
        return True
