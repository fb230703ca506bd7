import numpy as np
import pytest
from sklearn.base import clone
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline

from tamiz import bundle
from tamiz.errors import InputError
from tamiz.estimators import HashedNgrams, Normaliser, PassageClassifier

INSULTS = ["idiota", "imbécil", "estúpido", "tarado", "cretino", "baboso"]
KIND = ["genio", "amor", "campeón", "sol", "ángel", "maestro"]
TEXTS = [frame.format(word) for word in INSULTS + KIND for frame in ("eres un {}", "qué {}", "{}")]
LABELS = [1] * 18 + [0] * 18


def fitted(**params):
    return make_pipeline(Normaliser(), PassageClassifier(**params)).fit(TEXTS, LABELS)


def test_an_unseen_insult_acts_like_a_seen_one():
    assert fitted().predict(["eres un mentecato", "eres un artista"]).tolist() == [1, 0]


def test_fitting_is_seeded():
    first, again, other = (fitted(random_state=n).predict_proba(TEXTS) for n in (1, 1, 2))
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


def test_rare_features_are_not_stored():
    assert not fitted(min_texts=len(TEXTS) + 1)[-1].predictor_.checks.any()


def test_one_class_is_refused():
    with pytest.raises(InputError, match="two classes"):
        make_pipeline(Normaliser(), PassageClassifier()).fit(TEXTS, [1] * len(TEXTS))


def test_a_shipped_model_is_a_real_pipeline(scorer):
    pipeline = bundle.load(bundle.SHIPPED / "aggressive-es").pipeline
    served = scorer.score_tweets(TEXTS, "es").scores["aggressive"]
    assert np.array_equal(pipeline.predict_proba(TEXTS)[:, 1].round(4), served)
    assert cross_val_score(clone(pipeline), TEXTS, LABELS, cv=3).mean() > 0.9


def test_every_shipped_pipeline_takes_raw_text(scorer):
    for model in scorer.models:
        samples = [TEXTS, TEXTS[:12]] if model.manifest.unit == "author" else TEXTS[:2]
        probabilities = model.pipeline.predict_proba(samples)
        assert probabilities.shape == (2, len(model.manifest.labels))
        assert probabilities.sum(axis=1) == pytest.approx(1, abs=1e-3)
        assert len(clone(model.pipeline).steps) == len(model.pipeline.steps)


def test_the_normaliser_feeds_other_vectorisers():
    pipeline = make_pipeline(Normaliser(), CountVectorizer()).fit(["1D10T4 añooo"])
    assert pipeline[-1].get_feature_names_out().tolist() == ["año", "idiota"]


def test_hashed_ngrams_ignore_disguises():
    counts = make_pipeline(Normaliser(), HashedNgrams(12)).fit_transform(["idiota", "1D10T4", ""])
    assert counts.shape == (3, 4096)
    assert (counts[0] != counts[1]).nnz == 0 < counts[0].nnz
    assert counts[2].nnz == 0
