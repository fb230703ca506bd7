"""Reads folders of format 1, which name no loader and whose pickles name earlier modules."""

import sys
from importlib import import_module
from typing import Any

from tamiz.models.manifest import ARRAYS, PICKLE

_PAPERS = (
    "cleaning ensembles lexicons linear microtc neural ngrams selection stylistic tagging terms"
)
_MOVED = {
    "manifest": "models.manifest",
    "model": "models.model",
    "estimators.language": "models.tweet.language_classifier",
    "estimators.passages": "models.tweet.passage_classifier",
    "estimators.rescaled": "models.rescaled",
    "estimators.spreader": "models.author.spreader_classifier",
    "estimators.text": "models.transformers",
    "estimators.timelines": "models.author.timeline_classifier",
    "estimators.traits": "models.author.trait_classifiers",
    "predictors.clues": "models.author.clues",
    "predictors.language": "models.tweet.language",
    "predictors.passages": "models.tweet.passages",
    "predictors.phrases": "models.author.phrases",
    "predictors.spreader": "models.author.spreader",
    "predictors.traits": "models.author.traits",
    "predictors.vocabulary": "models.author.timeline",
    **{f"estimators.papers.{name}": f"papers.{name}" for name in _PAPERS.split()},
}


def upgrade(manifest: dict[str, Any]) -> dict[str, Any]:
    """Return a manifest in format 2, and let pickle find the classes that its model names."""
    loader = ARRAYS if manifest["steps"] else PICKLE
    if loader == PICKLE:
        for old, new in _MOVED.items():
            sys.modules[f"tamiz.{old}"] = import_module(f"tamiz.{new}")
    steps = manifest["steps"]
    if [step["class"] for step in steps] == ["Normaliser", "PassageClassifier"]:
        # Its ``epochs`` was only a least number, which a small data set raised.
        last = steps[1] | {"params": steps[1]["params"] | {"epochs": None}}
        steps = [steps[0], {"name": "features", "class": "HashedNgrams", "params": {}}, last]
    # The results of format 1's release had no field of this name.
    name = "decision_model" if manifest["name"] == "decision" else manifest["name"]
    return manifest | {"name": name, "format": 2, "loader": loader, "steps": steps}
