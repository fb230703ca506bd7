"""``make models``: build each configuration, and write its models and their cards."""

import tomllib
from importlib import import_module
from pathlib import Path

import click

from tamiz.models import bundle
from tamiz.training.shipped import Built

# Later models read the scores of earlier ones.
CONFIGURATIONS = ("language", "tweets", "spreader", "country", "region", "occupation")


def write(built: Built) -> Path:
    manifest = built.model.manifest
    folder = bundle.SHIPPED / manifest.key
    bundle.save(built.model, folder, with_inputs=False)
    data = "".join(
        f"| {entry['name']} | {entry.get('rows', '')} | {entry['credit']} | {entry['terms']} |\n"
        for entry in manifest.data
    )
    card = (
        f"# {manifest.name} ({manifest.language})\n\nVersion `{manifest.version}`.\n\n"
        f"{built.card.strip()}\n\n## Data\n\n"
        "Commercial users must check these terms, or train on their own data.\n\n"
        f"| Data | Rows | Credit | Terms |\n|---|---:|---|---|\n{data}"
    )
    for name, text in {"README.md": card, **built.files}.items():
        (folder / name).write_text(text, "utf-8")
    return folder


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
                click.echo(f"Wrote {write(built)}", err=True)


main()
