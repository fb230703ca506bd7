"""The command line that ``score`` and ``profile`` share."""

import os
import re
from pathlib import Path

import click

from tamiz.cli.file_job import FileJob
from tamiz.cli.options import Decorator, gathered_options, reading_options
from tamiz.cli.overlay import mode_option, models_option


def _known_language(ctx: click.Context, param: click.Parameter, tag: str | None) -> str | None:
    """The scorer passes over a hint that it doesn't know, which would hide a mistake here."""
    if tag and not re.match(r"e[sn](?:[-_]|$)", tag, re.I):
        raise click.BadParameter("give es or en, or a tag such as es-MX.")
    return tag


def _output_path(ctx: click.Context, param: click.Parameter, name: str | None) -> Path | None:
    """A ``Path`` forgets its last slash, and would make a file of a folder's name."""
    if name and name.endswith(("/", os.sep)) and ctx.params["output_format"] != "pan":
        raise click.BadParameter(f"that is a folder. Name a file in it, such as {name}out.csv.")
    return None if name is None else Path(name)


def job_options(*formats: str) -> Decorator:
    """Add what ``score`` and ``profile`` share: :class:`FileJob`'s fields, as ``job``."""
    options: list[Decorator] = [
        click.argument("inputs", metavar="INPUT...", nargs=-1),
        click.option(
            "-o",
            "--output",
            type=click.Path(readable=False),
            callback=_output_path,
            help="Where to write. A stopped job resumes when it is run again.  [default: stdout]",
        ),
        click.option(
            "--format",
            "output_format",
            type=click.Choice(formats, case_sensitive=False),
            is_eager=True,
            help="The output's format.  [default: from its name, else jsonl]",
        ),
        click.option(
            "--keep", metavar="FIELD", multiple=True, help="Copy a field to the output. Repeatable."
        ),
        click.option(
            "--group-by",
            metavar="NAME",
            multiple=True,
            help="Write counts and shares for each value of a field, or of an answer such as "
            "country, in place of the rows. Repeatable.",
        ),
        reading_options,
        click.option(
            "--language",
            metavar="TAG",
            callback=_known_language,
            help="A hint for rows with none: es or en.",
        ),
        models_option,
        mode_option,
        click.option(
            "--workers",
            type=click.IntRange(min=1),
            metavar="N",
            help="How many processes score.  [default: one for each CPU]",
        ),
        click.option("-q", "--quiet", is_flag=True, help="Report only failures."),
    ]
    return gathered_options("job", FileJob, options)
