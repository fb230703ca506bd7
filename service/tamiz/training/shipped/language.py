"""The language model, from word frequency lists and the training tweets."""

from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np
import wordfreq
from sklearn.pipeline import Pipeline

from tamiz.estimators import LanguageClassifier, Normaliser
from tamiz.models.manifest import Manifest
from tamiz.models.model import Model
from tamiz.training.shipped import Built
from tamiz.training.shipped.corpora import credit, read_rows

CARD = """\
Tells Spanish from English from any other language, so that a text goes to the right models.
It is naive Bayes over words. A text is `und` only when a third language clearly leads and no
part of it is clearly Spanish or English. Its probabilities are not calibrated.

## Figures

| Test | Texts | es | en | und |
|---|---:|---:|---:|---:|
{rows}

The tweet files hold a few texts in other languages. We have no tweets in third languages, so
those rows are strings of {words} words drawn by frequency from the lists that the model learned
from. They flatter it, and stand in for a real test.

## Limits

- Short texts in close languages (Portuguese, Catalan, Italian) often pass as Spanish.
- It knows these languages in Latin script: {others}. Other scripts are `und`.
  A language that it doesn't know, such as Galician or Nahuatl, is usually scored as Spanish.
"""


def build(config: dict[str, Any], corpora: Path) -> list[Built]:
    listed = {code: _listed(code, config) for code in ("es", "en", *config["others"])}
    frequencies = {code: Counter(words) for code, words in listed.items()}
    data = [credit("wordfreq", sum(map(len, listed.values())))]
    for code, names in config["tweets"].items():
        files = {name: read_rows(corpora, f"{name}.train") for name in names}
        texts = [row["text"] for rows in files.values() for row in rows]
        data += [credit(name, len(rows)) for name, rows in files.items()]
        used = Counter(
            word for text in Normaliser().fit_transform(texts) for word in {*text.split()}
        )
        share = config["tweet_share"] / used.total()
        frequencies[code].update(
            {w: n * share for w, n in sorted(used.items()) if n >= 5 and w.isalpha()}
        )
    words, codes, weights = zip(
        *((w, code, n) for code, counts in frequencies.items() for w, n in counts.items()),
        strict=True,
    )
    pipeline = Pipeline(
        [("normalise", Normaliser()), ("classify", LanguageClassifier(**config["classifier"]))]
    ).fit(words, codes, classify__sample_weight=weights)

    tests = {name: [row["text"] for row in read_rows(corpora, name)] for name in config["tests"]}
    random = np.random.default_rng(0)
    for code in config["sampled"]:
        shares = np.array(list(listed[code].values()))
        drawn = random.choice(list(listed[code]), (500, config["words"]), p=shares / shares.sum())
        tests[f"sampled {code}"] = [" ".join(row) for row in drawn]
    figures = {}
    for name, texts in tests.items():
        found = pipeline.predict(texts)
        figures[name] = {"n": len(texts)} | {
            code: round(float(np.mean(found == code)), 4) for code in ("es", "en", "und")
        }
    rows = "\n".join(
        f"| {name} | {f['n']} | {f['es']:.1%} | {f['en']:.1%} | {f['und']:.1%} |"
        for name, f in figures.items()
    )
    labels = pipeline.classes_.tolist()
    manifest = Manifest(
        "language", "any", "language", "language", labels, data=data, figures=figures
    )
    card = CARD.format(rows=rows, words=config["words"], others=", ".join(config["others"]))
    return [Built(Model.from_pipeline(pipeline, manifest), card)]


def _listed(code: str, config: dict[str, Any]) -> dict[str, float]:
    count = config["own_words" if code in ("es", "en") else "other_words"]
    known = wordfreq.get_frequency_dict(code)
    return {word: known[word] for word in wordfreq.top_n_list(code, count) if word.isalpha()}
