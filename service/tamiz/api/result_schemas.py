"""Turns the results' types into the JSON Schemas of the OpenAPI document."""

from inspect import getdoc
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, NotRequired, Union, get_args, get_origin, is_typeddict

from tamiz import results
from tamiz.results import Fields, fields_of
from tamiz.scoring import Scorer

Schema = dict[str, Any]

# Generated clients name their classes after these.
_COMPONENTS = {
    "Id": results.Id,
    "Score": results.Score,
    "Reason": results.Reason,
    "Span": results.Span,
    "Evidence": results.EvidenceList,
    "Verdict": results.FlagResult,
    "Choice": results.LabelResult,
    "Decision": results.Decision,
}
_SCALARS = {str: "string", int: "integer", float: "number", bool: "boolean", NoneType: "null"}


def result_schemas(scorer: Scorer) -> dict[str, Schema]:
    """Return the components that describe this scorer's results."""
    schemas = {name: _spelled_out(hint) for name, hint in _COMPONENTS.items()}
    for result, fields in (
        (results.TweetResult, scorer.tweet_fields),
        (results.AuthorResult, scorer.author_fields),
    ):
        schema = schemas[result.__name__] = _object(result, fields)
        schema["properties"]["id"] = {"anyOf": [_reference("Id"), _schema(NoneType)]}
        schema["properties"]["models"] = _reference("Versions")
        schema["additionalProperties"] = {"anyOf": [_reference("Verdict"), _reference("Choice")]}
    return schemas


def _reference(name: str) -> Schema:
    return {"$ref": f"#/components/schemas/{name}"}


def _schema(hint: Any) -> Schema:
    names = [name for name, component in _COMPONENTS.items() if component == hint]
    return _reference(names[0]) if names else _spelled_out(hint)


def _spelled_out(hint: Any) -> Schema:
    origin, parts = get_origin(hint), get_args(hint)
    if is_typeddict(hint):
        return _object(hint, fields_of(hint))
    if _is_optional(hint):
        return _schema(parts[0])
    if origin is Annotated:
        return _schema(parts[0]) | dict(
            item for each in parts[1:] for item in each.keywords.items()
        )
    if origin in (Union, UnionType):
        return {"anyOf": [_schema(part) for part in parts]}
    if origin is Literal:
        return {"type": "string", "enum": list(parts)}
    if origin is list:
        return {"type": "array", "items": _schema(parts[0])}
    if origin is dict:
        return {"type": "object", "additionalProperties": _schema(parts[1])}
    return {"type": _SCALARS[hint]}


def _object(result: Any, fields: Fields) -> Schema:
    return {
        "type": "object",
        "description": getdoc(result),
        "required": [name for name, hint in fields.items() if not _is_optional(hint)],
        "properties": {name: _schema(hint) for name, hint in fields.items()},
    }


def _is_optional(hint: Any) -> bool:
    origin: object = get_origin(hint)
    return origin is NotRequired
