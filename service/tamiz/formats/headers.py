"""Finds how a CSV or TSV file is written: its delimiter, its header and any title above."""

import csv
import io
import re
from dataclasses import dataclass
from itertools import islice

from tamiz.formats import fields
from tamiz.formats.rows import ReadOptions

_DELIMITERS = ",;\t|"
#: For a table of one column, whose commas a spreadsheet may have left unquoted.
_NO_DELIMITER = "\x1f"
_SAMPLE_ROWS = 50
_MOST_TITLE_ROWS = 12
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


def find_table(head: str, options: ReadOptions) -> Dialect:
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
        return Dialect(delimiter if width > 1 else _NO_DELIMITER, columns, 0, is_evident=True)
    line, cells = next(((line, cells) for line, cells in rows if len(cells) >= width), (0, []))
    is_evident = (
        width > 1
        and len(rows) > 1
        and all(len(cells) == width for _, cells in rows[:-1] + rows[:2])
        and all(map(_NAME.fullmatch, cells))
    )
    return Dialect(delimiter, tuple(map(str.strip, cells)), line, is_evident=is_evident)


Sample = list[tuple[int, list[str]]]


def _sample(head: str, delimiter: str) -> Sample:
    """Return the first rows that are not empty, each with its last line."""
    reader = csv.reader(io.StringIO(head, newline=""), delimiter=delimiter)
    rows = ((reader.line_num, cells) for cells in reader if "".join(cells).strip())
    return list(islice(rows, _SAMPLE_ROWS))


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
            and 2 * sum(width > 1 for width in below) >= len(below)
        ):
            spaced = all(cell.startswith(" ") for cell in cells[1:])
            is_regular = 2 * below.count(len(names)) >= len(below)
            is_evident = usual > 1 or (is_regular and all(map(_NAME.fullmatch, cells)))
            best, most_usual = Dialect(delimiter, names, line, spaced, is_evident), usual
        widest_above = max(widest_above, filled)
    return best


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
