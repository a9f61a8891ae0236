"""Phrases about line-ups, variants and measures, which the balance report and the results of `sweep` share."""

from collections import Counter
from collections.abc import Sequence

from bluffsim.analyses.balance.candidate import Section
from bluffsim.analyses.balance.case import Case
from bluffsim.analyses.balance.measures import WORTHS
from bluffsim.analyses.balance.study import Study
from bluffsim.sim.core.settings import READING_MARK, BaseRules
from bluffsim.sim.engine.bot import Bot
from bluffsim.sim.util.text import counted, join_words, plural

_IN_FULL = {"opening on any rank": "the first claim may be any rank"} | {
    f"opening on {rank}": f"the first claim must be {cards}"
    for rank, cards in zip(
        [*"23456789", "10", *"JQKA"],
        "twos threes fours fives sixes sevens eights nines tens jacks queens kings aces".split(),  # noqa: SIM905
        strict=True,
    )
}


def unmeasured(name: str) -> str:
    """Return the text to show for a measure that has no figure."""
    return "untested" if name in WORTHS else "–"


def minutes(value: float) -> str:
    """Format minutes with one decimal at most, and with none from about ten up."""
    return f"{value:,.0f}" if value >= 9.5 else f"{value:.1f}".removesuffix(".0")


def tolerance(fraction: float) -> str:
    """Format a fraction in percentage points, as in `5 points`."""
    return f"{fraction * 100:g} {plural('point', fraction * 100)}"


def table_of(bots: Sequence[Bot], players: int | None = None) -> str:
    """Describe a line-up, as in `regular players`, `1 expert and 3 casual players` or `Mum, Ann and Bob`."""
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
    """Format a range of minutes, as in `5–10 minutes` or `at most 10 minutes`."""
    low, high = minutes
    return f"{low:g}–{high:g} minutes" if low else f"at most {high:g} {plural('minute', high)}"


def focus_counts(section: Section) -> str:
    """Return the number of players that the findings are about: `4`, or `3 or 4` if some variant cannot seat 4."""
    return join_words(sorted({candidate.focus.players for candidate in section.candidates}), "or")


def focus(section: Section) -> str:
    return f"{focus_counts(section)} players"


def reading(case: Case, label: str) -> str:
    """Describe another reading of the rules by quoting the clauses that it changes, without their reading marks."""
    before, after = case.ruleset.rules.clauses(), case.open_readings()[label].rules.clauses()
    return ", ".join(in_full(clause.replace(READING_MARK, "")) for clause in after if clause not in before) or label


def in_full(clause: str) -> str:
    """Spell out a clause of the rules that is too terse for somebody who does not know the game."""
    for terse, full in _IN_FULL.items():
        if clause.removesuffix(READING_MARK) == terse:
            return clause.replace(terse, full)
    return clause


def clauses(rules: BaseRules) -> list[str]:
    """Return the rules' clauses, with no reading mark on a reading that the user chose, since that is their rule."""
    others = [
        rules.changed(**{key: values[0]})
        for key, values in rules.other_readings().items()
        if key in rules.model_fields_set
    ]
    chosen = {clause for other in others for clause in rules.clauses() if clause not in other.clauses()}
    return [clause.replace(READING_MARK, "") if clause in chosen else clause for clause in rules.clauses()]


def cautions(study: Study) -> list[str]:
    """Return the warnings that go at the top of a report."""
    return [*_partial(study), *(line for section in study.sections for line in section.unused_rules)]


def _partial(study: Study) -> list[str]:
    """Return a warning if the study was interrupted."""
    if not study.partial:
        return []
    fewest, most = (end(case.run.games for case in study.cases) for end in (min, max))
    games = counted(most, "game") if fewest == most else f"from {fewest:,} to {most:,} games"
    search = " The search for dominant strategies is unfinished." if study.request.exploit else ""
    if study.request.suggest and not all(candidate.suggestions for candidate in study.candidates):
        search += " The search for changes that help is unfinished."
    return [
        f"This result is partial: it was interrupted when its tables had played {games}. Every figure and verdict "
        f"allows for that, but a rare event may not have come up yet.{search}"
    ]
