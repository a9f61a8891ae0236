"""The named measures of a case, with their labels and units.

The balance report's tables, sweeps and the goals of a rule search all take their measures from here.
"""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from bluffsim.analyses.balance.case import Case
from bluffsim.analyses.stats.intervals import Estimate, wilson
from bluffsim.sim.core.variants import Ruleset

COLUMNS = ["measure", "seat", "strategy", "value", "low", "high"]


class Measure(NamedTuple):
    label: str
    unit: str  # "%" and "points" are held as fractions
    of: Callable[[Case], Estimate | None]  # None if it was not measured


def _in_minutes(turns: Callable[[Case], Estimate | None]) -> Callable[[Case], Estimate | None]:
    return lambda case: (length := turns(case)) and case.minutes(length)


# The measures that have one value for a whole case.
MEASURES = {
    "seat_lead": Measure("best seat's lead over the worst", "points", lambda case: case.lead),
    "unfinished": Measure("games unfinished", "%", lambda case: case.run.unfinished_share),
    "drawn": Measure("games drawn", "%", lambda case: case.run.drawn_share),
    "turns_mean": Measure("mean length", "turns", lambda case: case.run.mean_turns),
    "turns_median": Measure("median length", "turns", lambda case: case.turns(50)),
    "turns_p90": Measure("length of 9 games in 10", "turns", lambda case: case.turns(90)),
    "minutes_median": Measure("median length", "minutes", _in_minutes(lambda case: case.turns(50))),
    "minutes_p90": Measure("length of 9 games in 10", "minutes", _in_minutes(lambda case: case.turns(90))),
    "skill": Measure("expert's gain at a casual table", "points", lambda case: case.skill),
    "bluffing": Measure("worth of bluffing", "points", lambda case: worth(case, "bluffing")),
    "calling": Measure("worth of calling", "points", lambda case: worth(case, "calling")),
    "lead_changes": Measure("lead changes a game", "", lambda case: case.lead_changes),
    "comebacks": Measure("half-time leaders who lose", "%", lambda case: case.comebacks),
    "idle_minutes": Measure("wait of the first player out", "minutes", _in_minutes(lambda case: case.idle_turns)),
    "within_printed_time": Measure(
        "games within the printed time", "%", lambda case: case.share_within(case.ruleset.game.printed_minutes)
    ),
    "no_turn": Measure("games where somebody gets no turn", "%", lambda case: case.no_turn),
    "wait_minutes": Measure("longest wait for a turn", "minutes", _in_minutes(lambda case: case.longest_wait)),
}
WORTHS = {"bluffing": "lying", "calling": "calling"}  # each measure, and its handicap


def measures_of(ruleset: Ruleset, draws: bool = False) -> list[str]:
    """Return the names of the measures that apply. `draws` includes `drawn` even if these rules allow no draw."""
    game = ruleset.game
    has: dict[str, object] = {"idle_minutes": game.idle_counter, "within_printed_time": game.printed_minutes}
    # A game file does not say which of its options are lies or calls, nor who is ahead.
    has |= dict.fromkeys((*WORTHS, "lead_changes", "comebacks"), not game.is_file)
    has["drawn"] = draws or ruleset.can_draw
    return [name for name in MEASURES if has.get(name, True)]


def worth(case: Case, name: str) -> Estimate | None:
    """Return the win rate that a player loses without bluffing or calling.

    It is None if barring the move altered no game, since the move is then untested and not worthless.
    """
    swap = case.swap(WORTHS[name])
    return swap.loss if swap.tested else None


def figures(case: Case, draws: bool = False) -> dict[str, Estimate | None]:
    return {name: MEASURES[name].of(case) for name in measures_of(case.ruleset, draws)}


def seat_chances(case: Case) -> list[Estimate]:
    return [wilson(wins, case.run.games) for wins in case.wins]


def chances_by_seat(cases: Iterable[Case]) -> dict[str, list[Estimate | None]]:
    """Return each seat's win rate in each case, with None where a case has no such seat."""
    tables = [dict(enumerate(seat_chances(case), 1)) for case in cases]
    return {f"seat {seat}": [table.get(seat) for table in tables] for seat in max(tables, key=len)}


def estimate_cells(estimate: Estimate | None) -> tuple[float, ...]:
    """Return an estimate as three table cells, which are NaN if it was not measured."""
    return estimate or (float("nan"),) * 3
