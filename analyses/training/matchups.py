"""Plays one strategy at a table of another, or at its own, for about as many turns as training can spare."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import sqrt

from bluffsim.analyses.run import Run, RunJob
from bluffsim.analyses.scheduling.schedule import Schedule
from bluffsim.analyses.scheduling.tournament import Challenge
from bluffsim.analyses.setup import Setup
from bluffsim.analyses.stats import intervals
from bluffsim.analyses.stats.intervals import Estimate
from bluffsim.sim.core.variants import Ruleset
from bluffsim.sim.engine.bot import Bot
from bluffsim.sim.engine.jobs.runner import Runner

_TURNS_PER_ROUND, _MIN_TURNS, _MAX_TURNS = 3000, 20_000, 12_000_000
_PILOT_DEALS, _MIN_DEALS = 2, 10
_PYTHON_SLOWNESS = 100


def turns_for(rounds: int) -> int:
    """Return the turns of a matchup that judges so many rounds of training. They take about a twentieth as long."""
    return min(max(_TURNS_PER_ROUND * rounds, _MIN_TURNS), _MAX_TURNS)


@dataclass(frozen=True)
class Matchup:
    """The result of one strategy, taking each seat in turn, at a table of another."""

    games: int
    wins: Estimate
    unfinished: Estimate
    drawn: Estimate
    beaten: Estimate  # the share of the others that it finished ahead of, if the players play for place

    def gain(self, table: Run) -> Estimate:
        """Return the win rate minus the fair share at `table`, where the opponent has every seat.

        Where the players play for place, it is the share of the others beaten, minus the half that is fair.
        """
        unwon, for_place = table.unfinished + table.drawn, table.setup.ruleset.rules.plays_for_place
        error = intervals.margin(intervals.wilson(unwon, table.games)) / (2 if for_place else len(table.line_up))
        if table.wins.shared and not for_place:  # the number of winners varies too
            error = intervals.Z * _winners_deviation(table) / len(table.line_up) / table.games**0.5
        fair = (1 - unwon / table.games) / 2 if for_place else table.fair_share
        return intervals.minus(self.beaten if for_place else self.wins, Estimate(fair, fair - error, fair + error))


def _winners_deviation(table: Run) -> float:
    """Return the standard deviation of the number of seats that win a game."""
    wins = sum(table.wins.counts)
    squares = wins + sum(seats.bit_count() * (seats.bit_count() - 1) * n for seats, n in table.wins.shared.items())
    return sqrt(max(squares / table.games - (wins / table.games) ** 2, 0))


def play_matchups(
    ruleset: Ruleset, pairs: Sequence[tuple[Bot, Bot]], seed: int, turns: float, runner: Runner
) -> list[Matchup]:
    """Play the first bot of each pair at a table of the second, for about `turns` turns.

    A pilot on other deals converts the turns into a number of games.
    """
    pilots = [Challenge.of(ruleset, one, [others], seed, range(_PILOT_DEALS)) for one, others in pairs]
    runner.progress.expect(sum(pilot.games for pilot in pilots))
    jobs = []
    for pilot, tally in zip(pilots, runner.tally_each([(pilot, pilot.units) for pilot in pilots]), strict=True):
        slowness = _PYTHON_SLOWNESS if pilot.matches[0].in_python else 1
        played = max(tally.sums["turns"][0], pilot.games)  # a game file's game may end before its first turn
        deals = max(int(turns / slowness * _PILOT_DEALS / played), _MIN_DEALS)
        jobs.append(Challenge(pilot.schedule, range(_PILOT_DEALS, _PILOT_DEALS + deals)))
    runner.progress.expect(sum(job.games for job in jobs))
    outcomes = ("wins", "unfinished", "drawn", "beaten")
    return [
        Matchup(job.games, *(intervals.share(tally.moments(name)) or Estimate(0, 0, 0) for name in outcomes))
        for job, tally in zip(jobs, runner.tally_each([(job, job.units) for job in jobs]), strict=True)
    ]


def self_play_run(ruleset: Ruleset, bot: Bot, seed: int, turns: float, runner: Runner) -> Run:
    """Return a run of about `turns` turns, with the bot in every seat."""
    players = ruleset.rules.players
    games = _MIN_DEALS * players
    job = RunJob(Schedule.of(ruleset, [bot] * players, seed))
    slowness = _PYTHON_SLOWNESS if job.matches[0].in_python else 1
    lengths = runner.tally(job, range(games)).histogram("turns")
    games = max(int(turns / slowness / max(intervals.mean(lengths)[0].value, 1)), games)
    runner.progress.expect(games)
    return Run(Setup.of(ruleset, [bot], seed), (0,) * players, False, runner.tally(job, range(games)))
