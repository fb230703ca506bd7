"""The texts that the benchmarks score, and the stock pipeline that they compare with."""

import random
from functools import cache
from pathlib import Path

from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline, make_union

from tamiz.training.shipped.corpora import read_rows

# Files that no model learned from, and on which no code was tuned.
_SOURCES = {
    "es": [
        "authors/occupation/figures.test",
        "authors/country/pan17.test",
        "tweets/es/mexa3t2018.test",
        "tweets/es/hateval.test",
        "tweets/es/everyday.test",
    ],
    "en": ["tweets/en/everyday.test", "tweets/en/olid.test"],
}


@cache
def _distinct(corpora, language):
    rows = [row for name in _SOURCES[language] for row in read_rows(Path(corpora), name)]
    texts = list(dict.fromkeys(t for row in rows for t in row.get("tweets") or [row["text"]]))
    random.Random(0).shuffle(texts)
    return texts


def stream(corpora, language, count):
    """Yield texts that never repeat: real ones first, then halves of two real ones joined."""
    real = _distinct(corpora, language)
    yield from real[:count]
    for i in range(len(real), count):
        lap, place = divmod(i, len(real))
        first, second = real[place], real[(place + lap) % len(real)]
        yield (
            first[: first.find(" ", len(first) // 2)] + second[second.find(" ", len(second) // 2) :]
        )


def tweets(corpora, language, count):
    return list(stream(corpora, language, count))


def training_set(corpora):
    rows = read_rows(Path(corpora), "tweets/es/mexa3t2018.train")
    return [row["text"] for row in rows], [row["aggressive"] for row in rows]


@cache
def stock_pipeline(corpora):
    """Return the usual scikit-learn classifier, fitted for one attribute on MEX-A3T 2018."""
    ngrams = make_union(
        TfidfVectorizer(analyzer="char", ngram_range=(2, 5), min_df=2, sublinear_tf=True),
        TfidfVectorizer(ngram_range=(1, 2), min_df=2, sublinear_tf=True),
    )
    classifier = LogisticRegression(C=4, class_weight="balanced", solver="liblinear")
    return make_pipeline(ngrams, classifier).fit(*training_set(corpora))
