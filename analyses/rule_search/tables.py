"""A finished or interrupted search as tidy tables."""

import pandas as pd

from bluffsim.analyses.balance import measures
from bluffsim.analyses.rule_search.candidates import RuleCandidate
from bluffsim.analyses.rule_search.search import RuleSearch
from bluffsim.analyses.sweep import cells_of, columns_of

_ORDER = ("pass", "undecided", "fail", "untried")
_ABOUT = ["changes", "verdict", "best", "misses"]
_FIGURE = ["deals", "strategy", "games", "goal", "measure", "value", "low", "high", "status"]


def _in_order(search: RuleSearch) -> list[RuleCandidate]:
    """By table size: those that pass, the fewest changes first; then the nearest; then the rest."""
    found: list[RuleCandidate] = []
    for players in search.sizes:
        rest = sorted(search.at(players), key=lambda each: _ORDER.index(each.trial.outcome))
        best = [search.best[players]] if players in search.best else []  # it may play the same games as another
        found += dict.fromkeys([*search.passing(players), *best, *search.nearest(players), *rest])
    return found


def candidates(search: RuleSearch) -> pd.DataFrame:
    """A row for each, with every goal's figure at the table that suits it least."""
    figures = [f"{goal.column}{end}" for goal in search.measured for end in ("", "_low", "_high")]
    rows = []
    for each in _in_order(search):
        trial, unmet = each.trial, "; ".join(reading.goal.text for reading in each.trial.unmet)
        found = [trial.on(goal.column).estimate if trial.results else None for goal in search.measured]
        about = (len(each.changes), trial.outcome, search.best.get(each.players) is each, unmet)
        rows.append(
            (
                each.players,
                *cells_of(search.grid.axes, each.point),
                *about,
                *(cell for one in found for cell in measures.estimate_cells(one)),
            )
        )
    return pd.DataFrame(rows, columns=["players", *_varied(search), *_ABOUT, *figures])


def figures(search: RuleSearch) -> pd.DataFrame:
    """A row for each candidate, table and goal."""
    rows = [
        (
            *(
                each.players,
                *cells_of(search.grid.axes, each.point),
                "confirming" if each.trial.confirming else "screening",
            ),
            *(found.strategy or None, found.games, found.goal.text, found.goal.measure),
            *(*measures.estimate_cells(found.estimate), found.status),
        )
        for each in _in_order(search)
        for found in each.trial.results
    ]
    return pd.DataFrame(rows, columns=["players", *_varied(search), *_FIGURE])


def _varied(search: RuleSearch) -> list[str]:
    return columns_of(search.grid.axes, [*_ABOUT, *_FIGURE, *measures.MEASURES])
