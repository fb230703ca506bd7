"""The posts of Mastodon, Bluesky and Telegram, among their other events."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from tamiz.formats.repairs import without_markup
from tamiz.formats.x import as_retweet, inner

#: The field that holds the records of a Mastodon outbox.
OUTBOX_ITEMS = "orderedItems"
#: Fields whose list is a page of a feed, whatever stands beside it.
PAGE_FIELDS = (OUTBOX_ITEMS, "feed")

_BLUESKY_POST = "app.bsky.feed.post"

Record = Mapping[str, Any]


class Post(NamedTuple):
    text: Any
    id: Any = None
    author: Any = None


#: Returns ``None`` for an event that is no post.
PostReader = Callable[[Record], Post | None]


def reader_for(names: Sequence[str], texts: Sequence[str], chosen: str | None) -> PostReader | None:
    """Tell a network's record by its fields, unless its text is not where that network has it."""
    for marks, path, reader in _READERS:
        is_own = chosen == path if chosen else all(text == path.partition(".")[0] for text in texts)
        if is_own and marks.issubset(names):
            return reader
    return None


def rich_text(parts: Any) -> str | None:
    """Join a text that Telegram has split at its links and styles."""
    styled = [part for part in parts if isinstance(part, dict)]
    if not styled or any("type" not in part or "id" in part for part in styled):
        return None
    texts: list[Any] = [part.get("text") if isinstance(part, dict) else part for part in parts]
    return "".join(texts) if all(isinstance(text, str) for text in texts) else None


def _mastodon_status(status: Record) -> Post:
    boosted = inner(status, "reblog")
    text = _mastodon_text(boosted or status, "spoiler_text")
    return Post(as_retweet(text) if boosted and isinstance(text, str) else text)


def _mastodon_activity(activity: Record) -> Post | None:
    """An outbox gives only the address of what was boosted, and holds private messages too."""
    note, kind = inner(activity, "object"), activity["type"]
    audience = str([activity.get("to"), activity.get("cc")])
    is_private = "to" in activity and "Public" not in audience and "/followers" not in audience
    if is_private or not (kind == "Create" or (kind == "Announce" and note)):
        return None
    text = _mastodon_text(note, "summary")
    if kind == "Announce" and isinstance(text, str):
        return Post(as_retweet(text), activity.get("id"), activity["actor"])
    return Post(text, note.get("id"), activity["actor"])


def _mastodon_text(post: Record, warning_field: str) -> Any:
    content, warning = post.get("content"), post.get(warning_field)
    if not isinstance(content, str):
        return content
    text = without_markup(content)
    return f"{warning}\n{text}" if warning else text


def _bluesky_post(post: Record) -> Post | None:
    """Read a post as the API shows it, or as a repository stores it."""
    record, uri = inner(post, "record") or inner(post, "value"), post.get("uri")
    if record.get("$type", _BLUESKY_POST) != _BLUESKY_POST:
        return None
    owner = uri.split("/")[2] if isinstance(uri, str) and uri.startswith("at://") else None
    return Post(record.get("text"), uri, inner(post, "author").get("did") or owner)


def _bluesky_repost(item: Record) -> Post | None:
    if not isinstance(item["post"], dict) or "record" not in item["post"]:
        return Post(item["post"])
    post, reason = _bluesky_post(inner(item, "post")), inner(item, "reason")
    if post and isinstance(post.text, str) and (by := inner(reason, "by")):
        return Post(as_retweet(post.text), reason.get("uri", post.id), by.get("did"))
    return post


def _jetstream_event(event: Record) -> Post | None:
    commit, did = inner(event, "commit"), event["did"]
    if commit.get("collection") != _BLUESKY_POST or commit.get("operation") == "delete":
        return None
    uri = f"at://{did}/{_BLUESKY_POST}/{commit.get('rkey')}"
    return Post(inner(commit, "record").get("text"), uri, did)


def _telegram_notice(message: Record) -> Post | None:
    return None if message["type"] == "service" and not message["text"] else Post(message["text"])


#: The fields that give a record away, where its text is, and its reader.
_READERS: list[tuple[set[str], str, PostReader]] = [
    ({"content", "reblog"}, "content", _mastodon_status),
    ({"content", "spoiler_text"}, "content", _mastodon_status),
    ({"type", "actor", "object"}, "object.content", _mastodon_activity),
    ({"uri", "author", "record"}, "record.text", _bluesky_post),
    ({"uri", "cid", "value"}, "value.text", _bluesky_post),
    ({"post", "reason"}, "post.record.text", _bluesky_repost),
    ({"did", "time_us"}, "commit.record.text", _jetstream_event),
    ({"did", "commit"}, "commit.record.text", _jetstream_event),
    ({"type", "action", "text"}, "text", _telegram_notice),
]
