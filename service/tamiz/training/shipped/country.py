"""The country model, from PAN 2017's authors and the built-in names of places and peoples."""

from dataclasses import replace
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from tamiz.models.author.traits import TraitPredictor
from tamiz.training.fitting import Trainer
from tamiz.training.shipped import Built, profiles
from tamiz.training.shipped.corpora import credit
from tamiz.training.shipped.markdown import table
from tamiz.training.shipped.profiles import Shares


def build(config: dict[str, Any], corpora: Path) -> list[Built]:
    train, labels = profiles.read_authors(corpora, f"{config['corpus']}.train", "country")
    test, truth = profiles.read_authors(corpora, f"{config['corpus']}.test", "country")
    trainer = profiles.trainer("country", train, labels, config)
    model = trainer.fit()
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
        terms=len(model.pipeline[-1].predictor_.words.keys),
        accuracy=table(header, rows),
        left_out=_leave_out(trainer, config["left_out_lengths"], figures),
    )
    corpus = f"authors/{config['corpus']}"
    model = model.revised(
        calibration={"data": f"{corpus}.train, held out", "base_rate": round(1 / 7, 4)},
        data=[credit(corpus, len(train)), profiles.credit_knowledge(model)],
        figures=figures.values,
    )
    return [Built(model, card)]


def _leave_out(trainer: Trainer, lengths: list[int], figures: Shares) -> str:
    abstained: dict[tuple[int, str], list[bool]] = {}
    for place in np.unique(trainer.truth):
        blind = trainer.fit(trainer.truth != place)
        known = blind.predictor_as(TraitPredictor)
        senses = known.clues.senses.copy()
        senses["label"][senses["label"] == place] = len(blind.manifest.labels)
        models = {
            "words alone": known.words or known,
            "with names": replace(known, clues=replace(known.clues, senses=senses)),
        }
        outsiders = trainer.examples.select(trainer.truth == place).samples
        for length, (name, predictor) in product(lengths, models.items()):
            timelines = [tweets[:length] for tweets in outsiders]
            given = profiles.given(replace(blind, predictor=predictor), timelines)
            abstained.setdefault((length, name), []).extend(given == "")
    rows = [
        (
            length,
            *(
                figures.share(f"left out, {name}, {length} tweets", abstained[length, name])
                for name in models
            ),
        )
        for length in lengths
    ]
    return table(("Tweets", "Words alone", "With names"), rows)
