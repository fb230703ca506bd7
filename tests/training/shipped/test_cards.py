"""The shipped models still do what their cards say."""

import pytest

from tamiz import bundle
from tamiz.training.shipped import tweet_figures
from tamiz.training.shipped.corpora import read_pan21, read_rows


def figures(name, language):
    return bundle.load(bundle.SHIPPED / f"{name}-{language}").manifest.figures


def flags(scorer, timelines):
    profiles = (scorer.profile_author(tweets, traits=["hate_spreader"]) for tweets in timelines)
    return [profile["hate_spreader"]["flagged"] for profile in profiles]


@pytest.mark.parametrize("test", tweet_figures.TESTS["tests"], ids=lambda test: test["file"])
def test_tweet_models(scorer, corpora, test):
    name, language = test["flags"][0], test["file"].split("/")[1]
    promised = figures(name, language)[test["name"]]["value"]
    measured = tweet_figures.run_test(test, scorer.score_tweets, corpora)["value"]
    assert measured <= promised if test["measure"] == "share flagged" else measured >= promised
    assert f"{promised:.3f}" in (bundle.SHIPPED / f"{name}-{language}/README.md").read_text("utf-8")


@pytest.mark.parametrize("language", ["es", "en"])
@pytest.mark.parametrize("name", tweet_figures.ABUSE)
def test_naming_an_identity_is_not_abuse(scorer, name, language):
    alarms = tweet_figures.identity_alarms(scorer.score_tweets, name, language)
    assert all(flagged <= total / 20 for flagged, total in alarms.values())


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


def test_the_shipped_models_weigh_25_mb_at_most():
    assert sum(path.stat().st_size for path in bundle.SHIPPED.rglob("*")) <= 25_000_000
