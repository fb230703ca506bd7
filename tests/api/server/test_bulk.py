import asyncio
import signal

import psutil
import pytest

from tamiz.api.errors import Refusal
from tamiz.server import bulk

pytestmark = pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")


def echo(environ, start_response):
    start_response("200 OK", [])
    return [environ["wsgi.input"].read()]


@pytest.fixture
def lane(monkeypatch):
    monkeypatch.setattr(bulk, "MAX_WAIT_SECONDS", 0.2)
    lane = bulk.BulkLane(echo, [])
    yield lane
    lane.close()


def test_the_deadline_refuses_a_request_that_waits_but_not_one_that_runs(lane):
    process = psutil.Process(lane._process.pid)

    async def run():
        process.send_signal(signal.SIGSTOP)
        running = asyncio.create_task(lane.call({}, b"first"))
        await asyncio.sleep(0)
        with pytest.raises(Refusal) as refused:
            await lane.call({}, b"second")
        process.send_signal(signal.SIGCONT)
        return refused.value.status, (await running).body

    assert asyncio.run(run()) == (429, b"first")


def test_no_work_starts_while_too_much_is_unread(lane):
    async def run():
        lane.unsent = bulk.MAX_UNSENT_BYTES + 1
        with pytest.raises(Refusal):
            await lane.call({}, b"early")
        lane.unsent -= 1
        return (await lane.call({}, b"late")).body

    assert asyncio.run(run()) == b"late"
