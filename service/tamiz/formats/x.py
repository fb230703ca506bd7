"""Tweets and pages of the X API, v1.1 and v2, as X and twarc write them."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from tamiz.formats.accounts import with_profile
from tamiz.formats.rows import Problem

#: A record with any of these fields is X's own.
TWEET_MARKS = frozenset(
    {
        "author_id",
        "edit_history_tweet_ids",
        "extended_tweet",
        "full_text",
        "id_str",
        "note_tweet",
        "referenced_tweets",
        "retweeted_status",
    }
)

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
    if isinstance(text, str) and "&" in text:
        return text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")
    return text


def as_retweet(text: str, name: str = "user") -> str:
    return f"RT @{name}: {text}"


def page_items(page: Mapping[str, Any]) -> Iterator[tuple[Any, Problem | None]]:
    """Yield a page's tweets, then a stand-in and a problem for each one that X withheld."""
    data = page.get("data", page.get("statuses")) or []
    included = _objects(_inner(page, "includes").get("tweets"))
    by_id = {str(tweet.get("id")): tweet for tweet in included}
    users = {str(user.get("id")): user for user in _objects(_inner(page, "includes").get("users"))}
    for tweet in data if isinstance(data, list) else [data]:
        if isinstance(tweet, dict) and (user := users.get(str(tweet.get("author_id")))):
            tweet = with_profile(tweet, user.get("description"), user.get("location"))
        if isinstance(tweet, dict) and (references := _objects(tweet.get("referenced_tweets"))):
            # The shape that `twarc2 flatten` gives.
            filled = [by_id.get(str(each.get("id")), {}) | each for each in references]
            tweet = tweet | {"referenced_tweets": filled}
        yield tweet, None
    for error in _objects(page.get("errors")):
        # Beside data, other errors are about what a tweet mentions or quotes: no row is missing.
        if not data or error.get("parameter") in ("id", "ids"):
            title = error.get("title") or error.get("message") or "no reason given"
            problem = Problem("unavailable", f"X sent an error in place of a tweet: {title}")
            yield {"id": error.get("resource_id", error.get("value"))}, problem


def _own_text(tweet: Mapping[str, Any]) -> Any:
    return (
        _inner(tweet, "note_tweet").get("text")
        or _inner(tweet, "extended_tweet").get("full_text")
        or tweet.get("full_text")
        or tweet.get("text", tweet.get("full_text"))
    )


def _retweeted(tweet: Mapping[str, Any]) -> Mapping[str, Any] | None:
    if original := _inner(tweet, "retweeted_status"):
        return original
    for reference in _objects(tweet.get("referenced_tweets")):
        if reference.get("type") == "retweeted":
            return reference
    return None


def _handle(tweet: Mapping[str, Any]) -> str:
    name = _inner(tweet, "user").get("screen_name") or _inner(tweet, "author").get("username")
    return str(name or "user")


def _inner(record: Mapping[str, Any], name: str) -> dict[str, Any]:
    value = record.get(name)
    return value if isinstance(value, dict) else {}


def _objects(value: Any) -> list[dict[str, Any]]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []
