import numpy as np
import pytest

from tamiz.models.author.base import Verdict
from tamiz.scoring.location import locate

COUNTRIES = ["ES", "MX", "VE"]
EVIDENCE = [{"index": 3, "term": "merida"}]
CLEAR = Verdict(np.array([0.002, 0.002, 0.002, 0.002, 0.99, 0.002]), None, EVIDENCE)
UNCLEAR = Verdict(np.full(6, 1 / 6), "weak_evidence")


def country(*probabilities, reason=None):
    return Verdict(np.array(probabilities), reason)


@pytest.mark.parametrize("region", [CLEAR, UNCLEAR])
def test_an_author_in_mexico_keeps_both_verdicts(region):
    mexican = country(0.1, 0.8, 0.1)
    assert locate(mexican, COUNTRIES, region) == (mexican, region)


@pytest.mark.parametrize("region", [CLEAR, UNCLEAR])
def test_a_sure_foreigner_gets_no_region(region):
    venezuelan = country(0.005, 0.015, 0.98)
    first, second = locate(venezuelan, COUNTRIES, region)
    assert first is venezuelan
    assert (second.reason, second.evidence) == ("outside_mexico", ())


@pytest.mark.parametrize(
    "unsure",
    [
        country(0.4, 0.2, 0.4, reason="weak_evidence"),
        country(0.3, 0.3, 0.4, reason="too_few_tweets"),
        country(0.1, 0.1, 0.8),
    ],
)
def test_clear_regional_evidence_counts_toward_mexico(unsure):
    before = unsure.probabilities.copy()
    first, second = locate(unsure, COUNTRIES, CLEAR)
    assert (first.reason, first.probabilities.argmax(), first.evidence) == (None, 1, EVIDENCE)
    assert first.probabilities.sum() == pytest.approx(1)
    assert second is CLEAR
    assert unsure.probabilities.tolist() == before.tolist()


def test_regional_evidence_does_not_make_a_mexican_of_someone_torn_between_other_countries():
    first, second = locate(country(0.5, 0.0001, 0.4999, reason="weak_evidence"), COUNTRIES, CLEAR)
    assert (first.reason, second.reason) == ("weak_evidence", "outside_mexico")


def test_an_author_who_may_be_in_mexico_is_not_said_to_be_outside_it():
    unsure = country(0.4, 0.3, 0.3, reason="weak_evidence")
    assert locate(unsure, COUNTRIES, UNCLEAR)[1].reason == "weak_evidence"


def test_a_country_model_without_mexico_gives_no_region():
    assert locate(country(0.9, 0.1), ["GT", "HN"], CLEAR)[1].reason == "outside_mexico"
