import numpy as np
import pytest
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.tree import DecisionTreeClassifier

from tamiz.papers.ensembles import AlphaBlend, Stack


def on_column(column, classifier):
    return make_pipeline(make_column_transformer(("passthrough", [column])), classifier)


@pytest.fixture
def X():
    return np.random.default_rng(0).normal(size=(400, 3))


def test_a_stack_beats_its_members_and_distrusts_one_that_memorises(X):
    y = X[:, 0] + X[:, 1] > 0
    members = [
        ("first", on_column(0, LogisticRegression())),
        ("second", on_column(1, LogisticRegression())),
        ("noise", on_column(2, DecisionTreeClassifier(random_state=0))),
    ]
    stack = Stack(members).fit(X[:200], y[:200])
    assert max(each.fit(X[:200], y[:200]).score(X[200:], y[200:]) for _, each in members) < 0.82
    assert stack.score(X[200:], y[200:]) > 0.92


def test_alpha_favours_the_member_that_generalises(X):
    y = X[:, 0] > 0
    good, memoriser = on_column(0, LogisticRegression()), on_column(2, DecisionTreeClassifier())
    blend = AlphaBlend(good, memoriser).fit(X, y)
    assert blend.alpha_ >= 0.85
    assert AlphaBlend(memoriser, good).fit(X, y).alpha_ == pytest.approx(1 - blend.alpha_)


def test_equal_members_get_equal_weights(X):
    member = on_column(0, LogisticRegression())
    blend = AlphaBlend(member, member).fit(X, X[:, 0] > 0)
    assert blend.alpha_ == 0.5
    np.testing.assert_allclose(blend.predict_proba(X), member.fit(X, X[:, 0] > 0).predict_proba(X))
