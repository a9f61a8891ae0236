"""A case is some rules and the players at the table. It knows which games measure it, and then its figures."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from math import inf, sqrt
from typing import Literal, NamedTuple

from bluffsim.analyses.balance.jobs import DramaJob, ExamplesJob, SwapJob
from bluffsim.analyses.run import Run, RunJob
from bluffsim.analyses.schedule import Schedule
from bluffsim.analyses.setup import Setup
from bluffsim.analyses.stats import intervals
from bluffsim.analyses.stats.intervals import Estimate, wilson
from bluffsim.analyses.stats.verdicts import Verdict
from bluffsim.sim.engine.bot import Bot
from bluffsim.sim.engine.runner import Job, Runner
from bluffsim.sim.engine.tally import Tally
from bluffsim.sim.interrupts import uninterrupted
from bluffsim.sim.rules.game import HANDICAPS
from bluffsim.sim.rules.variants import Ruleset
from bluffsim.strategies.loading.loader import seated

LADDER = ("casual", "regular", "expert")
_SIDE_SHARE, _SIDE_LEAST = 4, 2000  # the other measures need fewer deals than a verdict on the seats


class Swap(NamedTuple):
    """One player's chance of winning, as it was and after a swap, on the same deals."""

    games: int
    before: Estimate
    after: Estimate
    gain: Estimate
    tested: bool  # false if the swap altered no game

    @property
    def loss(self) -> Estimate:
        return intervals.negated(self.gain)


class Part(NamedTuple):
    """Some games to be played, and the tally that they add to."""

    job: Job
    deals: range
    tally: Tally


def games_in(parts: Sequence[Part]) -> int:
    return sum(len(part.deals) * part.job.games_per_unit for part in parts)


def play(parts: Sequence[Part], runner: Runner) -> None:
    """Each tally grows a whole chunk at a time, so what was played before Ctrl-C stands."""
    runner.progress.expect(games_in(parts))
    for index, _, tally in runner.chunks([(part.job, part.deals) for part in parts]):
        with uninterrupted():
            total = parts[index].tally
            total += tally


@dataclass(eq=False)
class Case:
    ruleset: Ruleset
    bots: Sequence[Bot]  # the last fills the remaining seats
    seed: int
    pace: float  # seconds a turn
    examples: bool = False  # whether to look out for games to replay
    looks: int = 1  # how often the seats may be judged
    verdict: Verdict = "undecided"
    tallies: dict[str, Tally] = field(default_factory=dict)

    @property
    def players(self) -> int:
        return self.ruleset.rules.players

    @cached_property
    def schedule(self) -> Schedule:
        return Schedule.of(self.ruleset, seated(self.bots, self.players), self.seed)

    @property
    def warnings(self) -> list[str]:
        return [*self.ruleset.rules.warnings(), *self.schedule.tables[0].warnings]

    def seats_part(self, deals: range) -> Part:
        vars(self).pop("run", None)
        return self._part("seats", (ExamplesJob if self.examples else RunJob)(self.schedule), deals)

    def handicaps_part(self, games: int) -> Part:
        job = SwapJob.of(self.schedule, {name: partial(Bot.barred_from, handicap=name) for name in HANDICAPS})
        return self._part("swaps", job, _side_deals(games))

    def parts(self, games: int, casual: Bot, expert: Bot) -> list[Part]:
        """For every measure."""
        beginners = Schedule.of(self.ruleset, [casual] * self.players, self.seed)
        return [
            self.seats_part(range(games)),
            self.handicaps_part(games),
            self._part("swaps", SwapJob(beginners, {"skill": (expert,)}), _side_deals(games)),
            self._part("drama", DramaJob(self.schedule), _side_deals(games)),
        ]

    def _part(self, name: str, job: Job, deals: range) -> Part:
        return Part(job, deals, self.tallies.setdefault(name, Tally()))

    @cached_property
    def run(self) -> Run:
        schedule = self.schedule
        setup = Setup.of(self.ruleset, schedule.bots, self.seed)
        return Run(setup, schedule.seatings[0], False, self.tallies["seats"])

    @property
    def wins(self) -> list[int]:
        return self.tallies["seats"].sums["seat wins"]

    @property
    def best_seat(self) -> int:
        return self.wins.index(max(self.wins)) + 1

    @property
    def worst_seat(self) -> int:
        return self.wins.index(min(self.wins)) + 1

    @property
    def lead(self) -> Estimate:
        """Of the best seat over the worst. The interval allows for every pair of seats, and for every look."""
        z = intervals.z_for(intervals.ALPHA / (self.players * (self.players - 1) / 2 * self.looks))
        lead = intervals.gap(max(self.wins), min(self.wins), self.run.games, z)
        return Estimate(lead.value, max(lead.low, 0.0), max(lead.high, lead.value))

    @property
    def seats_differ(self) -> bool:
        return intervals.sign(self.lead) > 0

    @property
    def stalls(self) -> bool:
        return self.verdict == "mostly unfinished"

    @property
    def seldom_won(self) -> bool:
        """Nobody leads where nobody wins, so the lead then says nothing."""
        return self.stalls or self.verdict == "mostly drawn"

    @property
    def unwon(self) -> tuple[str, Estimate]:
        """What becomes of most games, if they are seldom won, and of what share."""
        return ("unfinished", self.run.unfinished_share) if self.stalls else ("drawn", self.run.drawn_share)

    def turns(self, percent: int) -> Estimate:
        """A percentile of the length. Unfinished games count at the cap."""
        return percentile(self.run.tally.histogram("turns"), percent)

    def minutes(self, turns: Estimate) -> Estimate:
        return turns.scaled(self.pace / 60)

    def printed_time(self) -> dict[Literal["shorter", "within", "longer"], Estimate]:
        """The shares of games against the playing time on the box, if the game has one."""
        if not (printed := self.ruleset.game.printed_minutes):
            return {}
        lengths, games = self.run.tally.histogram("turns").items(), self.run.games
        shorter = sum(count for turns, count in lengths if turns * self.pace < 60 * printed[0])
        longer = sum(count for turns, count in lengths if turns * self.pace > 60 * printed[1])
        return {
            "shorter": wilson(shorter, games),
            "within": wilson(games - shorter - longer, games),
            "longer": wilson(longer, games),
        }

    @property
    def usual_time(self) -> str | None:
        """Where most games fall against the printed time, if that is clear."""
        return next((name for name, share in self.printed_time().items() if share.low > 0.5), None)

    def swap(self, name: str) -> Swap:
        """`skill`: a casual player becomes an expert. `lying`, `calling`: a player is barred from it."""
        games, before, after, both, differ = self.tallies["swaps"].sums[name]
        gain = intervals.gap(after - both, before - both, games)
        return Swap(games, wilson(before, games), wilson(after, games), gain, differ > 0)

    @property
    def lead_changes(self) -> Estimate | None:
        return _mean(self.tallies["drama"].histogram("lead changes"))

    @property
    def comebacks(self) -> Estimate | None:
        """How often the leader at half time loses, of the games won that had one."""
        lost, led = self.tallies["drama"].sums["half time"]
        return wilson(lost, led) if led else None

    @property
    def idle_turns(self) -> Estimate | None:
        """How long the first player out waits for the end, on average."""
        return _mean(self.tallies["drama"].histogram("idle"))

    def rates(self, topic: str) -> dict[str, Estimate | None]:
        """By the game's names for them. None for what never came up."""
        rates = self.ruleset.game.rates_under(self.ruleset.rules)
        return {rate.name: intervals.share(self.run.tally.moments(rate.name)) for rate in rates if rate.topic == topic}

    @property
    def chances(self) -> dict[str, Estimate]:
        """Of each strategy, for each seat that it takes."""
        rows = zip(*(self.run.strategies[name] for name in ("strategy", "win_rate", "low", "high")), strict=True)
        return {label: Estimate(*chance) for label, *chance in rows}

    @property
    def typical_game(self) -> tuple[int, int] | None:
        """The number, from 1, and the length of an early game that finished nearest to the median."""
        finished = [(game, turns) for game, turns in enumerate(self.run.tally.sums["first lengths"], 1) if turns]
        median = self.turns(50).value
        return min(finished, key=lambda game: abs(game[1] - median), default=None)

    @property
    def unfinished_game(self) -> int | None:
        return min((deal + 1 for deal in self.run.tally.histogram("unfinished deals")), default=None)


def _side_deals(games: int) -> range:
    return range(max(games // _SIDE_SHARE, min(games, _SIDE_LEAST)))


def _mean(histogram: Counter[int]) -> Estimate | None:
    return intervals.mean(histogram)[0] if histogram.total() > 1 else None


def percentile(histogram: Counter[int], percent: int) -> Estimate:
    """Of lengths, with the interval that the order statistics give. Too few games give no bound on that side."""
    margin = intervals.Z * sqrt(percent * (100 - percent) / histogram.total())
    low = intervals.percentile(histogram, percent - margin) if percent - margin > 0 else 1
    high = intervals.percentile(histogram, percent + margin) if percent + margin < 100 else inf
    return Estimate(intervals.percentile(histogram, percent), low, high)
