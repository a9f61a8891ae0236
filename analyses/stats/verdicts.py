"""Sequential tests of whether the best seat's advantage over the worst is within a tolerance.

The balance report, sweeps and the rule search get "fair", "unfair" or "undecided" from here.

Each table has two hypotheses, "within" and "beyond", and a verdict is the rejection of one. Holm's method runs over
each family with half of the error rate, so the chance of any wrong verdict at all is at most `ALPHA`. A p-value is
multiplied by the number of looks that were planned, so it holds whenever the games stop.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import permutations
from math import erfc, sqrt
from typing import Literal

from bluffsim.analyses.stats.intervals import ALPHA, wilson
from bluffsim.analyses.stats.paired import holm
from bluffsim.analyses.stats.wins import Wins

Verdict = Literal["fair", "unfair", "undecided", "mostly unfinished", "mostly drawn"]


@dataclass
class Evidence:
    """The state of the sequential test for one table: the smallest p-values at any look so far."""

    tolerance: float
    looks: int = 1  # how many were planned, before the first was taken
    p_unfair: float = 1.0  # small when the advantage is beyond the tolerance
    p_fair: float = 1.0
    games: int = 0
    finished: int = 0  # won or drawn
    drawn: int = 0

    def look(
        self,
        wins: Sequence[int],
        games: int,
        drawn: int = 0,
        shared: Mapping[int, int] | None = None,
        last: Sequence[int] = (),
    ) -> None:
        """Take one interim analysis, given each seat's wins in all the games so far.

        `shared` is as in `Wins`. `last` has how often each seat was last, if that must be fair too.
        """
        seats = Wins(wins, games, shared or {})
        won = seats.games_won
        self.games, self.finished, self.drawn = games, won + drawn, drawn
        pairs = [*(seats.apart(*pair) for pair in permutations(range(len(wins)), 2)), *permutations(last, 2)]
        # Any one pair can show unfairness, so that p-value is corrected for the pairs. Fairness needs all of them.
        beyond = len(pairs) * min(_p_value(a, b, games, self.tolerance, 1) for a, b in pairs)
        # Unfinished and drawn games shrink every gap, so "fair" must hold among those that were won alone.
        within = max(_p_value(a, b, won, self.tolerance, -1) for a, b in pairs)
        self.p_unfair = min(self.p_unfair, self.looks * beyond)
        self.p_fair = min(self.p_fair, self.looks * within)


def verdicts(tables: Sequence[Evidence]) -> list[Verdict]:
    """Return a verdict for each table, with the error rate controlled over all of them."""
    unfair = holm({place: table.p_unfair for place, table in enumerate(tables)}, ALPHA / 2)
    fair = holm({place: table.p_fair for place, table in enumerate(tables)}, ALPHA / 2)
    return [_verdict(table, place in fair, place in unfair) for place, table in enumerate(tables)]


def _verdict(table: Evidence, fair: bool, unfair: bool) -> Verdict:
    finished = wilson(table.finished, table.games)
    if finished.value < 0.5:
        return "mostly unfinished" if finished.high < 0.5 else "undecided"
    drawn = wilson(table.drawn, table.games)
    if drawn.value > 0.5 and not unfair:  # seats that seldom win are close, which shows nothing
        return "mostly drawn" if drawn.low > 0.5 else "undecided"
    return "undecided" if fair == unfair else "fair" if fair else "unfair"


def _p_value(first: int, second: int, games: int, tolerance: float, side: int) -> float:
    """Return the p-value for one seat leading another by more (`side` 1) or less (-1) than `tolerance`.

    `first` and `second` count the games that each won without the other.
    This is Tango's score test. It uses the variance under the null hypothesis, so a few lopsided games prove nothing.
    One game is taken off the excess as a continuity correction.
    """
    if games == 0:
        return 1.0
    linear = (2 * games - first + second) * tolerance - first - second
    second_share = (sqrt(linear**2 + 8 * games * second * tolerance * (1 - tolerance)) - linear) / (4 * games)
    excess = side * (first - second - games * tolerance) - 1
    return erfc(excess / sqrt(2 * games * (2 * second_share + tolerance * (1 - tolerance)))) / 2
