import csv
import gzip
import io
import json
from unittest import mock
from xml.sax.saxutils import escape

import pyarrow as pa
import pyarrow.parquet as pq
from hypothesis import given, settings
from hypothesis import strategies as st

AWKWARD = ['"', ",", ";", "|", "\t", "\n", "\r\n", "\\", "[", "]", "{", "}", "&amp;", "<", "\u2028"]
WORDS = ["texto", "id", "año", "😀", " ", "=", "null", "12"]
texts = st.lists(
    st.sampled_from(AWKWARD + WORDS) | st.characters(exclude_categories=["Cs", "Cc", "Cn"]),
    max_size=10,
).map("".join)
digits = st.from_regex(r"[0-9]{1,22}", fullmatch=True)


def tweets(ids=digits):
    author = st.sampled_from(["ana", "José Ñ", "007"])
    tweet = st.fixed_dictionaries({"id": ids, "author": author, "text": texts})
    # A table with no text in any row is refused.
    return st.lists(tweet, min_size=1, max_size=6).map(
        lambda some: [*some, some[0] | {"text": "fin"}]
    )


def as_dicts(rows):
    assert [row.error for row in rows if row.error] == []
    return [{"id": row.id, "author": row.author, "text": row.text} for row in rows]


any_tweets = tweets(digits | st.integers(-(2**70), 2**70))
few = settings(max_examples=40)


@few
@given(any_tweets, st.booleans(), st.sampled_from(["\n", "\r\n", "\n\n"]), st.booleans())
def test_json_lines(read, tweets, only_ascii, newline, gzipped):
    content = newline.join(json.dumps(tweet, ensure_ascii=only_ascii) for tweet in tweets).encode()
    assert as_dicts(read("data", gzip.compress(content) if gzipped else content)) == tweets


@few
@given(any_tweets, st.sampled_from([None, 0, 2]), st.integers(1, 200))
def test_json_array_cut_into_blocks_anywhere(read, tweets, indent, block_chars):
    with mock.patch("tamiz.formats.sources.BLOCK_CHARS", block_chars):
        rows = read("data", json.dumps(tweets, indent=indent, ensure_ascii=False))
    assert as_dicts(rows) == tweets


@settings(max_examples=100)
@given(
    tweets(),
    st.sampled_from(",;\t|"),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    st.permutations(["id", "author", "text"]),
    st.sampled_from(["", "\ufeff", "Tuits de enero\r\n\r\n"]),
)
def test_tables(read, tweets, delimiter, quoting, columns, start):
    content = io.StringIO()
    writer = csv.DictWriter(content, columns, delimiter=delimiter, quoting=quoting)
    writer.writeheader()
    writer.writerows(tweets)
    assert as_dicts(read("data.csv", start + content.getvalue())) == tweets


@few
@given(tweets(st.integers(0, 2**63 - 1)))
def test_parquet(read, tweets):
    content = io.BytesIO()
    pq.write_table(pa.Table.from_pylist(tweets), content, row_group_size=2)
    assert as_dicts(read("data.parquet", content.getvalue())) == tweets


@few
@given(st.lists(texts.filter(lambda text: "\n" not in text and text.strip()), min_size=1))
def test_plain_text(read, lines):
    content = "\ufeff" + "\n".join(lines)
    assert [row.text for row in read("data.txt", content, input_format="text")] == lines


@few
@given(st.lists(texts.filter(lambda text: "\r" not in text), min_size=1))
def test_pan(read, documents):
    body = "".join(f"<document>{escape(text)}</document>" for text in documents)
    rows = read("a1.xml", f'<author lang="es"><documents>{body}</documents></author>')
    assert [(row.author, row.text) for row in rows] == [("a1", text) for text in documents]


@few
@given(tweets(), st.sampled_from(["v1", "v2", "archive"]))
def test_x_formats(read, tweets, kind):
    old = [
        {"id_str": t["id"], "full_text": escape(t["text"]), "user": {"id_str": t["author"]}}
        for t in tweets
    ]
    new = [{"id": t["id"], "text": escape(t["text"]), "author_id": t["author"]} for t in tweets]
    content = {
        "v1": json.dumps({"statuses": old}),
        "v2": json.dumps({"data": new, "meta": {}}),
        "archive": "window.YTD.tweets.part0 = " + json.dumps([{"tweet": each} for each in old]),
    }
    assert as_dicts(read("data", content[kind])) == tweets


KEYS = ["text", "tweets", "data", "tweet", "id", "user", "errors", "includes", "id_str", "language"]
KEYS += ["referenced_tweets", "retweeted_status", "note_tweet", "is_retweet"]
json_values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.just("hola"),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(KEYS), inner, max_size=4)
    ),
    max_leaves=12,
)


@settings(max_examples=100)
@given(json_values)
def test_no_json_value_stops_the_file(read, value):
    rows = read("data.jsonl", f'{{"text": "a"}}\n{json.dumps(value)}\n{{"text": "b"}}')
    assert (rows[0].text, rows[-1].text, rows[-1].line) == ("a", "b", 3)
    assert all(isinstance(row.text, str) for row in rows)
