"""Starts a server on loopback, and loads it with wrk."""

import json
import os
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from http.client import HTTPConnection
from pathlib import Path
from typing import Any

import psutil

JSON = {"Content-Type": "application/json"}
ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"), "1")
#: A server is idle when it has done next to nothing for this long.
IDLE_SECONDS = 0.25

WRK_SCRIPT = """
local requests, sent = {}, 0
function init(args)
  for body in io.lines(args[1]) do
    requests[#requests + 1] = wrk.format("POST", nil, {["Content-Type"] = "application/json"}, body)
  end
end
function request()
  sent = sent + 1
  return requests[sent % #requests + 1]
end
DELAY
function done(summary, latency)
  local errors = summary.errors
  print(summary.requests, summary.duration, latency:percentile(50), latency:percentile(99),
        errors.connect + errors.read + errors.write + errors.status + errors.timeout)
end
"""
# Waits of exponential length, so that requests arrive as independent clients' would.
WRK_DELAY = "function delay() return math.floor(-%f * math.log(1 - math.random()) + 0.5) end"


@dataclass(frozen=True)
class Load:
    """What wrk saw. ``cpu_ms`` is the server's CPU time for a request, over all its processes."""

    requests_per_second: float
    p50_ms: float
    p99_ms: float
    cpu_ms: float
    errors: int


@dataclass(frozen=True)
class Server:
    port: int
    process: psutil.Process
    start_seconds: float
    temp: Path

    def connect(self) -> HTTPConnection:
        return HTTPConnection("127.0.0.1", self.port, timeout=120)

    def processes(self) -> list[psutil.Process]:
        return [self.process, *self.process.children(recursive=True)]

    def pss_mb(self) -> float:
        return sum(process.memory_full_info().pss for process in self.processes()) / 1e6

    def cpu_seconds(self) -> float:
        return sum(sum(process.cpu_times()[:2]) for process in self.processes())

    def cpu_seconds_when_idle(self) -> float:
        """Wait for the requests that the last run left behind."""
        while True:
            before = self.cpu_seconds()
            time.sleep(IDLE_SECONDS)
            if (after := self.cpu_seconds()) - before < 0.03:
                return after

    def load(
        self,
        path: str,
        bodies: Iterable[Any],
        seconds: int,
        connections: int = 16,
        pause_ms: float = 0,
    ) -> Load:
        """Post the bodies in turn, after a second of warming up.

        After each answer, a connection waits for ``pause_ms`` on average.
        """
        with tempfile.TemporaryDirectory() as folder:
            script, lines = Path(folder, "post.lua"), Path(folder, "bodies.jsonl")
            script.write_text(WRK_SCRIPT.replace("DELAY", WRK_DELAY % pause_ms if pause_ms else ""))
            lines.write_bytes(b"".join(encode(body) + b"\n" for body in bodies))
            url = f"http://127.0.0.1:{self.port}{path}"
            for duration in (1, seconds):
                command = ["wrk", "-t1", f"-c{connections}", f"-d{duration}s", "--timeout", "60s"]
                before = self.cpu_seconds_when_idle()
                output = subprocess.check_output([*command, "-s", script, url, "--", lines])
        count, microseconds, p50, p99, errors = map(float, output.splitlines()[-1].split())
        if not count:
            raise RuntimeError(f"{path} answered nothing in {seconds} s.")
        cpu_ms = (self.cpu_seconds() - before) / count * 1000
        return Load(count / microseconds * 1e6, p50 / 1000, p99 / 1000, cpu_ms, int(errors))


def encode(body: Any) -> bytes:
    return json.dumps(body, ensure_ascii=False).encode()


def send(connection: HTTPConnection, path: str, body: bytes | None = None) -> int:
    connection.request("POST" if body else "GET", path, body, JSON)
    answer = connection.getresponse()
    answer.read()
    return answer.status


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


@contextmanager
def running(
    command: Sequence[str | Path], port: int, ready_path: str, stderr: int | None = None
) -> Iterator[Server]:
    """Run a server until it answers ``ready_path``. Its log goes to a file, as in production."""
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("TAMIZ_")}
    with tempfile.TemporaryDirectory() as folder, Path(folder, "log").open("wb") as log:
        started = time.perf_counter()
        (temp := Path(folder, "temp")).mkdir()
        env = {**inherited, **ONE_THREAD, "TMPDIR": str(temp)}
        process = psutil.Popen(command, env=env, cwd=folder, stdout=log, stderr=stderr or log)
        try:
            while not _is_ready(port, ready_path):
                if process.poll() is not None or time.perf_counter() - started > 300:
                    raise RuntimeError(f"{command} did not start:\n{Path(log.name).read_text()}")
                time.sleep(0.01)
            yield Server(port, process, time.perf_counter() - started, temp)
        finally:
            _stop(process)


@contextmanager
def tamiz(workers: int = 2, stderr: int | None = None, mode: str = "accurate") -> Iterator[Server]:
    """Run ``tamiz serve`` as it comes, with metrics and the access log on."""
    port = free_port()
    command = [sys.executable, "-m", "tamiz", "serve", f"--port={port}", f"--workers={workers}"]
    with running([*command, f"--mode={mode}"], port, "/readyz", stderr) as server:
        yield server


def _stop(process: psutil.Process) -> None:
    """Ask first, then insist: MLServer hangs if it is stopped with requests in hand."""
    with suppress(psutil.NoSuchProcess):
        family = [process, *process.children(recursive=True)]
        process.terminate()
        for survivor in psutil.wait_procs(family, timeout=10)[1]:
            with suppress(psutil.NoSuchProcess):
                survivor.kill()


def _is_ready(port: int, path: str) -> bool:
    with suppress(ConnectionError), closing(HTTPConnection("127.0.0.1", port)) as connection:
        return send(connection, path) == 200
    return False
