"""What a report says in plain sentences. Each module words some findings from claims on the report's own tables."""

from collections.abc import Mapping

from bluffsim.analyses.balance.candidate import STRONG
from bluffsim.analyses.balance.evidence.report_data import ReportData
from bluffsim.reports.balance.findings import audience, fairness, length, play, rules
from bluffsim.reports.balance.findings import recommendation as choice
from bluffsim.reports.balance.findings import seat_advantage as edge
from bluffsim.reports.balance.findings.wording import Finding, SentenceFormatter


def findings(report_data: ReportData, tolerance: float) -> dict[str, Finding]:
    """By the names that charts know them by, the most useful first."""
    formatter, section = SentenceFormatter(report_data, tolerance), report_data.section
    doubt = {"no verdict": audience.no_verdict(formatter)}
    if not report_data.score("verdict"):  # only these have players of their own
        own = {"audience": audience.for_whom(formatter), "perfect": audience.perfect_play(formatter)}
        return _found(doubt | own | {"skill": play.skill(formatter)})
    seats = {
        "audience": audience.for_whom(formatter),
        "choice": choice.even_seats(formatter),
        "strong players": choice.for_strong_players(formatter),
        "seats": fairness.seats(formatter),
        "edge": edge.source(formatter),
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
        "taking part": length.taking_part(formatter),
    }
    players = {
        "skill": play.skill(formatter),
        "bluffing": play.worth(formatter, "bluffing"),
        "calling": play.worth(formatter, "calling"),
        "drama": play.drama(formatter),
        "dominance": play.dominance(formatter),
    }
    # Where the first turn goes round, the seats matter least.
    found = games | players | seats if section.first.rotate_dealer else seats | games | players
    return _found(doubt | {"table": choice.kindness(formatter)} | found)


def _found(findings: Mapping[str, Finding | None]) -> dict[str, Finding]:
    return {name: finding for name, finding in findings.items() if finding}
