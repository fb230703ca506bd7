"""Runs the tutorial's commands as docs/training.md gives them, but on a free port."""

import json
import os
import re
import shlex
import shutil
import signal
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest

PAGE = Path(__file__).parents[2] / "docs" / "training.md"


@contextmanager
def serving(command, **options):
    with subprocess.Popen(
        [*shlex.split(command), "--port", "0", "--workers", "1"],
        stderr=subprocess.PIPE,
        text=True,
        **options,
    ) as server:
        try:
            lines = (re.search(r"Listening at: http://([\d.:]+)", line) for line in server.stderr)
            yield next(filter(None, lines))[1]
        finally:
            server.send_signal(signal.SIGINT)
            server.communicate(timeout=60)


@pytest.mark.skipif(not shutil.which("curl"), reason="the tutorial calls curl")
def test_the_tutorial_runs_from_a_csv_to_a_served_flag(city, tmp_path):
    *steps, serve, ask = re.findall(r"```sh\n(.*?)```", PAGE.read_text("utf-8"), re.DOTALL)
    shutil.copy(city, tmp_path)
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    options = {"cwd": tmp_path, "env": os.environ | {"PATH": path, "no_proxy": "127.0.0.1"}}
    subprocess.run(["sh", "-ec", "".join(steps)], check=True, **options)
    with serving(serve, **options) as address:
        ask = ask.replace("127.0.0.1:8080", address)
        answer = json.loads(subprocess.check_output(["sh", "-ec", ask], timeout=120, **options))
    manifest = json.loads((tmp_path / "models/queja/manifest.json").read_bytes())
    assert answer["queja"]["flagged"] is True
    assert answer["models"]["queja"] == manifest["version"]
    assert (tmp_path / "first/README.md").exists()
    assert "<svg" in (tmp_path / "report.html").read_text("utf-8")
