"""The country model, from PAN 2017's authors and the built-in names of places and peoples."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.svm import LinearSVC

from tamiz.estimators import CountryClassifier
from tamiz.models.manifest import Manifest
from tamiz.models.model import Model
from tamiz.training.shipped import Built, profiles
from tamiz.training.shipped.corpora import credit
from tamiz.training.shipped.markdown import table
from tamiz.training.shipped.profiles import Shares, Timelines, answers, judge

CARD = """\
Tells which of seven countries a Spanish-speaking author is from: {labels}.

A linear SVM reads which words and word pairs the author uses ({terms:,} terms, each used by five
authors or more). Rules add what the author says of themself, such as "vivo en Bogotá". Retweets
are not read by the SVM, and a repeated tweet counts once. Scores are calibrated on held-out
training authors, whole and cut short, with the seven countries equally common.

It abstains when no country stands out, or when the author names another country as their own.

## Figures

On a test split of PAN 2017's Spanish authors, which is **not the official one**. Ranges are 95%
intervals. The baseline is word TF-IDF with a linear SVM, which never abstains; chance is 14%.

{accuracy}

"Right" counts abstentions as wrong. "Likeliest" ignores them, as the baseline must.
Settings were chosen by cross-validation on the training split, where 95% are right with four
fifths of the data. The test figures were read three times.

### Authors from other countries

We have none. As a stand-in, each country was left out of training in turn, and its training
authors were judged. The share that get no country:

{left_out}

"Words alone" is a country that the model has never heard of. "With names" lists that country's
places and demonyms as foreign, as they are listed for the other Spanish-speaking countries. It
flatters a little, since those have shorter lists.

## Limits

- The remaining authors from elsewhere get a neighbour's label. Expect Uruguayans to pass as
  Argentine unless they name their country.
- It reads speech and subjects, so a migrant often gets the country they came from.
- The training tweets are from 2016 and 2017, and many of its terms are that time's news.

{not_for}
"""


def build(config: dict[str, Any], corpora: Path) -> list[Built]:
    train, labels = profiles.read_authors(corpora, f"{config['corpus']}.train", "country")
    test, truth = profiles.read_authors(corpora, f"{config['corpus']}.test", "country")
    pipeline = profiles.fit(CountryClassifier(**config["classifier"]), train, labels)
    baseline = make_pipeline(TfidfVectorizer(sublinear_tf=True), LinearSVC(random_state=0))
    baseline.fit([" ".join(tweets) for tweets in train], labels)

    figures, rows = Shares(), []
    for length in config["lengths"]:
        timelines = [tweets[:length] for tweets in test]
        verdicts = judge(pipeline, timelines)
        given = answers(pipeline, verdicts)
        usual = baseline.score([" ".join(tweets) for tweets in timelines], truth)
        likeliest = np.mean(pipeline.predict(timelines) == truth)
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
    card = CARD.format(
        labels=", ".join(pipeline.classes_),
        terms=len(pipeline[-1].predictor_.words.keys),
        accuracy=table(header, rows),
        left_out=_leave_out(pipeline, train, labels, config["left_out_lengths"], figures),
        not_for=profiles.NOT_FOR,
    )
    corpus = f"authors/{config['corpus']}"
    manifest = Manifest(
        "country",
        "es",
        "author",
        "country",
        pipeline.classes_.tolist(),
        calibration={"data": f"{corpus}.train, held out", "base_rate": round(1 / 7, 4)},
        data=[credit(corpus, len(train)), profiles.credit_knowledge(pipeline)],
        figures=figures.values,
    )
    return [Built(Model.from_pipeline(pipeline, manifest), card)]


def _leave_out(
    pipeline: Pipeline, train: Timelines, labels: list[str], lengths: list[int], figures: Shares
) -> str:
    abstained: dict[tuple[int, str], list[bool]] = {}
    for place, country in enumerate(pipeline.classes_):
        others = [i for i, label in enumerate(labels) if label != country]
        blind = clone(pipeline).fit([train[i] for i in others], [labels[i] for i in others])
        model = blind[-1].predictor_
        senses = model.clues.senses.copy()
        senses["label"][senses["label"] == place] = len(pipeline.classes_)
        models = {
            "words alone": model.words,
            "with names": replace(model, clues=replace(model.clues, senses=senses)),
        }
        outsiders = [t for t, label in zip(train, labels, strict=True) if label == country]
        for length in lengths:
            for name, predictor in models.items():
                blind[-1].predictor_ = predictor
                verdicts = judge(blind, [tweets[:length] for tweets in outsiders])
                abstained.setdefault((length, name), []).extend(bool(v.reason) for v in verdicts)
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
