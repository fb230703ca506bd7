"""``--models``, ``--mode`` and ``--policies``, which the commands lay over the settings."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import click

from tamiz.settings import MODES, Settings

models_option = click.option(
    "--models",
    type=click.Path(path_type=Path),
    multiple=True,
    allow_from_autoenv=False,
    metavar="DIR",
    help="Models to lay over the shipped ones and those of TAMIZ_MODELS. Repeatable.",
)
mode_option = click.option(
    "--mode",
    type=click.Choice(MODES, case_sensitive=False),
    allow_from_autoenv=False,
    help="fast skips the models' second stage.  [default: TAMIZ_MODE, else accurate]",
)
policies_option = click.option(
    "--policies",
    type=click.Path(path_type=Path),
    allow_from_autoenv=False,
    metavar="FILE",
    help="A TOML file with a policy for each community.  [default: TAMIZ_POLICIES]",
)


def settings_with(
    models: Sequence[Path], mode: str | None, policies: Path | None = None
) -> Settings:
    settings = Settings.from_env()
    return replace(
        settings,
        models=(*settings.models, *models),
        mode=mode or settings.mode,
        policies=policies or settings.policies,
    )
