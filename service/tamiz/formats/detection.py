"""Tells a file's format from its name and how it begins."""

import re

from tamiz.errors import InputError
from tamiz.formats import chats, fields, jsons
from tamiz.formats.headers import find_table
from tamiz.formats.lines import is_undecodable
from tamiz.formats.rows import ReadOptions

_LINE_SUFFIXES = (".jsonl", ".ndjson")
_JSON_SUFFIXES = (*_LINE_SUFFIXES, ".json", ".js")
_TABLE_SUFFIXES = (".csv", ".tsv", ".tab")
_JSON_START = re.compile(r'\{\s*(?:"[^"\n]*"\s*:|\})|\[\s*(?:\{\s*["}]|"[^\n]*"\s*[,\]]|\]\s*$)')
_SPREAD_VALUE = re.compile(r"^\[|[{\[,]$")
_XML_START = re.compile(r"<(?:\?xml|!DOCTYPE|author\b)", re.I)
# Excel's older format, and the first member of a zip that is a workbook.
_WORKBOOK = re.compile(
    rb"\xd0\xcf\x11\xe0|PK\x03\x04.{26}(?:\[Content_Types\]|_rels/|docProps/|xl/|mimetype)", re.S
)
WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")


def format_of(suffix: str, head: bytes, text: str, options: ReadOptions) -> str:
    """``head`` is the file's first bytes, and ``text`` is those decoded."""
    is_zip = head.startswith(b"PK\x03\x04")
    if _WORKBOOK.match(head) or (is_zip and suffix in WORKBOOK_SUFFIXES):
        return "workbook"
    if is_zip:
        raise InputError("A zip must be given by its own path.")
    if options.input_format:
        # A table's delimiter is always found from its content.
        return "csv" if options.input_format == "tsv" else options.input_format
    start = text.lstrip()
    if (head.startswith(b"PAR1") and is_undecodable(text)) or suffix in (".parquet", ".pq"):
        return "parquet"
    if suffix == ".xml" or _XML_START.match(start):
        return "pan"
    if jsons.ASSIGNMENT.match(start):
        return "json"
    lines = [line.rstrip() for line in start.split("\n", 20)[:20] if line.strip()]
    if chats.is_chat(lines) and suffix not in _TABLE_SUFFIXES:
        return "whatsapp"
    objects = sum(map(_is_one_object, lines))
    if suffix in _JSON_SUFFIXES or _JSON_START.match(start) or objects > len(lines) // 3:
        # Whatever it is called, a file is read by lines unless a value spans several.
        is_spread = objects < 2 and ("[" in lines or any(map(_SPREAD_VALUE.search, lines[:1])))
        return "jsonl" if not is_spread and (objects or suffix in _LINE_SUFFIXES) else "json"
    if suffix in _TABLE_SUFFIXES or options.text_field is not None:
        return "csv"
    table = find_table(text, options)
    has_one_column = suffix != ".txt" and table.lines_above == 1 and len(table.columns) == 1
    is_table = table.is_evident or (has_one_column and fields.is_usual(table.columns[0]))
    return "csv" if is_table else "text"


def _is_one_object(line: str) -> bool:
    return line[0] + line[-1] == "{}" and isinstance(jsons.parse(line), dict)
