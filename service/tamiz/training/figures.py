"""One model's figures on some data, as plain values for JSON and for manifests."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from tamiz.limits import PLACES
from tamiz.training import metrics
from tamiz.training.answers import Answers
from tamiz.training.metrics import Codes, Figure, Floats, Measures

Figures = dict[str, Any]

TITLES = {
    "f1": "F1",
    "precision": "Precision",
    "recall": "Recall",
    "macro_f1": "Macro-F1",
    "accuracy": "Accuracy",
    "false_alarms": "False alarms",
    "abstained": "Abstained",
}


def headline(measures: Measures) -> dict[str, Floats]:
    """Return the papers' measures. Where there are two labels, the positive one's come first."""
    draws = {"macro_f1": measures.macro_f1, "accuracy": measures.accuracy}
    if measures.hits.shape[1] > 2:
        return draws
    positive = {"f1": measures.f1, "precision": measures.precision, "recall": measures.recall}
    return {name: each[:, 1] for name, each in positive.items()} | draws


def flattened(**found: Figure | Floats) -> Figures:
    """Take figures or their draws. Give each value by its name, and ``intervals`` beside them."""
    figures = {k: v if isinstance(v, Figure) else Figure.from_draws(v) for k, v in found.items()}
    intervals = {name: [figure.low, figure.high] for name, figure in figures.items()}
    return {name: figure.value for name, figure in figures.items()} | {"intervals": intervals}


def with_intervals(figures: Figures) -> dict[str, Figure]:
    """Undo ``flattened``."""
    return {name: Figure(figures[name], *ends) for name, ends in figures["intervals"].items()}


def describe(truth: Codes, answers: Answers, labels: Sequence[str], measures: Measures) -> Figures:
    matrix = metrics.confusion(truth, answers.predicted, len(labels))
    support, abstained = matrix.sum(axis=1), int(matrix[:, -1].sum())
    rates, more = {}, {}
    if len(labels) == 2 and support[0]:
        rates["false_alarms"] = metrics.rate(matrix[0, 1], support[0])
    if len(labels) == 2 and support.all():
        more["auc"] = metrics.auc(truth, answers.positive_scores)
    if abstained < len(truth):
        more["accuracy_when_answered"] = matrix.trace() / (len(truth) - abstained)
        more["calibration_error"] = reliability(truth, answers, len(labels) == 2).error
    per_class = {
        label: {
            **flattened(f1=measures.f1[:, i]),
            "precision": _rounded(measures.precision[0, i]),
            "recall": _rounded(measures.recall[0, i]),
            "n": int(support[i]),
        }
        for i, label in enumerate(labels)
    }
    return {
        **flattened(**headline(measures), **rates),
        **{name: _rounded(value) for name, value in more.items()},
        "n": len(truth),
        "abstained": abstained,
        "reasons": dict(Counter(filter(None, answers.reasons)).most_common()),
        "baseline": _baseline(support),
        "labels": list(labels),
        "per_class": per_class,
        "confusion": matrix.tolist(),
    }


def reliability(truth: Codes, answers: Answers, is_flag: bool) -> metrics.Reliability:
    """Bin the positive label's scores or, of several labels, those of the label given."""
    if is_flag:
        return metrics.reliability(truth, answers.positive_scores)
    return metrics.reliability(truth == answers.predicted, answers.given_scores)


def _baseline(support: Codes) -> dict[str, float]:
    """Return what one answer for all would get: the positive one for F1, else the commonest."""
    f1 = 2 * support / (support + support.sum())
    found = {
        "macro_f1": f1.max() / np.count_nonzero(support),
        "accuracy": support.max() / support.sum(),
    }
    found = {"f1": f1[1]} | found if len(support) == 2 else found
    return {name: _rounded(value) for name, value in found.items()}


def for_manifest(
    truth: Codes, answers: Answers, labels: Sequence[str], groups: Codes, seed: int
) -> Figures:
    """Return the main figures, each with its interval, sample size and baseline."""
    measures = metrics.measure(truth, answers.predicted, len(labels), groups, seed)
    figures = describe(truth, answers, labels, measures)
    shown = with_intervals(figures) | {"abstained": metrics.rate(figures["abstained"], len(truth))}
    sizes = {"false_alarms": int((truth == 0).sum()), "recall": int((truth == 1).sum())}
    return {
        name: {"value": value, "interval": interval, "n": sizes.get(name, len(truth))}
        | ({"baseline": figures["baseline"][name]} if name in figures["baseline"] else {})
        for name, (value, *interval) in shown.items()
    }


def _rounded(value: float) -> float:
    return round(float(value), PLACES)
