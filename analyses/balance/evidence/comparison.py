"""Compares a variant with the first of its game, like with like, and says whether each change is better or worse.

Both sides of a comparison have the same players, and its change is always the difference of its two figures.
"""

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from bluffsim.analyses.balance import measures
from bluffsim.analyses.balance.candidate import LEVELS, RANDOM, Candidate, Section
from bluffsim.analyses.balance.case import Case
from bluffsim.analyses.balance.changes import Change
from bluffsim.analyses.balance.perfect_play import PERFECT, PerfectPlay
from bluffsim.analyses.run import MANY_UNFINISHED, MOST
from bluffsim.analyses.stats.intervals import Estimate, minus, sign

Aspect = Literal["fairness", "completion", "length", "skill", "bluffing"]
Mark = Literal["better", "worse", "no clear change", "not known"]


class Comparison(NamedTuple):
    """One measure under the first variant and under another. A side is None if it could not be measured."""

    aspect: Aspect
    level: str | None  # None for the reported players, and for skill the level of the better player
    before: Estimate | None
    after: Estimate | None
    change: Estimate | None
    mark: Mark


def common_level(candidates: Sequence[Candidate], *, played: bool = False) -> str:
    """Return the highest level of skill that all the variants have. `played` leaves out perfect play."""
    tables = [candidate.levels() for candidate in candidates]
    shared = [level for level in LEVELS if all(level in cases for cases in tables)]
    if PERFECT in shared and (played or any(cases[PERFECT].verdict == "undecided" for cases in tables)):
        shared.remove(PERFECT)
    return shared[-1]


def skill_gains(case: Case) -> dict[tuple[str, str], Estimate]:
    """Return what a better player gains, by the level of the table and that of the player."""
    return {(table.label, player.label): case.swap(name).gain for name, (table, player) in case.skill_pairs.items()}


def common_skill(cases: Sequence[Case]) -> tuple[str, str] | None:
    """Return the levels of table and player that are furthest apart, of those that all the cases measure skill with."""
    first, *others = map(skill_gains, cases)
    shared = set(first).intersection(*others)
    return min(shared, key=lambda pair: (LEVELS.index(pair[0]), -LEVELS.index(pair[1])), default=None)


def shifts(change: Change) -> dict[str, Estimate]:
    """Return each figure's change, by its column's name.

    The paired deals give the narrower interval. But if either side played more games than those, they would disagree
    with the figures in the other tables, so the change is then taken from those figures.
    """
    sides = change.before, change.after
    names = ["seat_lead", "turns_mean", "unfinished", "drawn", *(f"seat_{n + 1}" for n in range(change.after.players))]
    if all(case.run.games == change.games for case in sides):
        return dict(
            zip(names, [change.lead, change.turns, change.unfinished, change.drawn, *change.seats], strict=True)
        )
    before, after = (
        [case.lead, case.run.mean_turns, case.run.unfinished_share, case.run.drawn_share, *measures.seat_chances(case)]
        for case in sides
    )
    return dict(zip(names, map(minus, after, before), strict=True))


def comparisons(section: Section, candidate: Candidate) -> Iterator[Comparison]:
    """Yield the before and after of a variant. There is none for the first, nor for one with other players."""
    if not candidate.change:
        return
    pair = section.candidates[0], candidate
    top, top_played = common_level(pair), common_level(pair, played=True)
    reported, strongest = (
        [each.focus for each in pair],
        [each.played("skill")[top_played, each.focus.players] for each in pair],
    )
    # Random play says little about a game, so practised players stand in for it.
    level, usual = (top_played, strongest) if section.reports_on(RANDOM) else (None, reported)
    for label, cases in ((level, usual), (top, [each.levels()[top] for each in pair])):
        if cases is usual or cases != usual:
            is_paired = cases == reported and all(case.judged_lead == case.lead for case in reported)
            paired = shifts(candidate.change)["seat_lead"] if is_paired else None
            yield _marked("fairness", label, *map(_seat_advantage, cases), wanted=-1, change=paired)
    unfinished = [case.run.unfinished_share if case.is_trusted else None for case in usual]
    if any(share and share.value > MANY_UNFINISHED for share in unfinished):
        yield _marked("completion", level, *unfinished, wanted=-1)
    yield _length(level, *usual)
    if skill := common_skill(reported):
        yield _marked("skill", skill[1], *(skill_gains(case)[skill] for case in reported), wanted=1)
    if section.has("bluffing"):
        yield _bluffing(top_played, *strongest)


def _marked(
    aspect: Aspect, level: str | None, *sides: Estimate | None, wanted: int, change: Estimate | None = None
) -> Comparison:
    """Return a comparison in which a change is better if its sign is `wanted`."""
    before, after = sides
    if not (before and after):
        return Comparison(aspect, level, before, after, None, "not known")
    marks: dict[int, Mark] = {1: "better", -1: "worse", 0: "no clear change"}
    change = change or minus(after, before)
    return Comparison(aspect, level, before, after, change, marks[wanted * sign(change)])


def _seat_advantage(case: Case | PerfectPlay) -> Estimate | None:
    return None if isinstance(case, Case) and (case.seldom_won or not case.is_trusted) else case.judged_lead


def _length(level: str | None, *cases: Case) -> Comparison:
    """Compare the median lengths. Shorter is better, unless that is further from the minutes that the user chose."""
    medians = [
        case.minutes(case.turns(50)) if case.is_trusted and case.run.unfinished_share.value <= MOST else None
        for case in cases
    ]
    low, high = cases[0].within or (0, float("inf"))
    misses = [(max(low - median.value, median.value - high, 0), median.value) for median in medians if median]
    longer_is_better = bool(misses) and min(misses)[1] > min(value for _, value in misses)
    return _marked("length", level, *medians, wanted=1 if longer_is_better else -1)


def _bluffing(level: str, *cases: Case) -> Comparison:
    """Compare what bluffing is worth. If it pays on neither side, a change is only in how poorly the bots do it."""
    worths = [None if case.seldom_won else measures.worth(case, "bluffing") for case in cases]
    return _marked("bluffing", level, *worths, wanted=int(any(worth and sign(worth) > 0 for worth in worths)))
