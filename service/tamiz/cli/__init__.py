"""The ``tamiz`` command. Each subcommand is the function and the module of its name.

Each imports the heavy packages only when it runs.
"""

import os
from importlib import import_module
from typing import Any

import click

from tamiz.errors import TamizError

COMMANDS = ("serve", "score", "profile", "train", "calibrate", "evaluate")


class Commands(click.Group):
    """Imports only the subcommand that runs, and shows Tamiz's errors without a traceback."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = getattr(import_module(f"tamiz.cli.{cmd_name}"), cmd_name)
        return command

    def invoke(self, ctx: click.Context) -> Any:
        # BLAS and OpenMP ignore CPU quotas, and read these once, when NumPy is imported.
        for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"):
            os.environ.setdefault(variable, "1")
        try:
            return super().invoke(ctx)
        except TamizError as error:
            raise click.ClickException(str(error)) from error


@click.group("tamiz", cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="tamiz")
def main() -> None:
    """Score tweets for aggression and profile their authors."""
