"""Errors in Google's shape. Clients branch on ``errorType``."""

from collections.abc import Sequence
from typing import Any

from flask import Response

from tamiz.api.bodies import json_response
from tamiz.api.errors import Refusal

_STATUS_NAMES = {
    401: "UNAUTHENTICATED",
    404: "NOT_FOUND",
    429: "RESOURCE_EXHAUSTED",
    500: "INTERNAL",
    503: "UNAVAILABLE",
}


class TypedRefusal(Refusal):
    """An error that has an ``errorType`` of its own."""

    def __init__(self, error_type: str, message: str, **details: Any) -> None:
        super().__init__(400, error_type.lower(), message)
        self.details = {"errorType": error_type, **details}


def unsupported(attribute: str, languages: Sequence[str], on_offer: Sequence[str]) -> TypedRefusal:
    # Google's words: some clients read the attribute and the language from them.
    message = f"Attribute {attribute} does not support request languages: {', '.join(languages)}"
    if on_offer:
        message += f". This service scores only {', '.join(on_offer)}."
    return TypedRefusal(
        "LANGUAGE_NOT_SUPPORTED_BY_ATTRIBUTE",
        message,
        languageNotSupportedByAttributeError={
            "attribute": attribute,
            "requestedLanguages": languages,
        },
    )


def error_response(refusal: Refusal) -> Response:
    status = 400 if refusal.status == 422 else refusal.status
    details = {
        "@type": "type.googleapis.com/google.commentanalyzer.v1alpha1.Error",
        "errorType": "INVALID_REQUEST",
    }
    if isinstance(refusal, TypedRefusal):
        details |= refusal.details
    error = {
        "code": status,
        "status": _STATUS_NAMES.get(status, "INVALID_ARGUMENT"),
        "message": refusal.message,
        "details": [details],
    }
    return json_response({"error": error}, status)
