"""What building on a shipped model gains on a site's traffic, and loses elsewhere, by its labels.

Each test file stands for a site. Labels are drawn from one part of it, and AUC is measured on the
rest. The priors were chosen on the training files' development texts, and on none of these.
"""

from functools import cache

import numpy as np

from tamiz.estimators import AdaptedClassifier
from tamiz.models.tweet.correction import LabelledTexts
from tamiz.settings import ACCURATE, FAST
from tamiz.text import classes
from tamiz.training.adaptation import scores_by_mode
from tamiz.training.answers import shipped
from tamiz.training.examples import number
from tamiz.training.metrics import auc
from tamiz.training.shipped.corpora import read_rows
from tamiz.training.shipped.markdown import table

SIZES, USUAL, DRAWS = (50, 100, 300, 1000, 3000), 300, 3
# Each file's title and label.
FILES = {
    "es/hatecheck": ("HateCheck es, left out", "hateful"),
    "en/hatecheck": ("HateCheck en, left out", "hateful"),
    "es/mexa3t2018": ("MEX-A3T", "aggressive"),
    "es/hateval": ("HatEval es", "hateful"),
    "en/cad": ("CAD", "aggressive"),
    "en/edos": ("EDOS", "sexist"),
    "en/gab": ("Gab", "hateful"),
    "en/olid": ("OLID", "aggressive"),
}
# Each site's model, the most labels that it can spare, and the other corpora to measure on.
SITES = {
    "es/hatecheck": ("hateful-es", 300, ["es/hateval"]),
    "en/hatecheck": ("hateful-en", 300, ["en/edos", "en/gab"]),
    "es/mexa3t2018": ("aggressive-es", 1000, ["es/hateval", "es/hatecheck"]),
    "es/hateval": ("hateful-es", 1000, ["es/hatecheck"]),
    "en/cad": ("aggressive-en", 3000, ["en/olid"]),
    "en/edos": ("hateful-en", 3000, ["en/gab", "en/hatecheck"]),
    "en/gab": ("hateful-en", 3000, ["en/edos", "en/hatecheck"]),
}


def original(key):
    return AdaptedClassifier(key).original(shipped().models)


@cache
def read(corpora, name):
    label = FILES[name][1]
    rows = [row for row in read_rows(corpora, f"tweets/{name}.test") if label in row]
    encoded = original("aggressive-es").pipeline[:-1].transform([row["text"] for row in rows])
    targets = np.array([int(row[label] >= 0.5) for row in rows])
    return LabelledTexts(encoded.tokens, np.asarray(encoded), targets, np.ones(len(rows)))


def in_pool(texts, most):
    """Choose the rows that may be labelled. Texts that differ only in identities stay together."""
    words, bounds = texts.tokens.words, texts.tokens.bounds
    kept = (words["word_class"] < classes.HOSTILE_END) | (
        words["word_class"] >= classes.IDENTITY_END
    )
    templates = number(
        keys[keys != 0].tobytes() for keys in np.split(words["key"] * kept, bounds[1:-1])
    )
    luck = np.random.default_rng(0).random(templates.max() + 1)[templates]
    return luck <= np.sort(luck)[max(most, len(luck) // 2)]


def aucs(predictor, texts):
    scores = scores_by_mode(predictor, texts)
    return np.array([auc(texts.targets, scores[mode]) for mode in (ACCURATE, FAST)])


def site_row(corpora, name):
    key, most, others = SITES[name]
    texts, base = read(corpora, name), original(key).predictor
    pool = in_pool(texts, most)
    tests = [texts.select(~pool), *(read(corpora, other) for other in others)]
    before, gains = np.array([aucs(base, each) for each in tests]), {}
    for size in (size for size in SIZES if size <= most):
        after = []
        for seed in range(DRAWS):
            drawn = np.random.default_rng(seed).permutation(np.flatnonzero(pool))[:size]
            labelled = texts.select(np.isin(np.arange(len(pool)), drawn))
            predictor = AdaptedClassifier(key).correct(shipped().models, labelled)
            after.append([aucs(predictor, each) for each in tests])
        gains[size] = np.mean(after, axis=0) - before
    return (
        FILES[name][0],
        f"{(~pool).sum():,}",
        f"{before[0, 0]:.3f}",
        *(f"{gains[size][0, 0]:+.3f}" if size in gains else "" for size in SIZES),
        f"{gains[USUAL][0, 1]:+.3f}",
        f"{gains[USUAL][1:].min():+.3f}",
    )


def measure(corpora):
    header = ("Site", "Test rows", "Shipped AUC", *(f"{size:,}" for size in SIZES))
    rows = [site_row(corpora, name) for name in SITES]
    return table((*header, f"Fast, {USUAL}", f"Elsewhere, {USUAL}"), rows)
