"""Tamiz's own models as recipes. They read every supported language alike."""

from sklearn.pipeline import Pipeline

from tamiz.estimators import (
    CountryClassifier,
    Normaliser,
    OccupationClassifier,
    PassageClassifier,
    RegionClassifier,
    SpreaderClassifier,
    TimelineClassifier,
    TweetScores,
)


def passages(language: str, seed: int) -> Pipeline:
    """The default for tweets."""
    classifier = PassageClassifier(random_state=seed)
    return Pipeline([("normalise", Normaliser()), ("classify", classifier)])


def timelines(language: str, seed: int) -> Pipeline:
    """The default for authors."""
    return Pipeline([("normalise", Normaliser()), ("classify", TimelineClassifier(seed=seed))])


def country(language: str, seed: int) -> Pipeline:
    return Pipeline([("normalise", Normaliser()), ("classify", CountryClassifier(seed=seed))])


def region(language: str, seed: int) -> Pipeline:
    return Pipeline([("normalise", Normaliser()), ("classify", RegionClassifier(seed=seed))])


def occupation(language: str, seed: int) -> Pipeline:
    return Pipeline([("normalise", Normaliser()), ("classify", OccupationClassifier(seed=seed))])


def hate_spreader(language: str, seed: int) -> Pipeline:
    """Judges an author by the shipped tweet models' scores."""
    return Pipeline(
        [("normalise", Normaliser()), ("score", TweetScores()), ("classify", SpreaderClassifier())]
    )
