"""Which rules to play. A wording calls what it advises `pick`: none has a drawback, and its cost is told."""

from bluffsim.analyses.balance.candidate import LEVELS
from bluffsim.analyses.balance.claims import Claim, Figure, differ
from bluffsim.analyses.balance.ledger import Ledger
from bluffsim.analyses.balance.perfect import PERFECT
from bluffsim.reports.balance.findings.audience import FAMILY, is_strong
from bluffsim.reports.balance.findings.wording import FEW, Finding, Sentence, Writer
from bluffsim.sim.text import listing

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


def even_seats(writer: Writer) -> Finding | None:
    """For as many kinds of player as can be."""
    if not writer.several:
        return None
    ledger, topic, mixed = writer.ledger, "Which rules?", writer.section.mixed
    reported, levels = ledger.score("verdict"), ledger.levels("verdict")
    fair, family = reported.equal("fair"), levels.where(check=FAMILY).equal("fair")
    always = _for_everyone(ledger)
    if picks := ledger.sound(always, levels):
        headline = writer.say("{With}play {pick:or} for even seats", pick=picks)
        why = writer.say("{x:they} {x:are} fair at every level tried: {x:among}.", x=levels.at(picks).equal("fair"))
        return Finding.of(topic, headline, why, *_weighed(writer, picks, always, levels), _doubt(writer, picks))
    audiences = (
        {"your table gets": fair} if mixed else {"a family and {bots} get": fair.at(family), "a family gets": family}
    )
    if writer.section.first.is_all(writer.section.ladder[FAMILY]):
        audiences = {"a family gets": family}
    theirs = Claim(()) if mixed else levels.where(check=FAMILY)
    for whom, even in audiences.items():
        if picks := even.at(ledger.sound(reported, theirs)):
            headline = writer.say("{With}" + whom + " even seats from {pick:or}", pick=picks)
            among = "{x:among}" if even is family else "among {bots}"
            why = writer.say(among + ", the best seat's lead is {x:span}.", x=picks.beside("seat_lead"))
            rest = _not_for(writer, picks), _doubt(writer, picks)
            return Finding.of(topic, headline, why, *_weighed(writer, picks, even, theirs), *rest)
    none = "None without a drawback was shown to be fair " + ("at your table." if mixed else "for a family.")
    nearest = ledger.sound(reported, theirs).equal("fair", "unfair", "undecided").beside("seat_lead").least()
    if not nearest.stands_out or len(nearest) > FEW:
        headline = writer.say("{With}these games pick no variant for even seats")
        passed = _passed_over(writer, (fair if mixed else family) or reported, theirs)
        return Finding.of(topic, headline, writer.say(none), passed)
    why = writer.say(none + " Among {bots}, the best seat's lead is {x:each}.", x=nearest)
    headline, as_even = _nearest(writer, "{With}", nearest, reported)
    return Finding.of(topic, headline, why, *_weighed(writer, nearest, as_even, theirs))


def _nearest(writer: Writer, start: str, picks: Claim, every: Claim) -> tuple[Sentence, Claim]:
    """The headline, and those that were passed over though their leads are less."""
    leads = every.equal("fair", "unfair", "undecided").beside("seat_lead")
    nearer = leads.under(max(figure.value for figure in picks)).not_at(picks.among)
    but = ", of those with no drawback" if nearer else ""
    return writer.say(start + "{pick:names} come{pick:s} nearest to even seats" + but, pick=picks), nearer


def _not_for(writer: Writer, picks: Claim) -> Sentence | None:
    """Whoever gets no even seats from them."""
    ledger = writer.ledger
    unfair = ledger.levels("verdict").at(picks).equal("unfair")
    alike: dict[tuple[str, ...], list[Figure]] = {}  # levels at which the same variants are unfair
    for level in LEVELS:
        if found := unfair.where(check=level):
            alike.setdefault(tuple(found.variants), []).extend(found)
    clauses = [
        writer.say("{x:among}, {x:names} {x:are} unfair", x=unfair.keep(rows.__contains__)) for rows in alike.values()
    ]
    if not any(map(writer.section.first.is_all, writer.section.ladder.values())):
        reported = ledger.score("verdict").at(picks).equal("unfair").not_at(unfair)
        clauses += filter(None, [writer.say_if(reported, "among {bots}, {x:names} {x:are} unfair")])
    return writer.joined("But ", clauses) if clauses else None


def _for_everyone(ledger: Ledger) -> Claim:
    """Fair as reported, and at every level."""
    levels = ledger.levels("verdict")
    return ledger.score("verdict").equal("fair").not_at(levels.keep(lambda figure: figure.value != "fair"))


def for_strong_players(writer: Writer) -> Finding | None:
    """Or for experts, if no variant has a self-play bot to trust. Rules that suit everyone need no second advice."""
    ledger = writer.ledger
    reported, levels = ledger.score("verdict"), ledger.levels("verdict")
    if not writer.several or ledger.sound(_for_everyone(ledger), levels):
        return None
    top, strong = ledger.top("verdict").at(reported), levels.keep(is_strong)
    theirs = strong or top  # learned players show the lengths that perfect play cannot
    judged, whom = top.at(theirs), "{With}for the strongest play tried" if strong else "{With}for experts"
    sound = ledger.sound(judged, reported, theirs)
    if picks := sound.equal("fair"):
        headline, as_good = writer.say(whom + ", play {pick:or}", pick=picks), judged.equal("fair")
    else:
        picks = sound.equal("unfair", "undecided").beside("seat_lead").least()
        if not picks.stands_out or len(picks) > FEW:
            return None
        headline, as_good = _nearest(writer, whom + ", ", picks, judged)
    why = writer.say("{x:among}, the best seat's lead is {x:each}.", x=picks.beside("seat_lead"))
    unfair = writer.say_if(picks.beside("verdict").equal("unfair"), "Even so, {x:names} {x:are} unfair.")
    return Finding.of("For strong players", headline, why, unfair, *_weighed(writer, picks, as_good, theirs))


def _doubt(writer: Writer, picks: Claim) -> Sentence | None:
    unfair = writer.ledger.figures("checks", "verdict").where(kind="reading", flips=True).at(picks).equal("unfair")
    return writer.say_if(unfair, "Under another reading of the rules, {x:names} {x:are} unfair.")


def _weighed(writer: Writer, picks: Claim, as_good: Claim, *levels: Claim) -> tuple[Sentence, Sentence | None]:
    return _cost(writer, picks), _passed_over(writer, as_good, *levels)


def _cost(writer: Writer, picks: Claim) -> Sentence:
    """Against the variant that does best on each count, with as many players of the kind that it is advised for."""
    ledger, costs = writer.ledger, []
    level, *others = {figure.row.get("check") for figure in picks}
    tables, among = ledger.levels("unfinished").where(check=level), f"among {level} players"
    if others or level in (None, PERFECT):
        tables, among = ledger.score("unfinished"), "among {bots}"
    tables = tables.not_at(ledger.seldom_won(tables))
    for column, wording in _COSTS.items():
        worst = tables.beside(column).at(picks).most().alone
        best = tables.beside(column).where(players=worst.first.players).least().alone if worst else worst
        if (
            best
            and worst.first.value > _WORTH_A_WORD * best.first.value
            and differ(worst.first, best.first, len(best.among))
        ):
            costs.append(writer.say(wording, x=worst, best=best))
    if costs:
        return writer.joined(f"The cost {among}: ", costs)
    if all(len(tables.where(players=pick.players)) == 1 for pick in picks):
        return writer.say(
            "There is no other playable variant for as many players to set its cost against.", alone=picks
        )
    return writer.say(among + ", that shows no cost in completion, length or taking part.", costless=picks)


def _passed_over(writer: Writer, as_good: Claim, *levels: Claim) -> Sentence | None:
    """Each by its worst drawback: as reported, or else at the first of these levels that has one."""
    rows, clauses = writer.ledger.score("verdict").at(as_good), []
    for level in (rows, *(each.where(check=level) for each in levels for level in LEVELS)):
        for kind, claim in writer.ledger.drawbacks(level):
            if left := claim.at(rows):
                among = "{x:among} " if left.first.table == "checks" else ""
                why = DRAWBACKS[kind].replace("{x:each}", "{x:each}" if left.variants[1:] else "{x}")
                clauses.append(writer.say("{x:names}, as " + among + why, x=left))
                rows = rows.not_at(left)
    return writer.joined("We pass over ", clauses) if clauses else None


def kindness(writer: Writer) -> Finding | None:
    """The rules under which the least of the players' chances is greatest."""
    if not writer.section.mixed:
        return None
    ledger, topic = writer.ledger, "Your table"
    chances = ledger.figures("chances", "win_rate").where(players=writer.section.focus)
    if not (tables := ledger.score("verdict").at(chances)):
        return None
    weakest = Claim.of(chances.at([table]).least().first for table in tables)
    if len(tables) == 1 and (unwon := ledger.seldom_won(tables)):
        headline = writer.say("Most games have no winner, so they say little of the players", x=unwon)
        return Finding.of(topic, headline, _chances(writer, chances))
    if len(tables) == 1:
        return Finding.of(topic, _weakest(writer, chances), _chances(writer, chances))
    kindest = weakest.at(ledger.sound(tables)).most()
    if not kindest:
        headline = writer.say("{With}every variant has a drawback at this table")
        return Finding.of(topic, headline, _passed_over(writer, tables), _chances(writer, chances.at(tables.alone)))
    names = {figure.row["strategy"] for figure in weakest}
    whom = "the weakest player, {weak:strategy}," if len(names) == 1 else "whoever has the least chance,"
    kinder = weakest.keep(lambda figure: figure.value >= kindest.first.value)
    if len(kindest.among) > 1 and not kindest.stands_out:
        headline = writer.say(f"For {whom} no variant is clearly kindest", weak=weakest)
        spread = writer.say("That chance is {x:span}.", x=weakest.at(kindest))
        return Finding.of(
            topic, headline, spread, _chances(writer, chances.at(kindest.alone)), _passed_over(writer, kinder)
        )
    among = " of those with no drawback" if len(kindest.among) < len(tables) else ""
    return Finding.of(
        topic,
        writer.say(f"For {whom} {{pick:names}} {{pick:are}} kindest{among}", weak=weakest, pick=kindest),
        writer.say("That chance is {x:span}.", x=weakest),
        _chances(writer, chances.at(kindest.alone)),
        *_weighed(writer, kindest, kinder),
    )


def _weakest(writer: Writer, chances: Claim) -> Sentence:
    if len(least := chances.least()) > 1:
        return writer.say("No player is clearly the weakest", x=least)
    return writer.say("The weakest player is {x:strategy}", x=least)


def _chances(writer: Writer, chances: Claim) -> Sentence:
    """Of one table."""
    parts = {f"of_{place}": Claim.of([figure]) for place, figure in enumerate(chances)}
    told = listing(f"{{{name}:strategy}} {{{name}}}" for name in parts)
    return writer.say(f"Each player's chance{{x:in}}: {told}.", x=chances, **parts)
