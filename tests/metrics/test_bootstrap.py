import numpy as np
import pytest

from termsteady.metrics.bootstrap import bootstrap
from termsteady.metrics.counts import Measured, percent


def resampled(*systems, resamples=1000, seed=1):
    """Each system is its documents' (right, total)."""
    return bootstrap(Measured("", systems, lambda counts: {"score": percent(*counts)}), resamples, seed)


def test_the_interval_is_that_of_a_proportion():
    (result,) = resampled([(index % 2, 1) for index in range(400)], resamples=4000)
    assert result.interval == pytest.approx((50 - 4.9, 50 + 4.9), abs=0.5)
    assert result.p_value is None


def test_pairing_finds_a_small_steady_gain_among_unequal_documents():
    baseline = [(right, 100) for right in range(10, 90, 4)]
    first, better, same = resampled(baseline, [(right + 1, 100) for right, _ in baseline], baseline)
    assert better.interval[0] < first.interval[1]
    assert (better.p_value, same.p_value) == (1 / 1001, 1)


def test_equally_good_systems_differ_at_about_the_stated_rate():
    random = np.random.default_rng(0)
    trials = [[[(right, 50) for right in random.binomial(50, 0.5, 40)] for _ in "ab"] for _ in range(200)]
    p_values = np.array([resampled(*systems, resamples=200)[1].p_value for systems in trials])
    assert 0.01 < np.mean(p_values < 0.05) < 0.10
    assert 0.4 < np.mean(p_values < 0.5) < 0.6


def test_undefined_scores_are_passed_over():
    nothing, sparse = resampled([(0, 0)] * 3, [(1, 2), (0, 0), (0, 0)])
    assert (nothing, sparse) == ((None, None), ((50, 50), None))
