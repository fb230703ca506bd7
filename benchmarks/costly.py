"""Texts and requests that are made to cost the most. No two texts are alike."""

import random

from http_load import encode

from tamiz.api.perspective import ANALYZE_PATH
from tamiz.api.perspective.schemas import MAX_COMMENT_BYTES
from tamiz.api.perspective.spans import MAX_SPANS
from tamiz.limits import MAX_BODY_BYTES, MAX_REQUEST_TWEETS

#: The length of each text in a batch that reaches both of its limits.
BATCH_TEXT_CHARS = MAX_BODY_BYTES // MAX_REQUEST_TWEETS - 10
MULTIPART = "multipart/mixed; boundary=b"

_randomness = random.Random(0)


def text(length):
    """Return one sentence that passes the gate everywhere, with the most pieces for each word."""
    words = (
        "".join(_randomness.sample("bfgjkqvwxz", 6)) if place % 11 else "pendejo"
        for place in range(length // 7)
    )
    return "; ".join(words)[:length]


def comment():
    """Return Perspective's longest request for span scores."""
    sentences = (text(MAX_COMMENT_BYTES // MAX_SPANS - 2) for _ in range(MAX_SPANS))
    wanted = {"requestedAttributes": {"TOXICITY": {}}, "spanAnnotations": True}
    return encode({"comment": {"text": ". ".join(sentences)}, **wanted})


def batch(count=MAX_REQUEST_TWEETS):
    return encode({"tweets": [text(BATCH_TEXT_CHARS) for _ in range(count)]})


def google_batch(bodies):
    call = b"--b\n\nPOST %s HTTP/1.1\n\n%s\n"
    return b"".join(call % (ANALYZE_PATH.encode(), body) for body in bodies) + b"--b--"
