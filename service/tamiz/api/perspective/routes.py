"""``comments:analyze``, its batches and the discovery document."""

import json
import re
from collections.abc import Mapping, Sequence
from importlib.resources import files
from typing import Any
from urllib.parse import quote, unquote

from flask import Blueprint, Response, current_app, request
from flask.blueprints import BlueprintSetupState
from werkzeug.test import run_wsgi_app

from tamiz.api import metrics
from tamiz.api.bodies import json_response, read_body
from tamiz.api.errors import Refusal
from tamiz.api.perspective import batch, spans
from tamiz.api.perspective.attributes import attribute_values
from tamiz.api.perspective.bodies import decompress, parse_lenient_json
from tamiz.api.perspective.errors import error_response, unsupported
from tamiz.api.perspective.schemas import load_request
from tamiz.api.state import current_scorer
from tamiz.scoring.toxicity import Severity

ANALYZE_PATH = "/v1alpha1/comments:analyze"
BATCH_PATH = "/batch"

_SUPPORTED_TAG = re.compile(r"(es|en)(?:[-_]|$)", re.IGNORECASE | re.ASCII)

Values = Mapping[str, float]

blueprint = Blueprint("perspective", __name__)


@blueprint.record
def _load_severity(setup: BlueprintSetupState) -> None:
    extensions = setup.app.extensions
    extensions["tamiz.severity"] = Severity.load(extensions["tamiz.scorer"].mode)


@blueprint.post(ANALYZE_PATH)
def analyze() -> Response:
    # Google reads JSON whatever the Content-Type, and its clients rely on that.
    body = load_request(parse_lenient_json(decompress(request.environ, read_body())))
    scorer, severity = current_scorer(), current_app.extensions["tamiz.severity"]
    text, tags = body["comment"]["text"], body.get("languages", [])
    hint = next((match[1].lower() for tag in tags if (match := _SUPPORTED_TAG.match(tag))), None)
    [result] = scorer.score_tweets([text], hint).to_dicts()
    language = result["language"]
    in_other_language = bool(tags) and hint is None
    values = {} if in_other_language else attribute_values(result, severity)

    wanted = {}
    for name, parameters in body["requestedAttributes"].items():
        if name in values:
            wanted[name] = parameters.get("scoreThreshold", 0)
        elif not body.get("dropUnsupportedAttributes"):
            raise unsupported(name, tags if in_other_language else [language], list(values))

    parts: list[tuple[spans.Excerpt, Values]] = [(spans.whole(text), values)]
    if wanted and body.get("spanAnnotations") and len(sentences := spans.sentences(text)) > 1:
        results = scorer.score_tweets([span.text for span in sentences], language)
        parts = list(zip(sentences, (attribute_values(r, severity) for r in results), strict=True))
    if not in_other_language:
        metrics.count_tweets([result], scorer.attributes)

    answer = {
        "attributeScores": {
            name: scores
            for name, threshold in wanted.items()
            if (scores := _attribute_scores(name, threshold, values, parts))
        },
        "languages": tags or [language],
        "detectedLanguages": [language],
        "models": scorer.tweet_versions,
    }
    if "clientToken" in body:
        answer["clientToken"] = body["clientToken"]
    return json_response(answer)


@blueprint.post(BATCH_PATH)
def analyze_batch() -> Response:
    calls = batch.read_calls(request.environ, decompress(request.environ, read_body()))
    return batch.write_answers((call, _dispatch(call)) for call in calls)


@blueprint.get("/$discovery/rest")
def discovery() -> Response:
    document = json.loads(files(__package__).joinpath("discovery.json").read_bytes())
    # Clients send their key to this URL. Any proxy is believed, since a forged header misleads only
    # its sender as long as no cache keeps the answer.
    scheme = "https" if _forwarded("Proto") == "https" else request.scheme
    prefix = quote(unquote(_forwarded("Prefix"))) or request.script_root
    root = f"{scheme}://{_forwarded('Host') or request.host}/{prefix.strip('/')}".rstrip("/") + "/"
    response = json_response({**document, "rootUrl": root, "baseUrl": root})
    response.cache_control.no_store = True
    return response


def _forwarded(name: str) -> str:
    """Return what the proxy nearest to the client has said."""
    return request.headers.get(f"X-Forwarded-{name}", "").partition(",")[0].strip()


def _dispatch(call: batch.Call) -> Response:
    """Answer a call as a request of its own: its key is checked, hooks run and it is counted."""
    # No proxy has taken its prefix off this path.
    path = unquote(call.environ["PATH_INFO"][-3 * len(ANALYZE_PATH) :])
    if call.environ["REQUEST_METHOD"] != "POST" or not path.endswith(ANALYZE_PATH):
        message = f"A batch may hold only POST requests to {ANALYZE_PATH}."
        return error_response(Refusal(404, "not_found", message))
    environ = {**call.environ, "PATH_INFO": ANALYZE_PATH}
    with current_app.app_context():  # so that the call has its own ``g``
        return Response(*run_wsgi_app(current_app.wsgi_app, environ, buffered=True))


def _attribute_scores(
    attribute: str, threshold: float, whole: Values, parts: Sequence[tuple[spans.Excerpt, Values]]
) -> dict[str, Any]:
    def score(values: Values) -> dict[str, Any] | None:
        value = values.get(attribute)
        if value is None or value < threshold:
            return None
        return {"value": value, "type": "PROBABILITY"}

    if not (summary := score(whole)):
        return {}
    span_scores = [
        {"begin": span.begin, "end": span.end, "score": span_score}
        for span, values in parts
        if (span_score := score(values))
    ]
    return {"summaryScore": summary, "spanScores": span_scores}
