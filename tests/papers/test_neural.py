import pickle

import numpy as np
import pytest

from tamiz.errors import MissingExtraError
from tamiz.papers import extras
from tamiz.papers.lexicons import HasVulgarity
from tamiz.papers.neural import NeuralClassifier

pytestmark = pytest.mark.usefixtures("neural")


@pytest.mark.parametrize("encoder", ["cnn", "lstm", "attention"])
def test_an_encoder_reads_word_order_and_ignores_padding(encoder):
    X, y = ["gato ve perro", "perro ve gato"] * 10, [0, 1] * 10
    model = NeuralClassifier(encoder, "es", learning_rate=0.02, epochs=4).fit(X, y)
    assert model.score(X, y) == 1
    beside_a_long_text = model.predict_proba([X[0], "perro ve " * 40])[0]
    np.testing.assert_allclose(beside_a_long_text, model.predict_proba(X[:1])[0], atol=1e-12)


@pytest.mark.usefixtures("pos")
@pytest.mark.parametrize("embeddings", ["static", "non-static"])
def test_pretrained_vectors_carry_over_to_unseen_words(embeddings):
    X, y = ["perro", "caballo", "conejo", "lunes", "martes", "jueves"] * 3, [0, 0, 0, 1, 1, 1] * 3
    model = NeuralClassifier("cnn", "es", embeddings, epochs=5).fit(X, y)
    assert model.predict(["gato", "viernes"]).tolist() == [0, 1]
    assert model.weights_["embedding.weight"].any() == (embeddings == "non-static")


def test_side_features_reach_the_output():
    X, y = ["mierda", "mesa"] * 12, [1, 0] * 12
    model = NeuralClassifier(
        "lstm", "es", vocabulary=0, features=HasVulgarity("es"), learning_rate=0.05, epochs=5
    )
    assert model.fit(X, y).predict(["carajo", "silla"]).tolist() == [1, 0]


def test_fitting_again_replaces_the_network():
    model = NeuralClassifier("cnn", "es", epochs=3)
    for y in ([0, 1], [1, 0]):
        assert model.fit(["sol", "mar"] * 10, y * 10).predict(["sol", "mar"]).tolist() == y


def test_a_saved_network_names_the_extra_where_torch_is_missing(monkeypatch):
    saved = pickle.dumps(NeuralClassifier("cnn", "es", epochs=1).fit(["a", "b"], [0, 1]))
    monkeypatch.setattr(extras, "find_spec", lambda module: None)
    with pytest.raises(MissingExtraError, match=r'pip install "\.\[neural\]"'):
        pickle.loads(saved).predict(["a"])
