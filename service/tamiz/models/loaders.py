"""The loaders, each of which turns a model into files and back. A manifest names its loader."""

import io
import pickle
import sys
from collections.abc import Callable, Mapping
from importlib import metadata
from typing import Any, NamedTuple
from weakref import WeakValueDictionary

import joblib

from tamiz.errors import ModelError
from tamiz.models.arrays import from_arrays, to_arrays
from tamiz.models.folders import WEIGHTS
from tamiz.models.manifest import ARRAYS, PICKLE, Manifest
from tamiz.models.model import Model
from tamiz.models.pickled import PickledPredictor
from tamiz.models.predictor import Predictor
from tamiz.text import Lexicon

LEXICON = "lexicon.joblib"

Files = Mapping[str, bytes]

# The same files give the same object, so that models share one pass of a lexicon or an encoder.
_lexicons: WeakValueDictionary[str, Lexicon] = WeakValueDictionary()
_predictors: WeakValueDictionary[tuple[str, ...], Predictor] = WeakValueDictionary()


class Loader(NamedTuple):
    """``write`` gives the files, and the versions of the libraries that reading them needs."""

    read: Callable[[Manifest, Files], Model]
    write: Callable[[Model], tuple[Files, dict[str, str]]]


def _read_arrays(manifest: Manifest, files: Files) -> Model:
    classes = manifest.steps[-1].get("classes") if manifest.steps else None
    if classes and len(classes) != len(manifest.labels):
        raise ModelError("Its labels don't match its classifier's.")
    words, everything = manifest.files[LEXICON], tuple(manifest.files.values())
    lexicon = _lexicons[words] = _lexicons.get(words) or Lexicon(**_load(files[LEXICON]))
    predictor = _predictors.get(everything) or from_arrays(_load(files[WEIGHTS]), files)
    _predictors[everything] = predictor
    return Model(manifest, predictor, lexicon)


def _write_arrays(model: Model) -> tuple[Files, dict[str, str]]:
    further: dict[str, bytes] = {}
    state = to_arrays(model.predictor, further)
    lexicon = {"entries": model.lexicon.entries, "classes": model.lexicon.classes}
    return {WEIGHTS: _dump(state), LEXICON: _dump(lexicon), **further}, {}


def _read_pickle(manifest: Manifest, files: Files) -> Model:
    _check_libraries(manifest)
    return Model(manifest, PickledPredictor(_load(files[WEIGHTS])))


def _write_pickle(model: Model) -> tuple[Files, dict[str, str]]:
    return {WEIGHTS: _dump(model.pipeline)}, _libraries(model.pipeline)


LOADERS = {ARRAYS: Loader(_read_arrays, _write_arrays), PICKLE: Loader(_read_pickle, _write_pickle)}


def _load(content: bytes) -> Any:
    return joblib.load(io.BytesIO(content))


def _dump(value: Any) -> bytes:
    file = io.BytesIO()
    joblib.dump(value, file, compress=("zlib", 6), protocol=5)
    return file.getvalue()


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


def _check_libraries(manifest: Manifest) -> None:
    for name, written in manifest.libraries.items():
        installed = next((found.version for found in metadata.distributions(name=name)), None)
        if installed != written:
            raise ModelError(
                f"It was pickled under {name} {written}, and this installation has "
                f"{installed or 'none'}. Install that version, or train the model again."
            )
