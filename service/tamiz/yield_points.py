"""Places in long work at which a server may pause it, to serve others, or drop it."""

from collections.abc import Callable
from contextvars import ContextVar

#: Called at each yield point. It returns when the work may go on.
on_yield_point: ContextVar[Callable[[], None] | None] = ContextVar("on_yield_point", default=None)


def yield_point() -> None:
    """Call this between pieces of work, and with no lock held."""
    if pause := on_yield_point.get():
        pause()
