import json
import tomllib
from pathlib import Path

import pytest

CASES = Path(__file__).with_name("cases")
PROFILES = tomllib.loads((CASES / "profiles.toml").read_text("utf-8"))
ACCOUNTS = tomllib.loads((CASES / "accounts.toml").read_text("utf-8"))
FILLER = PROFILES.pop("filler")


def cases():
    for line in (CASES / "authors.jsonl").read_text("utf-8").splitlines():
        case = json.loads(line)
        yield pytest.param(case["trait"], case["label"], case["tweets"], id=case["kind"])
    for trait, kinds in PROFILES.items():
        for kind, authors in kinds.items():
            for number, (label, *own) in enumerate(authors):
                tweets = FILLER[:5] + own + FILLER[5:]
                label = None if label == "none" else label
                yield pytest.param(trait, label, tweets, id=f"{trait}-{kind}-{number}")


def answer(scorer, trait, tweets, **account):
    profile = scorer.profile_author(tweets, traits=["location", "occupation"], **account)
    return {**profile["location"], "occupation": profile["occupation"]}[trait]


@pytest.mark.parametrize(("trait", "label", "tweets"), list(cases()))
def test_author_gets_the_label_with_evidence_or_a_reason(scorer, trait, label, tweets):
    found = answer(scorer, trait, tweets)
    assert found["label"] == label
    assert bool(found["evidence"]) == (label is not None) == ("reason" not in found)


@pytest.mark.parametrize(
    ("trait", "field", "label", "text"),
    [
        (trait, field, *case)
        for trait, fields in ACCOUNTS.items()
        for field, cases in fields.items()
        for case in cases
    ],
)
def test_a_profile_gives_its_label_and_is_the_evidence(scorer, trait, field, label, text):
    found = answer(scorer, trait, FILLER, **{field: text})
    assert (found["label"] or "none") == label
    assert [item.get("source") for item in found["evidence"][:1]] == [field] * (label != "none")


def test_a_profiles_location_outweighs_the_tweets(scorer):
    tweets = [*FILLER, "Qué pinche tráfico en Coyoacán, neta", "Otra vez parado en Pantitlán, güey"]
    assert answer(scorer, "region", tweets)["label"] == "center"
    assert answer(scorer, "region", tweets, profile_location="Saltillo")["label"] == "northeast"
    assert answer(scorer, "region", tweets, profile_location="Bogotá")["reason"] == "outside_mexico"


def test_most_reported_kinds_of_fault_are_right(scorer):
    right = []
    for case in map(json.loads, (CASES / "profiles.jsonl").read_text("utf-8").splitlines()):
        account = {name: case.get(name) for name in ("bio", "profile_location")}
        found = answer(scorer, case["trait"], case["tweets"], **account)
        right.append(found["label"] == case["label"])
    assert sum(right) / len(right) >= 0.85


@pytest.mark.parametrize("trait", ["country", "region", "occupation"])
def test_posting_the_same_tweets_again_changes_no_score(scorer, trait):
    tweets = [*FILLER, "Qué calor hace en Monterrey", "Mañana tengo examen"]
    assert answer(scorer, trait, tweets * 200) == answer(scorer, trait, tweets)


def test_evidence_names_the_tweet_and_its_term(scorer):
    tweets = [*FILLER, "Qué lindo es Tampico", {"text": "Vivo en Monterrey", "id": "a"}]
    assert answer(scorer, "region", tweets)["evidence"] == [
        {"index": 13, "term": "monterrey", "id": "a"},
        {"index": 12, "term": "tampico"},
    ]


def timeline(openings, subjects):
    return [f"{opening} {subject}" for opening in openings for subject in subjects]


def test_a_long_timeline_about_football_does_not_make_an_athlete(scorer):
    openings = ["Qué", "Vaya", "Otro", "Increíble", "No hubo", "Esperaba más", "Tremendo", "Ni un"]
    subjects = ["golazo", "partido", "penal", "árbitro", "torneo", "delantero", "empate", "estadio"]
    assert answer(scorer, "occupation", timeline(openings, subjects))["label"] is None


def test_a_long_timeline_in_a_trades_words_gets_its_label_unless_the_author_says_otherwise(scorer):
    openings = ["Nuevos datos sobre", "Una revisión de", "Dudas frecuentes de", "Qué sabemos de"]
    openings += ["Guía breve de", "Mitos sobre", "Cinco claves de", "Lo último en"]
    subjects = ["hipertensión", "antibióticos", "lactancia", "cáncer", "vacunas", "insulina"]
    tweets = timeline(openings, subjects)
    assert answer(scorer, "occupation", tweets)["label"] == "health"
    assert answer(scorer, "occupation", tweets[:3] + FILLER)["label"] is None
    assert answer(scorer, "occupation", [*tweets, "Soy periodista"])["label"] in ("social", None)


@pytest.mark.parametrize(
    ("tweets", "country", "region"),
    [
        (
            ["Vivo en Mérida, Yucatán", "Aquí en Mérida hace calor", "Soy yucateca"],
            "MX",
            "southeast",
        ),
        (["Aquí en Mérida hace mucho calor"], "MX", "southeast"),
        (["Vivo en Córdoba, Veracruz"], "MX", "center"),
        (["Vivo en Mérida, Venezuela"], "VE", None),
        (
            ["Aquí en Mérida no hay efectivo, chamo", "Qué arrechera con Maduro y el CLAP"],
            "VE",
            None,
        ),
    ],
)
def test_a_town_of_two_countries_goes_with_the_other_evidence(scorer, tweets, country, region):
    assert answer(scorer, "country", tweets)["label"] == country
    assert answer(scorer, "region", tweets)["label"] == region
