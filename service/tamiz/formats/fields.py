"""Field names: the usual ones, and how any name matches whatever its spelling."""

import tomllib
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from importlib.resources import files
from typing import Any

_LONGEST_NAME = 40
_MOST_NAMES_SHOWN = 40


@lru_cache(maxsize=4096)
def fold(name: str) -> str:
    """Reduce a name to its letters and digits, without case or accents."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", name).casefold()))


_NAMES = tomllib.loads(files(__package__).joinpath("fields.toml").read_text("utf-8"))
TEXT_GROUPS = [frozenset(map(fold, group)) for group in _NAMES.pop("text")]
ABSENT = frozenset(_NAMES.pop("absent"))
USUAL = {role: tuple(map(fold, names)) for role, names in _NAMES.items()}
_ALL_USUAL = frozenset().union(*TEXT_GROUPS, USUAL["id"], USUAL["author"], USUAL["language"])


def is_usual(name: str) -> bool:
    return len(name) <= _LONGEST_NAME and fold(name) in _ALL_USUAL


def names_a_list(name: str) -> bool:
    return fold(name) in USUAL["tweets"]


def text_candidates(names: Sequence[str], chosen: str | None) -> list[str]:
    """Return the names that could be the text's. All is well when there is just one."""
    if chosen is not None:
        return _matches(names, chosen)
    short = [name for name in names if len(name) <= _LONGEST_NAME]
    for group in TEXT_GROUPS:
        if found := [name for name in short if fold(name) in group]:
            return found
    return []


def usual_names(names: Iterable[str], role: str) -> list[str]:
    """Return those of ``names`` that are usual for a role, best first."""
    by_fold = {fold(name): name for name in reversed(list(names))}
    return [by_fold[usual] for usual in USUAL[role] if usual in by_fold]


def find_value(record: Mapping[str, Any], name: str) -> Any:
    """Return a field by its name, in any letter case, or by a path such as ``user.name``."""
    if name in record:
        return record[name]
    if found := _matches(list(record), name):
        return record[found[0]]
    parent, dot, rest = name.partition(".")
    inner = find_value(record, parent) if dot else None
    return find_value(inner, rest) if isinstance(inner, dict) else None


def has_field(names: Sequence[str], name: str) -> bool:
    return bool(_matches(names, name) or _matches(names, name.partition(".")[0]))


def list_names(names: Iterable[str]) -> str:
    """List names for a message. In a table with no header they are tweets, so hide long ones."""
    shown = [
        repr(name) if len(name) <= _LONGEST_NAME and name.count(" ") < 4 else "(a long text)"
        for name in names
    ]
    more = ", ..." if len(shown) > _MOST_NAMES_SHOWN else ""
    return ", ".join(shown[:_MOST_NAMES_SHOWN]) + more or "none"


def _matches(names: Sequence[str], wanted: str) -> list[str]:
    if exact := [name for name in names if name == wanted]:
        return exact
    key = fold(wanted)
    longest = len(wanted) + _LONGEST_NAME
    return [name for name in names if key and len(name) <= longest and fold(name) == key]
