"""Follows docs/moderating.md: its commands as it gives them, and its review in a browser."""

import csv
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

playwright = pytest.importorskip("playwright.sync_api")
expect = playwright.expect

DOCS = Path(__file__).parents[2] / "docs"


def review(page, file):
    """Judge each verdict by the file's own answers."""
    with file.open(encoding="utf-8") as rows:
        truth = {row["comentario"]: row["aggressive"] == "Sí" for row in csv.DictReader(rows)}
    page.get_by_role("tab", name="Review queue").click()
    page.locator("[type=file]").set_input_files(file)
    page.locator("#filter").select_option("aggressive")
    for view, flagged in (("In the queue", True), ("Allowed", False)):
        page.locator("#view").select_option(label=view)
        for _ in range(int(page.locator("#page-range").inner_text().split()[-1])):
            text = page.locator("[aria-current=true] blockquote").text_content()
            page.keyboard.press("r" if truth[text] == flagged else "w")
    page.get_by_role("slider", name="Aggressive threshold").fill("0.5")
    for button in ("Download 80 labels", "Download policy"):
        with page.expect_download() as download:
            page.get_by_role("button", name=button).click()
        download.value.save_as(file.with_name(download.value.suggested_filename))
    lines = file.with_name("labels.jsonl").read_text("utf-8").splitlines()
    assert {row["text"]: row["aggressive"] for row in map(json.loads, lines)} == truth


@pytest.mark.skipif(not shutil.which("curl"), reason="the tutorial calls curl")
def test_the_tutorial_runs_from_comments_to_a_served_policy(
    page, server, start_server, tmp_path, monkeypatch
):
    blocks = re.findall(r"```sh\n(.*?)```", (DOCS / "moderating.md").read_text("utf-8"), re.DOTALL)
    split, *steps, serve, ask = blocks
    shutil.copy(DOCS / "examples" / "comentarios.csv", tmp_path)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    monkeypatch.setenv("no_proxy", "127.0.0.1")

    def run(commands):
        return subprocess.check_output(["sh", "-ec", commands], text=True)

    run(split)
    page.goto(server.url)
    review(page, tmp_path / "week1.csv")
    run("".join(steps))
    assert "<svg" in Path("report.html").read_text("utf-8")

    served = start_server(*shlex.split(serve)[2:], env={"TAMIZ_WORKERS": "1"})
    answer = json.loads(run(ask.replace("8080", str(served.port))))
    actions = [result["decision"]["action"] for result in answer["results"]]
    assert actions == ["review", "allow", "block"]
    assert (
        json.loads(Path("models/aggressive/manifest.json").read_bytes())["version"]
        in answer["models"]["aggressive"]
    )
