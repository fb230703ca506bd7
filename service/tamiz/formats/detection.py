"""Tells a file's format from its name and how it begins."""

import re

from tamiz.errors import InputError
from tamiz.formats import fields, jsons
from tamiz.formats.headers import find_table
from tamiz.formats.lines import is_undecodable
from tamiz.formats.rows import ReadOptions

_LINE_SUFFIXES = (".jsonl", ".ndjson")
_JSON_SUFFIXES = (*_LINE_SUFFIXES, ".json", ".js")
_TABLE_SUFFIXES = (".csv", ".tsv", ".tab")
_JSON_START = re.compile(r'\{\s*(?:"[^"\n]*"\s*:|\})|\[\s*(?:\{\s*["}]|"[^\n]*"\s*[,\]]|\]\s*$)')
_SPREAD_VALUE = re.compile(r"^\[|[{\[,]$")
_XML_START = re.compile(r"<(?:\?xml|!DOCTYPE|author\b)", re.I)
_UNREADABLE = {
    b"PK\x03\x04": "A zip must be given by its own path",
    b"\xd0\xcf\x11\xe0": "This is a workbook. Save it as CSV UTF-8",
    b"BZh91AY": "This is a bzip2 file. Unpack it first",
    b"\xfd7zXZ": "This is an xz file. Unpack it first",
    b"\x28\xb5\x2f\xfd": "This is a Zstandard file. Unpack it first",
}


def format_of(suffix: str, head: bytes, text: str, options: ReadOptions) -> str:
    """``head`` is the file's first bytes, and ``text`` is those decoded."""
    for magic, advice in _UNREADABLE.items():
        if head.startswith(magic):
            raise InputError(f"{advice}.")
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
