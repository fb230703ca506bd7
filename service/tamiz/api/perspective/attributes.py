"""Perspective's attributes, from Tamiz's."""

from collections.abc import Mapping
from typing import Any

from tamiz.scoring.toxicity import Severity, binary_scores, toxicity

_SAME_AS = {
    "IDENTITY_ATTACK": "hateful",
    "INSULT": "aggressive",
    "PROFANITY": "vulgar",
    "THREAT": "threat",
    "SEXUALLY_EXPLICIT": "sexual",
}


def attribute_values(result: Mapping[str, Any], severity: Severity) -> dict[str, float]:
    """Return the attributes that a tweet's result can answer for, and no others."""
    scores = binary_scores(result)
    values = {
        "TOXICITY": toxicity(scores),
        "SEVERE_TOXICITY": severity.score(scores),
        **{attribute: scores.get(name) for attribute, name in _SAME_AS.items()},
    }
    return {attribute: value for attribute, value in values.items() if value is not None}
