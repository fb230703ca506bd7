"""Runs a request in time slices, so that requests can take turns on one thread.

Threads would each take a core, since the kernels and ONNX Runtime release the GIL, and a thread
can't be stopped when its client has gone.
"""

from time import thread_time
from wsgiref.types import WSGIApplication, WSGIEnvironment

from greenlet import getcurrent, greenlet

from tamiz.checkpoints import on_checkpoint
from tamiz.server.wsgi import Answer, call


class SlicedCall:
    """A call of a WSGI app, which pauses at the first checkpoint after each slice's end."""

    def __init__(self, app: WSGIApplication, environ: WSGIEnvironment, body: bytes) -> None:
        def run() -> Answer:
            on_checkpoint.set(self._pause)  # A greenlet has context variables of its own.
            return call(app, environ, body)

        self._caller, self._greenlet = getcurrent(), greenlet(run)
        self._slice_end = 0.0

    def advance(self, seconds: float) -> Answer | None:
        """Run one slice of CPU time, and return the answer if that was the last."""
        self._slice_end = thread_time() + seconds
        answer: Answer | None = self._greenlet.switch()
        return answer

    def close(self) -> None:
        """Unwind the call if it is paused, and free what it holds."""
        if self._greenlet:
            self._greenlet.throw()
        del self._greenlet

    def _pause(self) -> None:
        if thread_time() > self._slice_end:
            self._caller.switch(None)
