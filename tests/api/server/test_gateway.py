import asyncio
import gzip
import json
import math
import select
import signal
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from contextvars import ContextVar
from http.client import HTTPResponse
from pathlib import Path
from types import SimpleNamespace

import pytest
import requests

from tamiz.api.auth import Keys
from tamiz.api.errors import Refusal
from tamiz.api.perspective import ANALYZE_PATH
from tamiz.limits import MAX_BODY_BYTES, MAX_REQUEST_TWEETS, MAX_TEXT_CHARS
from tamiz.server import gateway
from tamiz.yield_points import yield_point

JSON = {"Content-Type": "application/json"}
HEAD = b"POST /v1/tweets/batch HTTP/1.1\r\nHost: t\r\nContent-Type: application/json\r\n"
LARGEST = {"tweets": ["hola amigo"] * MAX_REQUEST_TWEETS}


def test_a_tweet_gets_one_score_alone_and_in_bulk(server, scorer):
    texts = [f"Eres un idiota {number} \ud83d" for number in range(300)]
    expected = scorer.score_tweets(texts).to_dicts()
    assert server.post("/v1/tweets/batch", {"tweets": texts}).json()["results"] == expected
    assert server.post("/v1/tweets/score", {"text": texts[7]}).json().items() >= expected[7].items()


def test_head_has_the_headers_and_no_body(server):
    answer = requests.head(f"{server.url}/readyz", timeout=60)
    assert (answer.status_code, answer.content) == (200, b"")
    assert int(answer.headers["Content-Length"]) == len(server.get("/readyz").content)


@pytest.mark.parametrize("chunked", [False, True])
@pytest.mark.parametrize(("extra", "status"), [(0, 200), (1, 413), (MAX_BODY_BYTES, 413)])
def test_an_oversize_body_is_refused_and_never_cut_short(server, chunked, extra, status):
    # Any long enough beginning of this body is valid JSON.
    body = b'{"text": "hola"}'.ljust(MAX_BODY_BYTES + extra)
    data = iter([body[:1000], body[1000:]]) if chunked else body
    answer = server.post("/v1/tweets/score", data=data, headers=JSON)
    assert answer.status_code == status
    assert answer.json().get("code") == ("body_too_large" if extra else None)


@pytest.mark.parametrize(("length", "status"), [(MAX_BODY_BYTES, b"100"), (2**40, b"413")])
def test_a_client_that_asks_first_is_told_whether_to_send(server, length, status):
    with server.connect() as connection:
        connection.sendall(HEAD + b"Expect: 100-continue\r\nContent-Length: %d\r\n\r\n" % length)
        assert connection.recv(100).split()[1] == status


def test_unfinished_uploads_cannot_fill_the_memory(start_server):
    server = start_server("--workers", 1, "--client-timeout", 100)
    with ExitStack() as stack:
        uploads = [stack.enter_context(server.connect()) for _ in range(6)]
        for upload in uploads:
            upload.sendall(HEAD + b"Content-Length: %d\r\n\r\n" % MAX_BODY_BYTES)
            upload.sendall(bytes(MAX_BODY_BYTES - 1))
        # Which uploads are refused depends on the order in which their last bytes are read.
        refused, _, _ = select.select(uploads, [], [], 60)
        with HTTPResponse(refused[0]) as answer:
            answer.begin()
            assert (answer.status, answer.headers["Retry-After"]) == (429, "1")
        assert server.post("/v1/tweets/score", {"text": "hola"}).ok
    large = b'{"tweets": []}'.ljust(MAX_BODY_BYTES)
    server.wait_for(lambda: server.post("/v1/tweets/batch", data=large, headers=JSON).ok)


def test_bulk_work_holds_up_neither_tweets_nor_probes_and_its_excess_gets_429(start_server):
    server = start_server("--workers", 1)
    [bulk] = server.workers(1)[0].children()
    large = b'{"tweets": []}'.ljust(MAX_BODY_BYTES - 2**20)
    comment = json.dumps({"comment": {"text": "hola"}, "requestedAttributes": {"TOXICITY": {}}})
    gzipped = {"data": gzip.compress(comment.encode()), "headers": {"Content-Encoding": "gzip"}}
    with ExitStack() as stack:
        bulk.send_signal(signal.SIGSTOP)
        stack.callback(bulk.send_signal, signal.SIGCONT)
        batches = [stack.enter_context(server.connect()) for _ in range(6)]
        for batch in batches:
            batch.sendall(HEAD + b"Content-Length: %d\r\n\r\n" % len(large) + large)
        server.wait_for(lambda: len(select.select(batches, [], [], 0)[0]) == 2)
        assert server.post("/v1/tweets/score", {"text": "🙂" * MAX_TEXT_CHARS}).ok
        assert server.post("/v1/tweets/batch", {"tweets": ["hola"] * 10}).ok
        assert server.post("/v1alpha1/comments:analyze", **gzipped).ok
        assert all(server.get(path).ok for path in ("/livez", "/readyz", "/metrics"))
        bulk.send_signal(signal.SIGCONT)
        assert sorted(int(batch.recv(12)[9:]) for batch in batches) == [200] * 4 + [429] * 2
    assert server.post("/v1/tweets/batch", LARGEST).ok


def slow_batch(count=MAX_REQUEST_TWEETS):
    """A request for minutes of work: each text has several windows, and no two are alike."""
    texts = [f"Te voy a matar {number} {'idiota ' * 110}{number}" for number in range(count)]
    body = json.dumps({"tweets": texts}).encode()
    return HEAD + b"Content-Length: %d\r\n\r\n" % len(body) + body


def test_a_slow_batch_holds_up_no_other_and_stops_when_its_client_goes(start_server):
    server = start_server("--workers", 1)
    [bulk] = server.workers(1)[0].children()
    with server.connect() as slow:
        slow.sendall(slow_batch())
        server.wait_for(lambda: bulk.cpu_times().user > 0.5)
        assert server.post("/v1/tweets/batch", {"tweets": ["hola amigo"] * 100}).ok
        assert server.post("/v1/tweets/batch", data=b'{"tweets": []}'.ljust(2**20), headers=JSON).ok
        assert not select.select([slow], [], [], 0)[0]
    server.wait_for(lambda: server.metric("tamiz_requests_total", status="499"))
    assert server.post("/v1/tweets/batch", data=b'{"tweets": []}'.ljust(2**23), headers=JSON).ok
    server.wait_for(lambda: bulk.cpu_percent(0.2) == 0)


def test_a_client_that_half_closes_is_not_taken_for_gone(server):
    with server.connect() as connection, HTTPResponse(connection) as answer:
        connection.sendall(slow_batch(40))
        connection.shutdown(socket.SHUT_WR)
        answer.begin()
        assert (answer.status, len(json.load(answer)["results"])) == (200, 40)


def gateway_of(app):
    return gateway.Gateway(app, Keys(()), SimpleNamespace(unsent=0))


async def post(app, path, body, answers):
    async def receive():
        return {"type": "http.request", "body": json.dumps(body).encode(), "more_body": False}

    async def send(message):
        if "body" in message:
            answers.append(json.loads(message["body"]))

    scope = {"type": "http", "method": "POST", "path": path, "query_string": b""}
    scope |= {"server": ("t", 80), "client": None, "scheme": "http", "http_version": "1.1"}
    await app(scope | {"headers": [(b"content-type", b"application/json")]}, receive, send)


def test_span_scores_take_turns_with_other_requests(client, monkeypatch):
    monkeypatch.setattr(gateway, "_SLICE_SECONDS", -1)  # Every yield point ends a turn.
    app, answers = gateway_of(client.application), []
    text = "".join(f"Te voy a matar {number}, idiota. " for number in range(20))
    comment = {"comment": {"text": text}, "requestedAttributes": {"THREAT": {}}}
    requests = [(ANALYZE_PATH, comment | {"spanAnnotations": True})]
    requests += [("/v1/tweets/score", {"text": "hola"})] * 3

    async def run():
        slow = asyncio.create_task(post(app, *requests[0], answers))
        for request in requests[1:]:
            await asyncio.create_task(post(app, *request, answers))
        await slow

    asyncio.run(run())
    slow, *tweets = (client.post(path, json=body).json for path, body in requests)
    assert answers == [*tweets, slow]


@pytest.mark.parametrize(("gap_seconds", "waits"), [(math.inf, False), (-1, True)])
def test_the_loop_goes_round_between_turns_until_its_share_is_spent(
    monkeypatch, gap_seconds, waits
):
    monkeypatch.setattr(gateway, "_SLICE_SECONDS", -1)
    monkeypatch.setattr(gateway, "_GAP_SECONDS", gap_seconds)
    turns = []

    def slow_app(environ, start_response):
        for turn in range(5):
            yield_point()
            turns.append(turn)
        start_response("200 OK", [])
        return [b"{}"]

    async def run():
        slow = asyncio.create_task(post(gateway_of(slow_app), "/v1/tweets/score", {}, []))
        for _ in range(40):  # as many as a tweet needs behind 32 new connections
            await asyncio.sleep(0)
        waited = bool(turns)
        await slow
        return waited

    assert asyncio.run(run()) is waits
    assert len(turns) == 5


def test_a_refused_request_leaves_no_state_for_the_next_on_its_connection():
    user, answers = ContextVar("user", default="nobody"), []

    def remembering_app(environ, start_response):
        before = user.get()
        user.set("ana")
        start_response("429 Too Many Requests", [])
        return [json.dumps(before).encode()]

    async def refuse(environ, body):
        raise Refusal.from_status(429)

    async def connection():
        app = gateway.Gateway(remembering_app, Keys(()), SimpleNamespace(unsent=0, call=refuse))
        for _ in range(2):
            await post(app, "/v1/tweets/batch", LARGEST, answers)

    asyncio.run(connection())
    assert answers == ["nobody", "nobody"]


def test_eight_clients_with_a_thousand_of_xs_objects_each_are_all_served(start_server):
    server = start_server("--workers", 1)
    user = {f"field_{number}": {"value": "x" * 80} for number in range(30)}
    batch = {"tweets": [{"id": "1", "text": "hola amigo", "user": user}] * 1000}
    with ThreadPoolExecutor(8) as pool:
        answers = pool.map(lambda _: server.post("/v1/tweets/batch", batch), range(8))
        assert [answer.status_code for answer in answers] == [200] * 8


@pytest.mark.skipif(not Path("/proc/self/status").exists(), reason="reads Linux's peak memory")
def test_the_worst_bodies_are_answered_under_a_memory_cap(start_server):
    server = start_server("--workers", 1)
    [worker] = server.workers(1)
    processes = [worker, *worker.children()]

    def peaks():
        statuses = [Path(f"/proc/{process.pid}/status").read_text() for process in processes]
        return [int(status.split("VmHWM:")[1].split()[0]) * 1024 for status in statuses]

    def filled(unit):
        return b'{"tweets": [%s0]}' % (unit * ((MAX_BODY_BYTES - 20) // len(unit)))

    texts = ["🙂" + "a " * (MAX_TEXT_CHARS // 2 - 1)] * 500
    bodies = [
        (filled(b"["), 413),
        (filled(b"{},"), 413),
        (filled(b'"ab",'), 413),
        (filled(b"\xff"), 400),
        (filled(b"7"), 400),
        (b"[" * 400_000, 400),
        (json.dumps({"tweets": texts}, ensure_ascii=False).encode(), 200),
    ]
    server.post("/v1/tweets/batch", LARGEST)
    before = peaks()
    for body, status in bodies:
        assert server.post("/v1/tweets/batch", data=body, headers=JSON).status_code == status
    assert sum(peaks()) - sum(before) < 400e6
