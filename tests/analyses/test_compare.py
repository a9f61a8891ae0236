import io
import json

import pandas as pd
import pytest

import bluffsim
from bluffsim.analyses.compare import Comparison, shortest_cycles
from bluffsim.analyses.stats.paired import Rounds
from bluffsim.reports.results.compare import CompareResult
from bluffsim.sim.engine.jobs.tally import Tally

DOUBTERS = [f"simple:doubt={doubt}" for doubt in (0, 0.02, 0.05, 0.1, 0.2, 0.4, 0.8)]


def compare(*strategies, **arguments):
    return bluffsim.compare(*strategies, **{"variant": "multi-card", "seed": 1, "progress": False} | arguments)


@pytest.fixture(scope="module")
def three():
    return compare("random", "planner", "simple", games=3600, rows=True)


def test_planner_ranks_above_simple_above_random(three):
    assert three.ranking["strategy"].tolist() == ["planner", "simple", "random"]
    assert three.ranking["rank"].tolist() == [1, 2, 3]
    assert three.matchups["verdict"].tolist() == ["gains", "gains", "loses", "gains", "loses", "loses"]
    assert three.cycles == []


def test_the_matrix_agrees_with_a_run(three):
    run = bluffsim.run("multi-card", strategy=["planner", "simple"], games=4000, seed=2, progress=False)
    # Four standard errors, at 600 and 4,000 games.
    assert three.matrix.loc["planner", "simple"] == pytest.approx(run.strategies["win_rate"][0], abs=0.085)


def test_the_rows_add_up_to_the_figures(three):
    assert len(three.rows) == three.games == 3600
    assert three.rows["winning_strategy"].value_counts().to_dict() == dict(three.ranking[["strategy", "wins"]].values)
    lies = sum(three.rows[f"lies_{seat}"][three.rows[f"seat_{seat}"] == "simple"].sum() for seat in range(1, 5))
    assert three.rates.set_index(["strategy", "measure"]).loc[("simple", "lies"), "count"] == lies


@pytest.mark.parametrize(("players", "games"), [(2, 200), (9, 1600)])
def test_a_copy_is_seldom_called_different(players, games):
    """Where every seating is played the two win alike exactly. At nine players the tables are drawn."""
    seeds = range(200 if players == 2 else 2)
    results = [compare("simple", "simple", players=players, games=games, seed=seed) for seed in seeds]
    assert results[0].ranking["strategy"].sort_values().tolist() == ["simple", "simple #2"]
    assert sum(not result.ranking["tied_with"][0] for result in results) <= 0.05 * len(seeds)
    # 10 of 200 expected at most, and three standard deviations.
    assert sum((result.matchups["verdict"] != "unclear").any() for result in results) <= 0.095 * len(seeds) + 1


def test_more_strategies_than_seats_and_any_number_of_threads():
    one, two = (compare(DOUBTERS, games=5000, threads=threads, rows=True) for threads in (1, 3))
    assert one.to_dict() == two.to_dict()
    assert one.ranking["seats"].nunique() == 1
    assert one.rows["winning_strategy"].value_counts().to_dict() == dict(one.ranking[["strategy", "wins"]].values)
    assert one.rows.groupby("deal").size().unique().tolist() == [42]


def test_decision_rows_follow_the_games_into_a_later_round():
    result = compare(DOUBTERS, games=84, rows=True, decisions=43, settings={"max_turns": 6})
    last = result.decisions[result.decisions["deal"] == 2]
    game = result.rows[(result.rows["deal"] == 2) & (result.rows["seating"] == 1)].iloc[0]
    assert len(last) > 0
    assert all(row.strategy == game[f"seat_{row.seat}"] for row in last.itertuples())


@pytest.mark.parametrize("games", [1, 400])
def test_no_wins_and_all_wins_have_finite_intervals(games):
    result = compare("simple", "simple:doubt=1,doubt_last=0", "random", games=games, settings={"max_turns": 1})
    assert result.unfinished == result.games
    assert ((result.ranking["high"] > 0) & (result.ranking["high"] < 1) & (result.ranking["rank"] == 1)).all()
    assert "No game finished" in repr(result)
    best = compare("planner", "random:doubt=1", variant="passing", players=2, games=games).ranking.iloc[0]
    assert 0 < best["low"] < best["win_rate"] == best["high"] == 1


def test_cycles_of_any_length_are_found():
    assert shortest_cycles([(0, 1), (1, 2), (0, 2)]) == []
    assert shortest_cycles([(1, 2), (2, 3), (3, 4), (4, 1), (0, 1)]) == [(1, 2, 3, 4)]
    assert shortest_cycles([(0, 1), (1, 2), (2, 0), (2, 3), (3, 1)]) == [(0, 1, 2), (1, 2, 3)]


def test_a_cycle_is_named_and_a_mutual_gain_is_not_one(three):
    def with_gains(*gains):
        real = three._comparison
        challenges = {pair: Tally(dict(tally.sums)) for pair, tally in real.challenges.items()}
        for pair, tally in challenges.items():
            tally.sums["edge"] = [100, 800, 400, 6400, 3200, 1600] if pair in gains else [100, 0, 400, 0, 0, 1600]
        return CompareResult(Comparison(real.setup, Rounds(real.mixed.tallies), challenges))

    cycle = with_gains((1, 2), (2, 0), (0, 1))
    assert "planner beats simple beats random beats planner" in cycle.to_markdown()
    mutual = with_gains((1, 2), (2, 0), (0, 1), (1, 0))
    assert (mutual.cycles, mutual.to_dict()["mutual"]) == ([], [["planner", "random"]])


def test_the_command_in_each_format(cli, tmp_path):
    line = "compare simple simple:doubt=0.5 --variant multi-card --games 600 --seed 1"
    data = json.loads(cli(f"{line} --format json --out saved.json --chart chart.svg").stdout)
    assert data == json.loads((tmp_path / "saved.json").read_text())
    assert {"strategy", "win_rate", "low", "high"} <= data["ranking"][0].keys()
    assert "Alone against a table" in (tmp_path / "chart.svg").read_text()
    table = pd.read_csv(io.StringIO(cli(f"{line} --format csv").stdout))
    assert table["value"][:2].tolist() == pytest.approx([row["win_rate"] for row in data["ranking"]])
    assert "| rank | strategy |" in cli(f"{line} --format markdown").stdout


def test_plain_python_gives_the_same_figures(cli, tmp_path):
    (tmp_path / "mine.py").write_text('BASE = "simple"\n\ndef doubt(view):\n    return view.luck < 0.2\n')
    line = "compare mine.py simple --variant multi-card --games 12 --seed 1 --format json"
    assert cli(line).stdout == cli(f"{line} --no-compile").stdout != ""


@pytest.mark.parametrize(
    ("line", "message"),
    [("simple", "two strategies"), ("simple simpel", "Did you mean 'simple'"), ("simple " * 21, "At most 20")],
)
def test_wrong_input(cli, line, message):
    result = cli(f"compare {line}")
    assert result.exit_code == 2
    assert message in result.stderr
