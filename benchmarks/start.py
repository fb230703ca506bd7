"""Whole commands on little data, and their first run where no kernel is compiled yet.

The first runs use a copy of the package that can't keep its kernels, as a read-only one can't.
"""

import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import workload

from tamiz import kernels
from tamiz.models.bundle import SHIPPED
from tamiz.settings import MODES
from tamiz.training.shipped.markdown import table

RUNS = 5


def _run(arguments, env=None):
    """Return the seconds until a command's first line on standard error, and until its end."""
    command, started = [sys.executable, "-m", "tamiz", *arguments], time.perf_counter()
    options = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE, "text": True}
    # An installed package has its bytecode.
    env = os.environ | {"PYTHONDONTWRITEBYTECODE": ""} | (env or {})
    with subprocess.Popen(command, env=env, **options) as process:
        log = process.stderr.readline()
        spoke = time.perf_counter() - started
        log += process.stderr.read()
    if process.returncode:
        raise RuntimeError(f"tamiz {arguments[0]} failed: {log}")
    return spoke, time.perf_counter() - started


def _without_kernels(folder):
    package = folder / "site" / "tamiz"
    shutil.copytree(kernels.PACKAGE, package, ignore=shutil.ignore_patterns("_compiled"))
    if not (package / "shipped").exists():
        (package / "shipped").symlink_to(SHIPPED)
    (package / "_compiled").touch()
    return {"PYTHONPATH": str(package.parent), "NUMBA_CACHE_DIR": str(folder / "cache")}


def _rows(corpora, folder):
    ten, labelled = folder / "ten.jsonl", folder / "labelled.jsonl"
    # One text is an insult, so that the accurate mode has to load its encoder.
    texts = [*workload.tweets(corpora, "es", 9), "Eres un idiota"]
    ten.write_text("".join(f"{json.dumps({'text': text})}\n" for text in texts))
    rows = [*zip(*workload.training_set(corpora), strict=True)][:300]
    labelled.write_text("".join(f"{json.dumps({'text': text, 'y': y})}\n" for text, y in rows))
    for mode in MODES:
        seconds = statistics.median(_run(["score", ten, "--mode", mode])[1] for _ in range(RUNS))
        yield f"`tamiz score`, ten tweets, {mode}", f"{seconds:.2f}", "", ""
    env = _without_kernels(folder)
    commands = {
        "`tamiz score`, from a wheel built elsewhere": ["score", ten],
        "`tamiz train`, 300 tweets": ["train", labelled, "--target", "y", "-o", folder / "model"],
    }
    for name, arguments in commands.items():
        (spoke, first), (_, second) = _run(arguments, env), _run(arguments, env)
        yield name, f"{second:.2f}", f"{first:.0f}", f"{spoke:.1f}"


def measure(corpora):
    header = ("Command", "Seconds", "The first time, s", "Its first message, s")
    with tempfile.TemporaryDirectory() as folder:
        return table(header, [*_rows(corpora, Path(folder))])
