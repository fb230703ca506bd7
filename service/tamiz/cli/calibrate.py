"""``tamiz calibrate``: a model's scores and threshold, fitted to a user's own traffic."""

import logging
import math
from pathlib import Path

import click

from tamiz.cli.labelled import (
    data_option,
    finish,
    labelled_options,
    output_option,
    target_option,
)
from tamiz.cli.overlay import mode_option, settings_with
from tamiz.formats.rows import ReadOptions

logger = logging.getLogger(__name__)


def _rate(ctx: click.Context, param: click.Parameter, typed: str | None) -> float | None:
    if typed is None:
        return None
    number = typed.strip().replace(",", ".")
    try:
        rate = float(number.removesuffix("%")) / (100 if number.endswith("%") else 1)
    except ValueError:
        rate = math.nan
    if not 0 < rate < 1:
        raise click.BadParameter("give a share between 0 and 1, such as 0.02 or 2%.")
    return rate


@click.command()
@click.argument("model")
@data_option
@target_option
@output_option
@click.option(
    "--false-alarms",
    metavar="RATE",
    callback=_rate,
    help="The most that may be flagged of what is negative, such as 0.02 or 2%.  "
    "[default: the best F1 for tweets, even odds for authors]",
)
@mode_option
@labelled_options
def calibrate(
    model: str,
    data: tuple[str, ...],
    target: str,
    output: Path,
    false_alarms: float | None,
    mode: str | None,
    positive: tuple[str, ...],
    group: str | None,
    labels: str | None,
    reading: ReadOptions,
    seed: int,
) -> None:
    """Fit a model's scores and threshold to your own traffic.

    MODEL is a folder, or a shipped model's name such as aggressive or hateful-en. The data should
    be a random sample of your traffic that the model has not learned from.
    """
    from tamiz.training import candidates, cards, tuning
    from tamiz.training.examples import labelled_examples
    from tamiz.training.tables import read_table

    cards.check_destination(output)
    settings = settings_with((), mode)
    found = candidates.find(model, settings.mode)
    table = read_table(data, [target], group, reading, labels)
    candidate = candidates.choose(found, table, target)
    original, examples = tuning.in_main_language(
        candidate, labelled_examples(table, target, candidate.manifest.unit)
    )
    manifest = original.in_mode(settings.mode).manifest
    cards.check_destination(output, manifest)
    logger.info(f"Calibrating {manifest.name} ({manifest.language}) on {examples.describe()}")
    calibrated = tuning.calibrate(
        original,
        examples,
        false_alarms=false_alarms,
        positive=positive,
        group=group,
        mode=settings.mode,
        seed=seed,
    )
    if manifest.name in settings.thresholds:
        logger.warning(f"TAMIZ_THRESHOLDS names {manifest.name!r}, and overrides its threshold.")
    origin = (
        f"Version {manifest.version} of this model, calibrated on the field {target!r} of "
        f"{examples.describe()}. The figures are for those data."
    )
    finish(calibrated, output, origin, settings.mode)
