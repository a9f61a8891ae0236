"""The games of a comparison: mixed tables for the ranking, and each strategy alone at a table of each other.

`compare` plays a `Tournament`. Tuning and the evaluation of learned players reuse its `Challenge`.
"""

import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations, permutations
from typing import Any

import numpy as np
import pandas as pd

from bluffsim.analyses import seat_figures
from bluffsim.analyses.rule_use import change_counters
from bluffsim.analyses.scheduling.decision_rows import decision_rows
from bluffsim.analyses.scheduling.game_rows import MAX_DECISION_ROWS, RowsJob
from bluffsim.analyses.scheduling.schedule import Schedule
from bluffsim.analyses.scheduling.seatings import Seating, every_seating, shifted_seatings
from bluffsim.analyses.seat_figures import OPTIONS, WIN_RATE, Scope
from bluffsim.sim.core.counters import Rate
from bluffsim.sim.core.variants import Ruleset
from bluffsim.sim.engine.batch.block import DRAWN, NOBODY
from bluffsim.sim.engine.batch.rows import GameRows
from bluffsim.sim.engine.bot import Bot
from bluffsim.sim.engine.jobs.runner import Progress
from bluffsim.sim.engine.jobs.tally import Tally
from bluffsim.sim.engine.match import Match
from bluffsim.sim.errors import InputError
from bluffsim.strategies.loading.loader import load_all, split_player_name
from bluffsim.strategies.loading.reading import roster
from bluffsim.strategies.loading.strategy_like import StrategyLike

MAX_STRATEGIES = 20
_ROUNDS = 20
_BATCH = 512  # deals that a table plays at a time, so that its lanes are kept busy


def load_competitors(
    specs: Sequence[StrategyLike], ruleset: Ruleset, *, with_roster: bool, compile: bool
) -> tuple[Bot, ...]:
    """Return the bots to compare. With none named, the whole roster enters. A strategy given twice enters twice."""
    named = [split_player_name(spec, ruleset.game) for spec in specs]
    entered = [spec for name, spec in named if name in ("", spec)]
    if with_roster or not specs:
        specs = [*specs, *(name for name in roster(ruleset.game) if name not in entered)]
    if len(specs) > MAX_STRATEGIES:
        raise InputError(f"At most {MAX_STRATEGIES} strategies can be compared at once, not {len(specs)}.")
    bots = load_all(specs, ruleset, compile=compile)
    if len(bots) < 2:
        raise InputError("It takes two strategies to compare. Name another, or add --roster for all the built-in ones.")
    return tuple(
        bot.numbered(place + 1) if any(bot is other for other in bots[:place]) else bot
        for place, bot in enumerate(bots)
    )


def habits(ruleset: Ruleset) -> list[Rate]:
    """Return the rates that describe how a strategy plays under these rules."""
    return [rate for rate in ruleset.game.rates_under(ruleset.rules) if rate.topic == "plays"]


@dataclass(frozen=True)
class SharedDeals:
    """A job that plays some deals, each in all of a schedule's seatings. Its unit is a batch of deals."""

    schedule: Schedule
    deals: range

    @property
    def matches(self) -> Sequence[Match]:
        return self.schedule.matches

    @property
    def units(self) -> range:
        return range(-(-len(self.deals) // _BATCH))

    @property
    def games(self) -> int:
        return len(self.deals) * len(self.schedule.seatings)

    @property
    def games_per_unit(self) -> int:
        return self.games // len(self.units)

    def batches(self, units: range) -> range:
        """Return the deals of these units."""
        deals, count = len(self.deals), len(self.units)
        return self.deals[units.start * deals // count : units.stop * deals // count]

    def __call__(self, units: range) -> Tally:
        schedule, deals, tally = self.schedule, self.batches(units), Tally()
        rates, bots = habits(schedule.ruleset), range(len(schedule.bots))
        names = list(dict.fromkeys(name for rate in rates for name in (*rate.part, *rate.whole)))
        names += [OPTIONS, "choices"] if seat_figures.has_options(schedule.ruleset) else []
        # For each strategy and deal: its counters, its wins, the seats that it took, and those with no winner.
        sums = np.zeros((len(bots), len(names) + 4, len(deals)), np.int32)
        by_seat = _BySeat(schedule, len(deals), tally)
        for seating, match in zip(schedule.seatings, schedule.matches, strict=True):
            rows = match.play(schedule.seed, deals)
            won, unfinished, drawn = rows.won(len(seating)), rows.winner == NOBODY, rows.winner == DRAWN
            by_seat.add(seating, rows, won)
            for seat, bot in enumerate(seating):
                sums[bot, :-3] += [*(rows.counts[name][seat] for name in names), won[seat]]
                sums[bot, -3] += 1
                sums[bot, -2] += unfinished
                sums[bot, -1] += drawn
        by_seat.observe()
        wins, seats = sums[:, -4], sums[:, -3]
        unwon = {"unfinished": sums[:, -2]} | ({"drawn": sums[:, -1]} if schedule.ruleset.can_draw else {})
        pairs: dict[str, tuple[Any, Any]] = {
            outcome: ([np.sum(by_bot, axis=0) // len(seating)], [_games_per_deal(deals, schedule)])
            for outcome, by_bot in unwon.items()
        }
        for bot in bots:
            for outcome, by_bot in {"wins": wins, **unwon}.items():
                pairs[f"{outcome} {bot}"] = [by_bot[bot]], [seats[bot]]
            for rate in rates:
                part, whole = ([sums[bot, names.index(name)] for name in keys] for keys in (rate.part, rate.whole))
                pairs[f"{rate.name} {bot}"] = part, whole
        for one, other in combinations(bots, 2):
            pairs[f"lead {one} {other}"] = [wins[one]], [wins[other]]
        if OPTIONS in names:
            pairs[Scope().key(OPTIONS)] = [sums[:, names.index(OPTIONS)]], [sums[:, names.index("choices")]]
        tally.observe_each(pairs)
        return tally


class _BySeat:
    """Adds up each deal's wins and seat figures over its seatings, in a row for each strategy in each seat.

    One more row takes the measures that name no seat.
    """

    def __init__(self, schedule: Schedule, deals: int, tally: Tally) -> None:
        self._bots, self._seats, self._tally = len(schedule.bots), schedule.ruleset.rules.players, tally
        self._shape = self._bots * self._seats + 1, deals
        self._totals: dict[str, Any] = {}

    def add(self, seating: Seating, rows: GameRows, won: np.ndarray) -> None:
        places = [*(bot * self._seats + seat for seat, bot in enumerate(seating)), -1]
        terms: dict[str, Any] = {WIN_RATE: (won, np.int32(1)), **seat_figures.ratios(rows, self._tally)}
        for figure, pair in terms.items():
            totals = self._totals.get(figure) or [np.zeros(self._shape, np.int32) for _ in pair]
            self._totals[figure] = totals = [total.astype(np.result_type(total, *pair), copy=False) for total in totals]
            for total, term in zip(totals, pair, strict=True):
                total[places[: len(pair[0])]] += term

    def observe(self) -> None:
        rows = {bot: range(bot * self._seats, (bot + 1) * self._seats) for bot in range(self._bots)}
        scopes = {Scope(bot, seat): [row] for bot in rows for seat, row in enumerate(rows[bot])}
        seat_figures.observe(self._tally, self._totals, {**scopes, **{Scope(bot): rows[bot] for bot in rows}})


@dataclass(frozen=True)
class DealByDeal:
    """A `SharedDeals` job with one deal as its unit, so that it can stop after any deal and be extended later."""

    whole: SharedDeals

    @property
    def matches(self) -> Sequence[Match]:
        return self.whole.matches

    @property
    def games_per_unit(self) -> int:
        return len(self.whole.schedule.seatings)

    def __call__(self, units: range) -> Tally:
        part = replace(self.whole, deals=self.whole.deals[units.start : units.stop])
        return part(part.units)


def _games_per_deal(deals: range, schedule: Schedule) -> np.ndarray:
    return np.full(len(deals), len(schedule.seatings))


@dataclass(frozen=True)
class Challenge(SharedDeals):
    """Shared deals in which the schedule's first strategy, the challenger, has one seat.

    Its `edge` moments compare the challenger's wins with a fair share: what each would win if all were as good.
    """

    @classmethod
    def of(cls, ruleset: Ruleset, bot: Bot, opponents: Sequence[Bot], seed: int, deals: range) -> "Challenge":
        """Return the challenge of `bot`, in each seat, at a table of each of `opponents`."""
        seats, others = range(ruleset.rules.players), range(1, len(opponents) + 1)
        seatings = tuple(
            tuple(0 if seat == own_seat else other for seat in seats) for other in others for own_seat in seats
        )
        return cls(Schedule(ruleset, (bot, *opponents), seatings, seed, shared_deals=True), deals)

    def outcomes(self, deals: range) -> tuple[dict[str, np.ndarray], int]:
        """Play some deals, and return counts for each deal, and the total of turns.

        The counts are the challenger's `wins`, every seat's (`winners`), and the games `unfinished`, `drawn` or changed
        by each rule file. Where players play for place, `beaten` has 2 for each seat behind it, and 1 for each tie.
        """
        ruleset, turns = self.schedule.ruleset, 0
        unwon = {"unfinished": NOBODY} | ({"drawn": DRAWN} if ruleset.can_draw else {})
        changes = change_counters(ruleset)
        counts = {name: np.zeros(len(deals), np.int32) for name in ("wins", "winners", *unwon, *changes)}
        for seating, rows in self.schedule.play(deals).items():
            won, own = rows.won(ruleset.rules.players), self.schedule.seatings[seating].index(0)
            counts["wins"] += won[own]
            if ruleset.rules.plays_for_place and rows.places is not None:
                beaten = np.sign(rows.places - rows.places[own]).sum(axis=0) + len(won) - 1
                counts["beaten"] = counts.get("beaten", 0) + beaten * (rows.places[own] > 0)
            counts["winners"] += won.sum(axis=0, dtype=np.int8)
            for name, winner in unwon.items():
                counts[name] += rows.winner == winner
            for name in changes:
                counts[name] += rows.counts[name].any(axis=0)
            turns += int(rows.turns.sum())
        return counts, turns

    def __call__(self, units: range) -> Tally:
        deals, tally = self.batches(units), Tally()
        (counts, turns), games = self.outcomes(deals), _games_per_deal(deals, self.schedule)
        tally.add("turns", [turns])
        tally.observe("edge", [counts["wins"] * self.schedule.ruleset.rules.players], [counts.pop("winners")])
        if "beaten" in counts:
            tally.observe("beaten", [counts.pop("beaten")], [games * 2 * (self.schedule.ruleset.rules.players - 1)])
        tally.observe_each({name: ([count], [games]) for name, count in counts.items()})
        return tally


@dataclass(frozen=True)
class Tournament:
    ruleset: Ruleset
    bots: tuple[Bot, ...]
    seed: int
    games: int  # wanted at the mixed tables, and as many again in the matrix; both are rounded up to whole deals

    @cached_property
    def rounds(self) -> list[SharedDeals]:
        """The jobs at the mixed tables: one if every seating can be played, and otherwise several rounds.

        Each round draws afresh which strategy takes which place in the design.
        Pairs are balanced in every round. The draw evens out who meets which two others, so that no strategy's
        figure depends on where it stood in the list.
        """
        count, seats = len(self.bots), self.ruleset.rules.players
        if seatings := every_seating(count, seats):
            schedule = Schedule(self.ruleset, self.bots, seatings, self.seed, shared_deals=True)
            return [SharedDeals(schedule, range(-(-self.games // len(seatings))))]
        design, rng, rounds = shifted_seatings(count, seats), random.Random(self.seed), []
        wanted = -(-self.games // len(design))
        deals = -(-wanted // _ROUNDS)
        for first in range(0, wanted, deals) if wanted < _ROUNDS else range(0, deals * _ROUNDS, deals):
            drawn = sorted(range(count), key=lambda _: rng.random())
            seatings = tuple(tuple(drawn[place] for place in seating) for seating in design)
            schedule = Schedule(self.ruleset, self.bots, seatings, self.seed, shared_deals=True)
            rounds.append(SharedDeals(schedule, range(first, first + deals)))
        return rounds

    @cached_property
    def challenges(self) -> dict[tuple[int, int], Challenge]:
        """For each ordered pair (a, b), the challenge of strategy a at a table of strategy b."""
        pairs = list(permutations(range(len(self.bots)), 2))
        deals = range(-(-self.games // (len(pairs) * self.ruleset.rules.players)))
        return {(a, b): Challenge.of(self.ruleset, self.bots[a], [self.bots[b]], self.seed, deals) for a, b in pairs}

    def game_rows(self, encode: Callable[[pd.DataFrame], Any]) -> list[tuple[RowsJob, range]]:
        """Return the jobs, with their deals, that give the rows of the mixed tables."""
        return [(RowsJob(round_.schedule, encode), round_.deals) for round_ in self.rounds]

    def decision_rows(
        self, games: int, warn: Callable[[str], None], played: pd.DataFrame | None, progress: Progress
    ) -> pd.DataFrame:
        frames: list[pd.DataFrame] = []
        for round_ in self.rounds:
            if games > 0 and sum(map(len, frames)) <= MAX_DECISION_ROWS:
                frames.append(
                    decision_rows(round_.schedule, min(games, round_.games), warn, played, round_.deals.start, progress)
                )
                games -= round_.games
        return pd.concat(frames, ignore_index=True)
