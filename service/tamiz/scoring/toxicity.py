"""Perspective's two overall scores, which Tamiz derives from its attributes' scores."""

import json
import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from tamiz.limits import PLACES
from tamiz.models import bundle
from tamiz.models.logit import logit

SEVERITY_FILE = "severity.json"

# Scores are rounded, so 0 and 1 stand for anything this close to them.
_EDGE = 0.5 * 10.0**-PLACES


def binary_scores(result: Mapping[str, Any]) -> dict[str, float]:
    """Return the scores in a tweet's result, less those of any attribute that abstained."""
    return {
        name: verdict["score"]
        for name, verdict in result.items()
        if isinstance(verdict, dict) and verdict.get("score") is not None
    }


def toxicity(scores: Mapping[str, float]) -> float | None:
    if "aggressive" not in scores or "hateful" not in scores:
        return None
    return max(scores["aggressive"], scores["hateful"], scores.get("threat", 0.0))


def log_odds(score: float) -> float:
    return float(logit(score, _EDGE))


@dataclass(frozen=True)
class Severity:
    """A logistic function of the attributes' log-odds, fitted to Jigsaw's ``severe`` label."""

    intercept: float
    weights: Mapping[str, float]

    @classmethod
    def load(cls, mode: str) -> "Severity":
        fitted = json.loads((bundle.SHIPPED / SEVERITY_FILE).read_bytes())["modes"][mode]
        return cls(fitted["intercept"], fitted["weights"])

    def score(self, scores: Mapping[str, float]) -> float | None:
        """Give no score where an input is missing, and never more than the text's toxicity."""
        ceiling = toxicity(scores)
        if ceiling is None or not self.weights.keys() <= scores.keys():
            return None
        terms = (weight * log_odds(scores[name]) for name, weight in self.weights.items())
        return min(round(1 / (1 + math.exp(-self.intercept - sum(terms))), PLACES), ceiling)
