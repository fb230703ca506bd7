"""Bytes as text, text as whole lines, and the files that have one record a line."""

import codecs
import io
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from tamiz.formats.rows import BLOCK_ROWS, MAX_RECORD_CHARS, Problem, Records

UNDECODABLE = Problem(
    "invalid_encoding",
    "The text is not in the expected encoding (UTF-8 by default). Name the file's with "
    "--encoding, such as cp1252 for Excel's CSV or utf-16 for its Unicode text.",
)
OVERSIZE = Problem("record_too_long", f"The record is over {MAX_RECORD_CHARS:,} characters long.")


def decode(chunks: Iterable[bytes], encoding: str | None, translate: bool = True) -> Iterator[str]:
    """Give the text of each chunk. With ``translate``, every line ends in a line feed."""
    name = codecs.lookup(encoding or "utf-8").name
    # What doesn't fit UTF-16 is half an emoji, which is scored as it is in JSON.
    errors = "replace" if name.startswith(("utf-16", "utf-32")) else "surrogateescape"
    decoder: Any = codecs.getincrementaldecoder("utf-8-sig" if name == "utf-8" else name)(errors)
    decoder = io.IncrementalNewlineDecoder(decoder, translate)
    yield from map(decoder.decode, chunks)
    yield decoder.decode(b"", final=True)


def is_undecodable(text: str) -> bool:
    """Files are decoded with ``surrogateescape``, so that a bad byte spoils only its own row."""
    try:
        text.encode()
    except UnicodeEncodeError:
        return True
    return False


def whole_lines(texts: Iterable[str]) -> Iterator[str | None]:
    """For each text, give the lines that it completes. ``None`` is a line that is too long."""
    held: list[str] = []
    size = 0
    for text in texts:
        end = max(text.rfind("\n"), text.rfind("\r")) + 1
        first = (
            len(io.StringIO(text, newline="").readline()) if size + end > MAX_RECORD_CHARS else 0
        )
        if not end:
            size += len(text)
            held = [] if size > MAX_RECORD_CHARS else held
            held.append(text)
            yield ""
            continue
        if size + first > MAX_RECORD_CHARS:
            yield None
            yield text[first:end]
        else:
            yield "".join([*held, text[:end]])
        held, size = [text[end:]], len(text) - end
    yield None if size > MAX_RECORD_CHARS else "".join(held)


@dataclass(frozen=True)
class Parsed:
    """Records that need no more parsing, each with its first line."""

    records: list[tuple[int, Any]]

    def __iter__(self) -> Iterator[tuple[int, Any]]:
        return iter(self.records)

    def __bool__(self) -> bool:
        return bool(self.records)


@dataclass(frozen=True)
class Lines:
    """Whole lines of a file. Each that is not blank is a tweet."""

    first_line: int
    text: str

    def __iter__(self) -> Iterator[tuple[int, Any]]:
        parse = self.parser()
        # Not splitlines(), which also breaks at characters that tweets hold.
        for number, line in enumerate(self.text.split("\n"), self.first_line):
            if line and not line.isspace():
                yield number, parse(line)

    def __bool__(self) -> bool:
        return bool(self.text)

    def parser(self) -> Callable[[str], Any]:
        return lambda line: UNDECODABLE if is_undecodable(line) else line


def split_lines(texts: Iterable[str], kind: type[Lines] = Lines) -> Iterator[Records]:
    number = 1
    for text in whole_lines(texts):
        if text is None:
            yield Parsed([(number, OVERSIZE)])
            number += 1
            continue
        breaks = text.count("\n")
        if breaks <= BLOCK_ROWS:
            yield kind(number, text)
        else:
            lines = text.split("\n")
            for start in range(0, len(lines), BLOCK_ROWS):
                yield kind(number + start, "\n".join(lines[start : start + BLOCK_ROWS]))
        number += breaks
