"""Plots as SVG text, for a page or a file of its own. ``plots.jinja`` draws them."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from jinja2 import Environment, PackageLoader, StrictUndefined

from tamiz.training.metrics import Codes, Curve, Reliability

TEMPLATES = Environment(
    loader=PackageLoader(__package__, "."),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_MOST_POINTS = 400


def reliability_plot(
    series: Mapping[str, Reliability], title: str = "Calibration", outcome: str = "positive"
) -> str:
    """Plot the share of positives against the score. Larger dots stand for more rows."""
    drawn = []
    for name, bins in series.items():
        radii = 2.5 + 6 * np.sqrt(bins.counts / bins.counts.sum())
        dots = [
            (x, y, radius, f"{count:,} scored about {x:.2f}: {y:.0%} are {outcome}")
            for x, y, count, radius in zip(*bins, radii, strict=True)
        ]
        drawn.append((f"{name} (error {bins.error:.3f})", [dot[:2] for dot in dots], dots))
    return _draw("chart", title, "Score", f"Share that is {outcome}", drawn, diagonal=True)


def precision_recall_plot(
    series: Mapping[str, Curve], points: Mapping[str, tuple[float, float]]
) -> str:
    """Plot precision against recall, with a dot at the recall and precision that each serves."""
    drawn = []
    for name, curve in series.items():
        shown = np.unique((curve.recall * _MOST_POINTS).round(), return_index=True)[1]
        dots = [(*points[name], 5, "At its threshold")] if name in points else []
        drawn.append((name, np.column_stack([curve.recall, curve.precision])[shown], dots))
    return _draw("chart", "Precision and recall", "Recall", "Precision", drawn)


def confusion_plot(matrix: Codes, labels: Sequence[str], title: str = "Confusion") -> str:
    """Draw ``metrics.confusion`` as a heat map."""
    answers = [*labels, "no answer"] if matrix[:, -1].any() else labels
    rows = matrix[:, : len(answers)].tolist()
    return _draw("heat_map", title, answers, rows, digits=len(f"{matrix.max():,}"))


def _draw(macro: str, *arguments: Any, **options: Any) -> str:
    return str(getattr(TEMPLATES.get_template("plots.jinja").module, macro)(*arguments, **options))
