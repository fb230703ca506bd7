import shutil
from dataclasses import replace

import pytest
from sklearn.pipeline import make_pipeline

from tamiz import bundle
from tamiz.errors import InputError, ModelError, SettingsError
from tamiz.estimators import Normaliser, PassageClassifier
from tamiz.scoring import Scorer
from tamiz.settings import MODES, Settings

TEXTS = ["me gusta el pan dulce", "quiero pan con café", "vamos al cine hoy", "hoy hay cine"] * 10


def trained(name, labels=(1, 1, 0, 0), language="es"):
    pipeline = make_pipeline(Normaliser(), PassageClassifier()).fit(TEXTS, list(labels) * 10)
    names = [str(label) for label in pipeline.classes_]
    threshold = 0.5 if len(names) == 2 else None
    manifest = bundle.Manifest(name, language, "tweet", "default", names, threshold)
    return bundle.Model.from_pipeline(pipeline, manifest)


def test_a_new_name_adds_an_attribute(tmp_path, monkeypatch):
    bundle.save(trained("bread"), tmp_path / "bread")
    monkeypatch.setenv("TAMIZ_MODELS", str(tmp_path))
    spanish, english = Scorer.load().score_tweets(["quiero pan", "I would like some bread"])
    assert spanish["bread"]["flagged"] is True
    assert english["bread"]["reason"] == "unsupported_language"


def test_an_attribute_of_several_labels(scorer):
    model = trained("topic", ("sweet", "coffee", "film", "film"), "any")
    results = Scorer([*scorer.models, model]).score_tweets(["vamos al cine"], explain=True)
    assert results[0]["topic"]["label"] == results.labels["topic"][0] == "film"
    assert sum(results[0]["topic"]["scores"].values()) == pytest.approx(1, abs=1e-3)
    assert results[0]["topic"]["spans"]


def test_the_same_name_and_language_replaces(scorer):
    own = Scorer([*scorer.models, trained("aggressive")])
    texts = ["quiero pan", "You are an idiot"]
    assert own.score_tweets(texts).flagged["aggressive"].all()
    assert own.score_tweets(texts)[1] == scorer.score_tweets(texts)[1]
    assert own.tweet_versions["aggressive"].endswith(f"+en:{scorer.tweet_versions['aggressive']}")
    # The hate spreader goes on reading the scores that it learned from.
    profiles = [each.profile_author(TEXTS) for each in (own, scorer)]
    assert profiles[0]["hate_spreader"] == profiles[1]["hate_spreader"]
    assert profiles[0]["aggressiveness"]["count"] == 20


def test_a_model_of_another_kind_cannot_replace(scorer):
    with pytest.raises(ModelError, match="another name"):
        Scorer([*scorer.models, trained("occupation")])


def test_two_models_of_one_name_in_a_folder(tmp_path):
    for folder in "ab":
        bundle.save(trained("bread"), tmp_path / folder)
    with pytest.raises(ModelError, match="more than one model for bread-es"):
        Scorer.load(Settings(models=(tmp_path,)))


def test_a_missing_shipped_model_stops_the_start(tmp_path, monkeypatch):
    shutil.copytree(bundle.SHIPPED, tmp_path / "models", ignore=shutil.ignore_patterns("vulgar-en"))
    monkeypatch.setattr("tamiz.models.bundle.SHIPPED", tmp_path / "models")
    with pytest.raises(ModelError, match=r"missing .* vulgar-en"):
        Scorer.load()


def test_thresholds(scorer):
    strict = Scorer(scorer.models, Settings.from_env({"TAMIZ_THRESHOLDS": " Aggressive = 0 ,"}))
    for mode in MODES:
        usual, moved = (each.in_mode(mode) for each in (scorer, strict))
        flags = [
            each.score_tweets(TEXTS[:1])[0]["aggressive"]["flagged"] for each in (usual, moved)
        ]
        assert flags == [False, True]
        assert {m["threshold"] for m in moved.describe() if m["name"] == "aggressive"} == {0}


def test_traits(scorer):
    limited = Scorer(scorer.models, Settings.from_env({"TAMIZ_TRAITS": "aggressiveness"}))
    assert "location" not in limited.profile_author(TEXTS)
    assert "region" not in limited.author_versions
    with pytest.raises(InputError, match="on offer are: aggressiveness"):
        limited.profile_author(TEXTS, traits=["location"])


@pytest.mark.parametrize(
    "env",
    [
        {"TAMIZ_THRESHOLDS": "aggressive"},
        {"TAMIZ_THRESHOLDS": "aggressive=1.01"},
        {"TAMIZ_THRESHOLDS": "aggressive=nan"},
        {"TAMIZ_THRESHOLDS": "agresive=0.5"},
        {"TAMIZ_TRAITS": "age"},
    ],
)
def test_a_bad_setting_is_named(scorer, env):
    with pytest.raises(SettingsError, match=next(iter(env))):
        Scorer(scorer.models, Settings.from_env(env))


@pytest.mark.parametrize("name", ["id", "models", "language", "Año", "../x"])
def test_a_name_must_fit_the_results(scorer, name):
    with pytest.raises(ModelError, match="can't name a model"):
        replace(scorer.models[-1].manifest, name=name)
