"""The OpenAPI document: ``openapi.toml``, with the schemas of the requests and the results."""

import tomllib
from functools import lru_cache
from importlib.metadata import version
from importlib.resources import files
from typing import Any

from apispec import APISpec
from apispec.ext.marshmallow import MarshmallowPlugin

from tamiz.api import schemas
from tamiz.api.files import READ_PATH, READ_QUERY
from tamiz.api.perspective.schemas import AnalyzeCommentRequestSchema
from tamiz.api.result_schemas import result_schemas
from tamiz.scoring import Scorer

_REQUEST_SCHEMAS = {
    "Tweet": schemas.TWEET,
    "TweetRequest": schemas.TWEET_REQUEST,
    "TweetBatch": schemas.TWEET_BATCH,
    "Author": schemas.AUTHOR,
    "AuthorRequest": schemas.AUTHOR_REQUEST,
    "AuthorBatch": schemas.AUTHOR_BATCH,
    "AnalyzeCommentRequest": AnalyzeCommentRequestSchema(),
}


@lru_cache(maxsize=1)
def openapi_document(scorer: Scorer) -> dict[str, Any]:
    written = tomllib.loads(files(__package__).joinpath("openapi.toml").read_text("utf-8"))
    written["components"]["schemas"] |= result_schemas(scorer)
    plugin = MarshmallowPlugin()
    spec = APISpec("Tamiz", version("tamiz"), "3.1.0", plugins=[plugin], **written)
    query = plugin.converter.schema2parameters(READ_QUERY, location="query")  # type: ignore[union-attr]
    written["paths"][READ_PATH]["post"]["parameters"] = query
    for name, schema in _REQUEST_SCHEMAS.items():
        spec.components.schema(name, schema=schema)
    return spec.to_dict()
