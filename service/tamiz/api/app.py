"""The Flask app, and what it does before and after every route."""

import os
import re
from collections.abc import Callable, Iterable
from time import monotonic
from typing import Any

from flask import Flask, Response, request
from marshmallow import ValidationError
from werkzeug.exceptions import HTTPException, MethodNotAllowed

from tamiz.api import console, logs, metrics, operations, perspective, routes
from tamiz.api.auth import Keys
from tamiz.api.bodies import json_response
from tamiz.api.errors import Refusal
from tamiz.scoring import Scorer

# Keys that ``tamiz.server.gateway`` adds to the WSGI environment.
RECEIVED_AT = "tamiz.received_at"
REFUSAL = "tamiz.refusal"

_REQUEST_ID = re.compile(r"[\w.:=-]{1,128}", re.ASCII)


def create_app(scorer: Scorer, api_keys: Iterable[str] = (), access_log: bool = True) -> Flask:
    app = Service(Keys(api_keys), access_log)
    app.extensions["tamiz.scorer"] = scorer
    metrics.start_at_zero(scorer, app.guarded)
    return app


class Service(Flask):
    """Guards, answers, counts and logs each request in one method, which is quicker than hooks.

    It runs no ``before_request`` function and no error handler: routes raise ``Refusal``.
    """

    def __init__(self, keys: Keys, access_log: bool) -> None:
        super().__init__("tamiz", static_folder=None)
        self.keys = keys
        self.access_log = access_log
        self.url_map.merge_slashes = False
        for module in (routes, perspective, operations, console):
            self.register_blueprint(module.blueprint)
        self.guarded = {r.rule for r in self.url_map.iter_rules() if r.rule.startswith("/v1")}

    def ensure_sync(self, func: Callable[..., Any]) -> Callable[..., Any]:
        """No view is a coroutine, so Flask need not inspect one for each request."""
        return func

    def full_dispatch_request(self) -> Response:
        environ, rule = request.environ, request.url_rule
        started = environ.get(RECEIVED_AT) or monotonic()
        route = rule.rule if rule else metrics.UNMATCHED
        details: dict[str, Any] = {}
        try:
            if route in self.guarded:
                self.keys.check(environ)
                if REFUSAL in environ:
                    raise environ.pop(REFUSAL)
            response = self.finalize_request(self.dispatch_request())
        except Exception as error:
            refusal = _refusal_for(error)
            response = _error_response(refusal)
            metrics.count_error(route, refusal.code)
            details = {
                "code": refusal.code,
                **(logs.describe(error) if refusal.status == 500 else {}),
            }

        request_id = environ.get("HTTP_X_REQUEST_ID", "")
        if not _REQUEST_ID.fullmatch(request_id):
            request_id = os.urandom(8).hex()
        response.headers.add("X-Request-ID", request_id)
        status, seconds = response.status_code, monotonic() - started
        metrics.count_request(route, status, seconds)
        if status >= 500 or (self.access_log and (route in self.guarded or status >= 400)):
            logs.log(
                "error" if status >= 500 else "info",
                "request",
                request_id=request_id,
                method=environ["REQUEST_METHOD"],
                route=route,
                status=status,
                duration_ms=round(seconds * 1000, 2),
                **details,
            )
        return response


def _refusal_for(error: Exception) -> Refusal:
    if isinstance(error, Refusal):
        return error
    if isinstance(error, ValidationError):
        return Refusal.from_validation(error)
    status = error.code if isinstance(error, HTTPException) else None
    refusal = Refusal.from_status(status or 500)
    if isinstance(error, MethodNotAllowed):
        refusal.headers["Allow"] = ", ".join(sorted(error.valid_methods or ()))
    return refusal


def _error_response(refusal: Refusal) -> Response:
    if request.path.startswith("/v1alpha1/"):
        response = perspective.error_response(refusal)
    else:
        response = json_response(refusal.to_dict(), refusal.status)
    response.headers.update(refusal.headers)
    return response
