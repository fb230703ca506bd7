import numpy as np

from tamiz.training import metrics
from tamiz.training.answers import Answers
from tamiz.training.decisions import Rule


def answers_of(scores):
    blanks = np.full((3, len(scores)), None)
    return Answers((scores >= 0.5).astype(int), np.column_stack([1 - scores, scores]), *blanks)


def test_a_threshold_is_not_measured_on_the_rows_that_chose_it():
    random, everyone, gaps = np.random.default_rng(0), np.ones(40, bool), []
    for _ in range(30):
        truth = np.arange(40) % 2
        scores = (0.3 * truth + 0.7 * random.random(40)).round(4)
        threshold, fair = Rule("tweet").decide(
            truth, answers_of(scores), everyone, np.arange(40), 0
        )
        flattering, honest = metrics.measure_together(
            truth, [scores >= threshold, fair.predicted], 2, None, 0
        )
        gaps.append(flattering.f1[0, 1] - honest.f1[0, 1])
    assert np.mean(gaps) > 0.02


def test_authors_are_not_all_flagged_for_the_sake_of_f1():
    truth, scores = np.arange(200) % 2, np.random.default_rng(0).random(200)
    assert Rule("tweet").threshold(truth, scores) < 0.2
    assert Rule("author").threshold(truth, scores) == 0.5
