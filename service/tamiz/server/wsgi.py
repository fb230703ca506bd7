"""Calls a WSGI app with a whole ASGI request, in this thread.

The adapters of asgiref and a2wsgi stream the body to a pool of threads, where a slow client
holds a thread and every request pays for the hand-over.
"""

import re
import sys
from collections.abc import Awaitable, Callable
from functools import lru_cache
from io import BytesIO
from typing import Any, NamedTuple
from wsgiref.types import WSGIApplication, WSGIEnvironment

Message = dict[str, Any]
Receive = Callable[[], Awaitable[Message]]
Send = Callable[[Message], Awaitable[None]]

_UNPREFIXED = {b"content-type": "CONTENT_TYPE", b"content-length": "CONTENT_LENGTH"}
_TARGET = re.compile(r"(?:https?://([^/]*))?(.*)", re.IGNORECASE | re.DOTALL)
_CONSTANTS = {
    "wsgi.version": (1, 0),
    # Requests take turns, so an app can't count on being alone in its process.
    "wsgi.multithread": True,
    "wsgi.multiprocess": True,
    "wsgi.run_once": False,
    "wsgi.input_terminated": True,
}


class Answer(NamedTuple):
    status: int
    headers: list[tuple[str, str]]
    body: bytes


def environ_of(scope: Message) -> WSGIEnvironment:
    """Build the part of the environment that is plain data, and so can go to another process."""
    host, port = scope["server"]
    # A server must also take an absolute URL, which then overrides Host (RFC 9112, 3.2.2).
    target = scope["path"].encode().decode("latin-1")
    authority, path = ("", target) if target[:1] == "/" else _TARGET.findall(target)[0]
    environ = {
        "REQUEST_METHOD": scope["method"],
        "SCRIPT_NAME": "",
        "PATH_INFO": path or "/",
        "QUERY_STRING": scope["query_string"].decode("latin-1"),
        "SERVER_NAME": host,
        "SERVER_PORT": str(port),
        "SERVER_PROTOCOL": f"HTTP/{scope['http_version']}",
        "REMOTE_ADDR": (scope["client"] or [""])[0],
        "wsgi.url_scheme": scope["scheme"],
        **_CONSTANTS,
    }
    for name, value in scope["headers"]:
        key, text = _key_of(name), value.decode("latin-1")
        environ[key] = f"{environ[key]},{text}" if key in environ else text
    if authority:
        environ["HTTP_HOST"] = authority
    return environ


@lru_cache(128)
def _key_of(header: bytes) -> str:
    return _UNPREFIXED.get(header) or "HTTP_" + header.decode("latin-1").upper().replace("-", "_")


def call(app: WSGIApplication, environ: WSGIEnvironment, body: bytes) -> Answer:
    environ.pop("HTTP_TRANSFER_ENCODING", None)
    environ["CONTENT_LENGTH"] = str(len(body))
    environ["wsgi.input"] = BytesIO(body)
    environ["wsgi.errors"] = sys.stderr
    started: list[Any] = []
    chunks: list[bytes] = []

    def start_response(status: str, headers: Any, exc_info: Any = None) -> Callable[[bytes], None]:
        started[:] = int(status[:3]), headers
        return chunks.append

    result = app(environ, start_response)
    try:
        chunks.extend(result)
    finally:
        if hasattr(result, "close"):
            result.close()
    return Answer(started[0], started[1], b"".join(chunks))
