"""Profiles an author: reads the timeline a stretch at a time, then asks each trait's models."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tamiz.errors import InputError
from tamiz.model import Model, versions
from tamiz.predictors.language import CODES, ENGLISH, OTHER, SPANISH
from tamiz.predictors.timeline import MAX_EVIDENCE, Stretch, Verdict
from tamiz.scoring.location import locate
from tamiz.scoring.results import PLACES, UNSUPPORTED, TweetResults
from tamiz.scoring.tweets import (
    CHUNK_TEXTS,
    Reading,
    TweetScorer,
    check_texts,
    choose_by_language,
    read_hints,
)

Tweet = str | Mapping[str, Any]

AGGRESSIVENESS, LOCATION = "aggressiveness", "location"
LOCATION_MODELS = ("country", "region")


class AuthorProfiler:
    def __init__(
        self, models: Sequence[Model], tweets: TweetScorer, thresholds: Mapping[str, float]
    ) -> None:
        self._tweets, self._thresholds = tweets, thresholds
        self._models = choose_by_language(models, "author")
        named = (LOCATION if name in LOCATION_MODELS else name for name in self._models)
        self.traits = tuple(dict.fromkeys([AGGRESSIVENESS, *named]))
        # A model goes on reading the scores that it learned from, even where others replace them.
        served = versions(models).items()
        self._sources = {
            model: tweets if model.manifest.inputs.items() <= served else TweetScorer(model.inputs, {})
            for model in models
            if model.inputs
        }

    def model_names(self, traits: Iterable[str]) -> list[str]:
        names = (LOCATION_MODELS if trait == LOCATION else [trait] for trait in traits)
        return [name for group in names for name in group if name in self._models]

    def profile(
        self, tweets: Iterable[Tweet], hint: str | None, traits: Sequence[str]
    ) -> dict[str, Any]:
        names = self.model_names(traits)
        timeline = _Timeline()
        remaining = iter(tweets)
        while chunk := list(islice(remaining, CHUNK_TEXTS)):
            self._read(timeline, chunk, hint, names, last=len(chunk) < CHUNK_TEXTS)
        language = timeline.language(hint)
        result: dict[str, Any] = {
            "language": CODES[language],
            "tweet_count": timeline.count,
            "scored_count": timeline.scored_count,
        }
        models = {name: self._models[name].get(language) for name in names}
        verdicts = {name: timeline.verdict(model) for name, model in models.items()}
        country, region = (models.get(name) for name in LOCATION_MODELS)
        if country and region and timeline.scored_count:
            verdicts["country"], verdicts["region"] = locate(
                verdicts["country"], country.manifest.labels, verdicts["region"]
            )
        answers = {
            name: self._answer(name, models[name], verdicts[name], timeline) for name in names
        }
        answers[LOCATION] = {name: answers.get(name) for name in LOCATION_MODELS}
        answers[AGGRESSIVENESS] = timeline.aggressiveness()
        return result | {trait: answers[trait] for trait in traits}

    def _read(
        self,
        timeline: "_Timeline",
        chunk: list[Tweet],
        hint: str | None,
        names: Sequence[str],
        last: bool,
    ) -> None:
        texts = timeline.take_texts(chunk)
        reading, hints = Reading(texts), read_hints(hint, len(texts))
        results: dict[TweetScorer, TweetResults] = {}
        for source in {self._tweets, *self._sources.values()}:
            scored = source.score_chunk(reading, hints)
            results[source] = TweetResults(source.attributes, scored.languages, scored.matrix, None)
            if source is self._tweets:
                readable, indexes = timeline.add(results[source], scored.languages, scored.spanish)
        # Until the last stretch, the author's language may still turn out to be any of them.
        languages = [timeline.language(hint)] if last else range(len(CODES))
        wanted = {self._models[name].get(language) for name in names for language in languages}
        for model in filter(None, wanted):
            tokens = reading[model.lexicon or next(iter(reading))]
            scores = results[self._sources.get(model, self._tweets)].scores
            stretch = Stretch(texts, tokens, indexes, scores)
            if model.manifest.language != "any":
                stretch = stretch.select(readable)
            timeline.observations[model].append(model.predictor.observe(stretch))

    def _answer(
        self, name: str, model: Model | None, verdict: Verdict, timeline: "_Timeline"
    ) -> dict[str, Any]:
        manifest = (model or next(iter(self._models[name].values()))).manifest
        scores = verdict.probabilities.round(PLACES).tolist()
        reason = {"reason": verdict.reason} if verdict.reason else {}
        evidence = timeline.with_ids(verdict.evidence)
        if manifest.threshold is not None:
            score = scores[-1] if scores else None
            threshold = self._thresholds.get(name, manifest.threshold)
            flagged = None if reason else scores[-1] >= threshold
            return {"score": score, "flagged": flagged, **reason, "evidence": evidence}
        label = None if reason else manifest.labels[verdict.probabilities.argmax()]
        by_label = dict(zip(manifest.labels, scores, strict=False))
        return {"label": label, **reason, "scores": by_label, "evidence": evidence}


class _Timeline:
    """What is kept of the stretches read so far."""

    def __init__(self) -> None:
        self.count = self.scored_count = self._aggressive_count = 0
        self.observations: defaultdict[Model, list[NDArray[Any]]] = defaultdict(list)
        self._ids: dict[int, Any] = {}
        self._spanish = 0.0
        self._most_aggressive: list[tuple[float, int]] = []

    def take_texts(self, chunk: list[Tweet]) -> list[str]:
        texts: list[Any] = list(chunk)
        for i, tweet in enumerate(chunk):
            if not isinstance(tweet, str) and isinstance(tweet, Mapping):
                if "text" not in tweet:
                    raise InputError(f"Tweet {self.count + i} has no 'text'.")
                texts[i] = tweet["text"]
                if tweet.get("id") is not None:
                    self._ids[self.count + i] = tweet["id"]
        check_texts(texts, self.count)
        return texts

    def add(
        self, results: TweetResults, languages: NDArray[np.int8], spanish: NDArray[np.float64]
    ) -> tuple[NDArray[np.bool_], NDArray[np.int64]]:
        """Count a stretch. Return which of its tweets are scored, and each one's index."""
        readable, indexes = languages != OTHER, np.arange(self.count, self.count + len(results))
        self.count += len(results)
        self.scored_count += int(readable.sum())
        # Each tweet has one vote at most, and one with no telling words has almost none.
        self._spanish += np.tanh(spanish[readable] / 8).sum()
        flagged = results.flagged["aggressive"] & readable
        self._aggressive_count += int(flagged.sum())
        found = zip((-results.scores["aggressive"][flagged]).tolist(), indexes[flagged].tolist(), strict=True)
        self._most_aggressive = sorted([*self._most_aggressive, *found])[:MAX_EVIDENCE]
        return readable, indexes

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
        if count == 0:
            return Verdict(np.empty(0), "too_few_tweets")
        verdict: Verdict = model.predictor.decide(np.concatenate(self.observations[model]), count)
        return verdict

    def aggressiveness(self) -> dict[str, Any]:
        if self.scored_count == 0:
            reason = UNSUPPORTED if self.count else "too_few_tweets"
            return {"count": 0, "share": None, "reason": reason, "evidence": []}
        evidence = [{"index": index, "score": -score} for score, index in self._most_aggressive]
        return {
            "count": self._aggressive_count,
            "share": round(self._aggressive_count / self.scored_count, PLACES),
            "evidence": self.with_ids(evidence),
        }

    def with_ids(self, evidence: Sequence[dict[str, Any]]) -> list[dict[str, Any]]:
        return [
            item | {"id": self._ids[item["index"]]} if item["index"] in self._ids else item
            for item in evidence[:MAX_EVIDENCE]
        ]
