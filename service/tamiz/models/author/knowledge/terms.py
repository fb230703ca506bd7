"""Turns each trait's word lists into terms."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from tamiz.models.author.knowledge.files import phrases, read_table, read_toml

ELSEWHERE = "elsewhere"
NOWHERE = "nowhere"
# An author who reaches the region model is likelier to mean the Mexican town of a name.
_ABROAD_DISCOUNT = 0.25
# A town of this many thousands is as likely to be meant as the person or word of its name.
_NAMESAKE_PEOPLE = 50
# Most who say "soy cantante de ..." go on to say where they sing for fun.
_PASTIMES = ("arts", "sports")
_STOPS = ("metro", "metrobús", "estación")
_EVERYDAY_SUFFIXES = ("Sin", "Son", "Ver", "México")


class Term(NamedTuple):
    """A phrase of some kind, and how far it points to a label."""

    phrase: str
    kind: str
    label: str
    share: float = 1.0
    #: Whether it is a spelling that was made from a listed one.
    derived: bool = False


def country_terms() -> Iterator[Term]:
    """Yield each country's own names, and for Mexico the regions' places and peoples too."""
    mexican: dict[tuple[str, str], float] = defaultdict(float)
    for term in region_terms():
        if term.label == NOWHERE:
            yield term
        elif term.label != ELSEWHERE and term.kind in ("place", "capital", "resort", "demonym"):
            mexican[term.phrase, "demonym" if term.kind == "demonym" else "place"] += term.share
    for (phrase, kind), share in mexican.items():
        yield Term(phrase, kind, "MX", min(share, 1.0))
    yield from _with_plural_demonyms(_shared(_listed(read_toml("country/countries.toml"))))


def region_terms() -> Iterator[Term]:
    states = read_toml("region/states.toml")
    regions = {name: state.pop("region") for name, state in states.items()}
    for state in states.values():
        del state["code"]
    suffixes = {name: [name, *phrases(state.pop("suffix"))] for name, state in states.items()}
    listed = [
        term._replace(label=regions[term.label])
        for term in _as_stations([*_listed(states), *_listed(read_toml("region/cities.toml"))])
    ]
    towns = read_table("region/towns.tsv")
    terms = [*_shared([*listed, *_listed(read_toml("region/words.toml"))]), *_towns(towns, regions)]
    for town in towns:
        for suffix in suffixes[town["state"]]:
            # "Rosario, Sin" and "Isla, Ver" are also the start of everyday phrases.
            if town["kind"] != "address" or suffix not in _EVERYDAY_SUFFIXES:
                terms.append(
                    Term(f"{town['name']} {suffix}", "place", regions[town["state"]], derived=True)
                )
    for term in _with_plural_demonyms(terms):
        yield term
        if term.kind in ("place", "capital", "resort", "spot") and 1 <= term.phrase.count(" ") <= 3:
            yield term._replace(
                phrase=term.phrase.replace(" ", ""), derived=True
            )  # as in #nuevoleon


def occupation_terms() -> Iterator[Term]:
    classes = read_toml("occupation/classes.toml")
    public = classes.pop("public")
    classes |= {label: lists | public for label, lists in classes.items() if label != NOWHERE}
    del classes["sports"]["calls"]
    for term in _listed(classes):
        if term.kind in ("title", "loose_title"):
            kind = (
                "pastime_title" if term.kind == "title" and term.label in _PASTIMES else term.kind
            )
            head, space, rest = term.phrase.partition(" ")
            for form in _genders(head):
                yield term._replace(phrase=form + space + rest, kind=kind)
                yield term._replace(phrase=_plural(form) + space + rest, kind="plural")
            continue
        yield term
        if term.kind == "field":
            yield Term(term.phrase, "subject", "student")


def _listed(lists: Mapping[str, Mapping[str, str]]) -> Iterator[Term]:
    for label, kinds in lists.items():
        for kind, text in kinds.items():
            yield from (Term(phrase, kind, label) for phrase in phrases(text))


def _as_stations(terms: Iterable[Term]) -> Iterator[Term]:
    for term in terms:
        if term.kind == "station":
            yield from (Term(f"{word} {term.phrase}", "spot", term.label) for word in _STOPS)
        else:
            yield term


def _shared(terms: Iterable[Term]) -> list[Term]:
    """Divide each phrase evenly among the labels that list it."""
    distinct = list(dict.fromkeys(terms))
    listings = Counter((term.phrase, term.kind) for term in distinct)
    return [term._replace(share=1 / listings[term.phrase, term.kind]) for term in distinct]


def _towns(towns: Iterable[Mapping[str, str]], regions: Mapping[str, str]) -> Iterator[Term]:
    """Divide each name among the towns that bear it, by population."""
    people: dict[tuple[str, str], dict[str, float]] = defaultdict(lambda: defaultdict(float))
    for town in towns:
        if town["kind"] != "address":
            bearers = people[town["name"], town["kind"]]
            bearers[regions[town["state"]]] += int(town["people"])
            bearers[ELSEWHERE] = _ABROAD_DISCOUNT * int(town["abroad"])
    for (name, kind), bearers in people.items():
        total = sum(bearers.values()) + _NAMESAKE_PEOPLE * (kind == "namesake")
        yield from (Term(name, kind, label, n / total) for label, n in bearers.items() if n)


def _with_plural_demonyms(terms: Iterable[Term]) -> Iterator[Term]:
    for term in terms:
        yield term
        if term.kind in ("demonym", "loose_demonym"):
            yield term._replace(phrase=_plural(term.phrase))


def _genders(noun: str) -> list[str]:
    if noun.endswith("o"):
        return [noun, noun[:-1] + "a"]
    return [noun, noun + "a"] if noun.endswith(("or", "ín")) else [noun]


def _plural(noun: str) -> str:
    if noun.endswith("z"):
        return noun[:-1] + "ces"
    return noun + ("s" if noun[-1] in "aeiou" else "es")
