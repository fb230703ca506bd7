"""Runs a request in time slices, so that requests can take turns on one thread.

Threads would each take a core, since the kernels and ONNX Runtime release the GIL, and a thread
can't be stopped when its client has gone.
"""

from contextvars import Context
from time import thread_time
from wsgiref.types import WSGIApplication, WSGIEnvironment

from greenlet import getcurrent, greenlet

from tamiz.server.wsgi import Answer, call
from tamiz.yield_points import on_yield_point

# A greenlet is used again, since a new one costs as much as scoring a tweet does.
_spare: list[greenlet] = []


class SlicedCall:
    """A call of a WSGI app, which pauses at the first yield point after each slice's end."""

    def __init__(self, app: WSGIApplication, environ: WSGIEnvironment, body: bytes) -> None:
        self._request = app, environ, body
        self._greenlet: greenlet | None = None
        self._answer: Answer | None = None
        self._slice_end = 0.0

    def advance(self, seconds: float) -> Answer | None:
        """Run one slice of CPU time, and return the answer if that was the last."""
        self._slice_end = thread_time() + seconds
        if self._greenlet is None:
            self._greenlet = _spare.pop() if _spare else _new_greenlet()
        self._greenlet.switch(self._run)
        if self._answer:
            _spare[:], self._greenlet = [self._greenlet], None
        return self._answer

    def close(self) -> None:
        """Unwind the call if it is paused."""
        if self._greenlet:
            self._greenlet.throw()

    def _run(self) -> None:
        # The greenlet's own context would carry an extension's variables over to the next client.
        context = Context()
        context.run(on_yield_point.set, self._pause)
        self._answer = context.run(call, *self._request)

    def _pause(self) -> None:
        if thread_time() > self._slice_end:
            getcurrent().parent.switch()


def _new_greenlet() -> greenlet:
    """Return one that calls each function that it is sent, and keeps none."""

    def serve() -> None:
        while True:
            getcurrent().parent.switch()()

    started = greenlet(serve)
    started.switch()
    return started
