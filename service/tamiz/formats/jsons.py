"""JSON Lines, and JSON documents of any size, read a value at a time.

orjson parses the usual line. The standard library has the last word: it keeps integers of any
length exact, and accepts the half emoji and ``NaN`` that JavaScript and pandas write.
"""

import json
import re
import string
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import IO, Any

import orjson

from tamiz.errors import InputError
from tamiz.formats.lines import OVERSIZE, UNDECODABLE, Lines, is_undecodable
from tamiz.formats.rows import BLOCK_CHARS, BLOCK_ROWS, MAX_RECORD_CHARS, Problem

#: What makes a file of the X archive JavaScript rather than JSON.
ASSIGNMENT = re.compile(r"\s*window\.YTD\.[\w.]+\s*=")

_DECODER = json.JSONDecoder(strict=False)
_AROUND_VALUES = " \t\r\n,;\ufeff"
_DIGITS_TO_ZERO = bytes.maketrans(string.digits.encode(), b"0" * 10)
_GAP = re.compile(f"[{_AROUND_VALUES}]*")
_STRUCTURE = re.compile(
    r"""
    "(?:[^"\\\n]++|\\.)*+"?
    | (?P<open>[\[{]) | (?P<close>[\]}]) | (?P<separator>,)
    # Valid JSON never starts an object on a new line without one of , [ : before it.
    | (?P<restart>(?<![,\[:\s])[ \t]*+\n(?=\s*\{))
    | (?P<newline>\n)
    """,
    re.VERBOSE,
)


def parse(text: str) -> Any:
    """Return the one value in ``text``, or a :class:`Problem`."""
    if is_undecodable(text):
        return UNDECODABLE
    text = text.strip(_AROUND_VALUES)
    try:
        value, end = _DECODER.raw_decode(text)
    except json.JSONDecodeError as error:
        cause = f"{error.msg.removesuffix(' at')} at character {error.pos + 1}"
    except (ValueError, RecursionError):
        cause = "a number is too long, or values are nested too deeply"
    else:
        if end == len(text):
            return value
        cause = f"more follows the value at character {end + 1}"
    if breaks := text.count("\n"):
        cause += f"; the record's {breaks + 1:,} lines were not read"
    return Problem("invalid_json", f"Not valid JSON: {cause}.")


def _parse_quickly(text: str) -> Any:
    try:
        return orjson.loads(text)
    except orjson.JSONDecodeError:
        return parse(text)


def _parser_for(text: str) -> Callable[[str], Any]:
    """orjson rounds an integer past 64 bits, so it gets no text that could hold one."""
    zeros = text.encode(errors="replace").translate(_DIGITS_TO_ZERO)
    return parse if b"0" * 20 in zeros or b"-" + b"0" * 19 in zeros else _parse_quickly


class JsonLines(Lines):
    def parser(self) -> Callable[[str], Any]:
        return _parser_for(self.text)


@dataclass(frozen=True)
class JsonValues:
    """The text of some values, each with its first line."""

    values: list[tuple[int, str]]

    def __iter__(self) -> Iterator[tuple[int, Any]]:
        parse_value = _parser_for("".join(text for _, text in self.values))
        for line, text in self.values:
            yield line, parse_value(text)


def split_document(stream: IO[str]) -> Iterator[JsonValues]:
    values: list[tuple[int, str]] = []
    size = 0
    for line, text in _values(stream):
        values.append((line, text))
        size += len(text)
        if size >= BLOCK_CHARS or len(values) == BLOCK_ROWS:
            yield JsonValues(values)
            values, size = [], 0
    yield JsonValues(values)


def _values(stream: IO[str]) -> Iterator[tuple[int, str]]:
    """Yield the items of each outermost array, and every other outermost value."""
    text = stream.read(BLOCK_CHARS)
    assignment = ASSIGNMENT.match(text)
    position = assignment.end() if assignment else 0
    line, counted = 1, 0
    in_array = at_end = False
    while True:
        start = _GAP.match(text, position).end()  # type: ignore[union-attr]
        line += text.count("\n", counted, start)
        counted = start
        if text.startswith("]" if in_array else "[", start):
            in_array, position = not in_array, start + 1
        elif (end := _end_of_value(text, start)) is not None:
            yield line, text[start:end]
            position = end
        elif at_end:
            # An array that stops between items has lost rows too: its "[" reports that.
            if rest := text[start:] or "[" * in_array:
                yield line, rest
            return
        elif len(text) - start > MAX_RECORD_CHARS:
            raise InputError(f"line {line}: {OVERSIZE.message} Write one tweet a line.")
        else:
            more = stream.read(max(BLOCK_CHARS, min(len(text) - start, MAX_RECORD_CHARS // 4)))
            text, position, counted, at_end = text[start:] + more, 0, 0, not more


def _end_of_value(text: str, start: int) -> int | None:
    """Return where the value at ``start`` ends, or ``None`` if it may go on past ``text``."""
    try:
        end = _DECODER.raw_decode(text, start)[1]
    except (ValueError, RecursionError):
        return _end_of_damaged_value(text, start)
    return end if end < len(text) or text[-1] in '}]"' else None


def _end_of_damaged_value(text: str, start: int) -> int | None:
    """Go by brackets alone, so that the values after a damaged one are still read."""
    depth = 0
    for token in _STRUCTURE.finditer(text, start):
        kind = token.lastgroup
        if kind == "open":
            depth += 1
        elif kind == "restart" or (kind and depth == 0):
            return max(token.start(), start + 1)
        elif kind == "close":
            depth -= 1
            if depth == 0:
                return token.end()
    return None
