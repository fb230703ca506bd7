"""The wheel carries what serving needs, with its notices, and no training data."""

import json
import os
import re
import shutil
import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path

import pytest

pytest.importorskip("hatchling")

ROOT = Path(__file__).parents[1]
SERVE = """
import json, tamiz
from tamiz import bundle
from tamiz.api.app import create_app

client = create_app(tamiz.Scorer.load(), access_log=False).test_client()
comment = {"text": "Mañana te meto un balazo en la cabeza"}
body = {"comment": comment, "requestedAttributes": {"SEVERE_TOXICITY": {}}}
print(json.dumps({
    "models": str(bundle.SHIPPED),
    "tweet": client.post("/v1/tweets/score", json=comment).json,
    "statuses": [
        client.post("/v1alpha1/comments:analyze", json=body).status_code,
        client.post("/v1/authors/profile", json={"tweets": ["Vivo en Monterrey"]}).status_code,
        client.get("/").status_code,
    ],
}))
"""


@pytest.fixture(scope="module")
def installed(scorer, tmp_path_factory):
    """The unpacked wheel. It is built from a copy, with the kernels that are compiled."""
    source, target = tmp_path_factory.mktemp("source"), tmp_path_factory.mktemp("installed")
    for name in ("service", "models"):
        shutil.copytree(ROOT / name, source / name, ignore=shutil.ignore_patterns("*.tmp.*"))
    for name in (".gitignore", "README.md", "hatch_build.py", "pyproject.toml"):
        shutil.copy(ROOT / name, source)
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-twheel"], cwd=source, check=True)
    with zipfile.ZipFile(next(source.glob("dist/*.whl"))) as wheel:
        wheel.extractall(target)
    return target


def test_it_serves_outside_the_checkout_without_compiling(installed, tmp_path):
    env = os.environ | {"PYTHONPATH": str(installed)}
    done = subprocess.run(
        [sys.executable, "-c", SERVE], cwd=tmp_path, env=env, capture_output=True, text=True
    )
    assert (done.returncode, done.stderr) == (0, "")
    answers = json.loads(done.stdout)
    assert Path(answers["models"]).is_relative_to(installed)
    assert answers["tweet"]["threat"]["flagged"] is True
    assert answers["statuses"] == [200, 200, 200]


def test_it_has_every_licence_text_that_the_notices_name(installed):
    shipped = installed / "tamiz/shipped"
    named = re.findall(r"\]\((licenses/.+?)\)", (shipped / "NOTICES.md").read_text("utf-8"))
    assert {shipped / name for name in named} == set(shipped.glob("licenses/*")) != set()


def test_it_leaves_out_the_training_data(installed):
    shipped = installed / "tamiz/shipped"
    others = [each.name for each in shipped.glob("*/") if not (each / "manifest.json").exists()]
    assert others == ["licenses"]


def test_the_version_is_the_changelogs_newest():
    """Given a wheel of the version that is installed, pip does nothing."""
    version = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["version"]
    headings = re.findall(r"^## (\S+)", (ROOT / "CHANGELOG.md").read_text("utf-8"), re.MULTILINE)
    assert headings[0] == version
