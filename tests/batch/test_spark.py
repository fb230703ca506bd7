"""One program on a real master and two workers, one of which is killed in the middle of a job."""

import importlib.util
import json
import os
import shutil
import socket
import sys
import time
from contextlib import ExitStack, suppress
from pathlib import Path

import psutil
import pytest
from click.testing import CliRunner

from tamiz import bundle
from tamiz.cli import main
from tamiz.errors import MissingExtraError
from tamiz.models.tweet.adapted import AdaptedPredictor
from tamiz.settings import MODES

PYSPARK = importlib.util.find_spec("pyspark")
QUICK_JAVA = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"
SETTINGS = {
    "spark.driver.host": "127.0.0.1",
    "spark.executor.memory": "512m",
    "spark.cores.max": 2,
    "spark.scheduler.minRegisteredResourcesRatio": 1,
    "spark.scheduler.maxRegisteredResourcesWaitingTime": "300s",
    "spark.shuffle.io.maxRetries": 0,
    "spark.sql.adaptive.enabled": "false",
    "spark.sql.shuffle.partitions": 3,
    "spark.sql.execution.arrow.maxRecordsPerBatch": 100,
    "spark.locality.wait": 0,
    "spark.ui.enabled": "false",
}


def kill_tree(process):
    with suppress(psutil.NoSuchProcess):
        for each in [process, *process.children(recursive=True)]:
            with suppress(psutil.NoSuchProcess):
                each.kill()
    process.wait()


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def run_on_cluster(folder):
    home = Path(PYSPARK.origin).parent
    environment = os.environ | {
        "SPARK_HOME": str(home),
        "SPARK_LOCAL_IP": "127.0.0.1",
        "SPARK_LOCAL_DIRS": str(folder / "scratch"),
        "SPARK_MASTER_OPTS": "-Dspark.master.rest.enabled=false",
        "PYSPARK_PYTHON": sys.executable,
        "JAVA_TOOL_OPTIONS": QUICK_JAVA,
    }
    port = free_port()
    url, loopback = f"spark://127.0.0.1:{port}", ["--host", "127.0.0.1", "--webui-port", "0"]
    with ExitStack() as stack:

        def start(name, program, *arguments):
            log = stack.enter_context((folder / f"{name}.log").open("w"))
            process = psutil.Popen(
                [home / "bin" / program, *arguments],
                cwd=folder,
                env=environment | {"TEST_WORKER": name},
                stdout=log,
                stderr=log,
            )
            stack.callback(kill_tree, process)
            return process

        def wait_until(condition, log):
            deadline = time.monotonic() + 500
            while not condition():
                assert time.monotonic() < deadline, (folder / log).read_text()[-3000:]
                time.sleep(0.1)

        package = "org.apache.spark.deploy"
        start("master", "spark-class", f"{package}.master.Master", *loopback, "--port", str(port))
        wait_until(lambda: "ALIVE" in (folder / "master.log").read_text(), "master.log")
        worker = ["spark-class", f"{package}.worker.Worker", *loopback, "--cores", "1", "-m", "1g"]
        workers = {name: start(name, *worker, "-d", folder / name, url) for name in "ab"}
        options = [part for key, value in SETTINGS.items() for part in ("-c", f"{key}={value}")]
        program = Path(__file__).with_name("spark_driver.py")
        driver = start("driver", "spark-submit", "--master", url, *options, program)

        victim = folder / "victim"
        wait_until(lambda: victim.is_symlink() or driver.poll() is not None, "driver.log")
        if victim.is_symlink():
            kill_tree(workers[victim.readlink().name])
        wait_until(lambda: driver.poll() is not None, "driver.log")
        assert driver.returncode == 0, (folder / "driver.log").read_text()[-5000:]


@pytest.fixture(scope="module")
def folder(tmp_path_factory, make_tweets):
    if not (PYSPARK and shutil.which("java")):
        pytest.skip("needs pyspark and Java")
    import pyarrow as pa
    import pyarrow.parquet as pq

    folder = tmp_path_factory.mktemp("spark")
    (folder / "tweets").mkdir()
    tweets = make_tweets(1200, authors=12)
    tweets[5]["text"] = None
    # Each file is a partition, and Spark reads the largest first.
    for number, part in enumerate([tweets[:700], tweets[700:]]):
        pq.write_table(pa.Table.from_pylist(part), folder / "tweets" / f"{number}.parquet")
    pq.write_table(pa.Table.from_pylist(tweets[6:30]), folder / "few.parquet")
    labels = Path(__file__).parents[2] / "docs" / "examples" / "comentarios.csv"
    options = ["--target", "aggressive", "-o", str(folder / "adapted")]
    trained = CliRunner().invoke(main, ["train", str(labels), *options])
    assert trained.exit_code == 0, trained.output
    run_on_cluster(folder)
    return folder


@pytest.fixture(scope="module")
def report(folder):
    return json.loads((folder / "report.json").read_text())


def comparable(value):
    """Spark's rows have nulls for what does not apply, and its errors have no file or line."""
    if isinstance(value, dict):
        kept = value.keys() - {"file", "line", "author", "text"}
        return {key: comparable(value[key]) for key in kept if value[key] is not None}
    return list(map(comparable, value)) if isinstance(value, list) else value


def by_id(rows):
    return sorted(comparable(rows), key=lambda row: row["id"])


def run_locally(*arguments):
    run = CliRunner().invoke(main, [*map(str, arguments), "--workers=1"])
    return [json.loads(line) for line in run.stdout.splitlines()]


@pytest.fixture(scope="module")
def local(folder):
    tweets = folder / "tweets"
    return by_id(run_locally("score", tweets) + run_locally("profile", tweets))


def test_results_equal_the_local_ones_though_a_worker_was_killed(folder, report, local):
    assert {"used-a", "used-b", "victim"} <= {path.name for path in folder.iterdir()}
    assert len(local) == 1212
    assert by_id(report["survived"]) == local


def test_the_example_gives_the_local_results(folder, local):
    import pyarrow.parquet as pq

    tables = [pq.read_table(folder / "example" / name) for name in ("tweets", "authors")]
    assert by_id([row for table in tables for row in table.to_pylist()]) == local


@pytest.mark.parametrize("mode", MODES)
def test_a_model_built_on_a_shipped_one_gives_the_local_results(folder, report, scorer, mode):
    assert isinstance(bundle.load(folder / "adapted").predictor, AdaptedPredictor)
    options = [folder / "few.parquet", "--models", folder / "adapted", "--mode", mode]
    explain = ["--explain"] if mode == "accurate" else []
    rows = run_locally("score", *options, *explain) + run_locally("profile", *options)
    assert len(rows) == 24 + 12
    assert by_id(report[mode]) == by_id(rows)
    assert rows[0]["models"]["aggressive"] != scorer.in_mode(mode).tweet_versions["aggressive"]


def test_input_columns_are_kept_whatever_they_are_called(report, scorer):
    good, bad = report["odd"]
    expected = scorer.score_tweets(["hola"], "en", explain=True)[0]
    assert (good["Texto"], good["input_language"], good["a.b"]) == ("hola", "en", 1)
    assert comparable({key: good[key] for key in expected}) == comparable(expected)
    assert (bad["aggressive"], bad["error"]["code"]) == (None, "invalid_text")


def test_a_policy_decides_though_only_the_driver_has_its_file(report):
    blocked = {"action": "block", "priority": 0.6, "reasons": ["block_words"]}
    assert report["decisions"] == [blocked, None]


def test_an_array_of_tweets_for_each_author(report):
    assert report["timelines"] == [[7, 2], [8, 0]]


def test_a_missing_text_column_is_refused_on_the_driver(report):
    assert "'language', 'a.b'. Choose one with text_field" in report["refusal"]


def test_the_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "pyspark.sql", None)
    monkeypatch.delitem(sys.modules, "tamiz.spark", raising=False)
    with pytest.raises(MissingExtraError, match=r'pip install "\.\[spark\]"'):
        importlib.import_module("tamiz.spark")
