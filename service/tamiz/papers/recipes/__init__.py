"""The papers' systems by name. Each takes tweets and authors alike."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from sklearn.pipeline import Pipeline

from tamiz.papers.recipes import mexa3t, pan21


class Recipe(NamedTuple):
    # Takes the language and the seed.
    make: Callable[[str, int], Pipeline]
    extras: tuple[str, ...] = ()


RECIPES = {
    "bow": Recipe(mexa3t.bow),
    "trigrams": Recipe(mexa3t.trigrams),
    "cic-gil": Recipe(mexa3t.cic_gil),
    "nochebuena": Recipe(mexa3t.nochebuena, ("pos", "smote")),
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
