"""Reconciles an author's country with their Mexican region."""

from collections.abc import Sequence
from dataclasses import replace

from tamiz.models.author.base import Verdict

MEXICO = "MX"
# A country model that gives this much to another country is not overruled.
SURE = 0.97
# How many times likelier clear regional evidence is in Mexico, at most. Names are shared: there
# is a Mérida in Venezuela and a Guadalajara in Spain.
MAX_LIKELIHOOD_RATIO = 200.0
ENOUGH_FOR_MEXICO = 0.7
# Under this probability of Mexico, an author is outside it even if no other country stands out.
RULES_OUT_MEXICO = 0.05


def locate(country: Verdict, countries: Sequence[str], region: Verdict) -> tuple[Verdict, Verdict]:
    """Return the two verdicts as they are served. ``countries`` labels the first one's scores.

    Only an author in Mexico has a region, and clear regional evidence counts toward Mexico when
    the country is unsure.
    """
    if MEXICO not in countries:
        return country, Verdict(region.probabilities, "outside_mexico")
    mexico = list(countries).index(MEXICO)
    if region.reason is None and (country.reason or country.probabilities.max() < SURE):
        country = _with_regional_evidence(country, mexico, region)
    if country.reason is None:
        if country.probabilities.argmax() == mexico:
            return country, region
    elif country.probabilities[mexico] >= RULES_OUT_MEXICO:
        return country, Verdict(region.probabilities, region.reason or "weak_evidence")
    return country, Verdict(region.probabilities, "outside_mexico")


def _with_regional_evidence(country: Verdict, mexico: int, region: Verdict) -> Verdict:
    if country.reason is None and country.probabilities.argmax() == mexico:
        return country
    best = float(region.probabilities.max())
    against_one_rival = best * (len(region.probabilities) - 1) / max(1 - best, 1e-9)
    probabilities = country.probabilities.copy()
    probabilities[mexico] *= min(against_one_rival, MAX_LIKELIHOOD_RATIO)
    probabilities /= probabilities.sum()
    if probabilities[mexico] >= ENOUGH_FOR_MEXICO:
        return Verdict(probabilities, None, region.evidence)
    if probabilities.max() < 0.5 or probabilities.argmax() == mexico:
        return Verdict(probabilities, country.reason or "weak_evidence")
    return replace(country, probabilities=probabilities)
