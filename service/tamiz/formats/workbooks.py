"""Excel and OpenDocument workbooks, through calamine. Import this module only when needed."""

import re
import zipfile
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice
from typing import IO, Any

from python_calamine import (
    CalamineError,
    CalamineWorkbook,
    CellError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from tamiz.errors import InputError
from tamiz.formats.cells import NumberedCells, TableRows
from tamiz.formats.headers import SAMPLE_ROWS, Dialect, find_table, later_header, may_be_header
from tamiz.formats.layouts import layout_of
from tamiz.formats.rows import BLOCK_ROWS, ReadOptions
from tamiz.formats.sources import reason_of, refuse_bomb

#: A spreadsheet keeps 15 digits of a number, so a longer id is shown as rounded.
_FIRST_ROUNDED = 1e15
_NOT_IN_A_CELL = re.compile(r'[\t\r\n"]')

SheetRows = Iterator[tuple[int, list[str]]]


def split_workbook(
    file: IO[bytes], options: ReadOptions, warn: Callable[[str], None]
) -> Iterator[tuple[str | None, TableRows]]:
    """Yield the rows of every visible sheet that has a text column, with its name if not alone."""
    first_unread = None
    has_read = False
    try:
        _check_size(file)
        book = CalamineWorkbook.from_filelike(file)
        sheets = [each for each in book.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet]
        for sheet in sheets:
            if sheet.visible != SheetVisibleEnum.Visible:
                warn(f"The sheet {sheet.name!r} is hidden, and was not read.")
                continue
            name = sheet.name if len(sheets) > 1 else None
            rows = _rows(book, sheet.name)
            if not (sample := list(islice(rows, SAMPLE_ROWS))):
                continue
            table = find_table("\n".join(_as_line(cells) for _, cells in sample), options, "\t")
            # No delimiter cuts a sheet's cells, so a space at the start of one means nothing.
            table = replace(table, delimiter="\t", spaced=True)
            if layout_of(table.columns, options).no_text:
                first_unread = first_unread or (name, TableRows(table, []))
                warn(f"The sheet {sheet.name!r} has no one column for the text, and was not read.")
                continue
            has_read = True
            for block in _blocks(chain(sample[table.lines_above :], rows), table, options):
                yield name, block
    except (CalamineError, zipfile.BadZipFile) as error:
        raise InputError(
            f"Not a readable workbook: {reason_of(error)}. Save it as CSV UTF-8."
        ) from error
    if first_unread and not has_read:
        yield first_unread


def _check_size(file: IO[bytes]) -> None:
    if zipfile.is_zipfile(file):
        members = zipfile.ZipFile(file).infolist()
        packed = sum(member.compress_size for member in members)
        refuse_bomb("The workbook", packed, sum(member.file_size for member in members))
    file.seek(0)


def _rows(book: CalamineWorkbook, name: str) -> SheetRows:
    sheet: Any = book.get_sheet_by_name(name, load_merged_cells=False)
    for number, values in enumerate(sheet.iter_rows(preserve_errors=True), 1):
        if values.count("") < len(values):
            yield number, list(map(_as_text, values))


def _as_text(value: Any) -> str:
    """Return a cell as CSV would hold it."""
    if isinstance(value, float) and abs(value) >= _FIRST_ROUNDED:
        return f"{value:.15G}"
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return value.value if isinstance(value, CellError) else str(value)


def _as_line(cells: Iterable[str]) -> str:
    return "\t".join(_NOT_IN_A_CELL.sub(" ", cell) for cell in cells)


def _blocks(rows: SheetRows, table: Dialect, options: ReadOptions) -> Iterator[TableRows]:
    block: NumberedCells = []
    for number, cells in rows:
        header = may_be_header(cells, table) and later_header(_as_line(cells), table, options, "\t")
        if not header:
            block.append((number, cells))
        if header or len(block) == BLOCK_ROWS:
            yield TableRows(table, block)
            table, block = replace(header, spaced=True) if header else table, []
    yield TableRows(table, block)
