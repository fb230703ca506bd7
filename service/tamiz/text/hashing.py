"""Keys for words and phrases, and a table that finds a small value by its key.

Keys are signed 64-bit integers, but all arithmetic on them is unsigned: Numba lets the compiler
assume that signed numbers never overflow. Saved models depend on every constant here, and
pickled ones also on the layout of tables and filters.
"""

import numpy as np
from numpy.typing import NDArray

from tamiz.kernels import inlined, kernel, prefetch, unsigned, widen

EMPTY_KEY = 0x2545F4914F6CDD1D
VALUE_MASK = (1 << 24) - 1
_FILTER_BITS = 19
_ODD = np.uint64(0x5851F42D4C957F2D)
_GOLDEN = np.uint64(0x61C8864680B583EB)


@inlined
def extend(key: int, letter: int) -> int:
    """Return the key of a word that is one letter longer. Start from ``EMPTY_KEY``."""
    return widen(np.uint64(key ^ letter) * _ODD)


@inlined
def mix(first: int, second: int) -> int:
    """Return the key of an ordered pair of keys."""
    return widen((np.uint64(first ^ (first >> 29)) * _GOLDEN + np.uint64(second)) * _ODD)


@inlined
def slot(key: int, bits: int) -> int:
    """Return an index below ``2**bits``, from the key's best-mixed bits."""
    return widen(np.uint64(key) * _GOLDEN >> np.uint64(64 - bits))


@inlined
def _mixed(key: int) -> int:
    return widen(np.uint64(key) * _GOLDEN)


@inlined
def _first_place(table: NDArray[np.int64], key: int) -> int:
    return (key >> 40) & (len(table) - 1)


@inlined
def _find(table: NDArray[np.int64], key: int) -> int:
    """Return where a mixed key stands, or the free place where it would."""
    index, last = _first_place(table, key), len(table) - 1
    while table[unsigned(index)] != 0 and (table[unsigned(index)] ^ key) & ~VALUE_MASK != 0:
        index = (index + 1) & last
    return unsigned(index)


@inlined
def lookup(table: NDArray[np.int64], key: int) -> int:
    """Return the key's value, or 0 if it has none."""
    value: int = table[_find(table, _mixed(key))] & VALUE_MASK
    return value


@inlined
def prefetch_key(table: NDArray[np.int64], key: int) -> None:
    """Start loading what ``lookup`` will soon read."""
    prefetch(table, _first_place(table, _mixed(key)))


@kernel
def build_table(keys: NDArray[np.int64], values: NDArray[np.int64]) -> NDArray[np.int64]:
    """Return a table for ``lookup``. Values have 24 bits; those of equal keys are OR-ed."""
    size = 16
    while size < 2 * len(keys):
        size *= 2
    table = np.zeros(size, np.int64)
    for i in range(len(keys)):
        key = _mixed(keys[i])
        table[_find(table, key)] |= (key & ~VALUE_MASK) | values[i]
    return table


def build_filter(keys: NDArray[np.int64]) -> NDArray[np.uint8]:
    """Return a set for ``may_hold``, small enough to stay in the processor's cache."""
    bits = np.zeros(1 << _FILTER_BITS, bool)
    bits[slot.py_func(keys, _FILTER_BITS)] = True  # type: ignore[attr-defined]
    return np.packbits(bits, bitorder="little")


@inlined
def may_hold(keys: NDArray[np.uint8], key: int) -> bool:
    """Tell whether a filter holds a key. A yes is wrong once in some dozens of times."""
    bit = slot(key, _FILTER_BITS)
    return bool(keys[unsigned(bit >> 3)] >> (bit & 7) & 1)


@inlined
def lookup_among(table: NDArray[np.int64], keys: NDArray[np.uint8], key: int) -> int:
    """Do ``lookup`` if a filter may hold the key. That spares most absent keys a cache miss."""
    return lookup(table, key) if may_hold(keys, key) else 0
