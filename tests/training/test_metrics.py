import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn import metrics as reference

from tamiz.training import metrics
from tamiz.training.metrics import Figure


@settings(max_examples=15)
@given(st.lists(st.tuples(st.integers(0, 3), st.integers(-1, 3)), min_size=1, max_size=40))
def test_the_measures_are_scikit_learns_with_abstentions_as_wrong(pairs):
    truth, predicted = np.array(pairs).T
    found = metrics.measure(truth, predicted, 4)
    precision, recall, f1, _ = reference.precision_recall_fscore_support(
        truth, predicted, labels=range(4), zero_division=0
    )
    assert found.precision[0] == pytest.approx(precision)
    assert found.recall[0] == pytest.approx(recall)
    assert found.f1[0] == pytest.approx(f1)
    assert found.macro_f1[0] == pytest.approx(f1[np.unique(truth)].mean())
    assert found.accuracy[0] == pytest.approx(np.mean(truth == predicted))


def test_an_interval_has_the_width_that_theory_gives():
    right = np.arange(1000) < 800
    accuracy = Figure.from_draws(metrics.measure(np.ones(1000), right).accuracy)
    margin = 1.96 * np.sqrt(0.8 * 0.2 / 1000)
    assert accuracy == pytest.approx((0.8, 0.8 - margin, 0.8 + margin), abs=0.004)


def test_rows_that_repeat_within_a_group_do_not_narrow_the_interval():
    groups = np.arange(100).repeat(25)
    _, low, high = Figure.from_draws(
        metrics.measure(np.ones(2500), groups < 80, 2, groups).accuracy
    )
    assert high - low == pytest.approx(2 * 1.96 * np.sqrt(0.8 * 0.2 / 100), abs=0.02)


def test_models_measured_together_share_their_resamples():
    truth, predicted = np.random.default_rng(0).integers(2, size=(2, 200))
    first, second = metrics.measure_together(truth, [predicted, predicted], 2, None, 0)
    assert first.accuracy.std() > 0
    assert (first.f1 == second.f1).all()


def test_the_confusion_matrix_has_a_column_for_abstentions():
    assert metrics.confusion([0, 0, 1, 1], [0, 1, 1, -1]).tolist() == [[1, 1, 0], [0, 1, 1]]


def test_a_rate_of_zero_still_has_an_interval():
    assert metrics.rate(0, 100) == (0, 0, pytest.approx(0.0362, abs=1e-4))


def test_a_threshold_flags_the_scores_at_or_above_it_and_no_abstention():
    curve = metrics.by_threshold([0, 1, 0, 1, 1], [0.1, 0.4, 0.4, 0.9, np.nan])
    assert curve.thresholds.tolist() == [0.1, 0.4, 0.9]
    assert curve.precision == pytest.approx([2 / 4, 2 / 3, 1])
    assert curve.recall == pytest.approx([2 / 3, 2 / 3, 1 / 3])
    assert curve.false_alarms == pytest.approx([1, 1 / 2, 0])


def test_an_abstention_ranks_last():
    assert metrics.auc([0, 1, 1], [0.0, np.nan, 0.9]) == 0.5


def test_reliability_compares_each_bins_score_with_its_share():
    bins = metrics.reliability([0, 0, 1, 0, 1], [0.0, 0.04, 1.0, 0.9, np.nan])
    assert bins.scores == pytest.approx([0.02, 0.95])
    assert bins.observed.tolist() == [0, 0.5]
    assert bins.error == pytest.approx((0.02 + 0.45) / 2)


def test_paired_draws_of_the_auc_begin_with_the_datas_own():
    random = np.random.default_rng(0)
    truth = random.integers(2, size=200)
    scores = [(truth + noise * random.normal(size=200)).round(1) for noise in (0.5, 2)]
    draws = metrics.auc_draws(truth, [*scores, scores[0]], np.arange(200) // 2, seed=0)
    assert draws[:2, 0] == pytest.approx([metrics.auc(truth, each) for each in scores])
    assert np.array_equal(draws[0], draws[2])
    assert 0.02 < draws[1].std() < 0.06
