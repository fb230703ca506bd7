"""A job's blocks. Every file is checked before the first is scored, so mistakes show at once."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, suppress
from itertools import chain

from tamiz.errors import InputError
from tamiz.formats.checks import check_fields
from tamiz.formats.fields import has_field, list_names, text_candidates
from tamiz.formats.reading import read_blocks
from tamiz.formats.records import Block
from tamiz.formats.rows import ReadOptions, Row
from tamiz.formats.sources import Source

_ENOUGH_LIVE_ROWS = 20
_NO_RECORD = object()
#: Fields that together only Tamiz's own output has.
_RESULT_MARKS = [
    {"models", "language", "aggressive"},
    {"models", "language", "tweet_count"},
    {"models", "error"},
    {"models", "error_code"},
    {"answered", "abstained", "errors"},
]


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
        for source, block in self._first_blocks():
            # One odd message must not stop a queue, so a live stream's first few prove nothing.
            rows = block.rows(_ENOUGH_LIVE_ROWS)
            if not source.is_paused or len(rows) >= _ENOUGH_LIVE_ROWS:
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

    def blocks(self, advance: Callable[[int], object]) -> Iterator[Block | None]:
        """Yield every block, and tell ``advance`` how many more bytes have been read.

        ``None`` says that the next block may be long in coming.
        """
        for index, source in enumerate(self._sources):
            reported = 0
            if source.is_live and index:
                yield None
            for block in self._started.get(index) or read_blocks(source, self._options):
                advance(source.done - reported)
                reported = source.done
                yield block
                if source.is_paused:
                    yield None
            advance(source.done - reported)

    def _first_blocks(self) -> Iterator[tuple[Source, Block]]:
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
                yield source, first


def _check_authors(block: Block, rows: Sequence[Row]) -> None:
    tweets = [row for row in rows if row.error is None]
    if tweets and all(row.author is row.timeline is None for row in rows):
        raise InputError(
            f"{block.file}: No field names the author. The fields are: "
            f"{list_names(tweets[0].record)}. Choose one with --author-field or, if the tweets "
            "are all one person's, give --author NAME."
        )


def check_replaceable(output: Source, keep: Sequence[str]) -> None:
    """Raise unless a file of an input folder has no rows, or is what this job wrote before."""
    # Results have the first field and summaries the second, and either can stand for the text.
    for text_field in ("models", "abstained"):
        options = ReadOptions(text_field=text_field)
        with suppress(InputError), closing(read_blocks(output, options)) as blocks:
            first = next((value for block in blocks for _, value in block.records), _NO_RECORD)
            names = list(first) if isinstance(first, dict) else []
            # Results that hold tweets, which this job would not write, may be their only copy.
            loses_text = any(not has_field(keep, name) for name in text_candidates(names, None))
            is_ours = any(marks.issubset(names) for marks in _RESULT_MARKS) and not loses_text
            if is_ours or first is _NO_RECORD:
                return
    raise InputError(f"{output.name} is both an input and the output. Name another with -o.")
