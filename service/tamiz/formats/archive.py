"""What the X archive keeps beside ``tweets.js``: whose it is, and long posts' whole text."""

import html
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from tamiz.formats.accounts import with_profile
from tamiz.formats.fields import find_value
from tamiz.formats.rows import Records

_COMPARED_CHARS = 20

#: The texts of long posts, by the second in which they were posted.
Notes = Mapping[int, list[str]]


def account_of(accounts: Iterator[Any]) -> str | None:
    """Return the id in ``account.js``: the one that the API gives as ``author_id``."""
    for entry in accounts:
        if isinstance(entry, dict):
            found = find_value(entry, "account.accountId") or find_value(entry, "account.username")
            return str(found) if found else None
    return None


def description_of(profiles: Iterator[Any]) -> dict[str, Any] | None:
    """Return the object in ``profile.js`` that has the account's ``bio`` and ``location``."""
    found = (find_value(each, "profile.description") for each in profiles if isinstance(each, dict))
    return next((each for each in found if isinstance(each, dict)), None)


@dataclass(frozen=True)
class WithProfile:
    """Archive tweets, each with its account's bio and location."""

    records: Records
    description: Mapping[str, Any]

    def __iter__(self) -> Iterator[tuple[int, Any]]:
        bio, location = self.description.get("bio"), self.description.get("location")
        for line, entry in self.records:
            yield line, with_profile(entry, bio, location) if isinstance(entry, dict) else entry


def notes_of(entries: Iterator[Any]) -> Notes:
    """Index ``note-tweet.js``, whose entries don't carry their tweet's id."""
    notes: dict[int, list[str]] = {}
    for entry in entries:
        if isinstance(entry, dict):
            text = find_value(entry, "noteTweet.core.text")
            second = _second(find_value(entry, "noteTweet.createdAt"))
            if isinstance(text, str) and second is not None:
                notes.setdefault(second, []).append(text)
    return notes


@dataclass(frozen=True)
class WithNotes:
    """Archive tweets, with each long post's text where the v2 API would put it."""

    records: Records
    notes: Notes

    def __iter__(self) -> Iterator[tuple[int, Any]]:
        for line, entry in self.records:
            tweet = entry.get("tweet", entry) if isinstance(entry, dict) else None
            if isinstance(tweet, dict) and (text := self._whole_text(tweet)):
                tweet["note_tweet"] = {"text": text}
            yield line, entry

    def _whole_text(self, tweet: Mapping[str, Any]) -> str | None:
        second = _second(tweet.get("created_at"))
        if second is None:
            return None
        # A thread's posts share their second, so the texts must begin alike too.
        cut = html.unescape(str(tweet.get("full_text")))
        nearby = [
            text for near in range(second - 1, second + 2) for text in self.notes.get(near, ())
        ]
        shared = {text: _shared_start(html.unescape(text), cut) for text in nearby}
        best = max(shared, key=shared.__getitem__, default=None)
        return best if best and shared[best] >= max(_COMPARED_CHARS, len(cut) // 4) else None


def _shared_start(whole: str, cut: str) -> int:
    """Count how much of a note's start is in a tweet, which may begin with a reply's mentions."""
    start = cut.find(whole[:_COMPARED_CHARS])
    if start < 0:
        return 0
    pairs = enumerate(zip(whole, cut[start:], strict=False))
    return next((index for index, (a, b) in pairs if a != b), len(cut) - start)


def _second(moment: Any) -> int | None:
    try:
        if moment[:1].isdigit():
            return int(datetime.fromisoformat(moment).timestamp())
        return int(datetime.strptime(moment, "%a %b %d %H:%M:%S %z %Y").timestamp())
    except (AttributeError, KeyError, TypeError, ValueError):
        return None
