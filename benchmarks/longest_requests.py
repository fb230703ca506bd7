"""The time of the longest requests that the limits allow, on one core.

Time grows in step with the number of texts, so a part of each request is timed, and scaled up.
"""

import time
from itertools import cycle, islice

import costly
import workload
from http_load import encode

from tamiz import Scorer
from tamiz.api.app import create_app
from tamiz.api.perspective import ANALYZE_PATH, BATCH_PATH
from tamiz.limits import MAX_BODY_BYTES, MAX_REQUEST_TWEETS, MAX_TEXT_CHARS
from tamiz.settings import MODES
from tamiz.training.shipped.corpora import read_rows
from tamiz.training.shipped.markdown import table

BATCH = "/v1/tweets/batch"


def _requests(corpora):
    """Yield a name, a path, a part of a request, and how many such parts make the whole."""
    ordinary = workload.tweets(corpora, "es", 2_000)
    rows = read_rows(corpora, "tweets/es/hateval.test")
    abusive = [row["text"] for row in rows if row["hateful"]]
    stream, size = " ".join(islice(cycle(abusive), 2_000)), costly.BATCH_TEXT_CHARS
    prose = [stream[start : start + size] for start in range(0, 40 * size, size)]
    comment, most = costly.comment(), MAX_REQUEST_TWEETS
    longest = encode({"text": costly.text(MAX_TEXT_CHARS), "explain": True})
    authors = encode({"authors": [{"tweets": [text]} for text in ordinary]})
    yield "The costliest text, explained", "/v1/tweets/score", longest, 1
    yield "The costliest comment with span scores", ANALYZE_PATH, comment, 1
    yield "10,000 everyday tweets", BATCH, encode({"tweets": ordinary}), most / 2_000
    yield "10,000 authors of one tweet each", "/v1/authors/batch", authors, most / 2_000
    yield "10,000 hateful tweets", BATCH, encode({"tweets": abusive[:400]}), most / 400
    yield "16 MiB of hateful prose, in 10,000 texts", BATCH, encode({"tweets": prose}), most / 40
    yield (
        "16 MiB of the costliest texts, in a batch or timeline",
        BATCH,
        costly.batch(16),
        most / 16,
    )
    yield (
        "16 MiB of the costliest comments, in Perspective's batch",
        BATCH_PATH,
        costly.google_batch([comment]),
        MAX_BODY_BYTES / len(comment),
    )


def _time(client, path, body, parts):
    kind = costly.MULTIPART if path == BATCH_PATH else "application/json"
    started = time.process_time()
    answer = client.post(path, data=body, content_type=kind)
    seconds = (time.process_time() - started) * parts
    if answer.status_code != 200 or b'"error"' in answer.data:
        raise RuntimeError(f"{path} failed: {answer.text[:500]}")
    return f"{seconds / 60:.0f} min" if seconds >= 99 else f"{seconds:.2g} s"


def measure(corpora):
    scorer = Scorer.load()
    clients = [create_app(scorer.in_mode(mode), access_log=False).test_client() for mode in MODES]
    rows = [
        (name, *(_time(client, *request) for client in clients))
        for name, *request in _requests(corpora)
    ]
    return table(("Request", "Accurate mode", "Fast mode"), rows)
