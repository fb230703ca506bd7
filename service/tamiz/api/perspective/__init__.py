"""Perspective's API, so that its clients move here by changing one URL."""

from tamiz.api.perspective.errors import error_response
from tamiz.api.perspective.routes import ANALYZE_PATH, BATCH_PATH, blueprint

__all__ = ["ANALYZE_PATH", "BATCH_PATH", "blueprint", "error_response"]
