import csv
import io
import json

import pytest

CLEAN = [
    "Eres un imbécil",
    "Ya suicídate",
    "Hola\nidiota, nadie te quiere",
    "¿Cómo estás? Mañana te llamo 😀",
    "It’s “fine”",
    'you\'re "nice" \\ ñ',
    "idiota",
]


def table(texts):
    content = io.StringIO()
    csv.writer(content).writerows([("id", "text"), *enumerate(texts)])
    return content.getvalue()


@pytest.mark.parametrize(
    "damage",
    [
        lambda text: repr(text.encode()),
        lambda text: f"u{text!a}",
        lambda text: json.dumps(text)[1:-1],
        lambda text: text.encode("unicode_escape").decode(),
        lambda text: "".join(c if c.isascii() else f"<U+{ord(c):08X}>" for c in text),
        lambda text: text.replace("\n", "\\n"),
        lambda text: text.encode().decode("latin-1"),
        lambda text: text.encode().decode("latin-1").encode().decode("latin-1"),
        lambda text: text.encode().decode("mac-roman"),
        lambda text: json.dumps(text.encode().decode("latin-1"))[1:-1],
    ],
)
def test_damaged_text_is_read_as_it_was_written(read, damage):
    rows = read("a.csv", table(map(damage, CLEAN)))
    assert [row.text for row in rows] == [row.field("text") for row in rows] == CLEAN


def test_windows_mojibake_that_lost_a_byte(read):
    text = "Ánimo, estúpido 😀".encode().decode("cp1252", "replace")
    assert read("a.jsonl", json.dumps(text))[0].text == "\ufffdnimo, estúpido 😀"


def test_sound_text_is_left_alone(read):
    texts = ["¯\\_(ツ)_/¯ \\o/", "C:\\nuevo\\todo", "NÃO, câmera", "√2 ‚sí‘", "b'day", "a\n\\n"]
    assert [row.text for row in read("a.csv", table(texts))] == texts


def test_json_can_hold_a_backslash_and_an_n(read):
    assert read("a.jsonl", json.dumps({"text": "a\\nb"}))[0].text == "a\\nb"
    flattened = {"text": "a\\nb", "referenced_tweets.retweeted.id": None}
    assert read("a.jsonl", json.dumps(flattened))[0].text == "a\nb"


def test_a_repair_replaces_no_other_field(read):
    [row] = read("a.csv", "cosa,text\nb'a',otro\n", text_field="cosa")
    assert (row.text, row.field("cosa"), row.field("text")) == ("a", "b'a'", "otro")
