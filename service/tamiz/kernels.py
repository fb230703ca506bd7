"""Compiles the hot loops with Numba, into a cache that travels with the package.

The wheel is built with that cache filled, so the first start doesn't wait for the compiler.
On another Python or processor it does, once: a read-only package has a cache elsewhere too.
Numba's own cache won't do: it refuses a read-only folder, it misses edits to the other files
whose functions a kernel calls, and after a failed write it can load another build's code.
"""

import hashlib
import inspect
import logging
import os
import pickle
import tempfile
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
from llvmlite import ir
from numba.core import caching, cgutils
from numba.core.runtime import rtsys
from numba.extending import intrinsic
from numba.misc.appdirs import user_cache_dir

F = TypeVar("F", bound=Callable[..., Any])

PACKAGE = Path(__file__).parent
CACHE = PACKAGE / "_compiled"
# What a folder that is out of reach raises, and a file that was cut short.
_UNUSABLE = (OSError, EOFError, pickle.UnpicklingError)

# Kernels count in signed 64 bits. Under Numba, ``int`` would keep an array's own narrow type.
widen: Callable[[Any], int] = cast(Any, np.int64)
# Numba tests each signed index, in case it counts from the end. In a hot loop that costs a fifth.
unsigned: Callable[[Any], int] = cast(Any, np.uint64)


def kernel(function: F) -> F:
    """Compile a function that Python calls, or that allocates arrays."""
    dispatcher = numba.njit(function, nogil=True, error_model="numpy")
    dispatcher._cache = _Cache(function)
    return cast(F, dispatcher)


def routine(function: F) -> F:
    """Compile a step of a kernel. It may not allocate, which spares it all reference counting."""
    options = {"_nrt": False, "no_cpython_wrapper": True, "no_cfunc_wrapper": True}
    return cast(F, numba.njit(function, error_model="numpy", **options))


def inlined(function: F) -> F:
    """Compile a routine so hot that passing it its arrays would cost more than running it."""
    compiled: Any = routine(function)
    compiled.targetoptions["forceinline"] = True
    return cast(F, compiled)


def _prefetch(context: Any, array: Any, index: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        items = context.make_array(array)(context, builder, arguments[0]).data
        address = builder.bitcast(builder.gep(items, [arguments[1]]), cgutils.voidptr_t)
        options = [cgutils.int32_t(each) for each in (0, 3, 1)]  # to read, to keep, as data
        kind = ir.FunctionType(ir.VoidType(), [address.type, *(each.type for each in options)])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [address, *options])

    return numba.void(array, index), emit


#: Start loading ``array.flat[index]`` into the processor's cache. Any index is safe.
prefetch: Callable[[Any, int], None] = intrinsic(_prefetch)


@cache
def _digest(*files: Path) -> bytes:
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).digest()


def _cache_folders() -> Iterator[Path]:
    """Yield the package's own cache, and then those for a user who can't write to it."""
    yield CACHE
    # These outlive an upgrade, which may change a constant that a kernel takes from any module.
    sources = _digest(*sorted(PACKAGE.rglob("*.py")))
    installation = hashlib.sha256(os.fsencode(PACKAGE) + sources).hexdigest()[:16]
    if chosen := os.environ.get("NUMBA_CACHE_DIR"):
        yield Path(chosen, installation).absolute()
    # For an account with no home, it is a path from the working folder.
    elif (usual := Path(user_cache_dir("tamiz"))).is_absolute():
        yield usual / installation
    with suppress(AttributeError, OSError):
        yield Path(tempfile.gettempdir(), f"tamiz-{os.getuid()}-{installation}")


def _is_trusted(folder: Path) -> bool:
    """Tell whether no other user can have put code in a folder. Even a home may be in /tmp."""
    if folder == CACHE or not hasattr(os, "getuid"):
        return True
    owners = {each.lstat().st_uid for each in (folder, *folder.parents)}
    return owners <= {0, os.getuid()} and not folder.stat().st_mode & 0o022


@cache
def _announce_compiling() -> None:
    logging.getLogger("tamiz").warning(
        "Compiling Tamiz's code for this Python and processor. That takes up to a minute, once."
    )


class _Locator(caching.InTreeCacheLocator):  # type: ignore[misc]
    def __init__(self, function: Any, file: str) -> None:
        super().__init__(function, file)
        imported = [
            Path(inspect.getfile(value.py_func))
            for value in function.__globals__.values()
            if isinstance(value, numba.core.dispatcher.Dispatcher)
        ]
        self._sources = sorted({Path(file), *imported, *PACKAGE.glob("text/*.py")})

    @classmethod
    def from_function(cls, function: Any, file: str) -> "_Locator":
        return cls(function, file)

    def get_cache_path(self) -> str:
        return str(CACHE)

    def ensure_cache_path(self) -> None:
        """``_Files`` makes the folder that it writes to."""

    def get_source_stamp(self) -> bytes:
        return _digest(*self._sources)


class _CacheImpl(caching.CompileResultCacheImpl):  # type: ignore[misc]
    _locator_classes = (_Locator,)


class _Files:
    """Keeps with each piece of code what it was compiled from and for, in any cache folder.

    Numba writes its index first and reuses the names of its data files, so a full disk or a race
    can leave an entry that points to the code of another source, signature or processor.
    """

    def __init__(self, name: str, source_stamp: bytes) -> None:
        self._name, self._stamp = name, source_stamp
        self._build = (numba.__version__, source_stamp)

    def save(self, key: Any, data: Any) -> None:
        for folder in _cache_folders():
            with suppress(*_UNUSABLE):
                folder.mkdir(0o777 if folder == CACHE else 0o700, parents=True, exist_ok=True)
                if _is_trusted(folder):
                    self._index(folder).save(key, ((self._build, key), data))
                    return

    def load(self, key: Any) -> Any:
        for folder in _cache_folders():
            with suppress(*_UNUSABLE):
                entry = _is_trusted(folder) and self._index(folder).load(key)
                if entry and entry[0] == (self._build, key):
                    return entry[1]
        _announce_compiling()
        return None

    def _index(self, folder: Path) -> Any:
        return caching.IndexDataCacheFile(str(folder), self._name, self._stamp)


class _Cache(caching.FunctionCache):  # type: ignore[misc]
    _impl_class = _CacheImpl

    def __init__(self, function: Any) -> None:
        super().__init__(function)
        self._cache_file = _Files(self._impl.filename_base, self._impl.locator.get_source_stamp())

    def load_overload(self, signature: Any, context: Any) -> Any:
        """Start Numba's runtime alone. Its compiler, which imports SciPy, takes 0.3 s more."""
        rtsys.initialize(context)
        return self._load_overload(signature, context)
