"""The scikit-learn transformers and classifiers of Tamiz's own recipes.

A saved model names its steps by these names, so none may change.
"""

from tamiz.estimators.authors import AuthorClassifier
from tamiz.estimators.language import LanguageClassifier
from tamiz.estimators.passages import PassageClassifier
from tamiz.estimators.spreader import SpreaderClassifier, TweetScores
from tamiz.estimators.text import HashedNgrams, Normaliser
from tamiz.estimators.timelines import TimelineClassifier
from tamiz.estimators.traits import CountryClassifier, OccupationClassifier, RegionClassifier

__all__ = [
    "AuthorClassifier",
    "CountryClassifier",
    "HashedNgrams",
    "LanguageClassifier",
    "Normaliser",
    "OccupationClassifier",
    "PassageClassifier",
    "RegionClassifier",
    "SpreaderClassifier",
    "TimelineClassifier",
    "TweetScores",
]
