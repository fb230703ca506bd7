import pytest

from tamiz.errors import InputError
from tamiz.training.labels import chosen_positives, evident_positive, match, unify


def test_every_way_of_saying_yes_and_no_is_one_pair_of_labels():
    yes = ["1", "1.0", "1,0", " 1 ", "True", "TRUE", "Sí", "si", "SÍ", "yes", "VERDADERO", "+1"]
    no = ["0", "0.0", "00", "False", "No", "NO ", "falso"]
    assert unify(yes + no) == dict.fromkeys(yes, "1") | dict.fromkeys(no, "0")
    assert unify(["-1", "1"]) == {"-1": "0", "1": "1"}


@pytest.mark.parametrize("blank", [None, "", "  ", "NaN", "null", "N/A", "NA", "None", "?", "-"])
def test_a_blank_is_no_label(blank):
    assert unify(["1", "0", blank]) == {"1": "1", "0": "0"}


@pytest.mark.parametrize(
    "labels",
    [
        ["none", "racism", "sexism"],
        ["A", "NA"],
        ["-1", "0", "1", "2"],
        ["-1", "0", "1"],
        ["P", "P+", "N", "N+"],
        ["NO", "NOE", "OFP"],
        ["😀", "😡"],
        ["10", "100", "1"],
        ["m", "f"],
    ],
)
def test_different_labels_stay_apart(labels):
    assert unify(labels) == {label: label for label in labels}


def test_the_commonest_spelling_names_a_label():
    found = unify(["politica ", "Política", "Política", "no_sabe", "No sabe", "No sabe", "2.0"])
    assert set(found.values()) == {"Política", "No sabe", "2"}


@pytest.mark.parametrize(
    ("negative", "positive"),
    [
        ("0", "1"),
        ("0", "2"),
        ("no agresivo", "agresivo"),
        ("non-aggressive", "aggressive"),
        ("NOT", "OFF"),
        ("nohate", "hate"),
        ("ham", "spam"),
        ("normal", "pesado"),
        ("sin queja", "con queja"),
        ("elogio", "Queja"),
        ("negative", "positive"),
    ],
)
def test_the_positive_label_is_told_by_its_words(negative, positive):
    assert evident_positive([negative, positive], ["queja"]) == positive
    assert evident_positive([positive, negative], ["queja"]) == positive


@pytest.mark.parametrize("labels", [["f", "m"], ["agua", "luz"], ["racist", "sexist"], ["1", "2"]])
def test_no_positive_label_is_made_up(labels):
    assert evident_positive(labels) is None


def test_positive_labels_are_named_in_any_spelling():
    assert chosen_positives(unify(["true", "false"]), ["Sí"]) == {"1"}
    assert chosen_positives(unify(["OFP", "OFG", "NO"]), ["ofp", "OFG"]) == {"OFP", "OFG"}
    with pytest.raises(InputError, match="'NO', 'OFP'"):
        chosen_positives(unify(["OFP", "NO"]), ["OFF"])


def test_labels_match_a_models_in_spanish_too():
    assert match(
        ["Noreste", "CENTRO", "north-west", "sur"], ["center", "northeast", "northwest"]
    ) == {
        "Noreste": "northeast",
        "CENTRO": "center",
        "north-west": "northwest",
    }
    assert match(["España", "mx"], ["ES", "MX"]) == {"España": "ES", "mx": "MX"}
    assert match(["sports"], ["Deportes", "Salud"]) == {"sports": "Deportes"}
