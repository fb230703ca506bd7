"""The learned model of what a tweet says of its author."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import special

from tamiz import bundle
from tamiz.estimators import Normaliser
from tamiz.models.author.knowledge import load_knowledge
from tamiz.training.shipped.disclosures import DisclosureTrainer
from tamiz.training.shipped.readings import Reading

CONFIG = {
    "folds": 2, "iterations": 40, "short_threshold": 0.5, "lean": 0.3,
    "written_weight": 1, "written_tweet_weight": 1, "uncited_weight": 1, "label_weights": {},
    "base_log_odds": -1.0, "words_by_label": True, "label_deviation": 0.0,
    "deviations": {"by_label": 0.3, "shared": 2.0, "general": 1.0, "context": 2.0},
}  # fmt: skip
TOWNS = {"west": "Tepic", "northeast": "Saltillo", "north": "Chihuahua"}
FILLER = ["Qué sueño tengo", "Ya casi es viernes", "RT @ana: Buenos días Tepic"]


def chunk(tweets):
    return Normaliser().fit_transform([tweets])[0]


@pytest.fixture(scope="module")
def trainer():
    """Here an invented word means home, and another a visit."""
    readings = []
    for group in range(0, 80, 4):
        for label, town in TOWNS.items():
            home, visit = [f"Zulo zulo {town}, {town}", *FILLER], [f"Brinca {town}", *FILLER]
            readings.append(Reading(home, group, label, True, {0: 1.0}, "invented"))
            readings.append(Reading(visit, group, corpus="invented"))
    readings[0] = replace(readings[0], tweets=[*readings[0].tweets, *["secreto"] * 9])
    knowledge = load_knowledge("region")
    return DisclosureTrainer(readings, knowledge.clues, knowledge.labels, CONFIG)


def fit(trainer):
    return trainer.fit(trainer.cross_validate(), 0.0)


def told(model, clues, tweets):
    read = chunk(tweets)
    return model.observe(read, clues.phrases.find(read), clues)


def test_what_it_learns_of_some_towns_holds_for_others(trainer):
    found = told(fit(trainer), trainer.clues, ["Brinca Campeche", "Zulo Campeche"])
    southeast = found[found["label"] == trainer.places["southeast"]]
    assert southeast["index"][southeast["probability"] > 0.5].tolist() == [1]


def test_it_serves_the_probabilities_that_it_was_fitted_to(trainer):
    model, tweets = fit(trainer), trainer.tweets
    weights = np.zeros((len(tweets.keys), trainer.width + 1))
    weights[np.isin(tweets.keys, model.keys)] = model.weights
    by_words, named = tweets.words[:4] @ weights, tweets.named[:4]
    odds = by_words[:, :-1] + np.where(
        named, model.tweet_bias[1] + by_words[:, -1:], model.tweet_bias[0]
    )
    odds += (tweets.mentions[: named.size] @ weights[:, -1]).reshape(named.shape)
    found = told(model, trainer.clues, trainer.readings[0].tweets[:4])
    assert len(found)
    assert found["probability"] == pytest.approx(
        special.expit(odds[found["index"], found["label"]])
    )


def test_a_feed_that_never_speaks_of_itself_gets_fewer_points_than_a_person():
    predictor = bundle.load(bundle.SHIPPED / "region-es").predictor
    rest = [f"{a} {b}" for a in "abcdefghij" for b in ("sube", "baja", "gana", "pierde", "sigue")]

    def points(opening):
        tweets = ["Hay obras en Tepic", *(f"{opening} {text}" for text in rest)]
        return predictor.weigh(*predictor.observe(chunk(tweets))[0, :3]).points[0, 1].max()

    assert points("Informe:") < points("Yo digo:") - 0.5


def test_no_word_of_one_author_is_kept(trainer):
    assert chunk(["secreto"]).tokens.words["key"][0] not in fit(trainer).keys


@pytest.mark.parametrize("trait", ["region", "occupation"])
def test_a_tweet_tells_the_same_among_any_neighbours_and_at_any_length(trait):
    model = bundle.load(bundle.SHIPPED / f"{trait}-es").predictor
    text = "Otra vez sin agua en Tepic y mañana tengo examen. "
    alone, among, long, longer = (
        told(model.disclosures, model.clues, tweets)
        for tweets in ([text], ["Soy de León", "", text], [text * 100], [text * 600])
    )
    assert among["probability"][among["index"] == 2].tolist() == alone["probability"].tolist() != []
    assert long["probability"].tolist() == longer["probability"].tolist()
