"""One input file, opened with its gzip undone and its progress counted."""

import gzip
import io
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import PurePath
from typing import IO, Any

from tamiz.errors import InputError

HEAD_BYTES = 1 << 16
#: Past ``FREE_BYTES``, data may unpack to this many times its size. Tweets reach about 15.
MAX_INFLATION = 200
FREE_BYTES = 1 << 25


@dataclass
class Source:
    """One file, on disk or in a zip. ``done`` counts how much of its ``size`` has been read."""

    name: str
    size: int
    open_raw: Callable[[], IO[bytes]]
    #: The files of the same folder, by name.
    neighbours: Mapping[str, "Source"] = field(default_factory=dict, repr=False)
    #: Standard input and pipes can be read only once.
    is_stream: bool = False
    in_zip: bool = False
    #: Known once the file has been opened.
    is_gzipped: bool = False
    done: int = 0

    @property
    def path(self) -> PurePath:
        """The name, without ``.gz``."""
        return PurePath(re.sub(r"\.gz$", "", self.name, flags=re.I))

    @contextmanager
    def open(self) -> Iterator[tuple[bytes, IO[bytes]]]:
        """Give the first bytes of the content, and a stream of all of it."""
        self.done = 0
        with self.open_raw() as raw:
            head, stream = _peek(raw, self._advance)
            self.is_gzipped = head.startswith(b"\x1f\x8b")
            if self.is_gzipped:
                if self.in_zip:
                    raise InputError(f"{self.name} is packed twice. Unpack the zip first.")
                head, stream = _peek(gzip.GzipFile(fileobj=stream), self._check_inflation)
            yield head, stream
        self.done = self.size

    def _advance(self, total: int) -> None:
        self.done = total

    def _check_inflation(self, total: int) -> None:
        refuse_bomb(self.name, packed=self.done, unpacked=total)


def reason_of(error: Exception) -> str:
    return str(getattr(error, "strerror", None) or error).rstrip(".")


def refuse_bomb(name: str, packed: int, unpacked: int) -> None:
    if unpacked > max(FREE_BYTES, MAX_INFLATION * packed):
        raise InputError(
            f"{name} unpacks to over {MAX_INFLATION} times its size, as a zip bomb does. "
            "If you trust it, unpack it first."
        )


def _peek(stream: Any, on_read: Callable[[int], None]) -> tuple[bytes, IO[bytes]]:
    replay = _Replay(stream, on_read)
    return replay.head, io.BufferedReader(replay, HEAD_BYTES)


class _Replay(io.RawIOBase):
    """A stream whose head can be looked at first, even on a pipe. It reports its position."""

    def __init__(self, stream: io.BufferedIOBase, on_read: Callable[[int], None]) -> None:
        self.head = stream.read(HEAD_BYTES)
        self._unread = io.BytesIO(self.head)
        self._stream = stream
        self._on_read = on_read
        self._position = 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        count = self._unread.readinto(buffer) or self._stream.readinto(buffer)
        self._position += count
        self._on_read(self._position)
        return count
