"""The scikit-learn transformers and classifiers of Tamiz's own recipes."""

from tamiz.models.author.classifier import AuthorClassifier
from tamiz.models.author.spreader_classifier import SpreaderClassifier, TweetScores
from tamiz.models.author.timeline_classifier import TimelineClassifier
from tamiz.models.author.trait_classifiers import (
    CountryClassifier,
    OccupationClassifier,
    RegionClassifier,
)
from tamiz.models.transformers import HashedNgrams, Normaliser
from tamiz.models.tweet.adapted_classifier import AdaptedClassifier
from tamiz.models.tweet.language_classifier import LanguageClassifier
from tamiz.models.tweet.passage_classifier import PassageClassifier
from tamiz.models.tweet.two_stage_classifier import EncoderScores, TwoStageClassifier

__all__ = [
    "AdaptedClassifier",
    "AuthorClassifier",
    "CountryClassifier",
    "EncoderScores",
    "HashedNgrams",
    "LanguageClassifier",
    "Normaliser",
    "OccupationClassifier",
    "PassageClassifier",
    "RegionClassifier",
    "SpreaderClassifier",
    "TimelineClassifier",
    "TweetScores",
    "TwoStageClassifier",
]
