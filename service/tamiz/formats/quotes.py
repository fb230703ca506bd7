"""Tells a cell of several lines from rows that two stray quotes seem to enclose."""

import re
from collections.abc import Iterable, Sequence

from tamiz.formats.headers import NUMBER, Dialect

#: In a table of one column nothing else can show it, so a cell may have only this many lines.
MOST_LINES_ALONE = 100

# A line may begin with "1,500 pesos", or end in such a figure.
_FIGURE_FIRST, _FIGURE_LAST = re.compile(r"^\d{1,3},\d"), re.compile(r"\d,\d{3}\s*$")


def encloses_rows(
    lines: Sequence[str], table: Dialect, earlier: Iterable[list[str]], fewest: int = 2
) -> bool:
    """Tell whether most lines, and at least ``fewest``, are rows like those ``earlier``."""
    gaps = len(table.columns) - 1
    if not gaps:
        return len(lines) > MOST_LINES_ALONE < sum(not line.isspace() for line in lines)
    wide = [line for line in lines if line.count(table.delimiter) >= gaps]
    if len(wide) < fewest:
        return False
    # Many TSV files know no quoting, and hardly a tweet holds a tab.
    if table.delimiter != "\t":
        known = list(earlier) or [[cell.strip('"') for cell in _cells(wide[0], table)]]
        columns = list(zip(*known, strict=True))
        wide = [line for line in wide if _is_row(line, table, columns)]
        # One comma is weak evidence, unless it follows a number.
        fewest += gaps == 1 and not _is_numeric(columns[table.text_column - 1])
    # A sound cell's last line may look like a row, but then its first does not.
    fewest += 2 * (wide[:1] != [lines[0]])
    return len(wide) >= fewest and 2 * len(wide) > sum(not line.isspace() for line in lines)


def _cells(line: str, table: Dialect) -> list[str]:
    """Split a line that has no quoting. Any further delimiters are the text's own."""
    *before, rest = line.rstrip("\r\n").split(table.delimiter, table.text_column)
    return [*before, *rest.rsplit(table.delimiter, len(table.columns) - 1 - table.text_column)]


def _is_row(line: str, table: Dialect, columns: Sequence[Sequence[str]]) -> bool:
    if len(columns) == 2 and (_FIGURE_FIRST if table.text_column else _FIGURE_LAST).search(line):
        return False
    misfits = 0
    for place, (cell, column) in enumerate(zip(_cells(line, table), columns, strict=True)):
        if place and cell[:1] == " " and not table.spaced:
            misfits += not any(each.startswith(" ") for each in column)
        elif place == table.text_column:
            continue
        elif not cell.strip():
            misfits += all(column)
        elif _is_numeric(column):
            is_short = place in table.key_columns and len(cell) < min(map(len, column)) - 1
            is_unlike = "".join(column).isdigit() and not cell.strip().isdigit()
            misfits += is_short or is_unlike or not NUMBER.fullmatch(cell.strip())
        else:
            misfits += cell.strip().count(" ") > 1 + max(each.count(" ") for each in column)
    return misfits <= (len(columns) - 2) // 3


def _is_numeric(column: Sequence[str]) -> bool:
    return any(column) and all(NUMBER.fullmatch(cell.strip()) for cell in column if cell)
