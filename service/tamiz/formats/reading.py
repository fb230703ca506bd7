"""Cuts a file of any format into blocks."""

import io
import re
import zipfile
import zlib
from collections.abc import Generator, Iterator
from dataclasses import replace
from typing import IO, Any

from tamiz.errors import InputError
from tamiz.formats import archive, fields, jsons
from tamiz.formats.detection import format_of
from tamiz.formats.finding import is_archive_tweets
from tamiz.formats.headers import find_table
from tamiz.formats.layouts import NO_TEXT_FIELD, layout_of
from tamiz.formats.lines import OVERSIZE, UNDECODABLE, Failure, is_undecodable, split_lines
from tamiz.formats.pan import PanAuthor
from tamiz.formats.records import Block
from tamiz.formats.rows import MAX_RECORD_CHARS, Problem, ReadOptions, Records, Row
from tamiz.formats.sources import HEAD_BYTES, Source, reason_of
from tamiz.formats.tables import split_table

_RECORDS_CHECKED = 200
_READ_ERRORS = (OSError, EOFError, zlib.error, zipfile.BadZipFile, NotImplementedError)


def read_blocks(source: Source, options: ReadOptions) -> Generator[Block, None, None]:
    """Yield a file's blocks. If the file as a whole is at fault, raise :class:`InputError`."""
    try:
        with source.open() as (head, stream):
            yield from _blocks(source, head, stream, options)
    except UnicodeError as error:
        raise InputError(f"{source.name}: {UNDECODABLE.message}") from error
    except _READ_ERRORS as error:
        raise InputError(f"Can't read {source.name} to its end: {reason_of(error)}.") from error
    except InputError as error:
        named = str(error).startswith(source.name)
        raise InputError(str(error) if named else f"{source.name}: {error}") from error


def check_fields(block: Block) -> list[Row]:
    """Return a file's first rows, or refuse it if they show that its fields can't be told."""
    options = block.options
    chosen = {
        "--id-field": options.id_field,
        "--author-field": options.author_field,
        "--language-field": options.language_field,
    }
    rows = block.rows(_RECORDS_CHECKED)
    parsed = [row for row in rows if row.record]
    errors = [row.error for row in parsed if row.error and row.error.code == NO_TEXT_FIELD]
    if errors and len(errors) == len(rows):
        raise InputError(f"{block.file}: {errors[0].message}")
    names = list(dict.fromkeys(name for row in parsed for name in row.record))
    for option, name in chosen.items():
        if name is not None and parsed and not fields.has_field(names, name):
            raise InputError(
                f"{block.file}: {option} is {name!r}, but the fields are: "
                f"{fields.list_names(names)}."
            )
    return rows


def _blocks(
    source: Source, head: bytes, stream: IO[bytes], options: ReadOptions
) -> Iterator[Block]:
    # The last character of a full head may be cut in two.
    most_chars = HEAD_BYTES // 4 - 4 if len(head) == HEAD_BYTES else -1
    text = _decode(io.BytesIO(head), options).read(most_chars)
    kind = format_of(source.path.suffix.lower(), head, text, options)
    block = Block(source.name, [], options)
    if kind == "parquet":
        yield from _parquet_blocks(source, stream, block)
        return
    if kind == "pan":
        yield _pan_block(source, stream, block)
        return
    # NUL means UTF-16 without its mark. In JSON, a bad byte is only its own row's error.
    is_garbled = is_undecodable(text) and kind in ("csv", "text")
    if is_garbled or text[:200].count("\0") > len(text[:200]) // 4:
        raise InputError(UNDECODABLE.message)

    pieces: Iterator[Records]
    if kind == "csv":
        table = find_table(text, options)
        if table.columns and (problem := layout_of(table.columns, options).no_text):
            advice = "If the first row is not a header, add --no-header."
            raise InputError(f"{problem.message} {'' if options.no_header else advice}".strip())
        block = replace(block, columns=table.columns)
        pieces = split_table(_decode(stream, options, newline=""), table)
    elif kind == "text":
        block = replace(block, author=source.path.stem, timeline=f"{source.name}\0")
        pieces = split_lines(_decode(stream, options))
    elif kind == "jsonl":
        pieces = split_lines(_decode(stream, options), jsons.JsonLines)
    else:
        pieces = jsons.split_document(_decode(stream, options))
    if is_archive_tweets(source) or jsons.ASSIGNMENT.match(text):
        yield from _archive_blocks(source, text, pieces, block)
    else:
        yield from (replace(block, records=piece) for piece in pieces)


def _decode(stream: IO[bytes], options: ReadOptions, newline: str | None = None) -> IO[str]:
    encoding = options.encoding or "utf-8"
    if fields.fold(encoding) == "utf8":
        encoding = "utf-8-sig"
    return io.TextIOWrapper(stream, encoding, errors="surrogateescape", newline=newline)


def _parquet_blocks(source: Source, stream: IO[bytes], block: Block) -> Iterator[Block]:
    from tamiz.formats.parquet import split_parquet

    # Parquet is read from its end, so anything but a plain file is first copied to one.
    is_plain_file = not (source.is_stream or source.in_zip or source.is_gzipped)
    with source.open_raw() if is_plain_file else stream as file:
        for columns, piece in split_parquet(file):
            source.done = max(source.done, file.tell()) if is_plain_file else source.done
            yield replace(block, records=piece, columns=columns)


def _pan_block(source: Source, stream: IO[bytes], block: Block) -> Block:
    name = source.path.stem
    block = replace(block, author=name, timeline=source.name)
    readable: IO[Any] = stream
    if block.options.encoding:
        readable = io.TextIOWrapper(stream, block.options.encoding)
    content = readable.read(MAX_RECORD_CHARS + 1)
    if len(content) > MAX_RECORD_CHARS:
        return replace(block, records=Failure(1, OVERSIZE))
    # The fields of PAN's files are fixed, whatever was chosen for other files of the job.
    options = ReadOptions(author=block.options.author, language_field=block.options.language_field)
    return replace(block, records=PanAuthor(name, content), options=options)


def _archive_blocks(
    source: Source, start: str, pieces: Iterator[Records], block: Block
) -> Iterator[Block]:
    assignment = jsons.ASSIGNMENT.match(start)
    if assignment and not re.search(r"tweets?\.part", assignment[0]):
        raise InputError("This part of the X archive holds no tweets. Give the zip, or tweets.js.")

    def entries(name: str) -> Iterator[Any]:
        if neighbour := source.neighbours.get(name):
            with neighbour.open() as (_, stream):
                for piece in jsons.split_document(_decode(stream, ReadOptions())):
                    yield from (value for _, value in piece if not isinstance(value, Problem))

    account = archive.account_of(entries("account.js"))
    notes = archive.notes_of(entries("note-tweet.js"))
    description = archive.description_of(entries("profile.js"))
    block = replace(
        block, author=account or "tweets", timeline=account or f"{source.path.parent}\0"
    )
    for piece in pieces:
        whole = archive.WithNotes(piece, notes) if notes else piece
        records = archive.WithProfile(whole, description) if description else whole
        yield replace(block, records=records)
