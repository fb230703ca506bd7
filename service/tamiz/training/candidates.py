"""The models that a user names, and how some data's labels read as theirs."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from tamiz.errors import InputError, ModelError
from tamiz.formats.fields import list_names
from tamiz.models import bundle
from tamiz.models.manifest import Manifest
from tamiz.models.model import Model
from tamiz.scoring.authors import LOCATION, LOCATION_MODELS
from tamiz.training import labels as spelling
from tamiz.training.answers import shipped
from tamiz.training.examples import Examples
from tamiz.training.metrics import Codes
from tamiz.training.tables import Table

logger = logging.getLogger(__name__)

_JUDGED = ("tweet", "author")


@dataclass(frozen=True)
class Candidate:
    """The models that give one answer, each in its language, under the title that the user gave."""

    title: str
    models: Sequence[Model]
    mode: str

    @property
    def manifest(self) -> Manifest:
        return self.models[0].manifest


def find(argument: str, mode: str) -> list[Candidate]:
    """Load a folder, or find a shipped model by name. Each name among the models is a candidate."""
    folder, name = Path(argument), argument.strip().lower()
    offered = [model for model in shipped().models if model.manifest.unit in _JUDGED]
    models = [model for model in offered if name in _names(model.manifest)]
    if folder.is_dir() and (not models or any(folder.glob(f"**/{bundle.MANIFEST}"))):
        models = [model for model in bundle.load_all(folder) if model.manifest.unit in _JUDGED]
    if not models:
        known = sorted({each for model in offered for each in _names(model.manifest)})
        raise ModelError(
            f"{argument} is neither the folder of a tweet or author model, nor a shipped model: "
            f"{', '.join(known)}."
        )
    by_name: dict[str, list[Model]] = {}
    for model in models:
        by_name.setdefault(model.manifest.name, []).append(model)
    for each, group in by_name.items():
        if len({model.manifest.language for model in group}) < len(group):
            raise ModelError(f"{argument} holds several {each!r} models: name each one's folder.")
    return [
        Candidate(argument if len(by_name) == 1 else f"{argument} ({each})", group, mode)
        for each, group in by_name.items()
    ]


def _names(manifest: Manifest) -> list[str]:
    trait = [LOCATION] if manifest.name in LOCATION_MODELS else []
    return [manifest.name, manifest.key, *trait]


def suited(candidates: Sequence[Candidate], table: Table, target: str) -> list[Candidate]:
    """Return the candidates that bear a target's name or, failing that, have its labels."""
    name = spelling.key_of(target)
    named = [each for each in candidates if spelling.key_of(each.manifest.name) == name]
    labels = set(spelling.unify(table.fields[target]).values())
    return named or [
        each
        for each in candidates
        if 2 * len(spelling.match(labels, each.manifest.labels)) > len(labels)
    ]


def choose(candidates: Sequence[Candidate], table: Table, target: str) -> Candidate:
    """Return the one of an argument's candidates that a target is for."""
    found = candidates if len(candidates) == 1 else suited(candidates, table, target)
    if len(found) != 1:
        titles = ", ".join(each.title for each in candidates)
        raise ModelError(f"Can't tell which model {target!r} is for: {titles}. Name just one.")
    return found[0]


def read_truth(
    examples: Examples, manifest: Manifest, positive: Sequence[str] = ()
) -> tuple[Codes, list[str]]:
    """Number the examples' labels as a model does. Labels that it lacks follow its own."""
    labels = sorted(set(examples.labels))
    known = spelling.match(labels, manifest.labels)
    if manifest.binary:
        positives = _positives(examples, manifest, known, positive)
        return np.array(
            [label in positives for label in examples.labels], np.int64
        ), manifest.labels
    if positive:
        raise InputError(f"--positive is for a flag, and {manifest.name!r} gives a label.")
    if not known:
        raise InputError(
            f"The labels in {examples.target!r} are {list_names(labels)}, "
            f"but {manifest.name!r} gives {list_names(manifest.labels)}."
        )
    every = [*manifest.labels, *(label for label in labels if label not in known)]
    places = {label: every.index(known.get(label, label)) for label in labels}
    return np.array([places[label] for label in examples.labels]), every


def _positives(
    examples: Examples, manifest: Manifest, known: dict[str, str], wanted: Sequence[str]
) -> set[str]:
    labels = sorted(set(examples.labels))
    if wanted:
        return spelling.chosen_positives(examples.spellings, wanted)
    if len(known) == len(labels):
        return {label for label in labels if known[label] == manifest.labels[-1]}
    if set(labels) <= set(spelling.NO_AND_YES):
        return {spelling.NO_AND_YES[1]}
    subjects = [manifest.name, manifest.labels[-1], examples.target]
    if len(labels) == 2 and (evident := spelling.evident_positive(labels, subjects)):
        return {evident}
    raise InputError(
        f"{manifest.name!r} gives a flag, but the labels in {examples.target!r} are "
        f"{list_names(labels)}. Name each one that should be flagged with --positive."
    )


def warn_if_seen(candidate: Candidate, examples: Examples) -> None:
    fingerprint = examples.fingerprint
    entries = (entry for model in candidate.models for entry in model.manifest.data)
    if any(entry.get("texts") == fingerprint for entry in entries):
        logger.warning(
            f"{candidate.title} was fitted to these same texts, and will do worse on new ones."
        )
