import os
import pickle
import random
import subprocess
import sys

import numpy as np
import pytest
from sklearn.base import clone

from tamiz.errors import InputError, MissingExtraError
from tamiz.papers import extras
from tamiz.training.recipes import NAMES, build

# Model-written. Each class has its own words, marks and emoji, so every recipe can tell them apart.
WORDS = {
    "rude": ["IDIOTA!!!", "BASURA!!", "ESTÚPIDO!!! 😡", "INÚTIL!!"],
    "kind": ["gracias 😍", "abrazo 🥰", "bonito 😍", "feliz 😘"],
    "asks": ["¿precio 25?", "¿horario 10?", "¿dirección 3?", "¿teléfono 55?"],
}
FILLER = ["hoy", "yo", "la", "casa", "vecino", "de", "mañana", "calle"]
TRAITS = {"country", "region", "occupation", "hate-spreader"}
PAPERS = [name for name in NAMES if name not in {"default", "ensemble", *TRAITS}]
# A variant shares nearly all of its code with its recipe, so one test of it will do.
VARIANTS = [name for name in PAPERS if name.endswith(("-plain", "static")) or "stylistic-" in name]
SYSTEMS = [name for name in PAPERS if name not in VARIANTS]
ODD = ["", " \n ", "https://t.co/x", "\ud83d", "😡", "漢字", "\x00", "!" * 300]


def corpus(labels, rows, unit="tweet", seed=0):
    draw = random.Random(seed)

    def tweet(label):
        return " ".join(draw.sample(FILLER, 2) + draw.sample(WORDS[label], 2))

    y = [label for label in labels for _ in range(rows)]
    return [tweet(each) if unit == "tweet" else [tweet(each) for _ in range(3)] for each in y], y


def recipe(name, unit="tweet", language="es", seed=0):
    """Build a recipe, with its searches cut short."""
    try:
        pipeline = build(name, unit=unit, language=language, seed=seed)
    except MissingExtraError as error:
        pytest.skip(str(error))
    shorten(pipeline)
    return pipeline


def shorten(part):
    if isinstance(part, list | tuple):
        for each in part:
            shorten(each)
    elif hasattr(part, "get_params"):
        settings = part.get_params(deep=False)
        short = {"random_trials": 1, "climbing_trials": 1, "grid": {}, "fewest": 40, "epochs": 8}
        part.set_params(**{name: short[name] for name in short.keys() & settings.keys()})
        shorten(list(settings.values()))


@pytest.mark.parametrize(
    ("name", "unit"),
    [(name, "tweet") for name in (*PAPERS, "default", "ensemble")]
    + [(name, "author") for name in (*SYSTEMS, "default", "ensemble")],
)
def test_a_recipe_learns_and_survives_saving(name, unit):
    labels = ["kind", "rude"] if unit == "tweet" else ["asks", "kind", "rude"]
    model = clone(recipe(name, unit)).fit(*corpus(labels, 12, unit))
    X, y = corpus(labels, 5, unit, seed=1)
    assert list(model.classes_) == labels
    assert np.mean(model.predict(X) == y) >= 0.8

    X += ODD if unit == "tweet" else [ODD, [""], []]
    scores = model.predict_proba(X)
    np.testing.assert_allclose(scores.sum(axis=1), 1, atol=1e-3)
    chosen = np.searchsorted(labels, model.predict(X))
    np.testing.assert_array_equal(scores[np.arange(len(X)), chosen], scores.max(axis=1))
    # A text's score doesn't depend on its batch.
    alone = [model.predict_proba([each])[0] for each in (X[0], X[-3])]
    np.testing.assert_allclose(alone, scores[[0, -3]], atol=1e-9)

    saved = pickle.dumps(model)
    np.testing.assert_array_equal(pickle.loads(saved).predict_proba(X), scores)
    for module in (b"tamiz.training", b"torch.", b"spacy.", b"thinc."):
        assert module not in saved


@pytest.mark.parametrize("name", SYSTEMS)
def test_a_recipe_takes_three_rows_with_nothing_in_common(name):
    model = recipe(name).fit(["a", "", "bc"], [0, 0, 1])
    assert np.isfinite(model.predict_proba(["otra cosa"])).all()
    assert list(model.classes_) == [0, 1]


@pytest.mark.parametrize("name", ["nochebuena", "microtc", "aragon-lopez", "simsom", "pan21-es"])
def test_a_seed_repeats_a_model(name):
    X, y = corpus(["kind", "rude"], 8)
    first, second = (recipe(name, seed=3).fit(X[3:], y[3:]).predict_proba(X) for _ in range(2))
    np.testing.assert_array_equal(first, second)


@pytest.mark.parametrize("language", ["en", "any"])
@pytest.mark.parametrize("name", ["bow", "cic-gil", "seal-upv", "microtc", "mxaa", "cgp"])
def test_other_languages_have_their_word_lists(name, language):
    X, y = corpus(["kind", "rude"], 12)
    assert recipe(name, language=language).fit(X, y).score(X, y) >= 0.8


@pytest.mark.parametrize(
    ("name", "labels"),
    [
        ("country", ["AR", "MX"]),
        ("region", ["center", "west"]),
        ("occupation", ["arts", "health"]),
        ("hate-spreader", ["0", "1"]),
    ],
)
def test_a_traits_own_recipe_takes_authors_only(name, labels):
    X, _ = corpus(["kind", "rude"], 12, "author")
    if name == "hate-spreader":
        hateful = ["Los inmigrantes son una plaga", "Los gays me dan asco"]
        X = [*X[:12], *([*tweets, *hateful] for tweets in X[12:])]
    model = recipe(name, "author").fit(X, np.repeat(labels, 12))
    second = model.predict_proba(X)[:, list(model.classes_).index(labels[1])]
    assert second[12:].mean() > second[:12].mean()
    with pytest.raises(InputError, match="learns from authors"):
        build(name, unit="tweet", language="es", seed=0)


def test_an_ensemble_takes_a_trait_s_recipe_with_some_of_its_labels():
    X, _ = corpus(["kind", "rude"], 12, "author")
    y = np.repeat(["west", "center"], 12)
    assert recipe("ensemble:region,bow", "author").fit(X, y).score(X, y) == 1


def test_an_ensemble_stacks_the_recipes_that_it_names():
    model = recipe(" Ensemble: bow, trigrams ,bow")
    assert [name for name, _ in model["stack"].members] == ["bow", "trigrams"]


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("trigram", "Did you mean trigrams"),
        ("ensemble:bow", "two or more"),
        ("ensemble:", "two or more"),
        ("ensemble:bow,nothing", "no recipe 'nothing'"),
        ("bow:trigrams", "no recipe"),
        ("adaptd", "Did you mean adapted"),
        ("ensemble:adapted,bow", "can't be in an ensemble"),
    ],
)
def test_a_bad_name_is_explained(name, message):
    with pytest.raises(InputError, match=message):
        build(name, unit="tweet", language="es", seed=0)


def test_an_unknown_language_is_refused():
    with pytest.raises(InputError, match="es, en or any"):
        build("bow", unit="tweet", language="fr", seed=0)


@pytest.mark.parametrize(
    ("name", "missing", "message"),
    [
        ("lstm", "torch", r"lstm recipe needs the 'neural' extra.* pip install .*\[neural\]"),
        ("ensemble:bow,nochebuena", "spacy", r'nochebuena recipe .* pip install "\.\[pos\]"'),
        ("nochebuena", "imblearn", r'nochebuena recipe .* pip install "\.\[pos\]"'),
        ("stylistic", "es_core_news_md", "'pos' extra .* spacy download es_core_news_md"),
    ],
)
def test_a_missing_extra_is_named_before_any_work(monkeypatch, name, missing, message):
    monkeypatch.setattr(extras, "find_spec", lambda module: None if module == missing else module)
    with pytest.raises(MissingExtraError, match=message):
        build(name, unit="author", language="es", seed=0)


def test_the_registry_imports_no_extra():
    code = "import sys, tamiz.training.recipes; assert not {'torch', 'spacy'} & {*sys.modules}"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_a_pickled_model_has_one_version_in_every_process():
    code = (
        "import joblib; from tamiz.training.recipes import build;"
        "model = build('bow', unit='tweet', language='es', seed=0);"
        "print(joblib.hash(model.fit(['sol', 'mar'], [0, 1])))"
    )
    first, second = (
        subprocess.check_output(
            [sys.executable, "-c", code], env=os.environ | {"PYTHONHASHSEED": s}
        )
        for s in "12"
    )
    assert first == second
