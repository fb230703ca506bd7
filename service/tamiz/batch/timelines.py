"""An author's rows on their way to the scorer: packed into parts, then read back in order."""

import pickle
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from tempfile import SpooledTemporaryFile
from typing import IO, Any, NamedTuple

from tamiz.formats.rows import Id
from tamiz.formats.writers import Result

#: A longer timeline waits on disk while it is read.
_HELD_BYTES = 1 << 22


class PackedRows(NamedTuple):
    """One author's rows of one block. ``tweets`` is a pickled list."""

    author: Id | None
    language: str | None
    kept: Result
    profile: dict[str, str]
    failures: list[Result]
    tweets: bytes


class GatheredTimeline:
    """All of an author's parts. A bio or a malformed tweet may be in any of them."""

    def __init__(self, parts: Iterable[bytes], spool: IO[bytes]) -> None:
        self._spool, self._part_count = spool, 0
        self.profile: dict[str, str] = {}
        self.failures: list[Result] = []
        for part in map(pickle.loads, parts):
            if not self._part_count:
                self.first: PackedRows = part
            self._part_count += 1
            self.profile = part.profile | self.profile
            self.failures += part.failures
            spool.write(part.tweets)

    def tweets(self) -> Iterator[Any]:
        self._spool.seek(0)
        for _ in range(self._part_count):
            yield from pickle.load(self._spool)

    def texts(self, indexes: Collection[int]) -> dict[int, str]:
        numbered = zip(range(max(indexes, default=-1) + 1), self.tweets(), strict=False)
        return {
            index: tweet if isinstance(tweet, str) else tweet["text"]
            for index, tweet in numbered
            if index in indexes
        }


@contextmanager
def gather(parts: Iterable[bytes]) -> Iterator[GatheredTimeline]:
    with SpooledTemporaryFile(_HELD_BYTES) as spool:
        yield GatheredTimeline(parts, spool)


def add_evidence_text(result: Result, timeline: GatheredTimeline) -> None:
    """Give each piece of a profile's evidence the text that it names."""
    items = list(_evidence(result))
    texts = timeline.texts({item["index"] for item in items if "index" in item})
    for item in items:
        item["text"] = texts[item["index"]] if "index" in item else timeline.profile[item["source"]]


def _evidence(result: Result) -> Iterator[Result]:
    for name, value in result.items():
        if isinstance(value, dict):
            yield from _evidence(value)
        elif name == "evidence" and isinstance(value, list):
            yield from value
