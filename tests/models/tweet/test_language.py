"""The language classifier, on a few model-written sentences."""

import numpy as np
import pytest
from sklearn.pipeline import make_pipeline

from tamiz import bundle
from tamiz.errors import InputError
from tamiz.estimators import LanguageClassifier, Normaliser
from tamiz.models.manifest import Manifest
from tamiz.models.model import Model
from tamiz.models.tweet.language import CODES, NO_HINT, LanguagePredictor

TEXTS = {
    "es": "hoy quiero comer contigo porque eres la mejor idiota",
    "en": "today you want some lunch with your best friend",
    "pt": "hoje quero comer contigo porque voce merece tudo idiota",
    "fr": "demain nous allons manger chez toi avec la famille",
}


def fit(texts=TEXTS, weights=None, **params):
    pipeline = make_pipeline(Normaliser(), LanguageClassifier(floor=1e-3, **params))
    return pipeline.fit([*texts.values()], [*texts], languageclassifier__sample_weight=weights)


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("", "es"),
        ("palabras desconocidas", "es"),
        ("your lunch", "en"),
        ("demain", "es"),
        ("demain demain demain", "es"),
        ("demain manger", "und"),
        ("hoje comer contigo porque merece", "und"),
        ("Сегодня хорошая погода", "und"),
        # Words of two third languages don't add up.
        ("demain hoje", "es"),
        # A segment is weighed against the text's own third language.
        ("demain nous allons manger chez toi comer contigo porque", "es"),
        ("hoje quero voce merece tudo comer contigo porque", "und"),
        ("Сегодня хорошая погода comer contigo", "es"),
        # One borrowed word makes no segment, unless it is hostile.
        ("demain nous allons manger. Lunch", "und"),
        ("demain nous allons idiota manger chez toi", "es"),
        ("hoje quero voce merece tudo. Idiota", "es"),
        # The segment chooses between Spanish and English.
        ("la demain nous allons manger chez toi. Your lunch", "en"),
    ],
)
def test_language(text, language):
    assert fit().predict([text]) == [language]


def test_a_language_with_less_weight_needs_more_evidence():
    rare = fit(weights=[1, 1, 1, 0.01])
    assert rare.predict(["demain manger", "demain nous manger"]).tolist() == ["es", "und"]


def test_short_words_weigh_little():
    assert fit(letter_cap=0.6).predict(["nous toi", "demain manger"]).tolist() == ["es", "und"]


def test_other_scripts_are_foreign_without_a_third_language():
    model = fit({code: TEXTS[code] for code in ("es", "en")})
    assert model.predict(["Сегодня", "demain manger", "lunch"]).tolist() == ["und", "es", "en"]


def test_a_language_without_words_is_refused():
    with pytest.raises(InputError, match="'it' have no words"):
        fit(TEXTS | {"it": "..."})


def test_a_saved_model_gives_the_same_probabilities(tmp_path):
    pipeline, texts = fit(), [*TEXTS.values(), " ".join(TEXTS.values()), ""]
    manifest = Manifest("language", "any", "language", "language", ["en", "es", "und"])
    bundle.save(Model.from_pipeline(pipeline, manifest), tmp_path)
    loaded = bundle.load(tmp_path).pipeline.predict_proba(texts)
    assert np.array_equal(loaded, pipeline.predict_proba(texts))
    assert np.allclose(loaded.sum(axis=1), 1)


def test_models_that_pool_third_languages_keep_their_rule():
    pipeline = fit()
    new = pipeline[-1].predictor_
    tokens = pipeline[0].transform(["demain manger", "demain hoje manger merece"])
    pooled = LanguagePredictor(new.keys, new.spanish, new.other)
    found, _ = pooled.identify(tokens, np.full(2, NO_HINT, np.int8))
    assert [CODES[i] for i in found] == ["es", "und"]
