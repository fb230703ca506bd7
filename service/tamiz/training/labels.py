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

NO_AND_YES = ("0", "1")


def key_of(label: str) -> str:
    """Reduce a label to what its spellings share: "Sí " gives "si", and "1.0" gives "1"."""
    letters = unicodedata.normalize("NFKD", label.strip().casefold())
    plain = "".join(letter for letter in letters if not unicodedata.combining(letter))
    if number := _WHOLE_NUMBER.fullmatch(plain):
        return number[1] + number[2]
    return re.sub(r"(?<=\w)[\s_-]+(?=\w)", " ", plain)


def unify(typed: Iterable[str | None]) -> dict[str | None, str]:
    """Map each spelling to its label, which is the commonest one. Blanks are left out."""
    counts = Counter(typed)
    keys = {label: key_of(label) for label, _ in counts.most_common() if label is not None}
    known = _without_blanks(set(keys.values()))
    if known <= _YES | _NO:
        return {label: NO_AND_YES[key in _YES] for label, key in keys.items() if key in known}
    spellings: dict[str, str] = {}
    return {
        label: spellings.setdefault(key, key if _WHOLE_NUMBER.fullmatch(key) else label.strip())
        for label, key in keys.items()
        if key in known
    }


def _without_blanks(keys: set[str]) -> set[str]:
    keys = keys - {*_WORDS["blank"]}
    classes = keys - {*_WORDS["blank_among_classes"]}
    answers = classes - {*_WORDS["blank_among_yes_and_no"]}
    if answers <= _YES | _NO:
        return answers if answers else classes
    return classes if len(classes) > 1 else keys


def evident_positive(labels: Sequence[str], subjects: Iterable[str] = ()) -> str | None:
    """Return the positive one of two labels, if their words tell. ``subjects`` name the target."""
    harmful = {*_YES, *_WORDS["harmful"]}
    named = {key_of(subject) for subject in subjects}
    first, second = map(key_of, labels)
    for says_positive in (
        lambda key, other: key in named,
        lambda key, other: other.partition(" ")[0] in _WORDS["denials"] or other == "0",
        lambda key, other: any(other == denial + key for denial in _WORDS["denials"]),
        lambda key, other: key in harmful and len(key) > 1,
        lambda key, other: other in _WORDS["harmless"],
    ):
        verdicts = [says_positive(first, second), says_positive(second, first)]  # type: ignore[no-untyped-call]
        if verdicts.count(True) == 1:
            return labels[verdicts.index(True)]
    return None


def chosen_positives(typed: Mapping[str | None, str], wanted: Iterable[str]) -> set[str]:
    """Return the labels that ``--positive`` names, given ``unify``'s map."""
    labels = sorted(set(typed.values()))
    known = {key_of(spelling or ""): label for spelling, label in typed.items()}
    if set(labels) <= set(NO_AND_YES):
        known = {key: NO_AND_YES[key in _YES] for key in _YES | _NO}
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
