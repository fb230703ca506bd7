"""Results as JSON Lines, CSV or Parquet.

Writers are given ``columns``, which maps each field of a result to its type: ``str``, ``int``,
``float`` or ``bool``; a dict of the same kind for an object; a list of one type for a list; or
``object`` for what came from the input and may be anything.
"""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar

from tamiz.encoding import to_json

Result = dict[str, Any]
Columns = dict[str, Any]

_FORMULA = re.compile(r"[\t\r]|\s*[=+\-@＝＋－＠]")
_NEGATIVE_NUMBER = re.compile(r"-[0-9]+(?:\.[0-9]+)?")
_SURROGATE = re.compile("[\ud800-\udfff]")


@dataclass(frozen=True)
class Writer:
    """Writes JSON Lines. Any process encodes some results; the pieces are joined in order."""

    columns: Columns
    #: Whether the joined pieces are the output, or only what :meth:`finish` makes it from.
    is_streamed: ClassVar[bool] = True

    def check_target(self, target: Path) -> None:
        """Raise if what is at ``target`` must not be replaced."""
        if target.is_dir():
            raise IsADirectoryError("it is a folder")

    def header(self) -> bytes:
        return b""

    def prepare(self, results: list[Result], counts: Counter[str]) -> list[Result]:
        """Fit results to the format. What :meth:`finish` needs to know goes in ``counts``."""
        return results

    def encode(self, results: list[Result]) -> bytes:
        lines = bytearray()
        for result in results:
            lines += to_json(result)
            lines += b"\n"
        return bytes(lines)

    def finish(self, pieces: Path, counts: Mapping[str, int]) -> Path:
        """Return the finished output, which is ``pieces`` or something beside it."""
        return pieces


def as_string(value: Any) -> str | None:
    """Return a value from the input as text that UTF-8 can hold."""
    if value is None:
        return None
    text = value if isinstance(value, str) else to_json(value).decode()
    return text if text.isascii() else _SURROGATE.sub("\ufffd", text)


def leaves(columns: Columns, path: tuple[str, ...] = ()) -> Iterator[tuple[tuple[str, ...], Any]]:
    """Yield the path and type of each field that is not an object."""
    for name, kind in columns.items():
        if isinstance(kind, dict):
            yield from leaves(kind, (*path, name))
        else:
            yield (*path, name), kind


def with_strings(results: list[Result], columns: Columns) -> list[Result]:
    """Turn every field of type ``object`` into text, in place, for formats with fixed types."""
    for name, kind in columns.items():
        if kind is object:
            for result in results:
                result[name] = as_string(result.get(name))
        elif _holds_object(kind):
            values = [value for result in results if (value := result.get(name))]
            if isinstance(kind, list):
                with_strings([item for value in values for item in value], kind[0])
            else:
                with_strings(values, kind)
    return results


def _holds_object(kind: Any) -> bool:
    if isinstance(kind, list):
        return _holds_object(kind[0])
    return any(map(_holds_object, kind.values())) if isinstance(kind, dict) else kind is object


@dataclass(frozen=True)
class TableWriter(Writer):
    """Writes a column for each field, such as ``aggressive_score``; lists are JSON."""

    delimiter: str = ","

    def header(self) -> bytes:
        names = ["_".join(path) for path, _ in leaves(self._flat_columns)]
        return self._lines([[_as_cell(name) for name in names]])

    def encode(self, results: list[Result]) -> bytes:
        return self._lines(zip(*_cell_columns(results, self._flat_columns), strict=True))

    @property
    def _flat_columns(self) -> Columns:
        return self.columns | {"models": list}

    def _lines(self, rows: Any) -> bytes:
        text = io.StringIO()
        csv.writer(text, delimiter=self.delimiter).writerows(rows)
        return text.getvalue().encode()


def _cell_columns(objects: list[Result], columns: Columns) -> Iterator[list[Any]]:
    for name, kind in columns.items():
        values = [each.get(name) for each in objects]
        if isinstance(kind, dict):
            yield from _cell_columns([value or {} for value in values], kind)
        elif kind in (int, float):
            yield values
        elif kind is bool:
            yield [value if value is None else "true" if value else "false" for value in values]
        else:
            yield list(_cells(values))


def _cells(values: list[Any]) -> Iterator[str]:
    previous, cell = None, ""
    for value in values:
        # Every row of a block shares one `models`, and most share their language.
        if value is not previous:
            previous, cell = value, _as_cell(value)
        yield cell


def _as_cell(value: Any) -> str:
    """An apostrophe keeps a spreadsheet from running a cell as a formula."""
    text = as_string(value) or ""
    return f"'{text}" if _FORMULA.match(text) and not _NEGATIVE_NUMBER.fullmatch(text) else text


@dataclass(frozen=True)
class ParquetWriter(Writer):
    """Writes nested columns. Ids and kept fields are numbers if all of them are, else text."""

    is_streamed: ClassVar[bool] = False

    def prepare(self, results: list[Result], counts: Counter[str]) -> list[Result]:
        for name in self._input_names():
            counts.update({f"{_kind(result.get(name))}:{name}" for result in results})
        return with_strings(results, self.columns)

    def finish(self, pieces: Path, counts: Mapping[str, int]) -> Path:
        from tamiz.formats.parquet import json_lines_to_parquet

        columns = dict(self.columns)
        for name in self._input_names():
            kinds = [kind for kind in (int, float, str) if f"{kind.__name__}:{name}" in counts]
            # Arrow parses the numbers back out of their text.
            columns[name] = kinds[0] if len(kinds) == 1 else str
        target = pieces.with_suffix(".parquet")
        json_lines_to_parquet(pieces, target, columns)
        return target

    def _input_names(self) -> list[str]:
        return [name for name, kind in self.columns.items() if kind is object]


def _kind(value: Any) -> str:
    if value is None:
        return "null"
    if type(value) is int and -(2**63) <= value < 2**63:
        return "int"
    return "float" if type(value) is float and value - value == 0 else "str"
