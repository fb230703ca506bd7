"""Authors who are profiled together: many short timelines in one chunk, or one long timeline."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import accumulate, chain, groupby

import numpy as np
from numpy.typing import NDArray

from tamiz.errors import InputError
from tamiz.models.author.base import SeenTerms, TimelineChunk, Verdict
from tamiz.models.model import Model
from tamiz.models.tweet.base import TextChunk
from tamiz.models.tweet.language import CODES
from tamiz.models.tweet.router import CHUNK_TEXTS, read_hints
from tamiz.results import UNSUPPORTED
from tamiz.scoring.results import TweetResults
from tamiz.scoring.spool import Spool
from tamiz.scoring.timeline import Timeline
from tamiz.yield_points import yield_point

# With ``CHUNK_TEXTS``, these bound a batch's memory and the time between two yield points.
BATCH_AUTHORS, BATCH_CHARS = 128, 1 << 18

_UNSUPPORTED, _NO_TWEETS = Verdict(np.empty(0), UNSUPPORTED), Verdict(np.empty(0), "too_few_tweets")


def in_batches(items: Iterable[Timeline | InputError]) -> Iterator[list[Timeline | InputError]]:
    """Keep the order. A timeline that may outlast its first chunk is alone in its batch, and is
    yielded before the next item is asked for.
    """
    batch: list[Timeline | InputError] = []
    tweets = chars = 0
    for item in items:
        count, size, alone = 0, 0, False
        if isinstance(item, Timeline):
            count, alone = item.count, item.may_go_on
            size = sum(map(len, item.texts)) + sum(map(len, item.profile.values()))
        if batch and (alone or tweets + count > CHUNK_TEXTS or chars + size > BATCH_CHARS):
            yield batch
            batch, tweets, chars = [], 0, 0
        batch.append(item)
        tweets, chars = tweets + count, chars + size
        if alone or len(batch) == BATCH_AUTHORS:
            yield batch
            batch, tweets, chars = [], 0, 0
    if batch:
        yield batch


class AuthorBatch:
    """Numbers its authors from 0, and keeps each model's observations of them."""

    def __init__(self, timelines: Sequence[Timeline]) -> None:
        self.timelines = timelines
        self._kept = Spool()
        self._seen_terms: defaultdict[Model, SeenTerms] = defaultdict(dict)
        profiles = [timeline.profile for timeline in timelines]
        texts = [text for profile in profiles for text in profile.values()]
        self._profiles = TextChunk(texts) if texts else None

    def chunks(self) -> Iterator[TextChunk]:
        """Yield the authors' tweets, end to end. Only a lone author has a second chunk."""
        while texts := [text for timeline in self.timelines for text in timeline.texts]:
            self._sizes = [len(timeline.texts) for timeline in self.timelines]
            self.starts = [0, *accumulate(self._sizes[:-1])]
            places = (range(each.count - len(each.texts), each.count) for each in self.timelines)
            self.indexes = np.fromiter(chain.from_iterable(places), np.int64, len(texts))
            yield TextChunk(texts)
            for timeline in self.timelines:
                timeline.advance()

    def hints(self) -> NDArray[np.int8]:
        """Return the hint of each tweet in the present chunk."""
        hints = [timeline.hint for timeline in self.timelines]
        return read_hints(hints, len(hints)).repeat(self._sizes)

    def add(
        self, results: TweetResults, readable: NDArray[np.bool_], spanish: NDArray[np.float64]
    ) -> None:
        """Count the present chunk's scored tweets, and the aggressive ones among them."""
        count = len(self.timelines)
        authors = np.arange(count).repeat(self._sizes)
        scored_authors = authors[readable]
        counts = np.bincount(scored_authors, minlength=count).tolist()
        # Each tweet has one vote at most, and one with no telling words has almost none.
        votes = np.bincount(scored_authors, np.tanh(spanish[readable] / 8), count).tolist()
        for timeline, scored, vote in zip(self.timelines, counts, votes, strict=True):
            timeline.add_scored(scored, vote)
        if "aggressive" in results.scores:
            flagged = (results.flags_of("aggressive") & readable).nonzero()[0].tolist()
            scores = results.scores["aggressive"]
            for author, own in groupby(flagged, authors.item):
                found = [(-scores.item(i), self.indexes.item(i)) for i in own]
                self.timelines[author].add_aggressive(found)

    def judged_by(
        self, models: Mapping[int, Model], languages: Sequence[int]
    ) -> dict[Model, list[int]]:
        """Return the authors whom each of one name's ``models`` judges, given their languages."""
        found = defaultdict(list)
        for author, (timeline, language) in enumerate(zip(self.timelines, languages, strict=True)):
            model = models.get(language)
            if model and (
                timeline.count or (timeline.profile and model.author_predictor.reads_profile)
            ):
                found[model].append(author)
        return found

    def observed_by(self, models: Iterable[Mapping[int, Model]]) -> dict[Model, list[int]]:
        """Return the authors of the present chunk whom each model must observe."""
        # Until the last chunk, the author's language may still turn out to be any of them.
        if self.timelines[0].may_go_on:
            return {each[i]: [0] for each in models for i in range(len(CODES)) if i in each}
        languages = [timeline.language() for timeline in self.timelines]
        return {m: own for each in models for m, own in self.judged_by(each, languages).items()}

    def observe(self, model: Model, chunk: TimelineChunk) -> None:
        yield_point()
        if self.timelines[0].count > CHUNK_TEXTS:
            chunk = replace(chunk, seen_terms=self._seen_terms[model])
        self._kept.append(model, model.author_predictor.observe_each(chunk))

    def verdicts(self, models: Mapping[int, Model], languages: Sequence[int]) -> list[Verdict]:
        """Return each author's verdict under the one of ``models`` that has their language."""
        yield_point()
        verdicts = [_NO_TWEETS if language in models else _UNSUPPORTED for language in languages]
        for model, authors in self.judged_by(models, languages).items():
            predictor, observations = model.author_predictor, self._kept.items(model)
            own, reads_all = [self.timelines[i] for i in authors], model.manifest.language == "any"
            if predictor.reads_profile and any(timeline.profile for timeline in own):
                profiles = self._profile_chunk(model).of_authors(authors)
                observations.insert(0, predictor.observe_each(profiles))
            counts = [each.count if reads_all else each.scored_count for each in own]
            decided = predictor.decide_each(observations, counts)
            for author, verdict in zip(authors, decided, strict=True):
                verdicts[author] = verdict
        return verdicts

    def _profile_chunk(self, model: Model) -> TimelineChunk:
        assert self._profiles
        profiles = [timeline.profile for timeline in self.timelines]
        return TimelineChunk(
            self._profiles.texts,
            self._profiles.tokens(model.lexicon),
            np.array([index for profile in profiles for index in profile]),
            starts=[0, *accumulate(map(len, profiles[:-1]))],
        )

    def close(self) -> None:
        self._kept.close()
        for timeline in self.timelines:
            timeline.close()
