"""The named recipes: Tamiz's own models, the two papers' systems, and stacks of any of them."""

from collections.abc import Callable
from difflib import get_close_matches
from typing import Literal, TypeAlias

from sklearn.base import BaseEstimator
from sklearn.pipeline import Pipeline

from tamiz.errors import InputError
from tamiz.estimators import (
    CountryClassifier,
    HashedNgrams,
    Normaliser,
    OccupationClassifier,
    PassageClassifier,
    RegionClassifier,
    SpreaderClassifier,
    TimelineClassifier,
    TweetScores,
)
from tamiz.limits import MODEL_LANGUAGES
from tamiz.papers.ensembles import Stack
from tamiz.papers.extras import require
from tamiz.papers.recipes import RECIPES, Recipe
from tamiz.training.plans import ADAPTED

Unit: TypeAlias = Literal["tweet", "author"]


# The steps that follow the normaliser, given the seed. They read every supported language alike.
_OWN: dict[Unit, dict[str, Callable[[int], dict[str, BaseEstimator]]]] = {
    "tweet": {
        "default": lambda seed: {
            "features": HashedNgrams(),
            "classify": PassageClassifier(random_state=seed),
        }
    },
    "author": {
        "default": lambda seed: {"classify": TimelineClassifier(seed=seed)},
        "country": lambda seed: {"classify": CountryClassifier(seed=seed)},
        "region": lambda seed: {"classify": RegionClassifier(seed=seed)},
        "occupation": lambda seed: {"classify": OccupationClassifier(seed=seed)},
        "hate-spreader": lambda seed: {"score": TweetScores(), "classify": SpreaderClassifier()},
    },
}
# Unlike one another, and in need of no extra.
DEFAULT_MEMBERS = ("default", "cic-gil", "mxaa")
NAMES = (*_OWN["author"], *RECIPES, "ensemble")


def build(name: str, *, unit: Unit, language: str, seed: int) -> Pipeline:
    """Return a recipe's unfitted Pipeline, which takes texts or, for authors, lists of texts.

    ``name`` is one of NAMES, or ``ensemble:`` and two or more of them with commas between.
    ``language`` is "es", "en" or "any". Raises InputError or MissingExtraError.
    """
    if language not in MODEL_LANGUAGES:
        raise InputError(f"A recipe's language is es, en or any, not {language!r}.")
    kind, colon, members = name.strip().lower().partition(":")
    if kind == "ensemble":
        names = _member_names(members) if colon else DEFAULT_MEMBERS
        built = [(each, build(each, unit=unit, language=language, seed=seed)) for each in names]
        return Pipeline([("stack", Stack(built, seed=seed))])
    recipe = _find(name.strip().lower(), unit)
    for extra in recipe.extras:
        require(extra, f"The {kind} recipe", language)
    return recipe.make(language, seed)


def _member_names(members: str) -> tuple[str, ...]:
    names = tuple(dict.fromkeys(each.strip() for each in members.split(",") if each.strip()))
    if len(names) < 2:
        raise InputError("An ensemble needs two or more different recipes: ensemble:bow,trigrams.")
    return names


def _find(name: str, unit: Unit) -> Recipe:
    if steps := _OWN[unit].get(name):
        return Recipe(lambda _, seed: Pipeline([("normalise", Normaliser()), *steps(seed).items()]))
    if name in RECIPES:
        return RECIPES[name]
    if name in NAMES:
        raise InputError(f"The {name} recipe learns from authors, not from single tweets.")
    if name == ADAPTED:
        raise InputError(
            f"The {name} recipe builds on a shipped model, so it can't be in an ensemble or be "
            f"built by name. Use tamiz train --recipe {name}, or AdaptedClassifier."
        )
    known = (ADAPTED, *NAMES)
    hint = "".join(f" Did you mean {close}?" for close in get_close_matches(name, known, n=1))
    raise InputError(f"There is no recipe {name!r}.{hint} The recipes are: {', '.join(known)}.")
