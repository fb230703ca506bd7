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
from tamiz.limits import MAX_BODY_BYTES
from tamiz.server.wsgi import Answer, call

# Bytes bound the queue's memory, and the deadline its work, which no body shows until it is parsed.
MAX_QUEUED_BYTES = 4 * MAX_BODY_BYTES
MAX_WAIT_SECONDS = 30
MAX_UNSENT_BYTES = 4 * MAX_BODY_BYTES
_LEAST_BYTES = 128 * 1024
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
        self._thread = ThreadPoolExecutor(max_workers=1)
        self._turn = asyncio.Lock()
        self._queued = 0
        # The size of the answers that clients have yet to read. Whoever sends them keeps it.
        self.unsent = 0

    @property
    def alive(self) -> bool:
        return self._process.is_alive()

    async def call(self, environ: WSGIEnvironment, body: bytes) -> Answer:
        size = max(len(body), _LEAST_BYTES)
        if self._queued + size > MAX_QUEUED_BYTES:
            raise Refusal.from_status(429)
        self._queued += size
        try:
            async with asyncio.timeout(MAX_WAIT_SECONDS) as deadline, self._turn:
                while self.unsent > MAX_UNSENT_BYTES:
                    await asyncio.sleep(0.05)
                deadline.reschedule(None)
                return await asyncio.wrap_future(self._thread.submit(self._exchange, environ, body))
        except TimeoutError:
            raise Refusal.from_status(429) from None
        except (EOFError, OSError):
            raise Refusal.from_status(503) from None
        finally:
            self._queued -= size

    def close(self) -> None:
        self._process.kill()
        self._process.join()
        self._thread.shutdown(cancel_futures=True)

    def _exchange(self, environ: WSGIEnvironment, body: bytes) -> Answer:
        self._pipe.send(environ)
        self._pipe.send_bytes(body)
        answer: Answer = self._pipe.recv()
        return answer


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
