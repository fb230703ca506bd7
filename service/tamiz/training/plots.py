"""Plots as SVG text, which can stand in a page or in a file of its own."""

from collections.abc import Iterable, Mapping, Sequence
from html import escape
from itertools import cycle

import numpy as np

from tamiz.training.metrics import Codes, Curve, Reliability

# Okabe and Ito's colours, which the colour-blind can tell apart.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")
_INK, _GRID = "#24292f", "#e3e6ea"
_LEFT, _TOP, _SIDE = 56, 36, 280
_LINE, _LETTER = 18, 7
_MOST_POINTS = 400
_LONGEST_LABEL = 24


def reliability_plot(
    series: Mapping[str, Reliability], title: str = "Calibration", outcome: str = "positive"
) -> str:
    """Plot the share of positives against the score. Larger dots stand for more rows."""
    parts = [_line([0, 1], [0, 1], "#8c959f", 'stroke-dasharray="4 4"')]
    for bins, colour in zip(series.values(), cycle(COLOURS)):
        parts.append(_line(bins.scores, bins.observed, colour))
        for score, share, count in zip(*bins, strict=True):
            radius = 2.5 + 6 * np.sqrt(count / bins.counts.sum())
            note = f"{count:,} scored about {score:.2f}: {share:.0%} are {outcome}"
            parts.append(_dot(score, share, radius, colour, note))
    legend = [f"{name} (error {bins.error:.3f})" for name, bins in series.items()]
    return _chart(title, "Score", f"Share that is {outcome}", parts, legend)


def precision_recall_plot(
    series: Mapping[str, Curve],
    points: Mapping[str, tuple[float, float]] | None = None,
    title: str = "Precision and recall",
) -> str:
    """Plot precision against recall, with a dot at the recall and precision that each serves."""
    parts = []
    for (name, curve), colour in zip(series.items(), cycle(COLOURS)):
        shown = np.unique((curve.recall * _MOST_POINTS).round(), return_index=True)[1]
        parts.append(_line(curve.recall[shown], curve.precision[shown], colour))
        if points and name in points:
            parts.append(_dot(*points[name], 5, colour, "At its threshold"))
    return _chart(title, "Recall", "Precision", parts, list(series))


def confusion_plot(matrix: Codes, labels: Sequence[str], title: str = "Confusion") -> str:
    """Draw ``metrics.confusion`` as a heat map, shaded by the share of each true class."""
    answers = [*labels, "no answer"] if matrix[:, -1].any() else list(labels)
    answers = [_shortened(label) for label in answers]
    cell = max(_LETTER * len(f"{matrix.max():,}") + 12, min(84, 300 // len(answers)), 36)
    longest = _LETTER * max(map(len, answers))
    slanted = longest > cell
    left, top = longest + 40, _TOP + 34 + (int(0.7 * longest) if slanted else 0)
    middle = top + cell * len(labels) / 2
    parts = [
        _text(left + cell * len(answers) / 2, _TOP + 6, "Answer"),
        _text(16, middle, "Truth", f'transform="rotate(-90 16 {middle})"'),
    ]
    for column, label in enumerate(answers):
        x, y = left + cell * (column + 0.5), top - 8
        turned = f'text-anchor="start" transform="rotate(-45 {x} {y})"'
        parts.append(_text(x, y, label, turned if slanted else ""))
    for row, counts in enumerate(matrix[:, : len(answers)].tolist()):
        y = top + cell * row
        parts.append(_text(left - 8, y + cell / 2 + 4, answers[row], 'text-anchor="end"'))
        for column, count in enumerate(counts):
            x, share = left + cell * column, count / max(sum(counts), 1)
            colour = COLOURS[0] if row == column else COLOURS[1]
            parts.append(
                f'<rect x="{x}" y="{y}" width="{cell}" height="{cell}" fill="{colour}" '
                f'fill-opacity="{share:.3f}" stroke="{_GRID}"><title>{share:.1%}</title></rect>'
            )
            ink = 'fill="#fff"' if share > 0.7 else ""
            parts.append(_text(x + cell / 2, y + cell / 2 + 4, f"{count:,}", ink))
    width = left + cell * len(answers) + (int(0.7 * longest) if slanted else 16)
    return _svg(width, top + cell * len(labels) + 16, title, parts)


def _chart(title: str, across: str, up: str, parts: list[str], legend: Sequence[str]) -> str:
    """Frame some marks in a square whose axes run from 0 to 1."""
    bottom, middle = _TOP + _SIDE, _TOP + _SIDE / 2
    frame = [
        _text(_x(0.5), bottom + 36, across),
        _text(16, middle, up, f'transform="rotate(-90 16 {middle})"'),
    ]
    for tick in np.linspace(0, 1, 6):
        frame += [
            _line([tick, tick], [0, 1], _GRID, 'stroke-width="1"'),
            _line([0, 1], [tick, tick], _GRID, 'stroke-width="1"'),
            _text(_x(tick), bottom + 17, f"{tick:.1f}"),
            _text(_LEFT - 8, _y(tick) + 4, f"{tick:.1f}", 'text-anchor="end"'),
        ]
    for row, (name, colour) in enumerate(zip(legend, cycle(COLOURS))):
        y = bottom + 60 + row * _LINE
        frame += [
            f'<rect x="{_LEFT}" y="{y - 10}" width="11" height="11" fill="{colour}"/>',
            _text(_LEFT + 18, y, name, 'text-anchor="start"'),
        ]
    width = _LEFT + 20 + max([_SIDE, *(_LETTER * len(name) for name in legend)])
    return _svg(width, bottom + 54 + len(legend) * _LINE, title, frame + parts)


def _svg(width: int, height: int, title: str, parts: Iterable[str]) -> str:
    width = max(width, (_LETTER + 1) * len(title) + 16)
    heading = _text(width / 2, 20, title, 'font-size="14" font-weight="600"')
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
            f'viewBox="0 0 {width} {height}" role="img" aria-label="{escape(title)}" '
            'font-family="system-ui, sans-serif" font-size="12" text-anchor="middle" '
            f'fill="{_INK}" stroke-width="2">',
            '<rect width="100%" height="100%" fill="#fff"/>',
            heading,
            *parts,
            "</svg>\n",
        ]
    )


def _text(x: float, y: float, text: str, attributes: str = "") -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" {attributes}>{escape(text)}</text>'


def _line(xs: Iterable[float], ys: Iterable[float], colour: str, attributes: str = "") -> str:
    points = " ".join(f"{_x(x):.1f},{_y(y):.1f}" for x, y in zip(xs, ys, strict=True))
    return f'<polyline points="{points}" fill="none" stroke="{colour}" {attributes}/>'


def _dot(x: float, y: float, radius: float, colour: str, note: str) -> str:
    return (
        f'<circle cx="{_x(x):.1f}" cy="{_y(y):.1f}" r="{radius:.1f}" fill="{colour}" '
        f'stroke="#fff" stroke-width="1"><title>{note}</title></circle>'
    )


def _x(value: float) -> float:
    return _LEFT + _SIDE * value


def _y(value: float) -> float:
    return _TOP + _SIDE * (1 - value)


def _shortened(label: str) -> str:
    return label if len(label) <= _LONGEST_LABEL else f"{label[: _LONGEST_LABEL - 1]}…"
