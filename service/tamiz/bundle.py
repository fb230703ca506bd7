"""Saves, checks and loads model folders.

A folder holds ``manifest.json`` and ``model.joblib``; for our own recipes also ``lexicon.joblib``,
and under ``inputs/`` any models whose scores it learned from. Loading a joblib file can run code:
the hashes catch damage, not malice, so load only folders that you trust.
"""

import hashlib
import io
import json
import pickle
import shutil
import sys
import tempfile
from dataclasses import replace
from importlib import metadata
from pathlib import Path
from typing import Any
from weakref import WeakValueDictionary

import joblib

from tamiz.errors import ModelError
from tamiz.manifest import FORMAT, Manifest
from tamiz.model import Model, by_key, from_arrays, to_arrays
from tamiz.predictors.pickled import PickledPredictor
from tamiz.text import FEATURISER_VERSION, Lexicon

__all__ = ["SHIPPED", "Manifest", "Model", "load", "load_all", "save"]

_PACKAGE = Path(__file__).parent
# The wheel carries the models inside the package; a checkout keeps them at its root.
SHIPPED = _PACKAGE / "models" if (_PACKAGE / "models").is_dir() else _PACKAGE.parents[1] / "models"

MANIFEST, WEIGHTS, LEXICON, INPUTS = "manifest.json", "model.joblib", "lexicon.joblib", "inputs"

# Models with the same lexicon get the same object, and so share one pass over each text.
_lexicons: WeakValueDictionary[str, Lexicon] = WeakValueDictionary()


def save(model: Model, folder: str | Path, *, with_inputs: bool = True) -> None:
    """Write a model, whole or not at all, to a folder that is new, empty or holds a model.

    Without its inputs, a model loads only while they stand beside it.
    """
    folder = Path(folder)
    check_destination(folder)
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder, prefix=".saving-") as scratch:
        _write(model, Path(scratch), with_inputs)
        shutil.rmtree(folder / INPUTS, ignore_errors=True)
        (folder / LEXICON).unlink(missing_ok=True)
        for path in sorted(Path(scratch).iterdir(), key=lambda path: path.name == MANIFEST):
            path.replace(folder / path.name)


def check_destination(folder: Path) -> None:
    """Refuse a place where saving would mix a model with other things."""
    if folder.is_file() or (
        folder.is_dir() and not (folder / MANIFEST).exists() and any(folder.glob("[!.]*"))
    ):
        raise ModelError(f"{folder} exists and is not a model's folder: choose a new or empty one.")


def _write(model: Model, folder: Path, with_inputs: bool) -> None:
    if model.lexicon is None:
        contents: dict[str, Any] = {WEIGHTS: model.pipeline}
    else:
        lexicon = {"entries": model.lexicon.entries, "classes": model.lexicon.classes}
        contents = {WEIGHTS: to_arrays(model.predictor), LEXICON: lexicon}
    for name, content in contents.items():
        joblib.dump(content, folder / name, compress=("zlib", 6), protocol=5)
    for source in model.inputs if with_inputs else ():
        save(source, folder / INPUTS / source.manifest.key)
    manifest = replace(
        model.manifest,
        files={name: _sha256((folder / name).read_bytes()) for name in contents},
        libraries={} if model.lexicon else _libraries(model.pipeline),
    )
    text = json.dumps(manifest.to_dict(), indent=2, ensure_ascii=False, allow_nan=False)
    (folder / MANIFEST).write_text(f"{text}\n", "utf-8")


def _libraries(pipeline: Any) -> dict[str, str]:
    """Return the version of each third-party library whose classes a pickle would name."""
    packages = {"sklearn"}

    class Recorder(pickle.Pickler):
        def reducer_override(self, value: Any) -> Any:
            packages.add(type(value).__module__.partition(".")[0])
            return NotImplemented

    Recorder(io.BytesIO(), protocol=5).dump(pipeline)
    # Arrays keep their format from one release of NumPy and SciPy to the next.
    packages -= {"tamiz", "numpy", "scipy", *sys.stdlib_module_names}
    owners = metadata.packages_distributions()
    names = {name for package in packages for name in owners.get(package, ())}
    return {name: metadata.version(name) for name in sorted(names)}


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
    for what, known in (("format", FORMAT), ("featuriser", FEATURISER_VERSION)):
        if described[what] != known:
            raise ModelError(f"It has {what} {described[what]}, and this release reads {known}.")
    manifest = Manifest(**described)
    _check_libraries(manifest)
    content = joblib.load(_checked(folder, WEIGHTS, manifest))
    if not manifest.steps:
        return Model(manifest, PickledPredictor(content))
    if len(manifest.steps[-1]["classes"]) != len(manifest.labels):
        raise ModelError("Its labels don't match its classifier's.")
    file = _checked(folder, LEXICON, manifest)
    lexicon = _lexicons.get(manifest.files[LEXICON]) or Lexicon(**joblib.load(file))
    _lexicons[manifest.files[LEXICON]] = lexicon
    return Model(manifest, from_arrays(content), lexicon, _inputs(folder, manifest, loaded))


def _checked(folder: Path, name: str, manifest: Manifest) -> io.BytesIO:
    content = (folder / name).read_bytes()
    if _sha256(content) != manifest.files.get(name):
        raise ModelError(f"{name} is corrupt: its SHA-256 is not the one in {MANIFEST}.")
    return io.BytesIO(content)


def _check_libraries(manifest: Manifest) -> None:
    for name, written in manifest.libraries.items():
        installed = next((found.version for found in metadata.distributions(name=name)), None)
        if installed != written:
            raise ModelError(
                f"It was pickled under {name} {written}, and this installation has "
                f"{installed or 'none'}. Install that version, or train the model again."
            )


def _inputs(folder: Path, manifest: Manifest, loaded: dict[Path, Model]) -> tuple[Model, ...]:
    home = folder / INPUTS if (folder / INPUTS).is_dir() else folder.resolve().parent
    inputs = tuple(_load(home / key, loaded) for key in manifest.inputs if (home / key).is_dir())
    if by_key(inputs) != manifest.inputs:
        raise ModelError(
            f"It learned from the scores of {manifest.inputs}, but {home} has {by_key(inputs)}."
        )
    return inputs


def _sha256(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
