import json

import pytest

from tamiz.errors import InputError
from tamiz.limits import MAX_TEXT_CHARS

pytestmark = pytest.mark.usefixtures("small_blocks")


def brief(rows):
    return [(row.line, row.error.code if row.error else row.text) for row in rows]


@pytest.mark.parametrize("name", ["a.jsonl", "a.json", "piped"])
def test_each_bad_line_is_an_error_in_its_place(read, name):
    content = (
        b'basura\n{"text": "a"}\n\n{"text": "cor\n{"text": 5}\n{"text": "a\xf1o"}\n7\n'
        b'{"id": 1}\n{"text": "b"}\n{"text": "c"}\n{"text": "d"}'
    )
    assert brief(read(name, content))[:8] == [
        (1, "invalid_json"),
        (2, "a"),
        (4, "invalid_json"),
        (5, "invalid_text"),
        (6, "invalid_encoding"),
        (7, "invalid_row"),
        (8, "missing_text"),
        (9, "b"),
    ]


def test_an_array_is_read_past_a_damaged_item(read):
    content = '// nota\n[\n{"text": "a"},\n{"text": "b" "id": [1]},\n{"text": "c"\n{"text": "d"}\n]'
    assert brief(read("a.json", content)) == [
        (1, "invalid_json"),
        (3, "a"),
        (4, "invalid_json"),
        (5, "invalid_json"),
        (6, "d"),
    ]


@pytest.mark.parametrize("end", ["", ",", ', {"text": "b'])
def test_an_array_that_is_cut_off_says_so(read, end):
    assert brief(read("a.json", '[{"text": "a"}' + end)) == [(1, "a"), (1, "invalid_json")]


def test_both_sides_of_the_text_limit(read):
    rows = read("a.json", json.dumps(["a" * MAX_TEXT_CHARS, "a" * (MAX_TEXT_CHARS + 1)]))
    assert [row.error and row.error.code for row in rows] == [None, "text_too_long"]


def test_an_endless_line_is_skipped_without_being_held(read, monkeypatch):
    monkeypatch.setattr("tamiz.formats.lines.MAX_RECORD_CHARS", 100)
    rows = read("a.jsonl", f'{{"text": "a"}}\n{{"text": "{"x" * 999}"}}\n{{"text": "b"}}\n')
    assert brief(rows) == [(1, "a"), (2, "record_too_long"), (3, "b")]


def test_an_endless_value_is_refused(read, monkeypatch):
    monkeypatch.setattr("tamiz.formats.jsons.MAX_RECORD_CHARS", 100)
    with pytest.raises(InputError, match=r"a\.json: line 1: The record is over"):
        read("a.json", json.dumps(["x" * 999]))


def test_deep_nesting_is_an_error_row(read):
    rows = read("a.jsonl", '{"text": "a"}\n' + "[" * 100_000 + '\n{"text": "b"}')
    assert brief(rows) == [(1, "a"), (2, "invalid_json"), (3, "b")]


def test_what_javascript_and_pandas_write(read):
    [row] = read("a.jsonl", '{"text": "medio \\ud83d", "likes": NaN}')
    assert row.text == "medio \ud83d"


def test_a_file_with_no_text_field_lists_its_fields(read):
    with pytest.raises(InputError, match=r"'n', 'cosa'.*--text-field"):
        read("a.jsonl", '{"n": 1, "cosa": "hola"}')


def test_dotted_fields(read):
    content = '{"a": {"Body": "hola"}, "user": {"id": 1, "screen_name": "eva"}}'
    [row] = read("a.jsonl", content, text_field="a.body", author_field="user.screen_name")
    assert (row.text, row.author, row.field("USER.id")) == ("hola", "eva", 1)


@pytest.mark.parametrize("wrapper", ["tweets", "data", "results"])
def test_wrapped_rows(read, wrapper):
    [row] = read("a.json", json.dumps({wrapper: [{"text": "a", "author": "eva"}]}, indent=2))
    assert (row.text, row.author, row.in_timeline) == ("a", "eva", False)


@pytest.mark.parametrize("key", ["author", "id"])
def test_a_record_for_each_author(read, key):
    author = {key: "eva", "country": "MX", "tweets": ["a", {"text": "b", "id": 2}, None]}
    rows = read("a.jsonl", json.dumps(author) + "\n" + json.dumps({key: "mudo", "tweets": []}))
    assert [(row.author, row.id, row.text) for row in rows[:2]] == [
        ("eva", None, "a"),
        ("eva", 2, "b"),
    ]
    assert [row.field("Country") for row in rows] == ["MX", "MX", "MX", None]
    assert rows[2].error.message.startswith("tweets[2]: ")
    assert (rows[3].author, rows[3].error.code) == ("mudo", "no_tweets")


@pytest.mark.parametrize("text", [{}, {"es": "hola"}, {"data": []}, 5, True])
def test_a_text_that_is_no_string_says_so(read, text):
    [row] = read("a.jsonl", json.dumps({"id": 7, "text": text}))
    assert (row.id, row.error.code) == (7, "invalid_text")
    assert "not a string" in row.error.message


def test_an_object_as_the_text_names_the_option_that_reads_it(read):
    content = '{"text": {"es": "hola"}}'
    assert "'es'. Choose with --text-field text.FIELD" in read("a.jsonl", content)[0].error.message
    assert brief(read("a.jsonl", content, text_field="text.es")) == [(1, "hola")]


def test_an_empty_list_as_the_text_loses_no_row(read):
    rows = read("a.jsonl", '{"text": []}\n{"id": 7, "text": []}\n{"tweets": []}')
    assert [(row.id, row.error.code) for row in rows] == [(None, "invalid_text"), (7, "no_tweets")]


@pytest.mark.parametrize("indent", [None, 1])
def test_each_timeline_with_no_name_is_an_author(read, indent):
    timelines = [{"country": "MX", "tweets": ["a", {"text": "b"}]}] * 5
    rows = read("a.json", json.dumps(timelines, indent=indent))
    keys = [row.timeline for row in rows]
    assert (keys[::2], len(set(keys))) == (keys[1::2], 5)
    assert all(row.in_timeline and row.author is None for row in rows)


@pytest.mark.parametrize("identifier", [[1, 2], True, False, {"clave": 1}, 0])
def test_any_id_comes_back(read, identifier):
    [row] = read("a.jsonl", json.dumps({"id": identifier, "text": "a"}))
    assert json.dumps(row.id) == json.dumps(identifier)


def test_a_table_that_pandas_wrote_by_column(read):
    rows = read("a.json", json.dumps({"id": {"0": 7, "1": 8}, "text": {"0": "a", "1": "b"}}))
    assert [(row.id, row.text) for row in rows] == [(7, "a"), (8, "b")]
