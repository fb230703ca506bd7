"""Deadlines and a clean end for gunicorn's HTTP connections.

Gunicorn waits for ever for the first request's headers, for a body that trickles and for a client
that doesn't read. It hangs up on a client that half-closes, and answers malformed HTTP in
plain text.
"""

import asyncio
import enum
import socket
from http import HTTPStatus
from time import monotonic
from typing import Any

import orjson
from gunicorn.asgi.protocol import ASGIProtocol

from tamiz.api import logs, metrics
from tamiz.api.errors import Refusal
from tamiz.server.wsgi import Message, Receive, Send

MIN_BYTES_PER_SECOND = 16 * 1024
# A busy client sends its next request within this time, and is told to reconnect in the answer.
_DRAINING_IDLE_SECONDS = 1
_CLOSE = ("Connection", "close")


class _Phase(enum.Enum):
    READING = enum.auto()
    WORKING = enum.auto()
    WRITING = enum.auto()
    IDLE = enum.auto()


class Connection(ASGIProtocol):
    """A client may fall ``worker.client_timeout`` seconds behind ``MIN_BYTES_PER_SECOND``."""

    _phase: _Phase
    _since: float

    def __init__(self, worker: Any) -> None:
        super().__init__(worker)
        self.app = self._exchange
        self._timeout: float = worker.client_timeout
        self._half_closed = False
        self._unsent = 0
        self._probed = False
        self._enter(_Phase.READING)

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        super().connection_made(transport)
        self.worker.connections.add(self)

    def connection_lost(self, exc: Exception | None) -> None:
        self.worker.connections.discard(self)
        super().connection_lost(exc)

    def data_received(self, data: bytes) -> None:
        if self._phase is _Phase.IDLE:
            self._enter(_Phase.READING)
        self._credit(len(data))
        try:
            super().data_received(data)
        except ValueError:
            # Gunicorn's parser lets this out, for a length of more digits than ``int`` takes.
            self._send_error_response(400, "")
            self._close()

    def eof_received(self) -> bool:
        """Stay open to answer a whole request, since its client may still be reading."""
        self._half_closed = True
        return self._owes_answer()

    @property
    def working(self) -> bool:
        return self._phase is _Phase.WORKING

    def drop_if_late(self) -> None:
        if self._half_closed and not self._owes_answer():
            self._close_transport()
        elif self._half_closed and self.working and self._has_gone():
            self.transport.abort()
        if self._phase is _Phase.WRITING:
            before, self._unsent = self._unsent, self.transport.get_write_buffer_size()
            self._credit(max(before - self._unsent, 0))
        waited = monotonic() - self._since
        if self.working:
            return
        if self._phase is _Phase.IDLE:
            if self.worker.draining and waited > _DRAINING_IDLE_SECONDS:
                self._close()
            elif waited > self.cfg.keepalive:
                self.transport.abort()
        elif waited > self._timeout:
            if self._phase is _Phase.READING:
                self._send_error_response(408, "")
                self._close()
            else:
                self.transport.abort()

    def _has_gone(self) -> bool:
        """Tell a closed client from a half-closed one: only the first resets when it gets data.

        Every answer begins with the same byte, so that byte can go ahead of the rest.
        """
        if self.transport.is_closing():
            return False
        if not self._probed:
            self._probed = True
            self._safe_write(b"H")
        connection = self.transport.get_extra_info("socket")
        return bool(connection.getsockopt(socket.SOL_SOCKET, socket.SO_ERROR))

    def _unsent_part(self, head: bytes) -> bytes:
        probed, self._probed = self._probed, False
        return head[1:] if probed else head

    def _send_response_start(self, *args: Any, **kwargs: Any) -> None:
        super()._send_response_start(*args, **kwargs)
        self._response_buffer: bytes = self._unsent_part(self._response_buffer)

    async def _serve_http_request(self, *args: Any) -> Any:
        """Spare each request a task of its own, which is for apps that work on after answering."""
        return await self._handle_http_request(*args)

    def _arm_keepalive_timer(self) -> None:
        """``drop_if_late`` ends an idle connection, with no timer to set after each answer."""

    def _owes_answer(self) -> bool:
        # The parser is reset, and given any pipelined request, when an answer has been sent.
        return self._callback_parser is not None and self._callback_parser.is_complete

    def _credit(self, transferred: int) -> None:
        self._since = min(self._since + transferred / MIN_BYTES_PER_SECOND, monotonic())

    def _enter(self, phase: _Phase) -> None:
        self._phase = phase
        self._since = monotonic()

    def _close(self) -> None:
        """Close once what was written has gone, which is given the usual time."""
        self._enter(_Phase.WRITING)
        self._close_transport()

    async def _exchange(self, scope: Message, receive: Receive, send: Send) -> None:
        last = False

        async def timed_receive() -> Message:
            message = await receive()
            if self._phase is _Phase.READING and not message.get("more_body"):
                self._enter(_Phase.WORKING)
            return message

        async def timed_send(message: Message) -> None:
            nonlocal last
            if "headers" in message:
                last = _CLOSE in message["headers"]
                # Gunicorn would keep an HTTP/1.0 connection open without telling the client.
                if not last and (self.worker.draining or scope["http_version"] == "1.0"):
                    message["headers"].append(_CLOSE)
                    last = True
            elif message.get("body"):
                self._enter(_Phase.WRITING)
            await send(message)

        if self._phase is _Phase.IDLE:
            self._enter(_Phase.READING)  # A pipelined request, which arrived with the last one.
        try:
            await self.worker.asgi(scope, timed_receive, timed_send)
        finally:
            self._enter(_Phase.IDLE)
        if last:
            self._close()

    def _send_error_response(self, status: int, message: str, extra_headers: Any = ()) -> None:
        """Answer in JSON, and without ``message``, which may quote the request."""
        if self.transport.is_closing():
            return
        refusal = Refusal.from_status(status)
        metrics.count_error(metrics.UNMATCHED, refusal.code)
        if self.worker.app.options.access_log:
            logs.log("info", "unreadable request", status=status, code=refusal.code)
        body = orjson.dumps(refusal.to_dict())
        head = (
            f"HTTP/1.1 {status} {HTTPStatus(status).phrase}\r\nContent-Type: application/json\r\n"
            f"Content-Length: {len(body)}\r\nConnection: close\r\n\r\n"
        )
        self._safe_write(self._unsent_part(head.encode()) + body)
