"""An evaluation as sections of sentences and tables, for the terminal and the report alike."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from tamiz.training.evaluation import Comparison, Evaluation
from tamiz.training.figures import TITLES, Figures, with_intervals

Rows = list[list[str]]

KEY = "In brackets: 95% intervals. An abstention counts as a wrong answer."


@dataclass(frozen=True)
class Section:
    """Each table's first row is its header."""

    title: str
    tables: list[Rows]
    remarks: list[str]

    def __str__(self) -> str:
        blocks = [self.title, *map(aligned, self.tables), "\n".join(self.remarks)]
        return "\n\n".join(filter(None, blocks))


def comparison_section(comparison: Comparison) -> Section:
    examples, labels = comparison.examples, comparison.labels
    models = [outcome.figures for outcome in comparison.outcomes]
    title = f"{examples.target}: {len(examples):,} {examples.unit}s of {examples.table.name}"
    remarks = [f"The positive label is {labels[1]!r}."] if len(labels) == 2 else []
    for model in models:
        if reasons := ", ".join(f"{why} {count:,}" for why, count in model["reasons"].items()):
            remarks.append(f"{model['model']} abstained: {reasons}.")
    if ensemble := comparison.ensemble:
        name, bound = next(iter(with_intervals(ensemble).items()))
        remarks += [
            f"A perfect ensemble, right wherever some model is, would have {TITLES[name]} {bound}.",
            f"Right by some: {ensemble['right_by_some']:,}. By all: {ensemble['right_by_all']:,}. "
            f"By none: {ensemble['right_by_none']:,}.",
        ]
    return Section(title, [_measures(models), _classes(models)], remarks)


def mean_section(means: Sequence[Figures]) -> Section:
    rows = [[" and ".join(mean["models"]), str(with_intervals(mean)["macro_f1"])] for mean in means]
    return Section("Mean over the targets", [[["Models", "Macro-F1"], *rows]], [])


def _measures(models: Sequence[Figures]) -> Rows:
    baseline = models[0]["baseline"]
    rows = [["", *(model["model"] for model in models), "One answer for all"]]

    def add(title: str, cells: Iterable[object], name: str = "") -> None:
        rows.append([title, *map(str, cells), f"{baseline[name]:.3f}" if name in baseline else ""])

    for name in models[0]["intervals"]:
        add(TITLES[name], (with_intervals(model)[name] for model in models), name)
    if len(models) > 1:
        gaps = [with_intervals(model["against_first"]).popitem() for model in models[1:]]
        add(f"{TITLES[gaps[0][0]]} less the first's", ["", *(gap for _, gap in gaps)])
    others = {"auc": "AUC", "calibration_error": "Calibration error"}
    if any(model["abstained"] for model in models):
        add("Abstained", (f"{model['abstained']:,}" for model in models))
        others = {"accuracy_when_answered": "Accuracy when answered"} | others
    for name, title in others.items():
        if any(name in model for model in models):
            add(title, (f"{model[name]:.3f}" if name in model else "" for model in models))
    if models[0]["thresholds"]:
        each = (model["thresholds"].items() for model in models)
        add("Threshold", (", ".join(f"{t:g} ({language})" for language, t in x) for x in each))
    return rows


def _classes(models: Sequence[Figures]) -> Rows:
    rows = [["F1 by label", *(model["model"] for model in models), "Examples"]]
    for label, first in models[0]["per_class"].items():
        cells = [str(with_intervals(model["per_class"][label])["f1"]) for model in models]
        rows += [[label, *cells, f"{first['n']:,}"]] if first["n"] else []
    return rows


def as_text(evaluation: Evaluation) -> str:
    sections = [comparison_section(comparison) for comparison in evaluation.comparisons]
    sections += [mean_section(evaluation.means)] if evaluation.means else []
    return "\n\n".join([*map(str, sections), KEY])


def aligned(rows: Rows) -> str:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("   ".join(map(str.ljust, row, widths)).rstrip() for row in rows)
