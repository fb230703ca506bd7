"""Brings each author's tweets together, on disk, however the files interleave them."""

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import groupby
from operator import itemgetter

from tamiz.errors import TamizError

_CACHE_KIB = 16 * 1024

_IN_ORDER = """
    SELECT coalesce(first, parts.rowid) AS place, data
    FROM parts
    LEFT JOIN (SELECT timeline, min(rowid) AS first FROM parts GROUP BY timeline) USING (timeline)
    ORDER BY place, parts.rowid
"""

#: A timeline's key, or ``None`` for a part that stands alone, and the part's data.
Part = tuple[bytes | None, bytes]


class Groups:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database
        #: The bytes of data in all parts.
        self.size = 0
        database.execute(f"PRAGMA cache_size = -{_CACHE_KIB}")
        database.execute("PRAGMA journal_mode = OFF")
        database.execute("CREATE TABLE parts (timeline BLOB, data BLOB)")

    def add(self, parts: Sequence[Part]) -> None:
        self.size += sum(len(data) for _, data in parts)
        self._database.executemany("INSERT INTO parts VALUES (?, ?)", parts)

    def __iter__(self) -> Iterator[Iterator[bytes]]:
        """Yield each timeline's parts, in order of first appearance. Use them up in turn."""
        for _, rows in groupby(self._database.execute(_IN_ORDER), itemgetter(0)):
            yield map(itemgetter(1), rows)


@contextmanager
def open_groups() -> Iterator[Groups]:
    # SQLite unlinks a nameless database as it opens it, so not even a kill leaves tweets behind.
    database = sqlite3.connect("")
    try:
        yield Groups(database)
    except sqlite3.OperationalError as error:
        raise TamizError(
            f"Can't group the authors on disk: {error}. "
            "Set TMPDIR to a folder with room for three times the text."
        ) from error
    finally:
        database.close()
