"""Saves, checks and loads model folders.

A folder holds ``manifest.json``, the files that it lists, and under ``inputs/`` any models whose
outputs it learned from. Loading a joblib file can run code: the hashes catch damage, not malice,
so load only folders that you trust.

A save takes effect in one rename, which makes ``.pending/`` a whole copy of the new model. While
that is there, it is the model that loads, and the files around it can be replaced one by one.
"""

import json
import shutil
import tempfile
import tomllib
from collections.abc import Container, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from tamiz.errors import ModelError
from tamiz.models import format1
from tamiz.models.folders import MANIFEST as MANIFEST
from tamiz.models.folders import PENDING, WEIGHTS, is_for_authors, read_file, sha256
from tamiz.models.folders import SHIPPED as SHIPPED
from tamiz.models.folders import manifest_path as manifest_path
from tamiz.models.loaders import LOADERS
from tamiz.models.manifest import FORMAT, Manifest
from tamiz.models.model import Model, by_key
from tamiz.settings import MODES
from tamiz.text import FEATURISER_VERSION

INPUTS = "inputs"


def save(
    model: Model,
    folder: str | Path,
    *,
    with_inputs: bool = True,
    documents: Mapping[str, str] | None = None,
) -> None:
    """Write a model, whole or not at all, to a folder that is new, empty or holds a model.

    Of what is there, only the earlier model's own files go. Without its inputs, a model loads only
    while they stand beside it. If its pipeline has been fitted again, it is written as
    ``model.refreshed()``. ``documents`` are texts to write with it, by their files' names.
    """
    model, folder = model.refreshed(), Path(folder)
    check_destination(folder)
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder, prefix=".saving-") as scratch:
        new = Path(scratch, "new")
        _write(model, new, with_inputs)
        for name, text in (documents or {}).items():
            (new / name).write_text(text, "utf-8", errors="replace")
        if (folder / PENDING).exists():
            _settle(folder, Path(scratch, "interrupted"))
        new.rename(folder / PENDING)
        _settle(folder, Path(scratch, "settled"))


def _settle(folder: Path, discarded: Path) -> None:
    """Put the pending model's files in place of the earlier one's. It can be stopped and redone."""
    pending = folder / PENDING
    _remove(folder, folder / INPUTS)
    for path in filter(Path.is_file, pending.rglob("*")):
        target = folder / path.relative_to(pending)
        target.parent.mkdir(parents=True, exist_ok=True)
        target.unlink(missing_ok=True)
        shutil.copyfile(path, target)
    pending.rename(discarded)


def _remove(folder: Path, inputs: Path) -> None:
    """Delete the files that a manifest lists, with those of its inputs, and no others."""
    with suppress(OSError, ValueError, KeyError, TypeError):
        described = json.loads((folder / MANIFEST).read_bytes())
        for source in (inputs / Path(key).name for key in described["inputs"]):
            if not (source.is_symlink() or inputs.is_symlink()):
                _remove(source, inputs)
            with suppress(OSError):
                source.rmdir()
                inputs.rmdir()
        for name in [*described["files"], MANIFEST]:
            (folder / Path(name).name).unlink(missing_ok=True)


def check_destination(folder: Path) -> None:
    """Refuse a place where saving would mix a model with other things."""
    if folder.is_file() or (not manifest_path(folder).exists() and any(folder.glob("[!.]*"))):
        raise ModelError(f"{folder} exists and is not a model's folder: choose a new or empty one.")


def _write(model: Model, folder: Path, with_inputs: bool) -> None:
    files, libraries = LOADERS[model.manifest.loader].write(model)
    folder.mkdir(parents=True)
    for name, content in files.items():
        (folder / name).write_bytes(content)
    # Inputs of inputs stand beside them, so that a shared encoder is written once.
    sources = {(m.manifest.key, m.manifest.version): m for m in _all_inputs(model) if with_inputs}
    for (key, _), source in sources.items():
        if (folder / INPUTS / key).exists():
            raise ModelError(f"{model.manifest.key} reads two versions of {key}.")
        _write(source, folder / INPUTS / key, with_inputs=False)
    hashes = {name: sha256(content) for name, content in files.items()}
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


def load_all(folder: str | Path, left_out: Container[Path] = ()) -> list[Model]:
    """Load a folder that is a model, or whose subfolders are."""
    folder = Path(folder)
    if not folder.is_dir():
        raise ModelError(f"The models folder {folder} does not exist.")
    found = [path for path in [folder, *sorted(folder.glob("[!.]*/"))] if _is_model(path)]
    if not found:
        raise ModelError(f"{folder} holds no model: there is no {MANIFEST} in it or its folders.")
    loaded: dict[Path, Model] = {}
    return [_load(path, loaded) for path in found if path not in left_out]


def load_shipped(authors: bool = True) -> list[Model]:
    """Load the shipped models: those that ``served.toml`` requires, in its order, then the rest."""
    left_out = [] if authors else [*filter(is_for_authors, SHIPPED.glob("[!.]*/"))]
    models = {model.manifest.key: model for model in load_all(SHIPPED, left_out)}
    required = tomllib.loads((SHIPPED / "served.toml").read_text("utf-8"))["models"]
    required = [key for key in required if SHIPPED / key not in left_out]
    if missing := [key for key in required if key not in models]:
        raise ModelError(f"Models are missing from {SHIPPED}: {', '.join(missing)}.")
    return [models[key] for key in dict.fromkeys([*required, *models])]


def _is_model(folder: Path) -> bool:
    return manifest_path(folder).exists() or (folder / WEIGHTS).exists()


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
    path = manifest_path(folder)
    described = json.loads(path.read_bytes())
    if described["format"] == 1:
        described = format1.upgrade(described)
    for what, known in (("format", FORMAT), ("featuriser", FEATURISER_VERSION)):
        if described[what] != known:
            raise ModelError(f"It has {what} {described[what]}, and this release reads {known}.")
    manifest = Manifest(**described)
    if manifest.loader not in LOADERS:
        raise ModelError(f"It needs the loader {manifest.loader!r}, which this release lacks.")
    files = {}
    for name, expected in manifest.files.items():
        files[name], digest = read_file(path.parent / name)
        if digest != expected:
            raise ModelError(f"{name} is corrupt: its SHA-256 is not the one in {MANIFEST}.")
    model = LOADERS[manifest.loader].read(manifest, files)
    has_copies = any((path.parent / INPUTS / key).is_dir() for key in manifest.inputs)
    home = path.parent / INPUTS if has_copies else folder.resolve().parent
    return replace(model, inputs=_inputs(home, manifest, loaded))


def _inputs(home: Path, manifest: Manifest, loaded: dict[Path, Model]) -> tuple[Model, ...]:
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
