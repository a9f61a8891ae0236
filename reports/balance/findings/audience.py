"""Whom a verdict is for: a family, which is a table of casual players, or the strongest that were tried."""

from bluffsim.analyses.balance.candidate import STRONG
from bluffsim.analyses.balance.claims import Claim, Figure, differ
from bluffsim.analyses.balance.perfect import PERFECT
from bluffsim.reports.balance.findings.wording import FEW, Finding, Sentence, Writer
from bluffsim.strategies.loading.learned import LEARNED
from bluffsim.strategies.loading.spec import LADDER

FAMILY = LADDER[0]
BROKEN = 3  # times the tolerance
_SUBJECT = "{top:names} {top:are}"

_STRONG_PLAY = {LEARNED: "among self-play bots", PERFECT: "under perfect play"}

Group = tuple[str, str, str]  # the best players' level, a family's verdict, and theirs

# A family's verdict and the best players', the most notable first.
_NOTABLE = [
    ("fair", "broken"),
    ("fair", "unfair"),
    ("unfair", "fair"),
    ("unfair", "broken"),
    ("undecided", "broken"),
    ("unfair", "unfair"),
    ("undecided", "unfair"),
    ("fair", "fair"),
    ("undecided", "fair"),
]


def is_strong(figure: Figure) -> bool:
    return figure.row["check"] in STRONG


def no_verdict(writer: Writer) -> Finding | None:
    """Where the players that were asked for cannot be trusted."""
    if not (tables := writer.ledger.untrusted("scorecard")):
        return None
    return Finding.of(
        "No verdict",
        writer.say("A self-play bot that is weak or unmeasured plays {x:variants}", x=tables),
        writer.say("Its figures are in the tables and charts, but no finding or advice rests on them."),
        writer.say("For those, choose other players, or give it more practice with `bluffsim learn`."),
    )


def for_whom(writer: Writer) -> Finding:
    ledger = writer.ledger
    family = ledger.levels("verdict").where(check=FAMILY)
    top = ledger.top("verdict").at(family)
    broken = top.equal("unfair").beside("seat_lead").shown_over(BROKEN * writer.tolerance)
    groups: dict[Group, list[Figure]] = {}
    for figure in top:
        verdict = "broken" if broken.at([figure]) else figure.value
        groups.setdefault((figure.row["check"], family.at([figure]).first.value, verdict), []).append(figure)
    order = sorted(
        groups,
        key=lambda key: (key[0] not in STRONG, _NOTABLE.index(key[1:]) if key[1:] in _NOTABLE else len(_NOTABLE)),
    )

    (first, tops), *others = ((key, top.at(groups[key])) for key in order)
    detail = [_leads(writer, family.at(tops), tops)]
    for key, rest in others:
        subject = "The rest are" if key == order[-1] and len(rest) > FEW else _SUBJECT
        detail.append(_verdicts(writer, subject + " {verdicts}.", key, family, rest, broken))
        detail.append(writer.say_if(_won(rest), "{x:among}, the best seat's lead is {x:span}."))
    doubtful = ledger.untrusted("checks").where(kind="skill").at(top)
    unlearned = top.keep(lambda figure: not is_strong(figure)).not_at(doubtful)
    moving = [each.name for each in writer.section.candidates if not each.focus.has_fixed_rules]
    unlearnable = unlearned.keep(lambda figure: figure.variant in moving)
    return Finding.of(
        "Fair for whom?",
        _verdicts(writer, "{With}" + _SUBJECT + " {verdicts}", first, family, tops, broken),
        *detail,
        _in_between(writer, family, top),
        writer.say_if(doubtful, "The self-play bots of {x:names} are weak or unmeasured, and better play may differ."),
        writer.say_if(
            unlearned.not_at(unlearnable),
            "{With}no self-play bot has learned {x:or} yet, and that may change the verdict: see --learn.",
        ),
        writer.say_if(unlearnable, "Self-play bots are not tried in {x:names}, where a handicap moves round."),
    )


def _verdicts(writer: Writer, frame: str, key: Group, family: Claim, top: Claim, broken: Claim) -> Sentence:
    level, low, high = key
    when = _STRONG_PLAY.get(level, "among experts")
    told = f"{low} for a family and {when}" if low == high else f"{low} for a family, but {high} {when}"
    return writer.say(
        frame.replace("{verdicts}", told),
        low=family.at(top).equal(low),
        top=broken.at(top) if high == "broken" else top.equal(high),
    )


def _won(verdicts: Claim) -> Claim:
    """The leads of those whose games are mostly won."""
    return verdicts.equal("fair", "unfair", "undecided").beside("seat_lead")


def _leads(writer: Writer, family: Claim, top: Claim) -> Sentence | None:
    leads = _won(top)
    widest = leads.most().alone
    if not (widest and (before := _won(family).at(widest))):
        return writer.say_if(leads, "{x:among}, the best seat's lead is {x:span}.")
    clearly = widest.first.estimate.low > 0
    return writer.say(
        "The best seat's lead{lead:in} is {before} {before:among}, and {lead} {lead:among}"
        + (", where seat {lead:best_seat} wins {wins} of games." if clearly else "."),
        before=before,
        lead=widest,
        wins=widest.beside("best_win_rate"),
    )


def _in_between(writer: Writer, family: Claim, top: Claim) -> Sentence | None:
    """A level that is unfair where neither end was shown to be."""
    levels = writer.ledger.levels("verdict")
    unfair = levels.equal("unfair").not_at([*family.equal("unfair"), *top.equal("unfair")])
    if not (widest := unfair.beside("seat_lead").most().alone):
        return None
    best = top.at(widest).beside("seat_lead").first
    is_habit = is_strong(best) and not is_strong(widest.first) and best.value < widest.first.value
    return writer.say(
        "In between, {x:names} {x:are} unfair {x:among}, by "
        + ("up to {lead}{lead:in}" if unfair.variants[1:] else "{lead}" if len(unfair) == 1 else "up to {lead}")
        + (
            ": stronger play has less, so some of that is the bot's habit."
            if is_habit and differ(best, widest.first, len(levels))
            else "."
        ),
        x=unfair,
        lead=widest,
    )


def perfect_play(writer: Writer) -> Finding | None:
    verdicts = writer.ledger.everywhere("checks", "verdict").where(check=PERFECT)
    if not verdicts:
        return None
    reported = writer.ledger.everywhere("scorecard", "verdict").where(players=verdicts.first.players)
    first, *others = filter(None, map(verdicts.equal, ("unfair", "fair", "undecided")))
    widest = first.beside("seat_lead").most().alone
    return Finding.of(
        "Perfect play",
        writer.say("With {x:players} players, {x:variants} {x:are} {x} under perfect play", x=first),
        writer.say(
            "In {lead:variants}, seat {lead:best_seat} wins {wins} of games. Those bounds are proved.",
            lead=widest,
            wins=widest.beside("best_win_rate"),
        ),
        writer.say_if(
            reported.equal("fair").at(verdicts.equal("unfair")), "Among {bots}, {x:variants} only seem{x:s} fair."
        ),
        *(writer.say("Played perfectly, {x:variants} {x:are} {x}.", x=each) for each in others),
        writer.say_if(reported.not_at(verdicts), "There is no quick solution of {x:variants}."),
    )
