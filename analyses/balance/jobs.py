"""The jobs behind a case's measures. The unit of each is a deal, and each reduces its games to a tally.

`case.py` and `changes.py` make them.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from bluffsim.analyses.run import RunJob
from bluffsim.analyses.scheduling.schedule import Schedule
from bluffsim.sim.core.counters import RULE_COUNTER_PREFIX
from bluffsim.sim.engine.batch.block import DRAWN, NOBODY
from bluffsim.sim.engine.batch.rows import GameRows
from bluffsim.sim.engine.bot import Bot
from bluffsim.sim.engine.jobs.tally import Tally
from bluffsim.sim.engine.match import Match

EXAMPLES = 200  # the first deals, among which a typical game is sought


@dataclass(frozen=True)
class ExamplesJob(RunJob):
    """Plays the games of `bluffsim run`, and notes some that are worth replaying."""

    def __call__(self, units: range) -> Tally:
        played = self.schedule.play(units)
        tally, lengths = self.count(played), [0] * EXAMPLES
        for seating, rows in played.items():
            deals, unfinished = self.schedule.deals(seating, units), rows.winner == NOBODY
            if unfinished.any():  # which are noted depends on the chunks, but the first of all does not
                tally.histograms.setdefault("unfinished deals", Counter())[deals[int(unfinished.argmax())]] = 1
            for place, deal in enumerate(range(deals.start, min(deals.stop, EXAMPLES), deals.step)):
                lengths[deal] = 0 if unfinished[place] else rows.turns[place]
        tally.add("first lengths", lengths)
        return tally


@dataclass(frozen=True)
class ParticipationJob(RunJob):
    """Plays the games of `bluffsim run`, and counts who takes part. That needs no half time, so each plays once."""

    def __call__(self, units: range) -> Tally:
        schedule, played = self.schedule, {}
        for seating, match in enumerate(schedule.matches):
            if deals := schedule.deals(seating, units):
                played[seating] = match.play(schedule.seed, deals, half_times=np.zeros(len(deals), np.int32))
        tally = self.count(played)
        for rows in played.values():
            _count_participation(tally, rows)
        return tally


def _count_participation(tally: Tally, rows: GameRows) -> None:
    tally.count("longest wait", rows.longest_wait)
    tally.add("left out", [(rows.left_out > 0).sum(), len(rows.left_out)])


@dataclass(frozen=True)
class ComebacksJob:
    """Counts who takes part in each game, and tracks the leader through each one that finishes."""

    schedule: Schedule
    games_per_unit = 2  # each deal is played twice, the first time to find its half time

    @property
    def matches(self) -> Sequence[Match]:
        return self.schedule.matches

    def __call__(self, units: range) -> Tally:
        schedule, tally = self.schedule, Tally()
        idle = schedule.ruleset.game.idle_counter
        for seating, match in enumerate(schedule.matches):
            if deals := schedule.deals(seating, units):
                rows = match.play_tracking_leader(schedule.seed, deals)
                finished = rows.winner != NOBODY
                led = (rows.winner >= 0) & (rows.half_time_leader != NOBODY)
                leader_won = rows.won(len(match.bots))[rows.half_time_leader, np.arange(len(deals))]
                tally.add("half time", [(led & ~leader_won).sum(), led.sum()])
                tally.count("lead changes", rows.lead_changes[finished])
                _count_participation(tally, rows)
                if idle:
                    tally.count("idle", rows.counts[idle].sum(axis=0))
        return tally


@dataclass(frozen=True)
class SwapJob:
    """Plays each deal as it stands, and again with one player replaced by each substitute. The seats take turns."""

    schedule: Schedule
    substitutes: dict[str, tuple[Bot, ...]]  # by measure: one for each of the schedule's bots
    baselines: tuple[Bot, ...] = ()  # for each of those bots, who sits there before the swap, if not itself

    @classmethod
    def of(cls, schedule: Schedule, swaps: dict[str, Callable[[Bot], Bot]]) -> "SwapJob":
        return cls(schedule, {name: tuple(map(swap, schedule.bots)) for name, swap in swaps.items()})

    @property
    def games_per_unit(self) -> int:
        return 1 + len(self.substitutes)

    @cached_property
    def _pairings(self) -> list[tuple[int, Match, dict[str, Match]]]:
        pairings = []
        for seating, match in zip(self.schedule.seatings, self.schedule.matches, strict=True):
            for seat, bot_index in enumerate(seating):
                swapped = {name: _with_bot(match, seat, bots[bot_index]) for name, bots in self.substitutes.items()}
                pairings.append(
                    (seat, _with_bot(match, seat, self.baselines[bot_index]) if self.baselines else match, swapped)
                )
        return pairings

    @property
    def matches(self) -> Sequence[Match]:
        return [played for _, match, swapped in self._pairings for played in (match, *swapped.values())]

    def __call__(self, units: range) -> Tally:
        tally, count, seed = Tally(), len(self._pairings), self.schedule.seed
        for index, (seat, match, swapped) in enumerate(self._pairings):
            if deals := units[(index - units.start) % count :: count]:
                before = match.play(seed, deals)
                for name, other in swapped.items():
                    after = other.play(seed, deals)
                    won, wins = (rows.won(len(match.bots))[seat] for rows in (before, after))
                    differ = differing(before, after).sum()
                    tally.add(name, [len(deals), won.sum(), wins.sum(), (won & wins).sum(), differ])
        return tally


def _with_bot(match: Match, seat: int, bot: Bot) -> Match:
    return Match(match.ruleset, [*match.bots[:seat], bot, *match.bots[seat + 1 :]])


@dataclass(frozen=True)
class ChangeJob:
    """Plays the same deals and seatings under two sets of rules, and counts each pair of outcomes that came together.

    The outcomes are a draw, an unfinished game and each seat's win: those under the first rules, and then the second.
    """

    before: Schedule
    after: Schedule
    games_per_unit = 2

    @property
    def matches(self) -> Sequence[Match]:
        return [*self.before.matches, *self.after.matches]

    def __call__(self, units: range) -> Tally:
        tally, players = Tally(), self.before.ruleset.rules.players
        for before, after in zip(self.before.play(units).values(), self.after.play(units).values(), strict=True):
            sides = ((rows.winner == DRAWN, rows.winner == NOBODY, *rows.won(players)) for rows in (before, after))
            outcomes = np.array([outcome for side in sides for outcome in side], float)
            tally.add("together", (outcomes @ outcomes.T).ravel())
            tally.add("differ", [differing(before, after).sum(), len(before.turns)])
            tally.observe("turns", [after.turns], [before.turns])
        return tally


def differing(before: GameRows, after: GameRows) -> NDArray[np.bool_]:
    """Return which games differ between two sets of rows, in their outcome, length, counters or measures."""
    differs: NDArray[np.bool_] = (before.winner != after.winner) | (before.turns != after.turns)
    if before.places is not None and after.places is not None:
        differs |= (before.places != after.places).any(axis=0)
    for name in before.measures.keys() & after.measures.keys():
        differs |= (before.measures[name] != after.measures[name]).any(axis=(0, 1))
    for name in before.counts.keys() & after.counts.keys():
        if not name.startswith(RULE_COUNTER_PREFIX):  # on each side it may belong to another rule file
            differs |= (before.counts[name] != after.counts[name]).any(axis=0)
    return differs
