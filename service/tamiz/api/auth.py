"""API keys."""

import hashlib
import hmac
import os
from collections.abc import Iterable, Iterator
from urllib.parse import parse_qsl
from wsgiref.types import WSGIEnvironment

from tamiz.api import perspective
from tamiz.api.errors import Refusal
from tamiz.api.perspective.batch import first_call


def is_guarded(route: str) -> bool:
    return route.startswith("/v1") or route == perspective.BATCH_PATH


class Keys:
    """The keys that open the guarded routes. With none, those routes are open to all."""

    def __init__(self, keys: Iterable[str]) -> None:
        # Digests have one length, so the time of a comparison doesn't tell a key's length either.
        self._digests = [hashlib.sha256(os.fsencode(key)).digest() for key in keys]

    def check(self, environ: WSGIEnvironment, body: bytes = b"") -> None:
        """Refuse a stranger. ``body`` matters to Google's batches, whose calls carry the key."""
        if not self._digests:
            return
        matches = 0
        for key in _offered_keys(environ, body):
            offered = hashlib.sha256(key.encode("latin-1")).digest()
            matches += sum(hmac.compare_digest(offered, digest) for digest in self._digests)
        if not matches:
            raise Refusal.from_status(401)


def _offered_keys(environ: WSGIEnvironment, body: bytes) -> Iterator[str]:
    """Yield at most one key from each place. As in all of WSGI, a character stands for a byte."""
    scheme, _, key = environ.get("HTTP_AUTHORIZATION", "").partition(" ")
    if scheme.lower() == "bearer":
        yield key.strip(" ")
    if environ["PATH_INFO"] in (perspective.ANALYZE_PATH, perspective.BATCH_PATH):
        query = dict(parse_qsl(environ.get("QUERY_STRING", ""), encoding="latin-1"))
        if key := query.get("key") or environ.get("HTTP_X_GOOG_API_KEY"):
            yield key
    if environ["PATH_INFO"] == perspective.BATCH_PATH:
        for call in first_call(environ, body):
            yield from _offered_keys({**call, "PATH_INFO": perspective.ANALYZE_PATH}, b"")
