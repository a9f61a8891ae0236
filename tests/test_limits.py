"""Past a limit the refusal comes before anything is played, and within the limits no tally overflows."""

from collections import Counter
from pathlib import Path

import numpy as np
import pytest

import bluffsim
from bluffsim.analyses.run import Run, RunJob
from bluffsim.analyses.scheduling.schedule import Schedule
from bluffsim.analyses.scheduling.seatings import every_seating, shifted_seatings
from bluffsim.analyses.scheduling.tournament import MAX_STRATEGIES
from bluffsim.api.common.arguments import MAX_GAMES
from bluffsim.reports.results.run import RunResult
from bluffsim.sim.engine.jobs.runner import Runner
from bluffsim.sim.engine.jobs.tally import Tally
from bluffsim.sim.variant_loader import ruleset
from bluffsim.strategies.loading.loader import line_up

MOST_TURNS = 1_000_000


@pytest.mark.parametrize(
    ("line", "limit"),
    [
        ("run --games 1001T", "1,000,000,000,000,000"),
        ("run --seed 18446744073709551616", "18,446,744,073,709,551,615"),
        ("run --players 11", "2 to 10"),
        ("run --variant judge --players 7", "2 to 6"),
        ("run --set max_turns=1000001", "1,000,000"),
        ("run --threads 1025", "1,024"),
        ("run --threads 257 --scheduler local", "256"),
        ("run --strategy big.py", "1 MB"),
        ("run --variant big.toml", "1 MB"),
        ("run --variant judge --set deck=big.csv", "1 MB"),
        ("compare " + "simple " * 21, "At most 20"),
        ("sweep --vary max_turns=1..1001 --games 1", "1,000 points"),
        ("sweep --vary players=3,4 --games 51B", "100,000,000,000 games"),
    ],
)
def test_past_a_limit_nothing_is_played(cli, monkeypatch, line, limit):
    monkeypatch.setattr(Runner, "__init__", lambda *arguments: pytest.fail("it began to play"))
    for name in ("big.py", "big.toml", "big.csv"):
        Path(name).write_text("#" * 1_000_001)
    refused = cli(line)
    assert refused.exit_code == 2 and limit in refused.stderr


def test_the_longest_games_are_counted_exactly():
    """These bots stall, so a seat's counters pass 16 bits, and a sum of squares 32."""
    result = bluffsim.run(f"multi-card+up-down:max_turns={MOST_TURNS}", strategy="simple", games=16, seed=1, rows=True)
    plays, lies = (result.rows.filter(regex=rf"^{name}_\d").sum(axis=1).tolist() for name in ("plays", "lies"))
    assert plays == result.rows["turns"].tolist() and max(plays) == MOST_TURNS
    moments = result._run.tally.moments("lies 0")
    assert (moments.first, moments.second_squared) == (sum(lies), sum(turns**2 for turns in plays))


def test_a_chunks_sums_of_squares_may_pass_64_bits():
    tally, most = Tally(), np.full(65_536, 2**31 - 1)
    tally.observe("pairs", [most] * 10, [most])
    assert tally.moments("pairs").first_squared == 65_536 * (10 * (2**31 - 1)) ** 2


def test_the_last_deals_are_not_earlier_ones_again():
    rules = ruleset("multi-card")
    job = RunJob(Schedule.of(rules, line_up("simple", rules), 2**64 - 1))
    last = MAX_GAMES - 500
    assert job(range(last, last + 500)) != job(range(last % 2**32, last % 2**32 + 500))


def test_the_most_games_are_shown_saved_and_opened(tmp_path):
    small = bluffsim.run("multi-card", strategy="simple", games=1000, seed=1)
    run, times = small._run, MAX_GAMES // 1000
    tally = Tally(
        {name: [number * times for number in sums] for name, sums in run.tally.sums.items()},
        {"turns": Counter({turns: games * times for turns, games in run.tally.histogram("turns").items()})},
    )
    RunResult(Run(run.setup, run.line_up, False, tally, MAX_GAMES)).save(tmp_path / "r.json")
    large = bluffsim.load(tmp_path / "r.json")
    assert large.seats["win_rate"].tolist() == pytest.approx(small.seats["win_rate"].tolist())
    assert large.rates["rate"].tolist() == pytest.approx(small.rates["rate"].tolist())
    assert large.turns["mean"] == pytest.approx(small.turns["mean"])
    assert "1,000,000,000,000,000 games" in repr(large) and large.to_csv()


@pytest.mark.parametrize("seats", [2, 5, 9, 10])
def test_what_a_strategy_does_on_one_deal_of_a_comparison_fits_32_bits(seats):
    for strategies in (2, 3, 4, MAX_STRATEGIES):
        seatings = every_seating(strategies, seats) or shifted_seatings(strategies, seats)
        assert sum(seating.count(0) for seating in seatings) * MOST_TURNS < 2**31
