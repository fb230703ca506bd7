"""The Scorer: the shipped models, with a deployment's own laid over them."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from tamiz.errors import InputError, ModelError, SettingsError
from tamiz.models.bundle import SHIPPED, load_all
from tamiz.models.model import Model, versions
from tamiz.models.tweet.router import Hint, choose_by_language
from tamiz.scoring.authors import AuthorProfiler
from tamiz.scoring.results import TweetResults
from tamiz.scoring.timeline import Tweet
from tamiz.scoring.tweets import TweetScorer, check_texts
from tamiz.settings import Settings

# The models that the contract needs, in the order of its results.
REQUIRED = (
    "language-any",
    *(f"{name}-{code}" for name in ("aggressive", "hateful", "vulgar") for code in ("es", "en")),
    "hate_spreader-es",
    "hate_spreader-en",
    "country-es",
    "region-es",
    "occupation-es",
)
_WARM_UP = ["Hola, buenos días a todos", "Good morning to all of you"]


class Scorer:
    """Scores tweets and profiles authors. It keeps nothing between calls, so threads may share it.

    Of ``models``, a later one replaces an earlier one of the same name and language.
    """

    def __init__(self, models: Sequence[Model], settings: Settings | None = None) -> None:
        settings = settings or Settings()
        self.models = _in_force(models)
        self._thresholds = _checked_thresholds(settings, self.models)
        self._tweets = TweetScorer(self.models, self._thresholds)
        self._authors = AuthorProfiler(self.models, self._tweets, self._thresholds)
        self.attributes = tuple(attribute.name for attribute in self._tweets.attributes)
        self.traits = _allowed_traits(settings, self._authors.traits)
        self.tweet_versions = versions(m for m in self.models if m.manifest.unit != "author")
        allowed = self._authors.model_names(self.traits)
        self.author_versions = self.tweet_versions | versions(
            model for model in self.models if model.manifest.name in allowed
        )

    @classmethod
    def load(cls, settings: Settings | None = None) -> "Scorer":
        """Load and check the models. The settings come from ``TAMIZ_*`` variables by default."""
        settings = settings or Settings.from_env()
        shipped = {model.manifest.key: model for model in load_all(SHIPPED)}
        if missing := [name for name in REQUIRED if name not in shipped]:
            raise ModelError(f"Models are missing from {SHIPPED}: {', '.join(missing)}.")
        own = [model for folder in settings.models for model in _load_layer(folder)]
        scorer = cls([*(shipped[name] for name in REQUIRED), *own], settings)
        for text in _WARM_UP:
            scorer.score_tweets([text], explain=True).to_dicts()
            scorer.profile_author([text] * 20)
        return scorer

    def score_tweets(
        self, texts: Iterable[str], language: Hint = None, explain: bool = False
    ) -> TweetResults:
        """Score texts. ``language`` is a hint such as "es", for all of them or one for each."""
        if isinstance(texts, str):
            raise InputError("Expected a list of texts, not one text.")
        texts = texts if isinstance(texts, list) else list(texts)
        check_texts(texts)
        return self._tweets.score(texts, language, explain)

    def profile_author(
        self,
        tweets: Iterable[Tweet],
        language: str | None = None,
        traits: Iterable[str] | None = None,
    ) -> dict[str, Any]:
        """Profile the author of some tweets: strings, or dicts with ``text`` and maybe ``id``."""
        if isinstance(tweets, str):
            raise InputError("Expected a list of tweets, not one text.")
        wanted = set(self.traits if traits is None else traits)
        if not wanted <= set(self.traits):
            raise InputError(f"The traits on offer are: {', '.join(self.traits) or 'none'}.")
        return self._authors.profile(tweets, language, [t for t in self.traits if t in wanted])

    def describe(self) -> list[dict[str, Any]]:
        """Describe each model in use, with the threshold in force."""
        shown = "name language unit version recipe labels threshold calibration data figures inputs"
        described = []
        for model in self.models:
            manifest = model.manifest.to_dict()
            if manifest["name"] in self.author_versions:
                manifest["threshold"] = self._thresholds.get(
                    manifest["name"], manifest["threshold"]
                )
                described.append({field: manifest[field] for field in shown.split()})
        return described


def _load_layer(folder: Path) -> list[Model]:
    models = load_all(folder)
    names = [model.manifest.key for model in models]
    if twice := sorted({name for name in names if names.count(name) > 1}):
        raise ModelError(f"{folder} holds more than one model for {', '.join(twice)}.")
    return models


def _in_force(models: Sequence[Model]) -> list[Model]:
    """Return the models that no later one replaces."""
    kinds: dict[str, tuple[str, bool]] = {}
    for manifest in (model.manifest for model in models):
        unit, binary = kinds.setdefault(manifest.name, (manifest.unit, manifest.binary))
        if (unit, binary) != (manifest.unit, manifest.binary):
            answer = "a flag" if binary else "a label"
            raise ModelError(
                f"The model {manifest.key} can't stand for {manifest.name!r}, which "
                f"gives {answer} for each {unit}. Train it under another name."
            )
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
