"""Writes a report's findings, which are its conclusions in plain sentences. `GameReport` calls `findings`.

Each module writes some of them from assertions about the report's own tables. Start with `wording.py`.
"""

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

POINTS = 3  # the findings that make up the answer


def findings(report_data: ReportData, tolerance: float) -> dict[str, Finding]:
    """Return one game's findings by name. The first `POINTS` are the answer, and the page finds the rest by name."""
    formatter, section = SentenceFormatter(report_data, tolerance), report_data.section
    judged = bool(report_data.score("verdict"))  # not if the reported players are learned ones that do not hold
    pair = recommendation.before_and_after(formatter) if judged else None
    picks = {} if pair or not judged else recommendation.advice(formatter)
    found = {
        "no verdict": audience.no_verdict(formatter),
        "table": recommendation.kindness(formatter) if judged else None,
        "comparison": pair,
        **picks,
        "audience": audience.for_whom(formatter),
        **({"skill": None} if section.practises else {}),  # nobody knows yet whether such a game has any
        "sizes": fairness.table_sizes(formatter) if judged else None,
        "skill": play.skill(formatter),
        "perfect": audience.perfect_play(formatter),
    }
    if judged:
        found |= {
            "seats": fairness.seats(formatter),
            "last place": fairness.last_place(formatter),
            "readings": fairness.readings(formatter),
            "edge": seat_advantage.source(formatter),
            "cost": recommendation.cost(
                formatter, [finding for finding in (found["table"], *picks.values()) if finding]
            ),
            "length": length.length(formatter),
            "stalls": length.unwon(formatter, "unfinished"),
            "draws": length.unwon(formatter, "drawn"),
            "ending": length.ending(formatter),
            "taking part": length.taking_part(formatter),
            "comebacks": play.comebacks(formatter) if section.has("comebacks") else None,
            **{name: play.worth(formatter, name) for name in WORTHS if section.has(name)},
            "options": own_code.unused_options(formatter),
            "choices": own_code.choices(formatter),
            "measures": own_code.measures(formatter),
            "rule files": rules.rule_files(formatter),
            "untested": rules.untested(formatter),
            "dominance": play.dominance(formatter),
        }
    names = [name for name, finding in found.items() if finding]
    ordered = dict.fromkeys(names[: POINTS - 1]) | {"certainty": audience.certainty(formatter)} | found
    return {name: finding for name, finding in ordered.items() if finding}
