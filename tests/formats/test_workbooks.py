import datetime
import gzip
import io

import openpyxl
import pytest

from tamiz.errors import InputError


def workbook(hidden=(), **sheets):
    book, content = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        sheet.sheet_state = "hidden" if name in hidden else "visible"
        for row in rows:
            sheet.append(row)
    book.save(content)
    return content.getvalue()


@pytest.mark.parametrize(("name", "pack"), [("a.xlsx", bytes), ("a", bytes), ("a", gzip.compress)])
def test_a_sheet_as_people_lay_it_out(read, name, pack):
    rows = [
        ["Tuits de enero"],
        [],
        [None, "ID", "Usuario", "Texto", "Fecha"],
        [None, 7, "ana", '"uno",\n8,eva,dos', datetime.date(2024, 3, 5)],
        [],
        [None, "008", 1350000000000000001, 12],
        [None, 9, "eva", "#NAME?"],
        [None, "Total", None, 3],
    ]
    first, second, lost = read(name, pack(workbook(Hoja=rows)))
    assert (first.line, first.id, first.text) == (4, "7", '"uno",\n8,eva,dos')
    assert first.field("fecha") == "2024-03-05"
    assert (second.id, second.text, second.author, second.timeline) == (
        "008",
        "12",
        "1.35E+18",
        None,
    )
    assert (lost.line, lost.error.code) == (7, "invalid_text")


def test_every_sheet_with_text_is_read_and_the_rest_are_named(read, caplog):
    content = workbook(
        Notas=[["mes", "tuits totales"], ["enero", 2]],
        Enero=[["texto"], ["uno, dos"]],
        Vacía=[],
        Febrero=[["id", "text"], [1, "tres"], ["text", "id"], ["cuatro", 2]],
        Oculta=[["text"], ["no"]],
        hidden=["Oculta"],
    )
    assert [(row.file.rpartition("/")[2], row.text) for row in read("a.xlsx", content)] == [
        ("Enero", "uno, dos"),
        ("Febrero", "tres"),
        ("Febrero", "cuatro"),
    ]
    assert [message.split("'")[1] for message in caplog.messages] == ["Notas", "Oculta"]


def test_a_workbook_with_no_text_column_lists_its_columns(read):
    content = workbook(Hoja=[["n", "cosa"], [1, "hola"]])
    with pytest.raises(InputError, match=r"'n', 'cosa'.*--text-field"):
        read("a.xlsx", content)
    assert [row.text for row in read("a.xlsx", content, text_field="cosa")] == ["hola"]
    rows = read("a.xlsx", content, text_field="2", no_header=True)
    assert [row.text for row in rows] == ["cosa", "hola"]
