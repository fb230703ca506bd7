"""The process that does a worker's bulk requests by turns, and the queues in front of it.

A thread would not do: parsing a large body holds the GIL, and with it the worker's event loop.
"""

import asyncio
import contextlib
import multiprocessing
import os
import signal
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import count
from multiprocessing.connection import Connection
from socket import socket
from wsgiref.types import WSGIApplication, WSGIEnvironment

from tamiz.api import logs
from tamiz.api.errors import Refusal
from tamiz.limits import MAX_BODY_BYTES
from tamiz.server.slices import SlicedCall
from tamiz.server.wsgi import Answer

MAX_WAIT_SECONDS = 30
MAX_UNSENT_BYTES = 4 * MAX_BODY_BYTES
# Bodies queue by size, so that large ones can't crowd out the rest. For each queue: its largest
# body, the bytes that it may hold, and how many of its requests run at once, which bounds memory.
QUEUES = (
    (128 * 1024, MAX_BODY_BYTES, 32),
    (MAX_BODY_BYTES // 4, 2 * MAX_BODY_BYTES, 2),
    (MAX_BODY_BYTES, 4 * MAX_BODY_BYTES, 1),
)
_LEAST_BYTES = 32 * 1024
_SLICE_SECONDS = 0.05
_NICENESS = 5
# What the child sends when an exception has got past Flask.
_FAILED = Answer(0, [], b"")


@dataclass
class _Queue:
    largest_body: int
    free_bytes: int
    running: asyncio.Semaphore


class BulkLane:
    """Runs requests round-robin in a forked child, which shares the models' memory."""

    def __init__(self, app: WSGIApplication, listeners: Iterable[socket]) -> None:
        """Fork. The worker must have no threads and no connections yet."""
        context = multiprocessing.get_context("fork")
        self._pipe, child_end = context.Pipe()
        inherited = [self._pipe, *listeners]
        self._process = context.Process(target=_work, args=(app, child_end, inherited))
        self._process.start()
        child_end.close()
        # Its queue of exchanges is the order of the turns.
        self._thread = ThreadPoolExecutor(max_workers=1)
        self._queues = [_Queue(size, room, asyncio.Semaphore(most)) for size, room, most in QUEUES]
        self._numbers = count()
        # The size of the answers that clients have yet to read. Whoever sends them keeps it.
        self.unsent = 0

    @property
    def alive(self) -> bool:
        return self._process.is_alive()

    async def call(self, environ: WSGIEnvironment, body: bytes) -> Answer:
        unpacked = MAX_BODY_BYTES if "HTTP_CONTENT_ENCODING" in environ else len(body)
        queue = next(each for each in self._queues if unpacked <= each.largest_body)
        size = max(len(body), _LEAST_BYTES)
        if size > queue.free_bytes:
            raise Refusal.from_status(429)
        queue.free_bytes -= size
        try:
            async with asyncio.timeout(MAX_WAIT_SECONDS) as deadline, queue.running:
                while self.unsent > MAX_UNSENT_BYTES:
                    await asyncio.sleep(0.05)
                deadline.reschedule(None)
                return await self._run(environ, body)
        except TimeoutError:
            raise Refusal.from_status(429) from None
        except (EOFError, OSError):
            raise Refusal.from_status(503) from None
        finally:
            queue.free_bytes += size

    def close(self) -> None:
        self._process.kill()
        self._process.join()
        self._thread.shutdown(cancel_futures=True)

    async def _run(self, environ: WSGIEnvironment, body: bytes) -> Answer:
        number, submit = next(self._numbers), self._thread.submit
        try:
            turn = submit(self._start, number, environ, body)
            while (answer := await asyncio.wrap_future(turn)) is None:
                turn = submit(self._resume, number)
        except asyncio.CancelledError:
            with contextlib.suppress(RuntimeError):  # The lane is closed.
                submit(self._pipe.send, ("drop", number))
            raise
        if answer == _FAILED:
            raise Refusal.from_status(500)
        return answer

    def _start(self, number: int, environ: WSGIEnvironment, body: bytes) -> Answer | None:
        self._pipe.send(("start", number))
        self._pipe.send(environ)
        self._pipe.send_bytes(body)
        return self._resume(number)

    def _resume(self, number: int) -> Answer | None:
        self._pipe.send(("resume", number))
        answer: Answer | None = self._pipe.recv()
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
    calls: dict[int, SlicedCall] = {}
    with contextlib.suppress(EOFError, OSError):
        while True:
            match pipe.recv():
                case "start", number:
                    calls[number] = SlicedCall(app, pipe.recv(), pipe.recv_bytes())
                case "resume", number:
                    answer: Answer | None = _FAILED
                    with _logging_errors():
                        answer = calls[number].advance(_SLICE_SECONDS)
                    pipe.send(answer)
                    if answer:
                        calls.pop(number).close()
                    del answer
                case "drop", number if number in calls:
                    with _logging_errors():
                        calls.pop(number).close()


@contextlib.contextmanager
def _logging_errors() -> Iterator[None]:
    """Uncaught, one would fail every paused request and print its message, maybe a tweet."""
    try:
        yield
    except Exception as error:
        logs.log("error", "A bulk request failed.", **logs.describe(error))
