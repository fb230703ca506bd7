"""Files of one record a line: plain text, and the cutting that JSON Lines shares with it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import IO, Any

from tamiz.formats.rows import BLOCK_CHARS, BLOCK_ROWS, MAX_RECORD_CHARS, Problem, Records

UNDECODABLE = Problem(
    "invalid_encoding",
    "The text is not in the expected encoding (UTF-8 by default). Name the file's with "
    "--encoding, such as cp1252 for Excel's CSV or utf-16 for its Unicode text.",
)
OVERSIZE = Problem("record_too_long", f"The record is over {MAX_RECORD_CHARS:,} characters long.")


def is_undecodable(text: str) -> bool:
    """Files are decoded with ``surrogateescape``, so that a bad byte spoils only its own row."""
    try:
        text.encode()
    except UnicodeEncodeError:
        return True
    return False


@dataclass(frozen=True)
class Failure:
    """Stands for records that could not be read."""

    line: int
    problem: Problem

    def __iter__(self) -> Iterator[tuple[int, Any]]:
        yield self.line, self.problem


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

    def parser(self) -> Callable[[str], Any]:
        return lambda line: UNDECODABLE if is_undecodable(line) else line


def split_lines(stream: IO[str], kind: type[Lines] = Lines) -> Iterator[Records]:
    number = 1
    while text := stream.read(BLOCK_CHARS):
        rest = "" if text.endswith("\n") else stream.readline(MAX_RECORD_CHARS)
        oversize = len(rest) == MAX_RECORD_CHARS and not rest.endswith("\n")
        text = text[: text.rfind("\n") + 1] if oversize else text + rest
        breaks = text.count("\n")
        if breaks <= BLOCK_ROWS:
            yield kind(number, text)
        else:
            lines = text.split("\n")
            for start in range(0, len(lines), BLOCK_ROWS):
                yield kind(number + start, "\n".join(lines[start : start + BLOCK_ROWS]))
        number += breaks
        if oversize:
            yield Failure(number, OVERSIZE)
            number += 1
            while rest and not rest.endswith("\n"):
                rest = stream.readline(BLOCK_CHARS)
