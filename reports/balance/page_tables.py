"""Builds the tables of evidence on the report's page from one game's `Section`, for `website.py`."""

from collections.abc import Callable, Sequence

from bluffsim.analyses.balance import measures
from bluffsim.analyses.balance.candidate import LEVELS, PRACTICE, Candidate, Section
from bluffsim.analyses.balance.case import Case
from bluffsim.analyses.balance.changes import Use
from bluffsim.analyses.balance.evidence import tables
from bluffsim.analyses.balance.evidence.comparison import shifts, skill_gains
from bluffsim.analyses.balance.perfect_play import PERFECT
from bluffsim.analyses.seat_figures import LAST, MEAN_PLACE, Scope, own_measures
from bluffsim.analyses.stats.intervals import Estimate
from bluffsim.reports.balance import names
from bluffsim.reports.balance.cells import (
    NOT_KNOWN,
    NOTHING,
    Cell,
    Heading,
    PageTable,
    figure,
    measure,
    noted,
    percentile,
    timed,
    verdict,
)
from bluffsim.reports.common import phrases
from bluffsim.reports.render.numbers import percent
from bluffsim.sim.util.text import join_words
from bluffsim.strategies.learned.player import LEARNED

_MOST_OPTIONS = 60  # of one variant, on the page


def row_name(section: Section, candidate: Candidate) -> str:
    players = candidate.focus.players
    return candidate.name if players == section.focus else f"{candidate.name} ({players} players)"


def by_variant(section: Section, cells: Callable[[Candidate], list[Cell]]) -> list[tuple[str, Sequence[Cell]]]:
    return [(row_name(section, candidate), cells(candidate)) for candidate in section.candidates]


def _by_table(section: Section, cells: Callable[[Case], list[Cell]]) -> list[tuple[str, Sequence[Cell]]]:
    return [
        (candidate.name, [Cell(str(count)), *cells(case)])
        for candidate in section.candidates
        for count, case in candidate.cases.items()
    ]


def _has_many_rows(section: Section) -> bool:
    return len(section.headline) > 10


def unwon_outcomes(section: Section) -> list[str]:
    return ["unfinished", "drawn"] if section.has_draws else ["unfinished"]


def chances(section: Section) -> PageTable:
    labels = list(dict.fromkeys(name for case in section.headline for name in case.chances))
    rows = _by_table(section, lambda case: [figure(case.chances.get(name), "%") for name in labels])
    return PageTable("chances", "Each player’s chance of winning", ["Players", *labels], rows)


def seats(section: Section) -> PageTable:
    max_players, drawn = max(section.counts), unwon_outcomes(section)[1:]

    def cells(case: Case) -> list[Cell]:
        wins = [figure(chance, "%") for chance in measures.seat_chances(case)]
        for team in case.run.teams:
            for seat in team:
                wins[seat - 1] = noted(wins[seat - 1], f"with {join_words(other for other in team if other != seat)}")
        draws = [measure(case, name) for name in drawn]
        return [verdict(case), *wins, *[Cell("")] * (max_players - case.players), *draws, Cell(f"{case.run.games:,}")]

    by_seat = [f"Seat {seat}" for seat in range(1, max_players + 1)]
    headings = ["Players", "Verdict", *by_seat, *map(str.title, drawn), "Games"]
    return PageTable(
        "seats",
        f"Wins by seat at every table, {names.reported(section)}",
        headings,
        _by_table(section, cells),
        _has_many_rows(section),
    )


def places(section: Section) -> PageTable:
    """Return the table of how often each seat is last and of its mean place, and each player's if they differ."""
    seats = [f"Seat {seat}" for seat in range(1, max(section.counts) + 1)]
    labels = list(dict.fromkeys(label for case in section.headline for label in case.chances)) if section.mixed else []
    rows = []
    for candidate in section.candidates:
        for count, case in candidate.cases.items():
            scopes = [Scope(seat=seat) if seat < count else None for seat in range(len(seats))]
            scopes += map({label: Scope(index) for index, label in enumerate(case.chances)}.get, labels)
            figures = case.run.figures
            for name, what, unit in (
                (LAST, "Finishes last", "%"),
                (MEAN_PLACE, "Average position", ""),
            ) * figures.ranks_losers:
                cells = [figure(figures.estimate(name, scope), unit) if scope else Cell("") for scope in scopes]
                rows.append((candidate.name, [Cell(str(count)), Cell(what, tone="words"), *cells]))
    caption = f"Finishing positions, {names.reported(section)}"
    return PageTable("places", caption, ["Players", "Result", *seats, *labels], rows, len(rows) > 12)


def checks(section: Section) -> PageTable:
    """Return the table of verdicts at other skill levels and under other readings of the rules."""
    first = names.capitalized(names.reported(section))
    cells = {first: {each.name: timed(verdict(each.focus), each.focus) for each in section.candidates}}
    glosses, sort_keys, learned = {first: "as in the scorecard"}, {first: (False, -1, 0)}, f"{LEARNED.title()} bots"
    for candidate in section.candidates:
        for check in candidate.checks:
            if check.case in candidate.cases.values():
                continue
            elsewhere = check.players != candidate.focus.players
            if check.kind == "reading":
                name, rank = f"{names.capitalized(phrases.reading(candidate.focus, check.label))} †", len(LEVELS)
            else:
                name, rank = (
                    "Perfect play" if check.label == PERFECT else f"{check.label.title()} bots",
                    LEVELS.index(check.label),
                )
            name += f", {check.players} players" if elsewhere else ""
            if section.practises:
                glosses[name] = PRACTICE[check.label]
            sort_keys[name] = elsewhere, rank, check.players * elsewhere
            is_decided = candidate.cases[check.players].verdict != "undecided"
            cell = verdict(check.case, flipped=is_decided and check in candidate.flips(check.players))
            if cell.text == NOT_KNOWN.text:  # its figure would be taken for a verdict
                cell = cell._replace(small="")
            cells.setdefault(name, {})[candidate.name] = timed(cell, check.case)
    variants = [candidate.name for candidate in section.candidates]
    rows = [
        (row, [cells[row].get(name, NOT_KNOWN if row == learned else NOTHING) for name in variants])
        for row in sorted(cells, key=sort_keys.__getitem__)
    ]
    caption = f"The verdict with {names.focus(section)}, one thing changed at a time"
    return PageTable("checks", caption, variants, rows, len(rows) > 12, glosses, "Check")


def mastery(section: Section) -> PageTable:
    """Return the table of how each learned player fared in its tests."""
    rows = []
    for row in tables.rows(section, "mastery"):
        gain = Estimate(*(row[f"challenger_gain{end}"] for end in ("", "_low", "_high"))) if row["challenger"] else None
        outcome = "It has mastered the game." if row["holds"] else f"It {row['shortcoming']}."
        rows.append((row["variant"], [Cell(str(row["players"])), figure(gain, "points"), Cell(outcome, tone="words")]))
    headings: list[Heading] = ["Players", ("Best rival bot", "gain in points"), "What the tests show"]
    return PageTable("mastery", "The learned bots’ tests", headings, rows)


def seat_advantages(section: Section) -> PageTable:
    """Return the table of what the best seat and the worst do differently, at each unfair table."""
    rows, glosses = [], {}
    for candidate in section.candidates:
        for advantage in candidate.seat_advantages:
            case = advantage.case
            name = f"{row_name(section, candidate)}, {_who_played(section, case)}"
            glosses[name] = f"seat {case.best_seat} against seat {case.worst_seat}"
            for source in advantage.sources():
                what, trial_advantage = source.what, NOTHING
                if source.case:
                    what, trial_advantage = f"wins with “{phrases.reading(case, what)}”", figure(source.lead, "points")
                elif source.kind == "unlearned reading":
                    what, trial_advantage = f"wins with “{phrases.reading(case, what)}”", NOT_KNOWN
                shares = [figure(share, "%") for share in (source.best, source.worst)]
                rows.append(
                    (
                        name,
                        [Cell(what, tone="words"), *shares, figure(source.gap, "points", signed=True), trial_advantage],
                    )
                )
    headings: list[Heading] = [
        "How often the seat…",
        "Best seat",
        "Worst seat",
        ("Difference", "points"),
        ("Seat advantage", "under that reading"),
    ]
    if all(cells[-1] is NOTHING for _, cells in rows):
        headings, rows = headings[:-1], [(name, cells[:-1]) for name, cells in rows]
    return PageTable(
        "edges", "The best seat and the worst, at each unfair table", headings, rows, len(rows) > 12, glosses
    )


def length(section: Section) -> PageTable:
    chosen, printed = section.first.within, section.game.printed_minutes
    times = {time: (phrases.time(time).capitalize(), "share of games") for time in (printed, chosen) if time}
    waits = {"no_turn": ("Somebody has no turn", "share of games"), "wait_minutes": ("Longest wait", "minutes")}
    if section.game.idle_counter:
        waits["idle_minutes"] = ("First out waits", "minutes")

    def cells(case: Case) -> list[Cell]:
        percentiles = [percentile(case, share) for share in (50, 90)]
        unwon, shares = [measure(case, name) for name in unwon_outcomes(section)], map(case.share_within, times)
        return [
            *unwon,
            *percentiles,
            *(figure(share, "%") for share in shares),
            *(measure(case, name) for name in waits),
        ]

    headings: list[Heading] = [
        "Players",
        *map(str.title, unwon_outcomes(section)),
        "Half end by",
        "9 in 10 end by",
        *times.values(),
        *waits.values(),
    ]
    return PageTable(
        "length", "Length and taking part at every table", headings, _by_table(section, cells), _has_many_rows(section)
    )


def skill(section: Section) -> PageTable:
    """Return the table of what a better player gains, with a row for each pair of levels if there are several."""
    counts = sorted({case.players for case in section.headline if case.skill_pairs})
    rows = []
    for candidate in section.candidates:
        gains = {count: skill_gains(case) for count, case in candidate.cases.items()}
        for pair in dict.fromkeys(pair for by_pair in gains.values() for pair in by_pair):
            cells = [figure(gains.get(count, {}).get(pair), "points") for count in counts]
            who = Cell(" among ".join(reversed(pair)), tone="words")
            rows.append((candidate.name, [who, *cells] if section.practises else cells))
    headings = [f"{count} players" for count in counts]
    if section.practises:
        return PageTable("skill", "What practice gains, in points", ["One bot", *headings], rows)
    return PageTable("skill", "One expert bot’s gain among casual bots, in points", headings, rows)


def _by_level(candidate: Candidate) -> dict[str, Case]:
    """Return the focus at each level of skill, and as it is reported if that is none of them."""
    levels = {level: case for (level, _), case in candidate.played("skill", candidate.focus.players).items()}
    return levels if candidate.focus in levels.values() else {"your table": candidate.focus} | levels


def _levels(section: Section) -> list[str]:
    return list(dict.fromkeys(level for candidate in section.candidates for level in _by_level(candidate)))


def bluffing(section: Section) -> PageTable:
    levels = _levels(section)
    columns = [(name, level) for name in measures.WORTHS for level in levels]

    def worth(case: Case, name: str) -> Cell:
        return measure(case, name)._replace(note="" if case.is_trusted else "unproven bot")

    def cells(candidate: Candidate) -> list[Cell]:
        cases = _by_level(candidate)
        return [worth(cases[level], name) if level in cases else NOT_KNOWN for name, level in columns]

    headings = [(name.title(), level) for name, level in columns]
    return PageTable("bluffing", "Worth in points, by the skill of the table", headings, by_variant(section, cells))


def comebacks(section: Section) -> PageTable:
    """Return the table of changes of leader, comebacks and ways of ending."""
    stalls = any(candidate.focus.run.unfinished for candidate in section.candidates)
    unwon = unwon_outcomes(section)[0 if stalls else 1 :]
    observed = {name for candidate in section.candidates for name in candidate.focus.rates("end")}
    endings = {rate.name: names.capitalized(rate.label) for rate in section.game.rates if rate.name in observed}

    def cells(candidate: Candidate) -> list[Cell]:
        case, ends = candidate.focus, candidate.focus.rates("end")
        swings = [measure(case, name) for name in ("lead_changes", "comebacks")]
        swings.append(Cell(percent(case.comebacks_by_chance, 0)))
        return [*swings, *(figure(ends.get(name), "%") for name in endings), *(measure(case, name) for name in unwon)]

    headings = [
        "Times overtaken",
        "Half-time leader loses",
        "By chance alone",
        *endings.values(),
        *map(str.title, unwon),
    ]
    return PageTable(
        "drama", f"Comebacks and endings with {names.focus(section)}", headings, by_variant(section, cells)
    )


def changes(section: Section) -> PageTable:
    """Return the table of how each variant differs from the first, on the same deals."""
    rows = []
    for candidate in section.candidates:
        if change := candidate.change:
            shift, seats = shifts(change), [f"seat_{seat + 1}" for seat in range(change.after.players)]
            cells = [figure(change.differing, "%"), figure(shift["turns_mean"], "turns", signed=True)]
            cells += [
                figure(shift[name], "points", signed=True) for name in ("seat_lead", *unwon_outcomes(section), *seats)
            ]
            rows.append((candidate.name, [Cell("untested", tone="words")] * len(cells) if change.untested else cells))
    first = section.candidates[0]
    headings = [
        ("Games altered", "share"),
        ("Mean length", "turns"),
        *((name, "points") for name in ("Seat advantage", *map(str.title, unwon_outcomes(section)))),
        *((f"Seat {seat + 1}", "points") for seat in range(first.focus.players)),
    ]
    return PageTable(
        "changes", f"Change from {names.short(section, first.name)}, {names.reported(section)}", headings, rows
    )


def _use(use: Use) -> list[Cell]:
    return [Cell(use.label, tone="words"), Cell("never") if use.untested else figure(use.rate, "%")]


def rules_used(section: Section) -> PageTable:
    rows = []
    for candidate in section.candidates:
        rows += [(candidate.name, _use(use)) for use in candidate.uses]
    return PageTable("uses", "How often each rule was used", ["What was counted", "How often"], rows)


def _who_played(section: Section, case: Case) -> str:
    return names.reported(section) if case in section.headline else names.among([LEARNED])


def choices(section: Section) -> PageTable:
    rows, glosses = [], {}
    for candidate in section.candidates:
        if watched := candidate.choices:
            glosses[name := row_name(section, candidate)] = _who_played(section, watched.case)
            total, *each = watched.decisions
            for decision in [*each, total] if each[1:] else each:
                figures = figure(decision.per_turn, "", places=2), figure(decision.options, "", places=1)
                rows.append((name, [Cell(decision.name or "all together", tone="words"), *figures]))
    headings = ["Decision", "Times per turn", "Moves to pick from"]
    return PageTable("choices", f"Choices with {names.focus(section)}", headings, rows, glosses=glosses)


def options(section: Section) -> PageTable:
    """Return the table of how often each option is taken. If there are many, it keeps those that are taken least."""
    rows, glosses = [], {}
    for candidate in section.candidates:
        if watched := candidate.choices:
            least = sorted(watched.options, key=lambda option: option.rate.high / option.even_rate)[:_MOST_OPTIONS]
            cut = f"; the {len(least)} least used of {len(watched.options):,}" * (len(least) < len(watched.options))
            glosses[name := row_name(section, candidate)] = _who_played(section, watched.case) + cut
            for option in filter(least.__contains__, watched.options):
                labels = Cell(option.decision, tone="words"), Cell(option.label, tone="words")
                figures = Cell(f"{option.offered:,}"), figure(option.rate, "%"), Cell(percent(option.even_rate))
                tone = {"unused": "unfair", "undecided": "undecided"}.get(option.verdict, "")
                rows.append((name, [*labels, *figures, Cell(option.verdict, tone=tone)]))
    headings = ["Decision", "Option", "Times on offer", "Taken", "An even choice", "Verdict"]
    return PageTable("options", "How often each option is taken", headings, rows, len(rows) > 12, glosses)


def own_means(section: Section) -> PageTable:
    """Return the table of the user's own measures, with a column for each level of skill."""
    rows, levels = [], _levels(section)
    for candidate in section.candidates:
        cases = [_by_level(candidate).get(level) for level in levels]
        for key, name in own_measures(candidate.focus.ruleset).items():
            means = [figure(case.run.figures.estimate(key, Scope()), "") if case else NOTHING for case in cases]
            rows.append((row_name(section, candidate), [Cell(name, tone="words"), *means]))
    caption = f"The mean of each of your measures with {names.focus(section)}, by the skill of the table"
    return PageTable("measures", caption, ["Measure", *levels], rows)


def dominance(section: Section) -> PageTable:
    rows = []
    for candidate in section.candidates:
        if search := candidate.dominance:
            gains = [figure(strategy.gain, "points") for strategy in (search.best, search.answer)]
            habits = " ".join(f"It {habit}." for habit in search.best.habits[:3])
            what = Cell(search.best.bot.name, habits or search.best.bot.summary, "words")
            rows.append((candidate.name, [Cell(search.verdict), *gains, what]))
    headings = ("Verdict", ("Best found", "gains, in points"), ("Best answer to it", "gains, in points"), "What it is")
    return PageTable("dominance", f"The search for a dominant strategy, with {names.focus(section)}", headings, rows)
