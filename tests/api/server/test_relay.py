"""The service goes on whatever becomes of its standard error."""

import json
import os
import signal
import socket
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.client import HTTPConnection

import psutil
import pytest
import requests

DROPPED = "tamiz_log_lines_dropped_total"


def socket_pair():
    return [end.detach() for end in socket.socketpair()]


@pytest.fixture
def start_logging(start_server):
    """Start a server whose standard error is a pipe or a socket, and return the other end too."""
    readers = []

    def start(make_ends=os.pipe):
        source, sink = make_ends()
        server = start_server("--workers", 1, stderr=sink, wait=False)
        os.close(sink)
        readers.append(log := os.fdopen(source))
        server.log_path.write_text(next(line for line in log if "Listening at" in line))
        return server.start(), log

    yield start
    for log in readers:
        log.close()


def cause_lines(server, count):
    with closing(HTTPConnection("127.0.0.1", server.port, timeout=60)) as connection:
        for _ in range(count):
            connection.request("GET", "/nothing", headers={"X-Request-ID": "a" * 128})
            answer = connection.getresponse()
            assert (answer.status, bool(answer.read())) == (404, True)


def test_unread_lines_are_dropped_and_counted_and_sigterm_still_works(start_logging):
    server, _ = start_logging()
    server.wait_for(lambda: cause_lines(server, 1000) or server.metric(DROPPED))
    assert server.post("/v1/tweets/batch", {"tweets": ["hola"] * 200}).ok
    server.reload(1)
    assert server.get("/livez").ok
    server.process.send_signal(signal.SIGTERM)
    assert server.process.wait(120) == 0


def test_a_reader_that_falls_behind_gets_every_line_to_the_last(start_logging):
    server, log = start_logging(socket_pair)
    cause_lines(server, 1000)
    with ThreadPoolExecutor(1) as pool:
        lines = pool.submit(lambda: [json.loads(line) for line in log])
        server.process.send_signal(signal.SIGTERM)
    assert sum(line.get("status") == 404 for line in lines.result()) == 1000
    assert lines.result()[-1]["message"].startswith("Shutting down")


def test_lines_for_a_reader_that_is_gone_are_counted(start_logging):
    server, log = start_logging()
    log.close()
    cause_lines(server, 10)
    server.wait_for(lambda: server.metric(DROPPED) >= 10)


def test_the_service_starts_with_no_standard_error_at_all(server):
    command = ["sh", "-c", 'exec "$0" -m tamiz serve --port 0 --workers 1 2>&-', sys.executable]
    with psutil.Popen(command) as process:
        try:
            [listener] = server.wait_for(
                lambda: [c for c in process.net_connections() if c.status == "LISTEN"]
            )
            url = f"http://127.0.0.1:{listener.laddr.port}/v1/models"
            assert requests.get(url, timeout=60).ok
        finally:
            process.terminate()
