"""Writes any model to its folder, with a card that says what it is and how well it does."""

import json
import re
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from tamiz.errors import ModelError
from tamiz.models import bundle
from tamiz.models.manifest import ARRAYS, PICKLE, Manifest
from tamiz.models.model import Model
from tamiz.settings import FAST
from tamiz.training.figures import TITLES
from tamiz.training.metrics import Figure
from tamiz.training.shipped import markdown
from tamiz.training.summary import Rows, Section

CARD = "README.md"

_FORMS = {
    ARRAYS: "The files hold weights and no text, and later releases of Tamiz will load them.",
    PICKLE: "The model is a pickle, which may hold words and texts of its data. It loads only "
    "under the library versions that its manifest names.",
}
_TERMS = "Commercial users must check these terms."
_NOT_FOR = """\
## What it is not for

A profile is an estimate from public words, and anyone can write anything. Don't use it to decide
on jobs, credit, housing, insurance or the like, to find a person, or to sanction anyone without
review. It is meant for describing groups of authors, and as a lead for a person who then reads
the evidence."""


def check_destination(folder: Path, manifest: Manifest | None = None) -> None:
    """Refuse a folder that can't be written, or whose content the model should not replace."""
    if folder.resolve().parent == bundle.SHIPPED.resolve() and (folder / bundle.MANIFEST).exists():
        raise ModelError(f"{folder} is a shipped model: write yours elsewhere, and use --models.")
    with _writing(folder):
        bundle.check_destination(folder)
        tempfile.TemporaryFile(dir=next(p for p in [folder, *folder.parents] if p.exists())).close()
    if manifest and (present := _occupant(folder)) not in (None, manifest.key):
        raise ModelError(
            f"{folder} holds the model {present}, and {manifest.key} would erase "
            "it. Give each model a folder of its own."
        )


def earlier_model(folder: Path) -> Model | None:
    """Return the model that a folder holds, if it has one that loads."""
    try:
        return bundle.load(folder)
    except ModelError:
        return None


def _occupant(folder: Path) -> str | None:
    if not (path := bundle.manifest_path(folder)).exists():
        return None
    try:
        return "{name}-{language}".format_map(json.loads(path.read_bytes()))
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise ModelError(f"{folder} has a {bundle.MANIFEST} that is no model's.") from error


@contextmanager
def _writing(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise ModelError(f"Can't write to {folder}: {error.strerror}.") from error


def publish(
    model: Model,
    folder: Path,
    body: str,
    files: Mapping[str, str] | None = None,
    *,
    with_inputs: bool = True,
) -> None:
    """Save a model, its card around some Markdown, and any ``files`` that the card links to."""
    documents = {CARD: card(model, body), **(files or {})}
    with _writing(folder):
        bundle.save(model, folder, with_inputs=with_inputs, documents=documents)


def replace_card(model: Model, folder: Path, body: str) -> None:
    """Give a saved model another card, whole or not at all."""
    with _writing(folder), tempfile.TemporaryDirectory(dir=folder, prefix=".saving-") as scratch:
        new = Path(scratch, CARD)
        new.write_text(card(model, body), "utf-8", errors="replace")
        new.replace(folder / CARD)


def card(model: Model, body: str) -> str:
    manifest = model.manifest
    fields = ("name", "rows", "credit", "terms")
    data = [[str(entry.get(name, "")) for name in fields] for entry in manifest.data]
    blocks = [
        f"# {manifest.name} ({manifest.language})",
        body.strip(),
        "## Properties",
        *_tables(manifest),
        _FORMS[manifest.loader],
        *(["## In the fast mode", *_tables(model.in_mode(FAST).manifest)] if manifest.fast else []),
        _NOT_FOR * (manifest.unit == "author"),
        "## Data",
        _TERMS * any("terms" in entry for entry in manifest.data),
        _table([[name.title() for name in fields], *data]),
    ]
    return "\n\n".join(filter(None, blocks)) + "\n"


def _tables(manifest: Manifest) -> list[str]:
    figures = [_table(figure_rows(manifest))] if is_measured(manifest) else []
    return [_table([["Property", "Value"], *facts(manifest)]), *figures]


def is_measured(manifest: Manifest) -> bool:
    """Tell whether a model's figures are those of ``train`` or ``calibrate``."""
    return bool(manifest.figures) and manifest.figures.keys() <= TITLES.keys()


def facts(manifest: Manifest) -> Rows:
    fitted = manifest.calibration or {}
    answer = f"{'a flag' if manifest.binary else 'a label'} for each {manifest.unit}"
    rows = [
        ["Version", manifest.version],
        ["Recipe", manifest.recipe],
        *([["Answer", answer]] if manifest.unit in ("tweet", "author") else []),
        ["Labels", ", ".join(manifest.labels) + " (positive)" * manifest.binary],
        ["Calibrated on", str(fitted.get("data", "nothing: the scores are not probabilities"))],
    ]
    if manifest.binary:
        rule = f" ({fitted['threshold']})" if "threshold" in fitted else ""
        rows += [["Base rate", str(fitted["base_rate"])]] if "base_rate" in fitted else []
        rows += [["Threshold", f"{manifest.threshold:g}{rule}"]]
    return rows


def figure_rows(manifest: Manifest) -> Rows:
    rows = [["Measure", "Value (95% interval)", "One answer for all", "Examples"]]
    for name, figure in manifest.figures.items():
        value = str(Figure(figure["value"], *figure["interval"]))
        baseline = f"{figure['baseline']:.3f}" if "baseline" in figure else ""
        rows.append([TITLES[name], value, baseline, f"{figure['n']:,}"])
    return rows


def as_markdown(section: Section) -> str:
    remarks = map(escaped, section.remarks)
    return "\n\n".join([f"## {section.title}", *map(_table, section.tables), *remarks])


def _table(rows: Rows) -> str:
    return markdown.table(rows[0], ([*map(escaped, row)] for row in rows[1:]))


def escaped(text: str) -> str:
    """Keep labels and file names from being read as Markdown."""
    return re.sub(r"[\\`*<>\[\]|&]|\b_|_\b", r"\\\g<0>", " ".join(text.split()))
