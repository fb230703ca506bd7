"""Tweets and pages of the X API, v1.1 and v2, as X and twarc write them.

Version 2 has two sets of names: `note_tweet` is also `note_post`, and so on.
"""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from tamiz.formats.accounts import with_profile
from tamiz.formats.rows import Problem

#: A record with any of these fields is X's own.
TWEET_MARKS = frozenset(
    {
        "author_id",
        "edit_history_post_ids",
        "edit_history_tweet_ids",
        "extended_tweet",
        "full_text",
        "id_str",
        "note_post",
        "note_tweet",
        "referenced_posts",
        "referenced_tweets",
        "retweeted_status",
    }
)

_REFERENCES = ("referenced_tweets", "referenced_posts")
_RETWEETED_NAME = re.compile(r"RT @(\w+):")


def whole_text(tweet: Mapping[str, Any]) -> Any:
    """Return a tweet's text uncut and unescaped; a retweet's as ``RT @name: text``."""
    text = _own_text(tweet)
    original = _retweeted(tweet)
    if original is not None:
        # X cuts a retweet's own text short, but it still names the first author.
        named = _RETWEETED_NAME.match(text) if isinstance(text, str) else None
        whole = _own_text(original)
        if isinstance(whole, str):
            text = as_retweet(whole, named[1] if named else _handle(original))
        elif isinstance(text, str) and not named:
            text = as_retweet(text)
    return unescaped(text) if isinstance(text, str) and "&" in text else text


def unescaped(text: str) -> str:
    return text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")


def as_retweet(text: str, name: str = "user") -> str:
    return f"RT @{name}: {text}"


def page_items(page: Mapping[str, Any]) -> Iterator[tuple[Any, Problem | None]]:
    """Yield a page's tweets, then a stand-in and a problem for each one that X withheld."""
    data = page.get("data", page.get("statuses")) or []
    includes = inner(page, "includes")
    included = _objects(includes.get("tweets")) + _objects(includes.get("posts"))
    by_id = {str(tweet.get("id")): tweet for tweet in included}
    users = {str(user.get("id")): user for user in _objects(includes.get("users"))}
    for tweet in data if isinstance(data, list) else [data]:
        if isinstance(tweet, dict) and (user := users.get(str(tweet.get("author_id")))):
            tweet = with_profile(tweet, user.get("description"), user.get("location"))
        if isinstance(tweet, dict) and (references := _references(tweet)):
            # The shape that `twarc2 flatten` gives.
            filled = [by_id.get(str(each.get("id")), {}) | each for each in references]
            tweet = tweet | {name: filled for name in _REFERENCES if name in tweet}
        yield tweet, None
    for error in _objects(page.get("errors")):
        # Beside data, other errors are about what a tweet mentions or quotes: no row is missing.
        if not data or error.get("parameter") in ("id", "ids"):
            title = error.get("title") or error.get("message") or "no reason given"
            problem = Problem("unavailable", f"X sent an error in place of a tweet: {title}")
            yield {"id": error.get("resource_id", error.get("value"))}, problem


def _own_text(tweet: Mapping[str, Any]) -> Any:
    return (
        ("note_tweet" in tweet and inner(tweet, "note_tweet").get("text"))
        or ("note_post" in tweet and inner(tweet, "note_post").get("text"))
        or ("extended_tweet" in tweet and inner(tweet, "extended_tweet").get("full_text"))
        or tweet.get("full_text")
        or tweet.get("text", tweet.get("full_text"))
    )


def _retweeted(tweet: Mapping[str, Any]) -> Mapping[str, Any] | None:
    if original := inner(tweet, "retweeted_status"):
        return original
    for reference in _references(tweet):
        if reference.get("type") == "retweeted":
            return reference
    return None


def _references(tweet: Mapping[str, Any]) -> list[dict[str, Any]]:
    found = tweet.get(_REFERENCES[0]) or tweet.get(_REFERENCES[1])
    if isinstance(found, str):  # A table's cell holds the list as JSON or as Python prints it.
        return [{"type": "retweeted"}] if "retweeted" in found else []
    return _objects(found) if found else []


def _handle(tweet: Mapping[str, Any]) -> str:
    name = inner(tweet, "user").get("screen_name") or inner(tweet, "author").get("username")
    return str(name or "user")


def inner(record: Mapping[str, Any], name: str) -> dict[str, Any]:
    """Return the object in a field, which is empty if the field holds anything else."""
    value = record.get(name)
    return value if isinstance(value, dict) else {}


def _objects(value: Any) -> list[dict[str, Any]]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []
