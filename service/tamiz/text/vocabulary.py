"""The lexicon: known words and phrases, each with its class."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from tamiz.kernels import inlined, kernel, widen
from tamiz.text import classes
from tamiz.text.characters import EMOJI, GLYPHS, code_points, fold, folded, in_word, kind_of
from tamiz.text.hashing import EMPTY_KEY, build_filter, build_table, extend, mix

FOLDER = Path(__file__).with_name("lexicon")
MAX_WORD = 24

# A value in the table is a class and these bits.
CLASS_MASK = 0xFF
KNOWN = 0x100
CONTINUES = 0x200
# A slip of the keys in a cue is not known, but has the cue's class this many bits up.
SLIP_SHIFT = 16
_SHORTEST_SWAPPED, _SHORTEST_CLIPPED = 5, 7


@dataclass(frozen=True, eq=False)
class Lexicon:
    """Folded entries, a line each and the likeliest reading of a mask first, with their classes.

    A model keeps the lexicon that it was trained with, so later edits don't change its scores.
    """

    entries: NDArray[np.uint8]
    classes: NDArray[np.uint8]

    @cached_property
    def spellings(self) -> list[str]:
        return self.entries.tobytes().decode().splitlines()

    @property
    def _points(self) -> NDArray[np.uint32]:
        return code_points(self.entries.tobytes().decode())

    @cached_property
    def table(self) -> NDArray[np.int64]:
        """The key of each word, phrase, start of a phrase and slip, for ``hashing.lookup``."""
        keys, values = _keys(self._points, self.classes)
        slips, slip_classes = _slips(self._points, self.classes)
        slips, firsts = np.unique(slips, return_index=True)
        return build_table(
            np.append(keys, slips), np.append(values, slip_classes[firsts] << SLIP_SHIFT)
        )

    @cached_property
    def classed(self) -> NDArray[np.uint8]:
        """The keys of the entries that have a class, for ``hashing.may_hold``."""
        keys, values = _keys(self._points, self.classes)
        return build_filter(keys[values & CLASS_MASK > classes.INNOCENT])

    @cached_property
    def known(self) -> NDArray[np.uint8]:
        """The keys of all the entries and of the starts of phrases, for ``hashing.may_hold``."""
        return build_filter(_keys(self._points, self.classes)[0])

    @cached_property
    def rude_words(self) -> NDArray[np.int32]:
        """The words that a mask may hide: rows of code points, in order of their first column.

        That column is ``shape(length, first letter)``.
        """
        rude = (self.classes >= classes.RUDE_FIRST) & (self.classes < classes.RUDE_END)
        spellings = (self.spellings[i] for i in np.flatnonzero(rude))
        words = np.array([w for w in spellings if w.isalpha() and len(w) <= MAX_WORD], "U24")
        letters = words.view(np.int32).reshape(-1, MAX_WORD)
        shapes = shape.py_func(np.strings.str_len(words), letters[:, 0])  # type: ignore[attr-defined]
        order = shapes.argsort(kind="stable")
        return np.ascontiguousarray(np.column_stack([shapes, letters])[order], np.int32)


@inlined
def shape(length: int, first_letter: int) -> int:
    return length << 20 | first_letter


@inlined
def is_rude(value: int) -> bool:
    return classes.RUDE_FIRST <= value & CLASS_MASK < classes.RUDE_END


@inlined
def is_hostile(value: int) -> bool:
    """Tell whether a class is rude, or hostile when it is aimed at someone."""
    return classes.RUDE_FIRST <= value & CLASS_MASK < classes.HOSTILE_END


@inlined
def is_cue(value: int) -> bool:
    """Tell whether a class may be hostile or names an identity."""
    return classes.RUDE_FIRST <= value & CLASS_MASK < classes.IDENTITY_END


@inlined
def class_of(value: int) -> int:
    return value & CLASS_MASK if value & KNOWN else value >> SLIP_SHIFT


@kernel
def _slips(
    points: NDArray[np.uint32], word_classes: NDArray[np.uint8]
) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """Return the key and class of each cue with two inner letters swapped, or one left out."""
    keys, values = np.empty(2 * len(points), np.int64), np.empty(2 * len(points), np.int64)
    count, entry, start, phrase = 0, 0, 0, False
    for end in range(len(points)):
        phrase |= points[end] == ord(" ")
        if points[end] != ord("\n"):
            continue
        if is_cue(word_classes[entry]) and not phrase and end - start >= _SHORTEST_SWAPPED:
            for at in range(start + 1, end - 1):
                swapped = clipped = EMPTY_KEY
                for i in range(start, end):
                    swapped = extend(swapped, widen(points[i + (i == at) - (i == at + 1)]))
                    clipped = clipped if i == at else extend(clipped, widen(points[i]))
                keys[count], keys[count + 1] = swapped, clipped
                values[count] = values[count + 1] = word_classes[entry]
                count += 1 + (end - start >= _SHORTEST_CLIPPED)
        entry, start, phrase = entry + 1, end + 1, False
    return keys[:count], values[:count]


@kernel
def _keys(
    points: NDArray[np.uint32], word_classes: NDArray[np.uint8]
) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    keys, values = np.empty(len(points), np.int64), np.empty(len(points), np.int64)
    count, entry, word, phrase = 0, 0, EMPTY_KEY, 0
    for point in points:
        if point > ord(" "):
            word = extend(word, widen(point))
            continue
        phrase = mix(phrase, word) if phrase else word
        keys[count], values[count] = phrase, CONTINUES
        word = EMPTY_KEY
        if point == ord("\n"):
            values[count] = KNOWN | word_classes[entry]
            entry, phrase = entry + 1, 0
        count += 1
    return keys[:count], values[:count]


@kernel
def _fold_lines(points: NDArray[np.uint32], table: NDArray[np.int32]) -> NDArray[np.uint32]:
    glyphs = np.empty(2 * len(points) + 2, np.int32)
    count = fold(points, 0, len(points), table, glyphs, np.empty_like(glyphs))
    letters = np.empty(count, np.uint32)
    for i in range(count):
        kept = in_word(glyphs[i]) or kind_of(glyphs[i]) == EMOJI or folded(glyphs[i]) == ord("\n")
        letters[i] = folded(glyphs[i]) if kept else ord(" ")
    return letters


def expand(entry: str) -> Iterator[str]:
    """Yield each spelling of an entry such as ``tont{o|a}{|s}``."""
    choice = re.search(r"\{([^{}]*)\}", entry)
    if not choice:
        yield entry
        return
    for option in choice[1].split("|"):
        yield from expand(entry[: choice.start()] + option + entry[choice.end() :])


def _read(file: Path) -> Iterator[tuple[str, int]]:
    word_class = classes.PLAIN
    for line in file.read_text("utf-8").splitlines():
        if line.startswith("["):
            word_class = classes.NAMES.index(line.strip("[] "))
        elif not line.startswith("#"):
            for entry in line.replace("'", "").split(","):
                yield from ((spelling, word_class) for spelling in expand(entry))


@cache
def builtin_lexicon() -> Lexicon:
    """Read the package's word lists. Where an entry stands twice, the first class holds."""
    names = ("es", "en", "emoji", "lookalike_words")
    listed = [pair for name in names for pair in _read(FOLDER / f"{name}.txt")]
    lines = code_points("".join(f"{spelling}\n" for spelling, _ in listed))
    spellings = _fold_lines(lines, GLYPHS).tobytes().decode("utf-32-le").splitlines()
    entries: dict[str, int] = {}
    for spelling, (_, word_class) in zip(spellings, listed, strict=True):
        entries.setdefault(" ".join(spelling.split()), word_class)
    entries.pop("", None)
    likeliest = {word.strip(): 0 for word, _ in _read(FOLDER / "masked.txt")}
    order = [*(word for word in likeliest if word in entries), *sorted(entries.keys() - likeliest)]
    return Lexicon(
        entries=np.frombuffer("".join(f"{entry}\n" for entry in order).encode(), np.uint8),
        classes=np.array([entries[entry] for entry in order], np.uint8),
    )
