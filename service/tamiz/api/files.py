"""Reads a file as ``tamiz score`` would, so that the console needs no reader of its own."""

from typing import Any

from flask import Blueprint, Response, request
from marshmallow import EXCLUDE, Schema, ValidationError, fields, validate

from tamiz.api.bodies import json_response, read_body
from tamiz.api.errors import Refusal
from tamiz.api.schemas import MAX_TAG_CHARS
from tamiz.errors import InputError
from tamiz.formats.accounts import profile_of
from tamiz.formats.rows import INPUT_FORMATS, ReadOptions, Row
from tamiz.formats.uploads import TooLargeError, read_upload
from tamiz.formats.writers import as_string

READ_PATH = "/v1/files/read"

blueprint = Blueprint("files", __name__)


def _check_encoding(name: str) -> None:
    try:
        "".encode(name)
    except (LookupError, ValueError):
        raise ValidationError("Not an encoding; try cp1252, latin-1 or utf-16.") from None


class ReadQuerySchema(Schema):
    name = fields.String(load_default="upload", validate=validate.Length(1, 255))
    text_field = fields.String()
    id_field = fields.String()
    author_field = fields.String()
    language_field = fields.String()
    records = fields.String()
    encoding = fields.String(validate=_check_encoding)
    input_format = fields.String(validate=validate.OneOf(INPUT_FORMATS))
    no_header = fields.Boolean()


READ_QUERY = ReadQuerySchema(unknown=EXCLUDE)


@blueprint.post(READ_PATH)
def read_file() -> Response:
    options = READ_QUERY.load(request.args)
    name = options.pop("name")
    rows: list[dict[str, Any]] = []
    warnings: list[str] = []
    authors: set[str] = set()
    profile: dict[str, str] = {}
    try:
        for block in read_upload(name, read_body(), ReadOptions(**options), warnings):
            rows += [_described(row, name) for row in block]
            authors |= {row.timeline for row in block if row.timeline is not None}
            profile = profile_of(block, {}) | profile
    except TooLargeError as error:
        raise Refusal(413, "file_too_large", str(error)) from None
    except InputError as error:
        raise Refusal(422, "unreadable_file", str(error)) from None
    profile = profile if len(authors) <= 1 else {}
    return json_response(
        {"rows": rows, "author_count": len(authors), "profile": profile, "warnings": warnings}
    )


def _described(row: Row, name: str) -> dict[str, Any]:
    # An id is text, since JavaScript rounds numbers as long as X's.
    described: dict[str, Any] = {
        "file": row.file.removeprefix(name).lstrip("/") or None,
        "line": row.line,
        "id": as_string(row.id),
    }
    if row.error:
        described["error"] = row.error._asdict()
    else:
        # A longer cell is no language tag, and the scoring routes would refuse it.
        is_tag = len(row.language or "") <= MAX_TAG_CHARS
        described |= {"text": row.text, "language": row.language if is_tag else None}
    return {key: value for key, value in described.items() if value is not None}
