"""Fitted models as plain arrays, with the logic that predicts from them. No scikit-learn here.

A saved model names its predictor by one of these names, so none may change.
"""

from tamiz.predictors.clues import Clues
from tamiz.predictors.language import LanguagePredictor
from tamiz.predictors.passages import PassagePredictor
from tamiz.predictors.phrases import PhraseBook
from tamiz.predictors.spreader import SpreaderPredictor
from tamiz.predictors.traits import TraitPredictor
from tamiz.predictors.vocabulary import TimelinePredictor

__all__ = [
    "Clues",
    "LanguagePredictor",
    "PassagePredictor",
    "PhraseBook",
    "SpreaderPredictor",
    "TimelinePredictor",
    "TraitPredictor",
]
