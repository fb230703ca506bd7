import asyncio
import signal
from contextlib import closing

import psutil
import pytest

from tamiz.api.auth import Keys
from tamiz.api.errors import Refusal
from tamiz.limits import MAX_BODY_BYTES
from tamiz.server import bulk
from tamiz.server.gateway import Gateway
from tamiz.yield_points import yield_point

pytestmark = pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")


def echo(environ, start_response):
    body, refusal = environ["wsgi.input"].read(), environ.get("tamiz.refusal")
    try:
        while body.startswith(b"endless"):
            yield_point()
    finally:
        if b"faulty" in body:  # as an extension's teardown hook may be
            raise ValueError(body)
    start_response(f"{refusal.status if refusal else 200} Any", [])
    return [body]


@pytest.fixture
def lane(monkeypatch):
    monkeypatch.setattr(bulk, "MAX_WAIT_SECONDS", 0)  # A request that must wait at all is refused.
    monkeypatch.setattr(bulk, "_SLICE_SECONDS", 0.001)
    lane = bulk.BulkLane(echo, [])
    yield lane
    lane.close()


def test_the_deadline_refuses_a_request_that_waits_but_not_one_that_runs(lane):
    process, large = psutil.Process(lane._process.pid), bytes(MAX_BODY_BYTES)

    async def run():
        process.send_signal(signal.SIGSTOP)
        running = asyncio.create_task(lane.call({}, large))
        await asyncio.sleep(0)
        with pytest.raises(Refusal) as refused:
            await lane.call({}, large)
        process.send_signal(signal.SIGCONT)
        return refused.value.status, (await running).body

    assert asyncio.run(run()) == (429, large)


def test_no_work_starts_while_too_much_is_unread(lane):
    async def run():
        lane.unsent = bulk.MAX_UNSENT_BYTES + 1
        with pytest.raises(Refusal):
            await lane.call({}, b"early")
        lane.unsent -= 1
        return (await lane.call({}, b"late")).body

    assert asyncio.run(run()) == b"late"


def test_requests_take_turns_and_a_cancelled_one_frees_its_place(lane):
    *_, places = bulk.QUEUES[0]

    async def run():
        endless = [asyncio.create_task(lane.call({}, b"endless")) for _ in range(places)]
        await asyncio.sleep(0)
        with pytest.raises(Refusal):
            await lane.call({}, b"no place")
        larger = await lane.call({}, bytes(2**20))
        endless[0].cancel()
        await asyncio.wait(endless[:1])
        return len(larger.body), (await lane.call({}, b"a place")).body

    assert asyncio.run(run()) == (2**20, b"a place")


def test_an_exception_fails_its_own_request_alone_and_its_message_is_not_logged(capfd):
    async def run(lane):
        dropped = asyncio.create_task(lane.call({}, b"endless faulty secret"))
        await asyncio.sleep(0)
        with pytest.raises(Refusal) as refused:
            await lane.call({}, b"faulty secret")
        dropped.cancel()
        await asyncio.wait([dropped])
        return refused.value.status, (await lane.call({}, b"next")).body

    with closing(bulk.BulkLane(echo, [])) as lane:  # It must fork after the capture has begun.
        assert asyncio.run(run(lane)) == (500, b"next")
    log = capfd.readouterr().err
    assert (log.count("ValueError"), log.count("secret")) == (2, 0)


@pytest.mark.parametrize("size", [10, 2**20], ids=["on the event loop", "in bulk"])
def test_a_worker_that_must_stop_tells_its_clients_to_try_again(lane, size):
    gateway, sent = Gateway(echo, Keys(()), lane), []
    scope = {"type": "http", "method": "POST", "path": "/v1/tweets/score", "query_string": b""}
    scope |= {"server": ("t", 80), "client": None, "scheme": "http", "http_version": "1.1"}

    async def receive():
        return {"type": "http.request", "body": b"endless".ljust(size), "more_body": False}

    async def send(message):
        sent.append(message)

    async def run():
        asyncio.get_running_loop().call_later(0.1, gateway.interrupt)
        await gateway({**scope, "headers": []}, receive, send)

    asyncio.run(run())
    assert sent[0]["status"] == 503
