import csv
import io
import json
from pathlib import Path

import pyarrow.parquet as pq
import pytest

from tamiz import Scorer
from tamiz.batch.jobs import Job
from tamiz.batch.results import TweetTask
from tamiz.cli.file_job import FileJob
from tamiz.formats.writers import Writer
from tamiz.scoring.policies import PolicyFile

LOAD_SCORER = FileJob.load_scorer
POLICIES = '[kids]\nblock = { aggressive = 0.5 }\nreview_words = ["plairo"]\n'
TEXTS = ["Eres un idiota y nadie te soporta", "Ya llegó el pl4iro", "Qué bonito día"]


@pytest.fixture
def score(tamiz, save, scorer, monkeypatch):
    monkeypatch.setattr(FileJob, "load_scorer", LOAD_SCORER)
    monkeypatch.setattr(Scorer, "load_cold", lambda settings, **_: Scorer(scorer.models, settings))
    Path("policies.toml").write_text(POLICIES)
    name = save([{"text": text, "decision": "mine"} for text in TEXTS])
    return lambda *options: tamiz("score", name, "--policies", "policies.toml", *options)


def test_every_format_has_the_decision(score):
    run = score("--policy", "kids", "--keep", "decision")
    decisions = [row["decision"] for row in run.rows]
    assert [each["reasons"] for each in decisions] == [["aggressive"], ["review_words"], []]
    assert run.rows[0]["input_decision"] == "mine"
    assert "Decisions: allow 1, review 1, block 1." in run.stderr
    score("--policy", "kids", "-o", "out.parquet")
    assert pq.read_table("out.parquet")["decision"].to_pylist() == decisions
    table = csv.DictReader(io.StringIO(score("--policy", "kids", "--format", "csv").stdout))
    assert [
        (
            row["decision_action"],
            float(row["decision_priority"]),
            json.loads(row["decision_reasons"]),
        )
        for row in table
    ] == [tuple(each.values()) for each in decisions]


def test_a_summary_counts_the_actions(score):
    rows = score("--group-by", "language").rows
    counts = {row["label"]: row["count"] for row in rows if row["name"] == "decision"}
    assert counts == {"allow": 2, "review": 1, "block": 0}


def test_an_unknown_policy_writes_nothing(score):
    run = score("--policy", "kid", "-o", "out.csv")
    assert (run.exit_code, run.stderr) == (1, "Error: The policies are: default, kids.\n")
    assert not Path("out.csv").exists()


def test_a_job_does_not_resume_under_an_edited_policy(scorer):
    def fingerprint(text):
        task = TweetTask(Scorer(scorer.models, policy_file=PolicyFile(text=text)), policy="kids")
        return Job(task, Writer(task.columns)).fingerprint

    assert (
        fingerprint(POLICIES) == fingerprint(POLICIES) != fingerprint(POLICIES.replace("pl", "x"))
    )
