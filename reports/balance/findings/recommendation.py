"""Which rules to play. A wording calls what it advises `pick`: none has a drawback, and its cost is told."""

from bluffsim.analyses.balance.candidate import LEVELS
from bluffsim.analyses.balance.evidence.assertions import Assertion, TableCell, differ
from bluffsim.analyses.balance.evidence.report_data import ReportData
from bluffsim.analyses.balance.perfect_play import PERFECT
from bluffsim.reports.balance.findings.audience import FAMILY, is_strong
from bluffsim.reports.balance.findings.wording import FEW, Finding, Sentence, SentenceFormatter
from bluffsim.sim.util.text import join_words

DRAWBACKS = {
    "unfinished": "too many games never finish: {x:each}",
    "drawn": "most games are drawn: {x:each}",
    "left out": "somebody gets no turn in too many games: {x:each}",
    "long": "games are long: typically {x:each}",
    "drags": "one game in ten lasts at least {x:each}",
    "short": "games are short: typically {x:each}",
    "wait": "the longest wait is {x:each}",
}
_COSTS = {
    "unfinished": "{x} of games{x:in} never finish, against {best}{best:in}",
    "minutes_median": "a game{x:in} takes {x}, against {best}{best:in}",
    "no_turn": "somebody gets no turn in {x} of games{x:in}, against {best}{best:in}",
    "wait_minutes": "the longest wait{x:in} is {x}, against {best}{best:in}",
}
_WORTH_A_WORD = 1.15  # times the least figure


def even_seats(formatter: SentenceFormatter) -> Finding | None:
    """For as many kinds of player as can be."""
    if not formatter.several:
        return None
    report_data, topic, mixed = formatter.report_data, "Which rules?", formatter.section.mixed
    reported, levels = report_data.score("verdict"), report_data.levels("verdict")
    fair, family = reported.equal("fair"), levels.where(check=FAMILY).equal("fair")
    always = _for_everyone(report_data)
    if picks := report_data.sound(always, levels):
        headline = formatter.say("{With}play {pick:or} for even seats", pick=picks)
        why = formatter.say("{x:they} {x:are} fair at every level tried: {x:among}.", x=levels.at(picks).equal("fair"))
        return Finding.of(topic, headline, why, *_weighed(formatter, picks, always, levels), _doubt(formatter, picks))
    audiences = (
        {"your table gets": fair} if mixed else {"a family and {bots} get": fair.at(family), "a family gets": family}
    )
    if formatter.section.first.is_all(formatter.section.ladder[FAMILY]):
        audiences = {"a family gets": family}
    theirs = Assertion(()) if mixed else levels.where(check=FAMILY)
    for whom, even in audiences.items():
        if picks := even.at(report_data.sound(reported, theirs)):
            headline = formatter.say("{With}" + whom + " even seats from {pick:or}", pick=picks)
            among = "{x:among}" if even is family else "among {bots}"
            why = formatter.say(among + ", the best seat's lead is {x:span}.", x=picks.beside("seat_lead"))
            rest = _not_for(formatter, picks), _doubt(formatter, picks)
            return Finding.of(topic, headline, why, *_weighed(formatter, picks, even, theirs), *rest)
    none = "None without a drawback was shown to be fair " + ("at your table." if mixed else "for a family.")
    nearest = report_data.sound(reported, theirs).equal("fair", "unfair", "undecided").beside("seat_lead").least()
    if not nearest.stands_out or len(nearest) > FEW:
        headline = formatter.say("{With}these games pick no variant for even seats")
        passed = _passed_over(formatter, (fair if mixed else family) or reported, theirs)
        return Finding.of(topic, headline, formatter.say(none), passed)
    why = formatter.say(none + " Among {bots}, the best seat's lead is {x:each}.", x=nearest)
    headline, as_even = _nearest(formatter, "{With}", nearest, reported)
    return Finding.of(topic, headline, why, *_weighed(formatter, nearest, as_even, theirs))


def _nearest(
    formatter: SentenceFormatter, start: str, picks: Assertion, every: Assertion
) -> tuple[Sentence, Assertion]:
    """The headline, and those that were passed over though their leads are less."""
    leads = every.equal("fair", "unfair", "undecided").beside("seat_lead")
    nearer = leads.under(max(figure.value for figure in picks)).not_at(picks.among)
    but = ", of those with no drawback" if nearer else ""
    return formatter.say(start + "{pick:names} come{pick:s} nearest to even seats" + but, pick=picks), nearer


def _not_for(formatter: SentenceFormatter, picks: Assertion) -> Sentence | None:
    """Whoever gets no even seats from them."""
    report_data = formatter.report_data
    unfair = report_data.levels("verdict").at(picks).equal("unfair")
    alike: dict[tuple[str, ...], list[TableCell]] = {}  # levels at which the same variants are unfair
    for level in LEVELS:
        if found := unfair.where(check=level):
            alike.setdefault(tuple(found.variants), []).extend(found)
    clauses = [
        formatter.say("{x:among}, {x:names} {x:are} unfair", x=unfair.keep(rows.__contains__))
        for rows in alike.values()
    ]
    if not any(map(formatter.section.first.is_all, formatter.section.ladder.values())):
        reported = report_data.score("verdict").at(picks).equal("unfair").not_at(unfair)
        clauses += filter(None, [formatter.say_if(reported, "among {bots}, {x:names} {x:are} unfair")])
    return formatter.joined("But ", clauses) if clauses else None


def _for_everyone(report_data: ReportData) -> Assertion:
    """Fair as reported, and at every level."""
    levels = report_data.levels("verdict")
    return report_data.score("verdict").equal("fair").not_at(levels.keep(lambda figure: figure.value != "fair"))


def for_strong_players(formatter: SentenceFormatter) -> Finding | None:
    """Or for experts, if no variant has a self-play bot to trust. Rules that suit everyone need no second advice."""
    report_data = formatter.report_data
    reported, levels = report_data.score("verdict"), report_data.levels("verdict")
    if not formatter.several or report_data.sound(_for_everyone(report_data), levels):
        return None
    top, strong = report_data.top("verdict").at(reported), levels.keep(is_strong)
    theirs = strong or top  # learned players show the lengths that perfect play cannot
    judged, whom = top.at(theirs), "{With}for the strongest play tried" if strong else "{With}for experts"
    sound = report_data.sound(judged, reported, theirs)
    if picks := sound.equal("fair"):
        headline, as_good = formatter.say(whom + ", play {pick:or}", pick=picks), judged.equal("fair")
    else:
        picks = sound.equal("unfair", "undecided").beside("seat_lead").least()
        if not picks.stands_out or len(picks) > FEW:
            return None
        headline, as_good = _nearest(formatter, whom + ", ", picks, judged)
    why = formatter.say("{x:among}, the best seat's lead is {x:each}.", x=picks.beside("seat_lead"))
    unfair = formatter.say_if(picks.beside("verdict").equal("unfair"), "Even so, {x:names} {x:are} unfair.")
    return Finding.of("For strong players", headline, why, unfair, *_weighed(formatter, picks, as_good, theirs))


def _doubt(formatter: SentenceFormatter, picks: Assertion) -> Sentence | None:
    unfair = (
        formatter.report_data.figures("checks", "verdict").where(kind="reading", flips=True).at(picks).equal("unfair")
    )
    return formatter.say_if(unfair, "Under another reading of the rules, {x:names} {x:are} unfair.")


def _weighed(
    formatter: SentenceFormatter, picks: Assertion, as_good: Assertion, *levels: Assertion
) -> tuple[Sentence, Sentence | None]:
    return _cost(formatter, picks), _passed_over(formatter, as_good, *levels)


def _cost(formatter: SentenceFormatter, picks: Assertion) -> Sentence:
    """Against the variant that does best on each count, with as many players of the kind that it is advised for."""
    report_data, costs = formatter.report_data, []
    level, *others = {figure.row.get("check") for figure in picks}
    tables, among = report_data.levels("unfinished").where(check=level), f"among {level} players"
    if others or level in (None, PERFECT):
        tables, among = report_data.score("unfinished"), "among {bots}"
    tables = tables.not_at(report_data.seldom_won(tables))
    for column, wording in _COSTS.items():
        worst = tables.beside(column).at(picks).most().alone
        best = tables.beside(column).where(players=worst.first.players).least().alone if worst else worst
        if (
            best
            and worst.first.value > _WORTH_A_WORD * best.first.value
            and differ(worst.first, best.first, len(best.among))
        ):
            costs.append(formatter.say(wording, x=worst, best=best))
    if costs:
        return formatter.joined(f"The cost {among}: ", costs)
    if all(len(tables.where(players=pick.players)) == 1 for pick in picks):
        return formatter.say(
            "There is no other playable variant for as many players to set its cost against.", alone=picks
        )
    return formatter.say(among + ", that shows no cost in completion, length or taking part.", costless=picks)


def _passed_over(formatter: SentenceFormatter, as_good: Assertion, *levels: Assertion) -> Sentence | None:
    """Each by its worst drawback: as reported, or else at the first of these levels that has one."""
    rows, clauses = formatter.report_data.score("verdict").at(as_good), []
    for level in (rows, *(each.where(check=level) for each in levels for level in LEVELS)):
        for kind, claim in formatter.report_data.drawbacks(level):
            if left := claim.at(rows):
                among = "{x:among} " if left.first.table == "checks" else ""
                why = DRAWBACKS[kind].replace("{x:each}", "{x:each}" if left.variants[1:] else "{x}")
                clauses.append(formatter.say("{x:names}, as " + among + why, x=left))
                rows = rows.not_at(left)
    return formatter.joined("We pass over ", clauses) if clauses else None


def kindness(formatter: SentenceFormatter) -> Finding | None:
    """The rules under which the least of the players' chances is greatest."""
    if not formatter.section.mixed:
        return None
    report_data, topic = formatter.report_data, "Your table"
    chances = report_data.figures("chances", "win_rate").where(players=formatter.section.focus)
    if not (tables := report_data.score("verdict").at(chances)):
        return None
    weakest = Assertion.of(chances.at([table]).least().first for table in tables)
    if len(tables) == 1 and (unwon := report_data.seldom_won(tables)):
        headline = formatter.say("Most games have no winner, so they say little of the players", x=unwon)
        return Finding.of(topic, headline, _chances(formatter, chances))
    if len(tables) == 1:
        return Finding.of(topic, _weakest(formatter, chances), _chances(formatter, chances))
    kindest = weakest.at(report_data.sound(tables)).most()
    if not kindest:
        headline = formatter.say("{With}every variant has a drawback at this table")
        return Finding.of(
            topic, headline, _passed_over(formatter, tables), _chances(formatter, chances.at(tables.alone))
        )
    names = {figure.row["strategy"] for figure in weakest}
    whom = "the weakest player, {weak:strategy}," if len(names) == 1 else "whoever has the least chance,"
    kinder = weakest.keep(lambda figure: figure.value >= kindest.first.value)
    if len(kindest.among) > 1 and not kindest.stands_out:
        headline = formatter.say(f"For {whom} no variant is clearly kindest", weak=weakest)
        spread = formatter.say("That chance is {x:span}.", x=weakest.at(kindest))
        return Finding.of(
            topic, headline, spread, _chances(formatter, chances.at(kindest.alone)), _passed_over(formatter, kinder)
        )
    among = " of those with no drawback" if len(kindest.among) < len(tables) else ""
    return Finding.of(
        topic,
        formatter.say(f"For {whom} {{pick:names}} {{pick:are}} kindest{among}", weak=weakest, pick=kindest),
        formatter.say("That chance is {x:span}.", x=weakest),
        _chances(formatter, chances.at(kindest.alone)),
        *_weighed(formatter, kindest, kinder),
    )


def _weakest(formatter: SentenceFormatter, chances: Assertion) -> Sentence:
    if len(least := chances.least()) > 1:
        return formatter.say("No player is clearly the weakest", x=least)
    return formatter.say("The weakest player is {x:strategy}", x=least)


def _chances(formatter: SentenceFormatter, chances: Assertion) -> Sentence:
    """Of one table."""
    parts = {f"of_{place}": Assertion.of([figure]) for place, figure in enumerate(chances)}
    told = join_words(f"{{{name}:strategy}} {{{name}}}" for name in parts)
    return formatter.say(f"Each player's chance{{x:in}}: {told}.", x=chances, **parts)
