"""``tamiz train``: a model from labelled tweets or authors."""

import logging
from pathlib import Path

import click

from tamiz.cli.labelled import finish, labelled_options, output_option, target_option
from tamiz.formats.rows import ReadOptions
from tamiz.limits import MODEL_LANGUAGES

logger = logging.getLogger(__name__)


@click.command()
@click.argument("data", nargs=-1, required=True)
@target_option
@output_option
@click.option(
    "--recipe",
    metavar="NAME",
    help="What to fit, such as bow or ensemble:default,mxaa.  [default: Tamiz's own model]",
)
@click.option(
    "--name",
    metavar="NAME",
    help="The model's field in the results. A shipped model's name replaces that model.  "
    "[default: from the target]",
)
@click.option(
    "--from-scratch",
    is_flag=True,
    help="Learn from DATA alone.  [default: build on the shipped model of that name, if any]",
)
@click.option(
    "--unit",
    type=click.Choice(["tweet", "author"], case_sensitive=False),
    help="What a label describes.  [default: from the data]",
)
@click.option(
    "--language",
    type=click.Choice(MODEL_LANGUAGES, case_sensitive=False),
    help="Which texts the model will score.  [default: from the data]",
)
@click.option(
    "--folds",
    type=click.IntRange(0, 20),
    metavar="N",
    help="Splits for the held-out figures: 1 holds out a fifth, and 0 nothing.  "
    "[default: 5; 1 for the papers' recipes and for large data]",
)
@labelled_options
def train(
    data: tuple[str, ...],
    target: str,
    output: Path,
    recipe: str | None,
    name: str | None,
    from_scratch: bool,
    unit: str | None,
    language: str | None,
    folds: int | None,
    positive: tuple[str, ...],
    group: str | None,
    labels: str | None,
    reading: ReadOptions,
    seed: int,
) -> None:
    """Train a model that --models accepts.

    DATA are files or folders in any format that `tamiz score` reads, PAN folders with their
    truth.txt, or MEX-A3T's text and label files. A row with no label is skipped.
    """
    from tamiz.models.manifest import check_name
    from tamiz.training import adaptation, cards, fitting, plans, recipes, replacement
    from tamiz.training.tables import read_table

    cards.check_destination(output)
    if name not in (None, "location"):
        check_name(name, "tweet")
    recipe = recipe and recipe.strip().lower()
    if recipe == plans.ADAPTED and from_scratch:
        raise click.UsageError("--recipe adapted builds on a shipped model: drop --from-scratch.")
    if recipe and recipe != plans.ADAPTED:
        # Every other recipe takes authors, so this refuses only a wrong name or a missing extra.
        recipes.build(recipe, unit="author", language=language or "es", seed=seed)
    table = read_table(data, [target], group, reading, labels)
    manifest, examples = plans.plan(
        table, plans.Wishes(target, recipe, name, unit, language, positive, group, from_scratch)
    )
    cards.check_destination(output, manifest)
    rivals = replacement.replaced(manifest, cards.earlier_model(output))
    logger.info(
        f"Training {manifest.name} ({manifest.language}) with the {manifest.recipe} recipe "
        f"on {examples.describe()}"
    )
    fit = adaptation.train if manifest.recipe == plans.ADAPTED else fitting.train
    model, held_out = fit(manifest, examples, group=group, folds=folds, seed=seed)
    origin = f"Trained on the field {target!r} of {examples.describe()}, with seed {seed}."
    if model.manifest.figures:
        apart = f"value of {group!r} and no repeated text" if group else "repeated text"
        origin += f" The figures come from held-out splits, with no {apart} on both sides."
    # The comparison can take long, so the model is saved before it.
    finish(model, output, origin)
    if rivals and not held_out:
        logger.warning("With no held-out rows, it is not known whether the new model is better.")
    elif rivals and held_out:
        logger.info(f"\nThe model is saved. Comparing it with the {' and the '.join(rivals)} one")
        sections = list(replacement.compare(manifest, held_out, rivals, seed))
        body = "\n\n".join([cards.escaped(origin), *map(cards.as_markdown, sections)])
        cards.replace_card(model, output, body)
        for section in sections:
            click.echo(f"\n{section}")
