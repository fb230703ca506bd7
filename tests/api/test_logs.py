import logging

from tamiz.api.logs import JsonHandler


def test_the_log_has_request_ids_and_nothing_that_a_client_wrote(keyed_server):
    server, key = keyed_server, keyed_server.key
    headers = {"Authorization": f"Bearer {key}"}
    comment = {"comment": {"text": "private"}, "requestedAttributes": {"private": {}}}
    answers = [
        server.post("/v1/tweets/score?q=private", {"text": "private"}, headers=headers),
        server.post("/v1/tweets/score", {"private": 1}, headers=headers),
        server.post("/v1/tweets/batch", {"tweets": ["private"] * 999}, headers=headers),
        server.post(f"/v1alpha1/comments:analyze?key={key}", comment),
        server.post("/v1alpha1/comments:analyze?key=private", comment),
        server.get("/private"),
    ]
    with server.connect() as connection:
        connection.sendall(b"GET /?key=private private HTTP/1.1\r\n\r\n")
        assert b"private" not in connection.makefile("rb").read()

    statuses = {line.get("request_id"): line.get("status") for line in server.logs()}
    assert [statuses[a.headers["X-Request-ID"]] for a in answers] == [200, 422, 200, 400, 401, 404]
    for output in (server.log_path.read_text(), server.get("/metrics").text):
        assert "private" not in output
        assert key not in output


def test_a_librarys_exception_is_logged_without_its_text(capfd):
    logger, error = logging.Logger("library"), ValueError("private")
    logger.addHandler(JsonHandler())
    logger.error("Failed: %s", error, exc_info=error)
    line = capfd.readouterr().err
    assert "ValueError" in line
    assert "private" not in line
