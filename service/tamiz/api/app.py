"""The Flask app, and what it does before and after every route."""

import os
import re
from collections.abc import Iterable
from time import monotonic

from flask import Flask, Response, request
from marshmallow import ValidationError
from werkzeug.exceptions import HTTPException, MethodNotAllowed

from tamiz.api import console, logs, metrics, operations, perspective, routes
from tamiz.api.auth import Keys
from tamiz.api.bodies import json_response
from tamiz.api.errors import Refusal
from tamiz.scoring import Scorer

# Keys of the WSGI environment. The server sets the first two: see ``tamiz.api.server.gateway``.
RECEIVED_AT = "tamiz.received_at"
REFUSAL = "tamiz.refusal"
_ERROR_DETAILS = "tamiz.error_details"

_REQUEST_ID = re.compile(r"[\w.:=-]{1,128}", re.ASCII)


def create_app(scorer: Scorer, api_keys: Iterable[str] = (), access_log: bool = True) -> Flask:
    app = Flask("tamiz", static_folder=None)
    app.url_map.merge_slashes = False
    app.extensions["tamiz.scorer"] = scorer
    for module in (routes, perspective, operations, console):
        app.register_blueprint(module.blueprint)
    app.register_error_handler(Exception, _answer_error)

    keys = Keys(api_keys)
    guarded = {
        rule.rule
        for rule in app.url_map.iter_rules()
        if rule.rule.startswith(("/v1/", "/v1alpha1/"))
    }
    metrics.start_at_zero(scorer, guarded)

    @app.before_request
    def admit() -> None:
        environ = request.environ
        environ.setdefault(RECEIVED_AT, monotonic())
        if _route() in guarded:
            keys.check(environ)
            if REFUSAL in environ:
                raise environ.pop(REFUSAL)

    @app.after_request
    def record(response: Response) -> Response:
        environ, route, status = request.environ, _route(), response.status_code
        seconds = monotonic() - environ[RECEIVED_AT]
        request_id = environ.get("HTTP_X_REQUEST_ID", "")
        if not _REQUEST_ID.fullmatch(request_id):
            request_id = os.urandom(8).hex()
        response.headers.add("X-Request-ID", request_id)
        metrics.count_request(route, status, seconds)
        if status >= 500 or (access_log and (route in guarded or status >= 400)):
            logs.log(
                "error" if status >= 500 else "info",
                "request",
                request_id=request_id,
                method=environ["REQUEST_METHOD"],
                route=route,
                status=status,
                duration_ms=round(seconds * 1000, 2),
                **environ.get(_ERROR_DETAILS, {}),
            )
        return response

    return app


def _route() -> str:
    rule = request.url_rule
    return rule.rule if rule else metrics.UNMATCHED


def _answer_error(error: Exception) -> Response:
    details = {}
    match error:
        case Refusal():
            refusal = error
        case ValidationError():
            refusal = Refusal.from_validation(error)
        case HTTPException(code=int(status)):
            refusal = Refusal.from_status(status)
        case _:
            refusal, details = Refusal.from_status(500), logs.describe(error)
    request.environ[_ERROR_DETAILS] = {"code": refusal.code, **details}
    metrics.count_error(_route(), refusal.code)

    if request.path.startswith("/v1alpha1/"):
        response = perspective.error_response(refusal)
    else:
        response = json_response(refusal.to_dict(), refusal.status)
    response.headers.update(refusal.headers)
    if isinstance(error, MethodNotAllowed):
        response.allow.update(sorted(error.valid_methods or ()))
    return response
