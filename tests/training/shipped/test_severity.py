import gzip
import json
import shutil

import numpy as np
import pytest
from click.testing import CliRunner
from scipy.special import expit

from tamiz import bundle
from tamiz.scoring.toxicity import Severity, binary_scores
from tamiz.settings import MODES
from tamiz.training.shipped.__main__ import main
from tamiz.training.shipped.severity import fit

SEVERE = "Fuck you, you fucking worthless piece of shit"
MILD = ["You are an idiot", "Thanks for the edit", "Das ist wirklich ein sehr schöner Tag heute"]


def test_the_fit_finds_the_weights_and_lets_none_be_negative():
    random = np.random.default_rng(0)
    odds = random.normal(0, 2, (4000, 3))
    labels = random.random(4000) < expit(odds @ [1, 0.5, 0] - 1)
    scores = [dict(zip("abc", row, strict=True)) for row in expit(odds)]
    found = fit([*scores, {}], [*labels, 1], list("abc"), labels.mean())
    assert [found.intercept, *found.weights.values()] == pytest.approx([-1, 1, 0.5, 0], abs=0.1)
    assert fit(scores, ~labels, ["a"], 0.5).weights == {"a": 0}


def test_severity_needs_all_its_inputs_and_stays_under_toxicity():
    severity = Severity(0, {"vulgar": 1})
    assert severity.score({"aggressive": 0.9, "hateful": 0, "vulgar": 0.7}) == 0.7
    assert severity.score({"aggressive": 0.1, "hateful": 0, "vulgar": 1}) == 0.1
    assert severity.score({"aggressive": 0.9, "hateful": 0}) is None


def test_the_build_writes_coefficients_for_each_mode_and_a_card(scorer, tmp_path, monkeypatch):
    rows = [{"text": text, "severe": int(text == SEVERE)} for text in [SEVERE, *MILD] * 3]
    for name in ("en/jigsaw.train", "en/jigsaw.test", "en/everyday.test", "es/everyday.test"):
        path = tmp_path / f"tweets/{name}.jsonl.gz"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(gzip.compress("\n".join(map(json.dumps, rows)).encode()))
    outputs = shutil.ignore_patterns("severity.json", "severity.md")
    shipped = shutil.copytree(bundle.SHIPPED, tmp_path / "models", ignore=outputs)
    monkeypatch.setattr("tamiz.models.bundle.SHIPPED", shipped)
    CliRunner().invoke(main, ["severity", "--corpora", str(tmp_path)], catch_exceptions=False)

    for mode in MODES:
        results = scorer.score_tweets([SEVERE, *MILD[:2]], mode=mode)
        severe, *mild = (Severity.load(mode).score(binary_scores(result)) for result in results)
        assert severe > 0.5 > max(mild)
        assert f"| {mode} | 1.000 |" in (shipped / "severity.md").read_text("utf-8")
