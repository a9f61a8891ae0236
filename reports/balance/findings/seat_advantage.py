"""Writes the finding on where the best seat's advantage comes from, as far as the games show it."""

from bluffsim.analyses.balance.evidence.assertions import Assertion
from bluffsim.reports.balance.findings.fairness import reading
from bluffsim.reports.balance.findings.wording import Finding, Sentence, SentenceFormatter
from bluffsim.sim.util.text import join_words

_MOSTLY, _IN_PART = 0.5, 0.25  # shares of the seat advantage
_FEW_GAMES = 1 / 3


def source(formatter: SentenceFormatter) -> Finding | None:
    """Explain the largest seat advantage in the report. The page's tables cover the others."""
    report_data = formatter.report_data
    gaps = report_data.figures("edges", "gap")
    learned = report_data.levels("seat_lead").where(check="learned").at(gaps.where(reported=False))
    advantage = Assertion.of([*learned, *report_data.score("seat_lead").at(gaps.where(reported=True))]).most().alone
    if not advantage:
        return None
    gaps = gaps.at(advantage).where(reported=advantage.first.table == "scorecard")
    who = "among {bots}" if gaps.first.row["reported"] else "{lead:among}"
    opening = formatter.say(
        f"In {{lead:name}}, {who}, seat {{lead:best_seat}} leads seat {{lead:worst_seat}} by {{lead}}.", lead=advantage
    )
    causes = [cause(formatter, gaps, advantage) for cause in (_reading, _quick_games, _first_out, _first_lap)]
    shown = [cause for cause in causes if cause]
    headline = (
        shown[0][0] if shown else formatter.say("These games don't show where the edge{x:in} comes from", x=advantage)
    )
    return Finding.of(
        "Where is the edge?",
        headline,
        opening,
        *(detail for _, detail in shown),
        _no_reading(formatter, gaps, advantage),
    )


Cause = tuple[Sentence, Sentence] | None  # a headline, and its figures


def _trials(gaps: Assertion) -> Assertion:
    return gaps.where(kind="reading").beside("seat_lead").measured


def _reading(formatter: SentenceFormatter, gaps: Assertion, advantage: Assertion) -> Cause:
    """Return the cause if another reading of the rules removes most of the advantage."""
    if not (cures := _trials(gaps).shown_under(_MOSTLY * advantage.first.estimate.low)):
        return None
    ranked = [cures.keep(cell.__eq__) for cell in sorted(cures, key=lambda cell: cell.value)]
    quoted = [f"“{reading(formatter, cure.first, 'what')}”" for cure in ranked]
    clauses = [
        formatter.say("{x} with {reading}", x=cure, reading=words) for cure, words in zip(ranked, quoted, strict=True)
    ]
    start = "The widest" if gaps.first.row["reported"] else "Without learning afresh, the widest"
    template = "The reading {reading} removes most of seat {x:best_seat}'s edge{x:in}"
    headline = formatter.say(template, x=cures, reading=join_words(quoted, "or"))
    return headline, formatter.joined(f"{start} lead falls to ", clauses)


def _no_reading(formatter: SentenceFormatter, gaps: Assertion, advantage: Assertion) -> Sentence | None:
    if not _trials(gaps) or _reading(formatter, gaps, advantage):
        return None
    return formatter.say("No other reading of the rules was shown to halve it.", x=_trials(gaps))


def _quick_games(formatter: SentenceFormatter, gaps: Assertion, advantage: Assertion) -> Cause:
    """Return the cause if the quickest games, under a third of all, account for over half of the advantage."""
    quickest = gaps.where(kind="length").alone
    share = quickest.beside("share").under(_FEW_GAMES)
    if not (share and (gap := quickest.shown_over(_MOSTLY * advantage.first.value))):
        return None
    return (
        formatter.say("Seat {x:best_seat} gets most of its edge{x:in} from the quickest games", x=gap),
        formatter.say("Those that are over by turn {x:turns}, {share} of all, give {x} of that.", x=gap, share=share),
    )


def _first_out(formatter: SentenceFormatter, gaps: Assertion, advantage: Assertion) -> Cause:
    """Return the cause if the worst seat is the first out much more often than the best."""
    if not (gap := gaps.shown_under(-_IN_PART * advantage.first.value).where(kind="first out")):
        return None
    return (
        formatter.say("Seat {x:worst_seat} is too often the first out{x:in}", x=gap),
        formatter.say(
            "Seat {x:worst_seat} is the first out in {worst} of games, and seat {x:best_seat} in {best}.",
            x=gap,
            best=gap.beside("best"),
            worst=gap.beside("worst"),
        ),
    )


def _first_lap(formatter: SentenceFormatter, gaps: Assertion, advantage: Assertion) -> Cause:
    """Return the cause if the best seat is already the leader much more often after one lap."""
    if not (gap := gaps.shown_over(_IN_PART * advantage.first.value).where(kind="first lap")):
        return None
    return (
        formatter.say("Seat {x:best_seat}'s edge{x:in} already shows after the first lap", x=gap),
        formatter.say(
            "After one lap, seat {x:best_seat} leads alone in {best} of games, and seat {x:worst_seat} in {worst}.",
            x=gap,
            best=gap.beside("best"),
            worst=gap.beside("worst"),
        ),
    )
