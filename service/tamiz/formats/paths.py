"""Paths into nested JSON: following the user's, and suggesting one where the text wasn't found."""

import re
import shlex
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

from tamiz.formats import fields
from tamiz.formats.rows import Problem, Records

#: The step that takes every value of an object.
EVERY = "*"
NO_RECORDS = Problem(
    "missing_records", "Nothing is at the path that --records names. Leave it out for a suggestion."
)

_DEEPEST = 12
_MOST_ITEMS = 20
_MOST_FIELDS = 200
_PLAIN_NAME = re.compile(r"[\w$@:-]{1,40}")
_TEXT_WORDS = re.compile(r"text|body|content|message|mensaje|comment|comentario|caption|title")
_AUTHOR_WORDS = re.compile(r"author|autor|^from|user|usuario|sender|owner|account")

Path = tuple[str, ...]


def steps_of(path: str) -> Path:
    """Read ``a.b``, which may also be written as jq or JSONPath do: ``.a[].b``, ``$.a[*].b``."""
    return tuple(step for step in re.split(r"\.|\[\*?\]", path) if step not in ("", "$"))


def is_step(name: str, step: str) -> bool:
    return step == EVERY or bool(fields.text_candidates([name], step))


@dataclass(frozen=True)
class AtPath:
    """The records at a path in each value, with each list's items in its place."""

    values: Records
    steps: Path

    def __iter__(self) -> Iterator[tuple[int, Any]]:
        for line, value in self.values:
            found = [value] if isinstance(value, Problem) else list(_ends(value, self.steps))
            for end in found or [NO_RECORDS]:
                yield from ((line, item) for item in (end if isinstance(end, list) else [end]))


def _ends(value: Any, steps: Path) -> Iterator[Any]:
    if not steps or value == []:
        yield value
        return
    for item in value if isinstance(value, list) else [value]:
        for name, member in item.items() if isinstance(item, dict) else ():
            if is_step(name, steps[0]):
                yield from _ends(member, steps[1:])


def suggestion(values: Iterable[Any], steps: Path) -> str | None:
    """Return the options that would read the likeliest text among the records at ``steps``."""
    words: Counter[tuple[Path, Path]] = Counter()
    for value in values:
        for records, field, string in _strings(value, steps, ()):
            words[records, field] += 0 if "://" in string[:9] else min(string.count(" "), 20)
    if not words:
        return None

    def likelihood(place: tuple[Path, Path]) -> tuple[bool, bool, int]:
        name = fields.fold((place[0] + place[1])[-1])
        is_named = bool(_TEXT_WORDS.search(name)) and not name.endswith("id")
        return is_named and words[place] > 0, is_named, words[place]

    records, text = best = max(words, key=likelihood)
    if not any(likelihood(best)) or not records + text[1:]:
        return None
    author = _author([field for where, field in words if where == records and field != text])
    options = {"--records": records, "--text-field": text, "--author-field": author}
    return " ".join(f"{key} {shlex.quote('.'.join(path))}" for key, path in options.items() if path)


def _author(candidates: Sequence[Path]) -> Path:
    """Prefer an id to a name, which several people may share."""
    found = {
        path: folded
        for path in candidates
        for folded in [[fields.fold(name) for name in path[-2:]]]
        if any(map(_AUTHOR_WORDS.search, folded)) and not folded[-1].endswith("url")
    }
    return max(found, key=lambda path: any(n.endswith("id") for n in found[path]), default=())


def _strings(value: Any, records: Path, field: Path) -> Iterator[tuple[Path, Path, str]]:
    """Yield each string with the path of the innermost list of records, and its path in those."""
    if isinstance(value, str) and records + field:
        yield records, field, value
    elif len(records + field) > _DEEPEST:
        return
    elif isinstance(value, list):
        for item in value[:_MOST_ITEMS]:
            yield from () if isinstance(item, list) else _strings(item, records + field, ())
    elif isinstance(value, dict) and _is_keyed_by_id(value):
        for item in islice(value.values(), _MOST_ITEMS):
            yield from _strings(item, (*records, *field, EVERY), ())
    elif isinstance(value, dict):
        for name, member in islice(value.items(), _MOST_FIELDS):
            # Telegram's text_entities repeats the text. A name that is not plain may be a tweet.
            if _PLAIN_NAME.fullmatch(name) and not name.endswith("entities"):
                yield from _strings(member, records, (*field, name))


def _is_keyed_by_id(value: dict[str, Any]) -> bool:
    return all(any(map(str.isdigit, name)) for name in islice(value, _MOST_ITEMS))
