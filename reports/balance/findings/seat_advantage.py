"""Writes the finding on where the best seat's advantage comes from, as far as the games show it."""

from bluffsim.analyses.balance.evidence.assertions import Assertion
from bluffsim.reports.balance.findings.fairness import reading
from bluffsim.reports.balance.findings.wording import Finding, Sentence, SentenceFormatter
from bluffsim.strategies.learned.player import LEARNED

_MOSTLY, _IN_PART = 0.5, 0.25  # shares of the seat advantage
_FEW_GAMES = 1 / 3


def source(formatter: SentenceFormatter) -> Finding | None:
    """Explain the largest seat advantage in the report. The page's table covers the others."""
    report_data = formatter.report_data
    gaps = report_data.figures("edges", "gap")
    learned = report_data.levels("seat_lead").where(check=LEARNED).at(gaps.where(reported=False))
    advantage = Assertion.of([*learned, *report_data.score("seat_lead").at(gaps.where(reported=True))]).most().alone
    if not advantage:
        return None
    gaps = gaps.at(advantage).where(reported=advantage.first.table == "scorecard")
    trials = gaps.where(kind="reading").beside("seat_lead").measured
    cure = trials.shown_under(_MOSTLY * advantage.first.estimate.low).least().alone
    headline, *detail = (
        _cure(formatter, cure, advantage) if cure else _in_play(formatter, gaps, advantage.first.value)
    ) or [
        formatter.say(
            "{x:among}, these games don't show where seat {x:best_seat}'s advantage{x:in} comes from", x=advantage
        )
    ]
    if not cure and (unlearned := gaps.where(kind="unlearned reading")):
        template = "Another reading of the rules may remove it, but no bot has learned to play that way."
        detail.append(formatter.say(template, x=unlearned))
    elif not cure and trials:
        detail.append(formatter.say("No other reading of the rules was shown to halve it.", x=trials))
    return Finding.of("Why is it unfair?", headline, *detail)


def _cure(formatter: SentenceFormatter, cure: Assertion, advantage: Assertion) -> list[Sentence]:
    """Say that another reading removes most of the advantage, and what it does among the reported players."""
    report_data, words = formatter.report_data, reading(formatter, cure.first, "what")
    template = "{x:among}, {reading} removes most of seat {x:best_seat}'s advantage{x:in}"
    sentences = [
        formatter.say(template, x=cure, reading=words),
        formatter.say("It falls from {before} to {x}.", before=advantage, x=cure),
    ]
    usual = report_data.figures("checks", "seat_lead").at(cure).where(kind="reading", check=cure.first.row["what"])
    if usual and not cure.first.row["reported"]:
        template = "{reported}, that reading takes the seat advantage from {before} to {x}."
        sentences.append(formatter.say(template, before=report_data.score("seat_lead").at(cure), x=usual))
    return sentences


def _in_play(formatter: SentenceFormatter, gaps: Assertion, advantage: float) -> list[Sentence]:
    """Say in which part of a game the advantage arises, if one stands out."""
    quickest = gaps.where(kind="length").alone
    if (share := quickest.beside("share").under(_FEW_GAMES)) and (gap := quickest.shown_over(_MOSTLY * advantage)):
        headline = "{x:among}, seat {x:best_seat} gets most of its advantage{x:in} from the quickest games"
        detail = "The quickest {share} of games give it {x}."
    elif gap := gaps.shown_under(-_IN_PART * advantage).where(kind="first out"):
        headline = "{x:among}, seat {x:worst_seat} is too often the first out{x:in}"
        detail = "That happens in {worst} of games, against {best} for seat {x:best_seat}."
    elif gap := gaps.shown_over(_IN_PART * advantage).where(kind="first lap"):
        headline = "{x:among}, seat {x:best_seat}'s advantage{x:in} shows once everybody has had a turn"
        detail = "It is then ahead in {best} of games, against {worst} for seat {x:worst_seat}."
    else:
        return []
    parts = {"x": gap, "share": share, "best": gap.beside("best"), "worst": gap.beside("worst")}
    return [formatter.say(template, **parts) for template in (headline, detail)]
