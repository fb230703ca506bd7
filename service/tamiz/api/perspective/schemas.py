"""Perspective's request. Fields that change nothing here, such as ``doNotStore``, are ignored."""

import re
from typing import Any

from marshmallow import EXCLUDE, ValidationError, fields, pre_load, validate

from tamiz.api.perspective.errors import TypedRefusal
from tamiz.api.schemas import MAX_NAMES, Flag, Names, ObjectSchema

MAX_COMMENT_BYTES = 20_480


class ProtoSchema(ObjectSchema):
    """Google's JSON takes ``client_token`` for ``clientToken``, and null for a missing field."""

    class Meta:
        unknown = EXCLUDE

    @pre_load
    def _as_google_reads_it(self, data: Any, **kwargs: Any) -> Any:
        if not isinstance(data, dict):
            return data
        return {_camel_case(name): value for name, value in data.items() if value is not None}


def _camel_case(name: str) -> str:
    return re.sub(r"_([a-z])", lambda match: match[1].upper(), name) if "_" in name else name


class CommentSchema(ProtoSchema):
    text = fields.String(
        metadata={"description": f"Not empty, and at most {MAX_COMMENT_BYTES:,} bytes of UTF-8."}
    )
    type = fields.String(validate=validate.OneOf(["PLAIN_TEXT", "TEXT_TYPE_UNSPECIFIED"]))


class AttributeParametersSchema(ProtoSchema):
    scoreType = fields.String(validate=validate.OneOf(["PROBABILITY", "SCORE_TYPE_UNSPECIFIED"]))
    scoreThreshold = fields.Float(metadata={"description": "A lower score is left out."})


class Attributes(fields.Dict):
    def __init__(self) -> None:
        description = "The attributes to score, such as `TOXICITY`, each with its parameters."
        parameters = fields.Nested(AttributeParametersSchema, allow_none=True)
        super().__init__(values=parameters, metadata={"description": description})

    def _deserialize(self, value: Any, *args: Any, **kwargs: Any) -> dict[str, Any]:
        if not isinstance(value, dict):
            raise self.make_error("invalid")
        validate.Length(max=MAX_NAMES)(value)
        assert self.value_field is not None
        attributes = {}
        for name, parameters in value.items():
            try:
                empty = parameters in (None, {})
                attributes[name] = {} if empty else self.value_field.deserialize(parameters)
            except ValidationError as error:
                raise ValidationError({name: error.messages}) from None
        return attributes


class Languages(Names):
    """Google's JSON also takes a single item for a list."""

    def _deserialize(self, value: Any, *args: Any, **kwargs: Any) -> Any:
        return super()._deserialize([value] if isinstance(value, str) else value, *args, **kwargs)


class AnalyzeCommentRequestSchema(ProtoSchema):
    comment = fields.Nested(CommentSchema)
    requestedAttributes = Attributes()
    languages = Languages(metadata={"description": "A hint. One must be Spanish or English."})
    spanAnnotations = Flag(metadata={"description": "Score each sentence too."})
    dropUnsupportedAttributes = Flag(metadata={"description": "Leave them out, with no error."})
    clientToken = fields.String(metadata={"description": "Comes back as it was sent."})


_REQUEST = AnalyzeCommentRequestSchema()


def load_request(data: Any) -> dict[str, Any]:
    body: dict[str, Any] = _REQUEST.load(data)
    text = body.get("comment", {}).get("text")
    if not text:
        raise TypedRefusal("COMMENT_EMPTY", "Comment must be non-empty.")
    if len(text.encode(errors="surrogatepass")) > MAX_COMMENT_BYTES:
        message = f"Comment text is over the limit of {MAX_COMMENT_BYTES:,} bytes."
        raise TypedRefusal("COMMENT_TOO_LONG", message)
    if not body.get("requestedAttributes"):
        raise TypedRefusal("NO_REQUESTED_ATTRIBUTES", "requestedAttributes names no attribute.")
    return body
