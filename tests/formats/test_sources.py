import bz2
import gzip
import io
import lzma
import zipfile

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tamiz.errors import InputError
from tamiz.formats import ReadOptions, read_rows
from tamiz.formats.finding import find_sources
from tamiz.formats.reading import read_blocks
from tamiz.formats.rows import BLOCK_ROWS
from tamiz.formats.sources import FREE_BYTES, zstd


def zipped(**members):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return content.getvalue()


def parquet(**columns):
    content = io.BytesIO()
    pq.write_table(pa.table(columns), content)
    return content.getvalue()


def test_a_folder_is_read_in_order_and_says_what_it_skips(tmp_path):
    (tmp_path / "sub").mkdir()
    (tmp_path / "sub" / "loop").symlink_to(tmp_path)
    (tmp_path / "sub" / "c.txt").write_text("tres")
    (tmp_path / "b.CSV").write_text("text\ndos")
    (tmp_path / "a.jsonl.gz").write_bytes(gzip.compress(b'{"text": "uno"}'))
    for name in ("README.txt", ".hidden.txt", "_SUCCESS", "photo.png"):
        (tmp_path / name).write_text("no")
    assert [row.text for row in read_rows([tmp_path])] == ["uno", "dos", "tres"]
    with find_sources([tmp_path]) as inputs:
        assert inputs.skipped == [str(tmp_path / "photo.png")]


def test_files_of_the_same_name_are_different_authors(tmp_path):
    for folder in ("a", "b"):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "eva.txt").write_text("hola")
    first, second = read_rows([tmp_path])
    assert first.author == second.author == "eva"
    assert first.timeline != second.timeline


def test_short_lines_make_no_larger_blocks(tmp_path):
    (tmp_path / "a.txt").write_text("a\n" * (2 * BLOCK_ROWS + 1))
    with find_sources([tmp_path]) as inputs:
        blocks = [block.rows() for block in read_blocks(inputs.sources[0], ReadOptions())]
    assert [(rows[0].line, len(rows)) for rows in blocks] == [
        (1, BLOCK_ROWS),
        (BLOCK_ROWS + 1, BLOCK_ROWS),
        (2 * BLOCK_ROWS + 1, 1),
    ]


def test_a_zip_is_read_like_a_folder(read):
    members = {"b.parquet": parquet(text=["dos"]), "a.csv": "text\nuno", "__MACOSX/a.csv": "\0"}
    assert [row.text for row in read("a.zip", zipped(**members))] == ["uno", "dos"]


def test_gzipped_parquet_with_unusual_columns(read):
    counts = pa.array([[(1, 2)]], pa.map_(pa.int8(), pa.int8()))
    content = parquet(Texto=["año".encode()], user=[{"id": 5}], counts=counts)
    [row] = read("a.parquet.gz", gzip.compress(content))
    assert (row.line, row.text, row.author) == (1, "año", 5)


def test_a_zip_bomb_is_refused(read):
    with pytest.raises(InputError, match="zip bomb"):
        read("a.zip", zipped(**{"data/tweets.js": b" " * (FREE_BYTES + 1)}))


@pytest.mark.parametrize("module", [gzip, zstd])
def test_a_packed_bomb_is_refused(read, module):
    with pytest.raises(InputError, match="zip bomb"):
        read("a.json", module.compress(b" " * (1 << 20)) * 1000)


@pytest.mark.parametrize(("suffix", "module"), [("zst", zstd), ("bz2", bz2), ("xz", lzma)])
def test_packed_files_are_read_to_their_last_part(tmp_path, suffix, module):
    parts = module.compress(b"id;text\n1;uno\n") + module.compress(b"2;dos\n")
    (tmp_path / f"a.csv.{suffix}").write_bytes(parts)
    assert [row.text for row in read_rows([tmp_path])] == ["uno", "dos"]


def test_a_reddit_dump_has_a_long_window_and_no_other_suffix(tmp_path):
    packer = zstd.ZstdCompressor(options={zstd.CompressionParameter.window_log: 28})
    (tmp_path / "RC_2020-01.zst").write_bytes(packer.compress(b'{"body": "uno"}') + packer.flush())
    assert [row.text for row in read_rows([tmp_path])] == ["uno"]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.xlsx", zipped(**{"[Content_Types].xml": ""}), "Save it as CSV"),
        ("a.xls", b"\xd0\xcf\x11\xe0", "Save it as CSV"),
        ("a.zip", zipped(**{"a.png": ""}), "holds no tweets"),
        ("a.zip", zipped(**{"a.txt": "hola"})[:-30], "Can't read"),
        ("a.zip", zipped(**{"a.txt.gz": gzip.compress(b"hola")}), "packed twice"),
        ("a.txt.gz", gzip.compress(b"hola" * 99)[:-9], "to its end"),
        ("a.txt.zst", zstd.compress(b"hola" * 99)[:-3], "to its end"),
        ("a.txt.zst", zstd.compress(b"hola")[:4] + b"\xff" * 20, "to its end"),
        ("a.parquet", parquet(text=["a"])[:-9], "Not a readable Parquet"),
        ("a.parquet", parquet(cosa=["a"]), "'cosa'.*--text-field"),
    ],
    ids=range(10),
)
def test_an_unreadable_file_is_named_with_the_cause(read, name, content, cause):
    with pytest.raises(InputError, match=f"(?=.*{name})(?=.*{cause})"):
        read(name, content)


def too_many_columns(content):
    """The schema claims 2**31 - 1 items, and arro3 asks for 200 GB as it opens the file."""
    start = len(content) - 8 - int.from_bytes(content[-8:-4], "little") + 3
    return content[:start] + b"\xfc\xff\xff\xff\xff\x07" + content[start + 6 :]


def negative_offset(content):
    """One bit makes a column's offset negative, and arro3 panics once it reads the rows."""
    return content.replace(b"\x26\x08", b"\x26\x09")


@pytest.mark.parametrize("damage", [too_many_columns, negative_offset])
def test_a_corrupt_parquet_footer_is_an_error_and_no_crash(read, damage):
    with pytest.raises(InputError, match=r"a\.parquet.*Not a readable Parquet"):
        read("a.parquet", damage(parquet(text=["a"])))


def test_a_missing_file(tmp_path):
    with pytest.raises(InputError, match=r"nada\.csv: No such file"):
        list(read_rows([tmp_path / "nada.csv"]))


@pytest.mark.parametrize("entity", ['"ja"', 'SYSTEM "other.txt"'])
def test_xml_entities_are_refused(read, entity):
    content = f"<!DOCTYPE author [<!ENTITY a {entity}>]><author><document>&a;</document></author>"
    [row] = read("a1.xml", content)
    assert (row.author, row.text, row.error.code) == ("a1", "", "invalid_xml")
    assert "entities" in row.error.message


def test_xml_in_another_encoding(read):
    content = "<author><document>año</document></author>".encode("cp1252")
    assert "--encoding" in read("a1.xml", content)[0].error.message
    assert read("a1.xml", content, encoding="cp1252")[0].text == "año"
