"""The error rates of verdicts, on simulated tables whose truth is known."""

import numpy as np
import pytest

from bluffsim.analyses.balance.study import GROWTH, LOOKS
from bluffsim.analyses.stats.verdicts import Evidence, verdicts

EVEN = [0.25] * 4
JUST_FAIR = [0.275, 0.275, 0.225, 0.225]  # four pairs stand at the tolerance: the hardest fair table
JUST_UNFAIR = [0.2751, 0.25, 0.25, 0.2249]


def judged(tables, games, rng, looks=LOOKS, tolerance=0.05):
    """Spends games as a report does: only where a verdict is open."""
    evidence = [Evidence(tolerance, looks) for _ in tables]
    wins, found = [np.zeros(len(table), int) for table in tables], ["undecided"] * len(tables)
    for look in range(looks):
        for shown, won, table, verdict in zip(evidence, wins, tables, found, strict=True):
            if verdict == "undecided":
                won += rng.multinomial(games * GROWTH**look - won.sum(), table)
                shown.look(won.tolist(), int(won.sum()))
        found = verdicts(evidence)
    return found


@pytest.mark.parametrize(
    ("table", "tables", "games", "wrong"),
    [
        (EVEN, 10, 12, "unfair"),
        (EVEN, 10, 1000, "unfair"),
        (JUST_FAIR, 1, 10_000, "unfair"),
        (JUST_FAIR, 10, 10_000, "unfair"),
        ([0.525, 0.475], 10, 10, "unfair"),
        (JUST_UNFAIR, 1, 10_000, "fair"),
        (JUST_UNFAIR, 10, 10_000, "fair"),
    ],
)
def test_under_one_report_in_twenty_has_any_wrong_verdict(table, tables, games, wrong):
    """Each kind of error is promised 2.5%, and 5% is over three standard errors above that."""
    rng = np.random.default_rng(1)
    assert np.mean([wrong in judged([table] * tables, games, rng) for _ in range(400)]) < 0.05


def test_size_decides_and_not_significance():
    tables = [[0.26, 0.25, 0.25, 0.24], [0.28, 0.25, 0.25, 0.22]]
    assert judged(tables, 10**7, np.random.default_rng(1), looks=1) == ["fair", "unfair"]
    assert judged(tables, 10**7, np.random.default_rng(1), looks=1, tolerance=0.01) == ["unfair", "unfair"]


def verdict(wins, games):
    evidence = Evidence(0.05)
    evidence.look(wins, games)
    return verdicts([evidence])[0]


@pytest.mark.parametrize("wins", [[1, 0, 0, 0], [3, 0], [25, 25, 25, 25], [100, 100]])
def test_too_few_games_decide_nothing(wins):
    assert verdict(wins, sum(wins)) == "undecided"


def test_unfinished_games_never_make_a_table_fair():
    assert verdict([10_000] * 4, 100_000) == "mostly unfinished"
    assert verdict([0] * 4, 1000) == "mostly unfinished"
    assert verdict([0] * 4, 2) == "undecided"
    assert verdict([17_000, 15_000, 15_000, 13_000], 100_000) == "undecided"  # 4 points of all, 6.7 of the finished


def test_the_p_values_are_corrected_for_every_planned_look():
    once, often = Evidence(0.05), Evidence(0.05, looks=4)
    for evidence in (once, often):
        evidence.look([5400, 4600], 10_000)
    assert often.p_unfair == pytest.approx(4 * once.p_unfair)


def test_draws_never_make_a_table_fair():
    tilted, even = Evidence(0.05), Evidence(0.05)
    tilted.look([17_000, 15_000, 15_000, 13_000], 100_000, drawn=40_000)  # 4 points of all, 6.7 of those won
    even.look([15_000] * 4, 100_000, drawn=40_000)
    assert verdicts([tilted, even]) == ["undecided", "fair"]
