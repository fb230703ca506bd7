"""The faults that are about time or memory, each against a real ``tamiz serve`` on loopback.

    python benchmarks/faults.py [--workers 1] [--seconds 4]

It runs on Linux, and exits with 1 if a figure is over its limit. Each limit is a promise of
docs/deploying.md, and the other figures are only reported. tests/api has the other faults.
"""

import gzip
import os
import random
import select
import shutil
import signal
import socket
import string
import time
from collections import Counter
from collections.abc import Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor, wait
from contextlib import ExitStack, closing, contextmanager, suppress
from http.client import HTTPConnection, HTTPException
from io import BytesIO
from typing import NamedTuple

import click
import costly
import http_load
import numpy as np
import psutil
from http_load import Server, encode, send

from tamiz.api.bodies import MAX_JSON_VALUES
from tamiz.limits import MAX_BODY_BYTES, MAX_REQUEST_TWEETS, MAX_TEXT_CHARS
from tamiz.server.bulk import MAX_UNSENT_BYTES, MAX_WAIT_SECONDS, QUEUES
from tamiz.server.worker import GRACEFUL_SECONDS

SCORE, BATCH = "/v1/tweets/score", "/v1/tweets/batch"
SENTENCE = "Hoy fuimos al mercado con los amigos y la verdad es que el idiota de siempre no vino. "
TWEET = encode({"text": SENTENCE})
FAST_TWEET = encode({"text": SENTENCE, "mode": "fast"})
HEAD = f"POST {SCORE} HTTP/1.1\r\nHost: t\r\nContent-Type: application/json\r\n".encode()
ANALYZE = "/v1alpha1/comments:analyze"
X_CLIENTS = 8
# What docs/deploying.md promises.
_P99_MS, _CLIENT_TIMEOUT, _NOTICED_SECONDS, _WORKER_MB = 100, 10, 1, 900
_MIXED = {"Content-Type": costly.MULTIPART}
_GZIP = {"Content-Encoding": "gzip"}


class Figure(NamedTuple):
    name: str
    value: float
    limit: float | None = None


@contextmanager
def slow_connections(server: Server) -> Iterator[dict[socket.socket, bytes]]:
    """Open 200 connections: silent, or trickling headers, or stalled or trickling in a body.

    Each comes with what it goes on sending.
    """
    beginnings = [b"", HEAD + b"X-Slow: ", *[HEAD + b"Content-Length: 99999\r\n\r\n"] * 2]
    with ExitStack() as stack:
        slow = {}
        for number in range(200):
            connection = stack.enter_context(_connect(server))
            connection.sendall(beginnings[number % 4])
            slow[connection] = b"a" * (number % 2)
        yield slow


def slow_clients(server: Server) -> Iterator[Figure]:
    with slow_connections(server) as slow:
        started, waits = time.perf_counter(), []
        while slow and time.perf_counter() - started < 60:
            with closing(server.connect()) as client:
                waits.append(time_request(client, SCORE, TWEET))
            for connection in select.select(slow, [], [], 0.1)[0]:
                del slow[connection]
            for connection, drop in slow.items():
                with suppress(ConnectionError):
                    connection.sendall(drop)
    waited = time.perf_counter() - started
    yield _p99("200 slow clients", "single tweets", waits, _P99_MS)
    yield Figure(
        "200 slow clients: all dropped after, s", waited, _CLIENT_TIMEOUT + _NOTICED_SECONDS
    )


def bulk_work(server: Server, seconds: float, must_refuse: bool = True) -> Iterator[Figure]:
    """Keep more clients sending 10,000 tweets in 16 MiB than the queues hold, and time others.

    Each worker has its own queue, so fewer clients could spread over them with none refused.
    """
    largest, room, _ = QUEUES[-1]
    clients = len(server.process.children()) * (room // largest + 1)
    text = (SENTENCE * 20)[: MAX_BODY_BYTES // MAX_REQUEST_TWEETS - 5]
    body = encode({"tweets": [text] * MAX_REQUEST_TWEETS, "mode": "fast"})
    tweets, probes = [], []
    with ProcessPoolExecutor(clients) as pool:
        floods = [pool.submit(_flood, server.port, body, seconds) for _ in range(clients)]
        while not all(flood.done() for flood in floods):
            with closing(server.connect()) as client:
                tweets.append(time_request(client, SCORE, TWEET))
                probes.append(time_request(client, "/readyz"))
            time.sleep(0.005)
    statuses = sum((flood.result() for flood in floods), Counter[int]())
    if must_refuse and set(statuses) != {200, 429}:
        raise RuntimeError(f"Bulk requests should get both 200 and 429, and got {statuses}.")
    for name, waits in (("single tweets", tweets), ("probes", probes)):
        yield _p99("Largest batches", name, waits, _P99_MS)


def slowest_requests(server: Server, seconds: float) -> Iterator[Figure]:
    """Time other requests beside the slowest ones, whose clients then leave."""
    small = encode({"tweets": [f"{SENTENCE} {number}" for number in range(100)], "mode": "fast"})
    longest = [encode({"text": costly.text(MAX_TEXT_CHARS), "explain": True}) for _ in range(32)]
    slowest = {
        "The slowest batch": [_request(BATCH, costly.batch())],
        "Eight of the slowest span requests": [_request(ANALYZE, costly.comment())] * 8,
        "32 of the costliest texts": [_request(SCORE, body) for body in longest],
    }
    for beside, requests in slowest.items():
        others = {"single tweets": (SCORE, TWEET), "batches of 100": (BATCH, small)}
        waits: dict[str, list[float]] = {name: [] for name in others}
        with ExitStack() as stack:
            for request in requests:
                stack.enter_context(_connect(server)).sendall(request)
            end = time.perf_counter() + seconds
            while time.perf_counter() < end:
                for name, request in others.items():
                    with closing(server.connect()) as client:
                        waits[name].append(time_request(client, *request))
        left = time.perf_counter()
        server.cpu_seconds_when_idle()
        idle_after = time.perf_counter() - left - http_load.IDLE_SECONDS
        yield _p99(beside, "single tweets", waits["single tweets"], _P99_MS)
        yield _p99(beside, "batches of 100", waits["batches of 100"])
        yield Figure(f"{beside}: idle after the client has gone, s", idle_after, _NOTICED_SECONDS)


def full_queues(server: Server) -> Iterator[Figure]:
    """Fill every place of the bulk process with a body that takes the most memory for its size."""

    def body(size: int) -> bytes:
        values = min(size // 20, MAX_JSON_VALUES // 2 - MAX_REQUEST_TWEETS)
        ignored = {"text": "🙂", "extra": [{"a": {}}] * (values * 2 // 3)}
        room = size - len(encode(ignored)) - 100
        count = min(room // 250, MAX_REQUEST_TWEETS - 1)
        text = "🙂" + ("puto " * 400)[: room // count - 8]
        return encode({"tweets": [ignored, *[text] * count], "explain": True, "mode": "fast"})

    def post(body: bytes) -> None:
        with closing(server.connect()) as client:
            time_request(client, BATCH, body)

    bodies = [body(size) for size, _, places in reversed(QUEUES) for _ in range(places)]
    before = peak = sum(process.memory_info().rss for process in server.processes())
    with ThreadPoolExecutor(len(bodies)) as pool:
        answers = [pool.submit(post, each) for each in bodies]
        while wait(answers, 0.05).not_done:
            peak = max(peak, sum(process.memory_info().rss for process in server.processes()))
    for answer in answers:
        answer.result()
    # The rest of a worker's allowance is for the bodies that wait, uploads and unread answers.
    rest = sum(room - size * places for size, room, places in QUEUES) + 2 * MAX_UNSENT_BYTES
    limit = round(_WORKER_MB - rest / 1e6)
    yield Figure("Every bulk place taken: a worker's growth, MB", (peak - before) / 1e6, limit)


def x_objects(server: Server, seconds: float) -> Iterator[Figure]:
    """Keep eight clients sending 1,000 tweets each, in objects as large as X's."""
    user = {f"field_{number}": {"value": "x" * 80} for number in range(30)}
    body = encode({"tweets": [{"id": "1", "text": SENTENCE, "user": user}] * 1000})
    with ThreadPoolExecutor(X_CLIENTS) as pool:
        floods = pool.map(lambda _: _flood(server.port, body, seconds), range(X_CLIENTS))
        statuses = sum(floods, Counter[int]())
    name = f"Eight clients with 1,000 of X's objects: refused, of {statuses.total()}"
    yield Figure(name, statuses.total() - statuses[200], 0)


def unread_answers(server: Server) -> Iterator[Figure]:
    """Have 14 clients ask for an answer of 15 MB each, and never read it."""
    body = encode({"tweets": [{"id": "a" * 15_000_000, "text": SENTENCE}]})
    workers = server.process.children()
    before = peak = [worker.memory_info().rss for worker in workers]
    with ExitStack() as stack:
        waiting = set()
        for _ in range(14):
            connection = stack.enter_context(_connect(server))
            connection.sendall(_request(BATCH, body))
            waiting.add(connection)
            select.select([connection], [], [], 0.5)
        started = time.perf_counter()
        while waiting and time.perf_counter() - started < 120:
            peak = [max(most, w.memory_info().rss) for most, w in zip(peak, workers, strict=True)]
            ports = {c.raddr.port for w in workers for c in w.net_connections() if c.raddr}
            waiting = {c for c in waiting if c.getsockname()[1] in ports and not _was_refused(c)}
            time.sleep(0.1)
    waited = time.perf_counter() - started
    growth = max(most - first for most, first in zip(peak, before, strict=True))
    yield Figure("14 unread answers of 15 MB: a worker's growth, MB", growth / 1e6, _WORKER_MB)
    limit = MAX_WAIT_SECONDS + _CLIENT_TIMEOUT + _NOTICED_SECONDS
    yield Figure("14 unread answers: all dropped or refused after, s", waited, limit)


def _was_refused(connection: socket.socket) -> bool:
    """A refusal leaves nothing unsent, so its connection is kept alive like any idle one."""
    refusal = b"HTTP/1.1 429"
    readable = select.select([connection], [], [], 0)[0]
    return bool(readable) and connection.recv(len(refusal), socket.MSG_PEEK) == refusal


def unusual_requests(server: Server) -> Iterator[Figure]:
    """Half-close after each request, with a path and with an absolute URL."""
    bodies = {SCORE: TWEET, BATCH: encode({"tweets": [SENTENCE] * 500})}
    unanswered = 0
    for path, body in [*bodies.items()] * 25:
        for target in (path, f"http://127.0.0.1:{server.port}{path}"):
            with _connect(server) as connection, connection.makefile("rb") as answer:
                connection.sendall(_request(target, body))
                connection.shutdown(socket.SHUT_WR)
                unanswered += not answer.read().startswith(b"HTTP/1.1 200")
    yield Figure("Half-closing clients, absolute URLs: unanswered, of 100", unanswered, 0)


def perspective(server: Server) -> Iterator[Figure]:
    """Send the largest batch of ordinary comments, and a gzipped gigabyte."""
    comment = encode(
        {
            "comment": {"text": "Hoy fuimos al mercado con los amigos"},
            "requestedAttributes": {"TOXICITY": {}},
        }
    )
    batch = costly.google_batch([comment] * 1000)
    with gzip.GzipFile(mode="wb", compresslevel=1, fileobj=(bomb := BytesIO())) as stream:
        stream.writelines([bytes(1_000_000)] * 1000)
    cases = [
        ("Perspective's batch of 1,000", "/batch", batch, _MIXED, 200),
        ("A gzipped gigabyte, refused", ANALYZE, bomb.getvalue(), _GZIP, 413),
    ]
    for name, path, body, headers, status in cases:
        with closing(server.connect()) as client:
            started = time.perf_counter()
            client.request("POST", path, body, headers)
            if (answer := client.getresponse()).status != status:
                raise RuntimeError(f"{path} answered {answer.status}.")
            answer.read()
            yield Figure(f"{name}, ms", (time.perf_counter() - started) * 1000)


def failures_in_reloads(server: Server, reloads: int) -> Counter[bool]:
    """Count the requests that fail, and those that don't, on four busy connections."""
    requests = [(SCORE, TWEET), (BATCH, encode({"tweets": [SENTENCE] * 200}))] * 2
    running = True

    def post(path: str, body: bytes) -> Counter[bool]:
        failed = Counter[bool]()
        with closing(server.connect()) as client:
            while running:
                try:
                    failed[send(client, path, body) != 200] += 1
                except (OSError, HTTPException):
                    failed[True] += 1
                    client.close()
                time.sleep(0.01)
        return failed

    with ThreadPoolExecutor(len(requests)) as pool:
        clients = [pool.submit(post, *request) for request in requests]
        try:
            for _ in range(reloads):
                time.sleep(1)
                old = server.process.children()
                server.process.send_signal(signal.SIGHUP)
                psutil.wait_procs(old, timeout=60)
        finally:
            running = False
    return sum((client.result() for client in clients), Counter[bool]())


def no_temporary_folder(workers: int) -> Iterator[Figure]:
    """Remove the folder and let no file grow, as on a full disk. Then swap the models."""
    with http_load.tamiz(workers) as server:
        shutil.rmtree(server.temp)
        for process in server.processes():
            process.rlimit(psutil.RLIMIT_FSIZE, (0, 0))
        failed = failures_in_reloads(server, 3)
        with closing(server.connect()) as client:
            time_request(client, "/metrics")
    name = f"No temporary folder, no disk, three reloads: failed requests, of {failed.total():,}"
    yield Figure(name, failed[True], 0)


def unread_log(workers: int) -> Iterator[Figure]:
    """Log into a pipe that nobody reads, well past what it and the service's buffer hold."""
    source, sink = os.pipe()
    with http_load.tamiz(workers, stderr=sink) as server, closing(server.connect()) as client:
        waits = [time_request(client, SCORE, FAST_TWEET) for _ in range(10_000)]
        yield _p99("An unread log", "single tweets", waits, _P99_MS)
        client.close()
        started = time.perf_counter()
        server.process.terminate()
        server.process.wait(2 * GRACEFUL_SECONDS)
        yield Figure(
            "An unread log: exit after SIGTERM, s", time.perf_counter() - started, GRACEFUL_SECONDS
        )
    os.close(source)
    os.close(sink)


def worst_cases(server: Server) -> Iterator[Figure]:
    """Send the longest texts that are hardest to cut into words, and the worst JSON."""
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
    malformed = [b"[" * MAX_BODY_BYTES, b"[" * 400_000, b"\xff" * MAX_BODY_BYTES]
    with closing(server.connect()) as client:
        waits = [
            time_request(client, SCORE, encode({"text": text, "explain": True})) for text in texts
        ]
        yield Figure("The longest text, explained: slowest answer, ms", max(waits) * 1000)
        waits = [time_request(client, BATCH, body, refused=True) for body in malformed]
        yield Figure("Deep nesting, invalid UTF-8: slowest refusal, ms", max(waits) * 1000)


def fresh_text(server: Server) -> Iterator[Figure]:
    """Score 300,000 tweets, each with words and an id that were never seen before."""
    randomness, sizes = random.Random(0), []

    def tweet() -> dict[str, str]:
        word = "".join(randomness.choices(string.ascii_lowercase, k=12))
        return {"id": word, "text": f"{SENTENCE} {word} #{word[::-1]}", "language": f"es-{word}"}

    for round_number in range(1, 301):
        with closing(server.connect()) as client:
            time_request(
                client, BATCH, encode({"tweets": [tweet() for _ in range(990)], "mode": "fast"})
            )
            for _ in range(10):
                time_request(client, SCORE, encode(tweet()))
        if round_number in (100, 300):
            # Not PSS, which moves whenever another program maps the same libraries.
            sizes.append(sum(process.memory_info().rss for process in server.processes()) / 1e6)
    yield Figure("300,000 fresh tweets: growth after the first third, MB", sizes[1] - sizes[0], 10)


def _p99(beside: str, name: str, waits: list[float], limit: float | None = None) -> Figure:
    p99 = np.percentile(waits, 99)
    return Figure(f"{beside}: p99 of {len(waits):,} {name}, ms", p99 * 1000, limit)


def _connect(server: Server) -> socket.socket:
    return socket.create_connection(("127.0.0.1", server.port), timeout=120)


def _request(target: str, body: bytes) -> bytes:
    head = HEAD.replace(SCORE.encode(), target.encode())
    return head + b"Content-Length: %d\r\n\r\n%s" % (len(body), body)


def time_request(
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


def measure(workers: int = 2, seconds: float = 4) -> Iterator[Figure]:
    with http_load.tamiz(workers) as server:
        yield from fresh_text(server)
        yield from slow_clients(server)
        yield from unread_answers(server)
        yield from unusual_requests(server)
        yield from x_objects(server, seconds)
        yield from bulk_work(server, seconds)
        yield from worst_cases(server)
        yield from perspective(server)
    with http_load.tamiz(1) as server:
        yield from slowest_requests(server, seconds)
        yield from full_queues(server)
    yield from no_temporary_folder(workers)
    yield from unread_log(workers)


def table(figures: Iterable[Figure]) -> str:
    rows = (
        f"| {name} | {value:,.1f} | {'' if limit is None else limit} |"
        for name, value, limit in figures
    )
    return "\n".join(["| Fault | Figure | Limit |", "|---|--:|--:|", *rows])


@click.command(help=__doc__.splitlines()[0])
@click.option("--workers", default=2)
@click.option("--seconds", default=4, help="How long the bulk clients send.")
def main(workers: int, seconds: int) -> None:
    figures = list(measure(workers, seconds))
    click.echo(table(figures))
    raise SystemExit(int(any(limit is not None and value > limit for _, value, limit in figures)))


if __name__ == "__main__":
    main()
