import csv
from pathlib import Path
from xml.etree import ElementTree

import pyarrow.parquet as pq
import pytest


def expected_profiles(scorer, tweets):
    return [
        {
            "id": author,
            **scorer.profile_author([tweet for tweet in tweets if tweet["author"] == author]),
            "models": scorer.author_versions,
        }
        for author in dict.fromkeys(tweet["author"] for tweet in tweets)
    ]


@pytest.mark.parametrize(("workers", "longest_sent"), [("1", 10**6), ("2", 10**6), ("2", 3000)])
def test_interleaved_authors_get_the_scorers_profiles(
    tamiz, save, scorer, make_tweets, monkeypatch, workers, longest_sent
):
    monkeypatch.setattr("tamiz.batch.jobs.LONGEST_SENT_TIMELINE", longest_sent)
    tweets = make_tweets(300)[::-1]
    tweets[2]["author"] = "breve"
    run = tamiz("profile", save(tweets[:99], "a"), save(tweets[99:], "b"), "--workers", workers)
    assert run.rows == expected_profiles(scorer, tweets)
    assert (run.exit_code, run.stderr[:18]) == (0, "Profiled 6 authors")


def test_a_record_for_each_author(tamiz, save):
    authors = [{"author": 7, "country": "MX", "tweets": ["a", "b"]}, {"author": 8, "tweets": []}]
    run = tamiz("profile", save(authors), "--keep=country", "--traits=aggressiveness")
    assert [(row["id"], row["tweet_count"], row["country"]) for row in run.rows] == [
        (7, 2, "MX"),
        (8, 0, None),
    ]
    assert "location" not in run.rows[0]


def test_a_malformed_tweet_fails_only_its_author(tamiz, save, make_tweets):
    tweets = make_tweets(60, authors=2)
    tweets[10]["text"] = tweets[50]["text"] = None
    run = tamiz("profile", save([*tweets, {"text": "a"}, {"author": "1.35E+18", "text": "a"}, "{"]))
    assert [(row["id"], row.get("error", {}).get("line")) for row in run.rows] == [
        ("u0", 11),
        ("u0", 51),
        ("u1", None),
        (None, 61),
        ("1.35E+18", 62),
        (None, 63),
    ]
    assert run.exit_code == 3


def test_tweets_of_unknown_authors_are_not_pooled_unasked(tamiz, save):
    source = save(["texto,fecha", "a,1", "b,2"], "a.csv")
    run = tamiz("profile", source)
    assert run.exit_code == 1
    assert "'texto', 'fecha'. Choose one with --author-field" in run.stderr
    [row] = tamiz("profile", source, "--author=eva").rows
    assert (row["id"], row["tweet_count"]) == ("eva", 2)


def test_an_unknown_trait_is_refused(tamiz, save, make_tweets):
    run = tamiz("profile", save(make_tweets(5)), "--traits=age", "-o", "out.jsonl")
    assert run.exit_code == 1
    assert [path.name for path in Path().iterdir()] == ["in.jsonl"]


def assert_holds(typed, plain):
    """Columns are fixed, so a typed row also has nulls for what does not apply."""
    if isinstance(plain, dict):
        for key, value in plain.items():
            assert_holds(typed[key], value)
        assert all(typed[key] is None for key in typed.keys() - plain.keys())
    elif isinstance(plain, list):
        for pair in zip(typed, plain, strict=True):
            assert_holds(*pair)
    else:
        assert typed == plain


def test_parquet_and_csv_lose_nothing_of_a_profile(tamiz, save, make_tweets):
    english = [{"author": "bob", "text": "what a lovely day it is here today"}] * 30
    source = save([*make_tweets(200, authors=2), {"author": "breve", "text": "hola"}, *english])
    rows = tamiz("profile", source).rows
    tamiz("profile", source, "-o", "out.parquet")
    assert_holds(pq.read_table("out.parquet").to_pylist(), rows)
    cells = csv.DictReader(tamiz("profile", source, "--format=csv").stdout.splitlines())
    assert [row["location_country_label"] or None for row in cells] == [
        row["location"]["country"]["label"] for row in rows
    ]


@pytest.fixture
def pan(save, make_tweets):
    texts = [tweet["text"] for tweet in make_tweets(200)]
    for language, name, count in [("es", "a1", 200), ("en", "a1", 150), ("es", "breve", 1)]:
        documents = "".join(f"<document>{text}</document>" for text in texts[:count])
        Path("pan", language).mkdir(parents=True, exist_ok=True)
        save([f'<author lang="{language}">{documents}</author>'], f"pan/{language}/{name}.xml")
    return "pan"


def test_a_pan_submission(tamiz, pan):
    english, spanish, _ = tamiz("profile", pan).rows
    for _ in range(2):
        assert tamiz("profile", pan, "--format=pan", "-o", "out").exit_code == 3
    assert sorted(path.name for path in Path("out").iterdir()) == ["en", "errors.jsonl", "es"]
    written = {str(p): ElementTree.parse(p).getroot().attrib for p in Path("out").rglob("*.xml")}
    assert written == {
        f"out/{language}/a1.xml": {
            "id": "a1",
            "lang": language,
            "type": str(int(row["hate_spreader"]["flagged"])),
        }
        for language, row in [("en", english), ("es", spanish)]
    }
    assert '"id":"breve","error":{"code":"no_verdict"' in Path("out/errors.jsonl").read_text()


@pytest.mark.parametrize("option", ["--traits=location", "--keep=lang"])
def test_a_submission_refuses_what_it_cannot_hold(tamiz, pan, option):
    assert tamiz("profile", pan, "--format=pan", "-o", "out", option).exit_code == 2
    assert not Path("out").exists()


def test_a_submission_replaces_no_other_folder(tamiz, pan):
    assert tamiz("profile", pan, "--format=pan", "-o", pan).exit_code == 1
    assert len(list(Path(pan).rglob("*.xml"))) == 3


def test_an_authors_name_stays_text_in_a_submission(tamiz, save, make_tweets):
    name = '../"<a>&'
    tamiz("profile", save(make_tweets(200)), "--author", name, "--format=pan", "-o", "out")
    [path] = Path().rglob("*.xml")
    assert (path.parent, ElementTree.parse(path).getroot().get("id")) == (Path("out/es"), name)


def test_timelines_with_no_id_are_profiled_in_order(tamiz, save):
    timelines = [{"n": n, "tweets": ["hola"] * n} for n in (2, 0, 300, 1)]
    run = tamiz("profile", save(timelines), "--keep=n")
    assert [(row["id"], row["n"], row["tweet_count"]) for row in run.rows] == [
        (None, n, n) for n in (2, 0, 300, 1)
    ]


def test_deleted_accounts_are_not_pooled(tamiz, save):
    run = tamiz("profile", save([{"author": name, "body": "a"} for name in ("[deleted]", "eva")]))
    assert [(row["id"], row.get("error", {}).get("code")) for row in run.rows] == [
        (None, "missing_author"),
        ("eva", None),
    ]
