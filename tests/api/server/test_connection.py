import json
import os
import select
import socket
import sys
from contextlib import ExitStack
from http.client import HTTPResponse
from pathlib import Path

import pytest

from tamiz.server.connection import MIN_BYTES_PER_SECOND

PROBE = b"GET /livez HTTP/1.1\r\nHost: t\r\n\r\n"
HEAD = b"POST /v1/tweets/score HTTP/1.1\r\nHost: t\r\nContent-Type: application/json\r\n"


def read_answer(connection):
    with HTTPResponse(connection) as answer:
        answer.begin()
        return answer.status, json.load(answer)


@pytest.mark.parametrize(
    ("request_bytes", "status"),
    [
        (b"hello\r\n\r\n", 400),
        (HEAD + b"Content-Length: -1\r\n\r\n", 400),
        (HEAD + b"Content-Length: %s\r\n\r\n" % (b"9" * 5000), 400),
        (HEAD + b"Transfer-Encoding: chunked\r\n\r\nxyz\r\n", 400),
        (b"GET /%s HTTP/1.1\r\nHost: t\r\n\r\n" % (b"a" * 9000), 414),
        (HEAD + b"Cookie: %s\r\n\r\n" % (b"a" * 9000), 431),
    ],
    ids=range(6),
)
def test_malformed_http_gets_a_json_error(server, request_bytes, status):
    with server.connect() as connection:
        connection.sendall(request_bytes)
        answered, body = read_answer(connection)
    assert answered == status
    assert body["message"]


def test_pipelined_requests_are_all_answered(server):
    with server.connect() as connection:
        connection.sendall(PROBE * 2 + PROBE.replace(b"Host", b"Connection: close\r\nHost"))
        assert connection.makefile("rb").read().count(b"200 OK") == 3


def test_an_http_1_0_client_is_not_left_waiting(server):
    with server.connect() as connection:
        connection.sendall(b"GET /livez HTTP/1.0\r\nConnection: keep-alive\r\n\r\n")
        assert b"Connection: close" in connection.makefile("rb").read()


@pytest.fixture
def timeless(start_server):
    """A server for whose clients time passes only at ``wait``. They may fall 10 seconds behind."""
    path = os.pathsep.join([str(Path(__file__).parent), *sys.path])
    env = {"TAMIZ_EXTENSIONS": "fake_clock:init_app", "PYTHONPATH": path}
    server = start_server("--workers", 1, "--client-timeout", 10, env=env)
    server.wait = lambda seconds: server.get(f"/clock/{seconds:f}").raise_for_status()
    return server


def test_stalled_and_trickling_clients_hold_up_nobody_and_are_dropped(timeless):
    server = timeless
    beginnings = [
        b"",
        HEAD + b"X-Slow: ",
        HEAD + b"Content-Length: 9999\r\n\r\n",
        HEAD + b"Transfer-Encoding: chunked\r\n\r\nffff\r\n",
    ]
    with ExitStack() as stack:
        idle = stack.enter_context(server.connect())
        idle.sendall(PROBE)
        read_answer(idle)
        slow = [stack.enter_context(server.connect()) for _ in range(200)]
        for connection in slow[::5]:
            connection.sendall(PROBE)
            read_answer(connection)
            connection.sendall(b"G")
        for number, connection in enumerate(slow):
            connection.sendall(beginnings[number % 4] if number % 5 else b"E")

        assert server.post("/v1/tweets/score", {"text": "hola"}).ok
        for _ in range(3):
            server.wait(3)
            assert select.select(slow, [], [], 0)[0] == []
            for connection in slow[100:]:
                connection.sendall(b"A")
        server.wait(2)
        assert {read_answer(connection)[0] for connection in slow} == {408}

        idle.sendall(PROBE)
        assert read_answer(idle)[0] == 200


def test_a_slow_client_that_keeps_up_may_take_longer_than_the_timeout(timeless):
    pieces = [b'{"text": "hola"}', *[b" " * MIN_BYTES_PER_SECOND] * 15]
    with timeless.connect() as connection:
        connection.sendall(HEAD + b"Content-Length: %d\r\n\r\n" % sum(map(len, pieces)))
        for piece in pieces:
            timeless.wait(1)
            connection.sendall(piece)
        assert read_answer(connection)[0] == 200


def test_an_idle_connection_stays_open_for_75_seconds(timeless):
    with timeless.connect() as connection:
        for seconds in (74, 76):
            connection.sendall(PROBE)
            assert read_answer(connection)[0] == 200
            timeless.wait(seconds)
        assert connection.recv(1) == b""


@pytest.mark.parametrize("target", [b"http://t.example:81/%s?a=b", b"HTTPS://t.example:81/%s"])
def test_an_absolute_url_is_taken_and_overrides_the_host(server, target):
    with server.connect() as connection:
        connection.sendall(PROBE.replace(b"/livez", target % b"$discovery/rest"))
        status, document = read_answer(connection)
    assert (status, document["rootUrl"]) == (200, "http://t.example:81/")


def batch_request(tweets):
    body = json.dumps({"tweets": tweets}).encode()
    return HEAD.replace(b"score", b"batch") + b"Content-Length: %d\r\n\r\n%s" % (len(body), body)


@pytest.mark.parametrize(
    ("sent", "answers"),
    [
        (b"", 0),
        (PROBE[:-2], 0),
        (batch_request(["hola"])[:-1], 0),
        (PROBE, 1),
        (batch_request(["hola"] * 3000), 1),
        (PROBE + batch_request(["hola"] * 100) + PROBE + b"GET", 3),
    ],
    ids=range(6),
)
def test_a_client_that_half_closes_gets_its_answers_and_then_the_end(server, sent, answers):
    with server.connect() as connection:
        connection.sendall(sent)
        connection.shutdown(socket.SHUT_WR)
        received = connection.makefile("rb").read()
    assert received.count(b"HTTP/1.1 ") == received.count(b"HTTP/1.1 200 OK") == answers
    assert received.endswith(b"}") or not answers


def test_a_large_answer_waits_for_a_slow_reader_but_not_for_one_that_stops(timeless):
    server = timeless
    [worker] = server.workers(1)
    # An id comes back as it was sent.
    request = batch_request([{"id": "a" * 10_000_000, "text": "hola"}])
    with server.connect() as slow, server.connect() as stopped:
        # Otherwise the kernel would take the whole answer off the server's hands.
        slow.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 128 * 1024)
        stopped.sendall(request)
        assert stopped.recv(12) == b"HTTP/1.1 200"
        slow.sendall(request)
        with HTTPResponse(slow) as answer:
            answer.begin()
            for _ in range(4):
                server.wait(6)
                answer.read(1_000_000)
            assert answer.read().endswith(b"}}")
        port = stopped.getsockname()[1]
        server.wait_for(lambda: all(port not in c.raddr for c in worker.net_connections()))
