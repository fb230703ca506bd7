"""An attribute in service."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Attribute:
    """Where an attribute stands among the columns of scores.

    A binary one has one column, and a threshold for each language in ``CODES``. Any other has a
    column for each of its labels.
    """

    name: str
    column: int
    labels: tuple[str, ...]
    thresholds: tuple[float, ...] | None

    @property
    def columns(self) -> slice:
        return slice(self.column, self.column + (1 if self.thresholds else len(self.labels)))
