"""Finds models' folders and reads their files.

It needs only the standard library, so a command can read ahead while it imports the rest.
"""

import hashlib
import json
import zlib
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path

_PACKAGE = Path(__file__).parents[1]
# The wheel carries the models inside the package; a checkout keeps them at its root.
SHIPPED = (
    _PACKAGE / "shipped" if (_PACKAGE / "shipped").is_dir() else _PACKAGE.parents[1] / "models"
)

MANIFEST, WEIGHTS, PENDING = "manifest.json", "model.joblib", ".pending"

_read_ahead: dict[Path, Future[tuple[bytes, str]]] = {}


def manifest_path(folder: Path) -> Path:
    """Return where a folder's manifest is, if it has one. The model's files are beside it."""
    return (folder / PENDING if (folder / PENDING).exists() else folder) / MANIFEST


def is_for_authors(folder: Path) -> bool:
    with suppress(OSError, ValueError, KeyError):
        return bool(json.loads(manifest_path(folder).read_bytes())["unit"] == "author")
    return False


def sha256(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def read_file(path: Path) -> tuple[bytes, str]:
    """Return a file's content and its SHA-256. Weights that were read ahead come decompressed."""
    future = _read_ahead.pop(path.resolve(), None)
    return future.result() if future else _read(path)


@contextmanager
def reading_shipped_ahead(authors: bool) -> Iterator[None]:
    """Have a thread read, hash and decompress the shipped models, none of which holds the GIL."""
    pool = ThreadPoolExecutor(1)
    try:
        for folder in sorted(SHIPPED.resolve().glob("[!.]*/")):
            if authors or not is_for_authors(folder):
                for path in [*folder.glob(WEIGHTS), *folder.glob("*.onnx")]:
                    _read_ahead[path] = pool.submit(_read, path, path.name == WEIGHTS)
        yield
    finally:
        _read_ahead.clear()
        pool.shutdown(cancel_futures=True)


def _read(path: Path, decompress: bool = False) -> tuple[bytes, str]:
    content = path.read_bytes()
    digest = sha256(content)
    if decompress:
        with suppress(zlib.error):  # The hash will show the damage.
            content = zlib.decompress(content)
    return content, digest
