import json

import pytest

from tamiz import Scorer
from tamiz.api.app import create_app
from tamiz.limits import MAX_REQUEST_TWEETS, MAX_TEXT_CHARS
from tamiz.settings import Settings

INSULT = "Eres un pendejo idiota, nadie te soporta"
KIND = "Qué bonito día para salir a caminar con los amigos"
GERMAN = "Das ist wirklich ein sehr schöner Tag und wir gehen heute nicht zur Arbeit"


def post(client, path, body):
    # Flask's own encoder would sort the keys, which fails for some of these bodies.
    return client.post(path, data=json.dumps(body), content_type="application/json")


def test_a_tweet_gets_the_scorers_result_with_its_id_and_the_versions(client, scorer):
    answer = post(client, "/v1/tweets/score", {"id": "42", "text": INSULT}).json
    assert answer == {
        "id": "42",
        **scorer.score_tweets([INSULT])[0],
        "models": scorer.tweet_versions,
    }
    assert answer["aggressive"]["flagged"] is True


@pytest.mark.parametrize("tweet_id", ["007", "", 0, -5, 2**53 + 1, 2**64, -(10**40), "\ud83d"])
def test_an_id_comes_back_as_it_came(client, tweet_id):
    tweet = {"id": tweet_id, "text": KIND}
    answers = [
        post(client, "/v1/tweets/score", tweet).json,
        *post(client, "/v1/tweets/batch", {"tweets": [tweet, {"id": tweet_id}]}).json["results"],
        post(client, "/v1/authors/profile", {"id": tweet_id, "tweets": [KIND]}).json,
    ]
    assert [repr(answer["id"]) for answer in answers] == [repr(tweet_id)] * 4


@pytest.mark.parametrize("text", ["", "https://t.co/abc", "hola \ud83d", "hola\x00amigo"])
def test_odd_text_is_valid_and_harmless(client, scorer, text):
    answer = post(client, "/v1/tweets/score", {"text": text, "explain": True}).json
    assert {answer[name]["flagged"] for name in scorer.attributes} == {False}


def test_a_third_language_gets_no_score(client):
    answer = post(client, "/v1/tweets/score", {"text": GERMAN}).json
    assert answer["language"] == "und"
    assert answer["hateful"] == {"score": None, "flagged": None, "reason": "unsupported_language"}


def test_explain_points_at_words_of_the_text_as_sent(client):
    text = f"🙂🙂 {INSULT}"
    spans = post(client, "/v1/tweets/score", {"text": text, "explain": True}).json["aggressive"][
        "spans"
    ]
    assert any("pendejo" in text[span["start"] : span["end"]] for span in spans)


def test_a_tweets_own_language_comes_before_the_batchs(client):
    body = {"tweets": ["ok", {"text": "ok", "language": "es-MX"}], "language": "en"}
    results = post(client, "/v1/tweets/batch", body).json["results"]
    assert [result["language"] for result in results] == ["en", "es"]


def test_bad_items_fail_in_their_places(client, scorer):
    long = {"id": 7, "text": "a" * (MAX_TEXT_CHARS + 1)}
    tweets = [None, INSULT, long, {"id": 1.5, "text": ""}, {"text": KIND, "likes": 3}, {"id": "x"}]
    answer = post(client, "/v1/tweets/batch", {"tweets": tweets}).json
    results = answer["results"]
    assert [results[1], results[4]] == scorer.score_tweets([INSULT, KIND]).to_dicts()
    assert [
        (r["id"], r["error"]["code"], *r["error"]["errors"]) for r in results if "error" in r
    ] == [
        (None, "invalid_request", "tweets[0]"),
        (7, "text_too_long", "tweets[2].text"),
        (None, "invalid_request", "tweets[3].id"),
        ("x", "invalid_request", "tweets[5].text"),
    ]
    assert answer["models"] == scorer.tweet_versions


def test_a_long_batch_keeps_its_order(client):
    tweets = [{"id": n, "text": None if n % 1023 == 1 else KIND} for n in range(2100)]
    results = post(client, "/v1/tweets/batch", {"tweets": tweets}).json["results"]
    assert [result["id"] for result in results] == list(range(2100))
    paths = [path for result in results for path in result.get("error", {}).get("errors", ())]
    assert paths == ["tweets[1].text", "tweets[1024].text", "tweets[2047].text"]


@pytest.mark.parametrize("things", ["tweets", "authors"])
def test_an_empty_batch_has_no_results(client, things):
    assert post(client, f"/v1/{things}/batch", {things: []}).json["results"] == []


def test_an_author_gets_the_scorers_profile(client, scorer):
    tweets = [KIND, {"id": "t1", "text": INSULT}]
    answer = post(client, "/v1/authors/profile", {"id": "ana", "tweets": tweets}).json
    assert answer == {
        "id": "ana",
        **scorer.profile_author(tweets),
        "models": scorer.author_versions,
    }
    assert answer["aggressiveness"]["evidence"][0]["id"] == "t1"


def test_a_bad_tweet_fails_only_its_author(client):
    authors = [
        {"id": "a", "tweets": [KIND, {"text": 5}]},
        {"id": "b", "tweets": [KIND]},
        {"id": "c", "tweets": [], "traits": ["location"]},
        "d",
    ]
    body = {"authors": authors, "traits": ["occupation"]}
    a, b, c, d = post(client, "/v1/authors/batch", body).json["results"]
    assert a["id"] == "a"
    assert a["error"]["message"] == "authors[0].tweets[1].text: Not a valid string."
    assert ("occupation" in b, "location" in b) == (True, False)
    assert ("occupation" in c, "location" in c) == (False, True)
    assert list(d["error"]["errors"]) == ["authors[3]"]


def test_many_authors_keep_their_places_and_their_own_profiles(client, scorer):
    timelines = [[KIND], [INSULT, KIND], []]
    authors = [{"id": n, "tweets": timelines[n % 3]} for n in range(300)]
    bad = {1: {"bio": 5}, 127: {"language": "a" * 65}, 128: {"age": 3}, 299: {"tweets": "hola"}}
    for n, fields in bad.items():
        authors[n] |= fields
    results = post(client, "/v1/authors/batch", {"authors": authors}).json["results"]
    profiles = [*map(scorer.profile_author, timelines)]
    for n, result in enumerate(results):
        if n in bad:
            assert list(result["error"]["errors"]) == [f"authors[{n}].{name}" for name in bad[n]]
        else:
            assert result == {"id": n, **profiles[n % 3]}
    assert len(results) == 300


def test_a_trait_that_the_deployment_forbids_is_refused():
    client = create_app(Scorer.load(Settings(traits=("aggressiveness",)))).test_client()
    assert "location" not in post(client, "/v1/authors/profile", {"tweets": [KIND]}).json
    refused = post(client, "/v1/authors/profile", {"tweets": [KIND], "traits": ["location"]})
    assert (refused.status_code, *refused.json["errors"]) == (422, "traits[0]")


@pytest.mark.parametrize(
    ("path", "body", "fields"),
    [
        ("tweets/score", [], ["body"]),
        ("tweets/score", None, ["body"]),
        ("tweets/score", {"txt": "a"}, ["text", "txt"]),
        ("tweets/score", {"text": None, "id": True}, ["text", "id"]),
        ("tweets/score", {"text": "", "explain": 1, "language": 2}, ["language", "explain"]),
        ("tweets/score", {"text": "", "\ud83d": 1}, ["\ud83d"]),
        ("tweets/batch", {"tweets": "hola"}, ["tweets"]),
        ("authors/profile", {"tweets": ["a", 3, {"text": []}]}, ["tweets[1]", "tweets[2].text"]),
        ("authors/profile", {"tweets": [], "traits": ["age"]}, ["traits[0]"]),
        ("authors/profile", {"tweets": [], "traits": []}, ["traits"]),
        ("authors/profile", {"tweets": [], "traits": [0] * 101}, ["traits"]),
        ("authors/batch", {"authors": {}}, ["authors"]),
    ],
)
def test_validation_names_each_bad_field(client, path, body, fields):
    answer = post(client, f"/v1/{path}", body)
    assert (answer.status_code, list(answer.json["errors"])) == (422, fields)
    assert answer.json["message"].startswith(f"{fields[0]}: ")


@pytest.mark.parametrize(("extra", "status"), [(0, 200), (1, 422)])
def test_the_limit_on_a_text_counts_characters(client, extra, status):
    text = "🙂" * (MAX_TEXT_CHARS + extra)
    assert post(client, "/v1/tweets/score", {"text": text}).status_code == status
    assert post(client, "/v1/authors/profile", {"tweets": [text]}).status_code == status


@pytest.mark.parametrize(("extra", "status"), [(0, 200), (1, 413)])
def test_the_limit_on_tweets_is_for_the_whole_request(client, extra, status):
    tweets = ["a"] * (MAX_REQUEST_TWEETS + extra)
    authors = [{"tweets": tweets[:4000]}, {"tweets": tweets[4000:]}]
    assert post(client, "/v1/tweets/batch", {"tweets": tweets}).status_code == status
    assert post(client, "/v1/authors/profile", {"tweets": tweets}).status_code == status
    assert post(client, "/v1/authors/batch", {"authors": authors}).status_code == status


def test_authors_without_tweets_are_limited_too(client):
    authors = [{"tweets": []}] * (MAX_REQUEST_TWEETS + 1)
    assert (
        post(client, "/v1/authors/batch", {"authors": authors}).json["code"] == "too_many_authors"
    )


def test_the_models_are_listed(client, scorer):
    models = client.get("/v1/models").json["models"]
    assert models == json.loads(json.dumps(scorer.describe()))
    assert {model["name"] for model in models} >= set(scorer.attributes)


def test_an_author_may_have_a_bio_and_a_location(client):
    author = {"tweets": [], "bio": "Soy enfermera", "profile_location": "Aquí en Tepic"}
    one = client.post("/v1/authors/profile", json=author).json
    assert one["occupation"]["evidence"] == [{"source": "bio", "term": "enfermera"}]
    assert one["location"]["region"]["evidence"][0]["source"] == "profile_location"
    batch = client.post("/v1/authors/batch", json={"authors": [author, author | {"bio": 7}]}).json
    good, bad = batch["results"]
    assert (good["location"], "error" in bad) == (one["location"], True)
