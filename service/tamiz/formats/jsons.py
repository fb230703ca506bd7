"""JSON Lines, and JSON documents of any size, read a value at a time.

orjson parses the usual line. The standard library has the last word: it keeps integers of any
length exact, and accepts the half emoji and ``NaN`` that JavaScript and pandas write.
"""

import json
import re
import string
from collections.abc import Callable, Generator, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain
from typing import Any

import orjson

from tamiz.errors import InputError
from tamiz.formats.lines import OVERSIZE, UNDECODABLE, Lines, is_undecodable
from tamiz.formats.paths import NO_RECORDS, Path, is_step
from tamiz.formats.rows import BLOCK_CHARS, BLOCK_ROWS, MAX_RECORD_CHARS, Problem

#: What makes a file of the X archive JavaScript rather than JSON.
ASSIGNMENT = re.compile(r"\s*window\.YTD\.[\w.]+\s*=")

_DECODER = json.JSONDecoder(strict=False)
_AROUND_VALUES = " \t\r\n,;\ufeff"
_DIGITS_TO_ZERO = bytes.maketrans(string.digits.encode(), b"0" * 10)
_GAP = re.compile(f"[{_AROUND_VALUES}]*")
_KEY = re.compile(r'("(?:[^"\\\n]++|\\.)*+")\s*:')
_EMPTY_ARRAY = re.compile(r"\[\s*\]")
_BLANK = re.compile(r"\s*")
_AFTER_SCALAR = re.compile(r"[ \t]*+[,;\]}\n]")
_AFTER_VALUE = re.compile(r' *+,? *+(?:\n|\{")|, ?"(?:[^"\\\n]|\\.)*+"[,\]]')
#: A parser that stops this near the end of a text may only have met half a word or an escape.
_LONGEST_TOKEN = len("\\ud83d\\ude00")
_LONGEST_KEY = 1 << 12
_STRUCTURE = re.compile(
    r"""
    "(?:[^"\\\n]++|\\.)*+"?
    | (?P<open>[\[{]) | (?P<close>[\]}]) | (?P<separator>,)
    # Valid JSON never starts an object on a new line without one of , [ : before it.
    | (?P<restart>(?<![,\[:\s])[ \t]*+\n(?=\s*\{))
    | \n(?P<indent>[ \t]*+)(?=[{\]])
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

    values: list[tuple[int, str | Problem]]

    def __iter__(self) -> Iterator[tuple[int, Any]]:
        parse_value = _parser_for("".join(text for _, text in self.values if isinstance(text, str)))
        for line, text in self.values:
            yield line, parse_value(text) if isinstance(text, str) else text

    def __bool__(self) -> bool:
        return bool(self.values)


def split_document(texts: Iterable[str], steps: Path = ()) -> Iterator[JsonValues]:
    """Yield the outermost values, or those at a path, with each array's items in its place."""
    scanner = _Scanner(steps)
    for text in chain(texts, [None]):
        values = list(scanner.scan(text))
        for start in range(0, len(values) or 1, BLOCK_ROWS):
            yield JsonValues(values[start : start + BLOCK_ROWS])


class _Scanner:
    """Enters only the arrays and objects on the way to the records, and holds one at a time."""

    def __init__(self, steps: Path) -> None:
        self._steps = steps
        self._text = ""
        self._size_tried = 0
        self._line = 1
        #: How far along its line the last value began.
        self._column = 0
        #: The closing bracket of each value entered, and how many steps lead to that value.
        self._entered: list[tuple[str, int]] = []
        #: In an object, how many steps lead to the member whose name was just read; -1 if none do.
        self._member: int | None = None
        self._has_found = self._is_cut_in_value = False

    def scan(self, more: str | None) -> Iterator[tuple[int, str | Problem]]:
        """Yield the values that ``more`` completes. ``None`` ends the file."""
        self._text = text = self._text + (more or "")
        # A long value is parsed again only when it has doubled, or may just have ended.
        is_growing = BLOCK_CHARS < self._size_tried <= len(text) < 2 * self._size_tried
        if is_growing and more is not None and not more.endswith(("}\n", "]\n")):
            return
        assignment = None if self._entered else ASSIGNMENT.match(text)
        start = yield from self._values(text, assignment.end() if assignment else 0, more is None)
        self._text = text[start:]
        self._size_tried = len(self._text)
        if more is None and self._entered and not self._is_cut_in_value:
            # A file that stops between items has lost rows too: a "[" reports that.
            yield self._line, "["
        elif self._size_tried > MAX_RECORD_CHARS:
            advice = "If it wraps a list of tweets, name that list's path with --records."
            raise InputError(f"line {self._line}: {OVERSIZE.message} {advice}")

    def _values(
        self, text: str, position: int, at_end: bool
    ) -> Generator[tuple[int, str | Problem], None, int]:
        """Return where the first unfinished value starts."""
        entered, last, counted = self._entered, len(self._steps), 0
        while True:
            start = _GAP.match(text, position).end()  # type: ignore[union-attr]
            newline = text.rfind("\n", counted, start)
            if newline < 0:
                self._column += start - counted
            else:
                self._line += text.count("\n", counted, start)
                self._column = start - newline - 1
            counted, position, first = start, start + 1, text[start : start + 1]
            closer, depth = entered[-1] if entered else (None, 0)
            if not first:
                return start
            if first == closer:
                entered.pop()
                self._member = None
                if last and not entered and not self._has_found:
                    yield self._line, NO_RECORDS
                continue
            if closer == "}" and self._member is None:
                if not (key := _KEY.match(text, start)):
                    if len(text) - start < _LONGEST_KEY:
                        return start
                    raise InputError(f"line {self._line}: Not valid JSON: a name is missing.")
                is_next = is_step(str(parse(key[1])), self._steps[depth])
                self._member, position = depth + 1 if is_next else -1, key.end()
                continue
            depth = depth if self._member is None else self._member
            self._has_found = depth == last or (self._has_found and bool(entered))
            if first == "{" and 0 <= depth < last:
                entered.append(("}", depth))
            elif first == "[" and depth >= 0 and closer != "]":
                entered.append(("]", depth))
                self._has_found |= bool(_EMPTY_ARRAY.match(text, start))
            elif (end := _end_of_value(text, start, self._column, at_end)) is None:
                return start
            else:
                position = end
                self._is_cut_in_value = (
                    at_end and end == len(text) and isinstance(parse(text[start:]), Problem)
                )
                if depth == last:
                    yield self._line, text[start:end]
                elif isinstance(problem := parse(text[start:end]), Problem) or not entered:
                    yield self._line, problem if isinstance(problem, Problem) else NO_RECORDS
            self._member = None


def _end_of_value(text: str, start: int, column: int, at_end: bool) -> int | None:
    """Return where the value at ``start`` ends, or ``None`` if it may go on past ``text``."""
    try:
        end = _DECODER.raw_decode(text, start)[1]
    except json.JSONDecodeError as error:
        is_cut = error.msg.startswith("Unterminated") or len(text) - error.pos < _LONGEST_TOKEN
        if is_cut and not at_end:
            return None
    except (ValueError, RecursionError):
        pass
    else:
        if text[start] in "{[" or _AFTER_SCALAR.match(text, end):
            return end
        if _BLANK.fullmatch(text, end):
            return end if at_end else None
    return _end_of_damaged_value(text, start, column, at_end)


def _end_of_damaged_value(text: str, start: int, column: int, at_end: bool) -> int | None:
    """Go by brackets and indentation, so that the values after a damaged one are still read."""
    depth = 0
    for token in _STRUCTURE.finditer(text, start):
        kind = token.lastgroup
        is_sibling = kind == "indent" and len(token["indent"]) <= column
        if kind == "open":
            depth += 1
        elif kind == "restart" or is_sibling or (kind and depth == 0):
            return max(token.start(), start + 1)
        elif kind == "close" and depth > 1:
            depth -= 1
        elif kind == "close" and _AFTER_VALUE.match(text, token.end()):
            return token.end()
    return len(text) if at_end else None
