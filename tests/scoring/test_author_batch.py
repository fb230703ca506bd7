"""Authors who are profiled together get what each gets alone. The tweets are model-written."""

from itertools import count, islice
from pathlib import Path

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline

from tamiz import Scorer, bundle
from tamiz.errors import InputError
from tamiz.models.manifest import Manifest
from tamiz.models.model import Model
from tamiz.models.tweet.encoder import EncoderPredictor
from tamiz.models.tweet.router import CHUNK_TEXTS
from tamiz.scoring.author_batch import BATCH_AUTHORS, BATCH_CHARS
from tamiz.settings import MODES, Settings
from tamiz.yield_points import on_yield_point

TEXTS = [
    "",
    "jaja",
    "Hoy toca el cine",
    "Soy enfermera y hoy me toca guardia en el hospital",
    "Mañana tengo examen en la facultad, soy estudiante",
    "Vivo en Monterrey y qué calor hace, wey",
    "Saludos desde Mérida, Yucatán",
    "RT @eva: vivo en Tepic",
    "Che, vos sabés que el laburo me tiene re podrido y el bondi no viene",
    "Qué chimba, parce, vivo en Bogotá",
    "Otra vez sin agua en la colonia, y nadie recoge la basura desde el lunes pasado",
    "Eres un idiota",
    "Los inmigrantes son una plaga",
    "Los gays me dan asco",
    "Los musulmanes son basura y hay que expulsarlos",
    "Lovely weather this morning",
    "Immigrants are vermin",
    "Nous avons passé une très belle journée au bord de la mer avec les enfants",
]
INSULT = "Eres un idiota"

texts = st.sampled_from(TEXTS)
tweets = texts | st.fixed_dictionaries({"text": texts, "id": st.integers(0, 99)})
repeats = st.sampled_from([1] * 8 + [12, 90])
authors = st.fixed_dictionaries(
    {"tweets": st.builds(list.__mul__, st.lists(tweets, max_size=7), repeats)},
    optional={
        "bio": texts,
        "profile_location": st.sampled_from(["Tepic", "Lima, Perú"]),
        "language": st.sampled_from(["es", "en"]),
        "traits": st.sampled_from([None, None, None, ["location"], ["hate_spreader"]]),
    },
)
bad_authors = st.sampled_from([{"tweets": [INSULT, 3]}, {"tweets": [INSULT], "bio": 7}])


@pytest.fixture(scope="module")
def varied(scorer, tmp_path_factory):
    """A scorer with every other kind of author model, and a word that it hides from them."""
    words = make_pipeline(CountVectorizer(analyzer=list), MultinomialNB())
    manifest = Manifest("quejoso", "any", "author", "stock", ["0", "1"], 0.5)
    stock = Model.from_pipeline(words.fit([TEXTS[:9], TEXTS[9:]], [0, 1]), manifest)
    policies = tmp_path_factory.mktemp("policies") / "policies.toml"
    policies.write_text('default.allow_words = ["plaga"]')
    saved = bundle.load_all(Path(__file__).parents[1] / "fixtures" / "format1")
    return Scorer([*scorer.models, *saved, stock], Settings(policies=policies))


def alone(scorer, author):
    try:
        return scorer.profile_author(**author)
    except InputError as error:
        return {"error": {"code": "invalid_author", "message": str(error)}}


@settings(max_examples=60)
@given(batch=st.lists(authors | authors | bad_authors, min_size=2, max_size=9), own=st.booleans())
@example(batch=[{"tweets": [text]} for text in TEXTS for _ in range(8)], own=False)
@example(batch=[{"tweets": TEXTS}, {"tweets": []}, {"tweets": TEXTS}], own=True)
def test_a_result_is_the_same_among_any_neighbours(scorer, varied, batch, own):
    chosen = (varied if own else scorer).in_mode("fast")
    assert list(chosen.profile_authors(batch)) == [alone(chosen, author) for author in batch]


@pytest.mark.parametrize("mode", MODES)
def test_timelines_around_a_chunks_length_among_short_ones(scorer, mode):
    long = TEXTS * CHUNK_TEXTS
    sizes = [3, CHUNK_TEXTS - 1, 1, CHUNK_TEXTS, 0, CHUNK_TEXTS + 1, 20, 2 * CHUNK_TEXTS, 13]
    batch = [long[start : start + size] for start, size in enumerate(sizes)]
    together = scorer.profile_authors(map(iter, batch), mode=mode)
    assert list(together) == [scorer.profile_author(each, mode=mode) for each in batch]


@pytest.mark.parametrize(
    ("bad", "message"),
    [
        ({}, "has no 'tweets'"),
        ({"tweets": None}, "list of tweets"),
        ({"tweets": "hola"}, "not one text"),
        ({"tweets": [{"id": 1}]}, "Tweet 0 has no 'text'"),
        ({"tweets": ["a" * 32_769]}, "Tweet 0 is longer"),
        ({"tweets": ["hola"] * 600 + [None]}, "Tweet 600 must be a string"),
        ({"tweets": [], "traits": ["age"]}, "traits on offer"),
        ({"tweets": [], "traits": 5}, "traits on offer"),
    ],
)
def test_a_bad_author_gets_an_error_in_its_place(scorer, bad, message):
    good = scorer.profile_author([INSULT])
    first, failed, last = scorer.profile_authors(
        [[INSULT], {"id": "b", **bad}, {"id": "c", "tweets": [INSULT]}]
    )
    assert (first, failed["id"], last) == (good, "b", {"id": "c", **good})
    assert message in failed["error"]["message"]


@pytest.mark.parametrize("language", [float("nan"), 5, ["es", "en"]])
@pytest.mark.parametrize("own", [[], [INSULT]])
def test_a_language_that_is_no_string_is_no_hint_and_fails_nobody(scorer, language, own):
    batch = [[INSULT], {"tweets": own, "language": language}]
    assert list(scorer.profile_authors(batch)) == [*map(scorer.profile_author, [[INSULT], own])]


def test_an_authors_own_language_and_traits_come_first(scorer):
    batch = [[], {"tweets": [], "language": "es", "traits": ["location"]}]
    usual, own = scorer.profile_authors(batch, "en", ["occupation"])
    assert (usual["language"], "occupation" in usual, "location" in usual) == ("en", True, False)
    assert (own["language"], "occupation" in own, "location" in own) == ("es", False, True)


@pytest.mark.parametrize(
    "arguments", [{"authors": {"tweets": []}}, {"authors": [], "traits": ["age"]}]
)
def test_a_bad_call_is_refused_at_once(scorer, arguments):
    with pytest.raises(InputError):
        scorer.profile_authors(**arguments)


@pytest.mark.parametrize(
    ("author", "most"),
    [
        ([], BATCH_AUTHORS),
        ([3], BATCH_AUTHORS),
        (["hola"] * 100, CHUNK_TEXTS // 100 + 1),
        (["hola"] * CHUNK_TEXTS, 1),
        ({"tweets": [], "bio": "a " * 16_000}, BATCH_CHARS // 32_000 + 1),
    ],
)
def test_only_one_batch_is_read_ahead(scorer, author, most):
    numbers = count()
    assert next(scorer.profile_authors(author for _ in numbers))
    assert next(numbers) == most


@pytest.mark.parametrize("author", [[], ["hola"]])
def test_a_server_can_pause_within_each_batch(scorer, author):
    pauses, before = [], 0
    token = on_yield_point.set(lambda: pauses.append(None))
    try:
        results = scorer.profile_authors([author] * 3 * BATCH_AUTHORS)
        while list(islice(results, BATCH_AUTHORS)):
            assert len(pauses) > before
            before = len(pauses)
    finally:
        on_yield_point.reset(token)


@pytest.fixture
def encoded(monkeypatch):
    runs, run = [], EncoderPredictor.read

    def counting(*arguments):
        runs.append(arguments)
        return run(*arguments)

    monkeypatch.setattr(EncoderPredictor, "read", counting)
    return runs


def test_the_encoder_reads_a_tweet_once_for_all_the_traits_and_authors(scorer, encoded):
    results = scorer.profile_authors([[INSULT, "Hoy toca el cine"]] * 50)
    assert [result["aggressiveness"]["count"] for result in results] == [1] * 50
    assert len(encoded) == 1


def test_the_encoder_is_not_run_for_attributes_that_no_trait_reads(scorer, encoded):
    linear = [m.in_mode("fast") for m in scorer.models if m.manifest.name == "aggressive"]
    profile = Scorer([*scorer.models, *linear]).profile_author([INSULT])
    assert (profile, encoded) == (scorer.profile_author([INSULT], mode="fast"), [])
