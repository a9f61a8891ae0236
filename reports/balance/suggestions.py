"""Puts what `report --suggest` found into words, for the page and the terminal."""

from collections.abc import Sequence
from typing import NamedTuple

from bluffsim.analyses.balance.candidate import LEVELS, Section
from bluffsim.analyses.balance.case import Case
from bluffsim.analyses.balance.measures import MEASURES
from bluffsim.analyses.balance.suggestions import Effect, Fault, Suggestion, Suggestions
from bluffsim.reports.balance import names
from bluffsim.reports.balance.findings.wording import quoted
from bluffsim.reports.common import phrases
from bluffsim.reports.render.numbers import figure_and_interval, number, scale
from bluffsim.reports.render.page import Grid, Page, Paragraph
from bluffsim.sim.util.text import counted, plural

# For each measure: its label, and what completes "The worst fault is …".
_WORDS = {
    "seat_lead": ("Seat advantage", "a seat advantage of {}"),
    "unfinished": ("Unfinished games", "that {} of games do not finish"),
    "drawn": ("Drawn games", "that {} of games are drawn"),
    "no_turn": ("Games in which somebody gets no turn", "that somebody gets no turn in {} of games"),
    "minutes_median": ("Typical length", "that a typical game takes {}"),
    "minutes_p90": ("Length of a long game", "that one game in ten takes at least {}"),
    "wait_minutes": ("Longest wait for a turn", "that somebody waits {} for a turn"),
    "skill": ("What skill gains", ""),
    "bluffing": ("What bluffing gains", ""),
}


class Shift(NamedTuple):
    """One measure before and after a change."""

    label: str
    figures: str  # such as `11.7 → 2.8 points`
    interval: str  # of the figure after the change
    players: str  # empty if they are the fault's


class Card(NamedTuple):
    rule: str
    change: str  # as `--set` takes it
    gain: Shift
    cures: bool
    costs: Sequence[Shift]


class Advice(NamedTuple):
    variant: str
    headline: str
    detail: Sequence[str]
    cards: Sequence[Card] = ()
    gaps: Sequence[str] = ()  # what is not known; it follows the cards, since it may be about other players
    notes: Sequence[str] = ()


def advice(section: Section) -> list[Advice]:
    """Return the advice on each variant for which suggestions were sought."""
    return [_advice(each.name, each.suggestions) for each in section.candidates if each.suggestions]


def _advice(variant: str, found: Suggestions) -> Advice:
    if (fault := found.fault) is None:
        return Advice(variant, *_no_fault(found))
    headline = names.capitalized(f"{_among([fault.case])}, the worst fault is {_described(fault)}.")
    limit = f"{'The limit is' if fault.estimate.value > fault.limit else 'It should be at least'} {_limit(fault)}."
    detail, gaps = [limit, _outcome(found)], _gaps(found)
    if not found.best:
        return Advice(variant, headline, [*detail, *gaps])
    games = found.best[0].effects[0].case.run.games
    notes = [
        f"Each change was measured on {games:,} fresh deals, so the starting figure may differ a little from above.",
        "No change is listed that causes a worse fault.",
    ]
    return Advice(variant, headline, detail, [_card(best) for best in found.best], gaps, notes)


def _no_fault(found: Suggestions) -> tuple[str, list[str]]:
    headline = names.capitalized(f"{_among(found.examined)}, these games show no fault to mend.")
    undecided = [case for case in found.examined if case.verdict == "undecided" and not case.rotate_dealer]
    return headline, [f"We played too few games to tell whether it is fair {_among(undecided)}."] if undecided else []


def _outcome(found: Suggestions) -> str:
    tried, helping = counted(found.tried, "single change"), len(found.best)
    if not found.tried:
        return "No change could be tried." if found.unlearned or found.failed else "It has no setting to change."
    if not helping:
        return f"We tried {tried}, and none was shown to help without causing a worse fault."
    these = "this one helps" if helping == 1 else f"these {names.spelled(helping)} help"
    return f"We tried {tried}, and {these} most."


def _gaps(found: Suggestions) -> list[str]:
    """Say what the search could not find out."""
    sentences = ["A small gain may have been missed."] if found.tried and not found.best else []
    if found.unlearned:
        changes = counted(found.unlearned, "other change" if found.tried else "change")
        sentences.append(f"The effect of {changes} is not known, since these bots have not learned to play that way.")
    if other := found.passed_over:
        sentences += [
            names.capitalized(f"{_among([other.case])}, the worst fault is {_described(other)}."),
            "What would help them most is not known until they learn the changed rules.",
        ]
    if found.failed:
        sentences.append(f"We left out {quoted(found.failed)}, under which the code fails.")
    return sentences


def _card(best: Suggestion) -> Card:
    """Give each measure's cost once: among the fault's players if they bear it, or else where it is largest."""
    gain, costs = best.effects[0], dict[str, Effect]()
    worse = [effect for effect in best.effects if effect.verdict == "worse"]
    for effect in sorted(worse, key=lambda effect: (effect.case is not gain.case, -abs(effect.difference.value))):
        costs.setdefault(effect.measure, effect)

    def shift(effect: Effect) -> Shift:
        unit = MEASURES[effect.measure].unit
        figures = f"{_figure(effect.before.value, unit).partition(' ')[0]} → {_figure(effect.after.value, unit)}"
        interval = figure_and_interval(effect.after, unit, places=1)[1]
        players = "" if effect.case is gain.case else _among([effect.case])
        is_exact = effect.after.high - effect.after.low < 0.1 and unit == "minutes"  # as a median of short games is
        return Shift(_WORDS[effect.measure][0], figures, "" if is_exact else interval, players)

    rule = best.rule if best.rule == best.change else names.capitalized(best.rule)
    return Card(rule, best.change, shift(gain), best.cures, [shift(effect) for effect in costs.values()])


def _among(cases: Sequence[Case]) -> str:
    if any(len(case.schedule.bots) > 1 or case.bots[0].person for case in cases):
        return "at your table" if len(cases) == 1 else "among all these bots"
    labels = [case.bots[0].label for case in cases]
    return names.among([*(label for label in labels if label not in LEVELS), *filter(labels.__contains__, LEVELS)])


def _described(fault: Fault) -> str:
    return _WORDS[fault.measure][1].format(_figure(fault.estimate.value, MEASURES[fault.measure].unit))


def _limit(fault: Fault) -> str:
    unit = MEASURES[fault.measure].unit
    if unit == "minutes":
        return f"{fault.limit:g} {plural('minute', fault.limit)}"
    return f"{100 * fault.limit:g}%" if unit == "%" else phrases.tolerance(fault.limit)


def _figure(value: float, unit: str) -> str:
    return number(value * scale(unit)) + (unit if unit == "%" else f" {unit}")


def for_terminal(section: Section) -> Page:
    page: list[Paragraph | Grid] = []
    for each in advice(section):
        page.append(Paragraph(f"What to change in {each.variant}", "heading"))
        page.append(Paragraph(" ".join([each.headline, *each.detail])))
        if each.cards:
            rows = [
                [card.change, _shift(card.gain), "; ".join(map(_cost, card.costs)) or "none seen"]
                for card in each.cards
            ]
            page.append(Grid(["change", each.cards[0].gain.label.lower(), "what it costs"], rows, 3))
            page += [Paragraph(" ".join(each.gaps))] if each.gaps else []
            page.append(Paragraph(" ".join(each.notes), "note"))
    if any(found and (found.passed_over or found.unlearned) for found in (c.suggestions for c in section.candidates)):
        page.append(Paragraph("With --learn, learned bots learn the most promising changes.", "note"))
    return page


def _shift(shift: Shift) -> str:
    text = shift.figures.replace("→", "to")  # not every terminal has the arrow
    return f"{text} ({shift.interval})" if shift.interval else text


def _cost(cost: Shift) -> str:
    return f"{cost.label.lower()} {_shift(cost)} {cost.players}".strip()
