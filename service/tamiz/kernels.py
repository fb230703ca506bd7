"""Compiles the hot loops with Numba, into a cache that travels with the package.

The wheel is built with that cache filled, so the first start doesn't wait for the compiler.
Numba's own cache won't do: it refuses a read-only folder, it misses edits to the other files
whose functions a kernel calls, and after a failed write it can load another build's code.
"""

import hashlib
import inspect
import pickle
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core import caching

F = TypeVar("F", bound=Callable[..., Any])

PACKAGE = Path(__file__).parent
CACHE = PACKAGE / "_compiled"

# Kernels count in signed 64 bits. Under Numba, ``int`` would keep an array's own narrow type.
widen: Callable[[Any], int] = cast(Any, np.int64)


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


@cache
def _digest(*files: Path) -> bytes:
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).digest()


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

    def get_source_stamp(self) -> bytes:
        return _digest(*self._sources)


class _CacheImpl(caching.CompileResultCacheImpl):  # type: ignore[misc]
    _locator_classes = (_Locator,)


class _Files(caching.IndexDataCacheFile):  # type: ignore[misc]
    """Keeps with each piece of code what it was compiled from and for.

    Numba writes its index first and reuses the names of its data files, so a full disk or a race
    can leave an entry that points to the code of another source, signature or processor.
    """

    def __init__(self, name: str, source_stamp: bytes) -> None:
        super().__init__(str(CACHE), name, source_stamp)
        self._build = (numba.__version__, source_stamp)

    def save(self, key: Any, data: Any) -> None:
        super().save(key, ((self._build, key), data))

    def load(self, key: Any) -> Any:
        with suppress(EOFError, pickle.UnpicklingError):  # a file cut short
            if (entry := super().load(key)) and entry[0] == (self._build, key):
                return entry[1]
        return None


class _Cache(caching.FunctionCache):  # type: ignore[misc]
    _impl_class = _CacheImpl

    def __init__(self, function: Any) -> None:
        super().__init__(function)
        self._cache_file = _Files(self._impl.filename_base, self._impl.locator.get_source_stamp())

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with suppress(OSError, EOFError, pickle.UnpicklingError):
            super().save_overload(signature, compiled)
