"""Runs the benchmarks, and writes their tables into the docs.

    python benchmarks/run.py ../shared/corpora [PART...]

Leave the machine quiet while it runs. The HTTP part needs wrk.
"""

import re
import time
import traceback
from pathlib import Path

import adaptation
import click
import faults
import files
import http_speed
import longest_requests
import policies
import python_speed
import start
import training
import workers

DOCS = Path(__file__).parents[1] / "docs"
PARTS = (
    "python",
    "http",
    "files",
    "start",
    "requests",
    "faults",
    "policies",
    "workers",
    "training",
    "adaptation",
)
# The tables that are not in benchmarks.md.
PAGES = {"requests": "deploying.md", "adaptation": "training.md"}


@click.command(help=__doc__.splitlines()[0])
@click.argument("corpora", type=click.Path(exists=True, path_type=Path))
@click.argument("parts", nargs=-1, type=click.Choice(PARTS))
@click.option(
    "--mlserver",
    type=click.Path(exists=True, path_type=Path),
    help="An environment with MLServer: see http_speed.py. Without one, its rows are left out.",
)
def main(corpora, parts, mlserver):
    measures = {
        "python": lambda: python_speed.measure(corpora),
        "policies": lambda: policies.measure(corpora),
        "http": lambda: http_speed.table(http_speed.measure(corpora, 3, mlserver)),
        "workers": lambda: workers.table(corpora, 3),
        "faults": lambda: faults.table(faults.measure()),
        "files": lambda: files.table(files.measure(corpora)),
        "start": lambda: start.measure(corpora),
        "requests": lambda: longest_requests.measure(corpora),
        "training": lambda: training.table(training.measure(corpora)),
        "adaptation": lambda: adaptation.measure(corpora),
    }
    failed = []
    for part in parts or PARTS:
        started = time.perf_counter()
        try:
            table = measures[part]()
        except Exception:
            traceback.print_exc()
            failed.append(part)
            continue
        click.echo(f"{part}, in {time.perf_counter() - started:.0f} s:\n{table}\n")
        page = DOCS / PAGES.get(part, "benchmarks.md")
        before, _, after = re.split(f"<!-- /?{part} -->", page.read_text("utf-8"))
        page.write_text(f"{before}<!-- {part} -->\n{table}\n<!-- /{part} -->{after}", "utf-8")
    if failed:
        raise click.ClickException(
            f"These parts failed, and keep their tables: {', '.join(failed)}."
        )


if __name__ == "__main__":
    main()
