import json

import pytest

from tamiz.api.bodies import MAX_JSON_VALUES, parse_json
from tamiz.api.errors import Refusal


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (b"", "Expecting value"),
        (b'{"text": "a"} x', "Extra data"),
        (b'{"text": "\xf1"}', "byte 10 is not UTF-8"),
        ('{"text": "a"}'.encode("utf-16"), "not UTF-8"),
        (b'{"id": NaN}', "NaN"),
        (b"[" * 100_000, "nested too deeply"),
        (b"9" * 100_000, "too many digits"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_malformed_body_is_refused_with_its_cause(body, cause):
    with pytest.raises(Refusal, match=cause) as refused:
        parse_json(body)
    assert refused.value.status == 400


def test_a_byte_order_mark_is_skipped():
    assert parse_json('{"text": "ñ"}'.encode("utf-8-sig")) == {"text": "ñ"}


def test_values_are_counted_before_they_are_built():
    assert len(parse_json(json.dumps([0] * MAX_JSON_VALUES).encode())) == MAX_JSON_VALUES
    for values in ([0] * (MAX_JSON_VALUES + 1), ["\\"] * (3 * MAX_JSON_VALUES)):
        with pytest.raises(Refusal, match="JSON values"):
            parse_json(json.dumps(values).encode())


def test_punctuation_in_strings_is_not_counted():
    texts = ["\\", '",[{' * MAX_JSON_VALUES]
    assert parse_json(json.dumps(texts).encode()) == texts
