import numpy as np
import pytest

from tamiz.papers.stylistic import FEATURES, StylisticStatistics, WritingStyle


@pytest.fixture
def style(pos):
    return StylisticStatistics("es").fit([])


def features_of(style, tweet):
    values = style.tweet_features([tweet])[0]
    return {name: value for name, value in zip(FEATURES, values, strict=True) if value}


def test_placeholders_count_as_entities_and_not_as_words(style):
    expected = {"retweet": 1, "mentions": 1, "hashtags": 1, "urls": 1}
    assert features_of(style, "RT #USER# #HASHTAG# #URL#") == expected
    assert features_of(style, "RT @ana #hoy https://t.co/x") == expected


def test_words_and_marks(style):
    found = features_of(style, "¡HOY el niño tiene 2 niños grandes!")
    expected = {"total words": 6, "unique words": 5, "repeated words": 1, "stop words": 2}
    expected |= {"upper-case words": 1, "capitals": 3, "digits": 1, "exclamations": 2}
    assert found.items() >= (expected | {"nouns": 2, "verbs": 1, "adjectives": 1}).items()


def test_a_flag_a_family_and_a_toned_hand_are_one_emoji_each(style):
    found = features_of(style, "😍😍🇲🇽👨‍👩‍👧👍🏽❤️")
    expected = {"total emojis": 6, "unique emojis": 5, "unique emoji rate": 5 / 6}
    expected |= {"emoji face-affection": 2, "emoji country-flag": 1, "emoji heart": 1}
    assert found.items() >= expected.items()


def test_an_author_has_four_statistics_of_37_features(style):
    row = style.transform(["sí?\nno???"])[0]
    found = dict(zip(style.get_feature_names_out(), row, strict=True))
    assert len(found) == 4 * 37
    assert [found[f"{name} questions"] for name in ("mean", "std", "min", "max")] == [2, 1, 1, 3]


def test_writing_style():
    first, empty = WritingStyle().fit_transform(["ya ya vete ahora", ""])
    np.testing.assert_allclose(first[:3], [np.log(4), 13 / 4, 3 / 4])
    assert not empty.any()
