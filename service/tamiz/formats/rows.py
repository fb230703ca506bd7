"""What every reader gives: rows, each a tweet or the reason why there is none."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

from tamiz.formats.fields import find_value

#: Files are cut into blocks of about this many characters: one piece of work for one process.
BLOCK_CHARS = 1 << 19
#: A block's results are held in memory, however short its records are.
BLOCK_ROWS = 1 << 13
#: The longest line, CSV cell, JSON value or XML file. Each is held in memory whole.
MAX_RECORD_CHARS = 1 << 25

INPUT_FORMATS = ("json", "jsonl", "csv", "tsv", "parquet", "pan", "whatsapp", "text")

Id = str | int | float


@dataclass(frozen=True)
class ReadOptions:
    """What a user says about files. Whatever is ``None`` is worked out from each file."""

    text_field: str | None = None
    id_field: str | None = None
    author_field: str | None = None
    language_field: str | None = None
    author: str | None = None
    encoding: str | None = None
    input_format: str | None = None
    no_header: bool = False
    #: The path of the records inside nested JSON.
    records: str | None = None


class Problem(NamedTuple):
    code: str
    message: str


#: A like, a notice or a table's totals. It is counted, and is neither a result nor an error.
NOT_A_POST = Problem("not_a_post", "The record is no post.")


@dataclass(slots=True)
class Row:
    """One tweet, and the ``record`` that it came in. With an ``error``, the text is empty.

    Rows with the same ``timeline`` are one author's. It differs from ``author`` where a name
    holds only inside its file, as in PAN's folders, and where a timeline has no name.
    """

    file: str
    line: int
    record: Mapping[str, Any]
    text: str = ""
    id: Any = None
    author: Id | None = None
    timeline: str | None = None
    language: str | None = None
    error: Problem | None = None
    in_timeline: bool = False

    def field(self, name: str) -> Any:
        """Return a field by its name in any letter case, or by a dotted path; else ``None``."""
        value = find_value(self.record, name)
        if value is None and name in ("text", "author") and self.error is None:
            return getattr(self, name)
        return value

    @property
    def error_text(self) -> str:
        return f"{self.file}, line {self.line}: {self.error.message}" if self.error else ""


class Records(Protocol):
    """A piece of a file, cheap to cut off and to send to another process, which parses it."""

    def __iter__(self) -> Iterator[tuple[int, Any]]:
        """Yield each record's first line and its JSON-like value, or a :class:`Problem`."""
