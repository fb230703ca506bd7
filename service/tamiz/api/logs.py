"""JSON logs on standard error, which never hold a tweet, a key or a URL as it was sent."""

import contextlib
import logging
import os
import traceback
from datetime import UTC, datetime
from typing import Any

import orjson


def log(level: str, message: str, **fields: Any) -> None:
    """Write a line in one system call, so that the lines of two workers don't mix.

    Every request comes here, and ``logging`` would take five times as long.
    """
    entry = {"time": datetime.now(UTC), "level": level, "message": message, **fields}
    # A log that can't be written is no reason to fail a request.
    with contextlib.suppress(OSError):
        os.write(2, orjson.dumps(entry, option=orjson.OPT_APPEND_NEWLINE))


def describe(error: BaseException) -> dict[str, Any]:
    """Give an exception's type and stack. Its message is left out, as it may quote a tweet."""
    stack = traceback.extract_tb(error.__traceback__)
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
