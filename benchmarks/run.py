"""Runs the benchmarks, and writes their tables into the docs.

    python benchmarks/run.py ../shared/corpora [PART...]

Leave the machine quiet while it runs. The HTTP part needs wrk.
"""

import re
from pathlib import Path

import adaptation
import click
import faults
import files
import http_speed
import policies
import python_speed
import training
import workers

DOCS = Path(__file__).parents[1] / "docs"
PARTS = ("python", "policies", "http", "workers", "faults", "files", "training", "adaptation")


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
        "http": lambda: http_speed.table(http_speed.measure(corpora, 5, mlserver)),
        "workers": lambda: workers.table(corpora, 5),
        "faults": lambda: faults.table(faults.measure()),
        "files": lambda: files.table(files.measure(corpora)),
        "training": lambda: training.table(training.measure(corpora)),
        "adaptation": lambda: adaptation.measure(corpora),
    }
    for part in parts or PARTS:
        table = measures[part]()
        click.echo(table)
        page = DOCS / ("training.md" if part == "adaptation" else "benchmarks.md")
        before, _, after = re.split(f"<!-- /?{part} -->", page.read_text("utf-8"))
        page.write_text(f"{before}<!-- {part} -->\n{table}\n<!-- /{part} -->{after}", "utf-8")


if __name__ == "__main__":
    main()
