"""Profiles an author: reads the timeline a chunk at a time, then asks each trait's models."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from contextlib import closing
from itertools import islice
from typing import Any, cast

from tamiz.limits import PLACES
from tamiz.models.author.base import TimelineChunk, Verdict
from tamiz.models.model import Model, by_key
from tamiz.models.tweet.base import TextChunk
from tamiz.models.tweet.language import CODES
from tamiz.models.tweet.router import CHUNK_TEXTS, choose_by_language, read_hints
from tamiz.results import AuthorResult, FlagResult, LabelResult, Language, flag_result, label_result
from tamiz.scoring.listed_words import ListedWords
from tamiz.scoring.location import locate
from tamiz.scoring.results import TweetResults
from tamiz.scoring.timeline import Profile, Timeline, Tweet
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
        self._tweets, self._thresholds, self._words = tweets, thresholds, words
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

    def profile(
        self, tweets: Iterable[Tweet], hint: str | None, traits: Sequence[str], profile: Profile
    ) -> dict[str, Any]:
        with closing(Timeline(profile)) as timeline:
            return self._profile(timeline, tweets, hint, traits)

    def _profile(
        self, timeline: Timeline, tweets: Iterable[Tweet], hint: str | None, traits: Sequence[str]
    ) -> dict[str, Any]:
        names = self.model_names(traits)
        remaining, scorer = (
            iter(tweets),
            self._tweets if AGGRESSIVENESS in traits else self._languages,
        )
        while some := list(islice(remaining, CHUNK_TEXTS)):
            self._read(timeline, scorer, some, hint, names, last=len(some) < CHUNK_TEXTS)
        language = timeline.language(hint)
        result: AuthorResult = {
            "language": cast(Language, CODES[language]),
            "tweet_count": timeline.count,
            "scored_count": timeline.scored_count,
        }
        models = {name: self._models[name].get(language) for name in names}
        verdicts = {name: timeline.verdict(model) for name, model in models.items()}
        country, region = (models.get(name) for name in LOCATION_MODELS)
        if country and region and len(verdicts["country"].probabilities):
            verdicts["country"], verdicts["region"] = locate(
                verdicts["country"], country.manifest.labels, verdicts["region"]
            )
        answers: dict[str, Any] = {
            name: {
                **self._answer(name, models[name], verdict),
                "evidence": timeline.with_ids(verdict.evidence),
            }
            for name, verdict in verdicts.items()
        }
        answers[LOCATION] = {name: answers.get(name) for name in LOCATION_MODELS}
        answers[AGGRESSIVENESS] = timeline.aggressiveness()
        return {**result, **{trait: answers[trait] for trait in traits}}

    def _read(
        self,
        timeline: Timeline,
        scorer: TweetScorer,
        tweets: list[Tweet],
        hint: str | None,
        names: Sequence[str],
        last: bool,
    ) -> None:
        texts = timeline.take_texts(tweets)
        chunk, hints = TextChunk(texts), read_hints(hint, len(texts))
        judged = self._words.apply(chunk)[0] if self._words else chunk
        results: dict[TweetScorer, TweetResults] = {}
        needed = {source for model, source in self._sources.items() if model.manifest.name in names}
        flags = {}
        for source in {scorer, *needed}:
            scored = source.router.score(judged, hints)
            results[source] = TweetResults(source.attributes, scored.languages, scored.matrix, None)
            flags[source] = source.router.flags(scored) if source in needed else {}
            if source is scorer:
                readable, indexes = timeline.add(results[source], scored.languages, scored.spanish)
        # Until the last chunk, the author's language may still turn out to be any of them.
        languages = [timeline.language(hint)] if last else range(len(CODES))
        wanted = {self._models[name].get(language) for name in names for language in languages}
        views: dict[Hashable, TimelineChunk] = {}
        for model in filter(None, wanted):
            source = self._sources.get(model, scorer)
            reads_all = model.manifest.language == "any"
            if (key := (source, model.lexicon, reads_all)) not in views:
                tokens, scores = chunk.tokens(model.lexicon), results[source].scores
                whole = TimelineChunk(texts, tokens, indexes, scores, flags[source])
                views[key] = whole if reads_all else whole.select(readable)
            timeline.observe(model, views[key])

    def _answer(self, name: str, model: Model | None, verdict: Verdict) -> FlagResult | LabelResult:
        manifest = (model or next(iter(self._models[name].values()))).manifest
        scores = verdict.probabilities.round(PLACES).tolist()
        if manifest.threshold is None:
            best = verdict.reason or int(verdict.probabilities.argmax())
            return label_result(manifest.labels, scores, best)
        flagged, reason = verdict.flag(self._thresholds.get(name, manifest.threshold))
        return flag_result(scores[-1] if scores else None, flagged, reason)
