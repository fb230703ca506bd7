import json

import pytest

from tamiz.api.app import create_app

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
    assert (answer.status_code, answer.headers["Allow"]) == (405, "OPTIONS, POST")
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
