"""Saves, checks and loads model folders.

A folder holds ``manifest.json``, the files that it lists, and under ``inputs/`` any models whose
outputs it learned from. Loading a joblib file can run code: the hashes catch damage, not malice,
so load only folders that you trust.
"""

import hashlib
import json
import shutil
import tempfile
import tomllib
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from tamiz.errors import ModelError
from tamiz.models import format1
from tamiz.models.loaders import LOADERS, WEIGHTS
from tamiz.models.manifest import FORMAT, Manifest
from tamiz.models.model import Model, by_key
from tamiz.settings import MODES
from tamiz.text import FEATURISER_VERSION

_PACKAGE = Path(__file__).parents[1]
# The wheel carries the models inside the package; a checkout keeps them at its root.
SHIPPED = (
    _PACKAGE / "shipped" if (_PACKAGE / "shipped").is_dir() else _PACKAGE.parents[1] / "models"
)

MANIFEST, INPUTS = "manifest.json", "inputs"


def save(model: Model, folder: str | Path, *, with_inputs: bool = True) -> None:
    """Write a model, whole or not at all, to a folder that is new, empty or holds a model.

    Without its inputs, a model loads only while they stand beside it. If its pipeline has been
    fitted again, it is written as ``model.refreshed()``.
    """
    model, folder = model.refreshed(), Path(folder)
    check_destination(folder)
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder, prefix=".saving-") as scratch:
        _write(model, Path(scratch), with_inputs)
        shutil.rmtree(folder / INPUTS, ignore_errors=True)
        with suppress(OSError, ValueError, KeyError, TypeError):
            for name in json.loads((folder / MANIFEST).read_bytes())["files"]:
                if not (Path(scratch) / name).exists():
                    (folder / Path(name).name).unlink(missing_ok=True)
        for path in sorted(Path(scratch).iterdir(), key=lambda path: path.name == MANIFEST):
            path.replace(folder / path.name)


def check_destination(folder: Path) -> None:
    """Refuse a place where saving would mix a model with other things."""
    if folder.is_file() or (
        folder.is_dir() and not (folder / MANIFEST).exists() and any(folder.glob("[!.]*"))
    ):
        raise ModelError(f"{folder} exists and is not a model's folder: choose a new or empty one.")


def _write(model: Model, folder: Path, with_inputs: bool) -> None:
    files, libraries = LOADERS[model.manifest.loader].write(model)
    for name, content in files.items():
        (folder / name).write_bytes(content)
    # Inputs of inputs stand beside them, so that a shared encoder is written once.
    sources = {(m.manifest.key, m.manifest.version): m for m in _all_inputs(model) if with_inputs}
    for (key, _), source in sources.items():
        if (folder / INPUTS / key).exists():
            raise ModelError(f"{model.manifest.key} reads two versions of {key}.")
        save(source, folder / INPUTS / key, with_inputs=False)
    hashes = {name: _sha256(content) for name, content in files.items()}
    manifest = replace(model.manifest, files=hashes, libraries=libraries, format=FORMAT)
    text = json.dumps(manifest.to_dict(), indent=2, ensure_ascii=False, allow_nan=False)
    (folder / MANIFEST).write_text(f"{text}\n", "utf-8")


def _all_inputs(model: Model) -> Iterator[Model]:
    for source in model.inputs:
        yield source
        yield from _all_inputs(source)


def load(folder: str | Path) -> Model:
    """Check and load one model."""
    return _load(Path(folder), {})


def load_all(folder: str | Path) -> list[Model]:
    """Load a folder that is a model, or whose subfolders are."""
    folder = Path(folder)
    if not folder.is_dir():
        raise ModelError(f"The models folder {folder} does not exist.")
    found = [path for path in [folder, *sorted(folder.glob("[!.]*/"))] if _is_model(path)]
    if not found:
        raise ModelError(f"{folder} holds no model: there is no {MANIFEST} in it or its folders.")
    loaded: dict[Path, Model] = {}
    return [_load(path, loaded) for path in found]


def load_shipped() -> list[Model]:
    """Load the shipped models: those that ``served.toml`` requires, in its order, then the rest."""
    models = {model.manifest.key: model for model in load_all(SHIPPED)}
    required = tomllib.loads((SHIPPED / "served.toml").read_text("utf-8"))["models"]
    if missing := [key for key in required if key not in models]:
        raise ModelError(f"Models are missing from {SHIPPED}: {', '.join(missing)}.")
    return [models[key] for key in dict.fromkeys([*required, *models])]


def _is_model(folder: Path) -> bool:
    return (folder / MANIFEST).exists() or (folder / WEIGHTS).exists()


def _load(folder: Path, loaded: dict[Path, Model]) -> Model:
    if folder.resolve() not in loaded:
        try:
            loaded[folder.resolve()] = _read(folder, loaded)
        except ModelError as error:
            raise ModelError(f"Can't load the model in {folder}. {error}") from error
        except Exception as error:  # unpickling can raise anything
            cause = f"{type(error).__name__}: {error}"
            raise ModelError(f"Can't load the model in {folder}. {cause}") from error
    return loaded[folder.resolve()]


def _read(folder: Path, loaded: dict[Path, Model]) -> Model:
    described = json.loads((folder / MANIFEST).read_bytes())
    if described["format"] == 1:
        described = format1.upgrade(described)
    for what, known in (("format", FORMAT), ("featuriser", FEATURISER_VERSION)):
        if described[what] != known:
            raise ModelError(f"It has {what} {described[what]}, and this release reads {known}.")
    manifest = Manifest(**described)
    if manifest.loader not in LOADERS:
        raise ModelError(f"It needs the loader {manifest.loader!r}, which this release lacks.")
    files = {name: (folder / name).read_bytes() for name in manifest.files}
    for name, content in files.items():
        if _sha256(content) != manifest.files[name]:
            raise ModelError(f"{name} is corrupt: its SHA-256 is not the one in {MANIFEST}.")
    model = LOADERS[manifest.loader].read(manifest, files)
    return replace(model, inputs=_inputs(folder, manifest, loaded))


def _inputs(folder: Path, manifest: Manifest, loaded: dict[Path, Model]) -> tuple[Model, ...]:
    home = folder / INPUTS if (folder / INPUTS).is_dir() else folder.resolve().parent
    inputs = tuple(
        _with_version(_load(home / key, loaded), version)
        for key, version in manifest.inputs.items()
        if (home / key).is_dir()
    )
    if by_key(inputs) != manifest.inputs:
        raise ModelError(
            f"It learned from the scores of {manifest.inputs}, but {home} has {by_key(inputs)}."
        )
    return inputs


def _with_version(model: Model, version: str) -> Model:
    """Return a model in the mode that has that version, if any has."""
    forms = (model.in_mode(mode) for mode in MODES)
    return next((form for form in forms if form.manifest.version == version), model)


def _sha256(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
