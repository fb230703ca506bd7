"""The faults that are about time or memory, each against a real ``tamiz serve`` on loopback.

    python benchmarks/faults.py [--workers 1] [--seconds 10]

It exits with 1 if a figure is over its limit. tests/api/server has the other faults.
"""

import random
import select
import socket
import statistics
import string
import time
from collections import Counter
from collections.abc import Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack, closing, suppress
from http.client import HTTPConnection
from typing import NamedTuple

import click
import http_load
from http_load import Server, encode, send

from tamiz.limits import MAX_BODY_BYTES, MAX_REQUEST_TWEETS, MAX_TEXT_CHARS

SCORE, BATCH, PROFILE = "/v1/tweets/score", "/v1/tweets/batch", "/v1/authors/profile"
SENTENCE = "Hoy fuimos al mercado con los amigos y la verdad es que el idiota de siempre no vino. "
TWEET = encode({"text": SENTENCE})
HEAD = f"POST {SCORE} HTTP/1.1\r\nHost: t\r\nContent-Type: application/json\r\n".encode()
BULK_CLIENTS = 8


class Figure(NamedTuple):
    name: str
    value: float
    limit: float


def slow_clients(server: Server) -> Iterator[Figure]:
    """Open 200 connections: silent, or trickling headers, or stalled or trickling in a body."""
    beginnings = [b"", HEAD + b"X-Slow: ", *[HEAD + b"Content-Length: 99999\r\n\r\n"] * 2]
    with ExitStack() as stack:
        slow = {}
        for number in range(200):
            connection = stack.enter_context(socket.create_connection(("127.0.0.1", server.port)))
            connection.sendall(beginnings[number % 4])
            slow[connection] = b"a" * (number % 2)
        started, waits = time.perf_counter(), []
        while slow and time.perf_counter() - started < 60:
            with closing(server.connect()) as client:
                waits.append(_time(client, SCORE, TWEET))
            for connection in select.select(slow, [], [], 0.1)[0]:
                del slow[connection]
            for connection, drop in slow.items():
                with suppress(ConnectionError):
                    connection.sendall(drop)
    yield Figure("200 slow clients: another client's longest wait, ms", max(waits) * 1000, 500)
    yield Figure("200 slow clients: all dropped after, s", time.perf_counter() - started, 15)


def bulk_work(server: Server, seconds: float) -> Iterator[Figure]:
    """Keep eight clients sending 10,000 tweets in 16 MiB, while another sends single tweets."""
    text = (SENTENCE * 20)[: MAX_BODY_BYTES // MAX_REQUEST_TWEETS - 5]
    body = encode({"tweets": [text] * MAX_REQUEST_TWEETS})
    tweets, probes = [], []
    with ProcessPoolExecutor(BULK_CLIENTS) as pool:
        floods = [pool.submit(_flood, server.port, body, seconds) for _ in range(BULK_CLIENTS)]
        while not all(flood.done() for flood in floods):
            with closing(server.connect()) as client:
                tweets.append(_time(client, SCORE, TWEET))
                probes.append(_time(client, "/readyz"))
            time.sleep(0.005)
    statuses = sum((flood.result() for flood in floods), Counter[int]())
    if set(statuses) != {200, 429}:
        raise RuntimeError(f"Bulk requests should get both 200 and 429, and got {statuses}.")
    for name, waits in (("single tweets", tweets), ("probes", probes)):
        p99 = statistics.quantiles(waits, n=100, method="inclusive")[-1]
        yield Figure(f"Largest batches: p99 of {len(waits):,} {name}, ms", p99 * 1000, 100)


def worst_cases(server: Server) -> Iterator[Figure]:
    """Send what is costliest at each limit."""
    units = (
        "a",
        "a ",
        "puto ",
        "🙂",
        "a\N{COMBINING ACUTE ACCENT}",
        "&amp;",
        "#aA",
        "\ufdfa",
        "a. ",
    )
    texts = [(unit * MAX_TEXT_CHARS)[:MAX_TEXT_CHARS] for unit in units]
    count = MAX_BODY_BYTES // (MAX_TEXT_CHARS + 5)
    malformed = [b"[" * MAX_BODY_BYTES, b"[" * 400_000, b"\xff" * MAX_BODY_BYTES]
    with closing(server.connect()) as client:
        waits = [_time(client, SCORE, encode({"text": text, "explain": True})) for text in texts]
        yield Figure("The longest text, explained: slowest answer, ms", max(waits) * 1000, 100)
        waits = [_time(client, BATCH, body, refused=True) for body in malformed]
        yield Figure("Deep nesting, invalid UTF-8: slowest refusal, ms", max(waits) * 1000, 1000)
        waits = [
            _time(client, BATCH, encode({"tweets": [texts[2]] * count, "explain": True})),
            _time(client, PROFILE, encode({"tweets": [texts[1]] * count})),
            _time(client, "/v1/authors/batch", encode({"authors": [{"tweets": ["a"]}] * 10_000})),
        ]
        yield Figure("The costliest bulk requests: slowest answer, s", max(waits), 15)


def fresh_text(server: Server) -> Iterator[Figure]:
    """Score a million tweets, each with words and an id that were never seen before."""
    randomness, sizes = random.Random(0), []

    def tweet() -> dict[str, str]:
        word = "".join(randomness.choices(string.ascii_lowercase, k=12))
        return {"id": word, "text": f"{SENTENCE} {word} #{word[::-1]}", "language": f"es-{word}"}

    for round_number in range(1, 1001):
        with closing(server.connect()) as client:
            _time(client, BATCH, encode({"tweets": [tweet() for _ in range(990)]}))
            for _ in range(10):
                _time(client, SCORE, encode(tweet()))
        if round_number in (100, 1000):
            # Not PSS, which moves whenever another program maps the same libraries.
            sizes.append(sum(process.memory_info().rss for process in server.processes()) / 1e6)
    yield Figure(
        "A million fresh tweets: growth after the first tenth, MB", sizes[1] - sizes[0], 10
    )


def _time(
    client: HTTPConnection, path: str, body: bytes | None = None, refused: bool = False
) -> float:
    started = time.perf_counter()
    status = send(client, path, body)
    if status // 100 != (4 if refused else 2):
        raise RuntimeError(f"{path} answered {status}.")
    return time.perf_counter() - started


def _flood(port: int, body: bytes, seconds: float) -> Counter[int]:
    """Post again and again, and ignore Retry-After."""
    statuses, end = Counter[int](), time.perf_counter() + seconds
    while time.perf_counter() < end:
        with closing(HTTPConnection("127.0.0.1", port)) as client:
            statuses[send(client, BATCH, body)] += 1
    return statuses


def measure(workers: int = 2, seconds: float = 10) -> Iterator[Figure]:
    with http_load.tamiz(workers) as server:
        yield from fresh_text(server)
        yield from slow_clients(server)
        yield from bulk_work(server, seconds)
        yield from worst_cases(server)


def table(figures: Iterable[Figure]) -> str:
    rows = (f"| {name} | {value:,.1f} | {limit:,} |" for name, value, limit in figures)
    return "\n".join(["| Fault | Figure | Limit |", "|---|--:|--:|", *rows])


@click.command(help=__doc__.splitlines()[0])
@click.option("--workers", default=2)
@click.option("--seconds", default=10, help="How long the bulk clients send.")
def main(workers: int, seconds: int) -> None:
    figures = list(measure(workers, seconds))
    click.echo(table(figures))
    raise SystemExit(int(any(figure.value > figure.limit for figure in figures)))


if __name__ == "__main__":
    main()
