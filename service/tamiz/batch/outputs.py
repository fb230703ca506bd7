"""Where results go: down a stream, or into a file that appears whole and can be resumed."""

import json
import os
import shutil
import sqlite3
import sys
import tempfile
import zlib
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Protocol

from tamiz.batch.tally import Tally
from tamiz.errors import InputError, TamizError
from tamiz.formats.sources import reason_of
from tamiz.formats.writers import Writer


@dataclass(frozen=True)
class Piece:
    """The output for one block of input."""

    data: bytes
    tally: Tally


class Output(Protocol):
    def recall(self, key: str) -> Tally | None:
        """If an earlier run wrote the next piece, and from the same input, keep it."""

    def write(self, key: str, piece: Piece) -> None: ...

    def finish(self, tally: Tally) -> None: ...


@contextmanager
def open_output(target: Path | None, writer: Writer) -> Iterator[Output]:
    """``None`` is standard output. A closed pipe raises :class:`BrokenPipeError`."""
    is_stream = target is None or is_device(target)
    if is_stream and not writer.is_streamed:
        raise InputError("This format can't be streamed. Name an output with -o.")
    try:
        with ExitStack() as stack:
            if target is None:
                yield _Stream(sys.stdout.buffer)
            elif is_stream:
                yield _Stream(stack.enter_context(target.open("ab")))
            else:
                yield _Draft(target, writer, stack)
    except BrokenPipeError:
        raise
    except OSError as error:
        message = f"Can't write {target or 'the output'}: {reason_of(error)}."
        if target and not is_stream and draft_folder(target).is_dir():
            message += f" The work so far is kept in {draft_folder(target)} for the next run."
        raise TamizError(message) from error


def is_device(target: Path) -> bool:
    """A pipe, or a name such as ``/dev/stdout``, is written to and never replaced."""
    is_special = target.exists() and not (target.is_file() or target.is_dir())
    return is_special or target.absolute().parent in (Path("/dev"), Path("/dev/fd"))


def draft_folder(target: Path) -> Path:
    target = target.resolve()
    # A folder that exists may be a mounted volume, so it is filled rather than replaced.
    return target / ".tamiz.part" if target.is_dir() else target.with_name(f".{target.name}.part")


class _Stream:
    def __init__(self, stream: IO[bytes]) -> None:
        self._stream = stream

    def recall(self, key: str) -> None:
        return None

    def write(self, key: str, piece: Piece) -> None:
        _write_all(self._stream, piece.data)
        self._stream.flush()

    def finish(self, tally: Tally) -> None:
        pass


class _Draft:
    """Pieces gather in a hidden folder, beside a journal of their keys and checksums.

    A key is a hash of a piece's input, models and options. Nothing is synced until the end: after
    a crash, the checksums show how far the pieces can be trusted.
    """

    def __init__(self, target: Path, writer: Writer, stack: ExitStack) -> None:
        self._target = target.resolve()
        self._writer = writer
        self._folder = draft_folder(target)
        writer.check_target(self._target)
        self._folder.mkdir(mode=0o700, exist_ok=True)
        if self._folder.is_symlink():
            raise TamizError(f"{self._folder} must be a folder, and is a link.")
        self._lock = stack.enter_context(closing(_lock(self._folder / "lock", target)))
        self._journal = stack.enter_context((self._folder / "journal").open("a+b"))
        self._pieces = stack.enter_context((self._folder / "pieces").open("a+b", buffering=0))
        self._is_recalling = self._journal.tell() > 0
        self._journal.seek(0)
        self._pieces.seek(0)
        self._trusted = (0, 0)
        self._has_rows = False
        if not self._is_recalling:
            self._pieces.truncate(0)
        stack.callback(self._remove_if_empty)

    def recall(self, key: str) -> Tally | None:
        tally = self._next_tally(key) if self._is_recalling else None
        if tally is None:
            self._stop_recalling()
        else:
            self._trusted = (self._journal.tell(), self._pieces.tell())
            self._has_rows |= bool(tally.results or tally.errors)
        return tally

    def write(self, key: str, piece: Piece) -> None:
        _write_all(self._pieces, piece.data)
        tally = piece.tally
        entry = [key, len(piece.data), zlib.crc32(piece.data), tally.counts, tally.first_error]
        self._journal.write(json.dumps(entry).encode() + b"\n")
        self._journal.flush()
        self._has_rows |= bool(tally.results or tally.errors)

    def finish(self, tally: Tally) -> None:
        self._stop_recalling()
        # Windows moves no file that is open.
        self._pieces.close()
        finished = self._writer.finish(self._folder / "pieces", tally.counts)
        self._writer.check_target(self._target)
        if self._target.is_dir():
            self._replace_content(finished)
        else:
            if finished.is_file():
                with finished.open("r+b") as file:
                    os.fsync(file.fileno())
            if self._target.exists():
                shutil.copymode(self._target, finished)
            finished.replace(self._target)
        self._remove()

    def _replace_content(self, finished: Path) -> None:
        replaced = Path(tempfile.mkdtemp(dir=self._folder))
        for old in [path for path in self._target.iterdir() if not path.name.startswith(".")]:
            old.rename(replaced / old.name)
        for new in list(finished.iterdir()):
            new.rename(self._target / new.name)

    def _next_tally(self, key: str) -> Tally | None:
        line = self._journal.readline()
        try:
            written_key, size, checksum, counts, first_error = json.loads(line)
        except ValueError:
            return None
        if written_key != key or not line.endswith(b"\n"):
            return None
        is_intact = zlib.crc32(self._pieces.read(size)) == checksum
        return Tally(Counter(counts), first_error) if is_intact else None

    def _stop_recalling(self) -> None:
        if self._is_recalling:
            self._is_recalling = False
            for file, size in zip((self._journal, self._pieces), self._trusted, strict=True):
                file.seek(size)
                file.truncate(size)

    def _remove_if_empty(self) -> None:
        if not self._has_rows and not self._is_recalling:
            self._remove()

    def _remove(self) -> None:
        for file in (self._pieces, self._journal, self._lock):
            file.close()
        shutil.rmtree(self._folder, ignore_errors=True)


def _lock(path: Path, target: Path) -> sqlite3.Connection:
    """SQLite locks on every platform, and its lock ends with this process, not with its workers."""
    try:
        lock = sqlite3.connect(path, timeout=0, isolation_level=None)
    except sqlite3.Error as error:
        raise OSError(str(error)) from error
    try:
        lock.executescript("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE")
    except sqlite3.Error as error:
        lock.close()
        if error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
            raise TamizError(f"Another job is writing {target}.") from None
        raise OSError(str(error)) from error
    return lock


def _write_all(file: IO[bytes], data: bytes) -> None:
    """An unbuffered file may take only a part, and raise on the next try."""
    rest = memoryview(data)
    while rest:
        rest = rest[file.write(rest) :]
