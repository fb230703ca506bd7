"""The Scorer: the shipped models, with a deployment's own laid over them."""

from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from copy import copy
from pathlib import Path
from typing import Any, NotRequired

from tamiz.errors import InputError, ModelError, SettingsError
from tamiz.models.bundle import load_all, load_shipped
from tamiz.models.manifest import NEW_FLAGS
from tamiz.models.model import Model, versions
from tamiz.models.samples import check_is_list
from tamiz.models.tweet.router import Hint, choose_by_language
from tamiz.results import (
    Aggressiveness,
    AuthorResult,
    Fields,
    FlagResult,
    LabelResult,
    Location,
    TweetResult,
    fields_of,
)
from tamiz.scoring.authors import AGGRESSIVENESS, LOCATION, AuthorProfiler
from tamiz.scoring.decisions import Rules, read_words
from tamiz.scoring.policies import DEFAULT, PolicyFile
from tamiz.scoring.results import TweetResults
from tamiz.scoring.timeline import Timeline, Tweet
from tamiz.scoring.tweets import TweetScorer
from tamiz.settings import MODES, Settings

Author = Iterable[Tweet] | Mapping[str, Any]

_WARM_UP = ["Hola, buenos días a todos", "Good morning to all of you"]


class Scorer:
    """Scores tweets and profiles authors. It keeps nothing between calls, so threads may share it.

    Of ``models``, a later one replaces an earlier one of the same name and language.
    ``answering`` has their forms in the scorer's own ``mode``, which the versions also describe.
    ``policy_file`` stands in for the file that the settings name.
    """

    def __init__(
        self,
        models: Sequence[Model],
        settings: Settings | None = None,
        policy_file: PolicyFile | None = None,
    ) -> None:
        settings = settings or Settings()
        self.models = _in_force(models)
        self._thresholds = _checked_thresholds(settings, self.models)
        self._read_policies(policy_file or PolicyFile.read(settings.policies))
        self._serve(settings.mode, settings)
        self._modes = {self.mode: self}
        for mode in {*MODES} - {self.mode}:
            self._modes[mode] = other = copy(self)
            other.mode = mode
            if any(model.manifest.fast for model in self.models):
                other._serve(mode, settings)

    def _read_policies(self, file: PolicyFile) -> None:
        self.policy_file = file
        manifests = (model.manifest for model in self.models)
        flags = (each.name for each in manifests if each.unit == "tweet" and each.binary)
        self.policies = file.policies(dict.fromkeys(flags))
        [lexicon] = [model.lexicon for model in self.models if model.manifest.unit == "language"]
        self._words = {
            name: read_words(file, policy, lexicon) for name, policy in self.policies.items()
        }

    def _serve(self, mode: str, settings: Settings) -> None:
        self.mode = mode
        self.answering = models = [model.in_mode(mode) for model in self.models]
        self._tweets = TweetScorer(models, self._thresholds)
        self._rules = {
            name: Rules(policy, self._tweets.attributes, self._words[name])
            for name, policy in self.policies.items()
        }
        self._authors = AuthorProfiler(models, self._tweets, self._thresholds, self._words[DEFAULT])
        self.attributes = tuple(attribute.name for attribute in self._tweets.attributes)
        self.traits = _allowed_traits(settings, self._authors.traits)
        self.tweet_versions = versions(m for m in models if m.manifest.unit != "author")
        allowed = self._authors.model_names(self.traits)
        self.author_versions = self.tweet_versions | versions(
            model for model in models if model.manifest.name in allowed
        )

    @classmethod
    def load(
        cls, settings: Settings | None = None, policy_file: PolicyFile | None = None
    ) -> "Scorer":
        """Load and check the models. The settings come from ``TAMIZ_*`` variables by default."""
        scorer = cls.load_cold(settings or Settings.from_env(), policy_file)
        for mode in MODES:
            scorer.in_mode(mode).warm_up()
        return scorer

    @classmethod
    def load_cold(
        cls, settings: Settings, policy_file: PolicyFile | None = None, *, authors: bool = True
    ) -> "Scorer":
        """Load for one job, which then readies only the kernels and tables that it uses.

        Without ``authors``, the shipped author models are left out unless a setting may name one.
        """
        named = bool(settings.models or settings.thresholds or settings.traits)
        shipped = load_shipped(authors or named)
        own = [model for folder in settings.models for model in _load_layer(folder)]
        return cls([*shipped, *own], settings, policy_file)

    def warm_up(self) -> None:
        """Ready all that this mode needs, so that no call waits and forked processes share it."""
        for text in _WARM_UP:
            self.score_tweets([text], explain=True).to_dicts()
            self.profile_author([text] * 20)

    def in_mode(self, mode: str | None) -> "Scorer":
        """Return the scorer of the same models whose own mode is ``mode``. It costs nothing."""
        if mode is None:
            return self
        if mode not in MODES:
            raise InputError(f"The modes are: {', '.join(MODES)}.")
        return self._modes[mode]

    def score_tweets(
        self,
        texts: Iterable[str],
        language: Hint = None,
        explain: bool = False,
        *,
        mode: str | None = None,
        policy: str | None = None,
    ) -> TweetResults:
        """Score texts, and decide on them by the named policy or else the default one.

        ``language`` is a hint such as "es", for all of them or one for each.
        """
        if not isinstance(texts, list):
            check_is_list(texts)
            texts = list(texts)
        scorer = self.in_mode(mode)
        rules = scorer._rules[self.chosen_policy(policy)]
        return scorer._tweets.score(texts, language, explain, rules)

    def chosen_policy(self, name: str | None) -> str:
        """Check a policy's name. ``None`` means the default one."""
        if name is not None and name not in self.policies:
            raise InputError(f"The policies are: {', '.join(self.policies)}.")
        return name or DEFAULT

    def profile_author(
        self,
        tweets: Iterable[Tweet],
        language: str | None = None,
        traits: Iterable[str] | None = None,
        *,
        bio: str | None = None,
        profile_location: str | None = None,
        mode: str | None = None,
    ) -> dict[str, Any]:
        """Profile the author of some tweets: strings, or dicts with ``text`` and maybe ``id``.

        ``bio`` and ``profile_location`` are the account's own, and count toward its location and
        occupation.
        """
        profile = {"bio": bio, "profile_location": profile_location}
        profiler = self.in_mode(mode)._authors
        timeline = Timeline(tweets, language, self.chosen_traits(traits), profile)
        return profiler.profile([timeline])[0]

    def profile_authors(
        self,
        authors: Iterable[Author],
        language: str | None = None,
        traits: Iterable[str] | None = None,
        *,
        mode: str | None = None,
    ) -> Iterator[dict[str, Any]]:
        """Yield what ``profile_author`` gives for each author, sooner if their timelines are short.

        An author is a list of tweets, or a dict with ``tweets`` and maybe ``id``, ``language``,
        ``traits``, ``bio`` and ``profile_location``. A bad one gets an ``error`` in its place.
        """
        if isinstance(authors, str | bytes | Mapping) or hasattr(type(authors), "columns"):
            raise InputError(f"Expected a list of authors, not a {type(authors).__name__}.")
        profiler, chosen = self.in_mode(mode)._authors, self.chosen_traits(traits)
        ids: deque[dict[str, Any]] = deque()

        def read(author: Author) -> Timeline | InputError:
            given: Any = author if isinstance(author, dict | Mapping) else {"tweets": author}
            ids.append({"id": given["id"]} if "id" in given else {})
            try:
                if "tweets" not in given:
                    raise InputError("The author has no 'tweets'.")
                own = chosen if given.get("traits") is None else self.chosen_traits(given["traits"])
                return Timeline(given["tweets"], given.get("language") or language, own, given)
            except InputError as error:
                return error

        def with_id(result: dict[str, Any] | InputError) -> dict[str, Any]:
            if isinstance(result, InputError):
                result = {"error": {"code": "invalid_author", "message": str(result)}}
            return ids.popleft() | result

        return map(with_id, profiler.profile_each(map(read, authors)))

    def chosen_traits(self, traits: Iterable[str] | None) -> list[str]:
        """Check some traits, and put them in the order of the results. ``None`` means all."""
        if traits is None:
            return list(self.traits)
        wanted = list(traits) if isinstance(traits, Iterable) else [traits]
        if not all(trait in self.traits for trait in wanted):
            raise InputError(f"The traits on offer are: {', '.join(self.traits) or 'none'}.")
        return [trait for trait in self.traits if trait in wanted]

    @property
    def tweet_fields(self) -> Fields:
        """The fields of a tweet's result, with their types from ``tamiz.results``."""
        fields = fields_of(TweetResult) | {name: self._types[name] for name in self.attributes}
        fields["decision"] = fields.pop("decision")  # after the scores that it rests on
        return fields

    @property
    def author_fields(self) -> Fields:
        """The same for an author's result, which has only the traits that are asked for."""
        optional: Any = NotRequired
        return fields_of(AuthorResult) | {name: optional[self._types[name]] for name in self.traits}

    @property
    def _types(self) -> Fields:
        manifests = (model.manifest for model in self.models)
        types = {each.name: FlagResult if each.binary else LabelResult for each in manifests}
        return {**types, AGGRESSIVENESS: Aggressiveness, LOCATION: Location}

    @property
    def labels(self) -> dict[str, list[str]]:
        """Each model's labels, in all its languages."""
        labels: dict[str, list[str]] = {}
        for manifest in (model.manifest for model in self.models):
            labels[manifest.name] = [
                *dict.fromkeys(labels.get(manifest.name, []) + manifest.labels)
            ]
        return labels

    def describe(self) -> list[dict[str, Any]]:
        """Describe each model in use, with the threshold in force."""
        shown = "name language unit version recipe labels threshold calibration data figures inputs"
        described = []
        for model in self.answering:
            manifest = model.manifest.to_dict()
            if manifest["name"] in self.author_versions:
                manifest["threshold"] = self._thresholds.get(
                    manifest["name"], manifest["threshold"]
                )
                described.append({field: manifest[field] for field in shown.split()})
                if manifest["unit"] == "author":
                    described[-1]["tweets_needed"] = model.author_predictor.tweets_needed
        return described


def _load_layer(folder: Path) -> list[Model]:
    models = load_all(folder)
    names = [model.manifest.key for model in models]
    if twice := sorted({name for name in names if names.count(name) > 1}):
        raise ModelError(f"{folder} holds more than one model for {', '.join(twice)}.")
    return models


def _in_force(models: Sequence[Model]) -> list[Model]:
    """Return the models that no later one replaces."""
    # An encoder answers under no name: the models that read it hold it among their inputs.
    models = [model for model in models if model.manifest.unit != "encoder"]
    kinds: dict[str, tuple[str, bool]] = {}
    for manifest in (model.manifest for model in models):
        unit, binary = kinds.setdefault(manifest.name, manifest.kind)
        if manifest.name in NEW_FLAGS and (unit, binary) == ("tweet", True):
            kinds[manifest.name] = manifest.kind
        elif (unit, binary) != manifest.kind:
            answer = "a flag" if binary else "a label"
            raise ModelError(
                f"The model {manifest.key} can't stand for {manifest.name!r}, which "
                f"gives {answer} for each {unit}. Train it under another name."
            )
    models = [model for model in models if model.manifest.kind == kinds[model.manifest.name]]
    chosen = (choose_by_language(models, unit) for unit in ("language", "tweet", "author"))
    groups = (by_language.values() for by_name in chosen for by_language in by_name.values())
    return list(dict.fromkeys(model for group in groups for model in group))


def _checked_thresholds(settings: Settings, models: Sequence[Model]) -> dict[str, float]:
    names = dict.fromkeys(model.manifest.name for model in models if model.manifest.binary)
    for name, threshold in settings.thresholds.items():
        if name not in names:
            raise SettingsError(f"TAMIZ_THRESHOLDS names {name!r}; choose from {', '.join(names)}.")
        if not 0 <= threshold <= 1:
            raise SettingsError(f"TAMIZ_THRESHOLDS: {name} must lie between 0 and 1.")
    return dict(settings.thresholds)


def _allowed_traits(settings: Settings, known: tuple[str, ...]) -> tuple[str, ...]:
    if settings.traits is None:
        return known
    for trait in settings.traits:
        if trait not in known:
            raise SettingsError(f"TAMIZ_TRAITS names {trait!r}; choose from {', '.join(known)}.")
    return tuple(trait for trait in known if trait in settings.traits)
