"""One author's timeline: the chunk that is being read, and what is kept of those before it."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import islice
from typing import Any

from tamiz.errors import InputError
from tamiz.limits import MAX_TEXT_CHARS, PLACES
from tamiz.models.author.base import PROFILE_INDEXES
from tamiz.models.samples import check_is_list
from tamiz.models.tweet.language import ENGLISH, OTHER, SPANISH
from tamiz.models.tweet.router import CHUNK_TEXTS, read_hints
from tamiz.results import MAX_EVIDENCE, UNSUPPORTED, Aggressiveness, Evidence
from tamiz.scoring.spool import Spool
from tamiz.scoring.tweets import check_texts

Tweet = str | Mapping[str, Any]

_IDS = "ids"
_SOURCES = {index: name for name, index in PROFILE_INDEXES.items()}


class Timeline:
    """Reads and checks the first chunk at once, so that a bad author fails before joining others.

    ``texts`` is the present chunk, of up to ``CHUNK_TEXTS`` tweets, and ``count`` includes it.
    ``profile`` may have a bio and a location, by their names in ``PROFILE_FIELDS``.
    """

    def __init__(
        self,
        tweets: Iterable[Tweet],
        hint: str | None,
        traits: Sequence[str],
        profile: Mapping[str, Any],
    ) -> None:
        self.hint, self.traits = hint, traits
        #: The profile's texts, by the indexes that stand for them.
        self.profile: dict[int, str] = {}
        for index, name in _SOURCES.items():
            if (text := profile.get(name)) is None:
                continue
            if not isinstance(text, str) or len(text) > MAX_TEXT_CHARS:
                raise InputError(f"{name} must be a string of up to {MAX_TEXT_CHARS:,} characters.")
            if text:
                self.profile[index] = text
        if not isinstance(tweets, list):
            check_is_list(tweets)
            if not hasattr(tweets, "__iter__") and not hasattr(tweets, "__getitem__"):
                raise InputError(f"Expected a list of tweets, not {type(tweets).__name__}.")
        self.count = self.scored_count = self._aggressive_count = 0
        self.texts: list[str] = []
        self._spanish = 0.0
        self._most_aggressive: list[tuple[float, int]] = []
        # A timeline may have millions of ids, and needs few.
        self._remaining, self._ids = iter(tweets), Spool()
        self._read()

    def advance(self) -> None:
        """Read the next chunk, which is empty after the last."""
        if self.may_go_on:
            self._read()
        else:
            self.texts = []

    @property
    def may_go_on(self) -> bool:
        return len(self.texts) == CHUNK_TEXTS

    def _read(self) -> None:
        texts: list[Any] = list(islice(self._remaining, CHUNK_TEXTS))
        ids = {}
        for i, tweet in enumerate(() if {*map(type, texts)} == {str} else texts):
            if isinstance(tweet, dict | Mapping):
                if "text" not in tweet:
                    raise InputError(f"Tweet {self.count + i} has no 'text'.")
                texts[i] = tweet["text"]
                if tweet.get("id") is not None:
                    ids[self.count + i] = tweet["id"]
        check_texts(texts, self.count)
        self._ids.append(_IDS, ids)
        self.texts = texts
        self.count += len(texts)

    def add_scored(self, count: int, spanish: float) -> None:
        """Count the chunk's scored tweets, and their votes for Spanish over English."""
        self.scored_count += count
        self._spanish += spanish

    def add_aggressive(self, found: list[tuple[float, int]]) -> None:
        """Count flagged tweets, each given as its negated score and its index."""
        self._aggressive_count += len(found)
        self._most_aggressive = sorted(self._most_aggressive + found)[:MAX_EVIDENCE]

    def close(self) -> None:
        self._ids.close()

    def language(self) -> int:
        if 2 * self.scored_count < self.count:
            return OTHER
        if self.count == 0:
            return ENGLISH if read_hints([self.hint], 1)[0] == ENGLISH else SPANISH
        return SPANISH if self._spanish >= 0 else ENGLISH

    def aggressiveness(self) -> Aggressiveness:
        if self.scored_count == 0:
            reason = UNSUPPORTED if self.count else "too_few_tweets"
            return {"count": 0, "share": None, "reason": reason, "evidence": []}
        evidence = [Evidence(index=index, score=-score) for score, index in self._most_aggressive]
        return {
            "count": self._aggressive_count,
            "share": round(self._aggressive_count / self.scored_count, PLACES),
            "evidence": self.with_ids(evidence),
        }

    def with_ids(self, evidence: Sequence[Evidence]) -> list[Evidence]:
        named = []
        for item in evidence[:MAX_EVIDENCE]:
            if item["index"] in _SOURCES:
                sourced = Evidence(source=_SOURCES[item["index"]]) | item
                del sourced["index"]
                named.append(sourced)
                continue
            ids = self._ids.item(_IDS, item["index"] // CHUNK_TEXTS)
            named.append(item | {"id": ids[item["index"]]} if item["index"] in ids else item)
        return named
