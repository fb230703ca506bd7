"""Sums that a process shares with all that it forks, in memory that no file backs.

prometheus-client's multiprocess mode keeps a mapped file for each process that ever ran. There a
cleaned folder fails requests, a full one kills workers with SIGBUS, and the files pile up.
"""

import mmap
import os
import tempfile
import threading
from collections import defaultdict
from contextlib import suppress

import orjson

Key = tuple[str | int, ...]

_SLOTS = 1024
_SLOT_BYTES = 128 * 1024
_VALUE_BYTES = 16 * 1024


class SharedCounters:
    """Each process adds to a slot of its own, so none waits for another.

    A slot holds an array of values and then their keys, a line of JSON each. A new process carries
    on in a dead one's slot, so sums never fall and memory doesn't grow. What doesn't fit is lost.
    """

    def __init__(self) -> None:
        # A byte for each slot says whether it was ever used. Pages cost nothing until then.
        self._used = mmap.mmap(-1, _SLOTS)
        self._memory = mmap.mmap(-1, _SLOTS * _SLOT_BYTES)
        self._values = memoryview(self._memory).cast("d")
        self._lock = threading.Lock()
        self._open(0)
        if hasattr(os, "register_at_fork"):
            with tempfile.TemporaryFile() as file:
                self._claims = os.dup(file.fileno())
            os.register_at_fork(after_in_child=self._claim_slot)

    def add(self, key: Key, amount: float = 1) -> None:
        with self._lock:
            if (index := self._indexes.get(key)) is not None:
                self._values[index] += amount
            elif self._append(key):
                self._values[self._indexes[key]] += amount

    def totals(self) -> dict[Key, float]:
        sums: defaultdict[bytes, float] = defaultdict(float)
        for slot in (slot for slot, used in enumerate(self._used[:]) if used):
            for index, line in enumerate(self._lines(slot), slot * _SLOT_BYTES // 8):
                sums[line] += self._values[index]
        return {tuple(orjson.loads(line)): total for line, total in sums.items()}

    def _lines(self, slot: int) -> list[bytes]:
        """Return a slot's keys, less any that is half written."""
        start, limit = slot * _SLOT_BYTES + _VALUE_BYTES, (slot + 1) * _SLOT_BYTES
        return self._memory[start : self._memory.find(b"\0", start, limit)].split(b"\n")[:-1]

    def _open(self, slot: int) -> None:
        lines, self._start = self._lines(slot), slot * _SLOT_BYTES
        keys = (tuple(orjson.loads(line)) for line in lines)
        self._indexes = {key: index for index, key in enumerate(keys, self._start // 8)}
        self._next = self._start + _VALUE_BYTES + sum(len(line) + 1 for line in lines)
        self._used[slot] = 1

    def _append(self, key: Key) -> bool:
        line = orjson.dumps(key, option=orjson.OPT_APPEND_NEWLINE)
        end = self._next + len(line)
        if len(self._indexes) == _VALUE_BYTES // 8 or end >= self._start + _SLOT_BYTES:
            return False
        self._memory[self._next : end] = line
        self._next = end
        self._indexes[key] = self._start // 8 + len(self._indexes)
        return True

    def _claim_slot(self) -> None:
        """Lock a byte of an empty file with no name. The kernel frees it when this process dies."""
        import fcntl  # only where processes fork

        self._lock = threading.Lock()
        # Should every slot be taken, this process is left with one that seems full.
        self._indexes, self._next = {}, self._start + _SLOT_BYTES
        for slot in range(1, _SLOTS):
            with suppress(OSError):
                fcntl.lockf(self._claims, fcntl.LOCK_EX | fcntl.LOCK_NB, 1, slot)
                self._open(slot)
                return
