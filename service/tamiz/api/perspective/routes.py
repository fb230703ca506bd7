"""``comments:analyze`` and the discovery document."""

import json
import re
from collections.abc import Mapping, Sequence
from importlib.resources import files
from typing import Any

from flask import Blueprint, Response, request

from tamiz.api import metrics
from tamiz.api.bodies import json_response, parse_json, read_body
from tamiz.api.perspective import spans
from tamiz.api.perspective.errors import unsupported
from tamiz.api.perspective.schemas import load_request
from tamiz.api.state import current_scorer

ANALYZE_PATH = "/v1alpha1/comments:analyze"

# Each of Perspective's attributes is the highest of these scores.
ATTRIBUTES = {
    "TOXICITY": ("aggressive", "hateful"),
    "INSULT": ("aggressive",),
    "IDENTITY_ATTACK": ("hateful",),
    "PROFANITY": ("vulgar",),
}

_SUPPORTED_TAG = re.compile(r"(es|en)(?:[-_]|$)", re.IGNORECASE | re.ASCII)

Result = Mapping[str, Any]

blueprint = Blueprint("perspective", __name__)


@blueprint.post(ANALYZE_PATH)
def analyze() -> Response:
    # Google reads JSON whatever the Content-Type, and its clients rely on that.
    body = load_request(parse_json(read_body()))
    scorer, text, tags = current_scorer(), body["comment"]["text"], body.get("languages", [])
    hint = next((match[1].lower() for tag in tags if (match := _SUPPORTED_TAG.match(tag))), None)
    [result] = scorer.score_tweets([text], hint).to_dicts()
    language = result["language"]
    in_other_language = bool(tags) and hint is None

    wanted = {}
    for name, parameters in body["requestedAttributes"].items():
        if name in ATTRIBUTES and not in_other_language and _value(result, name) is not None:
            wanted[name] = parameters.get("scoreThreshold", 0)
        elif not body.get("dropUnsupportedAttributes"):
            languages = tags if in_other_language else [language]
            raise unsupported(name, languages, _why_unsupported(name, languages))

    parts: list[tuple[spans.Span, Result]] = [(spans.whole(text), result)]
    if wanted and body.get("spanAnnotations") and len(sentences := spans.sentences(text)) > 1:
        results = scorer.score_tweets([span.text for span in sentences], language).to_dicts()
        parts = list(zip(sentences, results, strict=True))
    if not in_other_language:
        metrics.count_tweets([result], scorer.attributes)

    answer = {
        "attributeScores": {
            name: scores
            for name, threshold in wanted.items()
            if (scores := _attribute_scores(name, threshold, result, parts))
        },
        "languages": tags or [language],
        "detectedLanguages": [language],
        "models": scorer.tweet_versions,
    }
    if "clientToken" in body:
        answer["clientToken"] = body["clientToken"]
    return json_response(answer)


@blueprint.get("/$discovery/rest")
def discovery() -> Response:
    document = json.loads(files(__package__).joinpath("discovery.json").read_bytes())
    # Clients send their key to this URL. Any proxy is believed, since it can only add TLS.
    behind_tls = request.headers.get("X-Forwarded-Proto", "").startswith("https")
    root = f"{'https' if behind_tls else request.scheme}://{request.host}/"
    return json_response({**document, "rootUrl": root, "baseUrl": root})


def _value(result: Result, attribute: str) -> float | None:
    scores = [result[name].get("score") for name in ATTRIBUTES[attribute]]
    return None if None in scores else float(max(scores))


def _why_unsupported(attribute: str, languages: Sequence[str]) -> str:
    message = f"Attribute {attribute} does not support request languages: {', '.join(languages)}."
    return f"{message} Tamiz scores {', '.join(ATTRIBUTES)}, in Spanish and English."


def _attribute_scores(
    attribute: str, threshold: float, result: Result, parts: Sequence[tuple[spans.Span, Result]]
) -> dict[str, Any]:
    def score(result: Result) -> dict[str, Any] | None:
        value = _value(result, attribute)
        if value is None or value < threshold:
            return None
        return {"value": value, "type": "PROBABILITY"}

    if not (summary := score(result)):
        return {}
    span_scores = [
        {"begin": span.begin, "end": span.end, "score": span_score}
        for span, span_result in parts
        if (span_score := score(span_result))
    ]
    return {"summaryScore": summary, "spanScores": span_scores}
