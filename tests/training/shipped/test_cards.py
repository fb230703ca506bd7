"""The shipped models still do what their cards say."""

import tomllib
from pathlib import Path

import pytest

from tamiz import bundle
from tamiz.training.shipped import tweet_figures
from tamiz.training.shipped.corpora import read_pan21, read_rows

IDENTITIES = Path(__file__).parents[2] / "cases" / "identities.toml"
# The sampled tests have long texts, which would take minutes.
TESTS = [test for test in tweet_figures.read_settings()["tests"] if "sample" not in test]


def figures(name, language):
    return bundle.load(bundle.SHIPPED / f"{name}-{language}").manifest.figures


def flags(scorer, timelines):
    profiles = (scorer.profile_author(tweets, traits=["hate_spreader"]) for tweets in timelines)
    return [profile["hate_spreader"]["flagged"] for profile in profiles]


@pytest.mark.parametrize("mode", ["accurate", "fast"])
@pytest.mark.parametrize("test", TESTS, ids=lambda test: f"{test['name']}, {test['language']}")
def test_tweet_models(request, scorer, test, mode):
    corpora = request.getfixturevalue("corpora") if "file" in test else None
    key = f"{test['flags'][0]}-{test['language']}"
    [model] = (each for each in scorer.in_mode(mode).answering if each.manifest.key == key)
    promised = model.manifest.figures[test["name"]]["value"]
    rows = tweet_figures.read_test(test, corpora)
    measured = tweet_figures.run_test(test, rows, scorer.in_mode(mode).score_tweets)["value"]
    # The encoder's 8-bit sums differ a little from one kind of processor to another.
    assert measured == pytest.approx(promised, abs=max(0.01, 2 / len(rows.texts)))
    assert f"{promised:.3f}" in (bundle.SHIPPED / key / "README.md").read_text("utf-8")


@pytest.mark.parametrize("mode", ["accurate", "fast"])
@pytest.mark.parametrize("language", ["es", "en"])
def test_naming_an_identity_is_not_abuse(scorer, language, mode):
    listed = tomllib.loads(IDENTITIES.read_text("utf-8"))[language]
    for term in listed["terms"]:
        results = scorer.score_tweets([s.format(term) for s in listed["sentences"]], mode=mode)
        for name in tweet_figures.ABUSE:
            assert results.flagged[name].mean() <= 0.05, term


@pytest.mark.parametrize("language", ["es", "en"])
def test_spreader_accuracy(scorer, corpora, language):
    timelines, labels = read_pan21(corpora, "test", language)
    right = [flag == label for flag, label in zip(flags(scorer, timelines), labels, strict=True)]
    promised = figures("hate_spreader", language)["PAN 2021 accuracy, 200 tweets"]["value"]
    assert sum(right) / len(right) >= promised


@pytest.mark.parametrize(
    ("name", "language"),
    [
        ("authors/ordinary/pan19_es.test", "es"),
        ("authors/ordinary/pan19_en.test", "en"),
        ("authors/occupation/figures.test", "es"),
    ],
)
def test_spreader_false_alarms(scorer, corpora, name, language):
    given = flags(scorer, [row["tweets"] for row in read_rows(corpora, name)])
    promised = figures("hate_spreader", language)[f"share flagged, {name}"]["value"]
    assert round(given.count(True) / len(given), 4) <= promised


def test_the_shipped_models_weigh_60_mb_at_most():
    assert sum(path.stat().st_size for path in bundle.SHIPPED.rglob("*")) <= 60_000_000
