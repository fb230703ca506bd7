import gzip
import json

import pytest
from sklearn.pipeline import make_pipeline

from tamiz import Scorer
from tamiz.api.app import create_app
from tamiz.api.perspective.spans import MAX_SPANS
from tamiz.bundle import Manifest, Model
from tamiz.estimators import Normaliser, PassageClassifier
from tamiz.limits import MAX_BODY_BYTES as LIMIT
from tamiz.scoring.toxicity import Severity

ANALYZE = "/v1alpha1/comments:analyze"
INSULT = "Eres un pendejo idiota, nadie te soporta"
GERMAN = "Das ist wirklich ein sehr schöner Tag und wir gehen heute nicht zur Arbeit"
THREAT = "Ya sé dónde vives y a qué hora sales"
SEXUAL = "Mándame fotos sin ropa esta noche"
ATTRIBUTES = ["TOXICITY", "SEVERE_TOXICITY", "IDENTITY_ATTACK", "INSULT", "PROFANITY", "THREAT"]
ATTRIBUTES += ["SEXUALLY_EXPLICIT"]
UNSUPPORTED = "LANGUAGE_NOT_SUPPORTED_BY_ATTRIBUTE"


def request(text=INSULT, attributes=("TOXICITY",), **fields):
    attributes = {name: {} for name in attributes}
    return {"comment": {"text": text}, "requestedAttributes": attributes, **fields}


def analyze(client, body):
    return client.post(ANALYZE, data=json.dumps(body))


def summaries(answer):
    return {name: s["summaryScore"]["value"] for name, s in answer["attributeScores"].items()}


@pytest.fixture(scope="module")
def with_new_models(scorer):
    """The three first attributes, and small models of the two others."""
    taught = {"threat": THREAT, "sexual": SEXUAL}
    models = [model for model in scorer.models if model.manifest.name not in taught]
    for name, text in taught.items():
        texts = [THREAT, SEXUAL, INSULT, "Qué bonito día"] * 10
        pipeline = make_pipeline(Normaliser(), PassageClassifier())
        pipeline.fit(texts, [int(each == text) for each in texts])
        manifest = Manifest(name, "es", "tweet", "default", ["0", "1"], 0.5)
        models.append(Model.from_pipeline(pipeline, manifest))
    return Scorer(models)


def scores_of(scorer, text):
    result = scorer.score_tweets([text])[0]
    return {name: result[name]["score"] for name in scorer.attributes}


@pytest.mark.parametrize("text", [INSULT, THREAT, SEXUAL])
def test_each_attribute_is_its_models_score(with_new_models, text):
    client = create_app(with_new_models, access_log=False).test_client()
    ours = scores_of(with_new_models, text)
    assert summaries(analyze(client, request(text, ATTRIBUTES)).json) == {
        "TOXICITY": max(ours["aggressive"], ours["hateful"], ours["threat"]),
        "SEVERE_TOXICITY": Severity.load("accurate").score(ours),
        "IDENTITY_ATTACK": ours["hateful"],
        "INSULT": ours["aggressive"],
        "PROFANITY": ours["vulgar"],
        "THREAT": ours["threat"],
        "SEXUALLY_EXPLICIT": ours["sexual"],
    }


def test_toxicity_covers_a_polite_threat(with_new_models):
    client = create_app(with_new_models, access_log=False).test_client()
    scores = summaries(analyze(client, request(THREAT, ATTRIBUTES)).json)
    assert scores["TOXICITY"] == scores["THREAT"] > max(scores["INSULT"], 0.5)


@pytest.mark.parametrize(
    ("missing", "attribute"),
    [("threat", "THREAT"), ("sexual", "SEXUALLY_EXPLICIT"), ("vulgar", "SEVERE_TOXICITY")],
)
def test_an_attribute_without_its_model_is_an_error_and_not_zero(scorer, missing, attribute):
    models = [m for m in scorer.models if m.manifest.name != missing]
    client = create_app(Scorer(models), access_log=False).test_client()
    [details] = analyze(client, request(INSULT, ("TOXICITY", attribute))).json["error"]["details"]
    assert details["errorType"] == UNSUPPORTED
    assert details["languageNotSupportedByAttributeError"]["attribute"] == attribute
    assert summaries(analyze(client, request()).json)["TOXICITY"] > 0.8


@pytest.mark.parametrize(
    ("text", "acts"),
    [
        ("Fuck you, you fucking worthless piece of shit, fuck off and die, bitch", True),
        ("Chinga tu puta madre, pinche pendejo de mierda, ojalá te mueras", True),
        ("No mames, qué chingón estuvo el concierto", False),
        ("That was a silly thing to say", False),
    ],
)
def test_a_client_that_acts_on_severe_toxicity_at_080_still_acts(client, text, acts):
    body = request(text, ["SEVERE_TOXICITY"], doNotStore=True)
    assert (summaries(analyze(client, body).json)["SEVERE_TOXICITY"] >= 0.8) is acts


def test_discourses_request_is_answered(client):
    attributes = {"SEVERE_TOXICITY": {"scoreType": "PROBABILITY"}}
    body = request(requestedAttributes=attributes, doNotStore=True, sessionId="forum_1")
    assert list(summaries(analyze(client, body).json)) == ["SEVERE_TOXICITY"]


def test_keys_need_no_quotes_as_in_googles_curl_sample(client):
    body = f"""{{comment: {{text: "{INSULT}"}}, languages: 'es',
                 requestedAttributes: {{TOXICITY:{{}},}} }}"""
    assert client.post(ANALYZE, data=body).json == analyze(client, request()).json


@pytest.mark.parametrize(
    "body", [b"{comment: ", b"{a: '\xff'}", b"{a:" * 100_000, b""], ids=range(4)
)
def test_what_is_no_json_at_all_is_refused(client, body):
    assert "not valid JSON" in client.post(ANALYZE, data=body).json["error"]["message"]


@pytest.mark.parametrize(("size", "status"), [(0, 200), (LIMIT, 200), (LIMIT + 1, 413)])
def test_a_gzipped_body_is_read_up_to_the_size_limit(server, size, status):
    body = gzip.compress(json.dumps(request()).encode().ljust(size), 1)
    # As Google's Java client sends it: in chunks.
    answer = server.post(ANALYZE, data=iter([body]), headers={"Content-Encoding": "gzip"})
    assert answer.status_code == status
    if status == 200:
        assert answer.json() == server.post(ANALYZE, request()).json()


@pytest.mark.parametrize(
    ("encoding", "damage", "status"),
    [
        ("gzip", lambda body: body[:-4], 400),
        ("gzip", lambda body: body * 2, 400),
        ("gzip", lambda body: body[1:], 400),
        ("br", lambda body: body, 415),
    ],
)
def test_a_damaged_or_unknown_compression_is_refused(server, encoding, damage, status):
    body = damage(gzip.compress(json.dumps(request()).encode()))
    answer = server.post(ANALYZE, data=body, headers={"Content-Encoding": encoding})
    assert (answer.status_code, answer.json()["error"]["code"]) == (status, status)


def test_coral_flags_a_spanish_insult_on_an_english_site(keyed_server):
    body = request(languages=["en"], doNotStore=True)
    answer = keyed_server.post(f"{ANALYZE}?key={keyed_server.key}", body).json()
    assert summaries(answer)["TOXICITY"] >= 0.8
    assert (answer["languages"], answer["detectedLanguages"]) == (["en"], ["es"])


def test_the_other_fields_are_accepted_and_the_token_is_echoed(client):
    body = request(clientToken="t\ud83d", sessionId="s", communityId="c", context={"entries": []})
    body["comment"]["type"] = "PLAIN_TEXT"
    answer = analyze(client, body | {"languages": None}).json
    assert (answer["clientToken"], answer["languages"]) == ("t\ud83d", ["es"])


def test_fields_may_have_their_protobuf_names(client):
    attributes = {"INSULT": None, "TOXICITY": {"score_threshold": 1.1}}
    body = {"comment": {"text": INSULT}, "requested_attributes": attributes}
    assert list(summaries(analyze(client, body).json)) == ["INSULT"]


def test_a_score_under_its_threshold_is_left_out(client):
    score = summaries(analyze(client, request()).json)["TOXICITY"]
    for threshold, expected in ((score, {"TOXICITY": score}), (score + 0.0001, {})):
        body = request(requestedAttributes={"TOXICITY": {"scoreThreshold": threshold}})
        assert summaries(analyze(client, body).json) == expected


def test_sentences_are_scored_with_offsets_in_utf16(client):
    sentences = ["\n Qué bonito día 🙂🙂. ", "Mira example.com/a?b \ud83d\n", INSULT]
    answer = analyze(client, request("".join(sentences), spanAnnotations=True)).json
    spans = answer["attributeScores"]["TOXICITY"]["spanScores"]
    assert [(span["begin"], span["end"]) for span in spans] == [(0, 23), (23, 46), (46, 86)]
    assert spans[0]["score"]["value"] < 0.5 < spans[2]["score"]["value"]


def test_many_sentences_share_spans_that_still_cover_the_text(client):
    answer = analyze(client, request("No sé. Ya voy.  " * 1000, spanAnnotations=True)).json
    spans = answer["attributeScores"]["TOXICITY"]["spanScores"]
    assert MAX_SPANS / 2 < len(spans) <= MAX_SPANS
    assert sum(span["end"] - span["begin"] for span in spans) == 16_000


@pytest.mark.parametrize(
    ("body", "error_type"),
    [
        (request(""), "COMMENT_EMPTY"),
        ({"requestedAttributes": {"TOXICITY": {}}}, "COMMENT_EMPTY"),
        (request("ñ" * 10_240 + "a"), "COMMENT_TOO_LONG"),
        (request(attributes=()), "NO_REQUESTED_ATTRIBUTES"),
        (request(attributes=("TOXICITY", "FLIRTATION")), UNSUPPORTED),
        (request(GERMAN), UNSUPPORTED),
        (request("merci", languages=["fr"]), UNSUPPORTED),
        (request(5), "INVALID_REQUEST"),
        (request(comment={"text": "a", "type": "HTML"}), "INVALID_REQUEST"),
        (request(requestedAttributes={"INSULT": {"scoreType": "RAW"}}), "INVALID_REQUEST"),
        (request(requestedAttributes={"INSULT": 1}), "INVALID_REQUEST"),
        ([], "INVALID_REQUEST"),
    ],
)
def test_errors_have_googles_shape(client, body, error_type):
    answer = analyze(client, body)
    error = answer.json["error"]
    assert (answer.status_code, error["code"], error["status"]) == (400, 400, "INVALID_ARGUMENT")
    assert error["details"][0]["errorType"] == error_type


def test_the_longest_comment_is_scored(client):
    assert analyze(client, request("ñ" * 10_240)).status_code == 200


@pytest.mark.parametrize(("text", "kept"), [(INSULT, ["INSULT"]), (GERMAN, [])])
def test_unsupported_attributes_can_be_dropped(client, text, kept):
    body = request(text, ("FLIRTATION", "INSULT"), dropUnsupportedAttributes=True)
    assert list(summaries(analyze(client, body).json)) == kept


@pytest.mark.parametrize(
    ("forwarded", "root"),
    [
        ({}, "http://inner/"),
        ({"Proto": "https"}, "https://inner/"),
        ({"Prefix": "/a/tamiz/"}, "http://inner/a/tamiz/"),
        ({"Prefix": "/"}, "http://inner/"),
        ({"Prefix": "@a b?"}, "http://inner/%40a%20b%3F/"),
        ({"Proto": "https, http", "Host": "outer:444, b", "Prefix": "/t"}, "https://outer:444/t/"),
    ],
)
def test_discovery_sends_clients_through_the_proxy(client, forwarded, root):
    headers = {f"X-Forwarded-{name}": value for name, value in forwarded.items()}
    answer = client.get("/$discovery/rest", headers={"Host": "inner", **headers})
    assert (answer.json["rootUrl"], answer.headers["Cache-Control"]) == (root, "no-store")


def test_discovery_keeps_the_prefix_at_which_the_app_is_mounted(client):
    document = client.get("/$discovery/rest", base_url="http://host/mounted").json
    assert document["rootUrl"] == "http://host/mounted/"
