"""One input file, as chunks of bytes: unpacked, with its progress counted, and live on a pipe."""

import bz2
import gzip
import io
import lzma
import re
import select
import shutil
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import chain
from pathlib import PurePath
from typing import IO, Any

from tamiz.errors import InputError
from tamiz.formats.rows import BLOCK_CHARS

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

HEAD_BYTES = 1 << 16
#: Past ``FREE_BYTES``, data may unpack to this many times its size. Tweets reach about 15.
MAX_INFLATION = 200
FREE_BYTES = 1 << 25
UNPACKING_ERRORS = (lzma.LZMAError, zstd.ZstdError)

# Reddit's dumps are packed with a window of 2 GiB, which is refused by default.
_ZSTD_OPTIONS: dict[int, int] = {zstd.DecompressionParameter.window_log_max: 31}
_UNPACKERS: dict[bytes, Callable[[IO[bytes]], Any]] = {
    rb"\x1f\x8b": gzip.open,
    rb"\x28\xb5\x2f\xfd|[P-_]\x2a\x4d\x18": lambda file: zstd.open(file, options=_ZSTD_OPTIONS),
    rb"BZh\d1AY&SY": bz2.open,
    rb"\xfd7zXZ\x00": lzma.open,
}
_PACKED_SUFFIX = re.compile(r"\.(?:gz|zstd?|bz2|xz)$", re.I)

#: On a live pipe, a chunk ends after this long, or once nothing has come for ``_SILENCE_SECONDS``.
_CHUNK_SECONDS = 0.2
_SILENCE_SECONDS = 0.005
_LETTER = re.compile(rb"[\w\x80-\xff]")
_HEADER_ALONE = re.compile(rb'\s*[\w"\x80-\xff.]++(?:[,;\t|][\w"\x80-\xff.]++)+\s*')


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
    #: Whether to pass on what a stream has sent, without waiting for a full chunk.
    is_live: bool = False
    #: Known once the file has been opened.
    is_packed: bool = False
    done: int = 0
    #: What reading left out, in words for the user.
    warnings: set[str] = field(default_factory=set)
    _is_short: bool = False

    @property
    def path(self) -> PurePath:
        """The name, without ``.gz`` or the like."""
        return PurePath(_PACKED_SUFFIX.sub("", self.name))

    @property
    def is_paused(self) -> bool:
        """Whether the next chunk may be long in coming, so that no row should wait for it."""
        return self._is_short and not self.is_packed

    @contextmanager
    def open(self) -> Iterator[tuple[bytes, Iterator[bytes]]]:
        """Give the first bytes of the content, and all of it in chunks."""
        self.done, self.is_packed = 0, False
        with self.open_raw() as raw:
            chunks = self._live_chunks(raw) if self.is_live else _full_chunks(raw)
            head, chunks = self._peek(self._counted(chunks))
            for magic, unpack in _UNPACKERS.items():
                if re.match(magic, head):
                    if self.in_zip:
                        raise InputError(f"{self.name} is packed twice. Unpack the zip first.")
                    self.is_packed = True
                    head, chunks = self._peek(self._unpacked(unpack(as_file(chunks))))
                    break
            yield head, chunks
        self.done = self.size

    @contextmanager
    def seekable(self, chunks: Iterator[bytes]) -> Iterator[IO[bytes]]:
        """Give the content as a file on disk, for the formats that are read from their end."""
        if not (self.is_stream or self.in_zip or self.is_packed):
            with self.open_raw() as file:
                yield file
            return
        with tempfile.TemporaryFile() as copy:
            shutil.copyfileobj(as_file(chunks), copy)
            copy.seek(0)
            yield copy

    def _peek(self, chunks: Iterator[bytes]) -> tuple[bytes, Iterator[bytes]]:
        seen, head = [], b""
        for chunk in chunks:
            seen.append(chunk)
            head += chunk[: HEAD_BYTES - len(head)]
            if len(head) == HEAD_BYTES or (self.is_paused and _shows_format(head)):
                break
        return head, chain(seen, chunks)

    def _counted(self, chunks: Iterator[bytes]) -> Iterator[bytes]:
        for chunk in chunks:
            self.done += len(chunk)
            yield chunk

    def _unpacked(self, stream: IO[bytes]) -> Iterator[bytes]:
        total = 0
        for chunk in _full_chunks(stream):
            total += len(chunk)
            refuse_bomb(self.name, packed=self.done, unpacked=total)
            yield chunk

    def _live_chunks(self, pipe: Any) -> Iterator[bytes]:
        """Block only after a short chunk, which may be empty: by then no row is held back."""
        # The first chunk decides the format, so it is given more time.
        self._is_short, silence = True, _CHUNK_SECONDS
        while True:
            chunk, deadline = bytearray(), None
            must_read = self._is_short
            while len(chunk) < BLOCK_CHARS and (must_read or _has_more(pipe, silence)):
                if not (more := pipe.read1(BLOCK_CHARS - len(chunk))):
                    self._is_short = False
                    yield bytes(chunk)
                    return
                chunk += more
                must_read, deadline = False, deadline or time.monotonic() + _CHUNK_SECONDS
                if time.monotonic() > deadline:
                    break
            self._is_short, silence = len(chunk) < BLOCK_CHARS, _SILENCE_SECONDS
            yield bytes(chunk)


def reason_of(error: Exception) -> str:
    return str(getattr(error, "strerror", None) or error).rstrip(".")


def refuse_bomb(name: str, packed: int, unpacked: int) -> None:
    if unpacked > max(FREE_BYTES, MAX_INFLATION * packed):
        raise InputError(
            f"{name} unpacks to over {MAX_INFLATION} times its size, as a zip bomb does. "
            "If you trust it, unpack it first."
        )


def as_file(chunks: Iterator[bytes]) -> IO[bytes]:
    return io.BufferedReader(_Joined(chunks))


class _Joined(io.RawIOBase):
    def __init__(self, chunks: Iterator[bytes]) -> None:
        self._chunks = filter(None, chunks)
        self._chunk = io.BytesIO()

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if count := self._chunk.readinto(buffer):
            return count
        self._chunk = io.BytesIO(next(self._chunks, b""))
        return self._chunk.readinto(buffer)


def _full_chunks(stream: IO[bytes]) -> Iterator[bytes]:
    while chunk := stream.read(BLOCK_CHARS):
        yield chunk


def _has_more(pipe: IO[bytes], seconds: float) -> bool:
    try:
        return bool(select.select([pipe], [], [], seconds)[0])
    except io.UnsupportedOperation:  # Not a pipe, but bytes in memory.
        return True
    except OSError:  # Windows can't ask a pipe, so each read is a chunk.
        return False


def _shows_format(head: bytes) -> bool:
    """Tell whether the start of a stream has a whole record: a line of text, or an object."""
    lines = head[: head.rfind(b"\n") + 1]
    has_line = _LETTER.search(lines) and not _HEADER_ALONE.fullmatch(lines)
    return bool(has_line or (head.lstrip()[:1] in (b"[", b"{") and b"}" in head))
