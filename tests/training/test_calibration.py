import numpy as np
import pytest
from scipy.special import expit, softmax

from tamiz.errors import InputError
from tamiz.training import calibration


def test_platt_scaling_undoes_a_known_distortion():
    random = np.random.default_rng(0)
    margins = random.normal(-1, 2, 20_000)
    truth = random.random(20_000) < expit(margins)
    platt = calibration.fit_platt(truth, expit((margins - 1) / 2))
    assert platt == pytest.approx((2, 1), abs=0.1)


def test_platt_scaling_stays_finite_and_keeps_the_order():
    separable = calibration.fit_platt([0] * 5 + [1] * 5, [0.0] * 5 + [1.0] * 5)
    assert separable.apply([0, 1]) == pytest.approx([1 / 7, 6 / 7], abs=0.1)
    assert calibration.fit_platt([1] * 50 + [0] * 50, np.linspace(0.1, 0.9, 100)).slope > 0


@pytest.mark.parametrize("squashed", [False, True])
def test_several_labels_get_their_slope_and_intercepts_back(squashed):
    random = np.random.default_rng(0)
    margins = random.normal(0, 1, (20_000, 3))

    def shares(slope, intercepts):
        fitted = slope * margins + intercepts
        return softmax(np.log(expit(fitted)) if squashed else fitted, axis=1)

    true = shares(2, [0, -1, -2])
    truth = random.multinomial(1, true).argmax(axis=1)
    scores = expit(margins) if squashed else softmax(margins, axis=1)
    platt = calibration.fit_platt(truth, scores, one_vs_rest=squashed)
    assert np.abs(shares(*platt) - true).mean() < 0.01


def test_the_best_threshold_for_separable_scores_is_in_the_middle_of_the_gap():
    threshold = calibration.best_f1_threshold([0, 0, 1, 1], [0.1, 0.2, 0.8, 0.9])
    assert threshold == pytest.approx(0.5, abs=0.001)


@pytest.mark.parametrize(("count", "rate"), [(300, 0.05), (1000, 0.01), (5000, 0.02)])
def test_the_false_alarm_rate_holds_on_new_data_and_gives_little_away(count, rate):
    random = np.random.default_rng(0)
    # For uniform scores, the rate on unlimited new data is what lies above the threshold.
    rates = np.array(
        [1 - calibration.false_alarm_threshold(random.random(count), rate) for _ in range(300)]
    )
    assert np.mean(rates <= rate) > calibration.CONFIDENCE - 0.05
    assert 0.65 * rate < rates.mean() < rate


def test_tied_scores_are_not_flagged_past_the_rate():
    assert calibration.false_alarm_threshold([0.3] * 100, 0.1) == 0.3001


def test_a_rate_needs_enough_negative_examples():
    assert calibration.false_alarm_threshold(np.linspace(0, 0.5, 100), 0.01) == 0.5001
    with pytest.raises(InputError, match="99 negative examples: it takes 100"):
        calibration.false_alarm_threshold(np.linspace(0, 0.5, 99), 0.01)


def test_no_threshold_is_made_up_where_negatives_have_the_top_score():
    with pytest.raises(InputError, match="top score"):
        calibration.false_alarm_threshold([1.0] * 30 + [0.1] * 70, 0.1)
