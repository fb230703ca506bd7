"""Cuts CSV and TSV files into rows, so that a stray quote spoils only its own line."""

import csv
import io
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

from tamiz.errors import InputError
from tamiz.formats.cells import NumberedCells, TableRows
from tamiz.formats.headers import Dialect, later_header, may_be_header
from tamiz.formats.lines import OVERSIZE, whole_lines
from tamiz.formats.quotes import encloses_rows
from tamiz.formats.rows import BLOCK_CHARS, BLOCK_ROWS, MAX_RECORD_CHARS, Problem, ReadOptions

_BAD_QUOTES = Problem(
    "invalid_csv",
    "A quote is not closed in its row, or text follows a closing quote. "
    "Put quotes around the whole text, and double those inside it.",
)
_ROWS_COMPARED = 8
#: A quote that is still open after this many whole rows is given up, so that a stream goes on.
_ROWS_WAITED = 4

csv.field_size_limit(max(csv.field_size_limit(), MAX_RECORD_CHARS))


def split_table(texts: Iterable[str], table: Dialect, options: ReadOptions) -> Iterator[TableRows]:
    cutter = _Cutter(table, options)
    for text in whole_lines(texts):
        if text is None:
            raise InputError(f"line {cutter.line + len(cutter.lines)}: {OVERSIZE.message}")
        yield from cutter.cut(text, at_end=False)
    if cutter.lines:
        yield from cutter.cut("", at_end=True)


class _OutOfLinesError(Exception):
    pass


def _run_out() -> str:
    raise _OutOfLinesError


class _Cutter:
    """``lines`` are those of a row that is still open, and ``line`` is the first one's number."""

    def __init__(self, table: Dialect, options: ReadOptions) -> None:
        self.lines: list[str] = []
        self.line = 1
        self._table, self._options = table, options
        self._size = self._size_tried = 0
        self._blocks: list[TableRows] = []
        self._rows: NumberedCells = []
        self._last_rows: NumberedCells = []

    def cut(self, text: str, at_end: bool) -> list[TableRows]:
        self.lines += io.StringIO(text, newline="")
        self._size += len(text)
        # A long row is parsed again only when it has doubled.
        if at_end or not BLOCK_CHARS < self._size_tried <= self._size < 2 * self._size_tried:
            start = min(max(0, self._table.lines_above + 1 - self.line), len(self.lines))
            while start < len(self.lines) and (resume := self._read(start, at_end)) > start:
                start = resume
            self.lines, self.line = self.lines[start:], self.line + start
            self._size = self._size_tried = sum(map(len, self.lines))
        self._close_block()
        blocks, self._blocks = self._blocks, []
        return blocks

    def _read(self, first: int, at_end: bool) -> int:
        """Read on from a line until the parser must start anew. Return the next line to read."""
        lines, table, start = self.lines, self._table, first
        rest = map(lines.__getitem__, range(first, len(lines)))
        reader = self._reader(chain(rest, iter(_run_out, None)))
        try:
            for cells in reader:
                end: int = first + reader.line_num
                if end > start + 1 and self._encloses_rows(start, end):
                    break
                if end > start + 1 or not may_be_header(cells, table):
                    self._rows.append((self.line + start, cells))
                else:
                    self._add(start, cells)
                    if self._table is not table:
                        return end
                start = end
        except _OutOfLinesError:
            if start == len(lines) or (not at_end and self._may_close(start)):
                return start
        except csv.Error:
            pass
        # The last line's quote may open a cell of its own. No other line is parsed a third time.
        resume: int = max(start + 1, first + reader.line_num - 1)
        for index in range(start, resume):
            self._add(index, self._alone(lines[index]))
        return resume

    def _reader(self, lines: Iterable[str]) -> Any:
        table = self._table
        return csv.reader(
            lines, delimiter=table.delimiter, skipinitialspace=table.spaced, strict=True
        )

    def _alone(self, line: str) -> list[str] | Problem:
        try:
            return list(next(self._reader([line])))
        except csv.Error:
            cells = line.rstrip("\r\n").split(self._table.delimiter)
        is_plausible = self._table.delimiter == "\t" or line.count('"') % 2 == 0
        return cells if is_plausible and len(cells) == len(self._table.columns) else _BAD_QUOTES

    def _add(self, index: int, cells: list[str] | Problem) -> None:
        table = self._table
        is_candidate = isinstance(cells, Problem) or may_be_header(cells, table)
        header = is_candidate and later_header(self.lines[index], table, self._options)
        if not header:
            self._rows.append((self.line + index, cells))
        elif header != table:
            self._close_block()
            self._table, self._last_rows = header, []

    def _may_close(self, start: int) -> bool:
        is_short = sum(map(len, self.lines[start:])) <= MAX_RECORD_CHARS
        return is_short and not self._encloses_rows(start, len(self.lines), _ROWS_WAITED)

    def _encloses_rows(self, start: int, end: int, fewest: int = 2) -> bool:
        width = len(self._table.columns)
        earlier = (
            cells[:width]
            for _, cells in self._rows[-_ROWS_COMPARED:] or self._last_rows
            if isinstance(cells, list) and len(cells) >= width and any(cells)
        )
        return encloses_rows(self.lines[start:end], self._table, earlier, fewest)

    def _close_block(self) -> None:
        rows, self._rows = self._rows, []
        self._last_rows = rows[-_ROWS_COMPARED:] or self._last_rows
        for start in range(0, len(rows) or 1, BLOCK_ROWS):
            self._blocks.append(TableRows(self._table, rows[start : start + BLOCK_ROWS]))
