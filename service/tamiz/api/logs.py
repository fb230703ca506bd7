"""JSON logs on standard error, which never hold a tweet, a key or a URL as it was sent."""

import logging
import os
import traceback
from datetime import UTC, datetime
from typing import Any

import orjson

from tamiz.api import metrics

# The file descriptor to write to, which ``tamiz.server.relay`` replaces.
destination = 2
# A pipe takes a line whole or not at all only up to 4 KiB.
_STACK_FRAMES = 20


def log(level: str, message: str, **fields: Any) -> None:
    """Write a line in one system call, so that the lines of two workers don't mix.

    Every request comes here, and ``logging`` would take five times as long.
    """
    entry = {"time": datetime.now(UTC), "level": level, "message": message, **fields}
    line = orjson.dumps(entry, option=orjson.OPT_APPEND_NEWLINE)
    try:
        written = os.write(destination, line)
    except OSError:
        written = 0
    if written < len(line):
        metrics.count_dropped_lines(1)


def describe(error: BaseException) -> dict[str, Any]:
    """Give an exception's type and stack. Its message is left out, as it may quote a tweet."""
    stack = traceback.extract_tb(error.__traceback__, -_STACK_FRAMES)
    return {
        "exception": type(error).__name__,
        "stack": [f"{frame.filename}:{frame.lineno} in {frame.name}" for frame in stack],
    }


class JsonHandler(logging.Handler):
    """Brings what gunicorn and other libraries log into the same format."""

    def emit(self, record: logging.LogRecord) -> None:
        error = record.exc_info[1] if record.exc_info else None
        # Libraries put the exception's text in a message's arguments, or in its later lines.
        message = str(record.msg).partition("\n")[0] if error else record.getMessage()
        message = message.encode(errors="replace").decode()
        log(record.levelname.lower(), message, **(describe(error) if error else {}))
