"""Fit the recipes, measure them, and write the tables of docs/recipes.md.

    python benchmarks/recipes.py                      # every row
    python benchmarks/recipes.py country/mxaa '*/default'
    python benchmarks/recipes.py --tables-only

The figures are kept in recipes.json, beside this file, so that one row can be redone alone.
"""

import json
import os
import re
import time
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from fnmatch import fnmatch
from functools import cache, partial
from pathlib import Path
from typing import Any

import click
import numpy as np
from sklearn.metrics import accuracy_score, f1_score, roc_auc_score
from sklearn.pipeline import Pipeline
from threadpoolctl import threadpool_limits

from tamiz.formats import read_rows
from tamiz.papers.splits import sample
from tamiz.training.recipes import Unit, build

ROOT = Path(__file__).resolve().parents[1]
RESULTS = ROOT / "benchmarks" / "recipes.json"
PAGE = ROOT / "docs" / "recipes.md"
SEED = 0
NOTABLE_GAP = 0.04


@dataclass(frozen=True)
class Task:
    # Under the corpora's folder, with {} for "train" or "test".
    path: str
    target: str
    unit: Unit
    language: str
    measure: str
    score: Callable[[Any, Any], float]
    # Each recipe, with the paper's figure for this test if it has one.
    recipes: dict[str, float | None]
    training_share: float = 1.0


TASKS = {
    "aggressiveness": Task(
        "tweets/es/mexa3t2018.{}.jsonl.gz",
        "aggressive",
        "tweet",
        "es",
        "F1",
        partial(f1_score, pos_label="1"),
        {
            "default": None,
            "bow": 0.369,
            "trigrams": 0.430,
            "nochebuena": 0.428,
            "nochebuena-plain": 0.401,
            "seal-upv": 0.402,
            "microtc": None,
            "evomsa": 0.488,
            "aragon-lopez": 0.431,
            "aragon-lopez-cnn": None,
            "aragon-lopez-cnn-static": None,
            "aragon-lopez-cnn-nonstatic": None,
            "mxaa": 0.419,
            "cgp": 0.450,
            "cgp-plain": 0.309,
            "simsom": 0.315,
            "simsom-plain": 0.336,
            "cic-gil": None,
            "ensemble": None,
        },
    ),
    "spreaders-es": Task(
        "authors/pan21/{}/es",
        "label",
        "author",
        "es",
        "Accuracy",
        accuracy_score,
        {"default": None, "bow": None, "stylistic": None, "lstm": None, "pan21-es": 0.83},
    ),
    "spreaders-en": Task(
        "authors/pan21/{}/en",
        "label",
        "author",
        "en",
        "Accuracy",
        accuracy_score,
        {"default": None, "bow": None, "stylistic": None, "lstm": None, "pan21-en": 0.58},
    ),
    "country": Task(
        "authors/country/pan17.{}.jsonl.gz",
        "country",
        "author",
        "es",
        "Macro-F1",
        partial(f1_score, average="macro"),
        dict.fromkeys(
            [
                "default",
                "bow",
                "trigrams",
                "cic-gil",
                "microtc",
                "aragon-lopez",
                "aragon-lopez-cnn",
                "mxaa",
            ]
        ),
        training_share=0.25,
    ),
}


@cache
def read(path: Path, target: str, unit: Unit) -> tuple[list[Any], list[str]]:
    rows = list(read_rows([path]))
    if unit == "tweet":
        return [row.text for row in rows], [str(row.field(target)) for row in rows]
    timelines = defaultdict(list)
    for row in rows:
        timelines[row.timeline].append(row)
    return (
        [[row.text for row in timeline] for timeline in timelines.values()],
        [str(timeline[0].field(target)) for timeline in timelines.values()],
    )


def measure(task: Task, recipe: str, corpora: Path) -> dict[str, float]:
    (X, y), (test, truth) = (
        read(corpora / task.path.format(part), task.target, task.unit) for part in ("train", "test")
    )
    rows = sample(y, task.training_share, SEED)
    model = build(recipe, unit=task.unit, language=task.language, seed=SEED)
    start = time.process_time()
    model.fit([X[row] for row in rows], [y[row] for row in rows])
    fit_seconds = time.process_time() - start
    scores, seconds = timed_scores(model, test)
    predicted = model.classes_[scores.argmax(axis=1)]
    tweets = len(test) if task.unit == "tweet" else sum(map(len, test))
    figures = {
        "figure": task.score(truth, predicted),
        "accuracy": accuracy_score(truth, predicted),
        "training_rows": len(rows),
        "test_rows": len(test),
        "fit_seconds": fit_seconds,
        "tweets_per_second": tweets / seconds,
    }
    if len(model.classes_) == 2:
        figures["auc"] = roc_auc_score(truth, scores[:, 1])
        figures["flagged"] = np.mean(predicted == model.classes_[1])
    return {name: round(float(value), 4) for name, value in figures.items()}


def timed_scores(model: Pipeline, X: list[Any]) -> tuple[Any, float]:
    """Return the scores and the CPU seconds for one pass, over at least half a second's passes."""
    model.predict_proba(X[:2])
    start, passes = time.process_time(), 0
    while True:
        scores = model.predict_proba(X)
        passes += 1
        if (seconds := time.process_time() - start) >= 0.5:
            return scores, seconds / passes


def table(name: str, task: Task, results: dict[str, dict[str, float]]) -> str:
    default = results.get(f"{name}/default")
    rows = [
        cells(recipe, task, results[f"{name}/{recipe}"], default)
        for recipe in task.recipes
        if f"{name}/{recipe}" in results
    ]
    missing = [f"`{recipe}`" for recipe in task.recipes if f"{name}/{recipe}" not in results]
    note = f"\nNot measured: {', '.join(missing)}.\n" if missing else ""
    if not rows:
        return note
    rule = ["---", *["---:"] * (len(rows[0]) - 1)]
    lines = [rows[0].keys(), rule, *(row.values() for row in rows)]
    return "".join(f"| {' | '.join(line)} |\n" for line in lines) + note


def cells(
    recipe: str, task: Task, result: dict[str, float], default: dict[str, float] | None
) -> dict[str, str]:
    figure, paper = result["figure"], task.recipes[recipe]
    row = {"Recipe": f"`{recipe}`", task.measure: f"{figure:.3f}"}
    if any(task.recipes.values()):
        row["Paper"] = row["Gap"] = ""
    if paper:
        style = "**" if round(abs(figure - paper), 3) > NOTABLE_GAP else ""
        row |= {"Paper": f"{paper:.3f}", "Gap": f"{style}{figure - paper:+.3f}{style}"}
    if default:
        row["Against default"] = "" if result is default else f"{figure - default['figure']:+.3f}"
    row["Accuracy"] = f"{result['accuracy']:.3f}"
    if "auc" in result:
        row |= {"AUC": f"{result['auc']:.3f}", "Flagged": f"{result['flagged']:.0%}"}
    speed = float(f"{result['tweets_per_second']:.2g}")
    return row | {"Tweets/s": f"{speed:,.0f}", "Fit, s": f"{result['fit_seconds']:.1f}"}


def with_tables(page: str, results: dict[str, dict[str, float]]) -> str:
    """Put each task's table between its two markers."""
    return re.sub(
        r"(<!-- table: (\S+) -->\n).*?(<!-- end -->)",
        lambda match: f"{match[1]}\n{table(match[2], TASKS[match[2]], results)}\n{match[3]}",
        page,
        flags=re.DOTALL,
    )


def saved_results() -> dict[str, dict[str, float]]:
    return dict(json.loads(RESULTS.read_text())) if RESULTS.exists() else {}


@click.command()
@click.argument("patterns", metavar="[TASK/RECIPE]...", nargs=-1)
@click.option("--corpora", type=Path, default=ROOT.parent / "shared" / "corpora")
@click.option("--tables-only", is_flag=True, help="Fit nothing: write the saved figures.")
def main(patterns: tuple[str, ...], corpora: Path, tables_only: bool) -> None:
    """Redo the rows that match the patterns, or all of them."""
    known = [f"{name}/{recipe}" for name, task in TASKS.items() for recipe in task.recipes]
    chosen: list[str] = []
    for pattern in () if tables_only else patterns or ("*",):
        matches = [row for row in known if fnmatch(row, pattern)]
        if not matches:
            raise click.UsageError(f"No row matches {pattern}. The rows are: {', '.join(known)}.")
        chosen += matches
    for row in dict.fromkeys(chosen):
        name, recipe = row.split("/")
        with threadpool_limits(1):
            result = measure(TASKS[name], recipe, corpora)
        click.echo(f"{row}: {result}")
        results = saved_results() | {row: result}
        RESULTS.write_text(json.dumps(results, indent=2, sort_keys=True) + "\n")
    PAGE.write_text(with_tables(PAGE.read_text("utf-8"), saved_results()), "utf-8")


if __name__ == "__main__":
    # torch reads this when it is imported, which is later than threadpool_limits looks.
    os.environ["OMP_NUM_THREADS"] = "1"
    main()
