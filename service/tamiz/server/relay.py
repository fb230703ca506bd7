"""Stands between the log and standard error, so that a reader that stops holds up no request.

Standard error itself can't be made non-blocking: whoever started the service shares that flag.
"""

import fcntl
import os
import signal
import stat
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from tamiz.api import logs, metrics

_STDERR = 2
_BUFFER_BYTES = 1024 * 1024
_FLUSH_SECONDS = 2


@contextmanager
def relayed_log() -> Iterator[None]:
    """Have every process log into a pipe that never blocks, which a thread of this one empties."""
    if stat.S_ISREG(os.fstat(_STDERR).st_mode):
        yield  # A file has no reader to wait for.
        return
    master, (source, sink) = os.getpid(), os.pipe()
    os.set_blocking(sink, False)
    with suppress(AttributeError, OSError):  # Only Linux can enlarge a pipe.
        fcntl.fcntl(sink, fcntl.F_SETPIPE_SZ, _BUFFER_BYTES)
    relay = threading.Thread(target=_copy, args=(source,), daemon=True)
    relay.start()
    logs.destination = sink
    try:
        yield
    finally:
        # A forked worker leaves through here too.
        if os.getpid() == master:
            logs.destination = _STDERR
            os.close(sink)
            relay.join(_FLUSH_SECONDS)


def _copy(source: int) -> None:
    # A signal that came to this thread would not wake gunicorn's loop.
    signal.pthread_sigmask(signal.SIG_BLOCK, signal.valid_signals())
    while lines := os.read(source, _BUFFER_BYTES):
        try:
            while lines:
                lines = lines[os.write(_STDERR, lines) :]
        except OSError:
            metrics.count_dropped_lines(lines.count(b"\n"))
    os.close(source)
