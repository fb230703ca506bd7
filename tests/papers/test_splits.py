import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from tamiz.papers.splits import folds, sample


@given(st.lists(st.sampled_from("abcd"), min_size=2, max_size=30), st.integers(2, 10))
def test_folds_test_each_row_once_and_train_on_every_class(y, count):
    splits = folds(y, count, seed=0)
    assert sorted(np.concatenate([test for _, test in splits])) == list(range(len(y)))
    for train, test in splits:
        assert len(test) > 0
        assert {y[row] for row in train} == set(y)
        assert all(y.count(y[row]) == 1 for row in set(train) & set(test))


def test_a_sample_keeps_every_class():
    y = np.array(["a"] * 20 + ["b"])
    assert y[sample(y, 0.25, seed=0)].tolist() == ["a"] * 5 + ["b"]
    assert len(sample(y, 3.0, seed=0)) == 21
