"""Prometheus metrics. No label takes its value from a request.

Under ``tamiz serve`` each process counts in its own file in ``PROMETHEUS_MULTIPROC_DIR``, and a
scrape adds them up. A dead worker's file stays, so counters never fall.
"""

import os
from bisect import bisect_right
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from typing import Any

from prometheus_client import CollectorRegistry, Counter, Histogram, generate_latest
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.multiprocess import MultiProcessCollector
from prometheus_client.registry import Collector

from tamiz.scoring import Scorer

UNMATCHED = "unmatched"

_SECONDS = (0.00025, 0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 30)


class BatchHistogram(Histogram):
    """A histogram that takes a batch at once: ``observe`` costs as much as scoring a tweet."""

    def observe_all(self, values: Sequence[float]) -> None:
        ordered = sorted(values)
        self._sum.inc(sum(ordered))
        counted = 0
        for bound, bucket in zip(self._upper_bounds, self._buckets, strict=True):
            if counted == len(ordered):
                break
            if ordered[counted] <= bound:
                end = bisect_right(ordered, bound)
                bucket.inc(end - counted)
                counted = end


_REGISTRY = CollectorRegistry()


def _counter(name: str, description: str, *labels: str) -> Counter:
    return Counter(name, description, labels, registry=_REGISTRY)


_REQUESTS = _counter("tamiz_requests", "Requests answered.", "route", "status")
_ERRORS = _counter("tamiz_errors", "Failed requests and failed batch items.", "route", "code")
_ITEMS = _counter("tamiz_items_scored", "Tweets scored and authors profiled.", "unit")
_FLAGS = _counter("tamiz_flags", "Results flagged.", "model")
_ABSTENTIONS = _counter("tamiz_abstentions", "Results without a verdict.", "model", "reason")
_RELOADS = _counter("tamiz_model_reloads", "Attempts to swap the models.", "outcome")
_DURATION = Histogram(
    "tamiz_request_duration_seconds",
    "Time from a request's last byte to its answer, queueing included.",
    ["route"],
    buckets=_SECONDS,
    registry=_REGISTRY,
)
_SCORES = BatchHistogram(
    "tamiz_score",
    "Scores given with a verdict.",
    ["model"],
    buckets=[tenths / 10 for tenths in range(1, 11)],
    registry=_REGISTRY,
)


@cache
def _series(metric: Counter | Histogram, *labels: str | int) -> Any:
    return metric.labels(*labels)


def start_at_zero(scorer: Scorer, routes: Iterable[str]) -> None:
    """Create the main series, since Prometheus misses the event that a series begins with."""
    for route in routes:
        _series(_DURATION, route)
        _series(_ERRORS, route, "internal_server_error")
        for status in (200, 429, 500, 503):
            _series(_REQUESTS, route, status)
    for model in scorer.models:
        _series(_ITEMS, model.manifest.unit)
        if model.manifest.threshold is not None:
            _series(_SCORES, model.manifest.name)
            _series(_FLAGS, model.manifest.name)
    for name in scorer.attributes:
        _series(_ABSTENTIONS, name, "unsupported_language")
    for outcome in ("success", "failure"):
        _series(_RELOADS, outcome)


def count_request(route: str, status: int, seconds: float) -> None:
    _series(_REQUESTS, route, status).inc()
    _series(_DURATION, route).observe(seconds)


def count_error(route: str, code: str) -> None:
    _series(_ERRORS, route, code).inc()


def count_reload(outcome: str) -> None:
    _series(_RELOADS, outcome).inc()


def count_tweets(results: Sequence[Mapping[str, Any]], attributes: Iterable[str]) -> None:
    _series(_ITEMS, "tweet").inc(len(results))
    for name in attributes:
        _count_verdicts(name, [result[name] for result in results])


def count_author(result: Mapping[str, Any]) -> None:
    _series(_ITEMS, "author").inc()
    for name, verdict in {**result, **result.get("location", {})}.items():
        if name != "location" and isinstance(verdict, dict):
            _count_verdicts(name, [verdict])


def _count_verdicts(model: str, verdicts: Sequence[Mapping[str, Any]]) -> None:
    scores, flags = [], 0
    reasons: dict[str, int] = {}
    for verdict in verdicts:
        if (flagged := verdict.get("flagged")) is not None:
            scores.append(verdict["score"])
            flags += flagged
        elif reason := verdict.get("reason"):
            reasons[reason] = reasons.get(reason, 0) + 1
    if scores:
        _series(_SCORES, model).observe_all(scores)
    if flags:
        _series(_FLAGS, model).inc(flags)
    for reason, count in reasons.items():
        _series(_ABSTENTIONS, model, reason).inc(count)


class _ModelInfo(Collector):
    def __init__(self, scorer: Scorer) -> None:
        self._manifests = [model.manifest for model in scorer.answering]

    def collect(self) -> list[GaugeMetricFamily]:
        labels = ("model", "language", "version")
        info = GaugeMetricFamily("tamiz_model_info", "The models in service.", labels=labels)
        for manifest in self._manifests:
            info.add_metric((manifest.name, manifest.language, manifest.version), 1)
        return [info]


def exposition(scorer: Scorer) -> bytes:
    registry = CollectorRegistry()
    if "PROMETHEUS_MULTIPROC_DIR" in os.environ:
        MultiProcessCollector(registry)  # type: ignore[no-untyped-call]
    else:
        registry.register(_REGISTRY)
    registry.register(_ModelInfo(scorer))
    return generate_latest(registry)
