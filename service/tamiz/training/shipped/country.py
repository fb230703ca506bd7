"""The country model, from PAN 2017's authors, word counts, and the names of places and peoples."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import compress
from pathlib import Path
from typing import Any, cast

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from tamiz.models.author.base import TimelineChunk
from tamiz.models.author.knowledge import load_knowledge
from tamiz.models.author.trait_classifiers import from_knowledge
from tamiz.models.author.traits import TraitPredictor
from tamiz.models.model import Model
from tamiz.models.transformers import Normaliser
from tamiz.training.shipped import Built, profiles
from tamiz.training.shipped.corpora import credit
from tamiz.training.shipped.dialects import DialectTrainer, WordCounts
from tamiz.training.shipped.markdown import table
from tamiz.training.shipped.profiles import Shares, Timelines


def build(config: dict[str, Any], corpora: Path) -> list[Built]:
    train, labels = profiles.read_authors(corpora, f"{config['corpus']}.train", "country")
    test, truth = profiles.read_authors(corpora, f"{config['corpus']}.test", "country")
    counts = WordCounts.read(corpora)
    model = _fit(counts, train, labels, config)
    baseline = make_pipeline(TfidfVectorizer(sublinear_tf=True), LinearSVC(random_state=0))
    baseline.fit([" ".join(tweets) for tweets in train], labels)

    figures, rows = Shares(), []
    for length in config["lengths"]:
        timelines = [tweets[:length] for tweets in test]
        given = profiles.given(model, timelines)
        usual = baseline.score([" ".join(tweets) for tweets in timelines], truth)
        likeliest = np.mean(model.pipeline.predict(timelines) == truth)
        rows.append(
            (
                length,
                figures.share(f"accuracy, {length} tweets", given == truth, usual),
                f"{np.mean(given == ''):.1%}",
                figures.share(f"precision, {length} tweets", (given == truth)[given != ""]),
                f"{likeliest:.1%}",
                f"{usual:.1%}",
            )
        )
    header = ("Tweets", "Right", "Abstains", "Right when it answers", "Likeliest", "Baseline")
    card = profiles.card(
        "country",
        labels=", ".join(model.manifest.labels),
        left_out_tweets=config["left_out_tweets"],
        terms=len(model.pipeline[-1].predictor_.words.keys),
        accuracy=table(header, rows),
        left_out=_leave_out(counts, train, labels, config, figures),
    )
    corpus = f"authors/{config['corpus']}"
    model = model.revised(
        calibration={"data": f"{corpus}.train, held out", "base_rate": round(1 / 7, 4)},
        data=[
            credit(corpus, len(train)),
            credit("places/words_by_country", len(counts.large)),
            credit("places/words_by_state", len(counts.daily)),
            profiles.credit_knowledge(model),
        ],
        figures=figures.values,
    )
    return [Built(model, card)]


def _fit(
    counts: WordCounts, timelines: Timelines, labels: Sequence[str], config: Mapping[str, Any]
) -> Model:
    knowledge = load_knowledge("country")
    codes = np.array([knowledge.labels.index(label) for label in labels])
    authors = cast(list[TimelineChunk], Normaliser().fit_transform(timelines))
    dialects = DialectTrainer(counts, authors, codes, knowledge.labels, config["dialects"]).fit()
    start = replace(from_knowledge("country"), dialects=dialects)
    model = profiles.fit("country", start, config, timelines, labels)
    fitted = model.predictor_as(TraitPredictor)
    least = [config["least_gains"].get(name, 0.0) for name in (*knowledge.tallies, "")]
    return replace(model, predictor=replace(fitted, gains=np.maximum(fitted.gains, least)))


def _leave_out(
    counts: WordCounts,
    timelines: Timelines,
    labels: Sequence[str],
    config: Mapping[str, Any],
    figures: Shares,
) -> str:
    """Judge some countries' authors by a model that, as for most countries, saw none of them."""
    left_out = np.isin(labels, config["left_out"])
    blind = _fit(counts, [*compress(timelines, ~left_out)], [*compress(labels, ~left_out)], config)
    rows = []
    for label in config["left_out"]:
        own = compress(timelines, np.array(labels) == label)
        given = profiles.given(blind, [tweets[: config["left_out_tweets"]] for tweets in own])
        right = figures.share(f"left out: {label}", given == label)
        rows.append((label, right, f"{np.mean(given == ''):.1%}"))
    return table(("Country", "Right", "Abstains"), rows)
