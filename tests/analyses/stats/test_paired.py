import numpy as np
import pytest

from bluffsim.analyses.stats import paired
from bluffsim.sim.engine.jobs.tally import Tally


def observed(first, second):
    tally = Tally()
    tally.observe("x", [np.array(first)], [np.array(second)])
    return tally


def test_holm_steps_down_and_stops_at_the_first_failure():
    assert paired.holm({"a": 0.012, "b": 0.016, "c": 0.03, "d": 0.04}) == {"a", "b"}
    assert paired.holm({"a": 0.02, "b": 0.02, "c": 0.02}) == set()
    assert paired.holm({"a": 0.04, "b": 0.01, "c": 0.02}) == {"a", "b", "c"}
    assert paired.holm({"a": 0.04, "b": 0.01, "c": 0.03}) == {"b"}
    assert paired.holm({"a": 0.04, "b": 0.01, "c": 0.02}, alpha=0.025) == set()


def test_the_deal_is_the_observation_however_many_games_it_has():
    assert paired.p_value(observed([100, 100], [0, 0]).moments("x")) > 0.1
    assert paired.p_value(observed([1] * 30, [0] * 30).moments("x")) < 1e-6
    assert paired.p_value(observed([3, 1], [3, 1]).moments("x")) == 1


def test_a_lead_covers_the_truth_95_times_in_100():
    dice, covered = np.random.default_rng(1), 0
    for _ in range(1000):
        luck = dice.uniform(0, 0.8, 400)
        lead = paired.lead(observed(dice.binomial(4, luck + 0.1), dice.binomial(4, luck)).moments("x"), 4)
        covered += lead.low <= 0.1 <= lead.high
    assert covered == pytest.approx(952, abs=22)  # three standard deviations


def test_a_difference_that_comes_from_the_draw_of_the_tables_is_not_significant():
    dice, by_deal, by_round, covered = np.random.default_rng(2), 0, 0, 0
    for _ in range(200):
        wins = [dice.binomial(10, dice.uniform(0.4, 0.6), 100) for _ in range(20)]
        rounds = paired.Rounds([observed(won, 10 - won) for won in wins])
        by_deal += paired.p_value(rounds.by_deal("x")) < 0.05
        by_round += rounds.p_value("x") < 0.05
        share = paired.Rounds([observed(won, [10] * 100) for won in wins]).share("x")
        covered += share.low <= 0.5 <= share.high
    assert by_deal > 80
    assert by_round <= 19  # 10 expected, and three standard deviations
    assert covered >= 181
