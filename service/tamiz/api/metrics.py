"""Prometheus metrics, summed over all workers. No label takes its value from a request."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate, islice, product
from typing import Any

from prometheus_client import Metric, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, HistogramMetricFamily

from tamiz.api.counters import Key, SharedCounters
from tamiz.results import ACTIONS
from tamiz.scoring import Scorer

UNMATCHED = "unmatched"

_COUNTERS = SharedCounters()
_METRICS: list["_Counter | _Histogram"] = []


class _Counter:
    def __init__(self, name: str, description: str, *labels: str) -> None:
        self.name, self.description, self.labels = name, description, labels
        _METRICS.append(self)

    def add(self, *labels: str | int, amount: float = 1) -> None:
        _COUNTERS.add((self.name, *labels), amount)

    def family(self, totals: Mapping[Key, float]) -> Metric:
        family = CounterMetricFamily(self.name, self.description, labels=self.labels)
        for (name, *labels), total in totals.items():
            if name == self.name:
                family.add_metric(list(map(str, labels)), total)
        return family


class _Histogram:
    """A histogram with one label. It counts each bucket under its index."""

    def __init__(self, name: str, description: str, label: str, bounds: Iterable[float]) -> None:
        self.name, self.description, self.label = name, description, label
        self.bounds = [*map(float, bounds), float("inf")]
        _METRICS.append(self)

    def observe(self, label: str, values: Sequence[float]) -> None:
        ordered, counted = sorted(values), 0
        _COUNTERS.add((self.name, label, "sum"), sum(ordered))
        while counted < len(ordered):
            bucket = bisect_left(self.bounds, ordered[counted])
            end = bisect_right(ordered, self.bounds[bucket])
            _COUNTERS.add((self.name, label, bucket), end - counted)
            counted = end

    def family(self, totals: Mapping[Key, float]) -> Metric:
        family = HistogramMetricFamily(self.name, self.description, labels=[self.label])
        bounds = [*map(str, self.bounds[:-1]), "+Inf"]
        for key, total in totals.items():
            if key[0] == self.name and key[2] == "sum":
                counts = accumulate(totals.get((*key[:2], i), 0) for i in range(len(bounds)))
                family.add_metric([str(key[1])], list(zip(bounds, counts, strict=True)), total)
        return family


_REQUESTS = _Counter("tamiz_requests", "Requests answered.", "route", "status")
_ERRORS = _Counter("tamiz_errors", "Failed requests and failed batch items.", "route", "code")
_ITEMS = _Counter("tamiz_items_scored", "Tweets scored and authors profiled.", "unit")
_FLAGS = _Counter("tamiz_flags", "Results flagged.", "model")
_ABSTENTIONS = _Counter("tamiz_abstentions", "Results without a verdict.", "model", "reason")
_DECISIONS = _Counter("tamiz_decisions", "Decisions on tweets.", "policy", "action")
_RELOADS = _Counter("tamiz_model_reloads", "Attempts to swap the models.", "outcome")
_DROPPED_LINES = _Counter("tamiz_log_lines_dropped", "Log lines that could not be written.")
_DURATION = _Histogram(
    "tamiz_request_duration_seconds",
    "Time from a request's last byte to its answer, queueing included.",
    "route",
    (0.00025, 0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 30, 120),
)
_SCORES = _Histogram(
    "tamiz_score", "Scores given with a verdict.", "model", (n / 10 for n in range(1, 11))
)


def start_at_zero(scorer: Scorer, routes: Iterable[str]) -> None:
    """Create the main series, since Prometheus misses the event that a series begins with."""
    for route in routes:
        _DURATION.observe(route, [])
        _ERRORS.add(route, "internal_server_error", amount=0)
        for status in (200, 429, 500, 503):
            _REQUESTS.add(route, status, amount=0)
    for model in scorer.models:
        _ITEMS.add(model.manifest.unit, amount=0)
        if model.manifest.threshold is not None:
            _SCORES.observe(model.manifest.name, [])
            _FLAGS.add(model.manifest.name, amount=0)
    for name in scorer.attributes:
        _ABSTENTIONS.add(name, "unsupported_language", amount=0)
    # The counters' memory is bounded, so further policies wait for their first decision.
    for policy, action in product(islice(scorer.policies, 100), ACTIONS):
        _DECISIONS.add(policy, action, amount=0)
    for outcome in ("success", "failure"):
        _RELOADS.add(outcome, amount=0)
    count_dropped_lines(0)


def count_request(route: str, status: int, seconds: float) -> None:
    _REQUESTS.add(route, status)
    _DURATION.observe(route, [seconds])


def count_error(route: str, code: str) -> None:
    _ERRORS.add(route, code)


def count_reload(outcome: str) -> None:
    _RELOADS.add(outcome)


def count_dropped_lines(count: int) -> None:
    _DROPPED_LINES.add(amount=count)


def count_tweets(results: Sequence[Mapping[str, Any]], attributes: Iterable[str]) -> None:
    _ITEMS.add("tweet", amount=len(results))
    for name in attributes:
        _count_verdicts(name, [result[name] for result in results])


def count_decisions(results: Sequence[Mapping[str, Any]], policy: str) -> None:
    actions = [result["decision"]["action"] for result in results]
    for action in set(actions):
        _DECISIONS.add(policy, action, amount=actions.count(action))


def count_authors(results: Sequence[Mapping[str, Any]]) -> None:
    _ITEMS.add("author", amount=len(results))
    verdicts = defaultdict(list)
    for result in results:
        for name, verdict in {**result, **result.get("location", {})}.items():
            if name != "location" and isinstance(verdict, dict):
                verdicts[name].append(verdict)
    for name, own in verdicts.items():
        _count_verdicts(name, own)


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
        _SCORES.observe(model, scores)
    if flags:
        _FLAGS.add(model, amount=flags)
    for reason, count in reasons.items():
        _ABSTENTIONS.add(model, reason, amount=count)


@dataclass(frozen=True)
class _Collector:
    scorer: Scorer

    def collect(self) -> Iterator[Metric]:
        totals = _COUNTERS.totals()
        yield from (metric.family(totals) for metric in _METRICS)
        labels = ("model", "language", "version")
        info = GaugeMetricFamily("tamiz_model_info", "The models in service.", labels=labels)
        for manifest in (model.manifest for model in self.scorer.answering):
            info.add_metric((manifest.name, manifest.language, manifest.version), 1)
        yield info


def exposition(scorer: Scorer) -> bytes:
    return generate_latest(_Collector(scorer))
