"""The process that does a worker's bulk requests, and the queue in front of it.

A thread would not do: parsing a large body holds the GIL, and with it the worker's event loop.
"""

import asyncio
import contextlib
import multiprocessing
import os
import signal
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from multiprocessing.connection import Connection
from socket import socket
from wsgiref.types import WSGIApplication, WSGIEnvironment

from tamiz.api.errors import Refusal
from tamiz.limits import MAX_REQUEST_TWEETS
from tamiz.server.wsgi import Answer, call

# In tweets: two of the largest requests, with room left for smaller ones.
MAX_BACKLOG = 5 * MAX_REQUEST_TWEETS // 2
_LEAST_WEIGHT = 100
_BYTES_PER_TWEET = 160
_NICENESS = 5


class BulkLane:
    """Runs requests one at a time in a forked child, which shares the models' memory."""

    def __init__(self, app: WSGIApplication, listeners: Iterable[socket]) -> None:
        """Fork. The worker must have no threads and no connections yet."""
        context = multiprocessing.get_context("fork")
        self._pipe, child_end = context.Pipe()
        inherited = [self._pipe, *listeners]
        self._process = context.Process(target=_work, args=(app, child_end, inherited))
        self._process.start()
        child_end.close()
        self._queue = ThreadPoolExecutor(max_workers=1)
        self._backlog = 0

    @property
    def alive(self) -> bool:
        return self._process.is_alive()

    async def call(self, environ: WSGIEnvironment, body: bytes) -> Answer:
        weight = _weigh(body)
        if self._backlog + weight > MAX_BACKLOG:
            raise Refusal.from_status(429)
        self._backlog += weight
        try:
            return await asyncio.wrap_future(self._queue.submit(self._exchange, environ, body))
        except (EOFError, OSError):
            raise Refusal.from_status(503) from None
        finally:
            self._backlog -= weight

    def close(self) -> None:
        self._process.kill()
        self._process.join()
        self._queue.shutdown(cancel_futures=True)

    def _exchange(self, environ: WSGIEnvironment, body: bytes) -> Answer:
        self._pipe.send(environ)
        self._pipe.send_bytes(body)
        answer: Answer = self._pipe.recv()
        return answer


def _weigh(body: bytes) -> int:
    """Estimate a request's work in tweets, from its size and its items, without parsing it."""
    weight = len(body) // _BYTES_PER_TWEET
    if weight < MAX_REQUEST_TWEETS:
        weight = max(weight, body.count(b'",'), body.count(b"},"), _LEAST_WEIGHT)
    return min(weight, MAX_REQUEST_TWEETS)


def _work(app: WSGIApplication, pipe: Connection, inherited: Iterable[Connection | socket]) -> None:
    for resource in inherited:
        resource.close()
    # A signal to the whole process group must not cut a request short. This process ends when
    # the worker does, even a killed one, because the pipe closes.
    signal.set_wakeup_fd(-1)
    for number in (signal.SIGHUP, signal.SIGINT, signal.SIGQUIT, signal.SIGTERM):
        signal.signal(number, signal.SIG_IGN)
    os.nice(_NICENESS)
    with contextlib.suppress(EOFError, OSError):
        while True:
            pipe.send(call(app, pipe.recv(), pipe.recv_bytes()))
