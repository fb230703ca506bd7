"""The options that say how files are read, which every command but ``serve`` takes."""

import codecs
from collections.abc import Callable
from dataclasses import fields
from functools import wraps
from typing import Any

import click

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
    click.option("--records", metavar="PATH", help="Where the tweets are in nested JSON: a.b.c."),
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
    """Add the options, which arrive as ``reading: ReadOptions``."""
    return gathered_options("reading", ReadOptions, _READING)(command)


def gathered_options(name: str, kind: Any, options: list[Decorator]) -> Decorator:
    """Add options that fill the dataclass ``kind``, and pass it as the argument ``name``."""

    def decorate(command: Command) -> Command:
        @wraps(command)
        def gathering(**arguments: Any) -> None:
            chosen = {field.name: arguments.pop(field.name) for field in fields(kind)}
            command(**{name: kind(**chosen)}, **arguments)

        decorated: Command = gathering
        for option in reversed(options):
            decorated = option(decorated)
        return decorated

    return decorate
