"""What a report says about the seats, worded from the figures."""

from collections import Counter

from bluffsim.analyses.balance import measures
from bluffsim.analyses.balance.case import Case
from bluffsim.analyses.balance.plan import Candidate, Check, Section
from bluffsim.analyses.balance.ranking import always_fair, ranked, worst_leads
from bluffsim.reports.balance import phrases
from bluffsim.reports.balance.phrases import Finding, agree, named
from bluffsim.reports.render.numbers import at_most, percent, points, with_interval
from bluffsim.sim.text import counted, listing

_FEW = 3  # variants that can each have a sentence


def choice(section: Section) -> Finding | None:
    """Which rules to play for even seats, when there are some to choose from."""
    if len(section.candidates) < 2:
        return None
    topic, players = "Which rules?", phrases.focus(section)
    if safe := [candidate.name for candidate in section.candidates if always_fair(candidate)]:
        detail = f"{agree(safe, 'It is', 'They are')} fair at every skill level and under every reading that we tried."
        return Finding(topic, f"For even seats with {players}, play {named(section, safe, 'or')}", detail)
    ranking = worst_leads(section)
    if not ranking.clear or len(ranking.lowest) > _FEW:
        detail = "None was shown to be fair at every skill level and under every reading, and none stands out."
        return Finding(topic, f"With {players}, these games pick no variant for even seats", detail)
    best, worst = ranking.lowest, ranking.highest[0]
    by_name = {candidate.name: candidate for candidate in section.candidates}
    least, most = (f"{points(ranking.figures[name])} in {name}{_at_worst(by_name[name])}" for name in (best[0], worst))
    detail = (
        "No variant was shown to be fair at every skill level and under every reading of the rules. In the worst "
        f"case that we tried, the best seat leads by {least}, against {most}."
    )
    if steady := [candidate.name for candidate in section.candidates if always_fair(candidate, "skill")]:
        detail += f" As we read the rules, {named(section, steady)} {agree(steady, 'is', 'are')} fair at every level."
    safest = agree(best, "is the safest choice", "are the safest choices")
    headline = f"With {players}, {named(section, best)} {safest} for even seats"
    return Finding(topic, headline, detail)


def _at_worst(candidate: Candidate) -> str:
    return f" {_when(candidate, [candidate.worst_check])}" if candidate.worst_check else ""


def seats(section: Section) -> Finding:
    groups = {
        verdict: [candidate.name for candidate in section.candidates if candidate.focus.verdict == verdict]
        for verdict in ("fair", "unfair", "mostly unfinished", "mostly drawn", "undecided")
    }
    groups = {verdict: names for verdict, names in groups.items() if names}
    first = next(iter(groups))
    names = groups[first]
    headline = f"With {phrases.focus(section)}, {named(section, names)} {agree(names, 'is', 'are')} {first}"
    if first == "undecided":
        headline = f"With {phrases.focus(section)}, these games leave {named(section, groups[first])} undecided"
    if len(section.candidates) <= _FEW:
        clauses = [f"{listing(names)} {agree(names, 'is', 'are')} {verdict}" for verdict, names in groups.items()]
        headline = "; ".join([headline, *clauses[1:]])
        sentences = [_seats_of(candidate) for candidate in section.candidates]
    else:
        ranking, by_name = (
            ranked(section, lambda case: None if case.seldom_won else case.lead),
            {c.name: c for c in section.candidates},
        )
        ends = [ranking.lowest[0], ranking.highest[0]] if ranking.clear else []
        rest = [f"{len(names)} {agree(names, 'is', 'are')} {verdict}" for verdict, names in groups.items()][1:]
        sentences = [f"Of the rest, {listing(rest)}."] if rest[1:] else [f"The other {line}." for line in rest]
        sentences += [_seats_of(by_name[name]) for name in ends]
    if "undecided" in groups:
        sentences.append("More games may decide: see --games.")
    return Finding("Fairness", headline, " ".join(sentences))


def _seats_of(candidate: Candidate) -> str:
    case, name = candidate.focus, candidate.name
    if case.stalls:
        return f"In {name}, {with_interval(case.run.unfinished_share)} of games never finish."
    if case.seldom_won:
        return f"In {name}, {with_interval(case.run.drawn_share)} of games are drawn."
    if not case.seats_differ:
        return f"In {name} no seat is clearly ahead: any lead is under {at_most(case.lead.high * 100)} points."
    chances = [chance.value for chance in measures.seat_chances(case)]
    return (
        f"In {name}, seat {case.best_seat} wins {percent(max(chances))} of games and seat {case.worst_seat} "
        f"only {percent(min(chances))}, a lead of {points(case.lead)}."
    )


def table_sizes(section: Section) -> Finding | None:
    if len(section.counts) < 2:
        return None
    fair = {
        count: [c.name for c in section.candidates if count in c.cases and c.cases[count].verdict == "fair"]
        for count in section.counts
    }
    most = max(map(len, fair.values()))
    best = listing((count for count, names in fair.items() if len(names) == most), "or")
    if most == 0:
        headline = "No number of players was shown to be fair"
    elif len(section.candidates) == 1:
        headline = f"{section.candidates[0].name} is fair with {best} players"
    elif all(case.verdict == "fair" for case in section.headline):
        headline = "Every variant is fair at every table size"
    else:
        headline = f"Tables of {best} have the most fair variants: {most} of {len(section.candidates)}"
    if len(section.candidates) == 1:
        cases = section.candidates[0].cases.values()
        detail = "; ".join(f"with {case.players}, {_brief(case)}" for case in cases)
    else:
        alike: dict[str, list[int]] = {}
        for count, names in fair.items():
            alike.setdefault(named(section, names), []).append(count)
        detail = "; ".join(f"with {listing(counts, 'or')}, {names}" for names, counts in alike.items())
        detail = f"fair {detail}" if most else overall(section)
    return Finding("How many players?", headline, f"{detail[0].upper()}{detail[1:]}.")


def _brief(case: Case) -> str:
    return case.verdict if case.seldom_won else f"{case.verdict} ({case.lead.value * 100:.1f} points)"


def overall(section: Section) -> str:
    """The title of the heat map."""
    counts = Counter(case.verdict for case in section.headline)
    if counts.total() == 1:
        return seats(section).headline
    (verdict, most), *others = counts.most_common()
    if not others:
        return f"{'Both' if most == 2 else f'All {most}'} tables are {verdict}"
    parts = [f"{most} {'is' if most == 1 else 'are'} {verdict}", *(f"{count} {other}" for other, count in others)]
    return f"Of {counts.total()} tables, {listing(parts)}"


def robustness(section: Section) -> Finding:
    topic, candidates = "Does it hold?", section.candidates
    decided = [candidate for candidate in candidates if candidate.focus.verdict != "undecided"]
    flipping = [candidate for candidate in candidates if candidate.flips]
    open_checks = sum(check.case.verdict == "undecided" for candidate in decided for check in candidate.checks)
    unsure = f" {counted(open_checks, 'check')} stayed undecided." if open_checks else ""
    if warned := [each.name for each in candidates if each.unfair_elsewhere]:
        unsure += (
            f" Though undecided as reported, {listing(warned)} {agree(warned, 'is', 'are')} unfair in some checks."
        )
    if not decided and not flipping:
        detail = "Every variant is undecided at this table size."
        return Finding(topic, "There is no verdict to check yet", detail + unsure)
    if not flipping and any(candidate.unchecked for candidate in candidates):
        detail = "Each was checked among casual, regular and expert players, but some readings could not be played."
        return Finding(topic, "No verdict was seen to flip", detail + unsure)
    if not flipping:
        headline = "No verdict was seen to flip" if open_checks else "No verdict flips with skill or with the readings"
        detail = "Each was checked among casual, regular and expert players, and under other readings of the rules."
        return Finding(topic, headline, detail + unsure)
    kinds = {check.kind for candidate in flipping for check in candidate.flips}
    cause = " or ".join(
        text for kind, text in (("skill", "who plays"), ("reading", "how the rules are read")) if kind in kinds
    )
    names = named(section, [candidate.name for candidate in flipping])
    if len(flipping) <= 2:
        told = " ".join(map(flip, flipping)) if flipping[1:] else f"It {_turns(flipping[0])}."
        subject = f"verdicts on {names} flip" if flipping[1:] else f"verdict on {names} flips"
        return Finding(topic, f"The {subject} with {cause}", told + unsure)
    steady = [f"{each.name} stays {each.focus.verdict}" for each in decided if not each.flips]
    detail = f"For one, the verdict on {flipping[0].name} {_turns(flipping[0])}."
    detail += f" In every check that was decided, {listing(steady)}." if 0 < len(steady) <= _FEW else ""
    some = "All" if len(flipping) == len(candidates) else f"{len(flipping)} of"
    return Finding(topic, f"{some} {len(candidates)} verdicts flip with {cause}", detail + unsure)


def flip(candidate: Candidate) -> str:
    """What the checks did to one verdict."""
    if not candidate.flips:
        verdict, every = candidate.focus.verdict, {check.case.verdict for check in candidate.checks}
        if unfair := candidate.unfair_elsewhere:
            return f"The verdict on {candidate.name} is undecided, but it is unfair {_when(candidate, unfair)}."
        if verdict == "undecided":
            return f"The verdict on {candidate.name} is undecided."
        checks = "every check that was decided" if "undecided" in every else "every check"
        return f"In {checks}, {candidate.name} stays {verdict}."
    return f"The verdict on {candidate.name} {_turns(candidate)}."


def _turns(candidate: Candidate) -> str:
    turned = dict.fromkeys(check.case.verdict for check in candidate.flips)
    ways = [f"{to} {_when(candidate, [each for each in candidate.flips if each.case.verdict == to])}" for to in turned]
    return f"turns from {candidate.focus.verdict} to {', and to '.join(ways)}"


def _when(candidate: Candidate, checks: list[Check]) -> str:
    levels = [check.label for check in checks if check.kind == "skill"]
    readings = [f"“{phrases.reading(candidate, check)}”" for check in checks if check.kind == "reading"]
    parts = [f"among {listing(levels, 'or')} players"] if levels else []
    return ", or ".join(parts + ([f"with the reading {listing(readings, 'or')}"] if readings else []))
