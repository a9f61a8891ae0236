"""What a sweep and a goal can measure: the report's measures that need no learned player, places, and the user's own.

`sweep.py` and the rule search take their measures from here, by name.
"""

from collections.abc import Iterator

from bluffsim.analyses import seat_figures
from bluffsim.analyses.balance import measures
from bluffsim.analyses.balance.case import Case
from bluffsim.analyses.balance.measures import MEASURES, Measure
from bluffsim.analyses.seat_figures import LAST, MEAN_PLACE, MEASURE_PREFIX, OPTIONS, WIN_RATE, Scope
from bluffsim.analyses.stats.intervals import Estimate
from bluffsim.sim.core.variants import Ruleset
from bluffsim.sim.engine.bot import Bot
from bluffsim.strategies.loading.loader import load
from bluffsim.strategies.loading.reading import roster
from bluffsim.strategies.loading.strategy_like import LADDER

LAST_LEAD = "last_lead"
KNOWN = MEASURES | {
    LAST_LEAD: Measure("widest gap between seats in being last", "points", lambda case: case.last_lead),
    OPTIONS: Measure("mean number of options in a choice", "", lambda case: case.run.figures.options),
}
# The label and unit of each figure that belongs to a seat or a player.
PERSONAL = {WIN_RATE: ("chance", "%"), LAST: ("chance of being last", "%"), MEAN_PLACE: ("mean place", "")}


def ladder_of(ruleset: Ruleset) -> list[str]:
    """Return the built-in strategies that resemble people, by skill. A user's own game has none."""
    return [name for name in LADDER if name in roster(ruleset.game)]


def skill_pair(ruleset: Ruleset) -> tuple[Bot, Bot]:
    """Return the least and the most skilled built-in players."""
    names = ladder_of(ruleset) or [ruleset.game.default_strategy]
    return load(names[0], ruleset), load(names[-1], ruleset)


def names_for(ruleset: Ruleset) -> list[str]:
    """Return the names of the measures of a whole table that apply under these rules."""
    names = [name for name in measures.measures_of(ruleset) if name != "skill" or ladder_of(ruleset)]
    names += [LAST_LEAD] if ruleset.rules.has_places else []
    names += [OPTIONS] if seat_figures.has_options(ruleset) else []
    return list(dict.fromkeys([*names, *seat_figures.own_measures(ruleset)]))


def lookup(name: str) -> Measure:
    """Return the measure of a whole table that has this name."""
    if name in KNOWN:
        return KNOWN[name]
    label = f"mean of “{name.removeprefix(MEASURE_PREFIX)}”"
    return Measure(label, "", lambda case: case.run.figures.estimate(name, Scope()))


def by_seat(case: Case, figure: str) -> list[Estimate | None]:
    if figure == WIN_RATE:
        return [*measures.seat_chances(case)]
    return [case.run.figures.estimate(figure, Scope(seat=seat)) for seat in range(case.players)]


def by_player(case: Case, figure: str) -> dict[str, Estimate | None]:
    if figure == WIN_RATE:
        return {**case.chances}
    return {bot.label: case.run.figures.estimate(figure, Scope(index)) for index, bot in enumerate(case.schedule.bots)}


def rows(case: Case) -> Iterator[tuple[object, ...]]:
    """Yield the case's figures as rows with the `COLUMNS` of `balance/measures.py`."""
    for seat, chance in enumerate(measures.seat_chances(case), 1):
        yield WIN_RATE, seat, None, *chance
    for strategy, chance in case.chances.items():
        yield WIN_RATE, None, strategy, *chance
    figures = {name: KNOWN[name].of(case) for name in names_for(case.ruleset) if name in KNOWN}
    for name, estimate in (figures | case.rates("end") | case.rates("use")).items():
        yield name, None, None, *measures.estimate_cells(estimate)
    yield from case.run.figures.rows(case.run.scopes)
