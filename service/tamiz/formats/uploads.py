"""A file that is held in memory, and whose rows must fit there too."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from tamiz.errors import InputError
from tamiz.formats.checks import check_fields
from tamiz.formats.finding import find_in_bytes
from tamiz.formats.reading import read_blocks
from tamiz.formats.records import NO_TWEETS
from tamiz.formats.rows import NOT_A_POST, ReadOptions, Row
from tamiz.formats.sources import Source

# Commas bound the number of JSON values before any is parsed.
LIMITS = {
    "rows": 100_000,
    "bytes when unpacked": 1 << 26,
    "characters": 1 << 25,
    "commas": 2_000_000,
}


class TooLargeError(InputError):
    """A file is past one of the ``LIMITS``."""


class _Meter(Counter[str]):
    def add(self, what: str, amount: int) -> None:
        self[what] += amount
        if self[what] > LIMITS[what]:
            raise TooLargeError(
                f"The file has over {LIMITS[what]:,} {what}. Split it, or use tamiz score."
            )


@dataclass
class _MeteredSource(Source):
    meter: _Meter = field(default_factory=_Meter)

    @contextmanager
    def open(self) -> Iterator[tuple[bytes, Iterator[bytes]]]:
        with super().open() as (head, chunks):
            yield head, map(self._metered, chunks)

    def _metered(self, chunk: bytes) -> bytes:
        self.meter.add("bytes when unpacked", len(chunk))
        self.meter.add("commas", chunk.count(b","))
        return chunk


def read_upload(
    name: str, content: bytes, options: ReadOptions, warnings: list[str]
) -> Iterator[list[Row]]:
    """Yield a file's rows, a block at a time, and add to ``warnings`` what is left out."""
    inputs, meter = find_in_bytes(name, content), _Meter()
    _Meter().add("bytes when unpacked", sum(source.size for source in inputs.sources))
    warnings += [
        f"{skipped} is of an unknown kind, and was not read." for skipped in inputs.skipped[:10]
    ]
    for found in inputs.sources:
        source = _MeteredSource(**vars(found), meter=meter)
        try:
            for block in read_blocks(source, options):
                if block.number == 0 and source.path.suffix.lower() != ".xml":
                    check_fields(block)
                rows = block.rows()
                meter.add("rows", len(rows))
                meter.add("characters", sum(len(row.text) for row in rows))
                yield [row for row in rows if row.error not in (NOT_A_POST, NO_TWEETS)]
        except InputError as error:
            raise error.__cause__ if isinstance(error.__cause__, TooLargeError) else error from None
        except ValueError as error:  # A damaged zip may seek before the start of the bytes.
            raise InputError(f"Can't read {source.name}: it is damaged.") from error
        warnings += sorted(source.warnings)
