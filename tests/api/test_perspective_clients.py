"""Real clients against the real service, changed only as docs/perspective.md says."""

import json
import os
import shutil
import subprocess
import sys
import threading
from contextlib import closing
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib.util import find_spec

import pytest
from googleapiclient import discovery
from googleapiclient.errors import HttpError
from httplib2 import Http

INSULT = "Eres un pendejo idiota, nadie te soporta"
GERMAN = "Das ist wirklich ein sehr schöner Tag und wir gehen heute nicht zur Arbeit"
PRODUCTION = ["TOXICITY", "SEVERE_TOXICITY", "IDENTITY_ATTACK", "INSULT", "PROFANITY", "THREAT"]
SEVEN = [*PRODUCTION, "SEXUALLY_EXPLICIT"]


@pytest.fixture(scope="module", params=["direct", "under a prefix"])
def url(request, keyed_server):
    if request.param == "direct":
        yield keyed_server.url
        return

    class Proxy(BaseHTTPRequestHandler):
        def forward(self):
            if not self.path.startswith("/tamiz/"):
                return self.send_error(404)
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            headers = {**self.headers, "X-Forwarded-Prefix": "/tamiz"}
            with closing(HTTPConnection("127.0.0.1", keyed_server.port)) as upstream:
                upstream.request(self.command, self.path.removeprefix("/tamiz"), body, headers)
                answer = upstream.getresponse()
                self.send_response_only(answer.status)
                self.send_header("Content-Type", answer.headers["Content-Type"])
                self.end_headers()
                return self.wfile.write(answer.read())

        do_GET = do_POST = forward

    with ThreadingHTTPServer(("127.0.0.1", 0), Proxy) as proxy:
        threading.Thread(target=proxy.serve_forever, args=(0.05,)).start()
        yield f"http://127.0.0.1:{proxy.server_port}/tamiz"
        proxy.shutdown()


@pytest.fixture
def google(url, keyed_server):
    with discovery.build(
        "commentanalyzer",
        "v1alpha1",
        developerKey=keyed_server.key,
        discoveryServiceUrl=f"{url}/$discovery/rest?version=v1alpha1",
        static_discovery=False,
        http=Http(proxy_info=None),
    ) as service:
        yield service


def body(text, attributes, **fields):
    return {"comment": {"text": text}, "requestedAttributes": {a: {} for a in attributes}, **fields}


def test_googles_client_needs_only_the_url(google, scorer):
    request = google.comments().analyze(body=body(INSULT, PRODUCTION), fields="attributeScores")
    scores = request.execute()["attributeScores"]
    assert list(scores) == PRODUCTION
    expected = scorer.score_tweets([INSULT])[0]["aggressive"]["score"]
    assert scores["INSULT"]["summaryScore"]["value"] == expected
    with pytest.raises(HttpError) as refused:
        google.comments().analyze(body=body("", PRODUCTION)).execute()
    assert refused.value.error_details[0]["errorType"] == "COMMENT_EMPTY"


def test_googles_batches_work_as_helm_sends_them(google, keyed_server):
    """Each call is named by its text, and asks for spans."""
    texts = ["ñ " * 6800, INSULT, "From here.\n\n--\nYou + me, 🙂", GERMAN]
    requests = {
        text: google.comments().analyze(
            body=body(text, SEVEN, languages=["en"], spanAnnotations=True)
        )
        for text in texts
    }
    answers = {}
    batch = google.new_batch_http_request(lambda text, *answer: answers.update({text: answer}))
    for text, request in requests.items():
        batch.add(request, request_id=text)
    batch.execute()

    _, error = answers.pop(GERMAN)
    assert error.error_details[0]["errorType"] == "LANGUAGE_NOT_SUPPORTED_BY_ATTRIBUTE"
    assert answers == {text: (requests[text].execute(), None) for text in texts[:-1]}
    assert "pendejo" not in keyed_server.log_path.read_text()


WRAPPER = """
import json, sys, perspective
key, text, german = sys.argv[1:]
client = perspective.Client(token=key)
scores = client.analyze(text)
try:
    client.analyze(german, ["TOXICITY"], language="German")
except perspective.errors.UnsupportedLanguage as error:
    print(json.dumps([scores, str(error)]))
"""


def test_perspective_py_gets_its_default_attributes(keyed_server, tmp_path):
    if not (spec := find_spec("perspective")):
        pytest.skip("perspective.py is not installed")
    main = shutil.copytree(spec.submodule_search_locations[0], tmp_path / "perspective") / "main.py"
    source = main.read_text("utf-8").replace(
        "https://commentanalyzer.googleapis.com", keyed_server.url
    )
    assert "googleapis.com" not in source
    main.write_text(source, "utf-8")

    env = {name: value for name, value in os.environ.items() if "proxy" not in name.lower()}
    arguments = [keyed_server.key, INSULT, GERMAN]
    env["PYTHONPATH"] = str(tmp_path)
    output = subprocess.check_output(
        [sys.executable, "-c", WRAPPER, *arguments], env=env, cwd=tmp_path
    )
    scores, refusal = json.loads(output)
    assert list(scores) == PRODUCTION
    assert scores["TOXICITY"] > 80
    assert refusal == 'German (de) is not supported by "TOXICITY" attribute.'
