"""Gunicorn's ASGI worker, with our connections and a drain that fails no request."""

import asyncio
import os
import select
import signal
import socket
import sys
from time import monotonic
from typing import Any

from gunicorn.workers.gasgi import ASGIWorker

from tamiz.api.logs import log
from tamiz.server.bulk import BulkLane
from tamiz.server.connection import Connection
from tamiz.server.gateway import Gateway

# After SIGTERM, a request may go on for this long: enough for 10,000 abusive tweets.
DRAIN_SECONDS = 110
_LAST_ANSWERS_SECONDS = 10
# A client that is still sending or reading by then is not waited for.
_SLOW_CLIENT_SECONDS = 30
GRACEFUL_SECONDS = DRAIN_SECONDS + _LAST_ANSWERS_SECONDS
_TICK_SECONDS = 0.1
_KERNEL_UNSENT_BYTES = 64 * 1024
# A Python built with old Linux headers, as conda's is, lacks this name for the option.
_NOTSENT_LOWAT = getattr(socket, "TCP_NOTSENT_LOWAT", 25 if sys.platform == "linux" else None)


class Worker(ASGIWorker):
    """Stays ``alive`` while it drains, or gunicorn would close connections unannounced."""

    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        self.client_timeout: float = self.app.options.client_timeout
        self.connections: set[Connection] = set()
        self.draining = False

    def handle_exit_signal(self) -> None:
        self.draining = True

    def run(self) -> None:
        # A hang-up sent to the whole process group is for the master.
        signal.signal(signal.SIGHUP, signal.SIG_IGN)
        flask_app = self.app.wsgi()
        self._bulk = BulkLane(flask_app, self.sockets)
        self.asgi = Gateway(flask_app, self.app.keys, self._bulk)
        try:
            super().run()
        finally:
            self._bulk.close()

    async def _serve(self) -> None:
        [listener] = self.sockets
        # Otherwise the kernel takes megabytes at a time, and a slow reader seems to have stalled.
        if _NOTSENT_LOWAT is not None:
            listener.setsockopt(socket.IPPROTO_TCP, _NOTSENT_LOWAT, _KERNEL_UNSENT_BYTES)
        server = await self.loop.create_server(
            lambda: Connection(self), sock=listener.sock, backlog=self.cfg.backlog
        )
        while self.alive and not self.draining:
            await self._tick()
            if not self._bulk.alive:
                log("error", "A bulk process died, so its worker is being replaced.")
                self.draining = True
            if os.getppid() != self.ppid:
                self.draining = True

        # Closing the port would reset the connections that the kernel has already accepted.
        deadline = monotonic() + 1
        while self.alive and select.select([listener], [], [], 0)[0] and monotonic() < deadline:
            await asyncio.sleep(0)
        server.close()

        started = monotonic()
        deadline = started + _SLOW_CLIENT_SECONDS
        await self._tick()
        while self.alive and self.connections and monotonic() < deadline:
            if monotonic() > started + DRAIN_SECONDS:
                self.asgi.interrupt()
            elif any(connection.working for connection in self.connections):
                deadline = max(deadline, monotonic() + _LAST_ANSWERS_SECONDS)
            await self._tick()

    async def _tick(self) -> None:
        self.notify()
        for connection in list(self.connections):
            connection.drop_if_late()
        await asyncio.sleep(_TICK_SECONDS)
