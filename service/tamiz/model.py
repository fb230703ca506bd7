"""A trained model in memory, and its conversion to and from a scikit-learn Pipeline.

Importing scikit-learn takes longer than all the rest of a start, so a model of our own recipes
scores from its plain arrays and builds its Pipeline only when someone asks for it.
"""

from collections.abc import Iterable
from dataclasses import dataclass, fields, is_dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import joblib
import numpy as np

from tamiz import predictors
from tamiz.manifest import Manifest
from tamiz.predictors.pickled import PickledPredictor
from tamiz.text import Lexicon

if TYPE_CHECKING:
    from sklearn.pipeline import Pipeline


@dataclass(frozen=True, eq=False)
class Model:
    """``lexicon`` is ``None`` for a pickled pipeline, which reads raw text in its own way.

    ``inputs`` are the tweet models whose scores this one learned from.
    """

    manifest: Manifest
    predictor: Any
    lexicon: Lexicon | None = None
    inputs: tuple["Model", ...] = ()

    @classmethod
    def from_pipeline(cls, pipeline: "Pipeline", manifest: Manifest) -> "Model":
        """Wrap a fitted pipeline that takes raw text. It gets a version unless it has one."""
        from tamiz.estimators import Normaliser

        steps = [step for _, step in pipeline.steps]
        ours = all(type(step).__module__.rpartition(".")[0] == "tamiz.estimators" for step in steps)
        inputs = tuple(model for step in steps for model in getattr(step, "models_", ()))
        predictor, lexicon, described = PickledPredictor(pipeline), None, []
        if ours and isinstance(steps[0], Normaliser) and hasattr(steps[-1], "predictor_"):
            predictor, lexicon = steps[-1].predictor_, steps[0].lexicon_
            described = [
                {"name": name, "class": type(step).__name__, "params": step.get_params()}
                for name, step in pipeline.steps
            ]
            described[-1]["classes"] = steps[-1].classes_.tolist()
        else:
            inputs = ()
        state = to_arrays(predictor) if lexicon else pipeline
        version = manifest.version or joblib.hash([state, manifest.threshold])[:12]
        manifest = replace(manifest, version=version, steps=described, inputs=by_key(inputs))
        return cls(manifest, predictor, lexicon, inputs)

    def with_version(self, version: str) -> "Model":
        return replace(self, manifest=replace(self.manifest, version=version))

    @cached_property
    def pipeline(self) -> "Pipeline":
        """The model as a fitted Pipeline that takes raw texts, or lists of them for authors."""
        if self.lexicon is None:
            return self.predictor.pipeline
        from sklearn.pipeline import Pipeline

        from tamiz import estimators

        steps = [
            (step["name"], getattr(estimators, step["class"])(**step["params"]))
            for step in self.manifest.steps
        ]
        first, *middle, last = (step for _, step in steps)
        first.lexicon_ = self.lexicon
        for step in middle:
            step.models_ = self.inputs
        last.predictor_ = self.predictor
        last.classes_ = np.array(self.manifest.steps[-1]["classes"])
        return Pipeline(steps)


def by_key(models: Iterable[Model]) -> dict[str, str]:
    """Map each model's name and language to its version."""
    return {model.manifest.key: model.manifest.version for model in models}


def versions(models: Iterable[Model]) -> dict[str, str]:
    """Map names to versions. Where a name's languages differ, give "es:VERSION+en:VERSION"."""
    by_name: dict[str, dict[str, str]] = {}
    for model in models:
        manifest = model.manifest
        by_name.setdefault(manifest.name, {})[manifest.language] = manifest.version
    return {
        name: "+".join(f"{language}:{each[language]}" for language in sorted(each, reverse=True))
        if len(set(each.values())) > 1
        else next(iter(each.values()))
        for name, each in by_name.items()
    }


def to_arrays(value: Any) -> Any:
    """Return a predictor as nested dicts of arrays and numbers, which name no class of ours."""
    if not is_dataclass(value):
        return value
    state = {field.name: to_arrays(getattr(value, field.name)) for field in fields(value)}
    return {"kind": type(value).__name__, "state": state}


def from_arrays(value: Any) -> Any:
    if not isinstance(value, dict):
        return value
    state = {name: from_arrays(item) for name, item in value["state"].items()}
    return getattr(predictors, value["kind"])(**state)
