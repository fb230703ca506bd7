"""A trained model in memory, and its conversion to and from a scikit-learn Pipeline.

Importing scikit-learn takes longer than all the rest of a start, so a model of our own recipes
scores from its plain arrays and builds its Pipeline only when someone asks for it.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeVar

import joblib
import numpy as np

from tamiz.errors import ModelError
from tamiz.models import registry
from tamiz.models.arrays import to_arrays
from tamiz.models.author.base import AuthorPredictor
from tamiz.models.manifest import ARRAYS, PICKLE, Manifest
from tamiz.models.pickled import PickledPredictor
from tamiz.models.predictor import Predictor
from tamiz.models.tweet.base import Member, TweetPredictor
from tamiz.settings import FAST
from tamiz.text import Lexicon

if TYPE_CHECKING:
    from sklearn.pipeline import Pipeline

P = TypeVar("P", bound=Predictor)

#: For models that read raw text in their own way.
EMPTY_LEXICON = Lexicon(np.empty(0, np.uint8), np.empty(0, np.uint8))
_FAST_FIELDS = ("recipe", "threshold", "calibration", "figures", "version", "steps")


class ArrayStep(ABC):
    """A pipeline's step whose fitted state is a part of a ``Model``, so that it needs no pickle."""

    @abstractmethod
    def store(self, model: "Model") -> "Model":
        """Return the model with what this step has learned."""

    @abstractmethod
    def restore(self, model: "Model") -> None:
        """Take this step's fitted state from the model."""


@dataclass(frozen=True, eq=False)
class Model:
    """A predictor with its description, the lexicon that it was trained with, and its inputs.

    ``inputs`` are the models whose outputs this one learned from.
    """

    manifest: Manifest
    predictor: Predictor
    lexicon: Lexicon = EMPTY_LEXICON
    inputs: tuple["Model", ...] = ()

    @classmethod
    def from_pipeline(cls, pipeline: "Pipeline", manifest: Manifest) -> "Model":
        """Wrap a fitted pipeline that takes raw text. It gets a version unless it has one.

        It is kept as plain arrays if all its steps can be, and otherwise as a pickle.
        """
        pickled = PickledPredictor(pipeline)
        model = cls(replace(manifest, loader=PICKLE, steps=[]), pickled)
        steps = [step for _, step in pipeline.steps]
        if all(isinstance(step, ArrayStep) and registry.is_registered(step) for step in steps):
            described = [_describe(name, step) for name, step in pipeline.steps]
            model = replace(model, manifest=replace(manifest, loader=ARRAYS, steps=described))
            for step in steps:
                model = step.store(model)
            if model.predictor is pickled:
                raise ModelError("A model's pipeline must end in a step that predicts.")
        return model.sealed()

    def sealed(self) -> "Model":
        """Return the model with its inputs in its manifest, and a version unless it has one."""
        version = self.manifest.version or self._digest()
        return self.with_manifest(version=version, inputs=by_key(self.inputs))

    def _digest(self) -> str:
        files: dict[str, bytes] = {}
        is_pickle = self.manifest.loader == PICKLE
        state = self.pipeline if is_pickle else to_arrays(self.predictor, files)
        return str(joblib.hash([state, self.manifest.threshold, *files.values()]))[:12]

    def refreshed(self) -> "Model":
        """Return the model that ``pipeline`` now is, if someone has fitted or changed it.

        It gets a new version, and loses the calibration and figures of the old weights.
        """
        if "pipeline" not in vars(self):
            return self
        if not hasattr(self.pipeline, "classes_") and self.manifest.unit != "encoder":
            raise ModelError(f"The pipeline of {self.manifest.key} is not fitted.")
        if isinstance(self.predictor, PickledPredictor):
            changed = self.predictor.is_refitted
        else:
            now = Model.from_pipeline(self.pipeline, self.manifest)
            changed = now.predictor is not self.predictor and now._digest() != self._digest()
        if not changed:
            return self
        old, labels = self.manifest, [str(label) for label in self.pipeline.classes_]
        is_flag = old.binary and len(labels) == 2
        # A flag's classes are the places of its labels, unless the new fit was given others.
        labels = old.labels if is_flag and labels == ["0", "1"] else labels
        manifest = Manifest(
            old.name, old.language, old.unit, old.recipe, labels, 0.5 if is_flag else None
        )
        return Model.from_pipeline(self.pipeline, manifest)

    def with_manifest(self, **changes: Any) -> "Model":
        return replace(self, manifest=replace(self.manifest, **changes))

    def revised(self, **changes: Any) -> "Model":
        """Return the model with changes to its manifest, and the version that it then earns."""
        return self.with_manifest(version="", **changes).sealed()

    def with_version(self, version: str) -> "Model":
        return self.with_manifest(version=version)

    def with_fast_form(
        self, fast: "Model", *scalings: tuple[float, float | list[float]]
    ) -> "Model":
        """Record the model that answers in the fast mode: the one around ``first_stage()``.

        ``scalings`` are the arguments of any further ``rescaled`` that its predictor has had.
        """
        fields = {name: getattr(fast.manifest, name) for name in _FAST_FIELDS}
        earlier = (self.manifest.fast or {}).get("scalings", [])
        return self.with_manifest(fast=fields | {"scalings": [*earlier, *scalings]})

    def in_mode(self, mode: str) -> "Model":
        """Return the model that answers in a mode. Only a two-stage model differs from itself."""
        return self._fast_form if mode == FAST and self.manifest.fast else self

    @cached_property
    def _fast_form(self) -> "Model":
        fields, predictor = dict(self.manifest.fast or {}), self.predictor.first_stage()
        for slope, intercepts in fields.pop("scalings", ()):
            predictor = predictor.rescaled(slope, intercepts)
        return Model(
            replace(self.manifest, **fields, fast=None, inputs={}), predictor, self.lexicon
        )

    def predictor_as(self, kind: type[P]) -> P:
        if not isinstance(self.predictor, kind):
            raise ModelError(f"The model {self.manifest.key} is no {kind.__name__}.")
        return self.predictor

    @cached_property
    def author_predictor(self) -> AuthorPredictor:
        return self.predictor_as(AuthorPredictor)  # type: ignore[type-abstract]

    def as_member(self, language: int, column: int) -> Member[TweetPredictor]:
        """Put a tweet model in service for one language, with its scores from ``column`` on."""
        return Member(
            self.predictor_as(TweetPredictor),  # type: ignore[type-abstract]
            self.lexicon,
            language,
            range(column, column + self.manifest.width),
            {model.manifest.key: model.predictor for model in self.inputs},
        )

    @cached_property
    def pipeline(self) -> "Pipeline":
        """The model as a fitted Pipeline that takes raw texts, or lists of them for authors."""
        if isinstance(self.predictor, PickledPredictor):
            return self.predictor.pipeline
        from sklearn.pipeline import Pipeline

        steps = []
        for described in self.manifest.steps:
            step = registry.resolve(described["class"])(**described["params"])
            step.restore(self)
            steps.append((described["name"], step))
        return Pipeline(steps)


def _describe(name: str, step: Any) -> dict[str, Any]:
    described = {"name": name, "class": type(step).__name__, "params": step.get_params()}
    return described | ({"classes": step.classes_.tolist()} if hasattr(step, "classes_") else {})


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
