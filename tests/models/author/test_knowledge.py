import csv
from collections import defaultdict

import pytest

from tamiz.models.author.knowledge import load_knowledge
from tamiz.models.author.knowledge.files import phrases, read_table, read_toml
from tamiz.models.author.knowledge.terms import occupation_terms, region_terms

STATES = read_toml("region/states.toml")


def shares(phrase):
    return {term.label: term.share for term in region_terms() if term.phrase == phrase}


def test_a_list_gives_each_spelling():
    assert phrases("tapatí{o|a},\n Tec {|de} León,") == [
        "tapatío",
        "tapatía",
        "Tec León",
        "Tec de León",
    ]


def test_all_32_states_have_every_kind_of_list_and_towns():
    assert len(STATES) == 32
    assert {town["state"] for town in read_table("region/towns.tsv")} == set(STATES)
    for state in STATES.values():
        assert state.keys() >= {"place", "demonym", "spot", "sight", "university", "club", "food"}


def test_the_map_is_the_published_one(corpora):
    with (corpora / "places/state_regions.csv").open(encoding="utf-8") as file:
        published = {row["state"]: row["region"] for row in csv.DictReader(file)}
    assert {name: state["region"] for name, state in STATES.items()} == published


def test_a_shared_name_is_divided_by_population():
    guadalupe = shares("Guadalupe")
    assert guadalupe["northeast"] > 2 * guadalupe["west"] > 0
    assert sum(guadalupe.values()) < 1
    assert shares("Guadalupe Zacatecas") == {"west": 1}
    assert shares("Córdoba")["elsewhere"] > shares("Córdoba")["center"]


def test_titles_have_their_feminine_and_plural():
    kinds = {(term.phrase, term.kind) for term in occupation_terms()}
    assert kinds >= {("contadora", "title"), ("actrices", "plural"), ("amas de casa", "plural")}


def test_no_title_belongs_to_two_occupations():
    labels = defaultdict(set)
    for term in occupation_terms():
        if term.kind in ("title", "pastime_title", "loose_title"):
            labels[term.phrase].add(term.label)
    assert {title for title, found in labels.items() if len(found) > 1} == set()


@pytest.mark.parametrize("trait", ["country", "region", "occupation"])
def test_every_kind_of_term_has_a_rule_and_every_label_has_terms(trait):
    knowledge = load_knowledge(trait)
    senses, rules = knowledge.clues.senses, knowledge.clues.rules
    assert all((rules["kinds"] >> kind & 1).any() for kind in set(senses["kind"].tolist()))
    assert set(senses["label"].tolist()) >= set(range(len(knowledge.labels)))
