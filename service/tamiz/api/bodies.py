"""JSON in and out."""

import json
from collections.abc import Iterable
from io import BytesIO
from typing import Any, NoReturn

import orjson
from flask import Response

from tamiz.api.errors import Refusal
from tamiz.api.state import current_request
from tamiz.encoding import to_json
from tamiz.limits import MAX_BODY_BYTES

# A parsed value takes up to 200 bytes, and 16 MiB of "[]," holds five million of them.
MAX_JSON_VALUES = 500_000


def _refuse_constant(name: str) -> NoReturn:
    raise _invalid(f"{name} is not a JSON value")


# Not orjson: it refuses lone surrogates, and turns an id of over 64 bits into a float.
_DECODER = json.JSONDecoder(parse_constant=_refuse_constant)


def read_body() -> bytes:
    """Return the request's body. Given only the limit, Werkzeug would cut a chunked one short."""
    request = current_request()
    request.max_content_length = MAX_BODY_BYTES + 1
    source = request.environ["wsgi.input"]
    # A body that is in memory already needs no slow wrapper to limit it.
    if isinstance(source, BytesIO) and "wsgi.input_terminated" in request.environ:
        request.stream = source
    body = request.get_data()
    if len(body) > MAX_BODY_BYTES:
        raise Refusal.from_status(413)
    return body


def parse_json(body: bytes) -> Any:
    if _has_too_many_values(body):
        message = f"The body holds more than {MAX_JSON_VALUES:,} JSON values."
        raise Refusal(413, "body_too_large", message)
    try:
        return _DECODER.decode(body.decode().removeprefix("\N{BYTE ORDER MARK}"))
    except UnicodeDecodeError as error:
        raise _invalid(f"byte {error.start} is not UTF-8") from None
    except json.JSONDecodeError as error:
        raise _invalid(f"{error.msg} (line {error.lineno}, column {error.colno})") from None
    except RecursionError:
        raise _invalid("it is nested too deeply") from None
    except ValueError:
        raise _invalid("a number has too many digits") from None


def json_response(value: Any, status: int = 200) -> Response:
    return Response(to_json(value), status, content_type="application/json")


def json_array(pieces: Iterable[list[Any]]) -> orjson.Fragment:
    """Join lists, none empty. Only one at a time is held as objects, which take far more room."""
    return orjson.Fragment(b"[%s]" % b",".join(each[1:-1] for each in map(to_json, pieces)))


def _invalid(reason: str) -> Refusal:
    return Refusal(400, "invalid_json", f"The body is not valid JSON: {reason}.")


def _has_too_many_values(body: bytes) -> bool:
    if len(body) <= MAX_JSON_VALUES or _count_values(body) <= MAX_JSON_VALUES:
        return False
    # Most of that punctuation may be inside strings. A value and its key have four quotes.
    unescaped = body.replace(b"\\\\", b"").replace(b'\\"', b"")
    if unescaped.count(b'"') > 4 * MAX_JSON_VALUES:
        return True
    return _count_values(b"".join(unescaped.split(b'"')[::2])) > MAX_JSON_VALUES


def _count_values(text: bytes) -> int:
    return text.count(b",") + text.count(b"[") + text.count(b"{")
