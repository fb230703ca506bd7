import io
import json

import pytest
from flask import Flask, Request, abort, got_request_exception, request
from werkzeug.test import create_environ

from tamiz.api.app import create_app
from tamiz.api.errors import Refusal
from tamiz.limits import MAX_BODY_BYTES

JSON = {"Content-Type": "application/json"}


@pytest.mark.parametrize(
    ("method", "path", "headers", "status", "code"),
    [
        ("GET", "/v1/nothing", {}, 404, "not_found"),
        ("GET", "/v1//models", {}, 404, "not_found"),
        ("GET", "/static/nothing.js", {}, 404, "not_found"),
        ("GET", "/v1/tweets/score", {}, 405, "method_not_allowed"),
        ("POST", "/v1/tweets/score", {}, 415, "unsupported_media_type"),
        (
            "POST",
            "/v1/tweets/score",
            {**JSON, "Content-Encoding": "gzip"},
            415,
            "unsupported_media_type",
        ),
        ("POST", "/v1/tweets/score", JSON, 400, "invalid_json"),
    ],
)
def test_every_error_is_json(client, method, path, headers, status, code):
    answer = client.open(path, method=method, headers=headers)
    assert (answer.status_code, answer.json["code"]) == (status, code)
    assert answer.json["message"]


def test_a_wrong_method_is_told_the_right_ones(client):
    answer = client.head("/v1/tweets/score")
    assert (answer.status_code, sorted(answer.allow)) == (405, ["OPTIONS", "POST"])
    assert answer.content_type == "application/json"


@pytest.mark.parametrize(
    ("sent", "kept"), [("trace-1.a", True), ("a b", False), ("a" * 129, False)]
)
def test_a_plain_request_id_is_kept(client, sent, kept):
    given = client.get("/livez", headers={"X-Request-ID": sent}).headers["X-Request-ID"]
    assert given
    assert (given == sent) is kept


def test_a_failure_is_logged_without_its_message(scorer, monkeypatch, capfd):
    def fail(self, texts, *args, **kwargs):
        raise KeyError(texts[0])

    monkeypatch.setattr(type(scorer), "score_tweets", fail)
    client = create_app(scorer, access_log=False).test_client()
    answer = client.post("/v1/tweets/score", json={"text": "private words"})
    log = capfd.readouterr().err
    line = json.loads(log)
    assert (answer.status_code, answer.json["code"]) == (500, "internal_server_error")
    assert (line["exception"], line["request_id"]) == ("KeyError", answer.headers["X-Request-ID"])
    assert line["stack"][-1].endswith("in fail")
    assert "private" not in log + answer.text


@pytest.fixture
def app(scorer):
    return create_app(scorer, access_log=False)


def test_hooks_run_around_a_route(app):
    seen = []
    app.before_request(lambda: seen.append(f"before {request.path}"))
    app.after_request(lambda response: seen.append(response.status_code) or response)
    app.teardown_request(lambda error: seen.append(f"teardown {error}"))
    app.test_client().post("/v1/tweets/score", json={"text": "hola"})
    assert seen == ["before /v1/tweets/score", 200, "teardown None"]


def test_a_hook_can_answer_in_the_routes_place(app):
    app.before_request(lambda: ({"cached": True}, 203))
    answer = app.test_client().post("/v1/tweets/score", json={"text": "hola"})
    assert (answer.status_code, answer.json) == (203, {"cached": True})
    assert answer.headers["X-Request-ID"]


def test_a_rate_limiters_refusal_is_json_and_keeps_its_headers(app):
    app.before_request(lambda: abort(429, retry_after=60))
    answer = app.test_client().get("/v1/models")
    assert (answer.status_code, answer.json["code"]) == (429, "too_many_requests")
    assert answer.headers.getlist("Retry-After") == ["60"]


def test_error_handlers_and_the_exception_signal_work(app, capfd):
    app.add_url_rule("/broken", view_func=lambda: 1 / 0)
    app.register_error_handler(404, lambda error: ("lost", 404))
    app.register_error_handler(500, lambda error: ("sorry", 500))
    app.register_error_handler(Refusal, lambda error: (error.code, error.status))
    client, raised = app.test_client(), []
    assert client.get("/nothing").text == "lost"
    assert client.post("/v1/tweets/score").text == "unsupported_media_type"
    with got_request_exception.connected_to(lambda _, exception: raised.append(exception), app):
        assert client.get("/broken").text == "sorry"
    assert [type(error) for error in raised] == [ZeroDivisionError]
    assert json.loads(capfd.readouterr().err)["exception"] == "ZeroDivisionError"


def test_a_request_is_routed_like_the_last_only_if_all_that_routing_reads_is_alike(app):
    read = set()

    class Environ(dict):
        def __getitem__(self, key):
            read.add(key)
            return super().__getitem__(key)

        def get(self, key, default=None):
            return self[key] if key in self else read.add(key) or default

    environ = create_environ("/v1/models", headers={"Connection": "upgrade"})
    del environ["HTTP_HOST"]
    watched = Request(Environ(environ))
    read.clear()
    Flask.create_url_adapter(app, watched)
    assert "PATH_INFO" in read
    for key in read:
        first = app.create_url_adapter(Request(environ))
        assert app.create_url_adapter(Request(environ)) is first
        assert app.create_url_adapter(Request(environ | {key: "1"})) is not first


def test_a_cors_preflight_needs_no_key(scorer):
    client = create_app(scorer, ["key"], access_log=False).test_client()
    assert client.options("/v1/tweets/score").status_code == 200
    assert client.post("/v1/tweets/score").status_code == 401


@pytest.mark.parametrize("in_memory", [False, True])
@pytest.mark.parametrize(("extra", "status"), [(0, 200), (1, 413), (9, 413)])
def test_under_another_server_a_chunked_body_is_never_cut_short(client, extra, status, in_memory):
    body = io.BytesIO(b'{"text": "hola"}'.ljust(MAX_BODY_BYTES + extra))
    stream = body if in_memory else io.BufferedReader(body)
    chunked = {"wsgi.input_terminated": True, "HTTP_TRANSFER_ENCODING": "chunked"}
    answer = client.post(
        "/v1/tweets/score", input_stream=stream, headers=JSON, environ_overrides=chunked
    )
    assert answer.status_code == status
