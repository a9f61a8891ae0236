"""Which rules to play. A wording calls what it advises `pick`: none has a drawback, and its cost is told."""

from bluffsim.analyses.balance.candidate import LEVELS
from bluffsim.analyses.balance.claims import Claim, Figure, differ
from bluffsim.reports.balance.findings.audience import FAMILY, is_mastered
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
    always = fair.not_at(levels.keep(lambda figure: figure.value != "fair"))
    if picks := always.at(ledger.sound(reported, levels)):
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
            rest = _not_for(writer, picks), _doubt(writer, picks), *_for_masters(writer)
            return Finding.of(topic, headline, why, *_weighed(writer, picks, even, theirs), *rest)
    none = "None without a drawback was shown to be fair " + ("at your table." if mixed else "for a family.")
    nearest = ledger.sound(reported, theirs).equal("fair", "unfair", "undecided").beside("seat_lead").least()
    if not nearest.stands_out or len(nearest) > FEW:
        headline = writer.say("{With}these games pick no variant for even seats")
        passed = _passed_over(writer, (fair if mixed else family) or reported, theirs)
        return Finding.of(topic, headline, writer.say(none), passed, *_for_masters(writer))
    headline = writer.say("{With}{pick:names} come{pick:s} nearest to even seats", pick=nearest)
    why = writer.say(none + " Among {bots}, the best seat's lead is {x:each}.", x=nearest)
    as_even = reported.beside("seat_lead").under(nearest.first.value)
    return Finding.of(topic, headline, why, *_weighed(writer, nearest, as_even, theirs), *_for_masters(writer))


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


def _for_masters(writer: Writer) -> list[Sentence | None]:
    ledger = writer.ledger
    reported = ledger.score("verdict")
    top = ledger.top("verdict").at(reported)
    theirs = ledger.levels("verdict").keep(is_mastered) or top  # learned players show what perfect play cannot
    whom, judged = ("For experts" if theirs is top else "Once it is mastered"), top.at(theirs)
    judged = judged.at(ledger.sound(reported))
    sound = ledger.sound(judged, theirs)
    if fair := sound.equal("fair"):
        return [writer.say(f"{whom}, play {{pick:or}}.", pick=fair), _passed_over(writer, judged.equal("fair"), theirs)]
    nearest = sound.equal("unfair", "undecided").beside("seat_lead").least()
    if not nearest.stands_out or len(nearest) > FEW:
        return [_passed_over(writer, judged.equal("fair"), theirs)]
    as_even = judged.beside("seat_lead").under(max(figure.value for figure in nearest))
    return [
        writer.say(f"{whom}, the least lead without a drawback is {{pick:each}}.", pick=nearest),
        _passed_over(writer, as_even, theirs),
    ]


def _doubt(writer: Writer, picks: Claim) -> Sentence | None:
    unfair = writer.ledger.figures("checks", "verdict").where(kind="reading", flips=True).at(picks).equal("unfair")
    return writer.say_if(unfair, "Under another reading of the rules, {x:names} {x:are} unfair.")


def _weighed(writer: Writer, picks: Claim, as_good: Claim, *levels: Claim) -> tuple[Sentence, Sentence | None]:
    return _cost(writer, picks), _passed_over(writer, as_good, *levels)


def _cost(writer: Writer, picks: Claim) -> Sentence:
    """Against the variant that does best on each count, with as many players of the kind that it is advised for."""
    ledger, costs = writer.ledger, []
    tables = ledger.score("unfinished")
    if picks.first.table == "checks":
        tables = ledger.levels("unfinished").where(check=picks.first.row["check"])
    tables = tables.not_at(tables.over(0.5))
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
        return writer.joined("The cost: ", costs)
    if all(len(tables.where(players=pick.players)) == 1 for pick in picks):
        return writer.say(
            "There is no other playable variant for as many players to set its cost against.", alone=picks
        )
    return writer.say("Beside the others, that shows no cost in completion, length or taking part.", costless=picks)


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
    tables = ledger.score("verdict").at(chances)
    weakest = Claim.of(chances.at([table]).least().first for table in tables)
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
