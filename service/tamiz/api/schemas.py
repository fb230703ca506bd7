"""What a request may hold. The OpenAPI document takes its request bodies from these schemas."""

from collections.abc import Mapping
from typing import Any

from marshmallow import EXCLUDE, Schema, ValidationError, fields, validate

from tamiz.api.errors import MAX_REPORTED_FIELDS, TEXT_TOO_LONG, Refusal
from tamiz.limits import MAX_REQUEST_TWEETS, MAX_TEXT_CHARS
from tamiz.results import PROFILE_FIELDS
from tamiz.settings import MODES

MAX_TAG_CHARS = 64
MAX_NAMES = 100
ID_TYPES = (str, int)


class Flag(fields.Boolean):
    """Only ``true`` or ``false``: marshmallow would also take 1, "yes" and the like."""

    def _deserialize(self, value: Any, *args: Any, **kwargs: Any) -> bool:
        if not isinstance(value, bool):
            raise self.make_error("invalid")
        return value


class Names(fields.List[str]):
    """A short list of short strings, whose length is checked before its items."""

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(fields.String(validate=validate.Length(max=MAX_TAG_CHARS)), **kwargs)

    def _deserialize(self, value: Any, *args: Any, **kwargs: Any) -> Any:
        if isinstance(value, list):
            validate.Length(max=MAX_NAMES)(value)
        return super()._deserialize(value, *args, **kwargs)


class Items(fields.List[Any]):
    """A list whose items are loaded later, one by one, so that each can fail alone."""

    def __init__(self, item_schema: Mapping[str, Any], description: str) -> None:
        metadata = {"description": description, "maxItems": MAX_REQUEST_TWEETS}
        super().__init__(fields.Raw(metadata=item_schema), required=True, metadata=metadata)

    def _deserialize(self, value: Any, *args: Any, **kwargs: Any) -> list[Any]:
        if not isinstance(value, list):
            raise self.make_error("invalid")
        return value


def _check_id(value: Any) -> None:
    if type(value) not in ID_TYPES:
        raise ValidationError("Not a string or an integer.")


def _id() -> fields.Raw:
    metadata = {"type": ["string", "integer"], "description": "Comes back as it was sent."}
    return fields.Raw(allow_none=True, validate=_check_id, metadata=metadata)


def _language() -> fields.String:
    description = "A hint, such as `es` or `en-US`. Text clearly in another language overrides it."
    return fields.String(
        allow_none=True,
        validate=validate.Length(max=MAX_TAG_CHARS),
        metadata={"description": description},
    )


def _explain() -> Flag:
    description = "Add to each attribute the `spans` of text that decided its score."
    return Flag(allow_none=True, metadata={"description": description})


def _mode() -> fields.String:
    description = "`fast` skips the models' second stage. By default, the deployment's own mode."
    return fields.String(
        allow_none=True, validate=validate.OneOf(MODES), metadata={"description": description}
    )


def _policy() -> fields.String:
    description = "The policy that decides. By default, the one named `default`."
    return fields.String(allow_none=True, metadata={"description": description})


def _traits() -> Names:
    description = (
        "Any of `aggressiveness`, `hate_spreader`, `location`, `occupation` and the deployment's"
        " own traits. By default, all that it allows."
    )
    return Names(
        allow_none=True, validate=validate.Length(min=1), metadata={"description": description}
    )


def _profile_field(description: str) -> fields.String:
    return fields.String(
        allow_none=True,
        validate=validate.Length(max=MAX_TEXT_CHARS, error=TEXT_TOO_LONG),
        metadata={"description": description},
    )


_TWEET_ITEM = {
    "anyOf": [
        {"type": "string", "maxLength": MAX_TEXT_CHARS},
        {"$ref": "#/components/schemas/Tweet"},
    ]
}


class ObjectSchema(Schema):
    error_messages = {"type": "Not a JSON object."}  # noqa: RUF012


class TweetSchema(ObjectSchema):
    text = fields.String(
        required=True, validate=validate.Length(max=MAX_TEXT_CHARS, error=TEXT_TOO_LONG)
    )
    id = _id()
    language = _language()


class TweetRequestSchema(TweetSchema):
    explain = _explain()
    mode = _mode()
    policy = _policy()


class TweetBatchSchema(ObjectSchema):
    tweets = Items(_TWEET_ITEM, "A bad tweet gets an error in its place.")
    language = _language()
    explain = _explain()
    mode = _mode()
    policy = _policy()


class AuthorSchema(ObjectSchema):
    tweets = Items(_TWEET_ITEM, "The author's tweets. A bad one fails the author.")
    bio = _profile_field("What the account says of itself: X's `description`.")
    profile_location = _profile_field("Where the account says that it is: X's `location`.")
    id = _id()
    language = _language()
    traits = _traits()


class AuthorRequestSchema(AuthorSchema):
    mode = _mode()


class AuthorBatchSchema(ObjectSchema):
    authors = Items(
        {"$ref": "#/components/schemas/Author"}, "A bad author gets an error in its place."
    )
    language = _language()
    traits = _traits()
    mode = _mode()


# A tweet in a list may be an object from X's API, with all its other fields.
TWEET = TweetSchema(unknown=EXCLUDE)
TWEET_REQUEST = TweetRequestSchema()
TWEET_BATCH = TweetBatchSchema()
AUTHOR = AuthorSchema()
AUTHOR_REQUEST = AuthorRequestSchema()
AUTHOR_BATCH = AuthorBatchSchema()
_AUTHOR_TEXTS = {"language": MAX_TAG_CHARS} | dict.fromkeys(PROFILE_FIELDS, MAX_TEXT_CHARS)
_PLAIN_AUTHOR_FIELDS = {"tweets", "id", *_AUTHOR_TEXTS}
MODELS_QUERY = Schema.from_dict({"mode": _mode()})(unknown=EXCLUDE)


def load_tweet_request(body: Any) -> dict[str, Any]:
    is_plain = (
        isinstance(body, dict)
        and body.keys() <= TWEET_REQUEST.fields.keys()
        and isinstance(body.get("explain"), bool | None)
        and body.get("mode") in (None, *MODES)
        and isinstance(body.get("policy"), str | None)
        and _is_plain(body)
    )
    loaded: dict[str, Any] = body if is_plain else TWEET_REQUEST.load(body)
    return loaded


def load_tweet(item: Any) -> dict[str, Any]:
    """Load an item of a list of tweets."""
    if isinstance(item, str):
        if len(item) > MAX_TEXT_CHARS:
            raise ValidationError(TEXT_TOO_LONG)
        return {"text": item}
    if not isinstance(item, dict):
        raise ValidationError("Not a string or a JSON object.")
    loaded: dict[str, Any] = item if _is_plain(item) else TWEET.load(item)
    return loaded


def _is_plain(tweet: dict[str, Any]) -> bool:
    """Whether a tweet is sure to pass its schema, which takes longer than scoring it does."""
    text, tweet_id, tag = tweet.get("text"), tweet.get("id"), tweet.get("language")
    return (
        isinstance(text, str)
        and len(text) <= MAX_TEXT_CHARS
        and (tweet_id is None or type(tweet_id) in ID_TYPES)
        and (tag is None or (isinstance(tag, str) and len(tag) <= MAX_TAG_CHARS))
    )


def load_author(item: Any) -> dict[str, Any]:
    """Load an item of a list of authors, all but its tweets."""
    loaded: dict[str, Any] = item if _is_plain_author(item) else AUTHOR.load(item)
    return loaded


def _is_plain_author(item: Any) -> bool:
    """Whether an author is sure to pass its schema, which takes as long as a short profile."""
    return (
        isinstance(item, dict)
        and item.keys() <= _PLAIN_AUTHOR_FIELDS
        and isinstance(item.get("tweets"), list)
        and (item.get("id") is None or type(item["id"]) in ID_TYPES)
        and all(
            text is None or (isinstance(text, str) and len(text) <= limit)
            for name, limit in _AUTHOR_TEXTS.items()
            for text in [item.get(name)]
        )
    )


def load_timeline(items: list[Any]) -> list[dict[str, Any]]:
    """Load an author's tweets, which must all be good."""
    tweets, errors = [], {}
    for index, item in enumerate(items):
        try:
            tweets.append(load_tweet(item))
        except ValidationError as error:
            errors[index] = error.messages
            if len(errors) == MAX_REPORTED_FIELDS:
                break
    if errors:
        raise ValidationError({"tweets": errors})
    return tweets


def check_count(count: int, field: str, things: str = "tweets") -> None:
    if count > MAX_REQUEST_TWEETS:
        message = f"A request may hold {MAX_REQUEST_TWEETS:,} {things}, and this has {count:,}."
        raise Refusal(413, f"too_many_{things}", message, {field: [message]})
