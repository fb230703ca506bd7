"""Profiles authors: reads their timelines a chunk at a time, then asks each trait's models."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from itertools import islice
from typing import Any

import numpy as np

from tamiz.errors import InputError
from tamiz.limits import PLACES
from tamiz.models.author.base import TimelineChunk, Verdict
from tamiz.models.manifest import Manifest
from tamiz.models.model import Model, by_key
from tamiz.models.predictor import Predictor
from tamiz.models.tweet.base import TextChunk
from tamiz.models.tweet.language import CODES, OTHER
from tamiz.models.tweet.router import choose_by_language
from tamiz.results import flag_result, label_result
from tamiz.scoring.author_batch import AuthorBatch, in_batches
from tamiz.scoring.listed_words import ListedWords
from tamiz.scoring.location import locate
from tamiz.scoring.results import TweetResults
from tamiz.scoring.timeline import Timeline
from tamiz.scoring.tweets import TweetScorer

AGGRESSIVENESS, LOCATION = "aggressiveness", "location"
LOCATION_MODELS = ("country", "region")


class AuthorProfiler:
    """Tweets are scored without the allowed ones among ``words``, as they would be alone."""

    def __init__(
        self,
        models: Sequence[Model],
        tweets: TweetScorer,
        thresholds: Mapping[str, float],
        words: ListedWords | None = None,
    ) -> None:
        self._thresholds, self._words = thresholds, words
        self._aggression = _for_aggressiveness(models, tweets, thresholds)
        # Where nobody asks for aggressiveness, the encoder need not read a tweet.
        self._languages = TweetScorer([m for m in models if m.manifest.unit == "language"], {})
        self._models = choose_by_language(models, "author")
        named = (LOCATION if name in LOCATION_MODELS else name for name in self._models)
        self.traits = tuple(dict.fromkeys([AGGRESSIVENESS, *named]))
        # A model goes on reading the scores that it learned from, even where others replace them.
        scorers: dict[tuple[tuple[str, str], ...], TweetScorer] = {(): tweets}
        self._sources: dict[Model, TweetScorer] = {}
        for model in models:
            if model.inputs and model.manifest.unit == "author":
                inputs = model.manifest.inputs.items()
                key = () if inputs <= by_key(models).items() else tuple(sorted(inputs))
                if key not in scorers:
                    scorers[key] = TweetScorer(model.inputs, {})
                self._sources[model] = scorers[key]

    def model_names(self, traits: Iterable[str]) -> list[str]:
        names = (LOCATION_MODELS if trait == LOCATION else [trait] for trait in traits)
        return [name for group in names for name in group if name in self._models]

    def profile_each(
        self, timelines: Iterable[Timeline | InputError]
    ) -> Iterator[dict[str, Any] | InputError]:
        """Yield each author's result in order, or else what is wrong with that author."""
        for batch in in_batches(timelines):
            by_traits: dict[tuple[str, ...], list[Timeline]] = defaultdict(list)
            for item in batch:
                if isinstance(item, Timeline):
                    by_traits[tuple(item.traits)].append(item)
            results: dict[Timeline | InputError, dict[str, Any] | InputError] = {}
            for alike in by_traits.values():
                has_unread_tweets = alike[0].may_go_on
                try:
                    results.update(zip(alike, self.profile(alike), strict=True))
                except InputError as error:
                    if not has_unread_tweets:
                        raise
                    results[alike[0]] = error
            yield from (results[item] if isinstance(item, Timeline) else item for item in batch)

    def profile(self, timelines: Sequence[Timeline]) -> list[dict[str, Any]]:
        """Profile one batch of authors, of whom the same traits are asked."""
        traits = timelines[0].traits
        names = self.model_names(traits)
        scorer = self._aggression if AGGRESSIVENESS in traits else self._languages
        with closing(AuthorBatch(timelines)) as batch:
            for chunk in batch.chunks():
                self._read(batch, chunk, scorer, names)
            return self._results(batch, traits, names)

    def _read(
        self, batch: AuthorBatch, chunk: TextChunk, scorer: TweetScorer, names: Sequence[str]
    ) -> None:
        judged, hints = self._words.apply(chunk)[0] if self._words else chunk, batch.hints()
        results: dict[TweetScorer, TweetResults] = {}
        needed = {source for model, source in self._sources.items() if model.manifest.name in names}
        flags = {}
        for source in {scorer, *needed}:
            scored = source.router.score(judged, hints)
            results[source] = TweetResults(source.attributes, scored.languages, scored.matrix, None)
            flags[source] = source.router.flags(scored) if source in needed else {}
            if source is scorer:
                readable = scored.languages != OTHER
                batch.add(results[source], readable, scored.spanish)
        views: dict[Hashable, TimelineChunk] = {}
        for model, authors in batch.observed_by([self._models[name] for name in names]).items():
            source = self._sources.get(model, scorer)
            reads_all = model.manifest.language == "any"
            if (key := (source, model.lexicon, reads_all, *authors)) not in views:
                tokens, scores = chunk.tokens(model.lexicon), results[source].scores
                whole = TimelineChunk(
                    chunk.texts, tokens, batch.indexes, scores, flags[source], starts=batch.starts
                )
                views[key] = (whole if reads_all else whole.select(readable)).of_authors(authors)
            batch.observe(model, views[key])

    def _results(
        self, batch: AuthorBatch, traits: Sequence[str], names: Sequence[str]
    ) -> list[dict[str, Any]]:
        timelines = batch.timelines
        languages = [timeline.language() for timeline in timelines]
        verdicts = {name: batch.verdicts(self._models[name], languages) for name in names}
        if verdicts.keys() >= {*LOCATION_MODELS}:
            self._locate(verdicts["country"], verdicts["region"], languages)
        answers: dict[str, Sequence[Any]] = {
            name: self._answers(name, timelines, languages, verdicts[name]) for name in names
        }
        places = (answers.get(name, [None] * len(timelines)) for name in LOCATION_MODELS)
        answers[LOCATION] = [{"country": c, "region": r} for c, r in zip(*places, strict=True)]
        answers[AGGRESSIVENESS] = [timeline.aggressiveness() for timeline in timelines]
        results: list[dict[str, Any]] = [
            {"language": CODES[i], "tweet_count": each.count, "scored_count": each.scored_count}
            for i, each in zip(languages, timelines, strict=True)
        ]
        for trait in traits:
            for result, answer in zip(results, answers[trait], strict=True):
                result[trait] = answer
        return results

    def _locate(
        self, countries: list[Verdict], regions: list[Verdict], languages: Sequence[int]
    ) -> None:
        """Reconcile each author's two verdicts, in place."""
        by_country, by_region = (self._models[name] for name in LOCATION_MODELS)
        for i, language in enumerate(languages):
            if language in by_region and len(countries[i].probabilities):
                labels = by_country[language].manifest.labels
                countries[i], regions[i] = locate(countries[i], labels, regions[i])

    def _answers(
        self,
        name: str,
        timelines: Sequence[Timeline],
        languages: Sequence[int],
        verdicts: Sequence[Verdict],
    ) -> list[dict[str, Any]]:
        models = self._models[name]
        first, answers = next(iter(models.values())), []
        # Rounding an array takes longer than building its answer, so all are rounded at once.
        rounded = iter(np.concatenate([v.probabilities for v in verdicts]).round(PLACES).tolist())
        for timeline, language, verdict in zip(timelines, languages, verdicts, strict=True):
            scores = list(islice(rounded, len(verdict.probabilities)))
            answer = self._answer(models.get(language, first).manifest, verdict, scores)
            answer["evidence"] = timeline.with_ids(verdict.evidence) if verdict.evidence else []
            answers.append(answer)
        return answers

    def _answer(self, manifest: Manifest, verdict: Verdict, scores: list[float]) -> Any:
        if manifest.threshold is None:
            best = verdict.reason or int(verdict.probabilities.argmax())
            return label_result(manifest.labels, scores, best)
        flagged, reason = verdict.flag(self._thresholds.get(manifest.name, manifest.threshold))
        return flag_result(scores[-1] if scores else None, flagged, reason)


def _for_aggressiveness(
    models: Sequence[Model], tweets: TweetScorer, thresholds: Mapping[str, float]
) -> TweetScorer:
    """Return ``tweets``, unless it would run an encoder that ``aggressive`` does not read."""
    own = [m for m in models if m.manifest.unit == "language" or m.manifest.name == "aggressive"]
    others = (model for model in models if model.manifest.unit == "tweet")
    if _encoders(others) <= _encoders(own):
        return tweets
    return TweetScorer(own, thresholds)


def _encoders(models: Iterable[Model]) -> set[Predictor]:
    return {each.predictor for model in models for each in model.inputs}
