"""A job's blocks. Every file is checked before the first is scored, so mistakes show at once."""

from collections.abc import Callable, Iterator, Sequence
from itertools import chain

from tamiz.errors import InputError
from tamiz.formats.fields import has_field, list_names
from tamiz.formats.reading import check_fields, read_blocks
from tamiz.formats.records import Block
from tamiz.formats.rows import ReadOptions, Row
from tamiz.formats.sources import Source


class JobInput:
    def __init__(self, sources: Sequence[Source], options: ReadOptions) -> None:
        self._sources = sources
        self._options = options
        # A stream can't be opened again after its check.
        self._started: dict[int, Iterator[Block]] = {}

    @property
    def size(self) -> int | None:
        """The bytes to read, unless some come from a stream."""
        is_known = not any(source.is_stream for source in self._sources)
        return sum(source.size for source in self._sources) if is_known else None

    def check(self, wanted: Sequence[str], needs_authors: bool) -> list[str]:
        """Raise for a file that makes no sense or lacks a ``wanted`` field. Return warnings."""
        names = {"text": None, "author": None}
        has_fixed_fields = True
        for block in self._first_blocks():
            rows = check_fields(block)
            if needs_authors:
                _check_authors(block, rows)
            names |= dict.fromkeys(name for row in rows for name in row.record)
            names |= dict.fromkeys(block.columns or ())
            has_fixed_fields &= block.columns is not None
        missing = [name for name in wanted if not has_field(list(names), name)]
        if missing and has_fixed_fields:
            known = list_names(list(names)[2:])
            raise InputError(f"No column is called {missing[0]!r}. The columns are: {known}.")
        return [f"The first rows have no field {name!r}." for name in missing]

    def blocks(self, advance: Callable[[int], object]) -> Iterator[Block]:
        """Yield every block, and tell ``advance`` how many more bytes have been read."""
        for index, source in enumerate(self._sources):
            reported = 0
            for block in self._started.get(index) or read_blocks(source, self._options):
                advance(source.done - reported)
                reported = source.done
                yield block
            advance(source.done - reported)

    def _first_blocks(self) -> Iterator[Block]:
        has_seen_pan = False
        for index, source in enumerate(self._sources):
            # PAN's files are many and all alike.
            is_pan = source.path.suffix.lower() == ".xml"
            if is_pan and has_seen_pan:
                continue
            has_seen_pan |= is_pan
            blocks = read_blocks(source, self._options)
            first = next(blocks, None)
            if source.is_stream:
                self._started[index] = chain([first] if first else [], blocks)
            else:
                blocks.close()
            if first:
                yield first


def _check_authors(block: Block, rows: Sequence[Row]) -> None:
    tweets = [row for row in rows if row.error is None]
    if tweets and all(row.author is None for row in rows):
        raise InputError(
            f"{block.file}: No field names the author. The fields are: "
            f"{list_names(tweets[0].record)}. Choose one with --author-field or, if the tweets "
            "are all one person's, give --author NAME."
        )
