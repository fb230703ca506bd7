import pytest
from scipy.special import expit

from tamiz.models.logistic import logistic_regression, penalty_grid


@pytest.mark.parametrize("C", [0.1, 1, 10])
def test_c_weighs_the_loss_against_the_penalty_in_any_release(C):
    [(name, [value])] = penalty_grid([C]).items()
    from_grid = logistic_regression(tol=1e-8).set_params(**{name: value})
    for model in (logistic_regression(C, tol=1e-8), from_grid):
        [[weight]] = model.fit([[1], [-1]], [1, 0]).coef_
        # Where the slope of weight² / 2 + C × the log loss is zero.
        assert weight == pytest.approx(2 * C * expit(-weight), rel=1e-4)
