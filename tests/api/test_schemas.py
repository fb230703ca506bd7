from hypothesis import given
from hypothesis import strategies as st
from marshmallow import ValidationError

from tamiz.api.schemas import MAX_TAG_CHARS, TWEET, load_tweet
from tamiz.limits import MAX_TEXT_CHARS

LONG = ["a" * (limit + extra) for limit in (MAX_TAG_CHARS, MAX_TEXT_CHARS) for extra in (0, 1)]
VALUES = st.sampled_from([None, True, 0, 1.0, [], {}, "", "es", *LONG])


def outcome(load, tweet):
    try:
        return {name: value for name, value in load(tweet).items() if name in TWEET.fields}
    except ValidationError as error:
        return error.messages


@given(st.fixed_dictionaries({}, optional=dict.fromkeys([*TWEET.fields, "other"], VALUES)))
def test_the_quick_check_agrees_with_the_schema(tweet):
    for name, value in tweet.items():
        for variant in (tweet, {"text": "", name: value}):
            assert outcome(load_tweet, variant) == outcome(TWEET.load, variant)
