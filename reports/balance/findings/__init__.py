"""What a report says in plain sentences. Each module words some findings from claims on the report's own tables."""

from collections.abc import Mapping

from bluffsim.analyses.balance.candidate import STRONG
from bluffsim.analyses.balance.ledger import Ledger
from bluffsim.reports.balance.findings import audience, choice, edge, fairness, length, play, rules
from bluffsim.reports.balance.findings.wording import Finding, Writer


def findings(ledger: Ledger, tolerance: float) -> dict[str, Finding]:
    """By the names that charts know them by, the most useful first."""
    writer, section = Writer(ledger, tolerance), ledger.section
    doubt = {"no verdict": audience.no_verdict(writer)}
    if not ledger.score("verdict"):  # only these have players of their own
        own = {"audience": audience.for_whom(writer), "perfect": audience.perfect_play(writer)}
        return _found(doubt | own | {"skill": play.skill(writer)})
    seats = {
        "audience": audience.for_whom(writer),
        "choice": choice.even_seats(writer),
        "strong players": choice.for_strong_players(writer),
        "seats": fairness.seats(writer),
        "edge": edge.source(writer),
        "perfect": audience.perfect_play(writer),
        "sizes": fairness.table_sizes(writer),
        "readings": fairness.readings(writer),
    }
    if not any(candidate.top_level() in STRONG for candidate in section.candidates):
        seats = {name: seats[name] for name in ("choice", "seats")} | seats
    games = {
        "stalls": length.stalls(writer),
        "draws": length.draws(writer),
        "rule files": rules.rule_files(writer),
        "changes": rules.changes(writer),
        "untested": rules.untested(writer),
        "length": length.length(writer),
        "taking part": length.taking_part(writer),
    }
    players = {
        "skill": play.skill(writer),
        "bluffing": play.worth(writer, "bluffing"),
        "calling": play.worth(writer, "calling"),
        "drama": play.drama(writer),
        "dominance": play.dominance(writer),
    }
    # Where the first turn goes round, the seats matter least.
    found = games | players | seats if section.first.rotate_dealer else seats | games | players
    return _found(doubt | {"table": choice.kindness(writer)} | found)


def _found(findings: Mapping[str, Finding | None]) -> dict[str, Finding]:
    return {name: finding for name, finding in findings.items() if finding}
