"""Takes in a whole request, within the limits, and chooses where it runs."""

import asyncio
import contextlib
from collections.abc import Awaitable
from contextvars import Context
from io import BytesIO
from time import monotonic, thread_time
from wsgiref.types import WSGIApplication, WSGIEnvironment

from tamiz.api import files, perspective
from tamiz.api.app import RECEIVED_AT, REFUSAL
from tamiz.api.auth import Keys, is_guarded
from tamiz.api.errors import Refusal
from tamiz.api.perspective.batch import HEAD_BYTES
from tamiz.api.perspective.bodies import beginning
from tamiz.limits import MAX_BODY_BYTES
from tamiz.server.bulk import BulkLane
from tamiz.server.slices import SlicedCall
from tamiz.server.wsgi import Answer, Message, Receive, Send, call, environ_of

_ONE_TEXT_PATHS = ("/v1/tweets/score", perspective.ANALYZE_PATH)
# The longest text takes 384 KiB when each character is an escaped surrogate pair.
_ONE_TEXT_BYTES = 400 * 1024
_ONE_TEXT_COMMAS = 2_000
# The encoder takes some milliseconds for each suspect text, so only a few run on the event loop.
_LIGHT_BYTES = 4 * 1024
_LIGHT_COMMAS = 16
# What a worker holds of bodies that are still arriving, before it refuses the large ones.
_UPLOAD_BUDGET = 4 * MAX_BODY_BYTES
_LINGER_SECONDS = 30
_SLICE_SECONDS = 0.005
# Before each slice, the loop goes round this many times, or until it has spent this CPU time. It
# takes one new connection a round, and needs several more rounds to answer it.
_GAP_ROUNDS, _GAP_SECONDS = 64, 0.01
# A paused text holds up to 2 MB, so bodies of over ``_LIGHT_BYTES`` run this many at a time.
_MAX_LONG_TEXTS = 32


class _Upload:
    """A request's body, chunk by chunk."""

    def __init__(self, receive: Receive) -> None:
        self._receive = receive
        self.finished = False

    async def read(self) -> bytes:
        message = await self._receive()
        if message["type"] != "http.request":
            raise ConnectionResetError
        self.finished = not message["more_body"]
        chunk: bytes = message["body"]
        return chunk

    async def discard(self) -> None:
        with contextlib.suppress(TimeoutError, ConnectionResetError):
            async with asyncio.timeout(_LINGER_SECONDS):
                while not self.finished:
                    await self.read()


class Gateway:
    """The ASGI app. Its refusals go through Flask too, which words, counts and logs them."""

    def __init__(self, app: WSGIApplication, keys: Keys, bulk: BulkLane) -> None:
        self._app = app
        self._keys = keys
        self._bulk = bulk
        self._uploading = 0
        self._turn = asyncio.Lock()
        self._long_texts = asyncio.Semaphore(_MAX_LONG_TEXTS)
        self._deadlines: set[asyncio.Timeout] = set()

    def interrupt(self) -> None:
        """Answer every unfinished request with 503."""
        while self._deadlines:
            self._deadlines.pop().reschedule(0)

    async def __call__(self, scope: Message, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await send({"type": "websocket.close"})
            return
        environ, upload = environ_of(scope), _Upload(receive)
        try:
            answer = await self._answer(environ, upload)
        except Refusal as refusal:
            answer = self._refuse(environ, refusal)
        except ConnectionResetError:
            return
        # A stranger's slow download of a page must not hold up bulk work.
        size = len(answer.body) if is_guarded(environ["PATH_INFO"]) else 0
        self._bulk.unsent += size
        try:
            await _reply(answer, upload, send)
        finally:
            self._bulk.unsent -= size

    async def _answer(self, environ: WSGIEnvironment, upload: _Upload) -> Answer:
        body = await self._read(environ, upload)
        environ[RECEIVED_AT] = monotonic()
        if not _is_light(environ, body):
            return await self._wait_for(self._bulk.call(environ, body), environ)
        running = SlicedCall(self._app, environ, body)
        if len(body) > _LIGHT_BYTES or "HTTP_CONTENT_ENCODING" in environ:
            return await self._wait_for(self._run_long_text(running), environ)
        answer = running.advance(_SLICE_SECONDS)
        return answer or await self._wait_for(self._take_turns(running), environ)

    async def _wait_for(self, work: Awaitable[Answer], environ: WSGIEnvironment) -> Answer:
        """Wait for an answer, until ``interrupt`` or until its client goes."""
        try:
            async with asyncio.timeout(None) as deadline:
                self._deadlines.add(deadline)
                return await work
        except TimeoutError:
            raise Refusal.from_status(503) from None
        except asyncio.CancelledError:
            self._refuse(environ, Refusal(499, "client_closed_request", "The client has gone."))
            raise
        finally:
            self._deadlines.discard(deadline)

    async def _run_long_text(self, running: SlicedCall) -> Answer:
        async with self._long_texts:
            answer = None if self._turn.locked() else running.advance(_SLICE_SECONDS)
            return answer or await self._take_turns(running)

    async def _take_turns(self, running: SlicedCall) -> Answer:
        with contextlib.closing(running):
            while True:
                async with self._turn:
                    await _serve_others()
                    if answer := running.advance(_SLICE_SECONDS):
                        return answer

    def _refuse(self, environ: WSGIEnvironment, refusal: Refusal) -> Answer:
        # A connection's requests share a task, whose context would keep an extension's variables.
        return Context().run(call, self._app, {**environ, REFUSAL: refusal}, b"")

    async def _read(self, environ: WSGIEnvironment, upload: _Upload) -> bytes:
        declared = int(environ.get("CONTENT_LENGTH", 0))
        with BytesIO() as body:
            try:
                # A client without a key gets no memory and no place in the queue.
                if declared or "HTTP_TRANSFER_ENCODING" in environ:
                    if environ["PATH_INFO"] == perspective.BATCH_PATH:
                        await self._fill(body, upload, HEAD_BYTES)
                    self._keys.check(environ, body.getvalue())
                if declared <= MAX_BODY_BYTES:
                    await self._fill(body, upload, MAX_BODY_BYTES)
                if max(declared, body.tell()) > MAX_BODY_BYTES:
                    raise Refusal.from_status(413)
                return body.getvalue()
            finally:
                self._uploading -= body.tell()

    async def _fill(self, body: BytesIO, upload: _Upload, size: int) -> None:
        """Read until the body ends or is larger than ``size``."""
        while not upload.finished and body.tell() <= size:
            if body.tell() > _ONE_TEXT_BYTES and self._uploading > _UPLOAD_BUDGET:
                raise Refusal.from_status(429)
            written = body.write(await upload.read())
            self._uploading += written


async def _serve_others() -> None:
    end = thread_time() + _GAP_SECONDS
    for _ in range(_GAP_ROUNDS):
        await asyncio.sleep(0)
        if thread_time() > end:
            return


def _is_light(environ: WSGIEnvironment, body: bytes) -> bool:
    """Whether a request takes only a moment between yield points, whatever it holds."""
    path = environ["PATH_INFO"]
    if path in (perspective.BATCH_PATH, files.READ_PATH):
        return not body
    # Commas bound the number of items and fields, with no need to parse.
    if path in _ONE_TEXT_PATHS:
        content = beginning(environ, body, _ONE_TEXT_BYTES + 1)
        size = max(len(body), len(content))
        return size <= _ONE_TEXT_BYTES and content.count(b",") < _ONE_TEXT_COMMAS
    return len(body) <= _LIGHT_BYTES and body.count(b",") < _LIGHT_COMMAS


async def _reply(answer: Answer, upload: _Upload, send: Send) -> None:
    early = not upload.finished
    headers = [*answer.headers, ("Connection", "close")] if early else answer.headers
    await send({"type": "http.response.start", "status": answer.status, "headers": headers})
    await send({"type": "http.response.body", "body": answer.body, "more_body": early})
    if early:
        # Closing on unread bytes resets the connection, and most clients read no answer until
        # they have sent everything.
        await upload.discard()
        await send({"type": "http.response.body"})
