import pytest

from tamiz.errors import InputError, ModelError
from tamiz.training.plans import Wishes, plan
from tamiz.training.tables import read_table


@pytest.fixture
def planned(write):
    def planned(records, target="y", **wishes):
        table = read_table([str(write(records))], [target], wishes.get("group"))
        return plan(table, Wishes(target, **wishes))

    return planned


def tweets(labels, target="y", text="Hoy es un buen día para salir"):
    return [{"text": f"{text} {i}", target: label} for i, label in enumerate(labels)]


def timelines(labels, target):
    texts = ["Hoy es un buen día para salir", "Vamos a comer con la familia"]
    return [{"author": i, "tweets": texts, target: label} for i, label in enumerate(labels)]


@pytest.mark.parametrize(
    ("target", "name"),
    [
        ("¿Es Tóxico?", "es_toxico"),
        ("Aggressive", "aggressive"),
        ("language", "custom_language"),
        ("2024", "custom_2024"),
        ("標籤", "model"),
    ],
)
def test_the_target_gives_a_valid_name(planned, target, name):
    assert planned(tweets([0, 1] * 10, target), target)[0].name == name


@pytest.mark.parametrize(
    ("target", "labels", "name", "recipe"),
    [
        ("region", ["north", "West"], "region", "region"),
        ("location", ["Noreste", "Centro"], "region", "region"),
        ("location", ["México", "Chile"], "country", "country"),
        ("Occupation", ["estudiante", "salud"], "occupation", "occupation"),
        ("hate_spreader", [0, 1], "hate_spreader", "hate-spreader"),
        ("country", ["MX", "BR"], "country", "default"),
        ("location", ["Lima", "Cusco"], "custom_location", "default"),
    ],
)
def test_a_shipped_traits_name_picks_its_recipe(planned, target, labels, name, recipe):
    manifest, examples = planned(timelines(labels * 5, target), target)
    assert (manifest.name, manifest.unit, manifest.recipe) == (name, "author", recipe)
    assert set(examples.labels) <= set(manifest.labels)


def test_an_asked_recipe_beats_the_traits_own(planned):
    manifest, _ = planned(timelines(["norte", "centro"] * 5, "region"), "region", recipe="bow")
    assert (manifest.recipe, manifest.labels, manifest.binary) == (
        "bow",
        ["center", "north"],
        False,
    )


def test_a_shipped_name_is_kept_for_its_own_kind_of_answer(planned):
    records = tweets([0, 1, 2] * 10, "aggressive")
    assert planned(records, "aggressive")[0].name == "custom_aggressive"
    with pytest.raises(ModelError, match="a flag on each tweet"):
        planned(records, "aggressive", name="aggressive")


@pytest.mark.parametrize(
    ("texts", "language"),
    [
        (["Hoy es un buen día para salir"], "es"),
        (["Today is a good day to go out"], "en"),
        (["Heute ist ein schöner Tag, und wir wollen nicht zu Hause bleiben"], "any"),
        (["Hoy es un buen día para salir", "Today is a good day to go out"], "any"),
    ],
)
def test_the_language_comes_from_the_texts(planned, texts, language):
    records = [record for text in texts for record in tweets([0, 1] * 10, text=text)]
    assert planned(records)[0].language == language
    assert planned(records, language="en")[0].language == "en"


def test_labels_that_never_vary_within_an_author_are_the_authors(planned):
    records = [row | {"user": i % 10} for i, row in enumerate(tweets([0, 1] * 20))]
    assert planned(records)[0].unit == "author"
    assert planned(records, group="user")[0].unit == "tweet"
    assert planned(records, name="aggressive")[0].unit == "tweet"
    assert planned(records, unit="tweet")[0].unit == "tweet"
    records[0]["y"] = 1
    assert planned(records)[0].unit == "tweet"
    with pytest.raises(InputError, match=r"differs between .*line 1 and .*line 11"):
        planned(records, unit="author")


def test_an_authors_label_may_stand_on_one_row_only(planned):
    labels = [0, 1] * 5 + [None] * 30
    manifest, examples = planned([row | {"user": i % 10} for i, row in enumerate(tweets(labels))])
    assert manifest.unit == "author"
    assert [len(timeline) for timeline in examples.samples] == [4] * 10


def test_the_positive_label_comes_last(planned, caplog):
    assert planned(tweets(["agresivo", "no agresivo"] * 10))[0].labels == [
        "no agresivo",
        "agresivo",
    ]
    records = tweets(["agua"] * 8 + ["luz"] * 12)
    assert planned(records)[0].labels == ["luz", "agua"]
    assert "flags the rarer label, 'agua'" in caplog.text
    assert planned(records, positive=["LUZ"])[0].labels == ["agua", "luz"]
    assert planned(tweets([0, 1] * 10), positive=["no"])[0].labels == ["1", "0"]


def test_authors_of_two_equal_labels_get_a_label_and_no_flag(planned):
    assert not planned(timelines(["mañana", "noche"] * 5, "y"))[0].binary
    assert planned(timelines(["mañana", "noche"] * 5, "y"), positive=["noche"])[0].binary


def test_several_labels_can_be_flagged_against_the_rest(planned):
    manifest, examples = planned(tweets(["a", "b", "c", "d"] * 5), positive=["a", "c"])
    assert manifest.binary
    assert examples.labels[:4] == ["1", "0", "1", "0"]


def test_a_missing_label_is_skipped_and_counted_never_negative(planned, caplog):
    _, examples = planned(tweets([0, 1] * 10 + [None, "", "NaN"]))
    assert (examples.labels.count("0"), examples.unlabelled) == (10, 3)
    assert "Skipped 3 of 23 tweets" in caplog.text


def test_a_mistyped_label_does_not_make_a_third_class(planned, caplog):
    manifest, examples = planned(tweets([1, 0, "Sí", "no"] * 5 + ["l"]))
    assert (manifest.labels, manifest.binary, len(examples)) == (["0", "1"], True, 20)
    assert "'l'. The first is at" in caplog.text


@pytest.mark.parametrize(
    ("labels", "reason"),
    [
        ([1] * 30, "one class"),
        ([1, None] * 30, "unknown, not negative"),
        ([1, "Sí", True] * 10, "one class"),
        ([0, 1] * 9 + [0], "Too few rows to train on: 19"),
        ([0] * 30 + [1] * 4, "two labels with 5 tweets each"),
        (range(100), "two labels with 5 tweets each"),
        ([0, 1] * 10 + [*range(2, 30)], "no usable target"),
        (["?"] * 30, "No row has a label"),
        ([""] * 30, "empty in every row"),
        ([[0, 1]] * 30, "several values"),
    ],
)
def test_hopeless_data_are_refused_with_the_reason(planned, labels, reason):
    with pytest.raises(InputError, match=reason):
        planned(tweets(labels))


def test_the_least_data_that_will_do(planned):
    assert len(planned(tweets([0] * 15 + [1] * 5))[1]) == 20
