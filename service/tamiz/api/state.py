"""What the routes share."""

from typing import Any, cast

from flask import Request, current_app, request

from tamiz.scoring import Scorer


def current_request() -> Request:
    """Return what ``flask.request`` stands for, which is quicker to use than that proxy."""
    own: Request = cast(Any, request)._get_current_object()
    return own


def current_scorer() -> Scorer:
    scorer: Scorer = cast(Any, current_app)._get_current_object().extensions["tamiz.scorer"]
    return scorer
