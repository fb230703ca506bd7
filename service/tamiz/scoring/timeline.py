"""What is kept of an author's timeline while it is read."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tamiz.errors import InputError
from tamiz.limits import MAX_TEXT_CHARS, PLACES
from tamiz.models.author.base import PROFILE_INDEXES, SeenTerms, TimelineChunk, Verdict
from tamiz.models.model import Model
from tamiz.models.tweet.base import TextChunk
from tamiz.models.tweet.language import ENGLISH, OTHER, SPANISH
from tamiz.models.tweet.router import CHUNK_TEXTS, read_hints
from tamiz.results import MAX_EVIDENCE, UNSUPPORTED, Aggressiveness, Evidence
from tamiz.scoring.results import TweetResults
from tamiz.scoring.spool import Spool
from tamiz.scoring.tweets import check_texts

Tweet = str | Mapping[str, Any]
#: An author's bio and profile location, by their names in ``PROFILE_FIELDS``.
Profile = Mapping[str, str | None]

_IDS = "ids"
_SOURCES = {index: name for name, index in PROFILE_INDEXES.items()}


class Timeline:
    """The counts and observations of the chunks read so far, ``CHUNK_TEXTS`` tweets each."""

    def __init__(self, profile: Profile) -> None:
        for name, text in profile.items():
            if not isinstance(text, str | None) or len(text or "") > MAX_TEXT_CHARS:
                raise InputError(f"{name} must be a string of up to {MAX_TEXT_CHARS:,} characters.")
        given = {i: text for i, name in _SOURCES.items() if (text := profile.get(name))}
        self._profile = TextChunk([*given.values()]) if given else None
        self._profile_indexes = [*given]
        self.count = self.scored_count = self._aggressive_count = 0
        # Each model's observations, and the ids: a timeline may have millions, and needs few.
        self._kept = Spool()
        self._seen_terms: defaultdict[Model, SeenTerms] = defaultdict(dict)
        self._spanish = 0.0
        self._most_aggressive: list[tuple[float, int]] = []

    def take_texts(self, chunk: list[Tweet]) -> list[str]:
        texts: list[Any] = list(chunk)
        ids = {}
        for i, tweet in enumerate(() if {*map(type, chunk)} == {str} else chunk):
            if isinstance(tweet, Mapping):
                if "text" not in tweet:
                    raise InputError(f"Tweet {self.count + i} has no 'text'.")
                texts[i] = tweet["text"]
                if tweet.get("id") is not None:
                    ids[self.count + i] = tweet["id"]
        check_texts(texts, self.count)
        self._kept.append(_IDS, ids)
        return texts

    def add(
        self, results: TweetResults, languages: NDArray[np.int8], spanish: NDArray[np.float64]
    ) -> tuple[NDArray[np.bool_], NDArray[np.int64]]:
        """Count a chunk. Return which of its tweets are scored, and each one's index."""
        readable, indexes = languages != OTHER, np.arange(self.count, self.count + len(results))
        self.count += len(results)
        self.scored_count += int(np.count_nonzero(readable))
        # Each tweet has one vote at most, and one with no telling words has almost none.
        self._spanish += np.tanh(spanish[readable] / 8).sum()
        if "aggressive" not in results.scores:
            return readable, indexes
        flagged, scores = results.flags_of("aggressive") & readable, results.scores["aggressive"]
        found = [(-scores.item(i), indexes.item(i)) for i in flagged.nonzero()[0].tolist()]
        self._aggressive_count += len(found)
        self._most_aggressive = sorted(self._most_aggressive + found)[:MAX_EVIDENCE]
        return readable, indexes

    def observe(self, model: Model, chunk: TimelineChunk) -> None:
        if self.count > CHUNK_TEXTS:
            chunk = replace(chunk, seen_terms=self._seen_terms[model])
        self._kept.append(model, model.author_predictor.observe(chunk))

    def close(self) -> None:
        self._kept.close()

    def language(self, hint: str | None) -> int:
        if 2 * self.scored_count < self.count:
            return OTHER
        if self.count == 0:
            return ENGLISH if read_hints(hint, 1)[0] == ENGLISH else SPANISH
        return SPANISH if self._spanish >= 0 else ENGLISH

    def verdict(self, model: Model | None) -> Verdict:
        if model is None:
            return Verdict(np.empty(0), UNSUPPORTED)
        count = self.count if model.manifest.language == "any" else self.scored_count
        predictor, observations = model.author_predictor, self._kept.items(model)
        if predictor.reads_profile and self._profile:
            tokens = self._profile.tokens(model.lexicon)
            chunk = TimelineChunk(self._profile.texts, tokens, np.array(self._profile_indexes))
            observations = [predictor.observe(chunk), *observations]
        elif count == 0:
            return Verdict(np.empty(0), "too_few_tweets")
        joined = np.concatenate(observations) if len(observations) > 1 else observations[0]
        del observations
        return predictor.decide(joined, count)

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
            ids = self._kept.item(_IDS, item["index"] // CHUNK_TEXTS)
            named.append(item | {"id": ids[item["index"]]} if item["index"] in ids else item)
        return named
