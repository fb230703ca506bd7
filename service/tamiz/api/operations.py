"""The routes for operators and tools. They need no key."""

from flask import Blueprint, Response
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4

from tamiz.api import metrics
from tamiz.api.bodies import json_response
from tamiz.api.openapi import openapi_document
from tamiz.api.state import current_scorer

blueprint = Blueprint("operations", __name__)


@blueprint.get("/livez")
def live() -> Response:
    return json_response({"status": "alive"})


@blueprint.get("/readyz")
def ready() -> Response:
    # An app exists only once its models are loaded, checked and warm.
    return json_response({"status": "ready", "models": current_scorer().author_versions})


@blueprint.get("/metrics")
def scrape() -> Response:
    return Response(metrics.exposition(current_scorer()), content_type=CONTENT_TYPE_PLAIN_0_0_4)


@blueprint.get("/openapi.json")
def openapi() -> Response:
    return json_response(openapi_document(current_scorer()))
