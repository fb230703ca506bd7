"""The named recipes: Tamiz's own models, the two papers' systems, and stacks of any of them."""

from collections.abc import Callable
from difflib import get_close_matches
from functools import partial
from typing import Literal, NamedTuple, TypeAlias

from sklearn.pipeline import Pipeline

from tamiz.errors import InputError
from tamiz.estimators.papers.ensembles import Stack
from tamiz.estimators.papers.extras import require
from tamiz.estimators.papers.wordlists import LANGUAGES
from tamiz.training.recipes import mexa3t, own, pan21

Unit: TypeAlias = Literal["tweet", "author"]


class Recipe(NamedTuple):
    # Takes the language and the seed.
    make: Callable[[str, int], Pipeline]
    extras: tuple[str, ...] = ()


_OWN: dict[Unit, dict[str, Recipe]] = {
    "tweet": {"default": Recipe(own.passages)},
    "author": {
        "default": Recipe(own.timelines),
        "country": Recipe(own.country),
        "region": Recipe(own.region),
        "occupation": Recipe(own.occupation),
        "hate-spreader": Recipe(own.hate_spreader),
    },
}
# These take tweets and authors alike.
_PAPERS = {
    "bow": Recipe(mexa3t.bow),
    "trigrams": Recipe(mexa3t.trigrams),
    "cic-gil": Recipe(mexa3t.cic_gil),
    "nochebuena": Recipe(mexa3t.nochebuena, ("pos",)),
    "nochebuena-plain": Recipe(partial(mexa3t.nochebuena, smote=False), ("pos",)),
    "seal-upv": Recipe(mexa3t.seal_upv),
    "microtc": Recipe(mexa3t.microtc),
    "evomsa": Recipe(mexa3t.evomsa, ("pos",)),
    "aragon-lopez": Recipe(mexa3t.aragon_lopez),
    "aragon-lopez-cnn": Recipe(mexa3t.aragon_lopez_cnn, ("neural",)),
    "aragon-lopez-cnn-static": Recipe(
        partial(mexa3t.aragon_lopez_cnn, embeddings="static"), ("neural", "pos")
    ),
    "aragon-lopez-cnn-nonstatic": Recipe(
        partial(mexa3t.aragon_lopez_cnn, embeddings="non-static"), ("neural", "pos")
    ),
    "mxaa": Recipe(mexa3t.mxaa),
    "cgp": Recipe(mexa3t.cgp, ("neural", "pos")),
    "cgp-plain": Recipe(partial(mexa3t.cgp, vulgarity=False), ("neural", "pos")),
    "simsom": Recipe(mexa3t.simsom, ("neural",)),
    "simsom-plain": Recipe(partial(mexa3t.simsom, stylistic=False), ("neural",)),
    "stylistic": Recipe(pan21.stylistic, ("pos",)),
    **{
        f"stylistic-{name}": Recipe(partial(pan21.stylistic, classifiers=(name,)), ("pos",))
        for name in pan21.CLASSIFIERS
    },
    "lstm": Recipe(pan21.lstm, ("neural",)),
    "pan21-es": Recipe(pan21.pan21_es, ("neural", "pos")),
    "pan21-en": Recipe(pan21.pan21_en, ("pos",)),
}
# Unlike one another, and in need of no extra.
DEFAULT_MEMBERS = ("default", "cic-gil", "mxaa")
NAMES = (*_OWN["author"], *_PAPERS, "ensemble")


def build(name: str, *, unit: Unit, language: str, seed: int) -> Pipeline:
    """Return a recipe's unfitted Pipeline, which takes texts or, for authors, lists of texts.

    ``name`` is one of NAMES, or ``ensemble:`` and two or more of them with commas between.
    ``language`` is "es", "en" or "any". Raises InputError or MissingExtraError.
    """
    if language not in (*LANGUAGES, "any"):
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
    recipes = _OWN[unit] | _PAPERS
    if name in recipes:
        return recipes[name]
    if name in NAMES:
        raise InputError(f"The {name} recipe learns from authors, not from single tweets.")
    hint = "".join(f" Did you mean {close}?" for close in get_close_matches(name, NAMES, n=1))
    raise InputError(f"There is no recipe {name!r}.{hint} The recipes are: {', '.join(NAMES)}.")
