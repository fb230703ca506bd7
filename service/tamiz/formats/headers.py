"""Finds how a CSV or TSV file is written: its delimiter, its header and any title above."""

import csv
import io
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import islice

from tamiz.formats import fields
from tamiz.formats.layouts import layout_of
from tamiz.formats.rows import ReadOptions

SAMPLE_ROWS = 50
#: A number, an amount, a date or a time.
NUMBER = re.compile(r"[-+$€]?\d[\d.,:/ -]*(?:[Ee][-+]?\d+|%)?")

_DELIMITERS = ",;\t|"
#: For a table of one column, whose commas a spreadsheet may have left unquoted.
_NO_DELIMITER = "\x1f"
_MOST_TITLE_ROWS = 12
_MOST_NAME_WORDS = 4
_NAME = re.compile(r"(?:[^\W\d][\w.-]{0,30}(?: \w{1,15})?)?")


@dataclass(frozen=True)
class Dialect:
    """How a table is written. Its data begins after ``lines_above`` lines."""

    delimiter: str
    columns: tuple[str, ...]
    lines_above: int
    #: Whether a space follows each delimiter.
    spaced: bool = False
    #: Whether this is a table beyond doubt, whatever the file is called.
    is_evident: bool = False
    #: How many more cells than the header most rows have.
    surplus: int = 0
    #: The places of the text, and of the id and the author.
    text_column: int = 0
    key_columns: tuple[int, ...] = ()


Sample = list[tuple[int, list[str]]]


def find_table(head: str, options: ReadOptions, delimiters: str = _DELIMITERS) -> Dialect:
    """Find the delimiter and the header, which may stand below a title."""
    samples = {delimiter: _sample(head, delimiter) for delimiter in delimiters}
    table = _dialect(head, samples, options)
    below = (cells for line, cells in samples.get(table.delimiter, ()) if line > table.lines_above)
    extras = [len(cells) - len(table.columns) for cells in below]
    surplus = max(extras, key=lambda extra: (extras.count(extra), -abs(extra)), default=0)
    return _with_places(replace(table, surplus=surplus), options)


def may_be_header(cells: Sequence[str], table: Dialect) -> bool:
    """A quick test, which nearly every tweet fails."""
    if not cells or (cells[0][:1].isdigit() and cells[0] not in table.columns):
        return False
    text = cells[table.text_column] if len(cells) == len(table.columns) else ""
    return text.count(" ") < _MOST_NAME_WORDS or text in table.columns


def later_header(
    line: str, table: Dialect, options: ReadOptions, delimiters: str = _DELIMITERS
) -> Dialect | None:
    """Read the header of a file that was joined on, which may be written in its own way."""
    if options.no_header:
        return None
    if line.rstrip() == "\ufeff" + table.columns[0] and len(table.columns) == 1:
        return table
    known = {fields.fold(name) for name in table.columns} - {""}
    for delimiter in filter(line.__contains__, delimiters):
        cells = next(csv.reader([line.lstrip("\ufeff")], delimiter=delimiter))
        names = tuple(cell.strip().strip('"') for cell in cells)
        folded = {fields.fold(name) for name in names} - {""}
        is_reordered = folded == known and len(names) == len(table.columns)
        usual = sum(name in known or fields.is_usual(name) for name in folded)
        has_data = any(NUMBER.fullmatch(n) or n.count(" ") >= _MOST_NAME_WORDS for n in names)
        if len(names) > 1 and (is_reordered or (usual > 1 and not has_data)):
            spaced = all(cell.startswith(" ") for cell in cells[1:])
            changed = replace(table, delimiter=delimiter, columns=names, spaced=spaced)
            return _with_places(changed, options)
    return None


def _with_places(table: Dialect, options: ReadOptions) -> Dialect:
    layout, columns = layout_of(table.columns, options), table.columns
    keys = [
        found
        for name in (*layout.ids, *layout.authors)
        for found in fields.text_candidates(columns, name)
    ]
    text = columns.index(layout.text) if layout.text in columns else max(len(columns) - 1, 0)
    return replace(table, text_column=text, key_columns=tuple(map(columns.index, keys)))


def _dialect(head: str, samples: dict[str, Sample], options: ReadOptions) -> Dialect:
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
        return Dialect(delimiter if width > 1 else _NO_DELIMITER, columns, 0, is_evident=True)
    line, cells = next(((line, cells) for line, cells in rows if len(cells) >= width), (0, []))
    is_evident = (
        width > 1
        and len(rows) > 1
        and all(len(cells) == width for _, cells in rows[:-1] + rows[:2])
        and all(map(_NAME.fullmatch, cells))
    )
    return Dialect(delimiter, tuple(map(str.strip, cells)), line, is_evident=is_evident)


def _sample(head: str, delimiter: str) -> Sample:
    """Return the first rows that are not empty, each with its last line."""
    reader = csv.reader(io.StringIO(head, newline=""), delimiter=delimiter)
    rows = ((reader.line_num, cells) for cells in reader if "".join(cells).strip())
    return list(islice(rows, SAMPLE_ROWS))


def _header(rows: Sample, delimiter: str, options: ReadOptions) -> Dialect | None:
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
            and (usual > 1 or 2 * sum(width > 1 for width in below) >= len(below))
        ):
            spaced = all(cell.startswith(" ") for cell in cells[1:])
            is_regular = 2 * below.count(len(names)) >= len(below)
            is_evident = usual > 1 or (is_regular and all(map(_NAME.fullmatch, cells)))
            best, most_usual = Dialect(delimiter, names, line, spaced, is_evident), usual
        elif best and _heads(best, names, most_usual):
            # A header further down is that of a file joined on, and these rows are no title.
            break
        widest_above = max(widest_above, filled)
    return best


def _heads(table: Dialect, cells: Sequence[str], usual: int) -> bool:
    are_names = all(name and _NAME.fullmatch(name) for name in table.columns)
    return usual > 1 or (are_names and len(cells) == len(table.columns))


def _lone_header(head: str, samples: dict[str, Sample], options: ReadOptions) -> Dialect | None:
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
    return Dialect(_NO_DELIMITER, (name,), lines[name])


def _usual_width(rows: Sample) -> int:
    widths = [len(cells) for _, cells in rows]
    return max(widths, key=lambda width: (widths.count(width), width), default=1)


def _regularity(rows: Sample) -> tuple[int, int]:
    width = _usual_width(rows)
    return sum(len(cells) == width > 1 for _, cells in rows), width
