"""Turns a finished or interrupted search into the tidy tables of its result in `reports/results/rule_search/`."""

import pandas as pd

from bluffsim.analyses.balance import measures
from bluffsim.analyses.rule_search.candidates import RuleCandidate
from bluffsim.analyses.rule_search.search import RuleSearch
from bluffsim.analyses.sweep import cells_of, columns_of

_ORDER = ("pass", "undecided", "fail", "untried")
_ABOUT = ["changes", "verdict", "best", "misses"]
_FIGURE = ["deals", "strategy", "games", "goal", "measure", "value", "low", "high", "status"]


def _in_order(search: RuleSearch) -> list[RuleCandidate]:
    """Return the candidates by table size: those that pass (fewest changes first), the nearest, and the rest."""
    ordered: list[RuleCandidate] = []
    for players in search.sizes:
        rest = sorted(search.at(players), key=lambda candidate: _ORDER.index(candidate.trial.outcome))
        best = [search.best[players]] if players in search.best else []  # it may play the same games as another
        ordered += dict.fromkeys([*search.passing(players), *best, *search.nearest(players), *rest])
    return ordered


def candidates(search: RuleSearch) -> pd.DataFrame:
    """Return a row for each candidate, with every goal's figure at the table where it does worst."""
    figures = [f"{goal.column}{end}" for goal in search.measured for end in ("", "_low", "_high")]
    rows = []
    for candidate in _in_order(search):
        trial, unmet = candidate.trial, "; ".join(result.goal.text for result in candidate.trial.unmet)
        estimates = [trial.on(goal.column).estimate if trial.results else None for goal in search.measured]
        about = (len(candidate.changes), trial.outcome, search.best.get(candidate.players) is candidate, unmet)
        rows.append(
            (
                candidate.players,
                *cells_of(search.grid.axes, candidate.point),
                *about,
                *(cell for estimate in estimates for cell in measures.estimate_cells(estimate)),
            )
        )
    return pd.DataFrame(rows, columns=["players", *_varied(search), *_ABOUT, *figures])


def figures(search: RuleSearch) -> pd.DataFrame:
    """Return a row for each candidate, table and goal."""
    rows = [
        (
            *(
                candidate.players,
                *cells_of(search.grid.axes, candidate.point),
                "confirming" if candidate.trial.confirming else "screening",
            ),
            *(result.strategy or None, result.games, result.goal.text, result.goal.measure),
            *(*measures.estimate_cells(result.estimate), result.status),
        )
        for candidate in _in_order(search)
        for result in candidate.trial.results
    ]
    return pd.DataFrame(rows, columns=["players", *_varied(search), *_FIGURE])


def _varied(search: RuleSearch) -> list[str]:
    return columns_of(
        search.grid.axes, [*_ABOUT, *_FIGURE, *measures.MEASURES, *(goal.column for goal in search.goals)]
    )
