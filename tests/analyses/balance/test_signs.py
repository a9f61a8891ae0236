from bluffsim.analyses.balance.ranking import Ranking
from bluffsim.analyses.stats.intervals import Estimate


def test_a_worth_that_just_clears_zero_is_no_finding_among_many():
    narrowly = {"narrowly": Estimate(0.011, 0.001, 0.021)}
    others = {"clearly": Estimate(0.03, 0.02, 0.04), "costs": Estimate(-0.03, -0.04, -0.02)}
    assert Ranking.of(narrowly).signs() == (["narrowly"], [])
    assert Ranking.of(narrowly | others).signs() == (["clearly"], ["costs"])
