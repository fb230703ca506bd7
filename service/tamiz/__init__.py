"""Tamiz scores tweets for aggression and profiles their authors."""

from typing import TYPE_CHECKING, Any

from tamiz.errors import TamizError

if TYPE_CHECKING:
    from tamiz.scoring import Scorer

__all__ = ["Scorer", "TamizError"]


def __getattr__(name: str) -> Any:
    # The command line must set thread counts before NumPy is imported, so this import waits.
    if name == "Scorer":
        from tamiz.scoring import Scorer

        return Scorer
    raise AttributeError(f"module 'tamiz' has no attribute {name!r}")
