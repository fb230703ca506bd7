import csv
import io

import pytest

from tamiz.errors import InputError

CLEAN = [("001", "ana", "Qué tal, amigos; bien"), ("1350000000000000001", "luis", "uno\ndos")]
BODY = '001;ana;"Qué tal, amigos; bien"\r\n1350000000000000001;luis;"uno\ndos"\r\n'


def brief(rows):
    return [(row.line, row.error.code if row.error else row.text) for row in rows]


@pytest.mark.parametrize(
    "content",
    [
        f"id;author;text\r\n{BODY}",
        f"\ufeffID;Autor;TEXTO\r\n{BODY}",
        f"sep=;\r\nId del tuit;Usuario;Texto del Tuit\r\n{BODY}",
        f"Tweets;;\r\n;;\r\nid;autor;texto\r\n;;\r\n{BODY};;\r\n\r\n",
        f"Tuits, enero\r\nExportado;2024\r\n\r\n tweet_id ; user ; Tweet \r\n{BODY}",
        f"id;autor;texto;;\r\n{BODY}\ufeffid;autor;texto;;\r\n",
        f"id;autor;texto\r\n{BODY}".replace("\r\n", "\r"),
    ],
)
@pytest.mark.parametrize("name", ["a.csv", "A.CSV", "a.txt", "a"])
def test_spreadsheet_files_give_the_clean_result(read, name, content):
    assert [(row.id, row.author, row.text) for row in read(name, content)] == CLEAN


def test_one_column_keeps_unquoted_commas(read):
    rows = read("a.csv", 'Texto\nhola, texto\n"a;\nb"\nadiós, y ya\n')
    assert brief(rows) == [(2, "hola, texto"), (3, "a;\nb"), (5, "adiós, y ya")]


@pytest.mark.parametrize("header", ["Texto\nhola", "Texto del tuit;Fecha de alta\nhola;ayer"])
def test_a_title_that_could_be_a_header(read, header):
    assert brief(read("a.csv", f"Tweets\n{header}\n")) == [(3, "hola")]


def test_spaces_after_delimiters(read):
    assert brief(read("a.csv", 'id, text\n1, "sí, claro"\n')) == [(2, "sí, claro")]


@pytest.mark.parametrize(
    ("content", "listed"),
    [
        ("id,text,tweet\n1,a,b\n", "'id', 'text', 'tweet'"),
        ("n;cosa\n1;hola\n2;mensaje\n", "'n', 'cosa'"),
        ("Tweets\nn;cosa\n1;hola\n", "'n', 'cosa'"),
        ("text,text\na,b\n", "Several fields"),
    ],
)
def test_an_ambiguous_table_lists_its_columns(read, content, listed):
    with pytest.raises(InputError, match=f"a.csv: .*{listed}.*--text-field"):
        read("a.csv", content)


def test_an_unnamed_table_is_not_taken_for_plain_text(read):
    with pytest.raises(InputError, match="--text-field"):
        read("piped", "n,cosa\n1,hola\n2,adiós\n")


def test_plain_text_with_commas_is_not_taken_for_a_table(read):
    rows = read("a.txt", "hola, mensaje\nbien, y tú\nya, claro\n")
    assert [row.text for row in rows] == ["hola, mensaje", "bien, y tú", "ya, claro"]
    assert len(read("a.txt", "uno\njaja,mensaje\ndos, tres, ya\ny, otro, más\n")) == 4


def test_chosen_fields_match_in_any_case(read):
    [row] = read("a.csv", "N,Cosa,Quién\n1,hola,eva\n", text_field="cosa", author_field="quien")
    assert (row.text, row.author) == ("hola", "eva")


def test_a_chosen_field_must_exist(read):
    with pytest.raises(InputError, match="--id-field is 'clave'"):
        read("a.csv", "id,text\n1,hola\n", id_field="clave")


def test_no_header(read):
    content = "1,hoy es un buen día para correr\n2,adiós\n"
    with pytest.raises(InputError, match="--no-header") as refusal:
        read("a.csv", content)
    assert "correr" not in str(refusal.value)
    assert len(read("a.csv", content, no_header=True, text_field="2")) == 2


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-16-le"])
@pytest.mark.parametrize("name", ["a.csv", "a.txt"])
def test_another_encoding_is_named_and_never_garbled(read, name, encoding):
    content = "id\ttexto\n1\tmañana\n".encode(encoding)
    with pytest.raises(InputError, match="--encoding"):
        read(name, content)
    assert brief(read(name, content, encoding=encoding)) == [(2, "mañana")]


def test_a_late_bad_byte_spoils_only_its_row(read):
    rows = read("a.csv", b"id,text\n" + b"1,hola\n" * 20_000 + b"2,a\xf1o\n3,fin\n")
    assert brief(rows[-2:]) == [(20_002, "invalid_encoding"), (20_003, "fin")]


@pytest.mark.usefixtures("small_blocks")
def test_a_stray_quote_swallows_no_rows(read):
    rows = read("a.csv", 'id,text\n1,"sin cerrar\n2,dos\n3,"tres, bien"\n4,a,b\n5\n6,"fin')
    assert brief(rows) == [
        (2, "invalid_csv"),
        (3, "dos"),
        (4, "tres, bien"),
        (5, "invalid_csv"),
        (6, "invalid_text"),
        (7, "invalid_csv"),
    ]


def test_tsv_without_quoting(read):
    texts = ['"hola" dijo', '"abre', "medio", 'cierra"']
    rows = read("a.tsv", "id\ttext\n" + "".join(f"1\t{text}\n" for text in texts))
    assert [row.text for row in rows] == texts


def test_a_retweet_column_marks_the_text(read):
    rows = read("a.csv", "text,is_retweet\nsoy médica,TRUE\nRT @a: hola,TRUE\nyo,FALSE\n")
    assert [row.text for row in rows] == ["RT @user: soy médica", "RT @a: hola", "yo"]


def test_how_authors_are_told_apart(read):
    def timelines(column, *authors):
        content = f"{column};text\n" + "".join(f"{author};a\n" for author in authors)
        return [row.timeline for row in read("a.csv", content)]

    assert timelines("screen_name", "Ana", "@ana ") == ["ana", "ana"]
    assert timelines("user_id", "aB", "Ab", "12.0", "1,35E+18") == ["aB", "Ab", "12", None]


@pytest.mark.parametrize(
    "header", ["full_text,text", "Full_Text,Text", "full_text,Text", "Texto completo,Texto"]
)
def test_a_column_that_only_long_posts_fill_hides_no_short_one(read, header):
    rows = read("a.csv", f"id,{header}\n1,,corto\n2,largo y entero,largo y\n")
    assert [row.text for row in rows] == ["corto", "largo y entero"]


def test_the_first_of_two_columns_keeps_their_name(read):
    [row] = read("a.csv", "id,text,id\n1,hola,2\n")
    assert (row.id, row.field("id.1")) == ("1", "2")


def test_tsv_may_be_named_as_the_format(read):
    assert [row.text for row in read("a.dat", "n\ttext\n1\thola\n", input_format="tsv")] == ["hola"]


@pytest.mark.parametrize("delimiter", ",;|\t")
@pytest.mark.parametrize(
    "columns", [("id", "author", "text"), ("id", "text"), ("text", "id"), ("author", "text")]
)
@pytest.mark.parametrize(("opens", "closes"), [(0, 2), (1, 4), (3, 29)])
def test_two_stray_quotes_enclose_no_rows(read, delimiter, columns, opens, closes):
    rows = [{"id": str(n), "author": f"u{n}", "text": f"texto de la fila {n}"} for n in range(30)]
    rows[opens]["text"], rows[closes]["text"] = '"hola amigos', 'mi tele es de 55"'
    lines = [columns, *([row[name] for name in columns] for row in rows)]
    found = brief(read("a.csv", "\n".join(map(delimiter.join, lines))))
    expected = [(line, row["text"]) for line, row in enumerate(rows, 2)]
    if delimiter != "\t":
        expected[opens] = (opens + 2, "invalid_csv")
    assert found == expected


@pytest.mark.parametrize(("enclosed", "count"), [(98, 1), (99, 101)])
def test_the_longest_cell_of_a_lone_column(read, enclosed, count):
    assert len(read("a.csv", 'text\n"abre\n' + "hola\n" * enclosed + 'cierra"\n')) == count


@pytest.mark.parametrize(
    "text",
    [
        "Hola\nidiota, nadie te quiere",
        "Cuesta\n1,500 pesos",
        "a,b\nuno,dos\n\nfin",
        "ya\n2, 3, 4",
        "Rosas,\nvioletas,\nfin",
        "Se vende\n$12,000,000",
    ],
)
@pytest.mark.parametrize("columns", [["id", "text"], ["text", "id"], ["id", "author", "text"]])
def test_a_text_of_several_lines_with_commas_stays_whole(read, text, columns):
    content = io.StringIO()
    writer = csv.DictWriter(content, columns, extrasaction="ignore")
    writer.writeheader()
    writer.writerows({"id": 1, "author": "ana", "text": each} for each in ("hola", text))
    assert [row.text for row in read("a.csv", content.getvalue())] == ["hola", text]


@pytest.mark.parametrize("row", ['1","u","hola', 'a","b', '1,u,"hola'])
def test_no_line_is_parsed_more_than_a_few_times(read, monkeypatch, row):
    parsed, reader = [], csv.reader

    def counting(lines, **dialect):
        return reader((parsed.append(line) or line for line in lines), **dialect)

    monkeypatch.setattr(csv, "reader", counting)
    rows = read("a.csv", "id,author,text\n" + f"{row}\n" * 2000)
    assert [row.line for row in rows] == list(range(2, 2002))
    assert len(parsed) < 10 * 2000


@pytest.mark.parametrize(
    ("header", "good", "shifted"),
    [
        ("id,text,author,place", "1,hola,ana,", "2,hola, eres un idiota,luis,"),
        ("id,text,author,place", "1,hola,ana,", "2,hola,idiota,luis,"),
        ("id,text,author,place", "1,hola,ana", "2,hola, eres un idiota,luis"),
        ("id,text,author", "1,hola,ana,", "2,hola,idiota,luis,"),
        ("id,text,author,", "1,hola,ana,", "2,hola, idiota,luis"),
        ("id,text,", "1,hola,", "2,hola, idiota"),
        ("id,text", "1,hola,,", "2,hola,idiota"),
    ],
)
def test_an_unquoted_comma_is_an_error_and_shifts_nothing(read, header, good, shifted):
    rows = read("a.csv", f"{header}\n{good}\n{shifted}\n{good}\n")
    assert brief(rows) == [(2, "hola"), (3, "invalid_csv"), (4, "hola")]


@pytest.mark.parametrize(
    "second",
    [
        "id,author,text\n2,luis,adiós",
        "id,author,language,text\n2,luis,es,adiós",
        '\ufeff"Author","Text","ID"\nluis,adiós,2',
        "usuario;fecha;texto;id\nluis;ayer;adiós;2",
    ],
)
def test_each_joined_file_is_read_by_its_own_header(read, second):
    rows = read("a.csv", f"id,text,author\n1,hola,ana\n{second}\n")
    assert [(row.line, row.id, row.author, row.text) for row in rows] == [
        (2, "1", "ana", "hola"),
        (4, "2", "luis", "adiós"),
    ]


def test_a_joined_file_with_no_text_column_gives_errors(read):
    rows = read("a.csv", "id,text,author\n1,hola,ana\nid,author,cosa\n2,luis,adiós\n")
    assert brief(rows) == [(2, "hola"), (4, "missing_text")]


@pytest.mark.parametrize(
    "total",
    [
        "Total,,,15",
        "TOTAL GENERAL:,,2,15",
        ",,Total,15",
        ",,,15",
        ",,,(miles)",
        "Total: 2",
        ",Suma,,1.5",
    ],
)
def test_a_total_is_no_tweet(read, total):
    rows = read("a.csv", f"id,usuario,texto,likes\n1,ana,Total,12\n2,total,,3\n{total}\n")
    assert brief(rows) == [(2, "Total"), (3, "")]


@pytest.mark.parametrize(
    "content",
    [
        "id,usuario,texto,likes\n1,ana,,12\n2,luis, ,3\n",
        "seguidores,seguidos,tweets\n120,80,2450\n",
        "id,tweet\n1,https://example.com/1\n2,NA\n",
    ],
)
def test_a_column_with_no_text_is_refused_unless_it_is_named(read, content):
    with pytest.raises(InputError, match="No column holds text"):
        read("a.csv", content)
    assert read("a.csv", content, text_field=content.split()[0].split(",")[-1])


def test_a_column_that_starts_empty_is_read(read):
    assert read("a.csv", "id,text\n" + "1,\n" * 300 + "2,😀\n")[-1].text == "😀"


def test_a_text_that_a_spreadsheet_lost_is_an_error(read):
    assert brief(read("a.csv", "id,text\n1,#¿NOMBRE?\n2,#name\n")) == [
        (2, "invalid_text"),
        (3, "#name"),
    ]


@pytest.mark.parametrize("half", [chr(0xD83D), chr(0xDE00)])
@pytest.mark.parametrize("header", ["id\ttext\n1\t", ""])
def test_half_an_emoji_in_utf_16_costs_only_itself(read, half, header):
    content = f"{header}idiota {half}\n{header and '2' + chr(9)}fin\n".encode(
        "utf-16", "surrogatepass"
    )
    rows = read("a.txt", content, encoding="utf-16")
    assert [row.text for row in rows] == ["idiota \ufffd", "fin"]


def test_an_early_bad_byte_among_good_ones_spoils_only_its_row(read):
    rows = read("a.csv", "id,text\n1,qué día\n".encode() + b"2,cortado \xc3\n")
    assert brief(rows) == [(2, "qué día"), (3, "invalid_encoding")]


def test_a_timeline_in_one_cell(read):
    rows = read("a.csv", "author,tweets\nana,\"['uno', 'd\\'os']\"\n")
    assert [(row.author, row.text) for row in rows] == [("ana", "uno"), ("ana", "d'os")]
