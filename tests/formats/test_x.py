import json
import zipfile

import pytest

from tamiz.errors import InputError
from tamiz.formats import read_rows

LONG = "Un texto muy largo sobre el mar y la montaña, que sigue y sigue hasta el final"


@pytest.mark.parametrize(
    ("tweet", "text"),
    [
        ({"text": "cor…", "extended_tweet": {"full_text": "a &amp;lt; b"}}, "a &lt; b"),
        ({"text": "cor…", "full_text": "entero &gt;"}, "entero >"),
        ({"text": "cor…", "note_tweet": {"text": "entero"}}, "entero"),
        (
            {"text": "RT @eva: cor…", "retweeted_status": {"full_text": "entero"}},
            "RT @eva: entero",
        ),
        (
            {"text": "cor…", "referenced_tweets": [{"type": "retweeted", "text": "entero"}]},
            "RT @user: entero",
        ),
        ({"text": "mío", "referenced_tweets": [{"type": "quoted", "text": "ajeno"}]}, "mío"),
        ({"text": "no es de X &amp;"}, "no es de X &amp;"),
    ],
)
def test_the_whole_text(read, tweet, text):
    [row] = read("a.jsonl", json.dumps(tweet))
    assert row.text == row.field("text") == text


def test_v1_ids_come_from_their_strings(read):
    tweet = {"id": 1.35e18, "id_str": "1350000000000000001", "text": "a"}
    [row] = read("a.json", json.dumps(tweet | {"user": {"id": 7, "id_str": "7"}}))
    assert (row.id, row.author) == ("1350000000000000001", "7")


def test_v2_pages(read):
    retweet = {"id": "2", "text": "RT @eva: c…", "author_id": "8"}
    pages = [
        {
            "data": [
                {"id": "1", "text": "a &amp; b"},
                retweet | {"referenced_tweets": [{"type": "retweeted", "id": "9"}]},
            ],
            "includes": {"tweets": [{"id": "9", "text": "c…", "note_tweet": {"text": "entero"}}]},
            "errors": [{"parameter": "entities.mentions.username", "title": "Forbidden"}],
        },
        {"errors": [{"resource_id": "3", "parameter": "ids", "title": "Not Found Error"}]},
        {"meta": {"result_count": 0}},
        {"data": {"id": "4", "text": "solo"}},
    ]
    rows = read("a.jsonl", "\n".join(map(json.dumps, pages)))
    assert [(row.line, row.id, row.error.code if row.error else row.text) for row in rows] == [
        (1, "1", "a & b"),
        (1, "2", "RT @eva: entero"),
        (2, "3", "unavailable"),
        (4, "4", "solo"),
    ]


@pytest.fixture
def archive(tmp_path):
    def tweet(number, text):
        moment = "Wed Oct 10 20:19:24 +0000 2018"
        return {"tweet": {"id_str": str(number), "full_text": text, "created_at": moment}}

    note = {"noteTweet": {"createdAt": "2018-10-10T20:19:24.000Z", "core": {"text": LONG}}}
    parts = {
        "account": [{"account": {"accountId": "77", "username": "eva"}}],
        "tweets-part10": [tweet(4, "cuatro")],
        "tweets-part2": [tweet(3, "tres")],
        "tweets": [tweet(1, f"@ana {LONG[:50]}… https://t.co/a"), tweet(2, "del mismo hilo")],
        "note-tweet": [note],
        "direct-messages": [{"text": "privado"}],
    }
    folder = tmp_path / "archive"
    (folder / "data").mkdir(parents=True)
    for name, entries in parts.items():
        variable = name.partition("-part")[0].replace("-", "_")
        content = f"window.YTD.{variable}.part0 = {json.dumps(entries, indent=2)}"
        (folder / "data" / f"{name}.js").write_text(content)
    (folder / "data" / "other.json").write_text('{"text": "privado"}')
    with zipfile.ZipFile(tmp_path / "archive.zip", "w") as packed:
        for path in folder.rglob("*"):
            packed.write(path, path.relative_to(folder))
    return folder


@pytest.mark.parametrize("suffix", ["", ".zip"])
def test_the_archive_gives_only_its_tweets(archive, suffix):
    rows = list(read_rows([archive.with_suffix(suffix)]))
    assert [row.text for row in rows] == [LONG, "del mismo hilo", "tres", "cuatro"]
    assert {(row.author, row.timeline) for row in rows} == {("77", "77")}


def test_no_private_file_of_the_zip_is_opened(archive, monkeypatch):
    opened, original = set(), zipfile.ZipFile.open

    def spy(self, member):
        opened.add(member.filename)
        return original(self, member)

    monkeypatch.setattr(zipfile.ZipFile, "open", spy)
    list(read_rows([archive.with_suffix(".zip")]))
    assert {name for name in opened if "tweet" not in name} == {"data/account.js"}


def test_tweets_js_finds_its_account(archive):
    assert {row.author for row in read_rows([archive / "data" / "tweets.js"])} == {"77"}


def test_another_part_of_the_archive_is_refused(archive):
    with pytest.raises(InputError, match="holds no tweets"):
        list(read_rows([archive / "data" / "direct-messages.js"]))


def test_the_new_names_of_v2(read):
    long = {"id": "1", "text": "cor…", "note_post": {"text": "entero"}}
    retweet = {"text": "RT @eva: c…", "referenced_posts": [{"type": "retweeted", "id": "1"}]}
    page = {"data": [long, retweet], "includes": {"posts": [long]}}
    rows = read("a.jsonl", f"{json.dumps(page)}\n{json.dumps(long)}")
    assert [row.text for row in rows] == ["entero", "RT @eva: entero", "entero"]


@pytest.mark.parametrize(
    "column", ["note_tweet.text", "note_post.text", "extended_tweet.full_text"]
)
def test_a_flattened_long_post(read, column):
    rows = read("a.csv", f"id,text,{column}\n1,cor…,entero &amp; más\n2,corto,\n3,breve,NA\n")
    assert [row.text for row in rows] == ["entero & más", "corto", "breve"]


@pytest.mark.parametrize(
    ("column", "marked", "unmarked"),
    [
        ("referenced_tweets.retweeted.id", "900", ""),
        ("referenced_posts.retweeted.id", "900.0", "nan"),
        ("retweeted_username", "eva", "NA"),
        ("retweet_id", "900", "0"),
        ("tweet_type", "retweet", "reply"),
        ("is_retweet", "1.0", "0.0"),
        ("referenced_tweets", "[{'type': 'retweeted'}]", "[{'type': 'quoted'}]"),
    ],
)
def test_a_flattened_retweet(read, column, marked, unmarked):
    rows = read("a.csv", f"text,{column}\nsoy médica,{marked}\nsoy médica,{unmarked}\n")
    assert [row.text for row in rows] == ["RT @user: soy médica", "soy médica"]
