"""The classes that a model of plain arrays may name. Saved models rely on them: never rename one.

Each module is imported only when a model needs it.
"""

from importlib import import_module
from typing import Any

from tamiz.errors import ModelError

_MODULES = {
    "transformers": ["HashedNgrams", "Normaliser"],
    "tweet.language": ["LanguagePredictor"],
    "tweet.language_classifier": ["LanguageClassifier"],
    "tweet.language_segments": ["SegmentPredictor"],
    "tweet.passages": ["PassagePredictor"],
    "tweet.passage_classifier": ["PassageClassifier"],
    "tweet.encoder": ["EncoderPredictor"],
    "tweet.two_stage": ["TwoStagePredictor"],
    "tweet.two_stage_classifier": ["EncoderScores", "TwoStageClassifier"],
    "tweet.adapted": ["AdaptedPredictor"],
    "tweet.adapted_classifier": ["AdaptedClassifier"],
    "author.clues": ["Clues"],
    "author.disclosures": ["Disclosures"],
    "author.phrases": ["PhraseBook"],
    "author.spreader": ["SpreaderPredictor"],
    "author.spreader_classifier": ["SpreaderClassifier", "TweetScores"],
    "author.timeline": ["TimelinePredictor"],
    "author.timeline_classifier": ["TimelineClassifier"],
    "author.traits": ["TraitPredictor"],
    "author.trait_classifiers": ["CountryClassifier", "OccupationClassifier", "RegionClassifier"],
}
CLASSES = {name: f"tamiz.models.{module}" for module, names in _MODULES.items() for name in names}


def resolve(name: str) -> type[Any]:
    if name not in CLASSES:
        raise ModelError(f"It is made of a {name}, which this release doesn't have.")
    found: type[Any] = getattr(import_module(CLASSES[name]), name)
    return found


def is_registered(value: object) -> bool:
    """Tell whether a value would come back as its own class. A user's subclass would not."""
    name = type(value).__name__
    return name in CLASSES and resolve(name) is type(value)
