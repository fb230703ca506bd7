"""An evaluation as one HTML page that needs no other file, no script and no network."""

from collections.abc import Iterator

import numpy as np

from tamiz.training import figures, metrics, plots, summary
from tamiz.training.evaluation import Comparison, Evaluation, Outcome

WORST = 20
_TWEETS_SHOWN = 3
# A heat map of more labels than this is too large to read.
_MOST_LABELS = 40


def as_html(evaluation: Evaluation) -> str:
    parts = [
        {
            "section": summary.comparison_section(comparison),
            "plots": [list(_curves(comparison)), _heat_maps(comparison)],
            "mistakes": [
                (outcome.figures["model"], list(_worst_mistakes(comparison, outcome)))
                for outcome in comparison.outcomes
            ],
        }
        for comparison in evaluation.comparisons
    ]
    means = summary.mean_section(evaluation.means) if evaluation.means else None
    page = plots.TEMPLATES.get_template("report.html")
    return page.render(parts=parts, means=means, key=summary.KEY)


def _heat_maps(comparison: Comparison) -> list[str]:
    models = [outcome.figures for outcome in comparison.outcomes]
    return [
        plots.confusion_plot(
            np.array(each["confusion"]), each["labels"], f"Confusion: {each['model']}"
        )
        for each in models
        if len(each["labels"]) <= _MOST_LABELS
    ]


def _curves(comparison: Comparison) -> Iterator[str]:
    truth = comparison.truth
    outcomes = {outcome.figures["model"]: outcome for outcome in comparison.outcomes}
    curves, points = {}, {}
    for title, outcome in outcomes.items():
        given = outcome.answers
        if outcome.figures["thresholds"]:
            curves[title] = metrics.by_threshold(truth, given.positive_scores)
            points[title] = outcome.figures["recall"], outcome.figures["precision"]
        else:
            # A right answer counts if its score reaches the threshold; recall is over all examples.
            right = given.predicted == truth
            curve = metrics.by_threshold(right, given.given_scores)
            curves[title] = curve._replace(recall=curve.recall * right.mean())
    yield plots.precision_recall_plot(curves, points)
    is_flag = bool(points)
    bins = {
        title: figures.reliability(truth, outcome.answers, is_flag)
        for title, outcome in outcomes.items()
    }
    yield plots.reliability_plot(bins, outcome="positive" if is_flag else "right")


def _worst_mistakes(comparison: Comparison, outcome: Outcome) -> Iterator[dict[str, object]]:
    """Yield the wrong answers given with most confidence, shared among the true labels."""
    given, truth, examples = outcome.answers, comparison.truth, comparison.examples
    wrong = np.flatnonzero((given.predicted != truth) & (given.predicted != metrics.ABSTAINED))
    wrong = wrong[np.argsort(-given.given_scores[wrong], kind="stable")]
    ranks = np.empty(len(wrong), np.int64)
    for label in np.unique(truth[wrong]):
        ranks[truth[wrong] == label] = np.arange((truth[wrong] == label).sum())
    worst = wrong[np.sort(ranks.argsort(kind="stable")[:WORST])]
    scores = given.given_scores
    if outcome.figures["thresholds"]:
        scores, worst = given.positive_scores, worst[truth[worst].argsort(kind="stable")]
    for i in worst.tolist():
        texts = [examples.samples[i]] if examples.unit == "tweet" else examples.samples[i]
        shown = ([texts[index] for index in given.evidence[i]] or texts)[:_TWEETS_SHOWN]
        yield {
            "truth": comparison.labels[truth[i]],
            "given": comparison.labels[given.predicted[i]],
            "score": scores[i],
            "texts": shown,
            "more": len(texts) - len(shown),
            "place": examples.table.place(examples.rows[i], whole_path=False),
        }
