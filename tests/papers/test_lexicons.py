from tamiz.papers.lexicons import HasVulgarity, ListCounts, PatternCounts


def test_each_list_has_a_column():
    counts = ListCounts(("positive", "negative"), "es").fit_transform(["ÉXITO, amor y odio", ""])
    assert counts.tolist() == [[2, 1], [0, 0]]


def test_each_pattern_has_a_column():
    counts = PatternCounts("laughs-and-questions", "es").fit_transform(["JAJA ¿y?"])
    assert counts.tolist() == [[1, 2]]


def test_vulgarity_is_a_word_or_a_phrase():
    texts = ["qué cabrón", "me vale madres", "mi madre"]
    assert HasVulgarity("es").fit_transform(texts).tolist() == [[1], [1], [0]]
