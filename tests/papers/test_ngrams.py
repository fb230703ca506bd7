from tamiz.papers.ngrams import CharacterNgrams, TypedCharacterNgrams, WordNgrams


def test_word_ngrams_have_marks_and_emoticons_and_stay_in_their_tweet():
    assert WordNgrams((1, 2)).terms("sí :)\nno") == ["sí", ":)", "sí :)", "no"]


def test_skip_grams():
    assert WordNgrams((2,), skip=1).terms("a b c d") == ["a c", "b d"]
    assert WordNgrams((3,), skip=1).terms("a b c d e") == ["a c e"]


def test_character_ngrams_stay_in_their_tweet():
    assert CharacterNgrams((3,)).terms("a bc\nde") == ["a b", " bc"]


def test_the_ten_types_of_character_ngram():
    assert TypedCharacterNgrams((3,)).terms("con conos, ya") == [
        "whole-word:con",
        "space-suffix:on ",
        "multi-word:n c",
        "space-prefix: co",
        "prefix:con",
        "mid-word:ono",
        "suffix:nos",
        "end-punct:os,",
        "mid-punct:s, ",
        "beg-punct:, y",
        "space-prefix: ya",
    ]


def test_rare_terms_are_left_out():
    counter = WordNgrams(min_df=2).fit(["a a b", "a c"])
    assert counter.transform(["a b a z"]).toarray().tolist() == [[2]]


def test_no_terms_give_one_empty_column():
    counter = WordNgrams()
    assert counter.fit_transform(["", ""]).toarray().tolist() == [[0], [0]]
    assert counter.transform(["hola"]).toarray().tolist() == [[0]]
