"""`Case`, a ruleset and a line-up: it lists the games that measure it, and gives its figures once they are played.

The balance report, sweeps and the rule search are all made of cases.
"""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from math import inf, sqrt
from typing import NamedTuple

from bluffsim.analyses.balance.jobs import ComebacksJob, ExamplesJob, ParticipationJob, SwapJob
from bluffsim.analyses.run import Run, RunJob
from bluffsim.analyses.scheduling.schedule import Schedule
from bluffsim.analyses.setup import Setup
from bluffsim.analyses.stats import intervals
from bluffsim.analyses.stats.intervals import Estimate, wilson
from bluffsim.analyses.stats.verdicts import Verdict
from bluffsim.analyses.stats.wins import Wins
from bluffsim.sim.core.game import HANDICAPS
from bluffsim.sim.core.variants import Ruleset
from bluffsim.sim.engine.bot import Bot
from bluffsim.sim.engine.jobs.runner import Job, Runner
from bluffsim.sim.engine.jobs.tally import Tally
from bluffsim.sim.util.interrupts import uninterrupted
from bluffsim.sim.util.text import format_value
from bluffsim.strategies.learned.player import is_players_name, is_trusted
from bluffsim.strategies.loading.loader import reseated, seated

UNBARRED = "free"  # the key of the player with no handicap, beside those in HANDICAPS
_HANDICAP_MEASURES = ("bluffing", "calling")
_COMEBACKS_MEASURES = ("lead_changes", "comebacks", "idle_minutes", "no_turn", "wait_minutes")
_COMEBACKS = "drama"  # the name of their tally in saved sweeps
_SIDE_SHARE, _MIN_SIDE_DEALS = 4, 2000  # the other measures need fewer deals than a verdict on the seats
_MIN_LEARNED_DEALS = 500  # for learned players, whose games are slow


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


class WorkItem(NamedTuple):
    """Some games to be played, and the tally that they add to."""

    job: Job
    deals: range
    tally: Tally


def games_in(items: Sequence[WorkItem]) -> int:
    return sum(len(item.deals) * item.job.games_per_unit for item in items)


def play_items(items: Sequence[WorkItem], runner: Runner) -> None:
    """Play the items into their tallies. Each grows a whole chunk at a time, so Ctrl-C keeps what was played."""
    runner.progress.expect(games_in(items))
    for index, _, tally in runner.chunks([(item.job, item.deals) for item in items]):
        with uninterrupted():
            total = items[index].tally
            total += tally


@dataclass(eq=False)
class Case:
    ruleset: Ruleset
    bots: Sequence[Bot]  # the last fills the remaining seats
    seed: int
    pace: float  # seconds a turn
    rotate_dealer: bool = False  # neighbours stay as they sit, and the first turn goes round
    examples: bool = False  # whether to look out for games to replay
    within: tuple[float, float] | None = None  # the minutes that a game should take, if some were chosen
    looks: int = 1  # how often the seats may be judged
    verdict: Verdict = "undecided"
    tallies: dict[str, Tally] = field(default_factory=dict)
    adapted: dict[str, Bot] = field(
        default_factory=dict
    )  # by handicap, a bot that was trained with it against this table
    skill_pairs: dict[str, tuple[Bot, Bot]] = field(default_factory=dict)  # by swap, the table and the better player

    @property
    def players(self) -> int:
        return self.ruleset.rules.players

    @cached_property
    def schedule(self) -> Schedule:
        return Schedule.of(self.ruleset, seated(self.bots, self.players), self.seed, rotate_dealer=self.rotate_dealer)

    def with_changes(self, ruleset: Ruleset | None = None, bots: Sequence[Bot] | None = None) -> "Case":
        """Return a case with other rules or other players, and no games yet."""
        table = ruleset or self.ruleset, bots or self.bots, self.seed, self.pace, self.rotate_dealer
        return Case(*table, within=self.within)

    def is_all(self, bot: Bot) -> bool:
        """Return whether this bot has every seat, under its own name."""
        return all((seated.label, seated.name) == (bot.label, bot.name) for seated in self.bots)

    @property
    def is_learned(self) -> bool:
        return all(is_players_name(bot.name) for bot in self.bots)

    @property
    def is_trusted(self) -> bool:
        """Whether a finding may rest on it. None does on a learned player that is weak or unmeasured."""
        return all(map(is_trusted, self.bots))

    @property
    def has_fixed_rules(self) -> bool:
        """Whether all seatings share one ruleset. If not, no single learned player or solution fits them all.

        They differ when settings by seat move round with the dealer.
        """
        return not (self.rotate_dealer and self.ruleset.rules.given_by_seat())

    def open_readings(self) -> dict[str, Ruleset]:
        """Return, by `key=value`, the ruleset of each other reading that is not settled in print or by the user."""
        rules = self.ruleset.rules
        return {
            f"{key}={format_value(value)}": self.ruleset.changed(**{key: value})
            for key, values in rules.other_readings().items()
            if key not in rules.model_fields_set
            for value in values
        }

    @property
    def warnings(self) -> list[str]:
        return [*self.ruleset.rules.warnings(), *self.schedule.matches[0].warnings]

    def seats_item(self, deals: range) -> WorkItem:
        """Return the work that measures the seats and the length on these deals."""
        vars(self).pop("run", None)
        return self._item("seats", (ExamplesJob if self.examples else RunJob)(self.schedule), deals)

    def check_item(self, games: int) -> WorkItem:
        """Return the first games of a case without comebacks. They measure the seats, the length and participation."""
        return self._item("seats", ParticipationJob(self.schedule), range(games))

    def handicaps_item(self, games: int) -> WorkItem:
        """Return the work that measures what one player loses when barred from lying, or from calling."""
        if adapted := self.adapted:
            job = SwapJob(self.schedule, {name: (adapted[name],) for name in HANDICAPS}, (adapted[UNBARRED],))
        else:
            job = SwapJob.of(self.schedule, {name: partial(Bot.barred_from, handicap=name) for name in HANDICAPS})
        return self._item("swaps", job, _side_deals(games, _MIN_LEARNED_DEALS if self.is_learned else _MIN_SIDE_DEALS))

    def work_items_for(self, measures: Collection[str], games: int, casual: Bot, expert: Bot) -> list[WorkItem]:
        """Return the work for the seats and the length, and for those of `measures` that need games of their own."""
        items = [self.seats_item(range(games))]
        if any(name in measures for name in _HANDICAP_MEASURES):
            items.append(self.handicaps_item(games))
        if "skill" in measures:
            items.append(self.skill_item("skill", games, casual, expert))
        if any(name in measures for name in _COMEBACKS_MEASURES):
            items.append(self.comebacks_item(games))
        return items

    def skill_item(self, name: str, games: int, table: Bot, player: Bot) -> WorkItem:
        """Return the work for the swap of this name, in which `player` takes one seat at a table of `table`."""
        table, player = reseated([table, player], self.ruleset)
        self.skill_pairs[name] = table, player
        schedule = Schedule.of(self.ruleset, [table] * self.players, self.seed, rotate_dealer=self.rotate_dealer)
        return self._item("swaps", SwapJob.of(schedule, {name: lambda _: player}), _side_deals(games))

    def comebacks_item(self, games: int) -> WorkItem:
        return self._item(_COMEBACKS, ComebacksJob(self.schedule), _side_deals(games))

    def _item(self, name: str, job: Job, deals: range) -> WorkItem:
        return WorkItem(job, deals, self.tallies.setdefault(name, Tally()))

    @cached_property
    def run(self) -> Run:
        schedule = self.schedule
        setup = Setup.of(self.ruleset, schedule.bots, self.seed)
        return Run(setup, schedule.seatings[0], False, self.tallies["seats"], rotate_dealer=self.rotate_dealer)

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
        """The best seat's advantage over the worst. The interval allows for every pair of seats, and for every look."""
        return self._widest_gap(self.run.wins)

    @property
    def last_lead(self) -> Estimate | None:
        """How much more often one seat is last than another, at most. It is None if the rules give no places."""
        return self._widest_gap(self.run.lasts) if self.ruleset.rules.has_places else None

    @property
    def judged_lead(self) -> Estimate:
        """The gap that the verdict is about: that in last place, if it counts and is the wider, or else `lead`."""
        return max(self.lead, self._widest_gap(self.run.lasts)) if self.run.judges_last else self.lead

    def _widest_gap(self, seats: Wins) -> Estimate:
        gap = seats.widest_gap(self.looks)
        return Estimate(gap.value, max(gap.low, 0.0), max(gap.high, gap.value))

    @property
    def seats_differ(self) -> bool:
        return intervals.sign(self.lead) > 0

    @property
    def stalls(self) -> bool:
        return self.verdict == "mostly unfinished"

    @property
    def seldom_won(self) -> bool:
        """Whether most games are unfinished or drawn, in which case the seat advantage says nothing."""
        return self.stalls or self.verdict == "mostly drawn"

    @property
    def unwon(self) -> tuple[str, Estimate]:
        """For a case that is seldom won, whether its games are mostly "unfinished" or "drawn", and their share."""
        return ("unfinished", self.run.unfinished_share) if self.stalls else ("drawn", self.run.drawn_share)

    def turns(self, percent: int) -> Estimate:
        """Return a percentile of the length in turns. An unfinished game counts as long as the cap."""
        return percentile(self.run.tally.histogram("turns"), percent)

    def minutes(self, turns: Estimate) -> Estimate:
        return turns.scaled(self.pace / 60)

    def share_within(self, minutes: tuple[float, float] | None) -> Estimate | None:
        return self.run.share_within(minutes, self.pace) if minutes else None

    def swap(self, name: str) -> Swap:
        """Return a swap's effect: `skill` makes a casual player an expert, and `lying` or `calling` bars that move."""
        games, before, after, both, differ = self.tallies["swaps"].sums[name]
        gain = intervals.gap(after - both, before - both, games)
        return Swap(games, wilson(before, games), wilson(after, games), gain, differ > 0)

    @property
    def skill(self) -> Estimate | None:
        """What a good player gains at a table of poor ones, if that was measured."""
        return self.swap("skill").gain if "skill" in self.tallies.get("swaps", Tally()).sums else None

    @property
    def lead_changes(self) -> Estimate | None:
        return _mean(self.tallies[_COMEBACKS].histogram("lead changes"))

    @property
    def comebacks(self) -> Estimate | None:
        """How often the leader at half time loses, of the games won that had one."""
        lost, led = self.tallies[_COMEBACKS].sums["half time"]
        return wilson(lost, led) if led else None

    @property
    def comebacks_by_chance(self) -> float:
        """What `comebacks` would be if leading at half time counted for nothing."""
        winners = sum(self.wins) / won if (won := self.run.wins.games_won) else 1
        return 1 - winners / self.players

    @property
    def idle_turns(self) -> Estimate | None:
        """How long the first player out waits for the end, on average."""
        return _mean(self.tallies[_COMEBACKS].histogram("idle"))

    @property
    def _participation(self) -> Tally:
        return self.tallies[_COMEBACKS if _COMEBACKS in self.tallies else "seats"]

    @property
    def no_turn(self) -> Estimate:
        """The share of games in which somebody never gets a turn."""
        return wilson(*self._participation.sums["left out"])

    @property
    def longest_wait(self) -> Estimate | None:
        """The most turns in a row that anyone sits through in a game, on average. Being out is waiting too."""
        return _mean(self._participation.histogram("longest wait"))

    def rates(self, topic: str) -> dict[str, Estimate | None]:
        """Return the game's rates on this topic, by name. One that never came up is None."""
        rates = self.ruleset.game.rates_under(self.ruleset.rules)
        return {rate.name: intervals.share(self.run.tally.moments(rate.name)) for rate in rates if rate.topic == topic}

    @property
    def chances(self) -> dict[str, Estimate]:
        """Each strategy's win rate per seat taken, by its label."""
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
        """The number, from 1, of the first unfinished game, if there is one."""
        return min((deal + 1 for deal in self.run.tally.histogram("unfinished deals")), default=None)


def _side_deals(games: int, minimum: int = _MIN_SIDE_DEALS) -> range:
    return range(max(games // _SIDE_SHARE, min(games, minimum)))


def _mean(histogram: Counter[int]) -> Estimate | None:
    return intervals.mean(histogram)[0] if histogram.total() > 1 else None


def percentile(histogram: Counter[int], percent: int) -> Estimate:
    """Return a percentile of lengths, with its interval from the order statistics.

    Too few games leave a side unbounded.
    """
    margin = intervals.Z * sqrt(percent * (100 - percent) / histogram.total())
    low = intervals.percentile(histogram, percent - margin) if percent - margin > 0 else 1
    high = intervals.percentile(histogram, percent + margin) if percent + margin < 100 else inf
    return Estimate(intervals.percentile(histogram, percent), low, high)
