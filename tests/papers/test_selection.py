import numpy as np
import pytest
from sklearn.dummy import DummyClassifier
from sklearn.naive_bayes import GaussianNB

from tamiz.papers.selection import (
    AucFilter,
    BackwardSearch,
    CorrelationFilter,
    MostAccurate,
    Neighbours,
)


@pytest.fixture
def data():
    """Noise, but for columns 1 and 4, which tell the class together."""
    X = np.random.default_rng(0).normal(size=(120, 6))
    return X, X[:, 1] - X[:, 4] > 0


def test_constant_and_correlated_columns_go(data):
    a, b = data[0].T[:2]
    X = np.column_stack([np.ones(120), a, -2 * a, a + 0.2 * b, a + 0.5 * b])
    assert CorrelationFilter().fit(X).columns_ == [1, 4]


def test_the_auc_filter_keeps_columns_that_point_either_way(data):
    assert set(AucFilter(1 / 3).fit(*data).columns_) == {1, 4}


@pytest.mark.parametrize("step", [0, 0.5])
def test_backward_selection_ends_with_the_telling_columns(data, step):
    search = BackwardSearch(GaussianNB(), {}, fewest=2, limits=(2,), step=step).fit(*data)
    assert search.columns_ == [1, 4]
    assert search.score(*data) > 0.9


def test_the_grid_search_beats_bad_defaults(data):
    search = BackwardSearch(Neighbours(k=500), {"k": [500, 5]}).fit(*data)
    assert search.settings_ == {"k": 5}


def test_the_most_accurate_classifier_wins(data):
    searches = [BackwardSearch(each, {}) for each in (DummyClassifier(), GaussianNB())]
    assert isinstance(MostAccurate(searches).fit(*data).best_.classifier_, GaussianNB)
