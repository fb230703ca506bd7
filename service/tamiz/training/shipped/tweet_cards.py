"""Measures the tweet models and the encoder, and fills in their cards."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import joblib
import numpy as np

from tamiz.models import bundle
from tamiz.models.model import Model
from tamiz.scoring.results import TweetResults
from tamiz.scoring.tweets import TweetScorer
from tamiz.settings import ACCURATE, FAST, MODES
from tamiz.training.metrics import Figure, auc, by_threshold, reliability
from tamiz.training.plots import reliability_plot
from tamiz.training.shipped import Built, profiles, tweet_dodges, tweet_fairness, tweet_figures
from tamiz.training.shipped.corpora import read_rows
from tamiz.training.shipped.detoxify import detoxify_scores
from tamiz.training.shipped.markdown import table
from tamiz.training.shipped.tweet_data import TweetData
from tamiz.training.shipped.tweet_encoder import checkpoints
from tamiz.training.shipped.tweet_figures import Score, TestSet
from tamiz.training.shipped.tweet_tuning import Sample

Test = dict[str, Any]


class CardWriter:
    """Scores each set of texts once in each mode, with all the models together."""

    def __init__(self, models: Sequence[Model], data: TweetData, corpora: Path) -> None:
        self._data, self._corpora, self._settings = data, corpora, tweet_figures.read_settings()
        models = [bundle.load(bundle.SHIPPED / "language-any"), *models]
        self._score = {mode: self._scorer([m.in_mode(mode) for m in models]) for mode in MODES}

    @staticmethod
    def _scorer(models: list[Model]) -> Score:
        scorer, done = TweetScorer(models, {}), dict[tuple[str, ...], TweetResults]()

        def score(texts: list[str]) -> TweetResults:
            if tuple(texts) not in done:
                done[tuple(texts)] = scorer.score(texts)
            return done[tuple(texts)]

        return score

    def describe(self, model: Model, held_out: Sample) -> Built:
        """Return a model with the figures of both its forms, and its card."""
        manifest, fast = model.manifest, model.in_mode(FAST)
        name, language = manifest.name, manifest.language
        tests = [
            (test, tweet_figures.read_test(test, self._corpora))
            for test in self._settings["tests"]
            if test["language"] == language and name in test["flags"]
        ]
        figures = {
            mode: {test["name"]: tweet_figures.run_test(test, rows, score) for test, rows in tests}
            for mode, score in self._score.items()
        }
        samples = [held_out]
        for test, rows in tests:
            if test["flags"] == [name] and 0 < rows.truth.mean() < 1:
                scores = np.nan_to_num(self._score[ACCURATE](rows.texts).scores[name])
                samples.append(Sample(test["name"], rows.truth, scores))
        sections = [self._beside_detoxify([each for each in tests if "detoxify" in each[0]])]
        if name == "hateful":
            sections.append(self._fairness(name, language))
        if name == "aggressive":
            sections.append(self._dodges(tests[0], language))
        card = profiles.card(
            "tweet",
            meaning=self._settings["meanings"][name],
            threshold=manifest.threshold,
            fast_threshold=fast.manifest.threshold,
            tests=_tests([test for test, _ in tests], figures),
            sections="".join(f"{section}\n" for section in sections if section),
            thresholds=_thresholds(samples[:3], manifest.threshold or 0),
            **manifest.calibration or {},
        )
        plot = reliability_plot({s.name: reliability(s.truth, s.scores) for s in samples[:3]})
        model = model.with_fast_form(fast.with_manifest(figures=figures[FAST]))
        return Built(
            model.with_manifest(figures=figures[ACCURATE]), card, {"reliability.svg": plot}
        )

    def describe_encoder(self, encoder: Model, config: dict[str, Any]) -> Built:
        settings = config["encoder"]
        header = ("Label", "Texts", "Our positives", "Theirs", "Agreement", "Kappa")
        card = profiles.card(
            "encoder",
            model=settings["model"],
            keep=math.prod(each.get("keep", 1) for each in settings["rounds"]),
            gate_share=config["gate_share"],
            agreement=table(header, tweet_fairness.agreement(self._data)),
        )
        return Built(encoder, card)

    def _beside_detoxify(self, tests: list[tuple[Test, TestSet]]) -> str:
        rows = []
        for test, (texts, truth) in tests:
            cached = joblib.Memory(checkpoints(), verbose=0).cache(detoxify_scores)
            theirs, results = cached(texts)[test["detoxify"]], self._score[ACCURATE](texts)
            ours = np.nan_to_num([results.scores[name] for name in test["flags"]]).max(axis=0)
            flags = (tweet_figures.flagged(results, test["flags"]), theirs >= 0.5)
            values = [tweet_figures.figure(test["measure"], truth, each).value for each in flags]
            values += [auc(truth, each) for each in (ours, theirs) if 0 < truth.mean() < 1]
            shown = [f"{value:.3f}" for value in values] + [""] * (4 - len(values))
            rows.append(
                (test["name"], f"{len(texts):,}", test["detoxify"], test["measure"], *shown)
            )
        header = (
            "Test",
            "Texts",
            "Its label",
            "Measure",
            "Tamiz",
            "Detoxify",
            "Our AUC",
            "Its AUC",
        )
        return profiles.card("tweet_detoxify", table=table(header, rows)) if rows else ""

    def _fairness(self, name: str, language: str) -> str:
        settings, data = self._settings["fairness"][language], self._data

        def flagged(rows: tweet_figures.Flags) -> str:
            texts, groups = tweet_fairness.mentions(data, rows, settings["groups"])
            flags = [self._score[mode](texts).flagged[name] for mode in (ACCURATE, FAST)]
            shares = [
                (group, f"{mask.sum():,}", *(f"{each[mask].mean():.1%}" for each in flags))
                for group, mask in groups.items()
                if mask.any()
            ]
            return table(("Group named", "Texts", "Flagged", "In the fast mode"), shares)

        return profiles.card(
            "tweet_fairness",
            ordinary=flagged(data.sources == f"ordinary-{language}"),
            corpora=", ".join(head.partition(".")[0] for head in settings["labels"]),
            labelled=flagged(
                np.any([data.label(head) == 0 for head in settings["labels"]], axis=0)
            ),
        )

    def _dodges(self, first: tuple[Test, TestSet], language: str) -> str:
        test, (texts, truth) = first
        abusive = [text for text, positive in zip(texts, truth, strict=True) if positive]
        count, shares = tweet_dodges.dodges(self._score[ACCURATE], abusive, language)
        everyday = read_rows(self._corpora, f"tweets/{language}/everyday.test")
        alarms = tweet_dodges.long_text_alarms(self._score[ACCURATE], [r["text"] for r in everyday])
        label = self._settings["comments"][language]
        cleared = self._data.select(self._data.held_out & (self._data.label(label) == 0)).texts
        by_length = tweet_dodges.alarms_by_length(self._score[ACCURATE], cleared)
        return profiles.card(
            "tweet_dodges",
            corpus=label.partition(".")[0],
            comments=table(("Words", "Flagged"), _shares(by_length)),
            count=count,
            test=test["name"],
            dodges=table(("Change", "Still flagged"), ((k, f"{v:.0%}") for k, v in shares.items())),
            long=table(("Tweets joined", "Flagged"), _shares(alarms)),
        )


def _shares(counts: dict[Any, tuple[int, int]]) -> list[tuple[Any, str]]:
    return [(key, f"{a / b:.1%} ({a} of {b:,})") for key, (a, b) in counts.items() if b]


def _tests(tests: list[Test], figures: dict[str, dict[str, Any]]) -> str:
    rows = []
    for test in tests:
        own, fast = figures[ACCURATE][test["name"]], figures[FAST][test["name"]]
        about = (test["name"], f"{own['n']:,}", " or ".join(test["flags"]), test["measure"])
        others = (f"{fast['value']:.3f}", f"{own['baseline']:.3f}", test.get("published", ""))
        rows.append((*about, Figure(own["value"], own["low"], own["high"]), *others))
    header = ("Test", "Texts", "Flag", "Measure", "Tamiz", "Fast mode", "Baseline", "Published")
    return table(header, rows)


def _thresholds(samples: list[Sample], shipped: float) -> str:
    cuts = sorted({0.2, 0.3, 0.5, 0.7, 0.8, 0.9, shipped})
    header = ["Threshold"]
    columns = [[f"{cut:.2f}" + " (shipped)" * (cut == shipped) for cut in cuts]]
    for sample in samples:
        curve = by_threshold(sample.truth, sample.scores, cuts)
        about = f"{sample.name} ({len(sample.truth):,}, {sample.truth.mean():.0%} positive)"
        header += [f"Precision, {about}", "Recall"]
        columns += [[f"{v:.2f}" for v in values] for values in (curve.precision, curve.recall)]
    return table(header, zip(*columns, strict=True))
