"""The deployment files are valid, and agree with each other and with the package."""

import os
import shutil
import subprocess
import sysconfig
import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from tamiz.server.worker import GRACEFUL_SECONDS

yaml = pytest.importorskip("yaml")

ROOT = Path(__file__).parents[2]
DEPLOY = ROOT / "deploy"
PYPROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))


def load(name):
    return yaml.safe_load((DEPLOY / name).read_text("utf-8"))


def pod(name):
    return load(f"kubernetes/{name}.yaml")["spec"]["template"]


@pytest.mark.parametrize(
    ("part", "tools"),
    [
        ("compose", ["docker-compose"]),
        ("kubernetes", ["kustomize", "kubernetes-validate"]),
        ("prometheus", ["promtool"]),
    ],
)
def test_the_usual_tools_accept_the_files(part, tools, monkeypatch):
    monkeypatch.setenv("PATH", sysconfig.get_path("scripts"), prepend=os.pathsep)
    if not all(map(shutil.which, tools)):
        pytest.skip(f"needs {' and '.join(tools)} on PATH")
    done = subprocess.run([DEPLOY / "validate.sh", part], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.parametrize(
    ("file", "requirements"),
    [
        ("requirements.txt", PYPROJECT["project"]["dependencies"]),
        ("build-requirements.txt", PYPROJECT["build-system"]["requires"]),
    ],
)
def test_the_images_pins_satisfy_the_package(file, requirements):
    # The wheel is built without isolation, so it may also use what the service needs.
    files = {file, "requirements.txt"}
    lines = [line for name in files for line in (DEPLOY / "image" / name).read_text().splitlines()]
    pins = dict(line.split("==") for line in lines if not line.startswith("#"))
    for requirement in map(Requirement, requirements):
        if not requirement.marker or requirement.marker.evaluate({"sys_platform": "linux"}):
            pin = pins.get(canonicalize_name(requirement.name))
            assert pin, f"{requirement} is not pinned: run deploy/image/pin.sh"
            assert pin in requirement.specifier


def test_every_file_names_this_releases_image():
    containers = [
        load("compose.yaml")["services"]["tamiz"],
        *pod("deployment")["spec"]["containers"],
        *pod("job")["spec"]["containers"],
    ]
    version = PYPROJECT["project"]["version"]
    assert {container["image"] for container in containers} == {f"tamiz:{version}"}


def test_memory_limits_hold_every_workers_worst_request():
    def needed(workers):
        """In MiB, by the figures of docs/deploying.md. /tmp is in memory too."""
        return 400 + 900 * int(workers) + 128

    compose = load("compose.yaml")["services"]["tamiz"]
    assert int(compose["mem_limit"].removesuffix("m")) >= needed(compose["cpus"])
    limits = pod("deployment")["spec"]["containers"][0]["resources"]["limits"]
    assert int(limits["memory"].removesuffix("Mi")) >= needed(limits["cpu"])


def test_a_container_is_not_killed_while_it_finishes_its_requests():
    compose, spec = load("compose.yaml")["services"]["tamiz"], pod("deployment")["spec"]
    _, pause = spec["containers"][0]["lifecycle"]["preStop"]["exec"]["command"]
    assert int(compose["stop_grace_period"].removesuffix("s")) > GRACEFUL_SECONDS
    assert spec["terminationGracePeriodSeconds"] > int(pause) + GRACEFUL_SECONDS


def test_selectors_pick_the_service_and_not_batch_jobs():
    for selector in [
        load("kubernetes/service.yaml")["spec"]["selector"],
        load("kubernetes/disruption-budget.yaml")["spec"]["selector"]["matchLabels"],
    ]:
        assert selector.items() <= pod("deployment")["metadata"]["labels"].items()
        assert not selector.items() <= pod("job")["metadata"]["labels"].items()


def test_compose_mounts_files_that_exist():
    compose = load("compose.yaml")
    for service in compose["services"].values():
        for mount in service.get("volumes", []):
            source = mount.partition(":")[0]
            assert source in compose["volumes"] or (DEPLOY / source).exists()


def test_every_alert_is_shown_firing_by_a_rule_test():
    rules = [rule for group in load("prometheus/rules.yml")["groups"] for rule in group["rules"]]
    tests = load("prometheus/rules.test.yml")["tests"]
    cases = [case for test in tests for case in test["alert_rule_test"]]
    fired = {case["alertname"] for case in cases if case.get("exp_alerts")}
    assert fired == {rule["alert"] for rule in rules if "alert" in rule}


def test_the_documented_reload_leaves_dockers_restarts_on():
    page = (ROOT / "docs/deploying.md").read_text("utf-8")
    assert "docker kill -s" not in page
    assert "docker exec CONTAINER sh -c 'kill -HUP 1'" in page
    # Only in this form is the service process 1, and not a shell.
    assert 'ENTRYPOINT ["tamiz"]' in (ROOT / "Dockerfile").read_text("utf-8")
