"""Holds what is kept of each chunk of a timeline, on disk once the timeline is very long."""

import io
import pickle
from collections import defaultdict
from collections.abc import Hashable
from tempfile import SpooledTemporaryFile
from typing import IO, Any

#: More chunks than a request can have, so the service never needs a disk.
HELD_CHUNKS = 32
_HELD_BYTES = 1 << 22


class Spool:
    """A list for each key. Only the first items of each stay in memory as they are."""

    def __init__(self) -> None:
        self._held: defaultdict[Hashable, list[Any]] = defaultdict(list)
        self._offsets: defaultdict[Hashable, list[int]] = defaultdict(list)
        self._file: IO[bytes] | None = None

    def append(self, key: Hashable, item: Any) -> None:
        if len(self._held[key]) < HELD_CHUNKS:
            self._held[key].append(item)
            return
        self._file = self._file or SpooledTemporaryFile(_HELD_BYTES)  # noqa: SIM115
        self._offsets[key].append(self._file.seek(0, io.SEEK_END))
        pickle.dump(item, self._file)

    def item(self, key: Hashable, index: int) -> Any:
        if index < HELD_CHUNKS or self._file is None:
            return self._held[key][index]
        self._file.seek(self._offsets[key][index - HELD_CHUNKS])
        return pickle.load(self._file)

    def items(self, key: Hashable) -> list[Any]:
        later = range(HELD_CHUNKS, HELD_CHUNKS + len(self._offsets[key]))
        return [*self._held[key], *(self.item(key, index) for index in later)]

    def close(self) -> None:
        if self._file:
            self._file.close()
