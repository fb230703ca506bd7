"""What the linear models and the gate learn from."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tamiz.models.tweet.descent import PassageExamples
from tamiz.text import Tokens
from tamiz.training.shipped.tweet_data import TweetData, presumed_harmless


def from_labels(data: TweetData, tokens: Tokens, config: dict[str, Any]) -> PassageExamples:
    """Where a text has our label and a corpus's, its target is their weighted mean."""
    names, settings = list(config["attributes"]), config["first_stage"]
    sums, weights = np.zeros((2, len(data.texts), len(names)))

    def add(rows: NDArray[np.bool_], name: str, values: Any, weight: float) -> None:
        sums[rows, names.index(name)] += weight * values
        weights[rows, names.index(name)] += weight

    for head, labels in zip(data.heads, data.labels.T.astype(float), strict=True):
        source, _, name = head.rpartition(".")
        own = config["sources"][source] if source else config["model_labelled"]
        known = ~np.isnan(labels)
        add(known, name, labels[known], own.get("weight", settings["corpus_weight"]))
    # Where one attribute implies another, a label for either says something about both.
    for name, attribute in config["attributes"].items():
        if wider := attribute.get("implies"):
            i, j = names.index(name), names.index(wider)
            cleared = (weights[:, j] > 0) & (sums[:, j] == 0) & (weights[:, i] == 0)
            found = (weights[:, i] > 0) & (sums[:, i] == weights[:, i]) & (weights[:, j] == 0)
            add(cleared, name, 0.0, settings["inferred_weight"])
            add(found, wider, 1.0, settings["inferred_weight"])
    presumed = presumed_harmless(data, tokens, config, settings["presumed_share"])
    weights[presumed] = settings["presumed_weight"]
    # Our labels set the models' bias. Each corpus has its own, for its own base rate.
    sources = np.unique(data.sources, return_inverse=True)[1] + 1
    sources[data.model_labelled | presumed] = 0
    kept = ~data.held_out & weights.any(axis=1)
    targets = sums[kept] / weights[kept].clip(1e-9)
    languages = data.languages[kept].astype(np.int64)
    return PassageExamples(tokens.select(kept), targets, weights[kept], languages, sources[kept])


def for_gate(examples: PassageExamples, config: dict[str, Any]) -> PassageExamples:
    """Ask whether any attribute applies, in any language. A miss costs its ``gate_weight``."""
    costs = np.array([each.get("gate_weight", 0) for each in config["attributes"].values()])
    positive = examples.targets * examples.weights * costs
    anything = (examples.targets * (costs > 0)).max(axis=1)
    # The first attribute is the widest, so its label tells best that a text is harmless.
    negative = (1 - anything) * examples.weights[:, 0]
    weights = positive.max(axis=1) + negative
    return replace(
        examples,
        targets=(1 - negative / weights.clip(1e-9))[:, None],
        weights=weights[:, None],
        languages=np.zeros_like(examples.languages),
    )
