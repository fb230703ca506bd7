"""What ``train``, ``calibrate`` and ``evaluate`` share: options, progress and the closing words."""

import logging
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from tamiz.cli.options import Command, reading_options
from tamiz.settings import ACCURATE

if TYPE_CHECKING:
    from tamiz.models.model import Model

data_option = click.option(
    "--data",
    required=True,
    multiple=True,
    metavar="DATA",
    help="A labelled file or folder, or - for stdin. Repeatable.",
)
target_option = click.option(
    "--target", required=True, metavar="FIELD", help="The field with the label."
)
output_option = click.option(
    "-o",
    "--output",
    required=True,
    type=click.Path(path_type=Path, readable=False),
    metavar="DIR",
    help="The model's folder: a new one, or one with an earlier version of the model.",
)
_OPTIONS: list[Callable[[Command], Command]] = [
    click.option(
        "--positive",
        multiple=True,
        metavar="LABEL",
        help="A label to flag; all others are negative. Repeatable.  [default: from the labels]",
    ),
    click.option(
        "--group",
        metavar="FIELD",
        help="Rows that share this field, such as an author's, are split and resampled together.",
    ),
    click.option("--labels", metavar="FILE", help="A file with a label, or id:::label, a line."),
    reading_options,
    click.option(
        "--seed", type=click.IntRange(0, 2**32 - 1), default=0, metavar="N", help="[default: 0]"
    ),
    click.option("-q", "--quiet", is_flag=True, help="Show no progress."),
]


class _Echo(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        prefix = "Note: " if record.levelno >= logging.WARNING else ""
        click.echo(prefix + record.getMessage(), err=True)


def labelled_options(command: Command) -> Command:
    """Add the options for labelled data, and show the package's log on stderr as progress."""

    @wraps(command)
    def with_progress(quiet: bool, **arguments: Any) -> None:
        logger, handler = logging.getLogger("tamiz"), _Echo()
        level = logger.level
        logger.setLevel(logging.WARNING if quiet else logging.INFO)
        logger.addHandler(handler)
        try:
            command(**arguments)
        finally:
            logger.removeHandler(handler)
            logger.setLevel(level)

    decorated: Command = with_progress
    for option in reversed(_OPTIONS):
        decorated = option(decorated)
    return decorated


def finish(model: "Model", folder: Path, origin: str, mode: str = ACCURATE) -> None:
    """Save a model with its card, and say what it is in a mode."""
    from tamiz.training import cards
    from tamiz.training.summary import aligned

    cards.publish(model, folder, cards.escaped(origin))
    manifest = model.in_mode(mode).manifest
    click.echo(f"Wrote {manifest.name} ({manifest.language}) to {click.format_filename(folder)}\n")
    click.echo(aligned(cards.facts(manifest)))
    if manifest.figures:
        click.echo(f"\n{aligned(cards.figure_rows(manifest))}")
