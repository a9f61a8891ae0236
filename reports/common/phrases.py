"""Pieces of sentences about tables, variants and measures. Shared by the report and the sweep."""

from collections import Counter
from collections.abc import Sequence

from bluffsim.analyses.balance.candidate import Section
from bluffsim.analyses.balance.case import Case
from bluffsim.analyses.balance.measures import WORTHS
from bluffsim.analyses.balance.study import Study
from bluffsim.sim.core.settings import READING_MARK, BaseRules
from bluffsim.sim.engine.bot import Bot
from bluffsim.sim.util.text import counted, join_words, plural


def unmeasured(name: str) -> str:
    """In place of a measure's figure."""
    return "untested" if name in WORTHS else "–"


def minutes(value: float) -> str:
    """As one would say it."""
    return f"{value:,.0f}" if value >= 9.5 else f"{value:.1f}".removesuffix(".0")


def tolerance(fraction: float) -> str:
    return f"{fraction * 100:g} {plural('point', fraction * 100)}"


def table_of(bots: Sequence[Bot], players: int | None = None) -> str:
    """`regular players`, `1 expert and 3 casual players`, or `Mum, Ann and Bob`."""
    counts = Counter(bot.label for bot in bots)
    if len(counts) == 1:
        return f"{bots[0].label} players"
    if all(bot.person for bot in bots) and (players or len(bots)) == len(counts):
        return join_words(counts)
    if players is None:
        return f"{join_words(counts)} players"
    counts[bots[-1].label] += players - len(bots)
    return f"{join_words(f'{count} {label}' for label, count in counts.items())} players"


def time(minutes: tuple[float, float]) -> str:
    least, most = minutes
    return f"{least:g}–{most:g} minutes" if least else f"at most {most:g} {plural('minute', most)}"


def focus_counts(section: Section) -> str:
    """The number of players that the findings are about: `4`, or `3 or 4` if some variant cannot seat it."""
    return join_words(sorted({candidate.focus.players for candidate in section.candidates}), "or")


def focus(section: Section) -> str:
    return f"{focus_counts(section)} players"


def reading(case: Case, label: str) -> str:
    """In the rules' own words: the clauses that it changes. The quotation needs no mark of a reading."""
    before, after = case.ruleset.rules.clauses(), case.open_readings()[label].rules.clauses()
    return ", ".join(clause.replace(READING_MARK, "") for clause in after if clause not in before) or label


def clauses(rules: BaseRules) -> list[str]:
    """A reading that the user has set is their rule, and has no mark."""
    others = [
        rules.changed(**{key: values[0]})
        for key, values in rules.other_readings().items()
        if key in rules.model_fields_set
    ]
    theirs = {clause for other in others for clause in rules.clauses() if clause not in other.clauses()}
    return [clause.replace(READING_MARK, "") if clause in theirs else clause for clause in rules.clauses()]


def cautions(study: Study) -> list[str]:
    """The warnings that go above everything else."""
    return [*_partial(study), *(line for section in study.sections for line in section.unused_rules)]


def _partial(study: Study) -> list[str]:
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
