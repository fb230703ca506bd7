import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tamiz.estimators import Normaliser
from tamiz.models.author.knowledge import load_knowledge
from tamiz.models.author.phrases import SHOWN_CUES


def find(trait, *tweets):
    (chunk,) = Normaliser().fit_transform([list(tweets)])
    return load_knowledge(trait).clues.phrases.find(chunk)


def terms(trait, *tweets):
    spellings = load_knowledge(trait).clues.phrases.terms
    return [spellings[phrase] for phrase in find(trait, *tweets)["phrase"] if phrase]


def points(trait, *tweets):
    """Return the tally of the plainest statements, summed over the labels."""
    return load_knowledge(trait).clues.weigh(find(trait, *tweets)).points[0, 1].sum()


@pytest.mark.parametrize(
    ("tweet", "found"),
    [
        ("De Nuevo León a León", ["nuevo leon", "leon"]),
        ("MÉRIDA, merida y Méridaaaa", ["merida"] * 3),
        ("#SanLuisPotosí y #nuevoleon", ["san luis potosi", "nuevoleon"]),
        ("Soy del Estado de México", ["estado de mexico"]),
        ("Cd. Juárez", ["cd juarez"]),
        ("Algo nuevo. León", ["leon"]),
        ("La Virgen de Guadalupe", []),
        ("@monterrey https://example.com/monterrey", []),
    ],
)
def test_the_longest_phrase_is_found(tweet, found):
    assert terms("region", tweet) == found


def test_a_phrase_does_not_run_into_the_next_tweet():
    assert terms("region", "algo nuevo", "León") == ["leon"]
    assert points("region", "vivo en", "Monterrey") == 0


@pytest.mark.parametrize(
    ("tweet", "counts"),
    [
        ("vivo en la hermosa ciudad de Oaxaca", True),
        ("vivo en otro planeta Oaxaca", False),
        ("no, vivo en Oaxaca", True),
        ("no vivo en Oaxaca", False),
        ("soñé mucho, vivo en Oaxaca", True),
        ("soñé que vivo en Oaxaca", False),
        ("soñé con Cancún pero vivo en Oaxaca", True),
        ("Eso dijo. Vivo en Oaxaca", True),
        ("Vivo en Oaxaca, dijo", False),
        ("Vivo en Oaxaca. Es broma", False),
    ],
)
def test_a_cue_reaches_as_far_as_it_should(tweet, counts):
    assert (points("region", tweet) > 0) == counts


@pytest.mark.parametrize("verb", ["trabajó", "TRABAJÓ", "trabajo\N{COMBINING ACUTE ACCENT}"])
def test_an_accent_makes_the_verb_someone_elses(verb):
    assert points("occupation", "hola &amp; 🙂", f"{verb} en un hospital") == 0
    assert points("occupation", "hola &amp; 🙂", "trabajo en un hospital") > 0


def test_a_retweet_marks_its_terms():
    mentions = find("region", "RT @ana: Oaxaca", "Oaxaca")
    marked = mentions["cues"][mentions["phrase"] > 0] & SHOWN_CUES["retweet"]
    assert marked.tolist() == [1, 0]


def test_numbers_emoji_links_and_mentions_do_not_make_a_tweet_new():
    same = ["Vivo en Oaxaca", "@ana vivo en oaxaca 2 🌮", "Vivo en Oaxaca https://t.co/abc"]
    assert len(np.unique(find("region", *same)["fingerprint"])) == 1
    assert len(np.unique(find("region", *same, "Sí vivo en Oaxaca")["fingerprint"])) == 2


@given(st.lists(st.text() | st.sampled_from(["vivo en", "León", "ó", "soy médico", ""])))
def test_every_tweet_has_one_row_of_its_own(tweets):
    mentions = find("region", *tweets)
    assert mentions["index"][mentions["phrase"] == 0].tolist() == list(range(len(tweets)))


@pytest.mark.parametrize(
    ("text", "tagged"), [("Café @ Tepic", True), ("Tepic @ casa", False), ("@ana Tepic", False)]
)
def test_a_place_after_a_lone_at_sign_is_tagged(text, tagged):
    _, _, mention = find("region", "Hola @ todos", text)
    assert bool(mention["cues"] & SHOWN_CUES["tagged"]) == tagged
