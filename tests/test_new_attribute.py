"""A folder among the shipped models is all that a new attribute takes."""

import shutil

import pytest
from openapi_spec_validator import validate

from tamiz import Scorer, bundle
from tamiz.api.app import create_app
from tamiz.batch.results import TweetTask
from tamiz.training import candidates


@pytest.fixture
def extended(tmp_path, monkeypatch):
    """The shipped models and "scorn", which is the fast form of "aggressive"."""
    shipped = shutil.copytree(bundle.SHIPPED, tmp_path / "models")
    for language in ("es", "en"):
        model = bundle.load(shipped / f"aggressive-{language}").in_mode("fast")
        bundle.save(model.with_manifest(name="scorn"), shipped / f"scorn-{language}")
    monkeypatch.setattr("tamiz.models.bundle.SHIPPED", shipped)
    return Scorer.load()


def test_it_reaches_every_interface(extended, monkeypatch):
    client = create_app(extended, access_log=False).test_client()
    answer = client.post("/v1/tweets/score", json={"text": "Eres un idiota", "mode": "fast"}).json
    assert answer["scorn"] == answer["aggressive"]
    assert answer["scorn"]["flagged"]
    assert 'tamiz_flags_total{model="scorn"} 1.0' in client.get("/metrics").text

    document = client.get("/openapi.json").json
    validate(document)
    result = document["components"]["schemas"]["TweetResult"]
    assert "scorn" in result["required"]
    assert result["properties"]["scorn"] == {"$ref": "#/components/schemas/Verdict"}

    assert TweetTask(extended, explain=True).columns["scorn"] == {
        "score": float,
        "flagged": bool,
        "reason": str,
        "spans": [{"start": int, "end": int, "weight": float}],
    }

    monkeypatch.setattr(candidates, "shipped", lambda: extended)
    [candidate] = candidates.find("scorn", "accurate")
    assert {model.manifest.key for model in candidate.models} == {"scorn-es", "scorn-en"}
