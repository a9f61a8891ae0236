"""Writes the findings that recommend which rules to play.

A template names what it recommends `pick`. A pick never has a drawback, and its cost is always stated.
"""

from bluffsim.analyses.balance.candidate import LEVELS
from bluffsim.analyses.balance.evidence.assertions import Assertion, TableCell, differ
from bluffsim.analyses.balance.evidence.report_data import ReportData
from bluffsim.analyses.balance.perfect_play import PERFECT
from bluffsim.reports.balance.findings.audience import beginners, is_strong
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
_MIN_COST_RATIO = 1.15  # a cost is mentioned only above this multiple of the best variant's figure


def even_seats(formatter: SentenceFormatter) -> Finding | None:
    """Recommend the variants that are fair for as many kinds of player as possible."""
    if not formatter.several:
        return None
    report_data, topic, mixed = formatter.report_data, "Which rules?", formatter.section.mixed
    reported, levels = report_data.score("verdict"), report_data.levels("verdict")
    level, novices = beginners(formatter.section)
    fair, family = reported.equal("fair"), levels.where(check=level).equal("fair")
    always = _for_everyone(report_data)
    if picks := report_data.sound(always, levels):
        headline = formatter.say("{With}play {pick:or} for even seats", pick=picks)
        why = formatter.say("{x:they} {x:are} fair at every level tried: {x:among}.", x=levels.at(picks).equal("fair"))
        return Finding.of(
            topic, headline, why, *_trade_offs(formatter, picks, always, levels), _other_readings(formatter, picks)
        )
    audiences = {} if formatter.section.reports_on(level) else {novices + " and {bots} get": fair.at(family)}
    audiences = {"your table gets": fair} if mixed else audiences | {f"{novices} gets": family}
    audience_levels = Assertion(()) if mixed else levels.where(check=level)
    for whom, even in audiences.items():
        if picks := even.at(report_data.sound(reported, audience_levels)):
            headline = formatter.say("{With}" + whom + " even seats from {pick:or}", pick=picks)
            among = "{x:among}" if even is family else "among {bots}"
            why = formatter.say(among + ", the best seat's lead is {x:span}.", x=picks.leads())
            rest = _not_for(formatter, picks), _other_readings(formatter, picks)
            return Finding.of(topic, headline, why, *_trade_offs(formatter, picks, even, audience_levels), *rest)
    none = "None without a drawback was shown to be fair " + ("at your table." if mixed else f"for {novices}.")
    nearest = report_data.sound(reported, audience_levels).equal("fair", "unfair", "undecided").leads().least()
    if not nearest.stands_out or len(nearest) > FEW:
        headline = formatter.say("{With}these games pick no variant for even seats")
        passed = _passed_over(formatter, (fair if mixed else family) or reported, audience_levels)
        return Finding.of(topic, headline, formatter.say(none), passed)
    why = formatter.say(none + " Among {bots}, the best seat's lead is {x:each}.", x=nearest)
    headline, as_even = _nearest(formatter, "{With}", nearest, reported)
    return Finding.of(topic, headline, why, *_trade_offs(formatter, nearest, as_even, audience_levels))


def _nearest(
    formatter: SentenceFormatter, start: str, picks: Assertion, every: Assertion
) -> tuple[Sentence, Assertion]:
    """Return the headline for the variants nearest to fair, and those passed over despite a smaller seat advantage."""
    advantages = every.equal("fair", "unfair", "undecided").leads()
    nearer = advantages.under(max(cell.value for cell in picks)).not_at(picks.among)
    but = ", of those with no drawback" if nearer else ""
    return formatter.say(start + "{pick:names} come{pick:s} nearest to even seats" + but, pick=picks), nearer


def _not_for(formatter: SentenceFormatter, picks: Assertion) -> Sentence | None:
    """Return a sentence that names the players for whom the picks are unfair, if there are any."""
    report_data = formatter.report_data
    unfair = report_data.levels("verdict").at(picks).equal("unfair")
    by_variants: dict[tuple[str, ...], list[TableCell]] = {}  # levels at which the same variants are unfair
    for level in LEVELS:
        if at_level := unfair.where(check=level):
            by_variants.setdefault(tuple(at_level.variants), []).extend(at_level)
    clauses = [
        formatter.say("{x:among}, {x:names} {x:are} unfair", x=unfair.keep(rows.__contains__))
        for rows in by_variants.values()
    ]
    if not any(map(formatter.section.first.is_all, formatter.section.ladder.values())):
        reported = report_data.score("verdict").at(picks).equal("unfair").not_at(unfair)
        clauses += filter(None, [formatter.say_if(reported, "among {bots}, {x:names} {x:are} unfair")])
    return formatter.joined("But ", clauses) if clauses else None


def _for_everyone(report_data: ReportData) -> Assertion:
    """Return the variants that are fair among the reported players and at every skill level."""
    levels = report_data.levels("verdict")
    return report_data.score("verdict").equal("fair").not_at(levels.keep(lambda cell: cell.value != "fair"))


def for_strong_players(formatter: SentenceFormatter) -> Finding | None:
    """Recommend variants for the strongest players, or for experts if no variant has a trusted trained player.

    Return None if some rules suit everyone, since no second recommendation is then needed.
    """
    report_data = formatter.report_data
    reported, levels = report_data.score("verdict"), report_data.levels("verdict")
    if not formatter.several or report_data.sound(_for_everyone(report_data), levels):
        return None
    top, strong = report_data.top("verdict").at(reported), levels.keep(is_strong)
    if formatter.section.practises and not strong:  # its next level is the novices
        return None
    audience_levels = strong or top  # learned players show the lengths that perfect play cannot
    judged, whom = top.at(audience_levels), "{With}for the strongest play tried" if strong else "{With}for experts"
    sound = report_data.sound(judged, reported, audience_levels)
    if picks := sound.equal("fair"):
        headline, as_good = formatter.say(whom + ", play {pick:or}", pick=picks), judged.equal("fair")
    else:
        picks = sound.equal("unfair", "undecided").leads().least()
        if not picks.stands_out or len(picks) > FEW:
            return None
        headline, as_good = _nearest(formatter, whom + ", ", picks, judged)
    why = formatter.say("{x:among}, the best seat's lead is {x:each}.", x=picks.leads())
    unfair = formatter.say_if(picks.beside("verdict").equal("unfair"), "Even so, {x:names} {x:are} unfair.")
    return Finding.of(
        "For strong players", headline, why, unfair, *_trade_offs(formatter, picks, as_good, audience_levels)
    )


def _other_readings(formatter: SentenceFormatter, picks: Assertion) -> Sentence | None:
    unfair = (
        formatter.report_data.figures("checks", "verdict").where(kind="reading", flips=True).at(picks).equal("unfair")
    )
    return formatter.say_if(unfair, "Under another reading of the rules, {x:names} {x:are} unfair.")


def _trade_offs(
    formatter: SentenceFormatter, picks: Assertion, as_good: Assertion, *levels: Assertion
) -> tuple[Sentence, Sentence | None]:
    return _cost(formatter, picks), _passed_over(formatter, as_good, *levels)


def _cost(formatter: SentenceFormatter, picks: Assertion) -> Sentence:
    """Return a sentence that compares the picks with the best variant on each measure, for the same players."""
    report_data, costs = formatter.report_data, []
    level, *others = {cell.row.get("check") for cell in picks}
    tables, among = report_data.levels("unfinished").where(check=level), f"among {level} players"
    if others or level in (None, PERFECT):
        tables, among = report_data.score("unfinished"), "among {bots}"
    tables = tables.not_at(report_data.seldom_won(tables))
    for column, template in _COSTS.items():
        worst = tables.beside(column).at(picks).most().alone
        best = tables.beside(column).where(players=worst.first.players).least().alone if worst else worst
        if (
            best
            and worst.first.value > _MIN_COST_RATIO * best.first.value
            and differ(worst.first, best.first, len(best.among))
        ):
            costs.append(formatter.say(template, x=worst, best=best))
    if costs:
        return formatter.joined(f"The cost {among}: ", costs)
    if all(len(tables.where(players=pick.players)) == 1 for pick in picks):
        return formatter.say(
            "There is no other playable variant for as many players to set its cost against.", alone=picks
        )
    return formatter.say(among + ", that shows no cost in completion, length or taking part.", costless=picks)


def _passed_over(formatter: SentenceFormatter, as_good: Assertion, *levels: Assertion) -> Sentence | None:
    """Return a sentence that gives the worst drawback of each variant that is as good but was not picked.

    The drawback is from the reported players, or else from the first of `levels` that has one.
    """
    rows, clauses = formatter.report_data.score("verdict").at(as_good), []
    for level in (rows, *(at_levels.where(check=level) for at_levels in levels for level in LEVELS)):
        for kind, assertion in formatter.report_data.drawbacks(level):
            if left := assertion.at(rows):
                among = "{x:among} " if left.first.table == "checks" else ""
                why = DRAWBACKS[kind].replace("{x:each}", "{x:each}" if left.variants[1:] else "{x}")
                clauses.append(formatter.say("{x:names}, as " + among + why, x=left))
                rows = rows.not_at(left)
    return formatter.joined("We pass over ", clauses) if clauses else None


def kindness(formatter: SentenceFormatter) -> Finding | None:
    """For a mixed line-up, recommend the rules that give the weakest player the best chance."""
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
    names = {cell.row["strategy"] for cell in weakest}
    whom = "the weakest player, {weak:strategy}," if len(names) == 1 else "whoever has the least chance,"
    kinder = weakest.keep(lambda cell: cell.value >= kindest.first.value)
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
        *_trade_offs(formatter, kindest, kinder),
    )


def _weakest(formatter: SentenceFormatter, chances: Assertion) -> Sentence:
    if len(least := chances.least()) > 1:
        return formatter.say("No player is clearly the weakest", x=least)
    return formatter.say("The weakest player is {x:strategy}", x=least)


def _chances(formatter: SentenceFormatter, chances: Assertion) -> Sentence:
    """Return a sentence with each player's chance under one variant."""
    parts = {f"of_{index}": Assertion.of([cell]) for index, cell in enumerate(chances)}
    fields = join_words(f"{{{name}:strategy}} {{{name}}}" for name in parts)
    return formatter.say(f"Each player's chance{{x:in}}: {fields}.", x=chances, **parts)
