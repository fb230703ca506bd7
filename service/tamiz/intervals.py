"""The interval of a share, for reports and summaries alike."""

from tamiz.limits import PLACES

#: The quantiles between which a 95% interval lies.
TAILS = (0.025, 0.975)


def share_interval(count: float, total: int) -> tuple[float, float, float]:
    """Return a share and the ends of its exact (Clopper-Pearson) interval."""
    from scipy.special import betaincinv  # Here, since most file jobs can start without SciPy.

    low = betaincinv(count, total - count + 1, TAILS[0]) if count else 0
    high = betaincinv(count + 1, total - count, TAILS[1]) if count < total else 1
    share, low, high = (round(float(each), PLACES) for each in (count / max(total, 1), low, high))
    return share, low, high
