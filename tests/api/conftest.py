"""The app in this process, and the real service under gunicorn on a free loopback port."""

import json
import os
import re
import shutil
import signal
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import psutil
import pytest
import requests
from prometheus_client.parser import text_string_to_metric_families

from tamiz.api.app import create_app

KEY = "key-for-the-tests"


class Server:
    """``tamiz serve`` with two workers. Requests carry ``key`` only when they are given it."""

    def __init__(self, folder, *args, env=None, stderr=None):
        self.log_path = folder / "server.log"
        self.temp = folder / "temp"
        self.temp.mkdir()
        env = {"TMPDIR": str(self.temp), "TAMIZ_WORKERS": "2", **(env or {})}
        self.key = env.get("TAMIZ_API_KEYS", "").split(",")[0]
        with self.log_path.open("wb") as log:
            self.process = subprocess.Popen(
                [sys.executable, "-m", "tamiz", "serve", "--port", "0", *map(str, args)],
                env=os.environ | env,
                stdout=log,
                stderr=stderr or log,
            )

    def __enter__(self):
        return self

    def __exit__(self, *exc_info):
        self.process.send_signal(signal.SIGINT)
        try:
            self.process.wait(40)
        finally:
            self.process.kill()

    def start(self):
        def port():
            assert self.process.poll() is None, self.log_path.read_text()
            return re.search(r"Listening at: http://127.0.0.1:(\d+)", self.log_path.read_text())

        self.port = int(self.wait_for(port, seconds=180)[1])
        self.url = f"http://127.0.0.1:{self.port}"
        self.get("/readyz").raise_for_status()
        return self

    @staticmethod
    def wait_for(condition, seconds=60):
        deadline = time.monotonic() + seconds
        while not (value := condition()):
            assert time.monotonic() < deadline, "the condition never came true"
            time.sleep(0.05)
        return value

    def get(self, path, **kwargs):
        return requests.get(self.url + path, timeout=60, **kwargs)

    def post(self, path, json=None, **kwargs):
        return requests.post(self.url + path, json=json, timeout=60, **kwargs)

    def connect(self):
        return socket.create_connection(("127.0.0.1", self.port), timeout=60)

    def workers(self, count=2):
        """Wait until ``count`` workers run, each with its bulk process, and return them."""

        def running():
            try:
                workers = psutil.Process(self.process.pid).children()
                return len(workers) == count and all(w.children() for w in workers) and workers
            except psutil.NoSuchProcess:
                return None

        return self.wait_for(running)

    def reload(self, count=2):
        old = set(self.workers(count))
        self.process.send_signal(signal.SIGHUP)
        self.wait_for(lambda: not old & set(self.workers(count)))

    def logs(self):
        return [json.loads(line) for line in self.log_path.read_text().splitlines()]

    def metric(self, name, **labels):
        """Add up the series of that name that have these labels."""
        return sum(
            sample.value
            for family in text_string_to_metric_families(self.get("/metrics").text)
            for sample in family.samples
            if sample.name == name and labels.items() <= sample.labels.items()
        )


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("server")) as server:
        yield server.start()


@pytest.fixture(scope="session")
def keyed_server(tmp_path_factory):
    env = {"TAMIZ_API_KEYS": f"{KEY},second-key"}
    with Server(tmp_path_factory.mktemp("keyed"), env=env) as server:
        yield server.start()


@pytest.fixture
def start_server(tmp_path_factory):
    """Start a server that the test may stop, break or configure."""
    with ExitStack() as stack:

        def start(*args, wait=True, **options):
            server = stack.enter_context(Server(tmp_path_factory.mktemp("own"), *args, **options))
            return server.start() if wait else server

        yield start


@pytest.fixture(scope="session")
def client(scorer):
    return create_app(scorer, access_log=False).test_client()


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is not on PATH")
    playwright.expect.set_options(timeout=30_000)
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=chromium, args=["--disable-gpu"])
        yield browser
        browser.close()


@pytest.fixture
def page(browser):
    """A page that fails its test on a script error, a broken policy or an outside request."""
    page = browser.new_page()
    faults, urls = [], []
    page.on("pageerror", lambda error: faults.append(error.message))
    page.on("console", lambda message: message.type == "error" and faults.append(message.text))
    page.on("request", lambda request: urls.append(request.url))
    yield page
    page.close()
    # Chromium logs each refused call, and the tests that cause one check what the page shows.
    assert [fault for fault in faults if "Failed to load resource" not in fault] == []
    assert [url for url in urls if not url.startswith("http://127.0.0.1:")] == []


@pytest.fixture
def behind_proxy():
    """Give the URL of a proxy that serves a server under /tamiz/, and nothing else."""

    class Handler(BaseHTTPRequestHandler):
        def forward(self):
            if not self.path.startswith("/tamiz/"):
                return self.send_error(404)
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            url = self.server.target + self.path.removeprefix("/tamiz")
            answer = requests.request(
                self.command, url, data=body, headers=self.headers, timeout=60
            )
            self.send_response_only(answer.status_code)
            for header in answer.headers.items():
                self.send_header(*header)
            self.send_header("Connection", "close")
            with suppress(ConnectionError):  # The page has gone.
                self.end_headers()
                self.wfile.write(answer.content)
            return None

        do_GET = do_POST = forward

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as proxy:

        def url_of(server):
            proxy.target = server.url
            return f"http://127.0.0.1:{proxy.server_port}/tamiz/"

        Thread(target=proxy.serve_forever).start()
        yield url_of
        proxy.shutdown()
