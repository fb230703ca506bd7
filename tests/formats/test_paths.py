import json
import shlex

import pytest

from tamiz.errors import InputError

pytestmark = pytest.mark.usefixtures("small_blocks")

TEXTS = ["hola a todos", "eres un idiota"]
MESSAGES = [{"id": 1, "from": "Ana", "from_id": "u1", "text": text} for text in TEXTS]
COMMENTS = [{"textOriginal": text, "authorChannelId": {"value": "u1"}} for text in TEXTS]


@pytest.mark.parametrize(
    ("document", "suggested"),
    [
        (
            {"name": "Mi grupo de amigos", "id": 1, "messages": MESSAGES},
            "--records messages --text-field text --author-field from_id",
        ),
        (
            {"about": "a b c", "chats": {"list": [{"messages": [each]} for each in MESSAGES]}},
            "--records chats.list.messages --text-field text --author-field from_id",
        ),
        (
            {"items": [{"id": "t", "snippet": {"top": each}} for each in COMMENTS]},
            "--records items --text-field snippet.top.textOriginal"
            " --author-field snippet.top.authorChannelId.value",
        ),
        (
            {"17": MESSAGES[0], "18": MESSAGES[1]},
            "--records '*' --text-field text --author-field from_id",
        ),
    ],
)
@pytest.mark.parametrize(("name", "indent"), [("a.json", 1), ("a.jsonl", None)])
def test_the_refusal_suggests_options_that_work(read, document, suggested, name, indent):
    content = json.dumps(document, indent=indent)
    with pytest.raises(InputError) as refusal:
        read(name, content)
    assert str(refusal.value).endswith(f"Try: {suggested}")
    words = shlex.split(suggested)
    options = {
        key[2:].replace("-", "_"): value for key, value in zip(words[::2], words[1::2], strict=True)
    }
    assert [(row.author, row.text) for row in read(name, content, **options)] == [
        ("u1", text) for text in TEXTS
    ]


@pytest.mark.parametrize("path", ["a.b", "A.B", ".a[].b[]", "$.a[*].b"])
def test_a_wrapped_list_may_be_longer_than_any_one_record(read, monkeypatch, path):
    monkeypatch.setattr("tamiz.formats.jsons.MAX_RECORD_CHARS", 100)
    content = '{"z": {"b": [0]}, "a": [{"b": [\n' + '"uno",\n' * 99 + '"fin"], "c": 1}, {"b": []}]}'
    rows = read("a.json", content, records=path)
    assert (len(rows), rows[-1].line, rows[-1].text) == (100, 101, "fin")
    with pytest.raises(InputError, match="--records"):
        read("a.json", content)


@pytest.mark.parametrize("indent", [None, 1])
def test_a_value_that_lacks_the_path_is_an_error(read, indent):
    values = [{"a": {"b": ["uno"]}}, {"a": {"c": 1}}, {"a": []}, 5, {"a": {"b": []}}]
    content = "\n".join(json.dumps(value, indent=indent) for value in values)
    rows = read("a.json", content, records="a.b")
    assert [row.text or row.error.code for row in rows] == ["uno", *["missing_records"] * 2]
    with pytest.raises(InputError, match="Nothing is at the path"):
        read("a.json", json.dumps(values[0], indent=indent), records="a.x")


@pytest.mark.parametrize("end", ["", "]", '], "b', ', "do'])
def test_a_wrapper_that_is_cut_off_says_so(read, end):
    rows = read("a.json", '{"a": ["uno"' + end, records="a")
    assert [row.text or row.error.code for row in rows] == ["uno", "invalid_json"]
