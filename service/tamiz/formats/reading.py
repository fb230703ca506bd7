"""Cuts a file of any format into blocks."""

import re
import zipfile
import zlib
from collections.abc import Generator, Iterator
from dataclasses import replace
from typing import Any

from tamiz.errors import InputError
from tamiz.formats import archive, jsons
from tamiz.formats.cells import TableRows
from tamiz.formats.chats import split_chat
from tamiz.formats.detection import format_of
from tamiz.formats.finding import is_archive_tweets
from tamiz.formats.headers import find_table
from tamiz.formats.layouts import layout_of
from tamiz.formats.lines import OVERSIZE, UNDECODABLE, Parsed, decode, split_lines
from tamiz.formats.networks import OUTBOX_ITEMS
from tamiz.formats.pan import PanAuthor
from tamiz.formats.paths import AtPath, Path, steps_of
from tamiz.formats.records import Block
from tamiz.formats.rows import MAX_RECORD_CHARS, Problem, ReadOptions, Records
from tamiz.formats.sources import HEAD_BYTES, UNPACKING_ERRORS, Source, as_file, reason_of
from tamiz.formats.tables import split_table

_READ_ERRORS = (OSError, EOFError, zlib.error, zipfile.BadZipFile, NotImplementedError)
_BAD_BYTE = re.compile("[\udc80-\udcff]")
_GOOD_CHARACTER = re.compile("[^\0-\x7f\udc80-\udcff]")
_OUTBOX = re.compile(rf'"{OUTBOX_ITEMS}"\s*:\s*\[')


def read_blocks(source: Source, options: ReadOptions) -> Generator[Block, None, None]:
    """Yield a file's blocks. If the file as a whole is at fault, raise :class:`InputError`.

    Before a live source blocks, it gives a block and ``is_paused``, even with no record.
    """
    try:
        with source.open() as (head, chunks):
            for number, block in enumerate(_blocks(source, head, chunks, options)):
                yield replace(block, number=number)
    except UnicodeError as error:
        raise InputError(f"{source.name}: {UNDECODABLE.message}") from error
    except (*_READ_ERRORS, *UNPACKING_ERRORS) as error:
        raise InputError(f"Can't read {source.name} to its end: {reason_of(error)}.") from error
    except InputError as error:
        named = str(error).startswith(source.name)
        raise InputError(str(error) if named else f"{source.name}: {error}") from error


def _blocks(
    source: Source, head: bytes, chunks: Iterator[bytes], options: ReadOptions
) -> Iterator[Block]:
    # The last character of a head may be cut in two, unless the file ends there.
    is_whole = len(head) < HEAD_BYTES and not source.is_paused
    decoded = decode([head], options.encoding)
    text = "".join(decoded) if is_whole else next(decoded)
    kind = format_of(source.path.suffix.lower(), head, text, options)
    block = Block(source.name, Parsed([]), options, escapes_breaks=kind in ("csv", "text"))
    steps = steps_of(options.records or "")
    if kind == "parquet":
        return _parquet_blocks(source, chunks, block, steps)
    if kind == "workbook":
        return _workbook_blocks(source, chunks, block)
    if kind == "pan":
        return iter([_pan_block(source, chunks, block)])
    _check_encoding(text, kind)
    texts = decode(chunks, options.encoding, translate=kind != "csv")
    if kind == "csv":
        table = find_table(text, options)
        _check_header(table.columns, options)
        return (_table_block(block, rows) for rows in split_table(texts, table, options))

    pieces: Iterator[Records]
    if kind == "text":
        block = replace(block, author=source.path.stem, timeline=f"{source.name}\0")
        pieces = split_lines(texts)
    elif kind == "whatsapp":
        pieces = split_chat(texts, lambda: source.is_paused)
    elif kind == "jsonl":
        pieces = split_lines(texts, jsons.JsonLines)
    else:
        is_outbox = not steps and _OUTBOX.search(text)
        pieces = jsons.split_document(texts, (OUTBOX_ITEMS,) if is_outbox else steps)
    pieces = (piece for piece in pieces if piece or source.is_paused)
    if kind == "jsonl" and steps:
        pieces = (AtPath(piece, steps) for piece in pieces)
    if is_archive_tweets(source) or jsons.ASSIGNMENT.match(text):
        return _archive_blocks(source, text, pieces, block)
    return (replace(block, records=piece) for piece in pieces)


def _check_encoding(start: str, kind: str) -> None:
    """Refuse a file in another encoding. A few bad bytes are only their own rows' errors."""
    if start[:200].count("\0") > len(start[:200]) // 4:  # UTF-16 without its mark.
        raise InputError(UNDECODABLE.message)
    bad = _BAD_BYTE.findall(start) if kind not in ("json", "jsonl") else []
    if bad and len(bad) >= len(_GOOD_CHARACTER.findall(start)):
        line = start.count("\n", 0, start.index(bad[0])) + 1
        raise InputError(f"line {line}: {UNDECODABLE.message}")


def _check_header(columns: tuple[str, ...], options: ReadOptions) -> None:
    if columns and (problem := layout_of(columns, options).no_text):
        advice = "If the first row is not a header, add --no-header."
        raise InputError(f"{problem.message} {'' if options.no_header else advice}".strip())


def _table_block(block: Block, rows: TableRows) -> Block:
    return replace(block, records=rows, columns=rows.table.columns, escapes_breaks=True)


def _workbook_blocks(source: Source, chunks: Iterator[bytes], block: Block) -> Iterator[Block]:
    from tamiz.formats.workbooks import split_workbook

    with source.seekable(chunks) as file:
        for sheet, rows in split_workbook(file, block.options, source.warnings.add):
            if not rows.rows:
                _check_header(rows.table.columns, block.options)
            name = f"{source.name}/{sheet}" if sheet else source.name
            yield _table_block(replace(block, file=name), rows)


def _parquet_blocks(
    source: Source, chunks: Iterator[bytes], block: Block, steps: Path
) -> Iterator[Block]:
    from tamiz.formats.parquet import split_parquet

    with source.seekable(chunks) as file:
        for columns, piece in split_parquet(file):
            source.done = min(max(source.done, file.tell()), source.size or source.done)
            if steps:
                yield replace(block, records=AtPath(piece, steps))
            else:
                yield replace(block, records=piece, columns=columns)


def _pan_block(source: Source, chunks: Iterator[bytes], block: Block) -> Block:
    name, encoding = source.path.stem, block.options.encoding
    block = replace(block, author=name, timeline=source.name)
    data = as_file(chunks).read(MAX_RECORD_CHARS + 1)
    if len(data) > MAX_RECORD_CHARS:
        return replace(block, records=Parsed([(1, OVERSIZE)]))
    content = "".join(decode([data], encoding)) if encoding else data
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
            with neighbour.open() as (_, chunks):
                for piece in jsons.split_document(decode(chunks, None)):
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
