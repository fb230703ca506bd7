"""What an account says of itself beside its tweets: its bio and its profile's location."""

from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any

from tamiz.formats import fields
from tamiz.formats.rows import Row
from tamiz.limits import MAX_TEXT_CHARS
from tamiz.results import PROFILE_FIELDS


def profile_of(rows: Iterable[Row], chosen: Mapping[str, str | None]) -> dict[str, str]:
    """Return the first bio and location that some rows hold.

    ``chosen`` may name the field of each, or be "" to leave it unread.
    """
    found: dict[str, str] = {}
    record = None
    for row in rows:
        if row.record is record:
            continue
        record = row.record
        for role, name in _usual_paths(tuple(record), tuple(chosen.items())):
            value = None if role in found else fields.find_value(record, name)
            # The tweet itself may be in a field called "description".
            if isinstance(value, str) and value.strip() and value != row.text:
                found[role] = value[:MAX_TEXT_CHARS]
        if len(found) == len(PROFILE_FIELDS):
            break
    return found


def with_profile(tweet: dict[str, Any], bio: Any, location: Any) -> dict[str, Any]:
    """Return a tweet with what its author's account says, where X keeps the two apart."""
    return {"user_description": bio, "user_location": location} | tweet


@lru_cache(maxsize=256)
def _usual_paths(
    names: tuple[str, ...], chosen: tuple[tuple[str, str | None], ...]
) -> list[tuple[str, str]]:
    """Return each role with the fields that may hold it, best first."""
    paths: list[tuple[str, str]] = []
    for role, in_x in zip(PROFILE_FIELDS, ("description", "location"), strict=True):
        if (name := dict(chosen).get(role)) is not None:
            paths += [(role, name)] if name else []
            continue
        users = fields.usual_names(names, "account")
        inner = [f"{user}.{name}" for user in users for name in (role, in_x)]
        paths += [(role, name) for name in (*inner, *fields.usual_names(names, role))]
    return paths
