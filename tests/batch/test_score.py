import csv
import gzip
import io
import json
from pathlib import Path

import pyarrow.parquet as pq
import pytest
from click.testing import CliRunner

from tamiz.cli import main


@pytest.mark.parametrize("workers", ["1", "3"])
def test_rows_are_the_scorers_in_input_order(tamiz, save, scorer, make_tweets, workers):
    tweets = make_tweets(200)
    run = tamiz("score", save(tweets[:150], "a"), save(tweets[150:], "b"), "--workers", workers)
    expected = scorer.score_tweets([tweet["text"] for tweet in tweets]).to_dicts()
    assert run.rows == [
        {"id": tweet["id"], **result, "models": scorer.tweet_versions}
        for tweet, result in zip(tweets, expected, strict=True)
    ]
    assert run.exit_code == 0
    assert "Scored 200 tweets" in run.stderr


def test_hints_and_explanations_reach_the_scorer(tamiz, save, scorer):
    rows = [{"text": "idiota", "language": "es"}, {"text": "no"}]
    run = tamiz("score", save(rows), "--language=en", "--explain")
    expected = scorer.score_tweets(["idiota", "no"], ["es", "en"], explain=True).to_dicts()
    assert run.rows == [result | {"models": scorer.tweet_versions} for result in expected]


def test_stdin_may_be_gzipped(tamiz):
    run = tamiz("score", "--quiet", stdin=gzip.compress(b"id;texto\n007;hola\n"))
    assert ([row["id"] for row in run.rows], run.stderr) == (["007"], "")


def test_odd_ids_and_texts_come_back_as_written(tamiz, save):
    tweets = [{"id": 2**70, "text": "a"}, {"id": "0042", "text": "medio \ud83d"}]
    run = tamiz("score", save(tweets), "--keep", "text")
    assert [{"id": row["id"], "text": row["text"]} for row in run.rows] == tweets


def test_a_bad_row_is_an_error_in_its_place(tamiz, save):
    run = tamiz("score", save([{"text": "a"}, {"id": 2, "text": None}, "{", {"text": "b"}]), "-q")
    assert ["error" in row for row in run.rows] == [False, True, True, False]
    assert (run.rows[1]["id"], run.rows[1]["error"]) == (
        2,
        {"code": "invalid_text", "message": "The text is missing.", "file": "in.jsonl", "line": 2},
    )
    assert run.exit_code == 3
    assert "2 rows failed. The first: in.jsonl, line 2" in run.stderr


def test_a_job_that_scores_nothing_has_failed(tamiz, save):
    assert tamiz("score", save(["{"])).exit_code == 1
    assert tamiz("score", save([])).exit_code == 0


def test_a_later_ambiguous_file_stops_the_job_before_it_starts(tamiz, save, make_tweets):
    run = tamiz("score", save(make_tweets(50)), save(["a,b", "1,2"], "b.csv"))
    assert (run.exit_code, run.stdout) == (1, "")
    assert "b.csv" in run.stderr


def test_a_kept_field_never_replaces_a_result(tamiz, save):
    source = save([{"text": "hola", "aggressive": 1, "Quién": "eva"}])
    [row] = tamiz("score", source, "--keep=aggressive", "--author-field=quien").rows
    assert (row["input_aggressive"], row["quien"]) == (1, "eva")
    assert row["aggressive"]["flagged"] is False


def test_a_kept_field_that_is_missing_is_reported(tamiz, save):
    assert tamiz("score", save(["text", "a"], "a.csv"), "--keep=fecha").exit_code == 1
    assert "no field 'fecha'" in tamiz("score", save([{"text": "a"}]), "--keep=fecha").stderr


@pytest.mark.parametrize(("name", "delimiter"), [("out.csv", ","), ("OUT.TSV.GZ", "\t")])
def test_tables_hold_the_same_results(tamiz, save, make_tweets, name, delimiter):
    source = save([*make_tweets(40), "{"])
    tamiz("score", source, "-o", name)
    with (gzip.open if name.endswith("GZ") else open)(name, "rt", newline="") as file:
        *cells, failed = csv.DictReader(file, delimiter=delimiter)
    assert [
        (row["id"], float(row["vulgar_score"]), row["vulgar_flagged"], json.loads(row["models"]))
        for row in cells
    ] == [
        (row["id"], row["vulgar"]["score"], json.dumps(row["vulgar"]["flagged"]), row["models"])
        for row in tamiz("score", source).rows[:-1]
    ]
    assert (failed["vulgar_score"], failed["error_line"]) == ("", "41")


def test_no_cell_is_a_formula(tamiz, save):
    formulas = ["=1+1", "+52 55", "-2+3", "@eva hola", "\t=1", " =1", "\r=1", "＝1"]
    source = save([{"id": text, "text": text} for text in [*formulas, "-5", "a=b"]])
    output = tamiz("score", source, "--keep=text", "--format=csv").stdout_bytes.decode()
    rows = list(csv.DictReader(io.StringIO(output, newline="")))
    expected = [*(f"'{text}" for text in formulas), "-5", "a=b"]
    assert [row["text"] for row in rows] == [row["id"] for row in rows] == expected


def test_parquet_holds_the_same_results(tamiz, save, make_tweets):
    tweets = [
        tweet | {"id": 2**62 + number, "share": 0.1 * number, "mixed": [number, "a"][number % 2]}
        for number, tweet in enumerate(make_tweets(40))
    ]
    arguments = ["score", save([*tweets, "{"]), "--explain", "--keep=share", "--keep=mixed"]
    tamiz(*arguments, "-o", "out.parquet")
    *rows, failed = pq.read_table("out.parquet").to_pylist()
    for row, expected in zip(rows, tamiz(*arguments).rows[:-1], strict=True):
        assert (row["id"], row["share"]) == (expected["id"], expected["share"])
        assert (row["mixed"], row["models"]) == (str(expected["mixed"]), expected["models"])
        assert row["aggressive"] == {"reason": None} | expected["aggressive"]
    assert (failed["aggressive"], failed["error"]["line"]) == (None, 41)


def test_no_rows_still_make_a_parquet_file(tamiz, save):
    tamiz("score", save([]), "-o", "out.parquet")
    assert pq.read_table("out.parquet").num_rows == 0


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["-o", "in.jsonl"], "both an input and the output"),
        (["-o", "out.xlsx"], "writes no .xlsx"),
        (["-o", "."], "it is a folder"),
        (["-o", "nueva/"], "that is a folder"),
        (["-o", "nada/out.jsonl"], "No such file"),
        (["--format", "parquet"], "Name an output"),
        (["--encoding", "azteca"], "not an encoding"),
        (["--language", "english"], "give es or en"),
    ],
)
def test_a_mistaken_request_changes_nothing(tamiz, save, options, cause):
    run = tamiz("score", save([{"text": "a"}]), *options)
    assert run.exit_code in (1, 2)
    assert cause in run.stderr
    assert [(path.name, path.read_text()) for path in Path().iterdir()] == [
        ("in.jsonl", '{"text": "a"}\n')
    ]


@pytest.mark.parametrize("name", ["out.jsonl", "out.csv.gz", "out.parquet"])
@pytest.mark.parametrize(
    "command", [["score"], ["score", "--keep=text"], ["score", "--group-by=author"], ["profile"]]
)
def test_an_earlier_output_in_the_input_folder_is_replaced_unread(tamiz, save, command, name):
    save([{"text": "hola", "author": "ana"}])
    written = []
    for _ in range(2):
        assert tamiz(*command, ".", "-o", name).exit_code == 0
        written.append(Path(name).read_bytes())
    assert written[0] == written[1]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("febrero.csv", "id,text\n1,hola"),
        ("febrero.jsonl", '{"text": "hola", "models": 1}'),
        ("README.txt", "notas"),
        ("scores.jsonl", '{"language": "es", "aggressive": {}, "text": "hola", "models": {}}'),
    ],
)
def test_no_other_file_of_the_input_folder_is_replaced(tamiz, save, name, content):
    save([{"text": "a"}])
    run = tamiz("score", ".", "-o", save([content], name))
    assert (run.exit_code, Path(name).read_text()) == (1, f"{content}\n")
    assert "both an input and the output" in run.stderr


def test_records_that_are_no_posts_are_counted(tamiz, save):
    source = save(["id,author,text", "1,ana,hola", "Total,,"], "a.csv")
    for command in ("score", "profile"):
        run = tamiz(command, source)
        assert (run.exit_code, len(run.rows)) == (0, 1)
        assert "totals): 1." in run.stderr


def test_a_users_model_gets_its_columns(save, make_tweets):
    tweets = make_tweets(120)
    source = save([tweet | {"topic": tweet["text"][0].replace("e", "score")} for tweet in tweets])
    for arguments in (
        ["train", source, "--target=topic", "-o", "mine"],
        ["score", source, "--models=mine", "-o", "out.parquet"],
        ["score", source, "--models=mine", "-o", "out.jsonl"],
    ):
        run = CliRunner().invoke(main, arguments, catch_exceptions=False)
        assert run.exit_code == 0, run.stderr
    expected = [json.loads(line)["topic"] for line in Path("out.jsonl").read_text().splitlines()]
    typed = pq.read_table("out.parquet")["topic"].to_pylist()
    assert [row["label"] for row in typed] == [row["label"] for row in expected]
    assert [row["scores"] for row in typed if row["label"]] == [
        row["scores"] for row in expected if row["label"]
    ]
    assert any(row["label"] == "score" for row in typed)
