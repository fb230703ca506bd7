"""The console at ``/``: a static page that calls the API."""

from flask import Blueprint, Response

blueprint = Blueprint("console", __name__, static_folder="static", static_url_path="/static")

# The pages show strangers' text beside an API key. Trusted Types makes the browser refuse any
# string written as HTML, so a slip in the scripts fails instead of running a tweet's markup.
CONTENT_SECURITY_POLICY = "; ".join(
    [
        "default-src 'none'",
        "script-src 'self'",
        "style-src 'self'",
        "img-src 'self'",
        "connect-src 'self'",
        "base-uri 'none'",
        "form-action 'none'",
        "frame-ancestors 'none'",
        "require-trusted-types-for 'script'",
    ]
)


@blueprint.get("/")
def index() -> Response:
    return blueprint.send_static_file("console.html")


@blueprint.after_request
def protect(response: Response) -> Response:
    response.headers["Content-Security-Policy"] = CONTENT_SECURITY_POLICY
    response.headers["X-Content-Type-Options"] = "nosniff"
    response.headers["Referrer-Policy"] = "no-referrer"
    return response
