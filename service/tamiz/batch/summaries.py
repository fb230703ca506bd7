"""``--group-by``: how many in each group got each answer, in place of a row for each."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from tamiz.batch.results import Task, free_name
from tamiz.formats.writers import Columns, Result, as_string
from tamiz.intervals import share_interval
from tamiz.limits import PLACES
from tamiz.results import ACTIONS

Path = tuple[str, ...]

_PREFIX = "group:"
_FLAGGED, _MEAN_SHARE = "flagged", "mean_share"
_ANSWERS = (_FLAGGED, "label", "share", "action")
_COLUMNS: Columns = {
    "name": str,
    "label": str,
    "count": int,
    "answered": int,
    "abstained": int,
    "errors": int,
    "share": float,
    "low": float,
    "high": float,
}


def answers_in(columns: Columns, path: Path = ()) -> dict[str, Path]:
    """Map the name of each verdict among a result's columns to the path of its answer."""
    found: dict[str, Path] = {}
    for name, kind in columns.items():
        if isinstance(kind, dict):
            answer = next((key for key in _ANSWERS if key in kind), None)
            found |= {name: (*path, name, answer)} if answer else answers_in(kind, (*path, name))
    return found


def own_groups(task: Task) -> dict[str, Path]:
    """Return what a task's results can be grouped by, beside the fields of its input."""
    answers = answers_in(task.own_columns())
    paths = {name: path for name, path in answers.items() if path[-1] != "share"}
    return {"language": ("language",), **paths}


@dataclass(frozen=True)
class Summary:
    """Counts results into a tally's ``counts``, so that a stopped job resumes like any other.

    Each of ``groups`` is a field that the task keeps, or else one of its ``own_groups``.
    """

    task: Task
    groups: Sequence[str]

    @cached_property
    def columns(self) -> Columns:
        names = (free_name(name, [*_COLUMNS, "models"]) for name in self.groups)
        return dict.fromkeys(names, object) | _COLUMNS | {"models": self.task.columns["models"]}

    def count(self, results: list[Result], counts: Counter[str]) -> None:
        seen: Counter[tuple[Any, ...]] = Counter()
        for result in results:
            group = tuple(_group_value(_at(result, path)) for path in self._group_paths)
            if "error" in result:
                seen[group, "", None] += 1
                continue
            for name, path in self._answers.items():
                answer = _at(result, path)
                if type(answer) is float:
                    # Whole numbers add up alike in any order.
                    seen[group, name, "sum"] += round(answer * 10**PLACES)
                    answer = _MEAN_SHARE
                seen[group, name, _FLAGGED if answer is True else answer] += 1
        counts.update({_PREFIX + json.dumps(key): count for key, count in seen.items()})

    def rows(self, counts: Mapping[str, int]) -> Iterator[Result]:
        """Yield a row for each group, verdict and label. Groups come in order of appearance."""
        groups: dict[tuple[Any, ...], Counter[Any]] = defaultdict(Counter)
        for key, count in counts.items():
            if key.startswith(_PREFIX):
                group, name, answer = json.loads(key.removeprefix(_PREFIX))
                groups[tuple(group)][name, answer] += count
        for group, seen in groups.items():
            named = dict(zip(self.columns, group, strict=False))
            for name, path in self._answers.items():
                for row in self._verdict_rows(name, path[-1], seen):
                    yield named | row | {"models": self.task.versions}

    def _verdict_rows(self, name: str, kind: str, seen: Counter[Any]) -> Iterator[Result]:
        usual: dict[str, list[str]] = {
            _FLAGGED: [_FLAGGED],
            "share": [_MEAN_SHARE],
            "action": [*ACTIONS],
        }
        labels = usual.get(kind) or self.task.scorer.labels[name]
        answered = sum(seen[name, answer] for answer in (*labels, False))
        for label in labels:
            count = seen[name, "sum"] / 10**PLACES if kind == "share" else seen[name, label]
            share, low, high = share_interval(count, answered) if answered else (None,) * 3
            yield {
                "name": name,
                "label": label,
                "count": None if kind == "share" else count,
                "answered": answered,
                "abstained": seen[name, None],
                "errors": seen["", None],
                "share": share,
                "low": low,
                "high": high,
            }

    @cached_property
    def _group_paths(self) -> list[Path]:
        kept, own = self.task.kept_names, own_groups(self.task)
        return [(kept[name],) if name in kept else own[name.lower()] for name in self.groups]

    @cached_property
    def _answers(self) -> dict[str, Path]:
        answers = answers_in(self.task.own_columns())
        others = {name: path for name, path in answers.items() if path not in self._group_paths}
        return others or answers


def _at(result: Any, path: Path) -> Any:
    for name in path:
        result = result.get(name) if result else None
    return result


def _group_value(value: Any) -> str | None:
    """Groups go by text, so that a table's "7" and JSON's 7 are one group."""
    return (as_string(value) or "").strip() or None
