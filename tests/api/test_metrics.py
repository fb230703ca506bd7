from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st
from prometheus_client import Histogram

from tamiz.api import metrics

INSULT = "Eres un pendejo idiota, nadie te soporta"
GERMAN = "Das ist wirklich ein sehr schöner Tag und wir gehen heute nicht zur Arbeit"


@given(st.lists(st.integers(0, 12).map(lambda eighths: eighths / 8)))
def test_a_batch_counts_as_in_prometheus_own_histogram(values):
    ours = metrics._Histogram("h", "", "label", (0.25, 0.5, 1))
    theirs = Histogram("h", "", ["label"], buckets=(0.25, 0.5, 1), registry=None)
    metrics._METRICS.remove(ours)
    before = metrics._COUNTERS.totals()
    ours.observe("a", values)
    series = theirs.labels("a")
    for value in values:
        series.observe(value)
    added = {key: total - before.get(key, 0) for key, total in metrics._COUNTERS.totals().items()}
    assert ours.family(added).samples == theirs.collect()[0].samples[:6]


def test_counts_add_up_over_workers_and_their_bulk_processes(server):
    expected = [
        ("tamiz_requests_total", {"route": "/v1/tweets/score", "status": "200"}, 40),
        ("tamiz_request_duration_seconds_count", {"route": "/v1/tweets/batch"}, 2),
        ("tamiz_errors_total", {"route": "/v1/tweets/batch", "code": "invalid_request"}, 2),
        ("tamiz_items_scored_total", {"unit": "tweet"}, 440),
        ("tamiz_items_scored_total", {"unit": "author"}, 1),
        ("tamiz_score_count", {"model": "vulgar"}, 240),
        ("tamiz_flags_total", {"model": "aggressive"}, 240),
        ("tamiz_abstentions_total", {"model": "hateful", "reason": "unsupported_language"}, 200),
        ("tamiz_abstentions_total", {"model": "hate_spreader"}, 1),
        ("tamiz_abstentions_total", {"model": "region"}, 1),
    ]
    before = [server.metric(name, **labels) for name, labels, _ in expected]
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda _: server.post("/v1/tweets/score", {"text": INSULT}), range(40)))
    server.post("/v1/tweets/batch", {"tweets": [INSULT, GERMAN] * 200 + [None]})
    server.post("/v1/tweets/batch", {})
    server.post("/v1/authors/profile", {"tweets": ["hola"]})
    after = [server.metric(name, **labels) for name, labels, _ in expected]
    assert [b - a for a, b in zip(before, after, strict=True)] == [n for *_, n in expected]


def test_each_model_in_service_is_named_once(server, scorer):
    assert server.metric("tamiz_model_info") == len(scorer.models)


@pytest.mark.parametrize(
    "series",
    [
        'tamiz_requests_total{route="/v1/authors/batch",status="500"} 0.0',
        'tamiz_model_reloads_total{outcome="failure"} 0.0',
    ],
)
def test_series_for_alerts_begin_at_zero(server, series):
    lines = server.get("/metrics").text.splitlines()
    assert series in lines
    assert all(line.startswith(("tamiz_", "#")) for line in lines)


def test_nothing_depends_on_the_temporary_folder(start_server):
    server = start_server("--workers", 1)
    batch = {"tweets": [INSULT] * 200}
    assert server.post("/v1/tweets/batch", batch).ok
    assert list(server.temp.iterdir()) == []
    server.temp.rmdir()
    server.reload(1)
    assert server.post("/v1/tweets/batch", batch).ok
    assert server.metric("tamiz_items_scored_total", unit="tweet") == 400
