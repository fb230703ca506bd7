"""Options that several commands share."""

import codecs
from collections.abc import Callable
from dataclasses import fields
from functools import wraps
from typing import Any

import click

from tamiz.formats.rows import INPUT_FORMATS, ReadOptions

Command = Callable[..., None]


def _known_encoding(ctx: click.Context, param: click.Parameter, name: str | None) -> str | None:
    try:
        "".encode(name or "utf-8")
        return name and codecs.lookup(name).name
    except LookupError:
        raise click.BadParameter("not an encoding; try cp1252, latin-1 or utf-16.") from None


_READING = [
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

    @wraps(command)
    def with_reading(**arguments: Any) -> None:
        chosen = {field.name: arguments.pop(field.name) for field in fields(ReadOptions)}
        command(reading=ReadOptions(**chosen), **arguments)

    return _with_options(with_reading, _READING)


def _with_options(command: Command, options: list[Callable[[Command], Command]]) -> Command:
    for option in reversed(options):
        command = option(command)
    return command
