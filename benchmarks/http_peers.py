"""The servers that Tamiz's is measured against, each with two workers."""

import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import joblib
from flask import Flask, request
from http_load import Server, free_port, running


def flask_app(pipeline_file: str) -> Flask:
    """An empty route, and the stock pipeline as most people would serve it."""
    app = Flask("peer")
    pipeline = joblib.load(pipeline_file)

    @app.route("/empty", methods=["GET", "POST"])
    def empty() -> dict[str, Any]:
        return {}

    @app.post("/score")
    def score() -> dict[str, Any]:
        return {"score": float(pipeline.predict_proba([request.get_json()["text"]])[0, 1])}

    return app


@contextmanager
def flask_server(pipeline_file: Path, worker_class: str) -> Iterator[Server]:
    port = free_port()
    command = [
        *(sys.executable, "-m", "gunicorn", f"--bind=127.0.0.1:{port}", "--workers=2"),
        *(f"--worker-class={worker_class}", "--preload", "--no-control-socket"),
        f"--pythonpath={Path(__file__).resolve().parent}",
        f"http_peers:flask_app({str(pipeline_file)!r})",
    ]
    with running(command, port, "/empty") as server:
        yield server


@contextmanager
def mlserver(pipeline_file: Path, venv: Path) -> Iterator[Server]:
    """MLServer with its scikit-learn runtime. ``venv`` must have our version of scikit-learn."""
    port, folder = free_port(), pipeline_file.parent
    settings = {
        "host": "127.0.0.1",
        "http_port": port,
        "grpc_port": free_port(),
        "metrics_port": free_port(),
        "parallel_workers": 2,
        "debug": False,
    }
    model = {
        "name": "stock",
        "implementation": "mlserver_sklearn.SKLearnModel",
        "parameters": {"uri": str(pipeline_file)},
    }
    (folder / "settings.json").write_text(json.dumps(settings))
    (folder / "model-settings.json").write_text(json.dumps(model))
    command: list[str | Path] = [venv.resolve() / "bin" / "mlserver", "start", folder]
    with running(command, port, "/v2/models/stock/ready") as server:
        yield server


def mlserver_body(texts: list[str]) -> dict[str, Any]:
    return {
        "parameters": {"content_type": "str"},
        "inputs": [{"name": "text", "datatype": "BYTES", "shape": [len(texts)], "data": texts}],
        "outputs": [{"name": "predict_proba"}],
    }
