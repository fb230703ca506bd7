"""``tamiz evaluate``: the papers' measures for one model or several."""

import json
import os
from pathlib import Path

import click

from tamiz.cli.labelled import data_option, labelled_options
from tamiz.cli.overlay import mode_option, settings_with
from tamiz.errors import InputError
from tamiz.formats.rows import ReadOptions


@click.command()
@click.argument("models", metavar="MODEL...", nargs=-1, required=True)
@data_option
@click.option(
    "--target",
    "targets",
    required=True,
    multiple=True,
    metavar="FIELD",
    help="The field with the label. Repeat it for the mean over several, such as location and "
    "occupation.",
)
@click.option("--json", "as_json", is_flag=True, help="Print the figures as one JSON object.")
@click.option(
    "--report",
    type=click.Path(path_type=Path, dir_okay=False, writable=True, readable=False),
    metavar="FILE",
    help="Also write an HTML page, with plots and the worst errors.",
)
@mode_option
@labelled_options
def evaluate(
    models: tuple[str, ...],
    data: tuple[str, ...],
    targets: tuple[str, ...],
    as_json: bool,
    report: Path | None,
    mode: str | None,
    positive: tuple[str, ...],
    group: str | None,
    labels: str | None,
    reading: ReadOptions,
    seed: int,
) -> None:
    """Measure models on labelled data, as they would be served.

    A MODEL is a folder, or a shipped model's name such as aggressive, hateful-en or location.
    An abstention counts as a wrong answer.
    """
    from tamiz.training import candidates, evaluation, summary
    from tamiz.training.report import as_html
    from tamiz.training.tables import read_table

    if report:
        _check_report(report, [*data, *filter(None, [labels])])
    settings = settings_with((), mode)
    thresholds = settings.thresholds
    found = [candidates.find(model, settings.mode) for model in models]
    fields = list(dict.fromkeys(targets))
    table = read_table(data, fields, group, reading, labels)
    result = evaluation.evaluate(
        found, table, fields, positive=positive, group=group, thresholds=thresholds, seed=seed
    )
    click.echo(json.dumps(result.to_dict()) if as_json else summary.as_text(result))
    if report:
        try:
            report.parent.mkdir(parents=True, exist_ok=True)
            report.write_text(as_html(result), "utf-8", errors="replace")
        except OSError as error:
            raise InputError(f"Can't write {report}: {error.strerror}.") from error


def _check_report(report: Path, inputs: list[str]) -> None:
    # Data may also be found in a folder or beside another file, so only a page is ever replaced.
    if report.is_file() and report.stat().st_size:
        with report.open("rb") as file:
            is_page = file.read(14) == b"<!doctype html" or report.suffix in (".html", ".htm")
        if not is_page or any(Path(path).exists() and report.samefile(path) for path in inputs):
            raise InputError(f"The report would overwrite the data in {report}.")
    nearest = next(folder for folder in report.absolute().parents if folder.exists())
    if not (nearest.is_dir() and os.access(nearest, os.W_OK)) and not report.exists():
        raise InputError(f"Can't write {report}: {nearest} is no writable folder.")
