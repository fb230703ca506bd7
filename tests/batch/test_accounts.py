"""Bios and profile locations in files, and the text of the evidence."""

import json
from pathlib import Path

import pyarrow.parquet as pq
import pytest

BIO, PLACE, TEXT = "Soy enfermera", "Aquí en Tepic", "Buenos días a todos"
USER = {"id": "7", "description": BIO, "location": PLACE}
FILES = {
    "columns.csv": ["autor,texto,Bio,Ubicación", f"7,{TEXT},,", f"7,hola,{BIO},{PLACE}"],
    "author.jsonl": [{"id": "7", "bio": BIO, "profile_location": PLACE, "tweets": [TEXT]}],
    "no_tweets.jsonl": [{"id": "7", "bio": BIO, "profile_location": PLACE, "tweets": []}],
    "v1.jsonl": [{"id_str": "1", "text": TEXT, "user": USER | {"profile_location": None}}],
    "v2.json": [
        {
            "data": [{"id": "1", "text": TEXT, "author_id": "7"}],
            "includes": {"users": [{"id": "8", "description": "Soy taxista"}, USER]},
        }
    ],
    "flat.jsonl": [{"id": "1", "text": TEXT, "author_id": "7", "author": USER}],
    "late.jsonl": [*[{"author": "7", "text": TEXT}] * 99, {"author": USER, "text": TEXT}],
}


def first_evidence(row):
    verdicts = (row["occupation"], row["location"]["region"])
    return [(each["evidence"][0]["source"], each["evidence"][0]["text"]) for each in verdicts]


@pytest.mark.parametrize("name", FILES)
def test_the_profile_is_read_wherever_a_file_has_it(tamiz, save, name):
    [row] = tamiz("profile", save(FILES[name], name), "--evidence-text").rows
    assert first_evidence(row) == [("bio", BIO), ("profile_location", PLACE)]


def test_the_archive_gives_its_profile(tamiz, save):
    profile = [{"profile": {"description": {"bio": BIO, "location": PLACE}}}]
    save([f"window.YTD.profile.part0 = {json.dumps(profile)}"], "profile.js")
    tweets = [{"tweet": {"id_str": "1", "full_text": TEXT}}]
    name = save([f"window.YTD.tweets.part0 = {json.dumps(tweets)}"], "tweets.js")
    [row] = tamiz("profile", name, "--evidence-text").rows
    assert first_evidence(row) == [("bio", BIO), ("profile_location", PLACE)]


def test_a_retweeted_account_lends_no_profile(tamiz, save):
    tweet = {"text": "RT", "user": {"id": 1}, "retweeted_status": {"text": TEXT, "user": USER}}
    [row] = tamiz("profile", save([tweet])).rows
    assert row["occupation"]["label"] is None


def test_fields_can_be_named_or_left_unread(tamiz, save):
    name = save(["autor,texto,quien,location", f"7,{TEXT},{BIO},{PLACE}"], "in.csv")
    [row] = tamiz("profile", name, "--bio-field", "quien", "--location-field", "").rows
    assert (row["occupation"]["label"], row["location"]["region"]["label"]) == ("health", None)
    assert "No column is called 'qien'" in tamiz("profile", name, "--bio-field", "qien").stderr


def test_evidence_has_its_text_only_on_request(tamiz, save, monkeypatch):
    monkeypatch.setattr("tamiz.batch.timelines._HELD_BYTES", 100)
    texts = [TEXT] * 80 + ["Vivo en Tepic", "Eres un idiota"]
    name = save([{"author": "a", "id": i, "text": text} for i, text in enumerate(texts)])
    assert "text" not in tamiz("profile", name).rows[0]["aggressiveness"]["evidence"][0]
    tamiz("profile", name, "--evidence-text", "-o", "out.parquet")
    [row] = pq.read_table(Path("out.parquet")).to_pylist()
    found = [row["location"]["region"]["evidence"][0], row["aggressiveness"]["evidence"][0]]
    assert [(item["index"], item["text"]) for item in found] == [(80, texts[80]), (81, texts[81])]
