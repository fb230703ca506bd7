"""Turns the results' types into the columns that file writers and Spark take."""

from collections.abc import Collection, Mapping, Sequence
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, NotRequired, Union, get_args, get_origin, is_typeddict

from tamiz.formats.writers import Columns
from tamiz.results import Evidence, Fields, Quotation, fields_of


def columns_of(
    fields: Fields,
    labels: Mapping[str, Sequence[str]],
    without: Collection[str],
    evidence_text: bool = False,
) -> Columns:
    """``labels`` has each model's labels, and ``without`` the fields that no verdict will have."""

    def column(hint: Any, owner: str, name: str) -> Any:
        origin, parts = get_origin(hint), [part for part in get_args(hint) if part is not NoneType]
        if is_typeddict(hint):
            kept = {key: each for key, each in fields_of(hint).items() if key not in without}
            kept |= {"text": Quotation} if evidence_text and hint is Evidence else {}
            return {key: column(each, name, key) for key, each in kept.items()}
        if hint == Quotation or (origin in (Union, UnionType) and len(parts) > 1):
            return object
        if origin in (Annotated, NotRequired, Union, UnionType):
            return column(parts[0], owner, name)
        if origin is list:
            return [column(parts[0], owner, name)]
        if origin is dict:
            return dict.fromkeys(labels[owner], column(parts[1], owner, name))
        return str if origin is Literal else hint

    return {name: column(hint, "", name) for name, hint in fields.items()}
