"""``--models``, which ``serve``, ``score`` and ``profile`` lay over the settings."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import click

from tamiz.settings import Settings

models_option = click.option(
    "--models",
    type=click.Path(path_type=Path),
    multiple=True,
    allow_from_autoenv=False,
    metavar="DIR",
    help="Models to lay over the shipped ones and those of TAMIZ_MODELS. Repeatable.",
)


def settings_with(models: Sequence[Path]) -> Settings:
    settings = Settings.from_env()
    return replace(settings, models=(*settings.models, *models))
