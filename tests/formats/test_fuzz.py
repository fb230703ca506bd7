"""Seeded damage to CSV and JSON. Every row that goes in comes out, as a result or as an error."""

import csv
import io
import json
import os
import random

import pytest

#: Set FUZZ_SEEDS for a longer search.
SEEDS = range(int(os.environ.get("FUZZ_SEEDS", 150)))
WORDS = ["hola", "qué", "día", "sí,", "ya;", "12", "😀", "texto", "{", "]", "a|b", "dijo:", "Total"]
TABLES = [
    ["id", "text"],
    ["id", "author", "text"],
    ["text", "id", "author"],
    ["id", "text", "author", "date", "likes"],
]


def tweets(rng, extra=()):
    return [
        {
            "id": str(10_000 + number),
            "author": rng.choice(["ana", "luis_9", "José Ñ"]),
            "text": " ".join(["tuit", *rng.choices([*WORDS, *extra], k=rng.randrange(8))]),
            "date": "2024-03-05",
            "likes": rng.choice(["", "3"]),
        }
        for number in range(rng.randrange(3, 40))
    ]


@pytest.fixture
def seeded(monkeypatch):
    """Give a generator for each seed, with the file cut into chunks of another size."""

    def seeded():
        for seed in SEEDS:
            rng = random.Random(seed)
            monkeypatch.setattr("tamiz.formats.sources.BLOCK_CHARS", rng.choice([7, 100, 1 << 19]))
            print("seed", seed)
            yield rng

    return seeded()


def as_line(cells, delimiter):
    line = io.StringIO()
    csv.writer(line, delimiter=delimiter).writerow(cells)
    return line.getvalue().removesuffix("\r\n")


def assert_each_comes_out(rows, written, damaged, first_line):
    """Each line gives one row. One that was not damaged is right, and none has another's text."""
    assert [row.line - first_line for row in rows] == list(range(len(written)))
    for number, (row, tweet) in enumerate(zip(rows, written, strict=True)):
        if number not in damaged:
            assert (row.error, row.id, row.text) == (None, tweet["id"], tweet["text"])


def test_sound_tables_are_read_exactly(read, seeded):
    for rng in seeded:
        columns, delimiter = rng.choice(TABLES), rng.choice(",;|\t")
        written = tweets(rng, ["\n", "\nbien,", "\r\n\r\n", '"', '"cita"', "\n1,500"])
        lines = [columns, *([tweet[name] for name in columns] for tweet in written)]
        rows = read("a.csv", "\r\n".join(as_line(cells, delimiter) for cells in lines))
        assert [(row.id, row.text) for row in rows] == [(t["id"], t["text"]) for t in written]


def test_damaged_tables(read, seeded):
    for rng in seeded:
        columns, delimiter = rng.choice(TABLES), rng.choice(",;|\t")
        written = tweets(rng)
        if rng.random() < 0.5:  # No other quote will close a stray one.
            written = [tweet | {"text": tweet["text"].replace(delimiter, "")} for tweet in written]
        lines = [as_line([tweet[name] for name in columns], delimiter) for tweet in written]
        damaged = rng.sample(range(len(lines)), rng.randrange(1, 4))
        for number in damaged:
            text = rng.choice(
                ['"abre', '"abre', 'cierra 55"', '"a" b', 'a "b', f"a{delimiter} b", "\udcff"]
            )
            lines[number] = delimiter.join(
                (written[number] | {"text": text})[name] for name in columns
            )
        lines.append(
            as_line([(written[0] | {"text": "ñ" * 9})[name] for name in columns], delimiter)
        )
        content = rng.choice(["\n", "\r\n", "\r"]).join([delimiter.join(columns), *lines])
        *rows, _ = read("a.csv", content.encode(errors="surrogateescape"))
        assert_each_comes_out(rows, written, damaged, first_line=2)


@pytest.mark.parametrize(
    ("name", "start", "separator", "end", "records"),
    [
        ("a.jsonl", "\n", "\n", "", None),
        ("a.json", "[\n", ",\n", "\n]", None),
        ("a.json", '{"a": {"b": [\n', ",\n", '\n]}, "c": 1}', "a.b"),
    ],
)
def test_damaged_json(read, seeded, name, start, separator, end, records):
    for rng in seeded:
        written = tweets(rng, ['"', "\\", "\n", "[", "}"])
        lines = [json.dumps(tweet, ensure_ascii=rng.random() < 0.5) for tweet in written]
        damaged = rng.sample(range(1, len(lines)), rng.randrange(1, 3))
        for number in damaged:
            line, place = lines[number], rng.randrange(1, len(lines[number]))
            rest = rng.choice(["", line[place + 1 :], rng.choice('"{}[],\\\udcff') + line[place:]])
            lines[number] = line[:place] + rest
        content = start + separator.join(lines) + end
        rows = read(name, content.encode(errors="surrogateescape"), records=records)
        # The pieces of a damaged value may give several errors.
        by_line = {row.line: row for row in rows if row.line < len(lines) + 2}
        assert_each_comes_out(list(by_line.values()), written, damaged, first_line=2)
        assert sum(row.error is None for row in rows) <= len(written)
