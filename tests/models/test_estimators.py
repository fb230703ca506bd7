"""scikit-learn's common checks. Those that make their own numeric data are redone here on text."""

import doctest
import pickle
from pathlib import Path

import numpy as np
import pytest
from sklearn.base import clone, is_classifier
from sklearn.exceptions import NotFittedError
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.utils import estimator_checks, get_tags

from tamiz import Scorer, bundle, estimators
from tamiz.errors import ModelError
from tamiz.estimators import HashedNgrams, Normaliser, PassageClassifier, TweetScores
from tamiz.models.tweet.encoder import ENCODER

NAMES = [name for name in estimators.__all__ if name != "AuthorClassifier"]
CLASSIFIERS = [name for name in NAMES if name.endswith("Classifier")]
COMMON = """
do_not_raise_errors_in_init_or_set_params estimator_cloneable estimator_repr
estimator_tags_renamed get_params_invariance mixin_order no_attributes_set_in_init
parameters_default_constructible set_params valid_tag_types
"""
RUDE = ["eres un idiota", "pinche imbécil", "qué estúpido eres", "cállate, idiota", "vete, basura"]
KIND = ["eres un genio", "qué bonito día", "gracias por todo", "vamos al cine", "buen trabajo"]
HATEFUL = ["los inmigrantes son una plaga", "los gays me dan asco", "malditos maricones"]
TEXTS, FLAGS = (RUDE + KIND) * 3, ([1] * 5 + [0] * 5) * 3
AUTHORS = [[*pool[: 3 + n % 3], KIND[n % 5]] * 4 for n in range(10) for pool in (RUDE, KIND)]
AUTHOR_LABELS = {
    "TimelineClassifier": ["rude", "kind"],
    "SpreaderClassifier": [1, 0],
    "CountryClassifier": ["MX", "AR"],
    "RegionClassifier": ["west", "center"],
    "OccupationClassifier": ["arts", "health"],
}
TWO_STAGES = ("TwoStageClassifier", "AdaptedClassifier")
SCORES_READ = dict.fromkeys(TWO_STAGES, estimators.EncoderScores)
SCORES_READ["SpreaderClassifier"] = TweetScores


def require_inputs(name):
    reads_encoder = name in ("EncoderScores", *TWO_STAGES)
    if reads_encoder and not (bundle.SHIPPED / ENCODER).is_dir():
        pytest.skip("the shipped models were built without an encoder")


def problem(name):
    """Return a classifier, the samples as its earlier steps give them, and their labels."""
    require_inputs(name)
    before = [Normaliser(), *([SCORES_READ[name]()] if name in SCORES_READ else [])]
    if name == "SpreaderClassifier":
        X, y = [HATEFUL * 4, KIND * 4] * 10, AUTHOR_LABELS[name] * 10
    elif name in AUTHOR_LABELS:
        X, y = AUTHORS, AUTHOR_LABELS[name] * 10
    elif name in TWO_STAGES:
        X, y = TEXTS, FLAGS
    else:
        X, y = TEXTS, [["es", "en"][flag] for flag in FLAGS]
    return getattr(estimators, name)(), make_pipeline(*before).fit(X).transform, X, y


@pytest.mark.parametrize("check", COMMON.split())
@pytest.mark.parametrize("name", NAMES)
def test_common_checks(name, check):
    estimator = getattr(estimators, name)()
    getattr(estimator_checks, f"check_{check}")(name, estimator)
    assert get_tags(estimator).input_tags.string
    assert is_classifier(estimator) == (name in CLASSIFIERS)


@pytest.mark.parametrize("name", CLASSIFIERS)
def test_common_checks_of_fitting(name):
    classifier, read, X, y = problem(name)
    with pytest.raises(NotFittedError):
        classifier.predict(read(X))
    for wrong in (y[1:], np.linspace(0, 1, len(y)), [y]):
        with pytest.raises(ValueError, match="label"):
            clone(classifier).fit(read(X), wrong)

    before = dict(vars(classifier))
    assert classifier.fit(read(X), y) is classifier
    assert {key: value for key, value in vars(classifier).items() if key[-1] != "_"} == before
    scores = classifier.predict_proba(read(X))
    assert scores.sum(axis=1) == pytest.approx(1)
    assert classifier.predict(read(X)).tolist() == y
    assert np.array_equal(classifier.predict_proba(read(X[:2:-1])), scores[:2:-1])
    assert np.array_equal(pickle.loads(pickle.dumps(classifier)).predict_proba(read(X)), scores)
    assert np.array_equal(
        classifier.fit(read(np.array(X, object)), y).predict_proba(read(X)), scores
    )


@pytest.mark.parametrize("name", NAMES)
def test_each_parameter_is_documented_and_the_example_runs(name):
    kind = getattr(estimators, name)
    docs = "".join(base.__doc__ or "" for base in kind.__mro__[:2])
    assert [
        each for each in kind().get_params() if f"\n{each} : " not in docs.replace("    ", "")
    ] == []
    require_inputs(name)
    [example] = doctest.DocTestFinder(recurse=False).find(
        kind, globs={**vars(estimators), "make_pipeline": make_pipeline}
    )
    failed, attempted = doctest.DocTestRunner().run(example)
    assert failed == 0 < attempted


@pytest.mark.parametrize("name", ["HashedNgrams", *CLASSIFIERS])
def test_no_parameter_is_only_stored(name):
    read = set()

    class Watched(getattr(estimators, name)):
        def __getattribute__(self, attribute):
            read.add(attribute)
            return super().__getattribute__(attribute)

    _, transform, X, y = problem(name)
    Watched().fit(transform(X), y)
    assert read >= set(getattr(estimators, name)().get_params())


@pytest.mark.parametrize(
    "change",
    [
        {"rate": 0.1},
        {"epochs": 1},
        {"epochs": 50},
        {"dropout": 0},
        {"min_texts": 4},
        {"length_penalty": 2},
    ],
    ids=str,
)
def test_each_parameter_of_the_tweet_model_counts(change):
    texts = [*TEXTS, (". " + "vamos al cine. " * 20).join(RUDE)]
    usual, changed = (
        make_pipeline(Normaliser(), PassageClassifier(**params))
        .fit(TEXTS, FLAGS)
        .predict_proba(texts)
        for params in ({}, change)
    )
    assert np.abs(usual - changed).max() > 0.001


@pytest.mark.parametrize(
    ("good", "bad"), [({"epochs": 1}, {"epochs": 0}), ({"dropout": 1}, {"dropout": 1.1})]
)
def test_a_parameter_out_of_range_is_refused(good, bad):
    make_pipeline(Normaliser(), PassageClassifier(**good)).fit(TEXTS, FLAGS)
    with pytest.raises(ValueError, match=next(iter(bad))):
        make_pipeline(Normaliser(), PassageClassifier(**bad)).fit(TEXTS, FLAGS)


@pytest.fixture
def model():
    return bundle.load(Path(__file__).parents[1] / "fixtures/format1/queja-es")


@pytest.mark.parametrize(
    "swap",
    [
        {"classify": LogisticRegression(), "features__bits": 12},
        {"classify": LogisticRegression(), "features": TfidfVectorizer()},
        {"normalise": FunctionTransformer(list)},
        {"normalise": "passthrough"},
        {},
    ],
    ids=["classifier", "features", "normaliser", "no normaliser", "nothing"],
)
def test_saving_a_refitted_pipeline_saves_its_new_weights(model, swap, scorer, tmp_path):
    opposite = [1 - flag for flag in FLAGS]
    expected = model.pipeline.set_params(**swap).fit(TEXTS, opposite).predict_proba(TEXTS)
    assert expected.argmax(axis=1).tolist() == opposite
    bundle.save(model, tmp_path)
    saved = bundle.load(tmp_path)
    assert saved.manifest.version != model.manifest.version
    assert (saved.manifest.calibration, saved.manifest.figures) == (None, {})
    served = Scorer([*scorer.models, saved]).score_tweets(TEXTS, "es").scores["queja"]
    assert np.array_equal(served, expected[:, 1].round(4))

    saved.pipeline.fit(TEXTS, FLAGS)
    bundle.save(saved, tmp_path)
    again = bundle.load(tmp_path)
    assert again.manifest.version != saved.manifest.version
    assert again.pipeline.predict(TEXTS).tolist() == FLAGS


def test_using_a_pipeline_changes_nothing(model):
    model.pipeline.predict(TEXTS)
    assert model.refreshed() is model


def test_a_pipeline_with_an_unfitted_step_is_not_saved(model, tmp_path):
    model.pipeline.set_params(classify=LogisticRegression())
    with pytest.raises(ModelError, match="not fitted"):
        bundle.save(model, tmp_path)


def test_a_search_can_choose_between_our_classifier_and_a_stock_one():
    model = bundle.load(bundle.SHIPPED / "aggressive-es").in_mode("fast")
    grid = {"classify": [PassageClassifier(), LogisticRegression()], "features__bits": [12]}
    search = GridSearchCV(clone(model.pipeline), grid, cv=3).fit(TEXTS, FLAGS)
    assert search.cv_results_["mean_test_score"].tolist() == [1, 1]


def test_an_author_s_features_are_the_sum_of_the_tweets():
    features = make_pipeline(Normaliser(), HashedNgrams(12)).fit(AUTHORS)
    by_tweet = features.transform(RUDE).toarray().sum(axis=0)
    assert features.transform([RUDE, []]).toarray().tolist() == [by_tweet.tolist(), [0] * 4096]
