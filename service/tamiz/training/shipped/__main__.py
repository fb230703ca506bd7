"""``make models``: build each configuration, and write its models and their cards."""

import tomllib
from importlib import import_module
from pathlib import Path

import click

from tamiz.models import bundle
from tamiz.training import cards

# Later models read the scores of earlier ones.
CONFIGURATIONS = ("language", "tweets", "spreader", "country", "region", "occupation", "severity")


@click.command()
@click.argument("names", nargs=-1, type=click.Choice(CONFIGURATIONS))
@click.option("--corpora", required=True, type=click.Path(exists=True, path_type=Path))
def main(names: tuple[str, ...], corpora: Path) -> None:
    """Rebuild the shipped models, or those of the named configurations."""
    for name in CONFIGURATIONS:
        if name in (names or CONFIGURATIONS):
            click.echo(f"Building {name}...", err=True)
            config = tomllib.loads((bundle.SHIPPED / f"{name}.toml").read_text("utf-8"))
            for built in import_module(f"{__package__}.{name}").build(config, corpora):
                folder = bundle.SHIPPED / built.model.manifest.key
                cards.publish(built.model, folder, built.card, built.files, with_inputs=False)
                click.echo(f"Wrote {folder}", err=True)


if __name__ == "__main__":
    main()
