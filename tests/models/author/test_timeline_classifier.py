"""The general author model, and the trait models that add it to their knowledge."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import Pipeline

from tamiz import bundle
from tamiz.errors import InputError
from tamiz.estimators import (
    CountryClassifier,
    Normaliser,
    OccupationClassifier,
    RegionClassifier,
    TimelineClassifier,
)


def words(stem, count):
    return [f"{stem}{a}{b}" for a in "bcdfgjlmnp" for b in "aeiou"][:count]


def timeline(random, stem, tweets=12):
    """An author who mixes everyone's invented words with those of a group."""
    common, own = words("zo", 50), words(stem, 20)
    return [" ".join([*random.choice(common, 6), random.choice(own)]) for _ in range(tweets)]


def authors(stems, each=15, seed=0):
    random = np.random.default_rng(seed)
    labels = [label for label in stems for _ in range(each)]
    return [timeline(random, stems[label]) for label in labels], labels


def pipeline(classifier):
    return Pipeline([("normalise", Normaliser()), ("classify", classifier)])


def verdict(model, tweets):
    return model[-1].verdicts(model[0].transform([tweets]))[0]


STEMS = {"a": "ka", "b": "tri", "c": "plu"}
REGIONS = {"north": "ka", "west": "tri", "center": "plu"}


@pytest.fixture(scope="module")
def model():
    return pipeline(TimelineClassifier(give_up=0.02)).fit(*authors(STEMS))


@pytest.mark.parametrize("stems", [STEMS, {0: "ka", 1: "tri"}])
def test_it_learns_any_set_of_labels(stems):
    assert cross_val_score(pipeline(TimelineClassifier()), *authors(stems), cv=3).mean() > 0.95


def test_evidence_is_the_tweets_that_decided(model):
    found = verdict(model, [" ".join(words("zo", 20)), "hola", " ".join(words("tri", 12))])
    assert model.classes_[found.probabilities.argmax()] == "b"
    assert found.reason is None
    assert found.evidence[0]["index"] == 2
    assert 0.5 < found.evidence[0]["score"] <= 1


def test_it_abstains_on_an_author_of_no_known_group(model):
    assert verdict(model, timeline(np.random.default_rng(1), "gru")).reason == "weak_evidence"


@pytest.mark.parametrize("tweets", [[], [""], ["nada conocido"], ["kaba"]])
def test_it_abstains_on_next_to_nothing(model, tweets):
    found = verdict(model, tweets)
    assert found.reason == "too_few_tweets"
    assert found.probabilities.sum() == pytest.approx(1)


def test_scores_stay_near_the_base_rate_when_labels_are_noise():
    timelines, _ = authors({"a": "ka"}, each=120)
    noise = pipeline(TimelineClassifier()).fit(timelines, [i % 4 == 0 for i in range(120)])
    scores = noise.predict_proba(authors({"a": "ka"}, seed=1)[0])[:, 1]
    assert np.abs(scores - 0.25).max() < 0.2


@pytest.mark.parametrize(("users", "kept"), [(4, False), (5, True)])
def test_no_term_of_fewer_than_five_authors_is_kept(users, kept):
    timelines, labels = authors(STEMS)
    for tweets in timelines[:users]:
        tweets += ["secreto"] * 10
    fitted = pipeline(TimelineClassifier()).fit(timelines, labels)
    key = fitted[0].transform(["secreto"]).words["key"][0]
    assert (key in fitted[-1].predictor_.keys) == kept
    assert fitted[-1].predictor_.weights.dtype == np.int8


@pytest.mark.parametrize("classifier", [TimelineClassifier(), RegionClassifier()])
def test_chunks_and_repeats_change_nothing(classifier):
    fitted = pipeline(clone(classifier)).fit(*authors(REGIONS))
    tweets = [*timeline(np.random.default_rng(2), "ka"), "Qué frío hace en Durango"]
    predictor, whole = fitted[-1].predictor_, verdict(fitted, tweets)
    parts = fitted[0].transform([tweets[:5], tweets[5:], tweets])
    parts = [replace(p, indexes=p.indexes + n) for p, n in zip(parts, (0, 5, 13), strict=True)]
    joined = predictor.decide(np.concatenate([predictor.observe(p) for p in parts]), 26)
    assert joined.probabilities == pytest.approx(whole.probabilities)
    assert joined.evidence == whole.evidence


@pytest.mark.parametrize("classifier", [TimelineClassifier(), RegionClassifier()])
def test_a_saved_model_is_plain_arrays_and_scores_the_same(classifier, tmp_path):
    timelines, labels = authors(REGIONS)
    fitted = pipeline(clone(classifier)).fit(timelines, labels)
    manifest = bundle.Manifest("mine", "es", "author", "default", fitted.classes_.tolist())
    bundle.save(bundle.Model.from_pipeline(fitted, manifest), tmp_path)
    loaded = bundle.load(tmp_path)
    assert loaded.manifest.libraries == {}
    assert (loaded.pipeline.predict_proba(timelines) == fitted.predict_proba(timelines)).all()


@pytest.mark.parametrize("classifier", [TimelineClassifier(), RegionClassifier()])
def test_rescaling_moves_the_log_odds(classifier):
    timelines, labels = authors(REGIONS)
    fitted = pipeline(clone(classifier)).fit(timelines, labels)
    before, shift = fitted.predict_proba(timelines[:1])[0], np.arange(len(fitted.classes_)) / 2
    fitted[-1].predictor_ = fitted[-1].predictor_.rescaled(0.5, shift)
    wanted = before**0.5 * np.exp(shift)
    assert fitted.predict_proba(timelines[:1])[0] == pytest.approx(wanted / wanted.sum())


@pytest.mark.parametrize(
    ("timelines", "labels", "message"),
    [
        (["un texto", "otro"], ["a", "b"], "timelines"),
        ([["hola"], ["adiós"]], ["a"], "one label for each"),
        ([["hola"], ["adiós"]], ["a", "a"], "two labels"),
        ([["hola"], ["hola"]], ["a", "b"], "Too few authors"),
    ],
)
def test_unusable_data_is_refused(timelines, labels, message):
    with pytest.raises(InputError, match=message):
        pipeline(TimelineClassifier()).fit(timelines, labels)


def test_a_label_with_one_author_can_be_learned_with_the_rest():
    timelines, labels = authors(STEMS)
    fitted = pipeline(TimelineClassifier()).fit([*timelines, ["hola"]], [*labels, "d"])
    assert fitted.score(timelines, labels) == 1


@pytest.mark.parametrize(
    ("classifier", "stems", "statement", "label"),
    [
        (RegionClassifier(), REGIONS, "Vivo en Chetumal", "southeast"),
        (OccupationClassifier(), {"arts": "ka", "student": "tri"}, "Soy enfermera", "health"),
        (CountryClassifier(), {"AR": "ka", "CL": "tri"}, "Vivo en Bogotá", "CO"),
    ],
)
def test_fit_improves_on_the_knowledge_and_keeps_it(classifier, stems, statement, label):
    unseen = authors(stems, seed=3)
    assert pipeline(clone(classifier)).fit([], []).score(*unseen) <= 0.5
    trained = pipeline(clone(classifier)).fit(*authors(stems))
    assert trained.score(*unseen) > 0.95
    assert verdict(trained, unseen[0][0]).reason is None
    assert trained.predict([[statement]]) == [label]


def test_data_that_teaches_nothing_does_not_turn_abstentions_into_guesses():
    timelines, _ = authors({"a": "ka"}, each=60)
    labels = ["west" if i % 5 == 0 else "center" for i in range(60)]
    trained = pipeline(RegionClassifier()).fit(timelines, labels)
    assert all(verdict(trained, tweets).reason for tweets in authors({"a": "ka"}, seed=4)[0])


def test_a_few_authors_leave_the_knowledge_as_it_is():
    trained = pipeline(RegionClassifier()).fit([["hola"], ["adiós"]], ["North", "west"])
    assert trained.predict([["Vivo en Durango"]]) == ["North"]


def test_a_label_outside_the_trait_is_refused():
    with pytest.raises(InputError, match="'south' is no region: use center, north"):
        pipeline(RegionClassifier()).fit([["hola"]], ["south"])
