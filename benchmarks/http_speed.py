"""Tamiz's HTTP service beside its peers: two workers each, and wrk on the same machine.

MLServer needs an environment of its own, with the same version of scikit-learn as this one.
Its workers don't start under a newer uvloop. Give run.py that folder as ``--mlserver``.

    python -m venv /tmp/mlserver
    /tmp/mlserver/bin/pip install mlserver mlserver-sklearn "uvloop<0.22" \\
        "$(pip freeze | grep ^scikit-learn)"
"""

import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import compress
from pathlib import Path
from typing import Any

import http_load
import http_peers
import joblib
import workload

import tamiz
from tamiz.settings import ACCURATE, MODES

TWEETS = 20_000
BATCH = 1_000
HALF_LOAD_CONNECTIONS = 64


@dataclass(frozen=True)
class Row:
    """``tweets_per_core_second`` is by the server's CPU time, and so leaves out wrk's."""

    server: str
    work: str
    requests_per_second: float
    tweets_per_core_second: float
    p50_ms: float
    p99_ms: float
    start_seconds: float
    pss_mb: float


# A name, a path, the bodies to post, and the tweets in each.
Work = tuple[str, str, list[Any], int]


def measure(corpora: Path, seconds: int, mlserver: Path | None = None) -> list[Row]:
    """Load each server for ``seconds`` with each kind of work. ``mlserver`` is its environment."""
    texts = workload.tweets(corpora, "es", TWEETS)
    batches = [texts[start : start + BATCH] for start in range(0, len(texts) - BATCH + 1, BATCH)]
    singles = [{"text": text} for text in texts]
    # Perspective's route answers a third language with an error.
    supported = compress(
        singles, tamiz.Scorer.load().score_tweets(texts, mode="fast").languages != "und"
    )
    comments = [{"comment": body, "requestedAttributes": {"TOXICITY": {}}} for body in supported]

    rows: list[Row] = []
    work: list[Work] = [
        ("one tweet", "/v1/tweets/score", singles, 1),
        ("explain", "/v1/tweets/score", [{**body, "explain": True} for body in singles], 1),
        ("Perspective", "/v1alpha1/comments:analyze", comments, 1),
        ("1,000 tweets", "/v1/tweets/batch", [{"tweets": batch} for batch in batches], BATCH),
    ]
    for mode in MODES:
        with http_load.tamiz(mode=mode) as server:
            name = "Tamiz" if mode == ACCURATE else f"Tamiz, {mode}"
            [full] = _rows(name, server, work[:1], seconds)
            rows.append(full)
            if mode == ACCURATE:
                rows.append(_at_half_load(full, server, singles, 3 * seconds))
            rows += _rows(name, server, work[1:], seconds)

    with tempfile.TemporaryDirectory() as folder:
        pipeline = Path(folder, "stock.joblib")
        joblib.dump(workload.stock_pipeline(corpora), pipeline)
        for worker_class in ("sync", "gthread"):
            with http_peers.flask_server(pipeline, worker_class) as server:
                work = [("empty route", "/empty", singles, 0), ("one tweet", "/score", singles, 1)]
                rows += _rows(f"Flask, {worker_class}", server, work, seconds)
        if mlserver:
            with http_peers.mlserver(pipeline, mlserver) as server:
                path, body = "/v2/models/stock/infer", http_peers.mlserver_body
                work = [
                    ("one tweet", path, [body([text]) for text in texts], 1),
                    ("1,000 tweets", path, [body(batch) for batch in batches], BATCH),
                ]
                rows += _rows("MLServer", server, work, seconds)
    return rows


def _rows(name: str, server: http_load.Server, work: list[Work], seconds: int) -> Iterator[Row]:
    for label, path, bodies, tweets in work:
        # Four batches keep two workers busy, and more would only queue.
        connections, duration = (4, 2 * seconds) if tweets > 1 else (16, seconds)
        yield _row(name, label, server, server.load(path, bodies, duration, connections), tweets)


def _at_half_load(full: Row, server: http_load.Server, bodies: list[Any], seconds: int) -> Row:
    cycle_ms = HALF_LOAD_CONNECTIONS / (full.requests_per_second / 2) * 1000
    pause_ms = cycle_ms - 2000 / full.tweets_per_core_second
    load = server.load("/v1/tweets/score", bodies, seconds, HALF_LOAD_CONNECTIONS, pause_ms)
    return _row(full.server, "one tweet, at half load", server, load, 1)


def _row(name: str, label: str, server: http_load.Server, load: http_load.Load, tweets: int) -> Row:
    if load.errors:
        raise RuntimeError(f"{name}, {label}: {load.errors} requests failed.")
    rates = load.requests_per_second, tweets / load.cpu_ms * 1000
    return Row(name, label, *rates, load.p50_ms, load.p99_ms, server.start_seconds, server.pss_mb())


def table(rows: list[Row]) -> str:
    lines = [
        "| Server | Work | Requests/s | Against stock | Tweets/s a core | p50, ms | p99, ms "
        "| Start, s | PSS, MB |",
        "|---|---|--:|--:|--:|--:|--:|--:|--:|",
    ]
    singles = [row for row in rows if row.work == "one tweet"]
    stock = max(row.requests_per_second for row in singles if row.server.startswith("Flask"))
    for row in rows:
        tweets = f"{row.tweets_per_core_second:,.0f}" if row.tweets_per_core_second else ""
        ratio = f"{row.requests_per_second / stock:.1f}x" if row in singles else ""
        lines.append(
            f"| {row.server} | {row.work} | {row.requests_per_second:,.1f} | {ratio} | {tweets} "
            f"| {row.p50_ms:.1f} | {row.p99_ms:.1f} | {row.start_seconds:.1f} | {row.pss_mb:.0f} |"
        )
    return "\n".join(lines)
