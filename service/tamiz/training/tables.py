"""Reads labelled files once, and keeps only what training and evaluation need of each row."""

import logging
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from tqdm import tqdm

from tamiz.errors import InputError
from tamiz.formats import ReadOptions, Row, read_rows
from tamiz.formats.fields import has_field, list_names

logger = logging.getLogger(__name__)

# Labels from a file of their own arrive in this field.
_LABEL_FIELD = "label"
_FIELDLESS_FILE = re.compile(r"\.(?:xml|txt)(?:\.gz)?$", re.I)


@dataclass
class Table:
    """One list for each property of the rows. ``fields`` holds the targets and the group."""

    name: str
    fields: dict[str, list[str | None]]
    texts: list[str] = field(default_factory=list)
    hints: list[str | None] = field(default_factory=list)
    timelines: list[str | None] = field(default_factory=list)
    places: list[tuple[str, int]] = field(default_factory=list)
    whole_timelines: bool = True
    unreadable: int = 0

    def place(self, row: int, whole_path: bool = True) -> str:
        file, line = self.places[row]
        return f"{file if whole_path else Path(file).name}, line {line}"


def read_table(
    paths: Sequence[str],
    targets: Sequence[str],
    group: str | None = None,
    reading: ReadOptions | None = None,
    labels: str | None = None,
) -> Table:
    """Read every usable row. Unreadable ones are skipped and counted, unless most are."""
    fields = list(dict.fromkeys([*targets, *filter(None, [group])]))
    name = ", ".join("stdin" if path == "-" else Path(path).resolve().name for path in paths)
    table = Table(name, {each: [] for each in fields})
    seen: dict[str, None] = {}
    first_error = ""
    quiet = None if logger.isEnabledFor(logging.INFO) else True
    rows = read_rows(paths, reading, labels)
    for row in tqdm(rows, "Reading", unit=" tweets", leave=False, disable=quiet):
        if row.error:
            table.unreadable += 1
            first_error = first_error or row.error_text
            continue
        if len(seen) < 1000:
            seen.update(dict.fromkeys(row.record))
        for each, values in table.fields.items():
            value = row.field(each)
            if value is None and [each] == list(targets) and _has_label_beside(row, each, labels):
                value = row.field(_LABEL_FIELD)
            values.append(_as_text(value, each, row))
        table.texts.append(row.text)
        table.hints.append(row.language)
        table.timelines.append(row.timeline)
        table.places.append((row.file, row.line))
        table.whole_timelines &= row.in_timeline
    _check(table, seen, first_error)
    return table


def _has_label_beside(row: Row, target: str, labels: str | None) -> bool:
    """Tell whether a row's only label came without a name, so that any target stands for it."""
    nameless = labels is not None or _FIELDLESS_FILE.search(row.file) is not None
    return nameless and not target.lower().startswith(_LABEL_FIELD) and "label2" not in row.record


def _as_text(value: Any, name: str, row: Row) -> str | None:
    if isinstance(value, list | dict):
        raise InputError(
            f"{row.file}, line {row.line}: {name!r} holds several values, and must hold one. "
            "A path such as 'labels.hateful' picks a field inside another."
        )
    return None if value is None else str(value)


def _check(table: Table, seen: Iterable[str], first_error: str) -> None:
    if table.unreadable > len(table.texts):
        raise InputError(f"Most rows can't be read. The first is {first_error}")
    if not table.texts:
        raise InputError(f"There are no tweets in {table.name}.")
    for name, values in table.fields.items():
        if not any(value and value.strip() for value in values):
            if has_field(list(seen), name):
                raise InputError(f"The field {name!r} is empty in every row.")
            raise InputError(
                f"There is no field {name!r}. The fields are: {list_names(seen)}. "
                "If the labels are in a file of their own, name it with --labels."
            )
    if table.unreadable:
        share = f"{table.unreadable:,} of {table.unreadable + len(table.texts):,}"
        logger.warning(f"Skipped {share} rows as unreadable. The first is {first_error}")
