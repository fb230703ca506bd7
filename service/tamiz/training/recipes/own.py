"""Tamiz's own models as recipes."""

from sklearn.pipeline import Pipeline

from tamiz import estimators


def _normalised(name: str, language: str, seed: int) -> Pipeline:
    classifier = getattr(estimators, name)()
    wanted = {"language": language, "seed": seed, "random_state": seed}
    classifier.set_params(**{k: v for k, v in wanted.items() if k in classifier.get_params()})
    return Pipeline([("normalise", estimators.Normaliser()), ("classify", classifier)])  # type: ignore


def passages(language: str, seed: int) -> Pipeline:
    return _normalised("PassageClassifier", language, seed)


def timelines(language: str, seed: int) -> Pipeline:
    return _normalised("TimelineClassifier", language, seed)
