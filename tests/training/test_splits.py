import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from tamiz.training import splits
from tamiz.training.examples import labelled_examples
from tamiz.training.tables import read_table

EXAMPLE = st.tuples(st.integers(0, 2), st.integers(0, 12), st.integers(0, 30))


@given(st.lists(EXAMPLE, min_size=1, max_size=60), st.integers(2, 6))
def test_no_group_and_no_wording_is_on_both_sides(examples, count):
    truth, groups, wording = np.array(examples).T
    tested = np.zeros(len(truth), int)
    for kept, test in splits.held_out(truth, groups, wording, count, seed=0):
        assert not set(groups[kept]) & set(groups[test])
        assert not set(wording[kept]) & set(wording[test])
        tested += test
    assert (tested == 1).all()


def test_a_rare_label_reaches_every_fold():
    truth = np.array([0] * 95 + [1] * 5)
    folds = splits.deal(truth, np.arange(100), 5, seed=3)
    assert sorted(folds[truth == 1]) == [0, 1, 2, 3, 4]
    assert np.bincount(folds).tolist() == [20] * 5


def test_copies_of_a_tweet_have_one_wording(write):
    texts = ["Qué día", "que DIA @ana https://t.co/x", "RT @luis: ¡Qué día!", "Qué noche"]
    table = read_table([str(write([{"text": text, "y": 1} for text in texts]))], ["y"])
    assert splits.wordings(labelled_examples(table, "y", "tweet")).tolist() == [0, 0, 0, 1]


def test_copies_of_a_timeline_have_one_wording(write):
    timelines = [["uno", "dos"], ["Dos", "uno"], ["uno", "tres"]]
    records = [{"author": i, "tweets": tweets, "y": 1} for i, tweets in enumerate(timelines)]
    table = read_table([str(write(records))], ["y"])
    assert splits.wordings(labelled_examples(table, "y", "author")).tolist() == [0, 0, 1]
