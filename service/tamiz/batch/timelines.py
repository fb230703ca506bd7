"""An author's rows on their way to the scorer: packed into parts, then read back in order."""

import pickle
from collections.abc import Collection, Iterable, Iterator
from itertools import chain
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
    """All of an author's parts. A bio or a malformed tweet may be in any of them.

    With ``failures``, it keeps no tweets.
    """

    def __init__(self, parts: Iterable[bytes]) -> None:
        remaining = map(pickle.loads, parts)
        self.first: PackedRows = next(remaining)
        self.profile, self.failures = self.first.profile, self.first.failures
        self._spool: IO[bytes] | None = None
        self._later_count = 0
        for part in remaining:
            self.profile = part.profile | self.profile
            self.failures += part.failures
            self._spool = self._spool or SpooledTemporaryFile(_HELD_BYTES)  # noqa: SIM115
            self._spool.write(part.tweets)
            self._later_count += 1
        if self.failures:
            self.first = self.first._replace(tweets=pickle.dumps([]))
            self.close()

    def close(self) -> None:
        if self._spool:
            self._spool.close()
            self._spool = None

    def tweets(self) -> Iterable[Any]:
        first: list[Any] = pickle.loads(self.first.tweets)
        return chain(first, self._later(self._spool)) if self._spool else first

    def _later(self, spool: IO[bytes]) -> Iterator[Any]:
        spool.seek(0)
        for _ in range(self._later_count):
            yield from pickle.load(spool)

    def texts(self, indexes: Collection[int]) -> dict[int, str]:
        numbered = zip(range(max(indexes, default=-1) + 1), self.tweets(), strict=False)
        return {
            index: tweet if isinstance(tweet, str) else tweet["text"]
            for index, tweet in numbered
            if index in indexes
        }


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
