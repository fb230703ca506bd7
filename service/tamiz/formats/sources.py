"""The files behind a user's arguments: folders are walked, zips listed and gzip undone."""

import gzip
import io
import os
import re
import sys
import zipfile
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path, PurePath
from typing import IO, Any

from tamiz.errors import InputError

STDIN = "-"
HEAD_BYTES = 1 << 16
#: Past ``FREE_BYTES``, data may unpack to this many times its size. Tweets reach about 15.
MAX_INFLATION = 200
FREE_BYTES = 1 << 25

_DATA_SUFFIXES = frozenset(
    {".json", ".jsonl", ".ndjson", ".csv", ".tsv", ".tab", ".parquet", ".pq", ".txt", ".xml"}
)
_NOT_DATA = re.compile(r"readme|licen[cs]e|truth|.*[._-](labels?|truth|etiquetas)|labels?", re.I)
_ARCHIVE_TWEETS = re.compile(r"tweets?(?:-part(\d+))?\.js(?:\.gz)?", re.I)
_ARCHIVE_MARKS = re.compile(r"(account|manifest|direct-messages?)\.js", re.I)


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
        _refuse_bomb(self.name, packed=self.done, unpacked=total)


@dataclass
class Inputs:
    """The files to read, and the names of those in folders that were passed over."""

    sources: list[Source] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)


@contextmanager
def find_sources(
    paths: Iterable[str | os.PathLike[str]], output: os.stat_result | None = None
) -> Iterator[Inputs]:
    """List what ``paths`` hold, in order. ``output`` is a file that must not be read."""
    inputs = Inputs()
    with ExitStack() as open_zips:
        for path in paths:
            name = os.fspath(path)
            try:
                _add(name, inputs, output, open_zips)
            except (OSError, zipfile.BadZipFile) as error:
                raise InputError(f"Can't read {name}: {reason_of(error)}.") from error
        yield inputs


def reason_of(error: Exception) -> str:
    return str(getattr(error, "strerror", None) or error).rstrip(".")


def is_archive_tweets(source: Source) -> bool:
    return bool(_ARCHIVE_TWEETS.fullmatch(PurePath(source.name).name))


def _add(name: str, inputs: Inputs, output: os.stat_result | None, open_zips: ExitStack) -> None:
    path = Path(name)
    if name == STDIN:
        inputs.sources.append(Source("stdin", 0, lambda: sys.stdin.buffer, is_stream=True))
    elif path.is_dir():
        found = [_on_disk(file) for file in _walk(path) if not _is_same(file, output)]
        _add_folder(name, found, inputs)
    elif not path.is_file():
        path.stat()
        inputs.sources.append(Source(name, 0, lambda: path.open("rb"), is_stream=True))
    elif _is_same(path, output):
        raise InputError(f"{name} is both an input and the output.")
    elif _is_zip(path):
        _add_zip(name, open_zips.enter_context(zipfile.ZipFile(path)), inputs)
    else:
        inputs.sources.append(_on_disk(path))


def _add_zip(name: str, archive: zipfile.ZipFile, inputs: Inputs) -> None:
    members = {member.filename: member for member in archive.infolist() if not member.is_dir()}
    if "[Content_Types].xml" in members or "mimetype" in members:
        raise InputError(f"{name} is a workbook or a document. Save it as CSV UTF-8.")
    if any(member.flag_bits & 1 for member in members.values()):
        raise InputError(f"{name} is locked with a password. Unpack it first.")
    found = []
    folders: dict[PurePath, dict[str, Source]] = defaultdict(dict)
    for inner, member in members.items():
        path = PurePath(inner)
        if not any(map(_is_hidden, path.parts)):
            opener = partial(archive.open, member)
            source = Source(
                f"{name}/{inner}", member.file_size, opener, folders[path.parent], in_zip=True
            )
            folders[path.parent][path.name] = source
            found.append(source)
    # zipfile stops each member at its declared size, so that can be trusted.
    unpacked = sum(source.size for source in found)
    _refuse_bomb(name, packed=Path(name).stat().st_size, unpacked=unpacked)
    for inner, member in members.items():
        _refuse_bomb(f"{name}/{inner}", packed=member.compress_size, unpacked=member.file_size)
    _add_folder(name, found, inputs)


def _add_folder(name: str, found: list[Source], inputs: Inputs) -> None:
    found.sort(key=_natural_order)
    # An X archive holds private messages too, so nothing but its tweets is opened.
    archives = {
        folder.parent if folder.name == "data" else folder
        for source in found
        if _ARCHIVE_MARKS.fullmatch(source.path.name)
        for folder in [source.path.parent]
    }
    before = len(inputs.sources)
    for source in found:
        if is_archive_tweets(source):
            inputs.sources.append(source)
        elif archives and not archives.isdisjoint(source.path.parents):
            continue
        elif source.path.suffix.lower() not in _DATA_SUFFIXES:
            inputs.skipped.append(source.name)
        elif source.path.suffix.lower() != ".txt" or not _NOT_DATA.fullmatch(source.path.stem):
            inputs.sources.append(source)
    if len(inputs.sources) == before:
        suffixes = ", ".join(sorted(_DATA_SUFFIXES))
        raise InputError(f"{name} holds no tweets.js and no file that ends in {suffixes}.")


def _natural_order(source: Source) -> tuple[Any, ...]:
    """Put ``tweets.js`` before ``tweets-part2.js``, and that before ``tweets-part10.js``."""
    part = _ARCHIVE_TWEETS.fullmatch(source.path.name)
    return source.path.parent.parts, int(part[1] or 0) if part else 0, source.name


class _Folder(Mapping[str, Source]):
    """The files of a folder on disk, looked up on demand."""

    def __init__(self, path: Path) -> None:
        self.path = path

    def __getitem__(self, name: str) -> Source:
        if not (self.path / name).is_file():
            raise KeyError(name)
        return _on_disk(self.path / name)

    def __iter__(self) -> Iterator[str]:
        return (path.name for path in sorted(self.path.iterdir()) if path.is_file())

    def __len__(self) -> int:
        return sum(1 for _ in self)


def _on_disk(path: Path) -> Source:
    return Source(str(path), path.stat().st_size, lambda: path.open("rb"), _Folder(path.parent))


def _walk(folder: Path) -> Iterator[Path]:
    for path in folder.iterdir():
        if _is_hidden(path.name):
            continue
        if path.is_file():
            yield path
        elif path.is_dir() and path.resolve() not in (above.resolve() for above in path.parents):
            yield from _walk(path)


def _is_hidden(name: str) -> bool:
    return name.startswith((".", "__MACOSX", "_SUCCESS", "_temporary", "~$"))


def _is_same(path: Path, other: os.stat_result | None) -> bool:
    return other is not None and os.path.samestat(path.stat(), other)


def _is_zip(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(4) in (b"PK\x03\x04", b"PK\x05\x06")


def _refuse_bomb(name: str, packed: int, unpacked: int) -> None:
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
