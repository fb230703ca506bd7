"""Time and peak memory of file jobs, as whole commands with their start-up."""

import csv
import gzip
import importlib.util
import os
import shutil
import sys
import tempfile
import time
import zipfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import Any
from xml.sax.saxutils import escape

import orjson
import psutil
import workload

from tamiz.cpus import available_cpus
from tamiz.formats.parquet import json_lines_to_parquet

LARGE = 1_000_000
USUAL = 100_000
TWEETS_AN_AUTHOR = 200
FIRST_ID = 1_350_000_000_000_000_000
SPARK_JOB = Path(__file__).with_name("spark_job.py")

Tweets = Iterator[dict[str, Any]]


@dataclass(frozen=True)
class Row:
    """``peak_mb`` is the PSS of all the job's processes together."""

    job: str
    tweets: int
    seconds: float
    peak_mb: float

    @property
    def tweets_per_second(self) -> float:
        return self.tweets / self.seconds


def measure(corpora: Path) -> list[Row]:
    """Run JSON Lines and Spark at ``LARGE``, every format at ``USUAL``, and the accurate mode at a
    fifth of that. The first row is the stock pipeline's rate in memory.
    """
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        return [
            _stock(corpora),
            *_accurate_jobs(folder, list(_tweets(corpora, USUAL // 5))),
            *_usual_jobs(folder, list(_tweets(corpora, USUAL))),
            *_large_jobs(folder, _tweets(corpora, LARGE), LARGE),
        ]


def table(rows: Sequence[Row]) -> str:
    lines = [
        "| Job | Tweets | Seconds | Tweets/s | Against stock | Peak MB |",
        "|---|--:|--:|--:|--:|--:|",
    ]
    for row in rows:
        ratio = row.tweets_per_second / rows[0].tweets_per_second
        memory = f"{row.peak_mb:,.0f}" if row.peak_mb else ""
        lines.append(
            f"| {row.job} | {row.tweets:,} | {row.seconds:.1f} | {row.tweets_per_second:,.0f} "
            f"| {ratio:.1f}x | {memory} |"
        )
    return "\n".join(lines)


def _stock(corpora: Path) -> Row:
    pipeline, texts = workload.stock_pipeline(corpora), list(workload.tweets(corpora, "es", 10_000))
    started = time.perf_counter()
    pipeline.predict_proba(texts)
    return Row("stock pipeline, in memory", len(texts), time.perf_counter() - started, 0)


def _accurate_jobs(folder: Path, tweets: list[dict[str, Any]]) -> Iterator[Row]:
    source = _json_lines(folder, iter(tweets))
    for command in ("score", "profile"):
        job = f"{command}, accurate: JSON Lines"
        yield _tamiz(job, len(tweets), command, source, "out.jsonl", "--mode=accurate")


def _large_jobs(folder: Path, tweets: Tweets, count: int) -> Iterator[Row]:
    parquet = _parquet(folder, tweets)
    yield _tamiz("score: JSON Lines", count, "score", folder / "tweets.jsonl", "out.jsonl")
    if importlib.util.find_spec("pyspark") and shutil.which("java"):
        yield _tamiz("score: Parquet to Parquet", count, "score", parquet, "out.parquet")
        yield from _spark(count, parquet)


def _usual_jobs(folder: Path, tweets: list[dict[str, Any]]) -> Iterator[Row]:
    count = len(tweets)
    sources = {name: write(folder, iter(tweets)) for name, write in _INPUTS.items()}
    for name, source in sources.items():
        yield _tamiz(f"score: from {name}", count, "score", source, "out.jsonl")
    plain = _json_lines(folder, iter(tweets))
    yield _tamiz("score: to CSV", count, "score", plain, "out.csv")
    yield _tamiz("score: to Parquet", count, "score", plain, "out.parquet")
    yield _tamiz("profile: interleaved JSON Lines", count, "profile", plain, "out.jsonl")
    yield _tamiz("profile: PAN to PAN", count, "profile", sources["PAN"], "out", "--format=pan")
    alone = _json_lines(folder, ({**tweet, "author": tweet["id"]} for tweet in tweets[:10_000]))
    few = min(count, 10_000)
    yield _tamiz("profile: one tweet an author", few, "profile", alone, "out.jsonl")
    job = "profile, accurate: one tweet an author"
    yield _tamiz(job, few, "profile", alone, "out.jsonl", "--mode=accurate")


def _tamiz(job: str, count: int, command: str, source: Path, output: str, *options: str) -> Row:
    with tempfile.TemporaryDirectory() as folder:
        arguments = [
            command,
            source,
            "--quiet",
            "--mode=fast",
            "-o",
            Path(folder, output),
            *options,
        ]
        return _timed(job, count, [sys.executable, "-m", "tamiz", *arguments])


def _spark(count: int, source: Path) -> Iterator[Row]:
    programs = Path(sys.executable).parent
    settings = {
        "PATH": f"{programs}{os.pathsep}{os.environ['PATH']}",
        "PYSPARK_PYTHON": sys.executable,
        "SPARK_LOCAL_IP": "127.0.0.1",
    }
    options = ["--master", f"local[{available_cpus()}]", "--conf", "spark.ui.enabled=false"]
    command = [programs / "spark-submit", *options, SPARK_JOB, source, source.with_name("spark")]
    both = _timed("Spark, local: Parquet to Parquet", count, command, settings)
    second = float((source.with_name("spark") / "seconds").read_text())
    yield replace(both, seconds=both.seconds - second)
    yield replace(both, job="Spark, local: again, in the same session", seconds=second)
    job = "Spark, local: the first job, scoring nothing"
    yield _timed(job, count, [*command, "--idle"], settings)


def _timed(job: str, count: int, command: list[Any], env: dict[str, str] | None = None) -> Row:
    with tempfile.TemporaryFile() as log:
        started, peak = time.perf_counter(), 0
        process = psutil.Popen(command, env=os.environ | (env or {}), stdout=log, stderr=log)
        while process.poll() is None:
            with suppress(psutil.Error):
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(each.memory_full_info().pss for each in family))
            with suppress(psutil.TimeoutExpired):
                process.wait(0.1)
        seconds = time.perf_counter() - started
        if process.returncode:
            log.seek(0)
            raise RuntimeError(f"{job} failed: {log.read().decode()[-2000:]}")
    return Row(job, count, seconds, peak / 1e6)


def _tweets(corpora: Path, count: int) -> Tweets:
    """Authors take turns, which is the worst case for grouping them."""
    authors = max(1, count // TWEETS_AN_AUTHOR)
    for number, text in enumerate(workload.stream(corpora, "es", count)):
        yield {"id": str(FIRST_ID + number), "author": f"u{number % authors}", "text": text}


def _write_lines(path: Path, values: Iterable[Any]) -> Path:
    with path.open("wb") as file:
        file.writelines(orjson.dumps(value) + b"\n" for value in values)
    return path


def _json_lines(folder: Path, tweets: Tweets) -> Path:
    return _write_lines(folder / "tweets.jsonl", tweets)


def _gzipped(folder: Path, tweets: Tweets) -> Path:
    path = folder / "tweets.jsonl.gz"
    path.write_bytes(gzip.compress(_json_lines(folder, tweets).read_bytes(), compresslevel=1))
    return path


def _json_array(folder: Path, tweets: Tweets) -> Path:
    path = folder / "tweets.json"
    path.write_bytes(orjson.dumps(list(tweets)))
    return path


def _csv(folder: Path, tweets: Tweets) -> Path:
    path = folder / "tweets.csv"
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, ["id", "author", "text"])
        writer.writeheader()
        writer.writerows(tweets)
    return path


def _parquet(folder: Path, tweets: Tweets) -> Path:
    path = folder / "tweets.parquet"
    json_lines_to_parquet(
        _json_lines(folder, tweets), path, {"id": str, "author": str, "text": str}
    )
    return path


def _text(folder: Path, tweets: Tweets) -> Path:
    path = folder / "tweets.txt"
    path.write_text("\n".join(" ".join(tweet["text"].split()) for tweet in tweets), "utf-8")
    return path


def _v1(tweet: dict[str, Any]) -> dict[str, Any]:
    user = {"id_str": tweet["author"]}
    return {"id_str": tweet["id"], "full_text": escape(tweet["text"]), "user": user}


def _x_v1(folder: Path, tweets: Tweets) -> Path:
    return _write_lines(folder / "v1.jsonl", map(_v1, tweets))


def _x_v2(folder: Path, tweets: Tweets) -> Path:
    data = ({"id": t["id"], "text": escape(t["text"]), "author_id": t["author"]} for t in tweets)
    pages = iter(lambda: list(islice(data, 100)), [])
    return _write_lines(folder / "v2.jsonl", ({"data": page, "meta": {}} for page in pages))


def _archive(folder: Path, tweets: Tweets) -> Path:
    path = folder / "archive.zip"
    entries = orjson.dumps([{"tweet": _v1(tweet)} for tweet in tweets], option=orjson.OPT_INDENT_2)
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("data/tweets.js", b"window.YTD.tweets.part0 = " + entries)
    return path


def _pan(folder: Path, tweets: Tweets) -> Path:
    path = folder / "pan"
    path.mkdir()
    while timeline := list(islice(tweets, TWEETS_AN_AUTHOR)):
        # XML has no way to write most control characters.
        texts = ("".join(c for c in t["text"] if c >= " ") for t in timeline)
        documents = "".join(f"<document>{escape(text)}</document>\n" for text in texts)
        content = f'<author lang="es"><documents>\n{documents}</documents></author>'
        (path / f"{timeline[0]['id']}.xml").write_text(content, "utf-8")
    return path


_INPUTS: dict[str, Callable[[Path, Tweets], Path]] = {
    "gzipped JSON Lines": _gzipped,
    "a JSON array": _json_array,
    "CSV": _csv,
    "Parquet": _parquet,
    "plain text": _text,
    "X v1.1": _x_v1,
    "X v2 pages": _x_v2,
    "the X archive": _archive,
    "PAN": _pan,
}
