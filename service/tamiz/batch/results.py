"""The rows that a job writes. Files and Spark both get them from here."""

import pickle
from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from tamiz.batch.columns import columns_of
from tamiz.batch.grouping import Part
from tamiz.batch.timelines import GatheredTimeline, PackedRows, add_evidence_text
from tamiz.formats.accounts import profile_of
from tamiz.formats.records import NO_TWEETS
from tamiz.formats.rows import NOT_A_POST, Id, Problem, Row
from tamiz.formats.writers import Columns, Result, leaves
from tamiz.scoring import Scorer
from tamiz.scoring.results import TweetResults

NO_AUTHOR = Problem("missing_author", "The row names no author, or a deleted one.")
ROUNDED_AUTHOR = Problem(
    "rounded_author",
    "A spreadsheet has rounded the author's id, so that several people may share it. "
    "Choose another field with --author-field, or export the ids as text.",
)

_ERROR: Columns = {"code": str, "message": object, "file": object, "line": int}


@dataclass(frozen=True)
class Task:
    """What to compute. ``keep`` names fields of the input to copy into each result."""

    scorer: Scorer = field(repr=False)
    language: str | None = None
    keep: Sequence[str] = ()

    @property
    def versions(self) -> Mapping[str, str]:
        raise NotImplementedError

    def own_columns(self) -> Columns:
        """Return the fields that the scorer gives, with their types."""
        raise NotImplementedError

    @cached_property
    def columns(self) -> Columns:
        kept = dict.fromkeys(self.kept_names.values(), object)
        models = dict.fromkeys(self.versions, str)
        return {"id": object, **self.own_columns(), **kept, "error": _ERROR, "models": models}

    @cached_property
    def kept_names(self) -> dict[str, str]:
        """A kept label called ``aggressive`` must not replace the score: it gets a prefix."""
        own = {"id": object, "models": object, "error": _ERROR, **self.own_columns()}
        taken = {*own, *("_".join(path) for path, _ in leaves(own))}
        names = {}
        for name in dict.fromkeys(self.keep):
            names[name] = free_name(name, taken)
            taken.add(names[name])
        return names

    def kept(self, row: Row) -> Result:
        return {renamed: row.field(name) for name, renamed in self.kept_names.items()}

    def failure(self, row: Row, identifier: Id | None, problem: Problem) -> Result:
        error = {**problem._asdict(), "file": row.file, "line": row.line}
        return {"id": identifier, **self.kept(row), "error": error, "models": self.versions}


def free_name(name: str, taken: Iterable[str]) -> str:
    lowered = {each.lower() for each in taken}
    while name.lower() in lowered:
        name = f"input_{name}"
    return name


@dataclass(frozen=True)
class TweetTask(Task):
    explain: bool = False
    policy: str | None = None

    def __post_init__(self) -> None:
        self.scorer.chosen_policy(self.policy)

    @property
    def versions(self) -> Mapping[str, str]:
        return self.scorer.tweet_versions

    def own_columns(self) -> Columns:
        without = ["evidence"] if self.explain else ["evidence", "spans"]
        return columns_of(self.scorer.tweet_fields, self.scorer.labels, without)

    def score(self, rows: Sequence[Row]) -> TweetResults:
        """Score rows that have no error."""
        hints = [row.language or self.language for row in rows]
        hint = hints[0] if len(set(hints)) == 1 else hints
        texts = [row.text for row in rows]
        return self.scorer.score_tweets(texts, hint, explain=self.explain, policy=self.policy)

    def results(self, rows: Sequence[Row]) -> list[Result]:
        """Return one result for each row, in order."""
        scored = iter(self.score([row for row in rows if row.error is None]).to_dicts())
        versions = self.versions
        results = []
        for row in rows:
            if row.error is not None:
                results.append(self.failure(row, row.id, row.error))
                continue
            result = next(scored) if row.id is None else {"id": row.id, **next(scored)}
            if self.keep:
                result |= self.kept(row)
            result["models"] = versions
            results.append(result)
        return results


@dataclass(frozen=True)
class AuthorTask(Task):
    traits: Sequence[str] | None = None
    evidence_text: bool = False
    #: Where the profile is. ``None`` looks under the usual names, and "" nowhere.
    bio_field: str | None = None
    location_field: str | None = None

    @property
    def versions(self) -> Mapping[str, str]:
        return self.scorer.author_versions

    def own_columns(self) -> Columns:
        unwanted = {*self.scorer.traits} - {*self.scorer.chosen_traits(self.traits)}
        fields = {
            name: hint for name, hint in self.scorer.author_fields.items() if name not in unwanted
        }
        return columns_of(fields, self.scorer.labels, ["spans"], self.evidence_text)

    def parts(self, rows: Sequence[Row]) -> list[Part]:
        """Reduce rows to one part for each timeline among them, ready to be sorted on disk."""
        timelines: dict[str | int, list[Row]] = {}
        for index, row in enumerate(rows):
            timelines.setdefault(index if row.timeline is None else row.timeline, []).append(row)
        return [
            (key.encode(errors="surrogatepass") if isinstance(key, str) else None, self._pack(rows))
            for key, rows in timelines.items()
        ]

    def results(self, timelines: Iterable[Iterable[bytes]]) -> Iterator[Result]:
        """Yield each author's profile or, as over HTTP, the errors of any malformed tweets.

        One author's parts are used up before the next author's are asked for.
        """
        waiting: deque[GatheredTimeline] = deque()

        def gather(parts: Iterable[bytes]) -> dict[str, Any]:
            waiting.append(own := GatheredTimeline(parts))
            return {"tweets": own.tweets(), "language": own.first.language, **own.profile}

        authors, versions = map(gather, timelines), self.versions
        try:
            for result in self.scorer.profile_authors(authors, self.language, self.traits):
                with closing(waiting.popleft()) as timeline:
                    if timeline.failures:
                        yield from timeline.failures
                        continue
                    if self.evidence_text:
                        add_evidence_text(result, timeline)
                first = timeline.first
                yield {"id": first.author, **result, **first.kept, "models": versions}
        finally:
            for timeline in waiting:
                timeline.close()

    def _pack(self, rows: Sequence[Row]) -> bytes:
        tweets: list[Any] = []
        failures = []
        for row in rows:
            if row.error is None and row.timeline is not None:
                tweets.append(row.text if row.id is None else {"text": row.text, "id": row.id})
            elif row.error not in (NO_TWEETS, NOT_A_POST):
                problem = row.error or (NO_AUTHOR if row.author is None else ROUNDED_AUTHOR)
                failures.append(self.failure(row, row.author, problem))
        first = rows[0]
        profile = profile_of(rows, {"bio": self.bio_field, "profile_location": self.location_field})
        kept, packed = self.kept(first), pickle.dumps(tweets)
        return pickle.dumps(
            PackedRows(first.author, first.language, kept, profile, failures, packed)
        )
