"""The Flask app, and what it does before and after every route."""

import os
import re
from collections.abc import Iterable
from functools import partial
from time import monotonic
from typing import Any

from flask import Flask, Request, Response, request
from marshmallow import ValidationError
from werkzeug.exceptions import HTTPException
from werkzeug.routing import MapAdapter

from tamiz.api import console, files, logs, metrics, operations, perspective, reference, routes
from tamiz.api.auth import Keys, is_guarded
from tamiz.api.bodies import json_response, read_body
from tamiz.api.errors import Refusal
from tamiz.api.state import current_request
from tamiz.scoring import Scorer

# Keys that ``tamiz.server.gateway`` adds to the WSGI environment.
RECEIVED_AT = "tamiz.received_at"
REFUSAL = "tamiz.refusal"
# The fields that a refusal or a failure adds to its request's line in the log.
_DETAILS = "tamiz.details"

_REQUEST_ID = re.compile(r"[\w.:=-]{1,128}", re.ASCII)
# All that Flask reads from the environment to route a request.
_ROUTING_KEYS = (
    *("HTTP_HOST", "SERVER_NAME", "SERVER_PORT", "SCRIPT_NAME", "PATH_INFO", "QUERY_STRING"),
    *("REQUEST_METHOD", "HTTP_CONNECTION", "HTTP_UPGRADE", "wsgi.url_scheme"),
)


class Service(Flask):
    _last_routed: tuple[list[Any], MapAdapter | None] = [], None

    def create_url_adapter(self, request: Request | None) -> MapAdapter | None:
        """Use the last request's again if it fits: making one takes 4% of a tweet's time."""
        if request is None:
            return super().create_url_adapter(request)
        target, last = [*map(request.environ.get, _ROUTING_KEYS)], self._last_routed
        if target != last[0]:
            last = self._last_routed = target, super().create_url_adapter(request)
        return last[1]

    def log_exception(self, exc_info: Any) -> None:
        """Keep a failure for its request's line. Flask would log its message, maybe a tweet."""
        _note(**logs.describe(exc_info[1]))


def create_app(scorer: Scorer, api_keys: Iterable[str] = (), access_log: bool = True) -> Flask:
    """Make the WSGI app. It takes hooks, error handlers and extensions as any Flask app does."""
    app = Service("tamiz", static_folder=None)
    app.url_map.merge_slashes = False
    app.extensions["tamiz.scorer"] = scorer
    for module in (routes, files, perspective, operations, console, reference):
        app.register_blueprint(module.blueprint)
    app.before_request(partial(_admit, Keys(api_keys)))
    app.after_request(partial(_record, access_log))
    for kind in (Refusal, ValidationError, HTTPException):
        app.register_error_handler(kind, _answer_error)
    rules = (rule.rule for rule in app.url_map.iter_rules())
    metrics.start_at_zero(scorer, filter(is_guarded, rules))
    return app


def _note(**details: Any) -> None:
    request.environ[_DETAILS] = request.environ.get(_DETAILS, {}) | details


def _admit(keys: Keys) -> None:
    request = current_request()
    environ, rule = request.environ, request.url_rule
    environ.setdefault(RECEIVED_AT, monotonic())
    if rule and REFUSAL in environ:
        raise environ.pop(REFUSAL)
    # A browser sends no key with its CORS preflight.
    if rule and is_guarded(rule.rule) and environ["REQUEST_METHOD"] != "OPTIONS":
        keys.check(environ, read_body() if rule.rule == perspective.BATCH_PATH else b"")


def _answer_error(error: Refusal | ValidationError | HTTPException) -> Response:
    if isinstance(error, ValidationError):
        refusal = Refusal.from_validation(error)
    else:
        refusal = error if isinstance(error, Refusal) else Refusal.from_http(error)
    _note(code=refusal.code)
    if request.path.startswith("/v1alpha1/") or request.path == perspective.BATCH_PATH:
        response = perspective.error_response(refusal)
    else:
        response = json_response(refusal.to_dict(), refusal.status)
    response.headers.update(refusal.headers)
    return response


def _record(access_log: bool, response: Response) -> Response:
    request = current_request()
    environ, rule, status = request.environ, request.url_rule, response.status_code
    route = rule.rule if rule else metrics.UNMATCHED
    request_id = environ.get("HTTP_X_REQUEST_ID", "")
    if not _REQUEST_ID.fullmatch(request_id):
        request_id = os.urandom(8).hex()
    response.headers.add("X-Request-ID", request_id)

    now = monotonic()
    seconds = now - environ.get(RECEIVED_AT, now)
    metrics.count_request(route, status, seconds)
    details = environ.get(_DETAILS, {})
    if "code" in details:
        metrics.count_error(route, details["code"])
    failed = status >= 500 or "exception" in details
    if failed or (access_log and (is_guarded(route) or status >= 400)):
        logs.log(
            "error" if failed else "info",
            "request",
            request_id=request_id,
            method=environ["REQUEST_METHOD"],
            route=route,
            status=status,
            duration_ms=round(seconds * 1000, 2),
            **details,
        )
    return response
