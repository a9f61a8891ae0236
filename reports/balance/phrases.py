"""Pieces of sentences about tables, variants and measures. Shared by the report and the sweep."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from bluffsim.analyses.balance.measures import WORTHS
from bluffsim.analyses.balance.plan import Candidate, Check, Section
from bluffsim.analyses.balance.study import Study
from bluffsim.sim.engine.bot import Bot
from bluffsim.sim.rules.settings import READING
from bluffsim.sim.text import counted, listing, plural


def unmeasured(name: str) -> str:
    """In place of a measure's figure."""
    return "untested" if name in WORTHS else "–"


def minutes(value: float) -> str:
    """As one would say it."""
    return f"{value:,.0f}" if value >= 9.5 else f"{value:.1f}".removesuffix(".0")


def tolerance(fraction: float) -> str:
    return f"{fraction * 100:g} {plural('point', fraction * 100)}"


def table_of(bots: Sequence[Bot], players: int | None = None) -> str:
    """`regular players`, or `1 expert and 3 casual players`."""
    counts = Counter(bot.label for bot in bots)
    if len(counts) == 1:
        return f"{bots[0].label} players"
    if players is None:
        return f"{listing(counts)} players"
    counts[bots[-1].label] += players - len(bots)
    return f"{listing(f'{count} {label}' for label, count in counts.items())} players"


class Finding(NamedTuple):
    topic: str
    headline: str  # with no full stop, for it is also a title
    detail: str


def named(section: Section, names: Sequence[str], joiner: str = "and") -> str:
    """Some of a section's variants, in the fewest words."""
    others = [candidate.name for candidate in section.candidates if candidate.name not in names]
    if not names:
        return "none"
    if len(names) > 3 and len(others) <= 2:
        every = "all variants" if joiner == "and" else "any variant"
        return f"{every} but {listing(others)}" if others else every
    return listing(names, joiner)


def agree(names: Sequence[object], one: str, several: str) -> str:
    return one if len(names) == 1 else several


def focus_counts(section: Section) -> str:
    """The number of players that the findings are about: `4`, or `3 or 4` if some variant cannot seat it."""
    return listing(sorted({candidate.focus.players for candidate in section.candidates}), "or")


def focus(section: Section) -> str:
    return f"{focus_counts(section)} players"


def reading(candidate: Candidate, check: Check) -> str:
    """In the rules' own words: the clauses that the check changes. The quotation needs no mark of a reading."""
    before, after = candidate.focus.ruleset.rules.clauses(), check.case.ruleset.rules.clauses()
    return ", ".join(clause.replace(READING, "") for clause in after if clause not in before) or check.label


def partial(study: Study) -> list[str]:
    """The warning, if there is cause for it."""
    if not study.partial:
        return []
    fewest, most = (end(case.run.games for case in study.cases) for end in (min, max))
    games = counted(most, "game") if fewest == most else f"from {fewest:,} to {most:,} games"
    search = " The search for dominant strategies is unfinished." if study.request.exploit else ""
    return [
        f"This result is partial: it was interrupted when its tables had played {games}. Every figure and verdict "
        f"allows for that, but a rare event may not have come up yet.{search}"
    ]
