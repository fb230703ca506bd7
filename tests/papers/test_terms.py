import numpy as np
import pytest
from scipy import sparse

from tamiz.papers.terms import ChiSquared, PersonalPurity, SecondOrderAttributes


def test_chi_squared_keeps_the_telling_columns():
    X = sparse.csr_matrix([[1, 3, 0], [1, 3, 0], [1, 0, 0], [1, 0, 0]])
    assert ChiSquared(1).fit(X, list("aabb")).columns_.tolist() == [1]
    assert ChiSquared(9).fit_transform(X, list("aabb")).shape == (4, 3)


def test_second_order_attributes_lean_to_the_class_that_uses_the_terms():
    model = SecondOrderAttributes().fit(sparse.csr_matrix([[1, 1, 0], [0, 1, 1]]), ["a", "b"])
    texts = sparse.csr_matrix([[2, 0, 0], [0, 1, 0], [0, 1, 1], [0, 0, 0]])
    np.testing.assert_allclose(model.transform(texts), [[1, 0], [0.5, 0.5], [0.25, 0.75], [0, 0]])


def test_a_training_rows_own_terms_do_not_give_its_label_away():
    X, y = sparse.identity(20, format="csr"), ["a", "b"] * 10
    assert not SecondOrderAttributes().fit_transform(X, y).any()


def test_personal_purity_prefers_personal_terms_of_one_class():
    texts = ["yo pinto hoy. arte hoy"] * 2 + ["yo corro hoy. gol hoy"] * 2
    model = PersonalPurity("es", terms=2).fit(texts, list("aabb"))
    terms = model.counter_.counter_.get_feature_names_out()
    scores = dict(zip(terms, model.scores_, strict=True))
    # In each of two texts, PEI is 1 and NEI is 0; the Gini coefficient is 1.
    assert scores["pinto"] == pytest.approx(np.log2(2 + 2))
    assert scores["arte"] == pytest.approx(np.log2(2 + 0.5))
    assert scores["hoy"] == pytest.approx(np.log2(2 + 1) * 0.5)
    assert terms[model.columns_].tolist() == ["corro", "pinto"]


def test_a_term_weighs_more_in_a_personal_phrase():
    model = PersonalPurity("es").fit(["sol luna", "sol luna"], ["a", "b"])
    weights = model.transform(["mi sol\nluna luna luna", ""]).toarray()
    np.testing.assert_allclose(weights, [[np.sqrt(3 / 4), 1], [0, 0]])
