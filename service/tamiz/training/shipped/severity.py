"""Perspective's ``SEVERE_TOXICITY``: a logistic function of the attributes, in each mode."""

import json
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import expit

from tamiz.limits import MAX_TEXT_CHARS, PLACES
from tamiz.models import bundle
from tamiz.scoring import Scorer
from tamiz.scoring.toxicity import SEVERITY_FILE, Severity, binary_scores, log_odds, toxicity
from tamiz.settings import MODES
from tamiz.training.metrics import auc
from tamiz.training.shipped import Built
from tamiz.training.shipped.corpora import credit, read_rows
from tamiz.training.shipped.markdown import table

Floats = NDArray[np.float64]
Scores = list[dict[str, float]]

_PENALTY = 1e-3
_CARD = """# Severe toxicity

Perspective's `SEVERE_TOXICITY` is a logistic function of the log-odds of
{inputs}, and is never above `TOXICITY`.
No weight is negative. `severity.json` has the coefficients.

It was fitted to the `{label}` label of {rows:,} English comments from Wikipedia
({credit}; terms: {terms}),
weighted as if {base_rate:.0%} were severe. The score is a probability only at that share,
so in real traffic it ranks comments and overstates their chance. No Spanish text has this label:
there the same function is applied, and its accuracy is unknown. The attributes' models learned from
some of the same comments.

## Figures

On the {tested:,} comments of `{corpus}.test`, of which {severe:,} are severe.
The baseline is `TOXICITY`.

{ranking}

The last columns give the share of everyday tweets that reach the threshold.

{thresholds}
"""


def build(config: dict[str, Any], corpora: Path) -> list[Built]:
    """Write the coefficients and their card. They make no model of their own."""
    scorer, label = Scorer(bundle.load_shipped()), config["label"]
    names = config["attributes"]
    train, test = (read_rows(corpora, f"{config['corpus']}.{s}") for s in ("train", "test"))
    everyday = {name: read_rows(corpora, name) for name in config["everyday"]}
    truth = np.array([row[label] for row in test], bool)

    modes, ranking, thresholds = {}, [], []
    for mode in MODES:
        answering = scorer.in_mode(mode)
        labels = [row[label] for row in train]
        severity = fit(_scores(answering, train), labels, names, config["base_rate"])
        versions = {name: answering.tweet_versions[name] for name in names}
        modes[mode] = {**vars(severity), "fitted_on": versions}

        scores = _scores(answering, test)
        severe = np.array([severity.score(each) for each in scores], float)
        toxic = np.array([toxicity(each) for each in scores], float)
        ranking.append([mode, f"{auc(truth, severe):.3f}", f"{auc(truth, toxic):.3f}"])
        ordinary = [
            np.array([severity.score(each) for each in _scores(answering, rows)], float)
            for rows in everyday.values()
        ]
        for threshold in config["thresholds"]:
            flagged = severe >= threshold
            found = (flagged & truth).sum()
            shares = [found / truth.sum(), found / max(flagged.sum(), 1)]
            shares += [(each >= threshold).mean() for each in ordinary]
            thresholds.append([mode, threshold, *(f"{share:.2%}" for share in shares)])

    data = credit(config["corpus"], len(train))
    fitted = {"data": data, "base_rate": config["base_rate"], "modes": modes}
    (bundle.SHIPPED / SEVERITY_FILE).write_text(f"{json.dumps(fitted, indent=2)}\n", "utf-8")
    columns = [f"`{name}` ({len(rows):,})" for name, rows in everyday.items()]
    card = _CARD.format_map(
        config
        | data
        | {
            "inputs": ", ".join(f"`{name}`" for name in names),
            "tested": len(test),
            "severe": truth.sum(),
            "ranking": table(["Mode", "AUC", "Baseline's AUC"], ranking),
            "thresholds": table(["Mode", "Threshold", "Recall", "Precision", *columns], thresholds),
        }
    )
    (bundle.SHIPPED / SEVERITY_FILE).with_suffix(".md").write_text(card, "utf-8")
    return []


def fit(scores: Scores, labels: list[int], names: list[str], base_rate: float) -> Severity:
    """Fit with no negative weight, so that more of an attribute never makes a text less severe."""
    kept = [index for index, each in enumerate(scores) if each.keys() >= set(names)]
    inputs = np.array([[1.0, *(log_odds(scores[index][name]) for name in names)] for index in kept])
    truth = np.array(labels, bool)[kept]
    shares = np.where(truth, base_rate / truth.sum(), (1 - base_rate) / (~truth).sum())

    def loss(coefficients: Floats) -> tuple[float, Floats]:
        odds, weights = inputs @ coefficients, np.r_[0, coefficients[1:]]
        value = shares @ (np.logaddexp(0, odds) - truth * odds) + _PENALTY * weights @ weights / 2
        return value, inputs.T @ (shares * (expit(odds) - truth)) + _PENALTY * weights

    bounds = [(None, None), *[(0, None)] * len(names)]
    found = minimize(loss, np.zeros(len(bounds)), jac=True, bounds=bounds)
    intercept, *weights = found.x.round(PLACES).tolist()
    return Severity(intercept, dict(zip(names, weights, strict=True)))


def _scores(scorer: Scorer, rows: list[dict[str, Any]]) -> Scores:
    results = scorer.score_tweets([row["text"][:MAX_TEXT_CHARS] for row in rows])
    return [binary_scores(result) for result in results]
