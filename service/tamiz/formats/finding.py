"""The files behind a user's arguments: folders are walked and zips listed."""

import io
import os
import re
import stat
import sys
import zipfile
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path, PurePath
from typing import IO, Any

from tamiz.errors import InputError
from tamiz.formats.detection import WORKBOOK_SUFFIXES
from tamiz.formats.sources import Source, reason_of, refuse_bomb

STDIN = "-"

_DATA_SUFFIXES = frozenset(
    {".json", ".jsonl", ".ndjson", ".csv", ".tsv", ".tab", ".parquet", ".pq", ".txt", ".xml"}
).union(WORKBOOK_SUFFIXES)
_NOT_DATA = re.compile(r"readme|licen[cs]e|truth|.*[._-](labels?|truth|etiquetas)|labels?", re.I)
_ARCHIVE_TWEETS = re.compile(r"tweets?(?:-part(\d+))?\.js(?:\.gz)?", re.I)
_ZIP_MARKS = (b"PK\x03\x04", b"PK\x05\x06")
_OUTBOX = "outbox.json"
_ARCHIVE_MARKS = re.compile(r"(account|manifest|direct-messages?)\.js", re.I)


@dataclass
class Inputs:
    """The files to read, and the names of those in folders that were passed over."""

    sources: list[Source] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)
    #: The output, if it is among a folder's files. It is not one of ``sources``.
    output: Source | None = None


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


def find_in_bytes(name: str, content: bytes) -> Inputs:
    """List what a file in memory holds."""
    inputs = Inputs()
    try:
        if content.startswith(_ZIP_MARKS) and not _is_workbook(io.BytesIO(content)):
            _add_zip(name, len(content), zipfile.ZipFile(io.BytesIO(content)), inputs)
        else:
            inputs.sources.append(Source(name, len(content), partial(io.BytesIO, content)))
    except (zipfile.BadZipFile, NotImplementedError, ValueError) as error:
        raise InputError(f"Can't read {name}: {reason_of(error)}.") from error
    return inputs


def is_archive_tweets(source: Source) -> bool:
    return bool(_ARCHIVE_TWEETS.fullmatch(PurePath(source.name).name))


def _add(name: str, inputs: Inputs, output: os.stat_result | None, open_zips: ExitStack) -> None:
    path = Path(name)
    if name == STDIN:
        with suppress(OSError, ValueError):  # It may be no file at all.
            if _is_same(os.fstat(sys.stdin.fileno()), output):
                raise InputError("Standard input and the output are the same file.")
        inputs.sources.append(Source("stdin", 0, lambda: sys.stdin.buffer, is_stream=True))
    elif path.is_dir():
        found = []
        for file in _walk(path, output):
            if _is_same(file.stat(), output):
                inputs.output = _on_disk(file)
            else:
                found.append(_on_disk(file))
        _add_folder(name, found, inputs)
    elif not path.is_file():
        path.stat()
        inputs.sources.append(Source(name, 0, lambda: path.open("rb"), is_stream=True))
    elif _is_same(path.stat(), output):
        raise InputError(f"{name} is both an input and the output.")
    elif _is_zip(path) and not _is_workbook(path):
        _add_zip(name, path.stat().st_size, open_zips.enter_context(zipfile.ZipFile(path)), inputs)
    else:
        inputs.sources.append(_on_disk(path))


def _add_zip(name: str, size: int, archive: zipfile.ZipFile, inputs: Inputs) -> None:
    members = {member.filename: member for member in archive.infolist() if not member.is_dir()}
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
    refuse_bomb(name, packed=size, unpacked=unpacked)
    for inner, member in members.items():
        refuse_bomb(f"{name}/{inner}", packed=member.compress_size, unpacked=member.file_size)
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
    # Mastodon's has likes, bookmarks and media beside its outbox.
    archives |= {
        s.path.parent for s in found if s.path.name == _OUTBOX and "actor.json" in s.neighbours
    }
    before = len(inputs.sources)
    for source in found:
        if is_archive_tweets(source) or source.path.name == _OUTBOX:
            inputs.sources.append(source)
        elif archives and not archives.isdisjoint(source.path.parents):
            continue
        elif source.path.suffix.lower() not in _DATA_SUFFIXES and not _is_dump(source):
            inputs.skipped.append(source.name)
        elif source.path.suffix.lower() != ".txt" or not _NOT_DATA.fullmatch(source.path.stem):
            inputs.sources.append(source)
    if len(inputs.sources) == before:
        suffixes = ", ".join(sorted(_DATA_SUFFIXES))
        raise InputError(f"{name} holds no tweets.js and no file that ends in {suffixes}.")


def _is_dump(source: Source) -> bool:
    """Reddit's dumps, such as ``RC_2020-01.zst``, have no suffix but their packing's."""
    return not source.path.suffix and source.name.lower().endswith(".zst")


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


def _walk(folder: Path, output: os.stat_result | None) -> Iterator[Path]:
    for path in folder.iterdir():
        if _is_hidden(path.name):
            continue
        if path.is_file():
            yield path
        elif path.is_dir():
            is_loop = path.resolve() in (above.resolve() for above in path.parents)
            # A folder as the output is a PAN submission, which checks what it would replace.
            is_output = output is not None and os.path.samestat(path.stat(), output)
            yield from () if is_loop or is_output else _walk(path, output)


def _is_hidden(name: str) -> bool:
    return name.startswith((".", "__MACOSX", "_SUCCESS", "_temporary", "~$"))


def _is_same(file: os.stat_result, other: os.stat_result | None) -> bool:
    return other is not None and stat.S_ISREG(file.st_mode) and os.path.samestat(file, other)


def _is_workbook(path: Path | IO[bytes]) -> bool:
    with zipfile.ZipFile(path) as archive:
        return not {"[Content_Types].xml", "mimetype"}.isdisjoint(archive.namelist())


def _is_zip(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(4) in _ZIP_MARKS
