"""Runs a job's functions on several cores, and gives their results in order."""

import gc
import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from dataclasses import dataclass
from typing import Any, Generic, Self, TypeVar

from tamiz.errors import TamizError

T = TypeVar("T")

_state: Any = None


@dataclass(frozen=True)
class Done(Generic[T]):
    """A result that needs no worker, but must keep its place among the others."""

    value: T

    def result(self) -> T:
        return self.value


class Workers:
    """Processes that share ``state``, and so the models. A count of one starts none.

    They share by forking. Where that can't be done, as on Windows, this process does the work.
    """

    def __init__(self, count: int, state: Any) -> None:
        self._count = count
        self._state = state
        self._pool: ProcessPoolExecutor | None = None

    def __enter__(self) -> Self:
        if self._count > 1 and hasattr(os, "fork"):
            context = multiprocessing.get_context("fork")
            self._pool = ProcessPoolExecutor(self._count, context, _start, (self._state,))
            # The first call forks them all, which is only safe before any thread has started.
            self._pool.submit(int).result()
        return self

    def __exit__(self, *exception: object) -> None:
        if self._pool:
            self._pool.shutdown(cancel_futures=True)

    def map(
        self, function: Callable[[Any, bytes], T], items: Iterable[bytes | Done[T] | None]
    ) -> Iterator[T]:
        """Yield ``function(state, item)`` for each item, reading only a few items ahead.

        At a ``None``, every result so far is yielded before the next item is asked for.
        """
        waiting: deque[Future[T] | Done[T]] = deque()
        try:
            for item in items:
                if item is None:
                    while waiting:
                        yield waiting.popleft().result()
                elif isinstance(item, Done):
                    waiting.append(item)
                elif self._pool:
                    waiting.append(self._pool.submit(_call, function, item))
                else:
                    waiting.append(Done(function(self._state, item)))
                while waiting and (len(waiting) > 2 * self._count or isinstance(waiting[0], Done)):
                    yield waiting.popleft().result()
            while waiting:
                yield waiting.popleft().result()
        except BrokenProcessPool:
            raise TamizError("A worker process was killed, perhaps for lack of memory.") from None


def _start(state: Any) -> None:
    global _state
    _state = state
    # Ctrl-C reaches the whole group, and is the parent's to answer.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    # The collector writes to every object that it visits, and so would copy shared pages.
    gc.freeze()


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _call(function: Callable[[Any, bytes], T], item: bytes) -> T:
    return function(_state, item)
