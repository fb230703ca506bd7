import pytest

ANALYZE = "/v1alpha1/comments:analyze"
BODIES = {
    "/v1/tweets/score": {"text": "hola"},
    "/v1/tweets/batch": {"tweets": ["hola"] * 1000},
    "/v1/authors/profile": {"tweets": ["hola"]},
    "/v1/authors/batch": {"authors": []},
    ANALYZE: {"comment": {"text": "hola"}, "requestedAttributes": {"TOXICITY": {}}},
    "/v1/models": None,
}


def send(server, path, authorization=None, **kwargs):
    kwargs.setdefault("headers", {"Authorization": authorization})
    body = BODIES[path]
    return server.post(path, body, **kwargs) if body else server.get(path, **kwargs)


@pytest.mark.parametrize("path", BODIES)
def test_guarded_routes_take_any_of_the_keys_and_nothing_else(keyed_server, path):
    key = keyed_server.key
    for right in (f"Bearer {key}", "bearer  second-key"):
        assert send(keyed_server, path, right).status_code == 200
    for wrong in (None, "Bearer", key, f"Basic {key}", f"Bearer {key[:-1]}", "Bearer ñ"):
        answer = send(keyed_server, path, wrong)
        assert (answer.status_code, answer.headers["WWW-Authenticate"]) == (401, "Bearer")


@pytest.mark.parametrize("path", BODIES)
def test_only_perspectives_route_takes_a_key_in_googles_ways(keyed_server, path):
    key, expected = keyed_server.key, 200 if path == ANALYZE else 401
    assert send(keyed_server, path, params={"key": key}).status_code == expected
    assert send(keyed_server, path, headers={"X-Goog-Api-Key": key}).status_code == expected
    assert send(keyed_server, path, params={"key": "wrong"}).status_code == 401


@pytest.mark.parametrize(
    "path", ["/livez", "/readyz", "/metrics", "/openapi.json", "/$discovery/rest", "/", "/docs"]
)
def test_other_routes_need_no_key(keyed_server, path):
    assert keyed_server.get(path).status_code == 200


def test_a_stranger_is_refused_before_the_body_is_sent(keyed_server):
    with keyed_server.connect() as connection:
        connection.sendall(
            b"POST /v1/tweets/batch HTTP/1.1\r\nHost: t\r\nContent-Length: 99\r\n\r\n"
        )
        assert connection.recv(100).startswith(b"HTTP/1.1 401")
