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
