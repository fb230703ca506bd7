"""Google's batch format on the wire. test_perspective_clients.py has it from Google's client."""

import email
import gzip
import json

import pytest
from flask import g, request

from tamiz.api.app import create_app
from tamiz.api.perspective.batch import HEAD_BYTES, MAX_CALLS

ANALYZE = "/v1alpha1/comments:analyze"
MIXED = {"Content-Type": "multipart/mixed; boundary=part"}
COMMENT = {"comment": {"text": "Eres un idiota"}, "requestedAttributes": {"TOXICITY": {}}}


def call(target=ANALYZE, headers="", body=COMMENT, content_id="<1>", method="POST"):
    head = f"--part\r\nContent-Type: application/http\r\nContent-ID: {content_id}\r\n\r\n"
    return f"{head}{method} {target} HTTP/1.1\r\n{headers}\r\n{json.dumps(body)}\r\n"


def batch(*calls):
    return f"{''.join(calls)}--part--\r\n".encode()


def parts(answer):
    """Return each part's Content-ID, status and JSON."""
    message = f"Content-Type: {answer.headers['Content-Type']}\r\n\r\n{answer.text}"
    found = []
    for part in email.message_from_string(message).get_payload():
        head, _, body = part.get_payload().partition("\r\n\r\n")
        found.append((part["Content-ID"], int(head.split()[1]), json.loads(body)))
    return found


def statuses(answer):
    return [status for _, status, _ in parts(answer)]


def test_each_call_is_answered_in_its_place_as_it_would_be_alone(client):
    body = b"a preamble\r\n" + batch(
        call(content_id="<a +\r\n b>"),
        call(f"https://host/prefix{ANALYZE.replace(':', '%3A')}?alt=json", content_id="7"),
        call(body={}),
        call("/batch"),
        call(method="GET"),
        "--part\r\n\r\n\r\n",
    )
    found = parts(client.post("/batch", data=body, headers=MIXED))
    alone = client.post(ANALYZE, json=COMMENT).json
    assert found[:2] == [("<response-a + b>", 200, alone), ("response-7", 200, alone)]
    assert [body["error"]["code"] for *_, body in found[2:]] == [400, 404, 404, 404]


@pytest.mark.parametrize(("count", "status"), [(MAX_CALLS, 200), (MAX_CALLS + 1, 400)])
def test_a_batch_may_hold_a_thousand_calls(client, count, status):
    answer = client.post("/batch", data=batch(*[call("/other")] * count), headers=MIXED)
    assert answer.status_code == status
    assert len(parts(answer)) == count if status == 200 else "1,000 calls" in answer.text


@pytest.mark.parametrize(
    ("body", "headers"),
    [
        (b"", MIXED),
        (batch(), MIXED),
        (call().encode(), MIXED),
        (batch(call()), {"Content-Type": "multipart/mixed"}),
        (batch(call()), {"Content-Type": "application/json"}),
        (batch(call(headers="A: b\r\n" * 101)), MIXED),
        (batch(call(content_id="a" * HEAD_BYTES)), MIXED),
    ],
    ids=range(7),
)
def test_a_batch_that_cannot_be_read_is_refused_whole(client, body, headers):
    error = client.post("/batch", data=body, headers=headers).json["error"]
    assert (error["code"], error["status"]) == (400, "INVALID_ARGUMENT")


def test_each_call_has_its_own_hooks_and_the_batchs_proxy_headers(scorer):
    app, seen = create_app(scorer, access_log=False), []

    @app.before_request
    def note():
        seen.append((request.path, request.headers["X-Forwarded-For"], "noted" in g))
        g.noted = True

    body = batch(call(headers="X-Forwarded-For: forged\r\n"), call())
    app.test_client().post("/batch", data=body, headers={**MIXED, "X-Forwarded-For": "a"})
    assert seen == [("/batch", "a", False), (ANALYZE, "a", False), (ANALYZE, "a", False)]


def test_the_key_may_be_on_the_batch_or_on_each_call(keyed_server):
    key = keyed_server.key

    def send(*calls, path="/batch", **headers):
        return keyed_server.post(path, data=batch(*calls), headers=MIXED | headers)

    keyed = call(f"{ANALYZE}?key={key}")
    in_header = call(headers=f"x-goog-api-key: {key}\r\n")
    wrong = call(f"{ANALYZE}?key=wrong")
    assert statuses(send(keyed, in_header, wrong, call())) == [200, 200, 401, 401]
    assert statuses(send(call(), path=f"/batch?key={key}")) == [200]
    assert statuses(send(call(), Authorization=f"Bearer {key}")) == [200]
    for refused in (send(call()), send(wrong), send()):
        assert refused.json()["error"]["status"] == "UNAUTHENTICATED"

    zipped = {"data": gzip.compress(batch(keyed)), "headers": MIXED | {"Content-Encoding": "gzip"}}
    assert statuses(keyed_server.post("/batch", **zipped)) == [200]


def test_a_stranger_is_refused_before_the_rest_of_a_batch_is_sent(keyed_server):
    head = f"POST /batch HTTP/1.1\r\nHost: t\r\nContent-Type: {MIXED['Content-Type']}\r\n"
    with keyed_server.connect() as connection:
        connection.sendall(f"{head}Content-Length: 9999999\r\n\r\n".encode())
        connection.sendall(call().encode().ljust(HEAD_BYTES + 1))
        assert connection.recv(100).startswith(b"HTTP/1.1 401")
