import pickle
import re

import pytest

from tamiz.papers import cleaning
from tamiz.papers.cleaning import (
    Clean,
    Documents,
    FilterWords,
    ReplacePatterns,
    ReplaceTokens,
    Stem,
    fold,
)
from tamiz.papers.wordlists import table, word_list


def rewrite(step, text):
    return step.fit_transform([text])[0]


def test_a_document_has_a_tweet_to_a_line():
    rows = ["uno\ndos &amp; \ud83dtres", ["a\n b", "c"], []]
    assert Documents().fit_transform(rows) == ["uno dos & tres", "a b\nc", ""]


def test_one_string_is_not_taken_for_a_list_of_letters():
    with pytest.raises(ValueError, match="one text"):
        Documents().fit_transform("hola")


@pytest.mark.parametrize(
    ("settings", "text", "expected"),
    [
        ({}, "HOLA  Ana\nAdiós", "hola ana\nadiós"),
        ({"lowercase": False, "strip_accents": True}, "Él año", "El año"),
        ({"strip_marks": True}, "¡sí,no!", "sí no"),
        ({"squeeze_repeats": True}, "nooo", "no"),
        ({"numbers": "group"}, "12 de 2020", "0 de 0"),
        ({"links": "group"}, "https://t.co/x #URL# <URL>", "_link _link _link"),
        ({"links": "drop"}, "ver www.example.com ya", "ver ya"),
        ({"pictures": "group", "links": "drop"}, "https://pic.twitter.com/a", "_picture"),
        ({"mentions": "group"}, "@ana #USER# a@example.com", "_user _user a@example.com"),
        ({"mentions": "bare"}, "@ana #USER#", "ana user"),
        ({"hashtags": "group"}, "#Hoy #HASHTAG# #USER# #URL#", "_hashtag _hashtag #user# #url#"),
    ],
)
def test_clean(settings, text, expected):
    assert rewrite(Clean(**settings), text) == expected


def test_listed_words_are_dropped_or_kept_in_any_spelling():
    text = "Él vive en Mérida\nsol"
    assert rewrite(FilterWords("function-words", "es"), text) == "vive Mérida\nsol"
    assert rewrite(FilterWords("function-words", "es", keep=True), text) == "Él en\n"


def test_slang_and_emoticons_become_words():
    assert rewrite(ReplaceTokens("slang", "es"), "xq no, queso q") == "porque no, queso que"
    words = rewrite(ReplaceTokens("emoticons", "es"), "ya:( hoy😡 nota:dos").split()
    assert words == ["ya", "triste", "hoy", "enojo", "nota:dos"]


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("insult-phrases", "hijo de puta", "hdp"),
        ("insult-phrases", "hijas de toda su reputa madre", "hdp"),
        ("insult-phrases", "hijo de mi vecina", "hijo de mi vecina"),
        ("insult-phrases", "la computadora", "la computadora"),
        ("laughs-and-questions", "jajajaj jejeje ¿¿y???", "jaja jaja ?y?"),
        ("laughs-and-questions", "jarra hija", "jarra hija"),
    ],
)
def test_phrases_get_one_form(name, text, expected):
    assert rewrite(ReplacePatterns(name, "es"), text) == expected


def test_stems():
    assert rewrite(Stem("es"), "gatos, gatas") == "gat, gat"
    assert rewrite(Stem("en"), "running") == "run"


def test_a_saved_step_keeps_its_own_list(monkeypatch):
    saved = pickle.dumps(FilterWords("function-words", "es").fit([]))
    monkeypatch.delattr(cleaning, "word_list")
    assert pickle.loads(saved).transform(["el sol"]) == ["sol"]


@pytest.mark.parametrize("language", ["es", "en"])
def test_every_list_is_spelt_so_that_it_can_match(language):
    lists = "aggressive first-person function-words negative positive regionalisms vulgar"
    entries = [word for name in lists.split() for word in word_list(name, language)]
    for name in ("emoticons", "slang"):
        entries += [each for _, variants in table(name, language) for each in variants.split()]
    assert [each for each in entries if cleaning.TOKEN.findall(fold(each)) != [each]] == []
    for name in ("insult-phrases", "laughs-and-questions", "patterns"):
        assert not any(re.search(pattern, "") for _, pattern in table(name, language))


def test_any_language_has_both_lists():
    assert {"yo", "myself"} <= word_list("first-person", "any")
