"""How long ``tamiz train`` takes, from start to exit, at a usual size and at ten times that."""

import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

import psutil
import workload

from tamiz import Scorer
from tamiz.training.shipped.corpora import read_rows

TWEETS, AUTHORS = 10_000, 200


@dataclass(frozen=True)
class Row:
    """The seconds include starting up, reading, every held-out split and saving."""

    data: str
    cpu_seconds: float
    wall_seconds: float
    peak_mb: float


def measure(corpora: Path) -> list[Row]:
    labelled = read_rows(corpora, "tweets/es/hateval.test")[:1000]
    records = ({"text": row["text"], "y": row["hateful"]} for row in labelled)
    rows = [_train("1,000 HatEval tweets, on the shipped model", records, "--name", "hateful")]
    for factor in (1, 10):
        tweets = _tweets(corpora, factor * TWEETS)
        rows.append(_train(f"{factor * TWEETS:,} tweets, 2 labels", tweets))
    for factor in (1, 10):
        authors = _authors(corpora, factor * AUTHORS)
        rows.append(_train(f"{factor * AUTHORS:,} authors of 100 tweets, 7 labels", authors))
    return rows


def _tweets(corpora: Path, count: int) -> Iterator[dict[str, Any]]:
    """No corpus is this large, so the shipped model labels the texts."""
    texts = workload.tweets(corpora, "es", count)
    flags = Scorer.load().score_tweets(texts, mode="fast").flagged["aggressive"].tolist()
    return ({"text": text, "y": flag} for text, flag in zip(texts, flags, strict=True))


def _authors(corpora: Path, count: int) -> Iterator[dict[str, Any]]:
    authors = sorted(read_rows(corpora, "authors/country/pan17.train"), key=lambda a: a["author"])
    return (author | {"y": author["country"]} for author in islice(authors, count))


def _train(title: str, records: Iterator[dict[str, Any]], *options: str) -> Row:
    with tempfile.TemporaryDirectory() as folder:
        data = Path(folder, "data.jsonl")
        data.write_text("".join(f"{json.dumps(record)}\n" for record in records), "utf-8")
        command = ["train", str(data), "--target", "y", "-q", "-o", f"{folder}/model", *options]
        start = time.perf_counter()
        process = subprocess.Popen(
            [sys.executable, "-m", "tamiz", *command], stdout=subprocess.DEVNULL
        )
        # Sampled, because a child's ``ru_maxrss`` starts from its parent's.
        watched, peak = psutil.Process(process.pid), 0
        while process.poll() is None:
            peak, cpu = max(peak, watched.memory_info().rss), watched.cpu_times()
            time.sleep(0.01)
        if process.returncode:
            raise RuntimeError(f"Training on {title} failed.")
    seconds = time.perf_counter() - start
    return Row(title, cpu.user + cpu.system, seconds, peak / 1e6)


def table(rows: list[Row]) -> str:
    lines = ["| Data | CPU, s | Wall, s | Peak memory, MB |", "|---|---:|---:|---:|"]
    lines += [
        f"| {row.data} | {row.cpu_seconds:.1f} | {row.wall_seconds:.1f} | {row.peak_mb:,.0f} |"
        for row in rows
    ]
    return "\n".join(lines)
