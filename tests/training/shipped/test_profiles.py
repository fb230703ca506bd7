"""The shipped location and occupation models, as served, against their cards."""

import re
from pathlib import Path

import pytest
from sklearn.metrics import f1_score

from tamiz import bundle
from tamiz.models.author.knowledge import load_knowledge
from tamiz.models.author.knowledge.files import read_toml
from tamiz.training.shipped.profiles import one_each, read_authors
from tamiz.training.shipped.readings import ABROAD, key_of, read_labelled

TRAITS = ["country", "region", "occupation"]
ROUNDING = 0.00005


def shipped(trait):
    return bundle.load(bundle.SHIPPED / f"{trait}-es")


def card(trait, figure):
    return shipped(trait).manifest.figures[figure]["value"]


def served(scorer, corpora, name, target):
    """Return each author's true label and three answers. An abstention is ""."""
    timelines, truth = read_authors(corpora, f"{name}.test", target)
    for tweets, label in zip(timelines, truth, strict=True):
        profile = scorer.profile_author(tweets, traits=["location", "occupation"])
        found = {**profile["location"], "occupation": profile["occupation"]}
        yield {"truth": label} | {trait: found[trait]["label"] or "" for trait in TRAITS}


def share(cases):
    cases = list(cases)
    return sum(cases) / len(cases)


def test_country_and_stray_regions_are_as_the_cards_say(scorer, corpora):
    authors = list(served(scorer, corpora, "country/pan17", "country"))
    right = share(author["country"] == author["truth"] for author in authors)
    assert right >= max(0.96, card("country", "accuracy, 100 tweets") - ROUNDING)
    stray = share(bool(author["region"]) for author in authors if author["truth"] != "MX")
    assert stray <= min(0.02, card("region", "non-Mexicans given a region, 100 tweets") + ROUNDING)


@pytest.mark.parametrize("name", ["governors", "crowd", "figures"])
def test_region_is_as_its_card_says(scorer, corpora, name):
    authors = list(served(scorer, corpora, f"region/{name}", "region"))
    answered = [author for author in authors if author["region"]]
    assert len(answered) / len(authors) >= card("region", f"{name}: coverage") - ROUNDING
    right = share(author["region"] == author["truth"] for author in answered)
    assert right >= card("region", f"{name}: precision") - ROUNDING


def test_occupation_is_as_its_card_says(scorer, corpora):
    authors = list(served(scorer, corpora, "occupation/figures", "occupation"))
    truth, given = ([author[key] for author in authors] for key in ("truth", "occupation"))
    macro = f1_score(truth, given, labels=sorted(set(truth)), average="macro", zero_division=0)
    assert macro >= card("occupation", "figures: macro-F1") - ROUNDING


@pytest.mark.parametrize("trait", TRAITS)
def test_the_model_was_built_from_the_present_knowledge(trait):
    built, present = shipped(trait).predictor.clues, load_knowledge(trait).clues
    for table in ("senses", "rules", "tallies"):
        assert getattr(built, table).tolist() == getattr(present, table).tolist()
    assert built.phrases.keys.tolist() == present.phrases.keys.tolist()
    assert built.phrases.roles.tolist() == present.phrases.roles.tolist()


def test_the_three_models_are_small():
    files = [file for trait in TRAITS for file in (bundle.SHIPPED / f"{trait}-es").iterdir()]
    assert sum(file.stat().st_size for file in files) < 6_000_000


@pytest.mark.parametrize("trait", ["region", "occupation"])
def test_agreement_with_the_held_out_readings_is_as_the_card_says(scorer, corpora, trait):
    pairs = []
    for reading, _ in one_each((each, None) for each in read_labelled(corpora, trait)):
        if reading.held_out and reading.answer not in ("", ABROAD):
            profile = scorer.profile_author(reading.tweets, traits=["location", "occupation"])
            pairs.append((reading.answer, (profile | profile["location"])[trait]["label"]))
    assert share(a == b for a, b in pairs) >= card(trait, "This model: recall") - ROUNDING


def test_the_labels_hold_no_text_and_each_author_once():
    files = (bundle.SHIPPED / "profiles/labels").glob("*.txt")
    lines = [line for file in files for line in file.read_text("utf-8").splitlines()]
    answer = r"(-|abroad|[A-Za-z]{2,14}\??:\d+(,\d+)*)"
    assert all(re.fullmatch(rf"[0-9a-f]{{16}} {answer} {answer}", line) for line in lines)
    assert len({line[:16] for line in lines}) == len(lines) >= 1000


def test_the_manual_lists_each_regions_states():
    manual = (Path(__file__).parents[3] / "docs/profiles.md").read_text("utf-8")
    states = read_toml("region/states.toml")
    for region in load_knowledge("region").labels:
        own = [name for name, state in states.items() if state["region"] == region]
        [listed] = re.findall(rf"\| `{region}` \| (.*) \|", manual)
        assert sorted(listed.split(", ")) == sorted(own)


def test_one_persons_timelines_share_a_group(corpora):
    groups = {key_of(r.tweets): r.group for r in read_labelled(corpora, "region")}
    people = (bundle.SHIPPED / "profiles/same_author.txt").read_text("utf-8").splitlines()
    assert {len({groups[key] for key in keys.split()}) for keys in people} == {1}


def test_no_author_whom_a_model_selected_is_held_out(corpora):
    selected = [each for each in read_labelled(corpora, "occupation") if each.selected]
    assert selected
    assert not any(each.held_out for each in selected)
