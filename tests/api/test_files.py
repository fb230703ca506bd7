import gzip
import io
import json
import zipfile

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tamiz.formats import uploads

RECORDS = [{"id": 2**60 + 1, "text": "hola, qué tal"}, {"id": 2, "text": "adiós"}]
CSV = f'id,text\n{2**60 + 1},"hola, qué tal"\n2,adiós\n'


def zipped(**members):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name.replace("_", "."), content)
    return file.getvalue()


def parquet():
    file = io.BytesIO()
    pq.write_table(pa.Table.from_pylist(RECORDS), file)
    return file.getvalue()


def read(client, body, **query):
    return client.post("/v1/files/read", data=body, query_string=query)


@pytest.mark.parametrize(
    ("body", "query"),
    [
        (CSV, {}),
        (gzip.compress(CSV.encode()), {"name": "a.csv"}),
        (CSV.encode("cp1252"), {"encoding": "cp1252"}),
        (CSV.replace("text", "x"), {"text_field": "x"}),
        (json.dumps(RECORDS, indent=2), {}),
        (zipped(a_csv=CSV), {}),
        (parquet(), {"name": "a.parquet"}),
    ],
    ids=["csv", "gzip", "encoding", "field", "json", "zip", "parquet"],
)
def test_a_file_gives_its_texts_and_exact_ids(client, body, query):
    rows = read(client, body, **query).json["rows"]
    assert [(row["id"], row["text"]) for row in rows] == [
        (str(r["id"]), r["text"]) for r in RECORDS
    ]


def test_a_bad_row_and_an_unread_member_are_named(client):
    answer = read(
        client, zipped(a_jsonl='{"text": "hola"}\n{"text"\n', b_png="x"), name="z.zip"
    ).json
    good, bad = answer["rows"]
    assert good == {"file": "a.jsonl", "line": 1, "text": "hola"}
    assert (bad["line"], bad["error"]["code"]) == (2, "invalid_json")
    assert answer["warnings"] == ["z.zip/b.png is of an unknown kind, and was not read."]


def test_a_name_is_never_a_path_on_the_server(client, tmp_path):
    (tmp_path / "a.csv").write_text(CSV)
    assert read(client, b"", name=str(tmp_path / "a.csv")).json["rows"] == []


@pytest.mark.parametrize(
    ("body", "query", "code"),
    [
        (CSV.encode("cp1252"), {}, "unreadable_file"),
        (CSV, {"text_field": "x"}, "unreadable_file"),
        (CSV, {"encoding": "utf-16"}, "unreadable_file"),
        (zipped(a_csv=CSV)[:-30], {}, "unreadable_file"),
        (zipped(a_csv=CSV)[:-4] + b"\xff\0\0\0", {}, "unreadable_file"),
        (gzip.compress(CSV.encode())[:-9], {}, "unreadable_file"),
        (parquet()[:-30], {"name": "a.parquet"}, "unreadable_file"),
        (parquet().replace(b"\x26\x08", b"\x26\x09"), {"name": "a.parquet"}, "unreadable_file"),
        (CSV, {"encoding": "hex"}, "invalid_request"),
    ],
    ids=["cp1252", "field", "utf-16", "zip", "offset", "gzip", "parquet", "footer", "hex"],
)
def test_a_file_that_cannot_be_read_is_refused(client, body, query, code):
    answer = read(client, body, **query)
    assert (answer.status_code, answer.json["code"]) == (422, code)


@pytest.mark.parametrize(
    ("limit", "amount"),
    [("rows", 2), ("commas", 4), ("characters", 18), ("bytes when unpacked", len(CSV.encode()))],
)
def test_each_limit_is_the_most_that_is_read(client, monkeypatch, limit, amount):
    body = zipped(a_csv=CSV)
    monkeypatch.setitem(uploads.LIMITS, limit, amount)
    assert read(client, body).status_code == 200
    monkeypatch.setitem(uploads.LIMITS, limit, amount - 1)
    answer = read(client, body)
    assert (answer.status_code, answer.json["code"]) == (413, "file_too_large")
    assert limit in answer.json["message"]
