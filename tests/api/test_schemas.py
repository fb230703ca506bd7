from itertools import product

import pytest
from marshmallow import ValidationError

from tamiz.api.schemas import MAX_TAG_CHARS, TWEET, TWEET_REQUEST, load_tweet, load_tweet_request
from tamiz.limits import MAX_TEXT_CHARS

LONG = ["a" * (limit + extra) for limit in (MAX_TAG_CHARS, MAX_TEXT_CHARS) for extra in (0, 1)]
VALUES = [None, True, 0, 1.0, [], {}, "", "es", *LONG]


@pytest.mark.parametrize(
    ("load", "schema"), [(load_tweet, TWEET), (load_tweet_request, TWEET_REQUEST)]
)
def test_the_quick_check_agrees_with_the_schema(load, schema):
    def outcome(load, tweet):
        try:
            return {name: value for name, value in load(tweet).items() if name in schema.fields}
        except ValidationError as error:
            return error.messages

    for base, name, value in product([{}, {"text": ""}], [*schema.fields, "other"], VALUES):
        tweet = {**base, name: value}
        assert outcome(load, tweet) == outcome(schema.load, tweet)
