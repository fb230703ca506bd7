"""The API reference at ``/docs``: Swagger UI, from the files that flask-swagger-ui installs.

That package's own page has an inline script, and absolute paths that break under a proxy's prefix.
"""

from functools import cache
from importlib.resources import files
from mimetypes import guess_type

from flask import Blueprint, Response, request
from werkzeug.http import generate_etag

blueprint = Blueprint("reference", __name__, static_folder="static")

CONTENT_SECURITY_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; "
    "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)


@blueprint.get("/docs")
def page() -> Response:
    response = blueprint.send_static_file("reference.html")
    response.headers["Content-Security-Policy"] = CONTENT_SECURITY_POLICY
    response.headers["Referrer-Policy"] = "no-referrer"
    return response


@blueprint.get("/docs/<any('swagger-ui.css', 'swagger-ui-bundle.js'):name>")
def viewer_file(name: str) -> Response:
    content, etag = _read(name)
    response = Response(content, mimetype=guess_type(name)[0])
    response.set_etag(etag)
    response.make_conditional(request)
    return response


@cache
def _read(name: str) -> tuple[bytes, str]:
    """Read once, so that any number of slow downloads share one copy of 2 MB."""
    content = files("flask_swagger_ui").joinpath("dist", name).read_bytes()
    return content, generate_etag(content)
