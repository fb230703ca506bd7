"""Results as JSON, the same over HTTP and in files."""

import json
from typing import Any

import orjson


def to_json(value: Any) -> bytes:
    try:
        return orjson.dumps(value)
    except orjson.JSONEncodeError:
        # What a user sent is coming back, and holds half an emoji or an integer past 64 bits.
        return json.dumps(value, separators=(",", ":")).encode()
