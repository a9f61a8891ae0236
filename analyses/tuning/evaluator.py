"""Scores a search's candidates, each alone against the same opponents, and keeps track of the search's budget.

Every call to `deal` gives new deals, so nothing is tested on the games that selected it.
"""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from math import inf

import numpy as np

from bluffsim.analyses.scheduling.tournament import Challenge, SharedDeals
from bluffsim.sim.core.variants import Ruleset
from bluffsim.sim.engine.bot import Bot
from bluffsim.sim.engine.jobs.runner import Runner
from bluffsim.sim.engine.jobs.tally import Tally
from bluffsim.sim.engine.match import Match

LONG_GAME = 200  # turns; a longer game counts as more than one in a budget, so that stalling costs no more time
_PILOT_DEALS = 4


class OutOfTime(Exception):
    """The deadline that `Evaluator.allow` set has passed."""


@dataclass(frozen=True)
class Budget:
    games: float
    seconds: float = inf
    endless: bool = False  # `games` only sets the pace: the search goes on until the time is up


@dataclass(frozen=True)
class PairedChallenges(SharedDeals):
    """A job that plays several challengers on the same deals, and measures each against the first."""

    challenges: tuple[Challenge, ...]

    @property
    def matches(self) -> list[Match]:
        return [match for challenge in self.challenges for match in challenge.matches]

    @property
    def games(self) -> int:
        return sum(challenge.games for challenge in self.challenges)

    def __call__(self, units: range) -> Tally:
        deals, tally = self.batches(units), Tally()
        games = np.full(len(deals), len(self.schedule.seatings))
        outcomes = [challenge.outcomes(deals) for challenge in self.challenges]
        for place, (counts, turns) in enumerate(outcomes):
            tally.observe_each({f"{name} {place}": ([count], [games]) for name, count in counts.items()})
            tally.observe(f"lead {place}", [outcomes[0][0]["wins"]], [counts["wins"]])
            tally.add("turns", [turns])
        return tally


class Evaluator:
    """Plays candidates at a table of each of `opponents`, all weighted alike."""

    def __init__(self, ruleset: Ruleset, opponents: Sequence[Bot], seed: int, runner: Runner, budget: Budget) -> None:
        self.ruleset, self.opponents, self.seed = ruleset, tuple(opponents), seed
        self.runner, self.budget = runner, budget
        self.games_per_deal = ruleset.rules.players * len(opponents)
        self.games = self.turns = self.dealt = 0
        self.spent = 0.0  # of the budget
        self.deadline = inf
        self._started = self._expected = 0.0

    def prepare(self, bots: Sequence[Bot]) -> None:
        """Compile, start the clock, and learn how long games are."""
        matches = [match for bot in bots for match in self._challenge(bot, range(1)).matches]
        self.runner.compile(matches)
        self._started = time.monotonic()
        self.wins(bots, self.deal(_PILOT_DEALS))

    def allow(self, share: float) -> None:
        """Set the deadline to this share of the budget's time. After it, playing raises `OutOfTime`."""
        self.deadline = self._started + share * self.budget.seconds

    def deals_for(self, budget: float, candidates: int = 1) -> int:
        """Return how many deals each of so many candidates can play for this much of the budget."""
        cost = max(self.turns / max(self.games, 1) / LONG_GAME, 1)
        return max(int(budget / cost / candidates / self.games_per_deal), 1)

    def wins(self, bots: Sequence[Bot], deals: range) -> list[int]:
        """Return each bot's wins on these deals."""
        jobs = [self._challenge(bot, deals) for bot in bots]
        wins = [0] * len(bots)
        for place, _, tally in self.runner.chunks([(job, job.units) for job in jobs]):
            wins[place] += tally.moments("wins").first
            self._charge(tally.moments("wins").second, tally)
        return wins

    def order(self, bots: Sequence[Bot], budget: float) -> list[int]:
        """Return the bots' indexes from the most wins to the fewest, on new deals. Ties keep their order."""
        wins = self.wins(bots, self.deal(self.deals_for(budget, len(bots))))
        return sorted(range(len(bots)), key=lambda place: -wins[place])

    def compare(self, bots: Sequence[Bot], deals: int, total: Tally | None = None) -> Tally:
        """Return the bots' paired tally on new deals. It adds to `total` as it goes, so an interruption loses none."""
        dealt, total = self.deal(deals), Tally() if total is None else total
        challenges = tuple(self._challenge(bot, dealt) for bot in bots)
        job = PairedChallenges(challenges[0].schedule, dealt, challenges)
        for _, _, tally in self.runner.chunks([(job, job.units)]):
            total += tally
            self._charge(tally.moments("wins 0").second * len(bots), tally)
        return total

    def habits(self, bot: Bot, deals: int) -> Tally:
        """Return a tally of how the bot, which is strategy 0, and its opponents play."""
        job = SharedDeals(self._challenge(bot, range(1)).schedule, self.deal(deals))
        self.games += job.games
        return self.runner.tally(job, job.units)

    def _challenge(self, bot: Bot, deals: range) -> Challenge:
        return Challenge.of(self.ruleset, bot, self.opponents, self.seed, deals)

    def deal(self, deals: int) -> range:
        """Return so many deals that have not been used yet."""
        self.dealt += deals
        return range(self.dealt - deals, self.dealt)

    def _charge(self, games: int, tally: Tally) -> None:
        """Count some games against the budget and the progress bar, and raise `OutOfTime` after the deadline."""
        turns = tally.sums["turns"][0]
        self.games, self.turns = self.games + games, self.turns + turns
        cost = max(games, turns / LONG_GAME)
        self.spent += cost
        self.runner.progress.advance(cost - games)  # the runner has reported the games themselves
        in_time = self.spent * self.budget.seconds / max(time.monotonic() - self._started, 1e-6)
        expected = in_time if self.budget.endless else min(in_time, self.budget.games)
        self.runner.progress.expect(expected - self._expected)
        self._expected = expected
        if time.monotonic() > self.deadline:
            raise OutOfTime
