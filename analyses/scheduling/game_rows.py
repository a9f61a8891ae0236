"""Makes the table with a row for each game, which `run` and `compare` give for `rows=`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from bluffsim.analyses.scheduling.schedule import Schedule
from bluffsim.analyses.seat_figures import own_measures
from bluffsim.sim.core.variants import Ruleset
from bluffsim.sim.engine.batch.block import DRAWN, NOBODY
from bluffsim.sim.engine.batch.rows import MEASURE_SCALE, GameRows
from bluffsim.sim.engine.jobs.tally import Tally
from bluffsim.sim.engine.match import Match

MAX_GAME_ROWS = 10_000_000  # in memory
MAX_DECISION_GAMES = 10_000
MAX_DECISION_ROWS = 2_000_000


@dataclass(frozen=True)
class RowsJob:
    """A job whose tally carries its games' rows, passed through `encode`. `count`, if any, also tallies the games."""

    schedule: Schedule
    encode: Callable[[pd.DataFrame], Any]
    count: Callable[[dict[int, GameRows]], Tally] | None = None

    @property
    def matches(self) -> Sequence[Match]:
        return self.schedule.matches

    @property
    def games_per_unit(self) -> int:
        return self.schedule.games_per_unit

    def __call__(self, units: range) -> Tally:
        played = self.schedule.play(units)
        tally = self.count(played) if self.count else Tally()
        tally.rows.append(self.encode(game_rows(self.schedule, units, played)))
        return tally


def game_rows(schedule: Schedule, units: range, played: dict[int, GameRows] | None = None) -> pd.DataFrame:
    """Return a row for each game. Deals, seatings and seats count from 1.

    `winner` is missing unless exactly one seat won, so that counting it never favours a seat.
    """
    played, labels = played or schedule.play(units), pd.CategoricalDtype([bot.label for bot in schedule.bots])
    dealt = [schedule.deals(seating, units) for seating in played]
    deals = np.concatenate([np.arange(part.start, part.stop, part.step) for part in dealt])
    order = np.argsort(deals, kind="stable")
    seatings = np.repeat(list(played), [len(part) for part in dealt])[order]
    bot_by_seat = np.array(schedule.seatings, np.int8)[seatings]

    def joined(column: Callable[[GameRows], Any]) -> Any:
        return np.concatenate([column(rows) for rows in played.values()], axis=-1)[..., order]

    winner = joined(lambda rows: rows.winner)
    places = joined(lambda rows: rows.places).astype(np.int8) if schedule.ruleset.rules.has_places else []
    winners = np.equal(places, 1).sum(axis=0, dtype=np.int8)
    won = (winner >= 0) & (winners < 2)
    columns: dict[str, Any] = {
        "deal": deals[order] + 1,
        "seating": seatings + 1,
        **{f"seat_{seat}": _categorical(bots, labels) for seat, bots in enumerate(bot_by_seat.T, 1)},
        "finished": winner != NOBODY,
        **({"drawn": winner == DRAWN} if schedule.ruleset.can_draw else {}),
        "winner": pd.arrays.IntegerArray((winner + 1).astype(np.int8), ~won),
        "winning_strategy": _categorical(np.where(won, bot_by_seat[np.arange(len(winner)), winner], -1), labels),
        "turns": joined(lambda rows: rows.turns),
    }
    for name in schedule.ruleset.counters:
        by_seat = joined(lambda rows, name=name: rows.counts[name])  # type: ignore[misc]
        columns |= {f"{name}_{seat}": column for seat, column in enumerate(by_seat, 1)}
    if len(places):
        columns["winners"] = winners
        columns |= {f"place_{seat}": pd.arrays.IntegerArray(place, place == 0) for seat, place in enumerate(places, 1)}
    for figure, name in own_measures(schedule.ruleset).items():
        sums = joined(lambda rows, name=name: rows.measures[name][0]).astype(float)  # type: ignore[misc]
        totals = [*enumerate(sums[:-1], 1), ("all", sums.sum(axis=0))]
        columns |= {f"{figure}_{seat}": total / MEASURE_SCALE for seat, total in totals}
    return pd.DataFrame(columns)


def _categorical(codes: Any, labels: pd.CategoricalDtype) -> Any:
    return pd.Categorical.from_codes(codes, dtype=labels)


def outcome(game: GameRows) -> list[int]:
    """Return how one game ended: the winner's seat (0 if unfinished, -1 if drawn), the turns, and every counter."""
    counts = (int(count) for by_seat in game.counts.values() for count in by_seat[:, 0])
    return [int(game.winner[0]) + 1, int(game.turns[0]), *counts]


def outcomes_in(rows: pd.DataFrame, ruleset: Ruleset) -> dict[tuple[int, int], list[int]]:
    """Return the `outcome` of each game in a table from `game_rows`, keyed by its deal and seating."""
    counts = [f"{name}_{seat + 1}" for name in ruleset.counters for seat in range(ruleset.rules.players)]
    numbers = rows[["deal", "seating", "winner", "turns", *counts]].fillna(0).to_numpy(np.int64, copy=True)
    numbers[:, 2] -= rows["drawn"].to_numpy(np.int64) if ruleset.can_draw else 0
    if ruleset.rules.has_places:  # the engine gives the lowest of several winners
        first = rows[[f"place_{seat + 1}" for seat in range(ruleset.rules.players)]].fillna(0).to_numpy(np.int64) == 1
        numbers[:, 2] = np.where(first.sum(axis=1) > 1, first.argmax(axis=1) + 1, numbers[:, 2])
    return {(deal, seating): ending for deal, seating, *ending in numbers.tolist()}
