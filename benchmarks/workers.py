"""Tamiz's app on gunicorn's own workers, beside ``tamiz serve``: what ``tamiz.server`` is for."""

import select
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, ExitStack, closing
from http.client import HTTPConnection
from pathlib import Path
from typing import Any

import faults
import http_load
from http_load import Server

from tamiz import Scorer
from tamiz.api.app import create_app

STOCK = {
    "`sync`": ("wsgi_app", "--worker-class=sync"),
    "`gthread`, 8 threads": ("wsgi_app", "--worker-class=gthread", "--threads=8"),
    "`asgi`, through a2wsgi": ("asgi_app", "--worker-class=asgi", "--asgi-lifespan=off"),
}
HEADER = (
    "| Worker | CPU for one tweet, ms | Wait beside 200 slow clients, ms | Dropped in 15 s "
    "| p99 beside the largest batches, ms | Failed in three reloads |\n|---|--:|--:|--:|--:|--:|"
)
_PATIENCE_SECONDS = 5


def wsgi_app() -> Any:
    return create_app(Scorer.load().in_mode("fast"))


def asgi_app() -> Any:
    from a2wsgi import WSGIMiddleware

    return WSGIMiddleware(wsgi_app())


def _start(name: str) -> AbstractContextManager[Server]:
    if name not in STOCK:
        return http_load.tamiz(mode="fast")
    port, (factory, *options) = http_load.free_port(), STOCK[name]
    command = [
        *(sys.executable, "-m", "gunicorn", f"--bind=127.0.0.1:{port}", "--workers=2", "--preload"),
        *("--no-control-socket", f"--pythonpath={Path(__file__).resolve().parent}", *options),
        f"workers:{factory}()",
    ]
    return http_load.running(command, port, "/readyz")


def _beside_slow_clients(server: Server) -> Iterator[str]:
    client = HTTPConnection("127.0.0.1", server.port, timeout=_PATIENCE_SECONDS)
    with faults.slow_connections(server) as slow, closing(client):
        time.sleep(0.5)
        started = time.perf_counter()
        try:
            # One worker may have taken all the slow clients, so each request connects anew.
            waits = []
            for _ in range(5):
                waits.append(faults.time_request(client, faults.SCORE, faults.TWEET))
                client.close()
            yield f"{max(waits) * 1000:,.0f}"
        except TimeoutError:
            yield f"over {_PATIENCE_SECONDS * 1000:,}"
        time.sleep(15 - (time.perf_counter() - started))
        yield str(len(select.select(slow, [], [], 0)[0]))


def _row(name: str, server: Server, slow: list[str], tweets: list[Any], seconds: int) -> str:
    cells = [name, f"{server.load(faults.SCORE, tweets, seconds).cpu_ms:.2f}", *slow]
    single_tweets, _ = faults.bulk_work(server, seconds, must_refuse=False)
    failed = faults.failures_in_reloads(server, 3)
    cells += [f"{single_tweets.value:,.0f}", f"{failed[True]} of {failed.total():,}"]
    return f"| {' | '.join(cells)} |"


def table(corpora: Path, seconds: int) -> str:
    import workload  # Not at the top, where the servers would import scikit-learn with it.

    tweets = [{"text": text} for text in workload.tweets(corpora, "es", 20_000)]
    names = (*STOCK, "`tamiz serve`")
    with ExitStack() as stack, ThreadPoolExecutor(len(names)) as pool:
        servers = [stack.enter_context(_start(name)) for name in names]
        # Waiting takes no CPU, so the servers do it side by side.
        slow = [*pool.map(list, map(_beside_slow_clients, servers))]
        rows = [_row(*each, tweets, seconds) for each in zip(names, servers, slow, strict=True)]
    return "\n".join([HEADER, *rows])
