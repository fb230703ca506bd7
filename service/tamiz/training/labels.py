"""Labels as people type them: which spellings are one label, and which of two is the positive."""

import re
import tomllib
import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from importlib.resources import files

from tamiz.errors import InputError
from tamiz.formats.fields import list_names

_WORDS = tomllib.loads(files(__package__).joinpath("labels.toml").read_text("utf-8"))
_YES, _NO = frozenset(_WORDS["yes"]), frozenset(_WORDS["no"])
_ALIASES = {alias: label for label, each in _WORDS["aliases"].items() for alias in each}
_WHOLE_NUMBER = re.compile(r"\+?(-?)0*(\d+?)(?:[.,]0+)?")
# A few mistyped rows don't stop "1" and "Sí" from being one label.
_STRAYS = 0.1

NO_AND_YES = ("0", "1")


def key_of(label: str) -> str:
    """Reduce a label to what its spellings share: "Sí " gives "si", and "1.0" gives "1"."""
    letters = unicodedata.normalize("NFKD", label.strip().casefold())
    plain = "".join(letter for letter in letters if not unicodedata.combining(letter))
    if number := _WHOLE_NUMBER.fullmatch(plain):
        return number[1] + number[2]
    return re.sub(r"(?<=\w)[\s_-]+(?=\w)", " ", plain)


def unify(typed: Iterable[str | None]) -> dict[str | None, str]:
    """Map each spelling to its label: "0" or "1", or else the commonest. Blanks are left out."""
    counts = Counter(typed)
    keys = {label: key_of(label) for label, _ in counts.most_common() if label is not None}
    rows: Counter[str] = Counter()
    for label, key in keys.items():
        rows[key] += counts[label]
    blanks = {*_WORDS["blank"], *_WORDS["blank_among_classes"]}
    names = _as_yes_and_no(rows, blanks | {*_WORDS["blank_among_yes_and_no"]})
    if names:
        blanks.update(_WORDS["blank_among_yes_and_no"])
    elif len(rows.keys() - blanks) == 1:
        blanks = {*_WORDS["blank"]}
    return {
        label: names.setdefault(key, key if _WHOLE_NUMBER.fullmatch(key) else label.strip())
        for label, key in keys.items()
        if key not in blanks
    }


def _as_yes_and_no(rows: Counter[str], blanks: set[str]) -> dict[str, str]:
    """Map the keys that say yes or no to "1" and "0", unless they are labels among others."""
    # Beside 0, -1 is a third class.
    answers = rows.keys() & (_YES | _NO) - ({"-1"} if "0" in rows else set())
    names = {key: NO_AND_YES[key in _YES] for key in answers}
    others = sum(rows[key] for key in rows.keys() - answers - blanks)
    allowed = _STRAYS * sum(rows[key] for key in answers) if len({*names.values()}) == 2 else 0
    return names if others <= allowed else {}


def evident_positive(labels: Sequence[str], subjects: Iterable[str] = ()) -> str | None:
    """Return the positive one of two labels, if their words tell. ``subjects`` name the target."""
    named = {key_of(subject) for subject in subjects}
    first, second = map(key_of, labels)
    signs = [_signs(first, second, named), _signs(second, first, named)]
    return None if signs[0] == signs[1] else labels[signs.index(max(signs))]


def _signs(key: str, other: str, named: set[str]) -> list[bool]:
    """Return the signs that a label is the positive one, the most telling first."""
    denials = _WORDS["denials"]
    return [
        other.partition(" ")[0] in denials or any(other == denial + key for denial in denials),
        key in named,
        other == "0",
        key in _WORDS["harmful"] or (key in _YES and len(key) > 1),
        other in _WORDS["harmless"],
    ]


def chosen_positives(typed: Mapping[str | None, str], wanted: Iterable[str]) -> set[str]:
    """Return the labels that ``--positive`` names, given ``unify``'s map."""
    labels = sorted(set(typed.values()))
    known = {key_of(spelling or ""): label for spelling, label in typed.items()}
    if set(labels) <= set(NO_AND_YES):
        known |= {key: NO_AND_YES[key in _YES] for key in _YES | _NO}
    for label in wanted:
        if key_of(label) not in known:
            raise InputError(f"--positive is {label!r}, but the labels are: {list_names(labels)}.")
    return {known[key_of(label)] for label in wanted}


def match(labels: Iterable[str], known: Sequence[str]) -> dict[str, str]:
    """Map labels to those of a model that they spell or translate. Others are left out."""
    by_meaning = {_meaning(label): label for label in known}
    by_key = {key_of(label): label for label in known}
    found = {label: by_key.get(key_of(label), by_meaning.get(_meaning(label))) for label in labels}
    return {label: own for label, own in found.items() if own is not None}


def _meaning(label: str) -> str:
    key = key_of(label)
    if key in _YES | _NO and len(key) > 1:
        return NO_AND_YES[key in _YES]
    return key_of(_ALIASES.get(key, key))
