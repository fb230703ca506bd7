"""Compiles a trait's terms, cues and rules into the arrays that a model carries."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tamiz.models.author import phrases as roles
from tamiz.models.author.clues import RULE, SENSE, TALLY, Clues
from tamiz.models.author.knowledge.files import phrases, read_toml
from tamiz.models.author.knowledge.terms import ELSEWHERE, NOWHERE, Term
from tamiz.models.author.phrases import PhraseBook, prefix_keys
from tamiz.text import builtin_lexicon, tokenise

_TALLY_DEFAULTS = {"per_tweet": 0.0, "power": 1.0, "cap": np.inf, "repeats": 1.0, "full_at": 1}
# The labels' usual shares only break ties: no label is given because it is common.
_PRIOR_WEIGHT = 0.1


@dataclass(frozen=True)
class Knowledge:
    labels: tuple[str, ...]
    tallies: tuple[str, ...]
    prior: NDArray[np.float64]
    clues: Clues


def compile_knowledge(trait: str, terms: Iterable[Term]) -> Knowledge:
    shared, own = read_toml("cues.toml"), read_toml(f"{trait}/rules.toml")
    borrowed = read_toml(own["cues_from"]) if "cues_from" in own else own
    cues = shared["cues"] | borrowed["cues"]
    cue_bits = {name: 1 << bit for bit, name in enumerate(cues, roles.FIRST_CUE_BIT)}
    terms, labels = list(terms), [*own["labels"], ELSEWHERE]
    kinds = sorted({term.kind for term in terms})

    listings = [(term.phrase, 0 if term.label == NOWHERE else roles.TERM) for term in terms]
    for name, cue in cues.items():
        listings += [(t.phrase, cue_bits[name]) for t in terms if t.kind == cue.get("kind")]
    lists = [(cue.get("phrases", ""), cue_bits[name]) for name, cue in cues.items()]
    lists += [(shared["fillers"], roles.FILLER), (borrowed["fillers"], roles.FILLER)]
    lists += [(shared["breaks"], roles.BREAK)]
    listings += [(phrase, role) for text, role in lists for phrase in phrases(text)]
    reaches = [
        sum(cue_bits[name] for name, cue in cues.items() if cue["reach"] == reach)
        for reach in roles.REACHES
    ]
    book, numbers = _phrase_book(listings, reaches)

    senses = {
        (number, kinds.index(term.kind), labels.index(term.label)): term.share
        for number, term in zip(numbers, terms, strict=False)
        if term.label != NOWHERE
    }
    ordered = sorted(senses)
    bounds = np.searchsorted([number for number, _, _ in ordered], np.arange(len(book.roles) + 1))
    clues = Clues(
        book,
        bounds.astype(np.int32),
        np.array([(*sense[1:], senses[sense]) for sense in ordered], SENSE),
        _rules(own, {kind: 1 << i for i, kind in enumerate(kinds)} | cue_bits | roles.SHOWN_CUES),
        _tallies(own["tallies"], len(own["labels"])),
        cue_bits["personal"],
    )
    prior = _PRIOR_WEIGHT * np.log(own.get("shares", np.ones(len(own["labels"]))))
    return Knowledge(tuple(own["labels"]), tuple(own["tallies"]), prior - prior.mean(), clues)


def _phrase_book(
    listings: Sequence[tuple[str, int]], reaches: Sequence[int]
) -> tuple[PhraseBook, list[int]]:
    """Number the distinct phrases, read as tweets are. Also return each listing's number."""
    tokens = tokenise([phrase for phrase, _ in listings], builtin_lexicon())
    prefixes = prefix_keys(tokens.words, tokens.bounds).tolist()
    values: dict[int, int] = defaultdict(int)
    phrase_roles, spellings, numbers = [0], [""], []
    for i, (start, end) in enumerate(pairwise(tokens.bounds.tolist())):
        if start == end:
            raise ValueError(f"The phrase {listings[i][0]!r} has no words.")
        *beginnings, whole = prefixes[start:end]
        for key in beginnings:
            values[key] |= 1
        if not values[whole] >> 1:
            values[whole] |= len(phrase_roles) << 1
            phrase_roles.append(0)
            spellings.append(tokens[i] if listings[i][1] == roles.TERM else "")
        numbers.append(values[whole] >> 1)
        phrase, role = listings[i]
        phrase_roles[numbers[-1]] |= role | roles.ACCENTED * ("ó " in f"{phrase} ")
    book = PhraseBook(
        np.array(list(values), np.int64),
        np.array(list(values.values()), np.int32),
        np.array(phrase_roles, np.int64),
        np.array(reaches, np.int64),
        np.array(list("\n".join(spellings).encode()), np.uint8),
    )
    return book, numbers


def _rules(settings: Mapping[str, Any], bits: Mapping[str, int]) -> NDArray[Any]:
    def mask(names: Iterable[str]) -> int:
        members = {member for name in names for member in settings["groups"].get(name, [name])}
        return sum(bits[member] for member in members)

    tallies = list(settings["tallies"])
    rows = [
        (
            tallies.index(rule["tally"]),
            *(mask(rule.get(part, ())) for part in ("kinds", "all", "any", "unless")),
            rule["weight"],
        )
        for rule in settings["rules"]
    ]
    return np.array(rows, RULE)


def _tallies(tallies: Mapping[str, Mapping[str, Any]], label_count: int) -> NDArray[Any]:
    rows = []
    for own_name, tally in tallies.items():
        settings = _TALLY_DEFAULTS | dict(tally)
        settings["within"] = list(tallies).index(tally.get("within", own_name))
        row = np.empty(label_count, TALLY)
        for name in TALLY.names or ():
            row[name] = settings[name]
        rows.append(np.append(row, row[-1]))  # "elsewhere" is counted like any label
    return np.array(rows)
