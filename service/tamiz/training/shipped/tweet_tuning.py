"""Calibrates each tweet model in both modes, and sets its thresholds, on the development set."""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tamiz.models.predictor import Floats
from tamiz.models.tweet.two_stage import TwoStagePredictor
from tamiz.models.tweet.two_stage_classifier import fit_stage_weights
from tamiz.text import Tokens
from tamiz.training.calibration import best_f1_threshold, false_alarm_threshold, fit_platt
from tamiz.training.shipped.tweet_data import LANGUAGES, Mask, TweetData
from tamiz.training.shipped.tweet_stages import Stages


class Sample(NamedTuple):
    name: str
    truth: NDArray[np.bool_]
    scores: Floats


class Tuning(NamedTuple):
    threshold: float
    sample: Sample


@dataclass(frozen=True)
class Development:
    """Held-out rows, with their tokens and the encoder's log-odds."""

    data: TweetData
    tokens: Tokens
    encoded: Floats
    ordinary: Mask


def development(
    data: TweetData, tokens: Tokens, stages: Stages, config: dict[str, Any]
) -> Development:
    """Encode the held-out rows that tuning reads: it takes only some of the ordinary tweets."""
    ordinary = np.zeros(len(data.texts), bool)
    for source in config["ordinary"]:
        rows = np.flatnonzero(data.held_out & (data.sources == source))
        ordinary[np.random.default_rng(0).permutation(rows)[: config["ordinary_sample"]]] = True
    heads = {
        head
        for name, attribute in config["attributes"].items()
        for language in LANGUAGES
        for head in attribute[language]["calibration"]
    }
    labelled = ~np.isnan([data.label(head) for head in heads]).all(axis=0)
    chosen = ordinary | (data.held_out & labelled)
    own = tokens.select(chosen)
    encoded = stages.encoder.encode(own, np.ones(len(own), bool)).log_odds
    return Development(data.select(chosen), own, encoded, ordinary[chosen])


def tune(
    stages: Stages, held_out: Development, name: str, language: str, config: dict[str, Any]
) -> tuple[TwoStagePredictor, Tuning, Tuning]:
    """Return a calibrated model, with its tuning in the accurate mode and in the fast one."""
    key, data, settings = f"{name}-{language}", held_out.data, config["attributes"][name][language]
    own = data.languages == LANGUAGES.index(language)
    labels = np.ma.masked_invalid([data.label(head) for head in settings["calibration"]])
    targets = labels.astype(float).mean(axis=0).filled(np.nan)
    known = own & ~np.isnan(targets)
    clear = known & (targets != 0.5)
    # The weights give every attribute the same base rate, so that their scores can be compared.
    rate, wanted = (targets[clear] > 0.5).mean(), config["base_rate"]
    for_negatives = rate * (1 - wanted) / (wanted * (1 - rate))
    row_weights = np.where(targets > 0.5, 1.0, np.where(clear, for_negatives, for_negatives**0.5))
    drawn = clear & (
        np.random.default_rng(0).random(len(own)) < row_weights / max(1, for_negatives)
    )
    harmless = own & held_out.ordinary & ~(data.label(name) == 1)

    def tuning(scores: Floats) -> Tuning:
        sample = Sample("development texts", targets[drawn] > 0.5, scores[drawn])
        if "false_alarms" in settings:
            threshold = false_alarm_threshold(scores[harmless], settings["false_alarms"])
        else:
            threshold = best_f1_threshold(sample.truth, sample.scores)
        return Tuning(math.ceil(round(100 * threshold, 6)) / 100, sample)

    raw = stages.passages[key].predict(held_out.tokens)[:, 0]
    platt = fit_platt(targets[clear] > 0.5, raw[clear], row_weights[clear])
    fast, column = platt.apply(raw), stages.encoder.columns.index(key)
    second = held_out.encoded[known, column]
    weights = fit_stage_weights(fast[known], second, targets[known], row_weights[known])
    predictor = TwoStagePredictor(stages.passages[key].rescaled(*platt), column, weights)
    return predictor, tuning(predictor.combine(fast, held_out.encoded)), tuning(fast)
