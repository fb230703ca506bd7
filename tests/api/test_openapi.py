import subprocess
import sys
from pathlib import Path

from openapi_spec_validator import validate


def test_the_document_is_valid_and_has_every_route(client):
    document = client.get("/openapi.json").json
    validate(document)
    rules = client.application.url_map.iter_rules()
    routes = {
        rule.rule for rule in rules if not rule.endpoint.startswith(("console.", "reference."))
    }
    assert set(document["paths"]) == routes - {"/openapi.json"}


def test_the_examples_work(client):
    for path, methods in client.get("/openapi.json").json["paths"].items():
        if "post" in methods:
            [(kind, content)] = methods["post"]["requestBody"]["content"].items()
            form = "json" if kind == "application/json" else "data"
            answer = client.post(path, content_type=kind, **{form: content["example"]})
            assert answer.status_code == 200
            assert "error" not in answer.text


def test_schemathesis_finds_no_500_and_no_answer_outside_the_schema(server, tmp_path):
    checks = [
        "not_a_server_error",
        "status_code_conformance",
        "content_type_conformance",
        "response_schema_conformance",
        "unsupported_method",
    ]
    command = [Path(sys.executable).with_name("schemathesis"), "run", f"{server.url}/openapi.json"]
    options = [f"--checks={','.join(checks)}", "--max-examples=15", "--seed=1"]
    options += ["--phases=examples,coverage,fuzzing", "--suppress-health-check=all"]
    run = subprocess.run([*command, *options], cwd=tmp_path, capture_output=True, text=True)
    assert run.returncode == 0, run.stdout + run.stderr
