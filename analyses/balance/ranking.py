"""Which variants stand out. Two figures differ only if their intervals are apart."""

from collections.abc import Callable, Mapping
from statistics import fmean
from typing import NamedTuple

from bluffsim.analyses.balance import measures
from bluffsim.analyses.balance.case import Case
from bluffsim.analyses.balance.plan import Candidate, Section
from bluffsim.analyses.stats.intervals import ALPHA, Estimate, Z, apart, sign, z_for


class Ranking(NamedTuple):
    """Each end lists the extreme first, and then those that cannot be told from it."""

    figures: Mapping[str, Estimate]
    lowest: list[str]
    highest: list[str]

    @classmethod
    def of(cls, figures: Mapping[str, Estimate]) -> "Ranking":
        rising = sorted(figures, key=figures.__getitem__)
        lowest = [name for name in rising if figures[name].low <= figures[rising[0]].high]
        highest = [name for name in reversed(rising) if figures[name].high >= figures[rising[-1]].low]
        return cls(figures, lowest, highest)

    @property
    def clear(self) -> bool:
        """Whether the two ends differ, allowing for having picked them from every pair."""
        figures = self.figures
        return bool(figures) and apart(figures[self.lowest[0]], figures[self.highest[0]], among=len(figures))

    @property
    def any_above_zero(self) -> bool:
        """Each is judged on its own interval; `signs` is stricter."""
        return any(sign(figure) > 0 for figure in self.figures.values())

    def signs(self) -> tuple[list[str], list[str]]:
        """Those above zero and those below it, allowing for having looked at them all."""
        wider, figures = z_for(ALPHA / len(self.figures)) / Z, self.figures.items()
        above = [name for name, figure in figures if figure.value > wider * (figure.value - figure.low)]
        return above, [name for name, figure in figures if -figure.value > wider * (figure.high - figure.value)]


def playable(section: Section) -> list[Candidate]:
    """Those whose games mostly finish. The others' figures say little, and would win for the wrong reason."""
    return [candidate for candidate in section.candidates if not candidate.focus.run.cut_off(50)]


def ranked(section: Section, measure: Callable[[Case], Estimate | None]) -> Ranking:
    figures = {candidate.name: measure(candidate.focus) for candidate in playable(section)}
    return Ranking.of({name: figure for name, figure in figures.items() if figure})


def always_fair(candidate: Candidate, kind: str | None = None) -> bool:
    """In every check, or in those of one kind."""
    cases = [candidate.focus, *(check.case for check in candidate.checks if kind in (None, check.kind))]
    return all(case.verdict == "fair" for case in cases)


def worth_flips(candidate: Candidate, name: str) -> bool:
    """Whether bluffing, or calling, is shown to pay at one level of skill and to cost at another."""
    worths = (measures.worth(case, name) for case in (candidate.focus, *candidate.levels))
    return {sign(worth) for worth in worths if worth} >= {1, -1}


def worst_leads(section: Section) -> Ranking:
    """By the largest seat lead in any check. A variant that is seldom won in one is no safe choice."""
    figures = {}
    for candidate in playable(section):
        cases = [candidate.focus, *(check.case for check in candidate.checks)]
        if not any(case.seldom_won for case in cases):
            figures[candidate.name] = Estimate(*map(max, zip(*(case.lead for case in cases), strict=True)))
    return Ranking.of(figures)


def weakest(section: Section) -> list[str]:
    """The strategy that wins least over all variants, and any that cannot be told from it."""
    chances = [candidate.focus.chances for candidate in section.candidates]
    means = {name: Estimate(*map(fmean, zip(*(each[name] for each in chances), strict=True))) for name in chances[0]}
    return Ranking.of(means).lowest
