import pytest

from tamiz.errors import InputError
from tamiz.formats import read_rows


def labelled(*paths, **options):
    return [(row.text, row.field("label")) for row in read_rows(paths, **options)]


def test_pan_labels_come_from_the_truth_file_or_else_the_root(tmp_path):
    for name in ("a", "b"):
        content = f'<author class="0"><documents><document>{name}</document></documents></author>'
        (tmp_path / f"{name}.xml").write_text(content)
    assert labelled(tmp_path) == [("a", "0"), ("b", "0")]
    (tmp_path / "truth.txt").write_text("b:::1:::mexico\r\n")
    assert labelled(tmp_path) == [("a", "0"), ("b", "1")]
    assert next(read_rows([tmp_path / "b.xml"])).field("label2") == "mexico"


@pytest.mark.parametrize(
    ("texts", "labels"),
    [
        ("train.txt", "train_labels.txt"),
        ("train.txt", "train.labels"),
        ("TweetsTrain.txt", "LabelsTrain.txt"),
        ("text.txt", "labels.txt"),
    ],
)
def test_a_label_file_beside_the_texts_is_found(tmp_path, texts, labels):
    (tmp_path / texts).write_text("uno\ndos\n")
    (tmp_path / labels).write_text("0\n1\n\n")
    (tmp_path / "test_labels.txt").write_text("1\n1\n")
    expected = [("uno", "0"), ("dos", "1")]
    assert labelled(tmp_path / texts) == labelled(tmp_path) == expected
    assert labelled(tmp_path / texts, tmp_path / labels) == expected


def test_an_empty_tweet_does_not_shift_the_labels(tmp_path):
    (tmp_path / "a.txt").write_text("uno\n\ntres\n\n")
    (tmp_path / "b.txt").write_text("0\n0\n1\n")
    assert labelled(tmp_path / "a.txt", labels=tmp_path / "b.txt") == [("uno", "0"), ("tres", "1")]


def test_labels_must_match_the_tweets_in_number(tmp_path):
    (tmp_path / "a.txt").write_text("uno\ndos\n")
    (tmp_path / "a_labels.txt").write_text("0\n0\n1\n")
    with pytest.raises(InputError, match="3 labels, but there are 2 tweets"):
        labelled(tmp_path / "a.txt")
