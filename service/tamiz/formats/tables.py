"""The rows of CSV and TSV files, as programs and spreadsheets save them."""

import csv
from collections import Counter, deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import IO, Any

from tamiz.errors import InputError
from tamiz.formats.headers import Dialect
from tamiz.formats.lines import OVERSIZE, UNDECODABLE, is_undecodable
from tamiz.formats.rows import BLOCK_CHARS, BLOCK_ROWS, MAX_RECORD_CHARS, Problem

_BAD_QUOTES = Problem("invalid_csv", "A quote is not closed, or text follows a closing quote.")

csv.field_size_limit(max(csv.field_size_limit(), MAX_RECORD_CHARS))


@dataclass(frozen=True)
class TableRows:
    columns: tuple[str, ...]
    rows: list[tuple[int, list[str] | Problem]]

    def __iter__(self) -> Iterator[tuple[int, Any]]:
        columns, width = self.columns, len(self.columns)
        names = _distinct(columns)
        for line, cells in self.rows:
            if isinstance(cells, Problem):
                yield line, cells
                continue
            joined = "".join(cells)
            if not joined.strip() or _is_header(cells, columns):
                continue
            if is_undecodable(joined):
                yield line, UNDECODABLE
            elif len(cells) == width:
                yield line, dict(zip(names, cells, strict=True))
            elif "".join(cells[width:]).strip():
                cause = f"The row has {len(cells)} cells and the header {width}"
                yield line, Problem("invalid_csv", f"{cause}. Is a text missing its quotes?")
            else:
                yield line, dict.fromkeys(names) | dict(zip(names, cells, strict=False))


def _distinct(columns: Sequence[str]) -> list[str]:
    """A join repeats names such as ``id``. The first keeps its name, and the next is ``id.1``."""
    seen: Counter[str] = Counter()
    names = []
    for name in columns:
        names.append(f"{name}.{seen[name]}" if name and seen[name] else name)
        seen[name] += 1
    return names


def _is_header(cells: Sequence[str], columns: tuple[str, ...]) -> bool:
    """Files that were joined end to end repeat their header."""
    return (
        len(cells) == len(columns) > 1
        and cells[-1] == columns[-1]
        and (tuple(cell.strip("\ufeff ") for cell in cells) == columns)
    )


def split_table(stream: IO[str], table: Dialect) -> Iterator[TableRows]:
    rows: list[tuple[int, list[str] | Problem]] = []
    size = 0
    for line, length, cells in _rows(stream, table):
        rows.append((line, cells))
        size += length
        if size >= BLOCK_CHARS or len(rows) == BLOCK_ROWS:
            yield TableRows(table.columns, rows)
            rows, size = [], 0
    yield TableRows(table.columns, rows)


def _rows(stream: IO[str], table: Dialect) -> Iterator[tuple[int, int, list[str] | Problem]]:
    """Yield each row's first line, length and cells. A stray quote spoils only its own line."""
    taken: list[str] = []
    put_back: deque[str] = deque()

    def lines() -> Iterator[str]:
        while text := put_back.popleft() if put_back else stream.readline(MAX_RECORD_CHARS):
            if len(text) == MAX_RECORD_CHARS:
                raise InputError(f"line {line + len(taken)}: {OVERSIZE.message}")
            taken.append(text)
            yield text

    for _ in range(table.lines_above):
        stream.readline()
    line = table.lines_above + 1
    while True:
        reader = csv.reader(
            lines(), delimiter=table.delimiter, skipinitialspace=table.spaced, strict=True
        )
        try:
            for cells in reader:
                if len(taken) > 1 and _are_whole_rows(taken, table):
                    break
                yield line, len(taken[0]) if len(taken) == 1 else sum(map(len, taken)), cells
                line += len(taken)
                taken.clear()
            else:
                return
        except csv.Error:
            pass
        yield line, len(taken[0]), _without_quoting(taken[0], table)
        line += 1
        put_back.extendleft(reversed(taken[1:]))
        taken.clear()


def _are_whole_rows(lines: Sequence[str], table: Dialect) -> bool:
    """Many TSV files know no quoting, so two tweets' quotes can seem to enclose several rows."""
    tabs = len(table.columns) - 1
    return table.delimiter == "\t" and all(line.count("\t") == tabs for line in lines)


def _without_quoting(line: str, table: Dialect) -> list[str] | Problem:
    cells = line.rstrip("\r\n").split(table.delimiter)
    is_plausible = table.delimiter == "\t" or line.count('"') % 2 == 0
    return cells if is_plausible and len(cells) == len(table.columns) else _BAD_QUOTES
