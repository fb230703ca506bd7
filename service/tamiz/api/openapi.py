"""The OpenAPI document: ``openapi.toml``, with request bodies from the schemas that check them."""

import tomllib
from functools import cache
from importlib.metadata import version
from importlib.resources import files
from typing import Any

from apispec import APISpec
from apispec.ext.marshmallow import MarshmallowPlugin

from tamiz.api import schemas
from tamiz.api.perspective.schemas import AnalyzeCommentRequestSchema

_REQUEST_SCHEMAS = {
    "Tweet": schemas.TWEET,
    "TweetRequest": schemas.TWEET_REQUEST,
    "TweetBatch": schemas.TWEET_BATCH,
    "Author": schemas.AUTHOR,
    "AuthorBatch": schemas.AUTHOR_BATCH,
    "AnalyzeCommentRequest": AnalyzeCommentRequestSchema(),
}


@cache
def openapi_document() -> dict[str, Any]:
    written = tomllib.loads(files(__package__).joinpath("openapi.toml").read_text("utf-8"))
    spec = APISpec("Tamiz", version("tamiz"), "3.1.0", plugins=[MarshmallowPlugin()], **written)
    for name, schema in _REQUEST_SCHEMAS.items():
        spec.components.schema(name, schema=schema)
    return spec.to_dict()
