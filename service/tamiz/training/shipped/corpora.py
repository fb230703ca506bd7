"""Reads the corpora that the shipped models learn from, and credits their makers."""

import gzip
import json
import tomllib
from pathlib import Path
from typing import Any

from tamiz.formats import ReadOptions
from tamiz.formats import read_rows as read_files
from tamiz.models import bundle


def read_rows(corpora: Path, name: str) -> list[dict[str, Any]]:
    """Read a file such as "tweets/es/hateval.train"."""
    with gzip.open(corpora / f"{name}.jsonl.gz", "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def read_pan21(corpora: Path, split: str, language: str) -> tuple[list[list[str]], list[int]]:
    """Return the timelines of PAN 2021's "train" or "test" authors, and their labels."""
    timelines: dict[str | None, list[str]] = {}
    labels = {}
    for row in read_files([corpora / "authors/pan21" / split / language], ReadOptions()):
        timelines.setdefault(row.timeline, []).append(row.text)
        labels[row.timeline] = int(row.field("label"))
    return list(timelines.values()), list(labels.values())


def credit(name: str, rows: int) -> dict[str, Any]:
    """Return a manifest's entry for a corpus in models/corpora.toml."""
    known = tomllib.loads((bundle.SHIPPED / "corpora.toml").read_text("utf-8"))
    return {"name": name, "rows": rows, **known[name]}
