from collections import Counter
from itertools import permutations

import numpy as np
import pytest
from scipy import stats

import bluffsim
from bluffsim.analyses.run import Run
from bluffsim.analyses.scheduling import decision_rows
from bluffsim.analyses.scheduling.seatings import balanced
from bluffsim.analyses.stats import intervals
from bluffsim.sim.engine.jobs.tally import Tally
from bluffsim.strategies.cheat import simple

MIXED = ["simple:doubt=0.3", "simple:doubt=0", "simple"]


@pytest.mark.parametrize(("variant", "strategy"), [("multi-card", MIXED), ("judge+donut-round", ["random", "simple"])])
def test_threads_change_nothing(variant, strategy):
    one, three = (bluffsim.run(variant, strategy=strategy, games=30_001, seed=5, threads=n) for n in (1, 3))
    assert one.games == 30_001 and one.to_dict() == three.to_dict()


def test_the_figures_are_those_of_the_rows():
    result = bluffsim.run("multi-card:max_turns=90", strategy=MIXED, games=3001, seed=2, rows=True)
    rows = result.rows
    assert rows["deal"].tolist() == list(range(1, 3002))
    assert 0 < result.unfinished == rows["winner"].isna().sum()
    assert result.seats["wins"].tolist() == [(rows["winner"] == seat).sum() for seat in range(1, 5)]
    assert result.strategies["wins"].tolist() == [(rows["winning_strategy"] == name).sum() for name in MIXED]
    assert result.strategies["win_rate"].iloc[2] == pytest.approx(result.strategies["wins"].iloc[2] / 3001 / 2)
    assert result.turns["mean"] == pytest.approx(rows["turns"].mean())
    assert result.turns["median"] == rows["turns"].median()
    calls = result.rates.query("measure == 'calls'").set_index("strategy")["count"]
    for name in MIXED:
        assert calls[name] == sum(rows[f"calls_{seat}"][rows[f"seat_{seat}"] == name].sum() for seat in range(1, 5))


def test_fixed_seats_keep_the_order():
    rows = bluffsim.run("multi-card", strategy=MIXED, games=20, fixed_seats=True, rows=True).rows
    assert rows.filter(like="seat_").drop_duplicates().to_numpy().tolist() == [[*MIXED, "simple"]]


def test_decision_rows_are_the_same_games():
    result = bluffsim.run("multi-card", strategy=MIXED, games=5, seed=3, rows=True, decisions=3)
    decisions, rows = result.decisions, result.rows.head(3)
    assert decisions.groupby("deal")["turn"].max().tolist() == rows["turns"].tolist()
    right = decisions.query("decision == 'doubt' and chose_yes and true_lie").groupby("deal").size()
    assert right.tolist() == rows.filter(like="right_calls").sum(axis=1).tolist()


@pytest.mark.parametrize("compile", [True, False])
def test_a_plays_row_says_who_called_it(compile):
    mine = bluffsim.Strategy(simple.doubt, base="random")
    table = {"strategy": [mine, "simple"], "games": 30, "seed": 3, "compile": compile}
    result = bluffsim.run("multi-card+passing:callers=random", **table, rows=True, decisions=30)
    plays = result.decisions.query("decision == 'play'")
    for column, by in (("called", "seat"), ("calls", "caller")):
        counted = plays[plays["called"]].groupby(["deal", by]).size().unstack(fill_value=0)
        assert counted.to_numpy().tolist() == result.rows.filter(regex=rf"^{column}_\d").to_numpy().tolist()
    assert plays["caller"].isna().tolist() == (~plays["called"]).tolist()


def test_a_claims_row_says_who_doubted_it():
    result = bluffsim.run("number-bluff", strategy="simple", games=300, seed=3, rows=True, decisions=300)
    claims = result.decisions.query("decision == 'claim' and called")
    assert claims.groupby("caller").size().tolist() == result.rows.filter(regex=r"^doubts_\d").sum().tolist()


def test_decision_rows_end_with_the_game_that_passes_their_limit(monkeypatch):
    whole = bluffsim.run("multi-card", strategy=MIXED, games=9, seed=3, decisions=9).decisions
    monkeypatch.setattr(decision_rows, "_TURNS_AT_ONCE", 150)
    monkeypatch.setattr(decision_rows, "MAX_DECISION_ROWS", (whole["deal"] <= 5).sum())
    cut = bluffsim.run("multi-card", strategy=MIXED, games=9, seed=3, decisions=9).decisions
    assert cut.equals(whole[whole["deal"] <= 6])


@pytest.mark.parametrize(
    ("variant", "decision"), [("multi-card+miscount+passing+jokers", "play"), ("alternating+donut-round", "claim")]
)
def test_a_speakers_row_says_whether_it_lied(variant, decision):
    result = bluffsim.run(variant, strategy=["random", "simple"], games=3, seed=3, rows=True, decisions=3)
    spoken = result.decisions[result.decisions["decision"] == decision]
    assert spoken["true_lie"].notna().all() and spoken["true_lie"].nunique() == 2
    lies = spoken.groupby(["deal", "seat"])["true_lie"].sum().unstack(fill_value=0)
    assert lies.to_numpy().tolist() == result.rows.filter(regex=r"^lies_\d").to_numpy().tolist()


@pytest.mark.parametrize("seats", range(2, 11))
def test_seatings_balance_seats_and_neighbours(seats):
    seatings = balanced(range(seats))
    places = Counter(pair for seating in seatings for pair in enumerate(seating))
    follows = Counter((seating[seat - 1], seating[seat]) for seating in seatings for seat in range(seats))
    assert len(places) == seats**2 and len(set(places.values())) == 1
    assert follows.keys() == set(permutations(range(seats), 2)) and len(set(follows.values())) == 1


def test_one_among_copies_needs_only_the_rotations():
    assert sorted(balanced([0, 1, 1, 1])) == [(0, 1, 1, 1), (1, 0, 1, 1), (1, 1, 0, 1), (1, 1, 1, 0)]


@pytest.mark.parametrize(("wins", "games"), [(0, 10), (10, 10), (3, 17), (250_123, 1_000_000)])
def test_wilson_is_scipys(wins, games):
    assert intervals.wilson(wins, games)[1:] == pytest.approx(
        stats.binomtest(wins, games).proportion_ci(0.95, "wilson")
    )


def test_a_clustered_share_covers_the_truth():
    """Tolerance: 95% ± 2.5, which is 3.6 standard errors. Taking the plays as independent covers about half."""
    random, covered = np.random.default_rng(1), 0
    for _ in range(1000):
        plays, tally = random.integers(5, 80, 300), Tally()
        tally.observe("lies", [random.binomial(plays, random.beta(1, 3, 300))], [plays])
        _, low, high = intervals.share(tally.moments("lies"))
        covered += low <= 0.25 <= high
    assert 925 <= covered <= 975


def test_moments_do_not_overflow():
    tally, column = Tally(), np.full(1000, 2**31 - 1)
    tally.observe("large", [column, column], [column])
    top = 2**31 - 1
    assert tally.moments("large") == (1000, 2000 * top, 1000 * top, 4000 * top**2, 2000 * top**2, 1000 * top**2)


@pytest.mark.parametrize(("unfinished", "percent"), [(9, 90), (10, 90), (11, 90), (50, 50), (51, 50)])
def test_a_percentile_is_cut_off_just_when_it_stands_at_the_cap(unfinished, percent):
    lengths = Counter({20: 100 - unfinished, 5000: unfinished})
    run = Run(None, (0, 0), False, Tally({"games": [100, unfinished]}, {"turns": lengths}))
    assert run.cut_off(percent) == (intervals.percentile(lengths, percent) == 5000)
