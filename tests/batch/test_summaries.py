import csv
from pathlib import Path

import pyarrow.parquet as pq
import pytest
from scipy.stats import binomtest

from tamiz.batch import outputs

AUTHORS = [
    {"author": "a", "campus": "sur", "tweets": ["Vivo en Tepic", "Soy enfermera"]},
    {"author": "b", "campus": "sur", "tweets": ["Vivo en Saltillo", "Eres un idiota"]},
    {"author": "c", "campus": "sur ", "tweets": ["Vivo en Bogotá", "Soy contadora"]},
    {"author": "d", "campus": "norte", "tweets": ["Buenos días a todos"]},
]
FIGURES = ("count", "answered", "abstained", "errors", "share")


def find(rows, **wanted):
    [row] = [row for row in rows if wanted.items() <= row.items()]
    return row


def test_authors_by_country(tamiz, save):
    run = tamiz("profile", save(AUTHORS), "--group-by", "country")
    assert [*dict.fromkeys(row["country"] for row in run.rows)] == ["MX", "CO", None]
    west = find(run.rows, country="MX", name="region", label="west")
    assert [west[name] for name in FIGURES] == [1, 2, 0, 0, 0.5]
    assert [west["low"], west["high"]] == pytest.approx(binomtest(1, 2).proportion_ci(), abs=1e-4)
    health = find(run.rows, country="MX", name="occupation", label="health")
    assert [health[name] for name in FIGURES] == [1, 1, 1, 0, 1.0]
    assert find(run.rows, country="MX", name="aggressiveness")["share"] == 0.25
    unknown = find(run.rows, country=None, name="occupation", label="health")
    assert [unknown[name] for name in (*FIGURES, "low")] == [0, 0, 1, 0, None, None]


def test_a_field_needs_no_keep_and_errors_are_counted_in_their_group(tamiz, save):
    broken = {"author": "e", "campus": "sur", "tweets": [None]}
    run = tamiz("profile", save([*AUTHORS, broken]), "--group-by", "Campus")
    row = find(run.rows, Campus="sur", name="country", label="MX")
    assert ([row[name] for name in FIGURES], run.exit_code) == ([2, 3, 0, 1, 0.6667], 3)


def test_a_kept_field_comes_before_the_answer_of_its_name(tamiz, save):
    name = save([author | {"country": "XX"} for author in AUTHORS])
    run = tamiz("profile", name, "--group-by", "country", "--keep", "country")
    assert find(run.rows, country="XX", name="country", label="MX")["count"] == 2


def test_an_unknown_group_is_refused(tamiz, save):
    run = tamiz("score", save(["texto,autor", "hola,ana"], "in.csv"), "--group-by", "pais")
    assert (run.exit_code, "No column is called 'pais'" in run.stderr) == (1, True)


@pytest.mark.parametrize("workers", ["1", "2"])
def test_tweets_by_two_groups_add_up_to_the_rows(tamiz, save, make_tweets, workers):
    name = save(make_tweets(200))
    rows = tamiz("score", name, "--keep", "author").rows
    summary = tamiz("score", name, "--group-by=author", "--group-by=language", "--workers", workers)
    own = [row for row in rows if (row["author"], row["language"]) == ("u1", "es")]
    found = find(summary.rows, author="u1", language="es", name="aggressive")
    assert (found["count"], found["answered"]) == (
        sum(row["aggressive"]["flagged"] for row in own),
        len(own),
    )


def test_tables_hold_the_summary_and_run_no_formula(tamiz, save):
    name = save([{"text": "Eres un idiota", "label": "=1+1"}])
    for output in ("out.csv", "out.parquet"):
        tamiz("score", name, "--group-by", "label", "-o", output)
    with Path("out.csv").open(encoding="utf-8-sig") as file:
        assert find([*csv.DictReader(file)], name="aggressive", count="1")["input_label"] == "'=1+1"
    assert find(pq.read_table("out.parquet").to_pylist(), name="aggressive")["share"] == 1


def test_a_job_stopped_after_its_last_piece_writes_one_summary(
    tamiz, save, make_tweets, monkeypatch
):
    arguments = ("score", save(make_tweets(100)), "--group-by", "author", "-o")
    tamiz(*arguments, "whole.csv")

    def full_disk(self, tally):
        raise OSError

    with monkeypatch.context() as patch:
        patch.setattr(outputs._Draft, "finish", full_disk)
        assert tamiz(*arguments, "out.csv").exit_code == 1
    assert "Resumed: 100 rows" in tamiz(*arguments, "out.csv").stderr
    assert Path("out.csv").read_bytes() == Path("whole.csv").read_bytes()
