"""Tamiz scores tweets for aggression and profiles their authors."""

import os
from typing import TYPE_CHECKING, Any

from tamiz.errors import TamizError

if TYPE_CHECKING:
    from tamiz.scoring import Scorer

__all__ = ["Scorer", "TamizError"]

# ONNX Runtime's wheels report to Microsoft, unless this is set before they are imported.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")


def __getattr__(name: str) -> Any:
    # The command line must set thread counts before NumPy is imported, so this import waits.
    if name == "Scorer":
        from tamiz.scoring import Scorer

        return Scorer
    raise AttributeError(f"module 'tamiz' has no attribute {name!r}")
