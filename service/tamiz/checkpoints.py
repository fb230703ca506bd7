"""Places in long work at which a server may pause it, to serve others, or drop it."""

from collections.abc import Callable
from contextvars import ContextVar

#: Called at each checkpoint. It returns when the work may go on.
on_checkpoint: ContextVar[Callable[[], None] | None] = ContextVar("on_checkpoint", default=None)


def checkpoint() -> None:
    """Call this between pieces of work, and with no lock held."""
    if pause := on_checkpoint.get():
        pause()
