"""Builds on a shipped tweet model: its correction, and each mode's calibration and threshold."""

import logging
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

import numpy as np
from scipy.special import expit
from sklearn.pipeline import Pipeline

from tamiz.limits import PLACES
from tamiz.models.manifest import Manifest
from tamiz.models.model import Model
from tamiz.models.tweet.adapted import AdaptedPredictor
from tamiz.models.tweet.adapted_classifier import AdaptedClassifier
from tamiz.models.tweet.correction import LabelledTexts
from tamiz.models.tweet.two_stage import TwoStagePredictor
from tamiz.settings import ACCURATE, FAST, MODES
from tamiz.training import figures, fitting, splits
from tamiz.training.answers import Answers, shipped
from tamiz.training.calibration import Platt, expected_f1_threshold, fit_platt, log_odds
from tamiz.training.examples import Examples
from tamiz.training.metrics import Codes, Floats, auc
from tamiz.training.replacement import HeldOut

logger = logging.getLogger(__name__)

# Labels speak for ordinary traffic if this share of them is negative, unflagged and not suspect.
_ORDINARY_SHARE = 0.2
# With fewer examples of either label, the slope stays and the threshold moves part of the way.
_ENOUGH = 20
_MIN_AUC = 0.55
# The log-odds at the top of a queue may fall far while the rest stay: the threshold follows less.
_LARGEST_FALL = 1.0


@dataclass(frozen=True)
class Tuning:
    """One mode's calibration, and its threshold with the rule that chose it."""

    scaling: Platt
    threshold: float
    rule: str


def train(
    manifest: Manifest,
    examples: Examples,
    *,
    group: str | None = None,
    folds: int | None = None,
    seed: int = 0,
) -> tuple[Model, HeldOut | None]:
    """Correct the shipped model of the manifest's name and language. Each text is encoded once."""
    wording, groups = splits.wordings(examples), examples.groups(group)
    fitting.check_varied(examples, wording)
    original = AdaptedClassifier(manifest.key).original(shipped().models)
    encoded = original.pipeline[:-1].transform(examples.samples)
    truth = np.array([manifest.labels.index(label) for label in examples.labels])
    texts = LabelledTexts(encoded.tokens, np.asarray(encoded), truth, np.ones(len(truth)))
    groups = wording if groups is None else groups
    return Adapter(manifest, examples, original, texts, groups, wording, seed).train(folds)


@dataclass(frozen=True)
class Adapter:
    """``texts`` are the ``examples`` as the ``original`` model reads them."""

    manifest: Manifest
    examples: Examples
    original: Model
    texts: LabelledTexts
    groups: Codes
    wording: Codes
    seed: int

    def train(self, folds: int | None) -> tuple[Model, HeldOut | None]:
        original = self.original.predictor_as(TwoStagePredictor)
        before, truth = scores_by_mode(original, self.texts), self.texts.targets
        is_sample = self._is_sample(before[ACCURATE])
        if np.bincount(truth).min() >= _ENOUGH and auc(truth, before[ACCURATE]) < 1 - _MIN_AUC:
            logger.warning(
                "The shipped model scores the negative examples above the positive ones. If the "
                "labels are the other way round, use --positive; for another task, --from-scratch."
            )
        unseen = self._try_out(fitting.FOLDS if folds is None else folds)
        logger.info(f"Fitting on all {len(truth):,} tweets")
        predictor = self._fit(self.texts)
        rows = np.flatnonzero(~np.isnan(unseen[ACCURATE]))
        if folds != 0 and not len(rows):
            logger.warning(fitting.NO_SPLIT)
        scores, tuned_on = unseen, rows
        if not len(rows):
            scores, tuned_on = scores_by_mode(predictor, self.texts), np.arange(len(truth))
        changes, tunings, new, old = {}, {}, {}, {}
        for mode in MODES:
            threshold = self._threshold(mode)
            tunings[mode] = tuning = tune(
                truth[tuned_on], scores[mode][tuned_on], before[mode][tuned_on], threshold,
                is_sample=is_sample, held_out=bool(len(rows)),
            )  # fmt: skip
            new[mode] = self._answers(tuning.scaling.apply(scores[mode][rows]), tuning.threshold)
            old[mode] = self._answers(before[mode][rows], threshold)
            changes[mode] = self._record(tuning, rows, new[mode], is_sample)
        accurate, fast = (
            tunings[mode].scaling.apply_to(self._model(predictor, mode)).revised(**changes[mode])
            for mode in (ACCURATE, FAST)
        )
        held_out = HeldOut(self.examples.take(rows), truth[rows], self.groups[rows], new, old)
        return accurate.with_fast_form(fast, tunings[FAST].scaling), held_out if len(rows) else None

    def _threshold(self, mode: str) -> float:
        return self.original.in_mode(mode).manifest.threshold or 0.0

    def _is_sample(self, scores: Floats) -> bool:
        """Tell whether the labels cover ordinary traffic, and not just a review queue."""
        ordinary = np.isnan(self.texts.encoded[:, 0]) & (scores < self._threshold(ACCURATE))
        if (ordinary & (self.texts.targets == 0)).mean() >= _ORDINARY_SHARE:
            return True
        logger.warning(
            "Few of these tweets are ordinary ones, as in a review queue, so the scores and the "
            "threshold are kept from flagging more of the rest. To fit those to all your traffic, "
            "add labels drawn at random."
        )
        return False

    def _fit(self, texts: LabelledTexts) -> AdaptedPredictor:
        return AdaptedClassifier(self.manifest.key).correct(shipped().models, texts)

    def _try_out(self, folds: int) -> dict[str, Floats]:
        """Return each mode's scores from models that had not seen the text, or else NaN."""
        truth, count = self.texts.targets, folds if folds > 1 else fitting.FOLDS
        unseen = {mode: np.full(len(truth), np.nan) for mode in MODES}
        every = splits.held_out(truth, self.groups, self.wording, count, self.seed)
        usable = ((kept, test) for kept, test in every if len(set(truth[kept])) == 2)
        for number, (kept, test) in enumerate(islice(usable, folds), 1):
            logger.info(fitting.split_progress(number, folds, kept, test))
            predictor = self._fit(self.texts.select(kept))
            for mode, scores in scores_by_mode(predictor, self.texts.select(test)).items():
                unseen[mode][test] = scores
        return unseen

    def _answers(self, scores: Floats, threshold: float) -> Answers:
        scores, nothing = scores.round(PLACES), np.full(len(scores), None)
        flags, both = (scores >= threshold).astype(np.int64), np.column_stack([1 - scores, scores])
        return Answers(flags, both, nothing, np.full_like(nothing, self.manifest.language), nothing)

    def _record(
        self, tuning: Tuning, rows: Codes, answers: Answers, is_sample: bool
    ) -> dict[str, Any]:
        """Return what a mode's manifest says of its data, threshold and held-out ``rows``."""
        data = [fitting.source(self.examples), *self.original.manifest.data]
        changes: dict[str, Any] = {"data": data, "threshold": tuning.threshold}
        if len(rows):
            truth, labels = self.texts.targets[rows], self.manifest.labels
            name = f"{self.examples.table.name}, held out"
            name += "" if is_sample else ", and no higher on average than the shipped scores"
            record = fitting.calibration_record(name, truth, labels, binary=True)
            changes["calibration"] = record | {"threshold": tuning.rule}
            groups = self.groups[rows]
            changes["figures"] = figures.for_manifest(truth, answers, labels, groups, self.seed)
        return changes

    def _model(self, predictor: AdaptedPredictor, mode: str) -> Model:
        """Put the predictor after the steps of the original, so that it keeps their files."""
        normalise, encode, _ = self.original.pipeline.steps
        steps = [normalise] if mode == FAST else [normalise, encode]
        classifier = AdaptedClassifier(self.manifest.key)
        classifier.adopt(predictor.first_stage() if mode == FAST else predictor, [0, 1])
        unfinished = replace(self.manifest, version="unfinished")
        return Model.from_pipeline(Pipeline([*steps, ("classify", classifier)]), unfinished)


def scores_by_mode(predictor: TwoStagePredictor, texts: LabelledTexts) -> dict[str, Floats]:
    fast = predictor.first_stage().predict(texts.tokens)[:, 0]
    if isinstance(predictor, AdaptedPredictor):
        return {ACCURATE: predictor.predict(texts.tokens, texts.encoded), FAST: fast}
    return {ACCURATE: predictor.combine(fast, texts.encoded), FAST: fast}


def tune(
    truth: Codes,
    scores: Floats,
    shipped_scores: Floats,
    shipped_threshold: float,
    *,
    is_sample: bool,
    held_out: bool,
) -> Tuning:
    """Calibrate one mode's scores, and choose its threshold, as far as the labels allow.

    Labels from a queue tell which flags are wrong, and nothing of what lies below them. The best
    F1 on those alone would be to flag everything.
    """
    rise = round(float(np.mean(log_odds(scores) - log_odds(shipped_scores))), 6)
    trust = min(np.bincount(truth, minlength=2).min() / _ENOUGH, 1)
    if not is_sample:
        scaling = Platt(1.0, -max(rise, 0.0))
    elif held_out and trust == 1 and auc(truth, scores) >= _MIN_AUC:
        scaling = fit_platt(truth, scores)
    else:
        scaling = Platt(1.0, 0.0)
    best, rule = expected_f1_threshold(scaling.apply(scores)), "best expected F1"
    # The shipped threshold, moved as far as the scores have moved on average.
    moved = Platt(1.0, rise if is_sample else max(rise, -_LARGEST_FALL))
    kept = float(scaling.apply(moved.apply(shipped_threshold)))
    if not is_sample and best < kept:
        best, rule = kept, "as strict as the shipped model's"
    elif trust < 1:
        best = float(expit(trust * log_odds(best) + (1 - trust) * log_odds(kept)))
        rule = "between the best expected F1 and the shipped model's"
    return Tuning(scaling, max(round(best, PLACES), 10**-PLACES), rule)
