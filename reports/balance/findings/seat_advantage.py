"""Where the best seat's edge comes from, as far as the games show it."""

from bluffsim.analyses.balance.evidence.assertions import Assertion
from bluffsim.reports.balance.findings.fairness import reading
from bluffsim.reports.balance.findings.wording import Finding, Sentence, SentenceFormatter
from bluffsim.sim.util.text import join_words

_MOSTLY, _IN_PART = 0.5, 0.25  # of a lead
_FEW_GAMES = 1 / 3


def source(formatter: SentenceFormatter) -> Finding | None:
    """Of the widest lead. The evidence has the others."""
    report_data = formatter.report_data
    gaps = report_data.figures("edges", "gap")
    learned = report_data.levels("seat_lead").where(check="learned").at(gaps.where(reported=False))
    lead = Assertion.of([*learned, *report_data.score("seat_lead").at(gaps.where(reported=True))]).most().alone
    if not lead:
        return None
    gaps = gaps.at(lead).where(reported=lead.first.table == "scorecard")
    who = "among {bots}" if gaps.first.row["reported"] else "{lead:among}"
    opening = formatter.say(
        f"In {{lead:name}}, {who}, seat {{lead:best_seat}} leads seat {{lead:worst_seat}} by {{lead}}.", lead=lead
    )
    causes = [cause(formatter, gaps, lead) for cause in (_reading, _quick_games, _first_out, _first_lap)]
    found = [cause for cause in causes if cause]
    headline = found[0][0] if found else formatter.say("These games don't show where the edge{x:in} comes from", x=lead)
    return Finding.of(
        "Where is the edge?", headline, opening, *(detail for _, detail in found), _no_reading(formatter, gaps, lead)
    )


Cause = tuple[Sentence, Sentence] | None  # a headline, and its figures


def _trials(gaps: Assertion) -> Assertion:
    return gaps.where(kind="reading").beside("seat_lead").measured


def _reading(formatter: SentenceFormatter, gaps: Assertion, lead: Assertion) -> Cause:
    if not (cures := _trials(gaps).shown_under(_MOSTLY * lead.first.estimate.low)):
        return None
    ranked = [cures.keep(figure.__eq__) for figure in sorted(cures, key=lambda figure: figure.value)]
    quoted = [f"“{reading(formatter, cure.first, 'what')}”" for cure in ranked]
    clauses = [
        formatter.say("{x} with {reading}", x=cure, reading=words) for cure, words in zip(ranked, quoted, strict=True)
    ]
    start = "The widest" if gaps.first.row["reported"] else "Without learning afresh, the widest"
    wording = "The reading {reading} removes most of seat {x:best_seat}'s edge{x:in}"
    headline = formatter.say(wording, x=cures, reading=join_words(quoted, "or"))
    return headline, formatter.joined(f"{start} lead falls to ", clauses)


def _no_reading(formatter: SentenceFormatter, gaps: Assertion, lead: Assertion) -> Sentence | None:
    if not _trials(gaps) or _reading(formatter, gaps, lead):
        return None
    return formatter.say("No other reading of the rules was shown to halve it.", x=_trials(gaps))


def _quick_games(formatter: SentenceFormatter, gaps: Assertion, lead: Assertion) -> Cause:
    """If the quickest quarter or so of games gives over half of the lead."""
    quickest = gaps.where(kind="length").alone
    share = quickest.beside("share").under(_FEW_GAMES)
    if not (share and (gap := quickest.shown_over(_MOSTLY * lead.first.value))):
        return None
    return (
        formatter.say("Seat {x:best_seat} gets most of its edge{x:in} from the quickest games", x=gap),
        formatter.say("Those that are over by turn {x:turns}, {share} of all, give {x} of that.", x=gap, share=share),
    )


def _first_out(formatter: SentenceFormatter, gaps: Assertion, lead: Assertion) -> Cause:
    if not (gap := gaps.shown_under(-_IN_PART * lead.first.value).where(kind="first out")):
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


def _first_lap(formatter: SentenceFormatter, gaps: Assertion, lead: Assertion) -> Cause:
    if not (gap := gaps.shown_over(_IN_PART * lead.first.value).where(kind="first lap")):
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
