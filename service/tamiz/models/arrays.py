"""A predictor as nested dicts of arrays and numbers, which outlive any move of our classes."""

from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from typing import Any

from tamiz.errors import ModelError
from tamiz.models import registry
from tamiz.models.predictor import File


def to_arrays(value: Any, files: dict[str, bytes]) -> Any:
    """Return a predictor's state. The content of each ``File`` in it goes into ``files``."""
    if isinstance(value, File):
        files[value.name] = value.content
        return {"file": value.name}
    if not is_dataclass(value):
        return value
    if not registry.is_registered(value):
        raise ModelError(f"{type(value).__name__} is not in the registry, so it would not load.")
    state = {field.name: to_arrays(getattr(value, field.name), files) for field in fields(value)}
    return {"kind": type(value).__name__, "state": state}


def from_arrays(value: Any, files: Mapping[str, bytes]) -> Any:
    if not isinstance(value, dict):
        return value
    if "file" in value:
        return File(value["file"], files[value["file"]])
    state = {name: from_arrays(item, files) for name, item in value["state"].items()}
    return registry.resolve(value["kind"])(**state)
