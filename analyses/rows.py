"""A row for each game, or for each decision, to study in pandas."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields, is_dataclass
from typing import Any

import numpy as np
import pandas as pd

from bluffsim.analyses.schedule import Schedule
from bluffsim.sim.engine.block import DRAWN, NOBODY
from bluffsim.sim.engine.sitting import Column, Rows
from bluffsim.sim.engine.table import Table
from bluffsim.sim.engine.tally import Tally
from bluffsim.sim.rules.variants import Ruleset
from bluffsim.sim.text import counted

MOST_GAME_ROWS = 10_000_000  # in memory
MOST_DECISION_GAMES = 10_000
MOST_DECISION_ROWS = 2_000_000


@dataclass(frozen=True)
class RowsJob:
    """Keeps a row for each game, as `encode` makes them. `count` may tally the same games."""

    schedule: Schedule
    encode: Callable[[pd.DataFrame], Any]
    count: Callable[[dict[int, Rows]], Tally] | None = None

    @property
    def tables(self) -> Sequence[Table]:
        return self.schedule.tables

    @property
    def games_per_unit(self) -> int:
        return self.schedule.games_per_unit

    def __call__(self, units: range) -> Tally:
        played = self.schedule.play(units)
        tally = self.count(played) if self.count else Tally()
        tally.rows.append(self.encode(game_rows(self.schedule, units, played)))
        return tally


def game_rows(schedule: Schedule, units: range, played: dict[int, Rows] | None = None) -> pd.DataFrame:
    """Deals, seatings and seats count from 1. An unfinished or drawn game has no winner."""
    played, labels = played or schedule.play(units), pd.CategoricalDtype([bot.label for bot in schedule.bots])
    dealt = [schedule.deals(seating, units) for seating in played]
    deals = np.concatenate([np.arange(part.start, part.stop, part.step) for part in dealt])
    order = np.argsort(deals, kind="stable")
    seatings = np.repeat(list(played), [len(part) for part in dealt])[order]
    holders = np.array(schedule.seatings, np.int8)[seatings]

    def joined(column: Callable[[Rows], Column]) -> Column:
        return np.concatenate([column(rows) for rows in played.values()], axis=-1)[..., order]

    winner = joined(lambda rows: rows.winner)
    won = winner >= 0
    columns: dict[str, Any] = {
        "deal": deals[order] + 1,
        "seating": seatings + 1,
        **{f"seat_{seat}": _named(bots, labels) for seat, bots in enumerate(holders.T, 1)},
        "finished": winner != NOBODY,
        **({"drawn": winner == DRAWN} if schedule.ruleset.can_draw else {}),
        "winner": pd.arrays.IntegerArray((winner + 1).astype(np.int8), ~won),
        "winning_strategy": _named(np.where(won, holders[np.arange(len(winner)), winner], -1), labels),
        "turns": joined(lambda rows: rows.turns),
    }
    for name in schedule.ruleset.counters:
        by_seat = joined(lambda rows, name=name: rows.counts[name])  # type: ignore[misc]
        columns |= {f"{name}_{seat}": column for seat, column in enumerate(by_seat, 1)}
    return pd.DataFrame(columns)


def _named(codes: Any, labels: pd.CategoricalDtype) -> Any:
    return pd.Categorical.from_codes(codes, dtype=labels)


def outcome(game: Rows) -> list[int]:
    """Of one game: the winner's seat (0 if unfinished, -1 if drawn), the turns, and every counter."""
    counts = (int(count) for by_seat in game.counts.values() for count in by_seat[:, 0])
    return [int(game.winner[0]) + 1, int(game.turns[0]), *counts]


def outcomes_in(rows: pd.DataFrame, ruleset: Ruleset) -> dict[tuple[int, int], list[int]]:
    """The same for each of some `game_rows`, by its deal and seating."""
    counts = [f"{name}_{seat + 1}" for name in ruleset.counters for seat in range(ruleset.rules.players)]
    numbers = rows[["deal", "seating", "winner", "turns", *counts]].fillna(0).to_numpy(np.int64, copy=True)
    numbers[:, 2] -= rows["drawn"].to_numpy(np.int64) if ruleset.can_draw else 0
    return {(deal, seating): ending for deal, seating, *ending in numbers.tolist()}


def decision_rows(
    schedule: Schedule,
    games: int,
    warn: Callable[[str], None],
    played: pd.DataFrame | None = None,
    first_deal: int = 0,
) -> pd.DataFrame:
    """What was seen, chosen and true at each decision of the first games, which are played again by the same code.

    A game that does not end as in `played`, the run's rows, is left out with a warning. Without those, compiled games
    are checked against the engine alone. It stops after the game that takes it past `MOST_DECISION_ROWS`.
    """
    deals = range(first_deal, first_deal + -(-games // schedule.games_per_unit))
    if played is None and not schedule.tables[0].in_python:
        played = game_rows(schedule, deals)
    real = (
        {}
        if played is None
        else outcomes_in(played[played["deal"].between(deals.start + 1, deals.stop)], schedule.ruleset)
    )
    rows: list[dict[str, Any]] = []
    unlike = []
    for game in range(games):
        deal, seating = first_deal + game // schedule.games_per_unit, game % len(schedule.seatings)
        decisions, ending = _decisions(schedule, deal, seating)
        if real.get((deal + 1, seating + 1), ending) == ending:
            rows += [{"deal": deal + 1, "seating": seating + 1, **row} for row in decisions]
        else:
            unlike.append(deal + 1)
        if len(rows) > MOST_DECISION_ROWS:
            break
    if unlike:
        warn(
            f"The rows of decisions leave out {counted(len(unlike), 'game')} that went otherwise when played again, "
            f"starting with deal {unlike[0]}."
        )
    return pd.DataFrame(rows, columns=None if rows else ["deal", "seating", "turn", "seat"]).convert_dtypes()


def _decisions(schedule: Schedule, deal: int, seating: int) -> tuple[list[dict[str, Any]], list[int]]:
    bots = [schedule.bots[index] for index in schedule.seatings[seating]]
    games, rows = schedule.tables[seating].hear(schedule.seed, deal), []
    unshown = ("rules", "dice", "memory", "" if schedule.ruleset.rules.rule_counters else "counters")
    for question in games.steps():
        assert question is not None
        seen = {name: thing for name, thing in vars(question.view).items() if name not in unshown}
        answer = question.ask_bot()
        row = {"turn": seen.pop("turn"), "seat": question.seat + 1, "strategy": bots[question.seat].label}
        row |= {"decision": question.decision.name, **_flat("", seen), "chose": question.decision.describe(answer)}
        row |= {"chose_yes": bool(answer) if question.decision.returns is bool else None}
        rows.append(row | _flat("chose_", _parts(answer) or {}) | _flat("true_", question.truth_of(answer)))
        question.answer(answer)
    winner = games.rows.winner[0] + 1
    drawn = {"drawn": bool(games.rows.winner[0] == DRAWN)} if schedule.ruleset.can_draw else {}
    return [row | {"won": bool(row["seat"] == winner)} | drawn for row in rows], outcome(games.rows)


def _flat(prefix: str, things: dict[str, Any]) -> dict[str, Any]:
    """Numbers stay numbers; cards and claims become their text; a player's record becomes a column a fact."""
    columns: dict[str, Any] = {}
    for name, thing in things.items():
        if isinstance(thing, tuple):
            columns |= _flat(prefix, {f"{name}_{place}": item for place, item in enumerate(thing, 1)})
        elif parts := _parts(thing):
            columns |= _flat(f"{prefix}{name}_", parts)
        else:
            columns[prefix + name] = str(thing) if is_dataclass(thing) else thing
    return columns


def _parts(thing: Any) -> dict[str, Any] | None:
    if not is_dataclass(thing) or "__str__" in vars(type(thing)):
        return None
    return {field.name: getattr(thing, field.name) for field in fields(thing)}
