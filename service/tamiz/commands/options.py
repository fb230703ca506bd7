"""Options that several commands share."""

import codecs
from collections.abc import Callable
from dataclasses import fields
from functools import wraps
from pathlib import Path
from typing import Any

import click

from tamiz.commands.file_job import FileJob
from tamiz.formats.rows import INPUT_FORMATS, ReadOptions

Command = Callable[..., None]
Decorator = Callable[[Command], Command]


def _known_encoding(ctx: click.Context, param: click.Parameter, name: str | None) -> str | None:
    try:
        "".encode(name or "utf-8")
        return name and codecs.lookup(name).name
    except LookupError:
        raise click.BadParameter("not an encoding; try cp1252, latin-1 or utf-16.") from None


_READING: list[Decorator] = [
    click.option("--text-field", metavar="FIELD", help="The field with the text."),
    click.option("--id-field", metavar="FIELD", help="The field with the tweet's id."),
    click.option("--author-field", metavar="FIELD", help="The field with the tweet's author."),
    click.option("--language-field", metavar="FIELD", help="The field with a language hint."),
    click.option("--author", metavar="NAME", help="Take all the tweets as this one author's."),
    click.option(
        "--encoding",
        metavar="NAME",
        callback=_known_encoding,
        help="The files' encoding, such as cp1252.  [default: utf-8]",
    ),
    click.option(
        "--input-format",
        type=click.Choice(INPUT_FORMATS, case_sensitive=False),
        help="The files' format, where it is not found from their content.",
    ),
    click.option("--no-header", is_flag=True, help="Tables have no header: columns are 1, 2, ..."),
]


def reading_options(command: Command) -> Command:
    """Add the options that say how files are read. They arrive as ``reading: ReadOptions``."""
    return _with_options(_gathering(command, "reading", ReadOptions), _READING)


def job_options(*formats: str) -> Decorator:
    """Add what ``score`` and ``profile`` share: :class:`FileJob`'s fields, as ``job``."""
    options: list[Decorator] = [
        click.argument("inputs", metavar="INPUT...", nargs=-1),
        click.option(
            "-o",
            "--output",
            type=click.Path(path_type=Path, readable=False),
            help="Where to write. A stopped job resumes when it is run again.  [default: stdout]",
        ),
        click.option(
            "--format",
            "output_format",
            type=click.Choice(formats, case_sensitive=False),
            help="The output's format.  [default: from its name, else jsonl]",
        ),
        click.option(
            "--keep", metavar="FIELD", multiple=True, help="Copy a field to the output. Repeatable."
        ),
        reading_options,
        click.option("--language", metavar="TAG", help="A hint for rows with none: es or en."),
        click.option(
            "--models",
            type=click.Path(path_type=Path),
            multiple=True,
            metavar="DIR",
            help="Models to lay over the shipped ones and those of TAMIZ_MODELS. Repeatable.",
        ),
        click.option(
            "--workers",
            type=click.IntRange(min=1),
            metavar="N",
            help="How many processes score.  [default: one for each CPU]",
        ),
        click.option("-q", "--quiet", is_flag=True, help="Report only failures."),
    ]

    def decorate(command: Command) -> Command:
        return _with_options(_gathering(command, "job", FileJob), options)

    return decorate


def _gathering(command: Command, name: str, kind: Any) -> Command:
    """Pass the arguments that are a dataclass's fields as one argument."""

    @wraps(command)
    def gathered(**arguments: Any) -> None:
        chosen = {field.name: arguments.pop(field.name) for field in fields(kind)}
        command(**{name: kind(**chosen)}, **arguments)

    return gathered


def _with_options(command: Command, options: list[Decorator]) -> Command:
    for option in reversed(options):
        command = option(command)
    return command
