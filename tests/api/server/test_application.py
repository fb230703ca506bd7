import json
import os
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from http.client import HTTPConnection

import pytest

from tamiz.models.bundle import MANIFEST, SHIPPED, WEIGHTS, load, save

REQUESTS = [
    ("/v1/tweets/score", {"text": "hola amigo"}),
    ("/v1/tweets/batch", {"tweets": ["hola amigo"] * 200}),
]
EXTENSION = """
from flask import request

def init_app(app):
    @app.after_request
    def name_the_client(response):
        response.headers["X-Client"] = request.remote_addr
        return response
"""


@pytest.fixture
def model(tmp_path):
    save(load(SHIPPED / "vulgar-es").in_mode("fast"), tmp_path / "my-model")
    return tmp_path / "my-model"


def set_version(model, version):
    manifest = json.loads((model / MANIFEST).read_bytes())
    (model / MANIFEST).write_text(json.dumps({**manifest, "version": version}))


def corrupt(model):
    with (model / WEIGHTS).open("r+b") as weights:
        weights.write(b"damage")


def version_in_service(server):
    models = server.get("/v1/models").json()["models"]
    return next(m["version"] for m in models if (m["name"], m["language"]) == ("vulgar", "es"))


@contextmanager
def traffic(server):
    """Keep clients busy on keep-alive connections. None retries, and any failure is raised."""
    stop = threading.Event()

    def keep_posting(path, body):
        with closing(HTTPConnection("127.0.0.1", server.port, timeout=60)) as connection:
            while not stop.is_set():
                headers = {"Content-Type": "application/json"}
                connection.request("POST", path, json.dumps(body).encode(), headers)
                answer = connection.getresponse()
                assert (answer.status, bool(answer.read())) == (200, True)

    with ThreadPoolExecutor(4) as pool:
        clients = [pool.submit(keep_posting, *request) for request in REQUESTS * 2]
        try:
            yield
        finally:
            stop.set()
    for client in clients:
        client.result()


def test_sighup_swaps_good_models_and_refuses_corrupt_ones_without_a_failed_request(
    start_server, model
):
    server = start_server("--models", model)
    with traffic(server):
        set_version(model, "second")
        server.reload()
        assert version_in_service(server) == "second"

        set_version(model, "third")
        corrupt(model)
        server.reload()
        assert version_in_service(server) == "second"

    [error] = [line for line in server.logs() if line["level"] != "info"]
    assert "my-model" in error["reason"]
    for outcome in ("success", "failure"):
        assert server.metric("tamiz_model_reloads_total", outcome=outcome) == 1


def test_a_corrupt_model_stops_the_start_and_is_named(start_server, model):
    corrupt(model)
    server = start_server("--models", model, wait=False)
    assert server.process.wait(120) == 1
    [message] = server.log_path.read_text().splitlines()
    assert "my-model" in message
    assert "corrupt" in message


def test_an_extension_is_given_the_app_and_sees_the_clients_address(start_server, tmp_path):
    (tmp_path / "mine.py").write_text(EXTENSION)
    path = os.pathsep.join([str(tmp_path), *sys.path])
    server = start_server(env={"TAMIZ_EXTENSIONS": "mine:init_app", "PYTHONPATH": path})
    for route, body in REQUESTS:
        assert server.post(route, body).headers["X-Client"] == "127.0.0.1"
