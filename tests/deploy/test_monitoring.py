"""A real Prometheus scrapes the real service, and every rule and dashboard query finds data."""

import json
import math
import re
import runpy
import shutil
import signal
import subprocess
from pathlib import Path

import pytest
import requests

from tamiz.models.bundle import SHIPPED, load, save

yaml = pytest.importorskip("yaml")

ROOT = Path(__file__).parents[2]
DEPLOY = ROOT / "deploy"
Server = runpy.run_path(str(ROOT / "tests/api/conftest.py"))["Server"]

GROUPS = yaml.safe_load((DEPLOY / "prometheus/rules.yml").read_text())["groups"]
RULES = {
    rule.get("record") or rule["alert"]: rule["expr"] for group in GROUPS for rule in group["rules"]
}
DASHBOARD = json.loads((DEPLOY / "grafana/dashboard.json").read_text())
PANEL_QUERIES = {
    f"{panel['title']} {target['refId']}": target["expr"]
    for panel in DASHBOARD["panels"]
    for target in panel["targets"]
}


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    if not shutil.which("prometheus"):
        pytest.skip("prometheus is not on PATH")
    folder = tmp_path_factory.mktemp("monitored")
    save(load(SHIPPED / "aggressive-es").in_mode("fast"), folder / "models/aggressive-es")
    with Server(folder, "--models", folder / "models") as server:
        server.models = folder / "models"
        yield server.start()


@pytest.fixture(scope="module")
def query(service, tmp_path_factory):
    """Prometheus with the shipped configuration, sped up, after some traffic of every kind."""
    folder = tmp_path_factory.mktemp("prometheus")
    config = yaml.safe_load((DEPLOY / "prometheus/prometheus.yml").read_text())
    config["global"] = {"scrape_interval": "1s", "evaluation_interval": "500ms"}
    config["rule_files"] = [str(DEPLOY / "prometheus" / name) for name in config["rule_files"]]
    config["scrape_configs"][0]["static_configs"] = [{"targets": [f"127.0.0.1:{service.port}"]}]
    (folder / "prometheus.yml").write_text(yaml.safe_dump(config))

    log = folder / "prometheus.log"
    with log.open("wb") as output:
        command = ["prometheus", "--config.file=prometheus.yml", "--storage.tsdb.path=data"]
        process = subprocess.Popen(
            [*command, "--web.listen-address=127.0.0.1:0"], cwd=folder, stderr=output
        )
    try:
        service.wait_for(lambda: "Server is ready" in log.read_text())
        address = re.search(r'"Listening on".* address=(\S+)', log.read_text())[1]

        def query(expression):
            url = f"http://{address}/api/v1/query"
            answer = requests.post(url, data={"query": expression}, timeout=60).json()
            assert answer["status"] == "success", answer
            values = [float(series["value"][1]) for series in answer["data"]["result"]]
            return [value for value in values if not math.isnan(value)]

        def warmed_up():
            send_traffic(service)
            return query("count_over_time(job_model:tamiz_flags:ratio_rate7d[1m]) > 4")

        service.wait_for(warmed_up)
        yield query
    finally:
        process.kill()
        process.wait()


def send_traffic(service):
    tweets = ["Eres un idiota", "Buenos días", "Je pense que nous allons passer une belle journée"]
    service.post("/v1/tweets/score", {"text": tweets[0]})
    service.post("/v1/tweets/score", {})
    service.post("/v1/tweets/batch", {"tweets": tweets})
    service.post("/v1/authors/profile", {"tweets": tweets})


@pytest.mark.parametrize("name", RULES)
def test_rule_finds_data(query, name):
    # An alert is empty while all is well, so ask for what it compares instead.
    expression = re.sub(r" ([<>]) ", r" \1 bool ", RULES[name]).replace("absent(", "count(")
    assert query(expression)


@pytest.mark.parametrize("name", PANEL_QUERIES)
def test_panel_finds_data(query, name):
    assert query(PANEL_QUERIES[name].replace("$job", "tamiz").replace("$__rate_interval", "5m"))


def test_a_corrupt_model_raises_an_alert(service, query):
    firing = 'ALERTS{alertstate="firing"}'
    assert not query(firing)
    (service.models / "aggressive-es/manifest.json").write_text("{")
    service.process.send_signal(signal.SIGHUP)
    assert service.wait_for(lambda: query(f'{firing} and ALERTS{{alertname="TamizReloadFailed"}}'))
