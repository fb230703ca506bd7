"""How the service says no."""

from collections.abc import Iterator, Mapping
from http import HTTPStatus
from itertools import islice
from typing import Any

from marshmallow import ValidationError
from marshmallow.exceptions import SCHEMA
from werkzeug.exceptions import HTTPException

from tamiz.limits import MAX_BODY_BYTES, MAX_TEXT_CHARS

MAX_REPORTED_FIELDS = 20
TEXT_TOO_LONG = f"Longer than the limit of {MAX_TEXT_CHARS:,} characters."

# Written out because Python's own names for some statuses change between versions.
_HTTP_ERRORS = {
    400: ("bad_request", "The request is not well-formed HTTP."),
    401: ("unauthorized", "Send a valid API key, as 'Authorization: Bearer KEY'."),
    404: ("not_found", "There is no such route. /docs lists them."),
    405: ("method_not_allowed", "This route takes only the methods in the Allow header."),
    408: ("request_timeout", "The request did not arrive in time."),
    413: ("body_too_large", f"The body is over the limit of {MAX_BODY_BYTES >> 20} MiB."),
    414: ("uri_too_long", "The URL is too long."),
    415: ("unsupported_media_type", "Send uncompressed JSON, as 'application/json'."),
    429: ("too_many_requests", "There are too many requests. Try again shortly."),
    431: ("headers_too_large", "The headers are too many or too long."),
    500: ("internal_server_error", "The service failed. Its log has this request's id."),
    503: ("service_unavailable", "The process that held this request has stopped. Try again."),
}
_HEADERS = {
    401: {"WWW-Authenticate": "Bearer"},
    429: {"Retry-After": "1"},
    503: {"Retry-After": "1"},
}


class Refusal(Exception):
    """An error answer, or the error that stands in a batch item's place."""

    def __init__(
        self, status: int, code: str, message: str, fields: Mapping[str, list[str]] | None = None
    ) -> None:
        super().__init__(message)
        self.status = status
        self.code = code
        self.message = message
        self.fields = fields
        self.headers = dict(_HEADERS.get(status, {}))

    @classmethod
    def from_status(cls, status: int) -> "Refusal":
        known = HTTPStatus(status)
        return cls(status, *_HTTP_ERRORS.get(status, (known.name.lower(), f"{known.phrase}.")))

    @classmethod
    def from_http(cls, error: HTTPException) -> "Refusal":
        """Word Flask's or an extension's error as our own, and keep its headers."""
        refusal = cls.from_status(error.code or 500)
        refusal.headers |= error.get_headers()
        refusal.headers.pop("Content-Type", None)
        return refusal

    @classmethod
    def from_validation(cls, error: ValidationError, path: str = "") -> "Refusal":
        """Name each bad field by its whole path, of which ``path`` is the beginning."""
        fields = dict(islice(_flatten(error.messages, path), MAX_REPORTED_FIELDS))
        first, problems = next(iter(fields.items()))
        code = "text_too_long" if TEXT_TOO_LONG in problems else "invalid_request"
        return cls(422, code, f"{first}: {problems[0]}", fields)

    def to_dict(self) -> dict[str, Any]:
        error = {"code": self.code, "message": self.message}
        return {**error, "errors": self.fields} if self.fields else error


def _flatten(messages: Any, path: str) -> Iterator[tuple[str, list[str]]]:
    if not isinstance(messages, dict):
        yield path.removeprefix(".") or "body", messages
        return
    for key, nested in messages.items():
        step = f"[{key}]" if isinstance(key, int) else "" if key == SCHEMA else f".{key}"
        yield from _flatten(nested, path + step)
