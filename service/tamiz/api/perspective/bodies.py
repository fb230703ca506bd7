"""Bodies as Google reads them: gzipped or not, and in JSON whose keys may lack their quotes."""

import zlib
from contextlib import suppress
from typing import Any
from wsgiref.types import WSGIEnvironment

import pyjson5

from tamiz.api.bodies import MAX_JSON_VALUES, parse_json
from tamiz.api.errors import Refusal
from tamiz.limits import MAX_BODY_BYTES

_GZIP_FORMAT = 16 + zlib.MAX_WBITS


def decompress(environ: WSGIEnvironment, body: bytes) -> bytes:
    """Return a whole body as it was before any compression. The size limit applies to that too."""
    if not _is_gzipped(environ):
        return body
    stream = zlib.decompressobj(_GZIP_FORMAT)
    with suppress(zlib.error):
        content = stream.decompress(body, MAX_BODY_BYTES + 1)
        if len(content) > MAX_BODY_BYTES:
            raise Refusal.from_status(413)
        if stream.eof and not stream.unused_data:
            return content
    raise Refusal(400, "invalid_gzip", "The body is not one whole gzip stream.")


def beginning(environ: WSGIEnvironment, body: bytes, size: int) -> bytes:
    """Return up to ``size`` bytes of what a body holds, at a cost that ``size`` bounds."""
    with suppress(Refusal, zlib.error):
        if _is_gzipped(environ):
            return zlib.decompressobj(_GZIP_FORMAT).decompress(body[:size], size)
    return body[:size]


def parse_lenient_json(body: bytes) -> Any:
    try:
        return parse_json(body)
    except Refusal:
        # A body of this length can't hold too many values, however it is quoted.
        if len(body) <= MAX_JSON_VALUES:
            with suppress(pyjson5.Json5Exception, ValueError):
                return pyjson5.decode(body.decode())
        raise


def _is_gzipped(environ: WSGIEnvironment) -> bool:
    encoding = environ.get("HTTP_CONTENT_ENCODING", "").strip().lower()
    if encoding not in ("", "identity", "gzip", "x-gzip"):
        raise Refusal(415, "unsupported_media_type", "Send the body gzipped or uncompressed.")
    return "gzip" in encoding
