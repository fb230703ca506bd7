"""CSV and TSV, as programs and spreadsheets save them."""

import csv
import io
import re
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import IO, Any

from tamiz.errors import InputError
from tamiz.formats import fields
from tamiz.formats.lines import OVERSIZE, UNDECODABLE, is_undecodable
from tamiz.formats.rows import BLOCK_CHARS, BLOCK_ROWS, MAX_RECORD_CHARS, Problem, ReadOptions

_DELIMITERS = ",;\t|"
#: For a table of one column, whose commas a spreadsheet may have left unquoted.
_NO_DELIMITER = "\x1f"
_SAMPLE_ROWS = 50
_MOST_TITLE_ROWS = 12
_NAME = re.compile(r"(?:[^\W\d][\w.-]{0,30}(?: \w{1,15})?)?")
_BAD_QUOTES = Problem("invalid_csv", "A quote is not closed, or text follows a closing quote.")

csv.field_size_limit(max(csv.field_size_limit(), MAX_RECORD_CHARS))


@dataclass(frozen=True)
class Table:
    """How a table is written. Its data begins after ``lines_above`` lines."""

    delimiter: str
    columns: tuple[str, ...]
    lines_above: int
    #: Whether a space follows each delimiter.
    spaced: bool = False
    #: Whether this is a table beyond doubt, whatever the file is called.
    is_evident: bool = False


def find_table(head: str, options: ReadOptions) -> Table:
    """Find the delimiter and the header, which may stand below a title."""
    samples = {delimiter: _sample(head, delimiter) for delimiter in _DELIMITERS}
    if not options.no_header:
        headers = (_header(rows, delimiter, options) for delimiter, rows in samples.items())
        found = [table for table in (*headers, _lone_header(head, samples, options)) if table]
        if found:
            return max(found, key=lambda t: (t.is_evident, -t.lines_above, len(t.columns)))

    delimiter = max(samples, key=lambda delimiter: _regularity(samples[delimiter]))
    rows = samples[delimiter]
    width = _usual_width(rows)
    if options.no_header:
        columns = tuple(str(number + 1) for number in range(width))
        return Table(delimiter if width > 1 else _NO_DELIMITER, columns, 0, is_evident=True)
    line, cells = next(((line, cells) for line, cells in rows if len(cells) >= width), (0, []))
    is_evident = (
        width > 1
        and len(rows) > 1
        and all(len(cells) == width for _, cells in rows[:-1] + rows[:2])
        and all(map(_NAME.fullmatch, cells))
    )
    return Table(delimiter, tuple(map(str.strip, cells)), line, is_evident=is_evident)


Sample = list[tuple[int, list[str]]]


def _sample(head: str, delimiter: str) -> Sample:
    """Return the first rows that are not empty, each with its last line."""
    reader = csv.reader(io.StringIO(head, newline=""), delimiter=delimiter)
    rows = ((reader.line_num, cells) for cells in reader if "".join(cells).strip())
    return list(islice(rows, _SAMPLE_ROWS))


def _header(rows: Sample, delimiter: str, options: ReadOptions) -> Table | None:
    best, most_usual, widest_above = None, -1, 0
    for index, (line, cells) in enumerate(rows[: _MOST_TITLE_ROWS + 1]):
        names = tuple(cell.strip().strip('"') for cell in cells)
        filled = sum(map(bool, names))
        below = [len(cells) for _, cells in rows[index + 1 :]]
        usual = sum(map(fields.is_usual, names))
        # A title may say "Tweets", and a row of data may too.
        is_data = filled <= widest_above and (best or any(map(str.isdigit, names)))
        is_title = filled == 1 and any(sum(map(bool, cells)) > 1 for _, cells in rows[index:])
        if (
            len(names) > 1
            and usual > most_usual
            and not (is_data or is_title)
            and fields.text_candidates(names, options.text_field)
            and 2 * sum(width > 1 for width in below) >= len(below)
        ):
            spaced = all(cell.startswith(" ") for cell in cells[1:])
            is_regular = 2 * below.count(len(names)) >= len(below)
            is_evident = usual > 1 or (is_regular and all(map(_NAME.fullmatch, cells)))
            best, most_usual = Table(delimiter, names, line, spaced, is_evident), usual
        widest_above = max(widest_above, filled)
    return best


def _lone_header(head: str, samples: dict[str, Sample], options: ReadOptions) -> Table | None:
    """Find the header of a table with one column, which a title such as "Tweets" is not."""
    lines = {cells[0].strip(): line for line, cells in _sample(head, _NO_DELIMITER)[2::-1]}
    alone = [name for name in lines if set(name).isdisjoint(_DELIMITERS)]
    found = fields.text_candidates(alone, options.text_field)
    if not found:
        return None
    name = min(found, key=lines.__getitem__)
    for rows in samples.values():
        below = [cells for line, cells in rows if line > lines[name]]
        is_wider = len(below) > 1 and all(len(cells) == len(below[0]) > 1 for cells in below)
        if is_wider and not below[0][1].startswith(" "):
            return None
    return Table(_NO_DELIMITER, (name,), lines[name])


def _usual_width(rows: Sample) -> int:
    widths = [len(cells) for _, cells in rows]
    return max(widths, key=lambda width: (widths.count(width), width), default=1)


def _regularity(rows: Sample) -> tuple[int, int]:
    width = _usual_width(rows)
    return sum(len(cells) == width > 1 for _, cells in rows), width


@dataclass(frozen=True)
class TableRows:
    columns: tuple[str, ...]
    rows: list[tuple[int, list[str] | Problem]]

    def __iter__(self) -> Iterator[tuple[int, Any]]:
        columns, width = self.columns, len(self.columns)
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
                yield line, dict(zip(columns, cells, strict=True))
            elif "".join(cells[width:]).strip():
                cause = f"The row has {len(cells)} cells and the header {width}"
                yield line, Problem("invalid_csv", f"{cause}. Is a text missing its quotes?")
            else:
                yield line, dict.fromkeys(columns) | dict(zip(columns, cells, strict=False))


def _is_header(cells: Sequence[str], columns: tuple[str, ...]) -> bool:
    """Files that were joined end to end repeat their header."""
    return (
        len(cells) == len(columns) > 1
        and cells[-1] == columns[-1]
        and (tuple(cell.strip("\ufeff ") for cell in cells) == columns)
    )


def split_table(stream: IO[str], table: Table) -> Iterator[TableRows]:
    rows: list[tuple[int, list[str] | Problem]] = []
    size = 0
    for line, length, cells in _rows(stream, table):
        rows.append((line, cells))
        size += length
        if size >= BLOCK_CHARS or len(rows) == BLOCK_ROWS:
            yield TableRows(table.columns, rows)
            rows, size = [], 0
    yield TableRows(table.columns, rows)


def _rows(stream: IO[str], table: Table) -> Iterator[tuple[int, int, list[str] | Problem]]:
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


def _are_whole_rows(lines: Sequence[str], table: Table) -> bool:
    """Many TSV files know no quoting, so two tweets' quotes can seem to enclose several rows."""
    tabs = len(table.columns) - 1
    return table.delimiter == "\t" and all(line.count("\t") == tabs for line in lines)


def _without_quoting(line: str, table: Table) -> list[str] | Problem:
    cells = line.rstrip("\r\n").split(table.delimiter)
    is_plausible = table.delimiter == "\t" or line.count('"') % 2 == 0
    return cells if is_plausible and len(cells) == len(table.columns) else _BAD_QUOTES
