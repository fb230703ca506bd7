"""Refuses a file whose first records show that its fields can't be told."""

import re
from itertools import islice

from tamiz.errors import InputError
from tamiz.formats import fields
from tamiz.formats.headers import NUMBER
from tamiz.formats.layouts import NO_TEXT_FIELD, layout_of
from tamiz.formats.paths import NO_RECORDS, steps_of, suggestion
from tamiz.formats.records import Block
from tamiz.formats.rows import Row

_RECORDS_CHECKED = 200
_RECORDS_SEARCHED = 20
_NO_TEXT = re.compile(rf"(?:{NUMBER.pattern})(?:T[\d:.+Z-]+)?|https?://\S+|true|false|", re.I)


def check_fields(block: Block) -> list[Row]:
    """Return the first rows of a file's first block, or raise :class:`InputError`."""
    rows = block.rows(_RECORDS_CHECKED)
    if rows and all(row.error == NO_RECORDS for row in rows):
        raise InputError(f"{block.file}: {NO_RECORDS.message}")
    errors = [row.error for row in rows if row.error and row.error.code == NO_TEXT_FIELD]
    if errors and len(errors) == len(rows):
        values = (value for _, value in islice(block.records, _RECORDS_SEARCHED))
        options = suggestion(values, steps_of(block.options.records or ""))
        advice = f" The text seems to be nested. Try: {options}" if options else ""
        raise InputError(f"{block.file}: {errors[0].message}{advice}")
    if block.columns and block.options.text_field is None and _has_no_text(rows):
        _check_text_column(block)
    _check_chosen(block, rows)
    return rows


def _has_no_text(rows: list[Row]) -> bool:
    texts = [row.text.strip() for row in rows if row.error is None]
    return bool(texts) and all(text in fields.ABSENT or _NO_TEXT.fullmatch(text) for text in texts)


def _check_text_column(block: Block) -> None:
    columns = tuple(block.columns or ())
    if _has_no_text(block.rows()):
        name = layout_of(columns, block.options).text
        raise InputError(
            f"{block.file}: No column holds text: {name!r} is empty, or has only numbers or links. "
            f"The fields are: {fields.list_names(columns)}. Choose one with --text-field."
        )


def _check_chosen(block: Block, rows: list[Row]) -> None:
    options = block.options
    chosen = {
        "--id-field": options.id_field,
        "--author-field": options.author_field,
        "--language-field": options.language_field,
    }
    names = list(dict.fromkeys(name for row in rows for name in row.record))
    for option, name in chosen.items():
        if name is not None and names and not fields.has_field(names, name):
            raise InputError(
                f"{block.file}: {option} is {name!r}, but the fields are: "
                f"{fields.list_names(names)}."
            )
