"""Google's batch requests: whole HTTP requests, and their answers, as parts of one message.

The standard library's MIME parser keeps an object for each line, and nests without a limit.
"""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from io import BytesIO
from typing import NamedTuple
from wsgiref.types import WSGIEnvironment

from flask import Response
from werkzeug.http import parse_options_header

from tamiz.api.errors import Refusal
from tamiz.api.perspective.bodies import beginning

MAX_CALLS = 1_000
# Room for a call's headers. Some clients name a call by its whole comment, percent-encoded.
HEAD_BYTES = 256 * 1024

_MAX_HEADERS = 100
_BLANK_LINE = re.compile(rb"\n\r?\n")
_FOLD = re.compile(r"\r?\n(?=[ \t])")
# A call's other headers are the batch's, so that it can't forge what a proxy has set.
_OWN_HEADERS = ("HTTP_AUTHORIZATION", "HTTP_X_GOOG_API_KEY", "HTTP_X_REQUEST_ID")
_BODY_HEADERS = ("HTTP_CONTENT_ENCODING", "HTTP_TRANSFER_ENCODING")


class Call(NamedTuple):
    content_id: str
    environ: WSGIEnvironment


def read_calls(environ: WSGIEnvironment, body: bytes) -> list[Call]:
    parts = _split(environ, body, MAX_CALLS + 1)
    count = next((index for index, part in enumerate(parts) if part.startswith(b"--")), None)
    if count is None and len(parts) > MAX_CALLS:
        raise _malformed(f"it has more than {MAX_CALLS:,} calls")
    if not count:
        raise _malformed("it has no call, or lacks its closing boundary")
    return [_read_call(environ, part) for part in parts[:count]]


def first_call(environ: WSGIEnvironment, body: bytes) -> Iterator[WSGIEnvironment]:
    """Yield the first call, if it can be read from the first ``HEAD_BYTES`` of a body."""
    with suppress(Refusal):
        for part in _split(environ, beginning(environ, body, HEAD_BYTES), 1):
            yield _read_call(environ, part).environ


def write_answers(answers: Iterable[tuple[Call, Response]]) -> Response:
    boundary, body = f"batch_{os.urandom(16).hex()}", BytesIO()
    for call, answer in answers:
        lines = [f"--{boundary}", "Content-Type: application/http"]
        if call.content_id:
            lines.append("Content-ID: " + re.sub("^<?", r"\g<0>response-", call.content_id))
        lines += ["", f"HTTP/1.1 {answer.status}", str(answer.headers)]
        body.writelines(["\r\n".join(lines).encode("latin-1"), answer.get_data(), b"\r\n"])
    body.write(f"--{boundary}--\r\n".encode())
    return Response(body.getvalue(), content_type=f"multipart/mixed; boundary={boundary}")


def _split(environ: WSGIEnvironment, body: bytes, most: int) -> list[bytes]:
    kind, options = parse_options_header(environ.get("CONTENT_TYPE"))
    if kind.lower() != "multipart/mixed" or not options.get("boundary"):
        raise _malformed("its Content-Type is not multipart/mixed with a boundary")
    return (b"\n" + body).split(b"\n--" + options["boundary"].encode(), most)[1:]


def _read_call(batch: WSGIEnvironment, part: bytes) -> Call:
    _, part_headers, request = _read_message(part)
    request_line, headers, body = _read_message(request.lstrip())
    method, target, *_ = *request_line.split(None, 2), "", ""
    path, _, query = target.partition("?")
    inherited = (key for key in batch if key.isupper() or key.startswith("wsgi."))
    environ = {
        **{key: batch[key] for key in inherited if key not in _BODY_HEADERS},
        **{key: headers[key] for key in _OWN_HEADERS if key in headers},
        "REQUEST_METHOD": method,
        "PATH_INFO": path,
        "QUERY_STRING": f"{batch.get('QUERY_STRING', '')}&{query}",
        "CONTENT_TYPE": "application/json",
        "CONTENT_LENGTH": str(len(body)),
        "wsgi.input": BytesIO(body),
    }
    return Call(part_headers.get("HTTP_CONTENT_ID", "").replace("\r", ""), environ)


def _read_message(message: bytes) -> tuple[str, dict[str, str], bytes]:
    """Return the first line, the headers under their WSGI names, and what follows them."""
    head, rest, *_ = *_BLANK_LINE.split(message, 1), b""
    if len(head) > HEAD_BYTES or head.count(b"\n") > _MAX_HEADERS:
        raise _malformed("a call's headers are too many or too long")
    first, *lines = _FOLD.sub("", head.decode("latin-1")).split("\n")
    fields = (line.partition(":") for line in lines)
    headers = {f"HTTP_{name.upper().replace('-', '_')}": value.strip() for name, _, value in fields}
    return first, headers, rest


def _malformed(reason: str) -> Refusal:
    return Refusal(400, "invalid_batch", f"The batch can't be read: {reason}.")
