"""Decides, before any fitting, what a table should train: unit, labels, name, language, recipe."""

import logging
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from tamiz.errors import InputError, ModelError
from tamiz.formats.fields import list_names
from tamiz.models.author.knowledge import load_knowledge
from tamiz.models.manifest import NEW_FLAGS, RESERVED_NAMES, Manifest
from tamiz.scoring.authors import LOCATION, LOCATION_MODELS
from tamiz.settings import FAST
from tamiz.training import labels as spelling
from tamiz.training.answers import shipped
from tamiz.training.examples import Examples, labelled_examples, labels_authors
from tamiz.training.tables import Table

logger = logging.getLogger(__name__)

TRAITS = (*LOCATION_MODELS, "occupation")
SPREADER, SPREADER_RECIPE = "hate_spreader", "hate-spreader"
DEFAULT, ADAPTED = "default", "adapted"

MIN_EXAMPLES = {"tweet": 20, "author": 10}
MIN_EACH_LABEL = 5
_MOST_LEFT_OUT = 0.2
_SHIPPED_LANGUAGES = ("es", "en")
# A model is for one language if this share of a sample of its texts is in it.
_ONE_LANGUAGE, _LANGUAGE_SAMPLE = 0.8, 5000


@dataclass(frozen=True)
class Wishes:
    """What a user asks for. Whatever is ``None`` or empty is worked out from the data."""

    target: str
    recipe: str | None = None
    name: str | None = None
    unit: str | None = None
    language: str | None = None
    positive: Sequence[str] = ()
    group: str | None = None
    from_scratch: bool = False


def plan(table: Table, wishes: Wishes) -> tuple[Manifest, Examples]:
    """Return the model to fit, and the examples under its labels. Refuse hopeless data."""
    if wishes.recipe == ADAPTED:
        return _plan_adapted(table, wishes)
    name = _name(table, wishes)
    examples = labelled_examples(table, wishes.target, wishes.unit or _unit(table, name, wishes))
    shares = {wishes.language: 1.0} if wishes.language else _language_shares(examples)
    main = max(shares, key=shares.__getitem__)
    language = main if main != "und" and shares[main] >= _ONE_LANGUAGE else "any"
    recipe = wishes.recipe or (DEFAULT if wishes.from_scratch else None)
    if wishes.positive:
        examples = _one_against_rest(examples, wishes.positive)
    elif (trait := recipe if recipe in TRAITS else name) in TRAITS and examples.unit == "author":
        examples, known = _as_trait(examples, str(trait))
        if recipe in TRAITS or (recipe is None and known and language == "es"):
            _check_enough(examples, _common_labels(examples))
            every = list(load_knowledge(trait).labels)
            return _servable(
                Manifest(name, language, "author", str(trait), every), wishes
            ), examples
    builds = recipe is None and examples.unit == "tweet" and name in shipped().attributes
    # A correction can be made from the few flags of a queue that were wrong.
    if not (
        builds and main in _SHIPPED_LANGUAGES and set(examples.labels) == {*spelling.NO_AND_YES}
    ):
        examples = _without_rare_labels(examples)
    labels, is_flag = _order(examples, name, wishes)
    if recipe is None:
        is_spreader = name == SPREADER and examples.unit == "author" and is_flag
        recipe = SPREADER_RECIPE if is_spreader and language != "any" else DEFAULT
    manifest = Manifest(name, language, examples.unit, recipe, labels, 0.5 if is_flag else None)
    manifest = _servable(manifest, wishes)
    return _on_shipped(manifest, examples, main) if builds and is_flag else (manifest, examples)


def _plan_adapted(table: Table, wishes: Wishes) -> tuple[Manifest, Examples]:
    """Plan as for a shipped tweet model's name, but refuse to start from scratch in its place."""
    names = shipped().attributes
    refusal = InputError(
        f"The {ADAPTED} recipe builds on a shipped tweet model. It needs tweets with two labels, "
        f"in Spanish or in English, and one of these as the target or --name: {', '.join(names)}."
    )
    if _name(table, wishes) not in names or wishes.unit == "author" or wishes.language == "any":
        raise refusal
    manifest, examples = plan(table, replace(wishes, recipe=None, unit="tweet"))
    if manifest.recipe != ADAPTED:
        raise refusal
    return manifest, examples


def _on_shipped(manifest: Manifest, examples: Examples, language: str) -> tuple[Manifest, Examples]:
    """Build on the shipped tweet model of that name, with the rows that it would answer."""
    if language not in _SHIPPED_LANGUAGES:
        logger.warning("A shipped model reads Spanish or English, so this one starts from scratch.")
        return manifest, examples
    found = shipped().score_tweets(examples.samples, examples.hints, mode=FAST).languages
    if others := int((found != language).sum()):
        logger.warning(
            f"Skipped {others:,} of {len(found):,} tweets: they are not in this model's language, "
            f"{language}. Each language's model is trained on its own: see --language."
        )
    if others == len(found):
        raise InputError(f"None of the tweets is in the model's language, {language}.")
    examples = examples.select(found == language)
    _check_enough(examples, set(examples.labels))
    return replace(manifest, language=language, recipe=ADAPTED), examples


def _name(table: Table, wishes: Wishes) -> str:
    words = re.findall(r"[a-z0-9]+", spelling.key_of(wishes.target.rpartition(".")[2]))
    name = wishes.name or "_".join(words)[:56] or "model"
    if name == LOCATION:
        labels = set(spelling.unify(table.fields[wishes.target]).values())
        for trait in LOCATION_MODELS:
            if 2 * len(spelling.match(labels, load_knowledge(trait).labels)) > len(labels):
                return trait
    return _custom(name) if not wishes.name and (name in RESERVED_NAMES or name[0] < "a") else name


def _custom(name: str) -> str:
    return f"custom_{name}"


def _unit(table: Table, name: str, wishes: Wishes) -> str:
    if name in (*TRAITS, SPREADER) or wishes.recipe in (*TRAITS, SPREADER_RECIPE):
        return "author"
    by_tweet = name in {*shipped().attributes} - {*NEW_FLAGS} or wishes.group is not None
    may_be_authors = table.whole_timelines or not by_tweet
    return "author" if may_be_authors and labels_authors(table, wishes.target) else "tweet"


def _language_shares(examples: Examples) -> dict[str, float]:
    texts = examples.texts
    chosen = np.random.default_rng(0).permutation(len(texts))[:_LANGUAGE_SAMPLE]
    found = shipped().score_tweets([texts[i] for i in chosen], mode=FAST).languages.tolist()
    return {language: count / len(found) for language, count in Counter(found).items()}


def _one_against_rest(examples: Examples, wanted: Sequence[str]) -> Examples:
    positives = spelling.chosen_positives(examples.spellings, wanted)
    if len(set(examples.labels)) == 2 and len(positives) == 1:
        return examples
    return replace(examples, labels=[spelling.NO_AND_YES[x in positives] for x in examples.labels])


def _as_trait(examples: Examples, trait: str) -> tuple[Examples, bool]:
    """Spell labels as the shipped trait does, and tell whether it has all the common ones."""
    found = spelling.match(set(examples.labels), load_knowledge(trait).labels)
    examples = replace(examples, labels=[found.get(label, label) for label in examples.labels])
    known = set(found.values())
    if not known or not _common_labels(examples) <= known:
        return examples, False
    return _keep(examples, known), True


def _common_labels(examples: Examples) -> set[str]:
    return {label for label, n in Counter(examples.labels).items() if n >= MIN_EACH_LABEL}


def _without_rare_labels(examples: Examples) -> Examples:
    common = _common_labels(examples)
    _check_enough(examples, common)
    return _keep(examples, common)


def _check_enough(examples: Examples, common: set[str]) -> None:
    counts, units = Counter(examples.labels), f"{examples.unit}s"
    if len(counts) == 1:
        raise InputError(
            f"All {len(examples):,} labelled {units} are of one class, {list_names(counts)}: "
            f"training needs two or more. A row with nothing in {examples.target!r} is unknown, "
            "not negative."
        )
    if len(examples) < MIN_EXAMPLES[examples.unit]:
        raise InputError(
            f"Too few rows to train on: {len(examples)} labelled {units}, and the least is "
            f"{MIN_EXAMPLES[examples.unit]}. A useful model takes some hundreds."
        )
    if len(common) < 2:
        raise InputError(
            f"Too few rows to train on: {examples.target!r} needs two labels with "
            f"{MIN_EACH_LABEL} {units} each, and these have fewer: "
            f"{list_names(sorted(counts.keys() - common))}."
        )


def _keep(examples: Examples, labels: set[str]) -> Examples:
    """Leave out the other labels, which are too rare to learn and often mistyped."""
    kept = [label in labels for label in examples.labels]
    if all(kept):
        return examples
    rare = list_names(sorted(set(examples.labels) - labels))
    share = f"{kept.count(False):,} of {len(kept):,} {examples.unit}s"
    what = f"{share}, whose labels have under {MIN_EACH_LABEL} examples each"
    if kept.count(False) > _MOST_LEFT_OUT * len(kept):
        raise InputError(
            f"{examples.target!r} is no usable target. It would leave out {what}: {rare}."
        )
    first = examples.table.place(examples.rows[kept.index(False)])
    logger.warning(f"Skipped {what}: {rare}. The first is at {first}.")
    return examples.select(kept)


def _order(examples: Examples, name: str, wishes: Wishes) -> tuple[list[str], bool]:
    """Return the labels, any positive one last, and whether the model gives a flag."""
    counts = Counter(examples.labels)
    labels = sorted(counts)
    if len(labels) > 2 or name in TRAITS:
        return labels, False
    if wishes.positive and len(set(examples.spellings.values())) == 2:
        [positive] = spelling.chosen_positives(examples.spellings, wishes.positive)
    elif evident := spelling.evident_positive(labels, [name, wishes.target]):
        positive = evident
    elif examples.unit == "author" and name != SPREADER and wishes.recipe != SPREADER_RECIPE:
        return labels, False
    else:
        positive = min(reversed(labels), key=counts.__getitem__)
        logger.warning(
            f"The model flags the rarer label, {positive!r}. --positive picks the other."
        )
    return sorted(labels, key=positive.__eq__), True


def _servable(manifest: Manifest, wishes: Wishes) -> Manifest:
    """See that a model which takes a shipped one's name gives the same kind of answer."""
    for other in (model.manifest for model in shipped().models):
        kind = (other.unit, other.binary)
        if other.name == manifest.name and kind != (manifest.unit, manifest.binary):
            answer = "a flag" if other.binary else "a label"
            clash = f"The name {other.name!r} is for {answer} on each {other.unit}"
            if other.name in NEW_FLAGS:
                logger.warning(f"{clash}. Where this model is served, the shipped one is not.")
                return manifest
            if wishes.name:
                raise ModelError(f"{clash}, which these data don't give. Choose another --name.")
            logger.warning(f"{clash}, so this model is {_custom(other.name)!r}.")
            return replace(manifest, name=_custom(other.name))
    return manifest
