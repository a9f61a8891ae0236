"""Writes a report's findings, which are its conclusions in plain sentences. `GameReport` calls `findings`.

Each module writes some of them from assertions about the report's own tables. Start with `wording.py`.
"""

from collections.abc import Mapping

from bluffsim.analyses.balance.candidate import STRONG
from bluffsim.analyses.balance.evidence.report_data import ReportData
from bluffsim.analyses.balance.measures import WORTHS
from bluffsim.reports.balance.findings import (
    audience,
    fairness,
    length,
    own_code,
    play,
    recommendation,
    rules,
    seat_advantage,
)
from bluffsim.reports.balance.findings.wording import Finding, SentenceFormatter


def findings(report_data: ReportData, tolerance: float) -> dict[str, Finding]:
    """Return one game's findings, the most useful first, under the names by which the charts look them up."""
    formatter, section = SentenceFormatter(report_data, tolerance), report_data.section
    caveat = {"no verdict": audience.no_verdict(formatter)}
    if not report_data.score("verdict"):  # only these findings do not rest on the reported players
        independent = {"audience": audience.for_whom(formatter), "perfect": audience.perfect_play(formatter)}
        return _without_missing(caveat | independent | {"skill": play.skill(formatter)})
    seats = {
        "audience": audience.for_whom(formatter),
        "choice": recommendation.even_seats(formatter),
        "strong players": recommendation.for_strong_players(formatter),
        "seats": fairness.seats(formatter),
        "last place": fairness.last_place(formatter),
        "edge": seat_advantage.source(formatter),
        "perfect": audience.perfect_play(formatter),
        "sizes": fairness.table_sizes(formatter),
        "readings": fairness.readings(formatter),
    }
    if not any(candidate.top_level() in STRONG for candidate in section.candidates):
        seats = {name: seats[name] for name in ("choice", "seats")} | seats
    games = {
        "stalls": length.stalls(formatter),
        "draws": length.draws(formatter),
        "rule files": rules.rule_files(formatter),
        "changes": rules.changes(formatter),
        "untested": rules.untested(formatter),
        "length": length.length(formatter),
        "ending": length.ending(formatter),
        "taking part": length.taking_part(formatter),
    }
    players = {
        "skill": play.skill(formatter),
        "options": own_code.unused_options(formatter),
        "choices": own_code.choices(formatter),
        "measures": own_code.measures(formatter),
        **{name: play.worth(formatter, name) for name in WORTHS if section.has(name)},
        "drama": play.drama(formatter) if section.has("comebacks") else None,
        "dominance": play.dominance(formatter),
    }
    # With a rotating dealer, the seats matter least.
    ordered = games | players | seats if section.first.rotate_dealer else seats | games | players
    if section.practises:  # nobody knows yet whether such a game has any skill, or any dead rule
        ordered = dict.fromkeys(["audience", "skill", "options"]) | ordered
    return _without_missing(caveat | {"table": recommendation.kindness(formatter)} | ordered)


def _without_missing(findings: Mapping[str, Finding | None]) -> dict[str, Finding]:
    return {name: finding for name, finding in findings.items() if finding}
