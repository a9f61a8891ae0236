import numpy as np

from bluffsim.analyses.stats.intervals import Estimate, apart, wilson


def extremes_differ(rates, dice):
    found = [wilson(wins, 2000) for wins in dice.binomial(2000, rates)]
    return apart(min(found), max(found), among=len(found))


def test_the_extremes_of_many_equal_rates_are_seldom_called_apart():
    """Their 95% intervals miss each other in over half of these sweeps."""
    dice = np.random.default_rng(1)
    assert sum(extremes_differ([0.25] * 30, dice) for _ in range(4000)) <= 0.05 * 4000


def test_a_real_change_is_seen():
    dice = np.random.default_rng(1)
    assert all(extremes_differ(np.linspace(0.2, 0.3, 30), dice) for _ in range(20))


def test_a_ranking_of_many_needs_a_wider_gap_than_one_of_two():
    ends = Estimate(0.50, 0.49, 0.51), Estimate(0.521, 0.511, 0.531)
    assert apart(*ends, among=2)
    assert not apart(*ends, among=8)
