"""Turns a table's rows into labelled examples: single tweets, or authors with their timelines."""

import hashlib
import logging
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import compress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tamiz.errors import InputError
from tamiz.formats.fields import list_names
from tamiz.training.labels import unify
from tamiz.training.tables import Table

logger = logging.getLogger(__name__)

# With this many authors and tweets from each, labels that never vary by tweet are the authors'.
_ENOUGH_AUTHORS, _ENOUGH_TWEETS = 10, 3
_LABELS_SHOWN = 10


@dataclass(frozen=True)
class Examples:
    """``samples`` are texts, or a list of texts for each author. ``rows`` are their first rows.

    ``spellings`` maps what was typed to the labels.
    """

    table: Table
    target: str
    unit: str
    samples: list[Any]
    labels: list[str]
    rows: list[int]
    spellings: Mapping[str | None, str]
    unlabelled: int

    @classmethod
    def of_authors(cls, timelines: Sequence[Sequence[str]], labels: Sequence[str]) -> "Examples":
        """Take labelled timelines that are in memory."""
        table = Table("", {}, hints=[None] * len(timelines))
        return cls(table, "", "author", [*timelines], [*labels], [*range(len(timelines))], {}, 0)

    def __len__(self) -> int:
        return len(self.samples)

    @property
    def hints(self) -> list[str | None]:
        return [self.table.hints[row] for row in self.rows]

    @property
    def texts(self) -> list[str]:
        if self.unit == "tweet":
            return self.samples
        return [text for timeline in self.samples for text in timeline]

    @property
    def fingerprint(self) -> str:
        """Identifies the texts, in any order, without giving any away."""
        joined = "\0".join(sorted(self.texts)).encode("utf-8", "surrogatepass")
        return hashlib.sha256(joined).hexdigest()[:16]

    def select(self, chosen: Iterable[Any]) -> "Examples":
        """Keep the examples for which ``chosen`` is true."""
        return self.take(list(compress(range(len(self)), chosen)))

    def take(self, indexes: Sequence[int] | NDArray[np.int64]) -> "Examples":
        """Keep the examples at those indexes, in that order."""
        return replace(
            self,
            samples=[self.samples[i] for i in indexes],
            labels=[self.labels[i] for i in indexes],
            rows=[self.rows[i] for i in indexes],
        )

    def groups(self, field: str | None) -> NDArray[np.int64] | None:
        """Number the values of a field. An example that has none is a group of its own."""
        if field is None:
            return None
        values = self.table.fields[field]
        return number((values[row] or "").strip().casefold() or row for row in self.rows)

    def describe(self) -> str:
        counts = Counter(self.labels)
        shown = [f"{list_names([label])}: {n:,}" for label, n in counts.most_common(_LABELS_SHOWN)]
        more = ", ..." if len(counts) > len(shown) else ""
        return f"{len(self):,} {self.unit}s ({', '.join(shown)}{more})"


def number(values: Iterable[Any]) -> NDArray[np.int64]:
    """Give equal values the same number, counting from 0."""
    numbers: dict[Any, int] = {}
    return np.array([numbers.setdefault(value, len(numbers)) for value in values], np.int64)


def labelled_examples(table: Table, target: str, unit: str) -> Examples:
    """Gather the examples that have a label. One without is unknown, not negative."""
    spellings = unify(table.fields[target])
    labels = [spellings.get(typed) for typed in table.fields[target]]
    samples: list[Any]
    if unit == "tweet":
        rows = [row for row, label in enumerate(labels) if label is not None]
        samples, total = [table.texts[row] for row in rows], len(labels)
    else:
        timelines = _timelines(table)
        firsts = [_labelled_row(table, target, labels, timeline) for timeline in timelines]
        rows, total = [row for row in firsts if row is not None], len(timelines)
        known = compress(timelines, [row is not None for row in firsts])
        samples = [[table.texts[row] for row in timeline] for timeline in known]
    if not rows:
        raise InputError(f"No row has a label in {target!r}.")
    if unlabelled := total - len(rows):
        logger.warning(f"Skipped {unlabelled:,} of {total:,} {unit}s: no label in {target!r}.")
    found = [str(labels[row]) for row in rows]
    return Examples(table, target, unit, samples, found, rows, spellings, unlabelled)


def _timelines(table: Table) -> list[list[int]]:
    """Return each author's rows. A row with no author stands alone."""
    timelines: dict[str | int, list[int]] = {}
    for row, timeline in enumerate(table.timelines):
        timelines.setdefault(row if timeline is None else timeline, []).append(row)
    return list(timelines.values())


def _labelled_row(
    table: Table, target: str, labels: list[str | None], timeline: list[int]
) -> int | None:
    known = [row for row in timeline if labels[row] is not None]
    for row in known:
        if labels[row] != labels[known[0]]:
            raise InputError(
                f"An author must have one label, but {target!r} differs between "
                f"{table.place(known[0])} and {table.place(row)}."
            )
    return known[0] if known else None


def labels_authors(table: Table, target: str) -> bool:
    """Tell whether the labels describe authors: none has two, and not by chance."""
    spellings = unify(table.fields[target])
    pairs = {
        (timeline, spellings[typed])
        for timeline, typed in zip(table.timelines, table.fields[target], strict=True)
        if typed in spellings
    }
    authors = {timeline for timeline, _ in pairs}
    if len(pairs) > len(authors) or None in authors:
        return False
    tweets = sum(timeline in authors for timeline in table.timelines)
    many = len(authors) >= _ENOUGH_AUTHORS and tweets >= _ENOUGH_TWEETS * len(authors)
    return table.whole_timelines or many
