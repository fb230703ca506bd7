import json

import pytest
from googleapiclient import discovery
from googleapiclient.errors import HttpError
from httplib2 import Http

from tamiz.api.perspective.spans import MAX_SPANS

ANALYZE = "/v1alpha1/comments:analyze"
INSULT = "Eres un pendejo idiota, nadie te soporta"
GERMAN = "Das ist wirklich ein sehr schöner Tag und wir gehen heute nicht zur Arbeit"
UNSUPPORTED = "LANGUAGE_NOT_SUPPORTED_BY_ATTRIBUTE"


def request(text=INSULT, attributes=("TOXICITY",), **fields):
    attributes = {name: {} for name in attributes}
    return {"comment": {"text": text}, "requestedAttributes": attributes, **fields}


def analyze(client, body):
    return client.post(ANALYZE, data=json.dumps(body))


def summaries(answer):
    return {name: s["summaryScore"]["value"] for name, s in answer["attributeScores"].items()}


def test_googles_client_needs_only_the_url(keyed_server, scorer):
    with discovery.build(
        "commentanalyzer",
        "v1alpha1",
        developerKey=keyed_server.key,
        discoveryServiceUrl=f"{keyed_server.url}/$discovery/rest?version=v1alpha1",
        static_discovery=False,
        http=Http(proxy_info=None),
    ) as service:
        attributes = ("TOXICITY", "INSULT", "IDENTITY_ATTACK", "PROFANITY")
        answer = service.comments().analyze(body=request(INSULT, attributes)).execute()
        with pytest.raises(HttpError) as refused:
            service.comments().analyze(body=request("")).execute()
    aggressive, hateful, vulgar = (
        scorer.score_tweets([INSULT])[0][a]["score"] for a in scorer.attributes
    )
    assert list(summaries(answer).values()) == [
        max(aggressive, hateful),
        aggressive,
        hateful,
        vulgar,
    ]
    assert refused.value.error_details[0]["errorType"] == "COMMENT_EMPTY"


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
        (request(attributes=("TOXICITY", "THREAT")), UNSUPPORTED),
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
    body = request(text, ("THREAT", "INSULT"), dropUnsupportedAttributes=True)
    assert list(summaries(analyze(client, body).json)) == kept


def test_discovery_keeps_clients_on_the_proxys_https(client):
    headers = {"Host": "tamiz.example", "X-Forwarded-Proto": "https"}
    assert (
        client.get("/$discovery/rest", headers=headers).json["rootUrl"] == "https://tamiz.example/"
    )
