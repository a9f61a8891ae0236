"""Writes the findings on whom a game is fair for: the lowest level of skill, such as a family, or the highest."""

from bluffsim.analyses.balance.candidate import NOVICE, RANDOM, STRONG, Section
from bluffsim.analyses.balance.evidence.assertions import Assertion, TableCell, differ
from bluffsim.analyses.balance.perfect_play import PERFECT
from bluffsim.reports.balance.findings.wording import FEW, Finding, Sentence, SentenceFormatter
from bluffsim.strategies.learned.player import LEARNED
from bluffsim.strategies.loading.strategy_like import LADDER

BROKEN = 3  # a seat advantage above this multiple of the tolerance is called broken
_NEARLY_ALL = 0.9  # of games
_SUBJECT = "{top:names} {top:are}"

_WHEN = {
    RANDOM: "in random play",
    NOVICE: "after a little practice",
    LADDER[0]: "for a family",
    LADDER[-1]: "among experts",
    LEARNED: "among self-play bots",
    PERFECT: "under perfect play",
}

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


def beginners(section: Section) -> tuple[str, str]:
    """Return the level that stands for people who are new to the game, and what a sentence calls them."""
    return (NOVICE, "a table of novices") if section.practises else (LADDER[0], "a family")


def _when(section: Section, level: str) -> str:
    return "after full practice" if section.practises and level == LEARNED else _WHEN[level]


def is_strong(cell: TableCell) -> bool:
    return cell.row["check"] in STRONG


def no_verdict(formatter: SentenceFormatter) -> Finding | None:
    """Say that no verdict is given, where the chosen players are trained ones that are weak or unmeasured."""
    if not (tables := formatter.report_data.untrusted("scorecard")):
        return None
    return Finding.of(
        "No verdict",
        formatter.say("A self-play bot that is weak or unmeasured plays {x:variants}", x=tables),
        formatter.say("Its figures are in the tables and charts, but no finding or advice rests on them."),
        formatter.say("For those, choose other players, or give it more practice with `bluffsim learn`."),
    )


def for_whom(formatter: SentenceFormatter) -> Finding:
    """Compare each variant's verdict at the lowest level with its verdict for the strongest players that were tried."""
    report_data = formatter.report_data
    family = report_data.levels("verdict").where(check=next(iter(formatter.section.ladder)))
    top = report_data.top("verdict").at(family)
    broken = top.equal("unfair").leads().shown_over(BROKEN * formatter.tolerance)
    groups: dict[Group, list[TableCell]] = {}
    for cell in top:
        verdict = "broken" if broken.at([cell]) else cell.value
        groups.setdefault((cell.row["check"], family.at([cell]).first.value, verdict), []).append(cell)
    order = sorted(
        groups,
        key=lambda key: (key[0] not in STRONG, _NOTABLE.index(key[1:]) if key[1:] in _NOTABLE else len(_NOTABLE)),
    )

    (first, tops), *others = ((key, top.at(groups[key])) for key in order)
    detail = [_advantage_sentence(formatter, family.at(tops), tops)]
    for key, rest in others:
        subject = "The rest are" if key == order[-1] and len(rest) > FEW else _SUBJECT
        detail.append(_verdicts(formatter, subject + " {verdicts}.", key, family, rest, broken))
        detail.append(formatter.say_if(_won(rest), "{x:among}, the best seat's lead is {x:span}."))
    doubtful = report_data.untrusted("checks").where(kind="skill").at(top)
    unlearned = top.keep(lambda cell: not is_strong(cell) and cell.row["check"] != RANDOM).not_at(doubtful)
    tied = top.equal("fair").beside("best_win_rate").over(_NEARLY_ALL).most().alone
    moving = [candidate.name for candidate in formatter.section.candidates if not candidate.focus.has_fixed_rules]
    unlearnable = unlearned.keep(lambda cell: cell.variant in moving)
    return Finding.of(
        "Fair for whom?",
        _verdicts(formatter, "{With}" + _SUBJECT + " {verdicts}", first, family, tops, broken),
        *detail,
        _in_between(formatter, family, top),
        formatter.say_if(tied, "But {x:among}{x:in}, nearly everybody wins together: the best seat in {x} of games.")
        or formatter.say_if(top.beside("teams").measured.alone, "{x:among}{x:in}, seats {x} always won together."),
        formatter.say_if(
            doubtful, "The self-play bots of {x:names} are weak or unmeasured, and better play may differ."
        ),
        formatter.say_if(
            doubtful.beside("unfinished").over(0.5).most().alone,
            "Those weak or unmeasured bots leave {x} of their games{x:in} unfinished.",
        ),
        formatter.say_if(
            unlearned.not_at(unlearnable),
            "{With}no self-play bot has learned {x:or} yet, and that may change the verdict: see --learn.",
        ),
        formatter.say_if(unlearnable, "Self-play bots are not tried in {x:names}, where a handicap moves round."),
    )


def _verdicts(
    formatter: SentenceFormatter, template: str, key: Group, family: Assertion, top: Assertion, broken: Assertion
) -> Sentence:
    level, low, high = key
    first, when = (_when(formatter.section, each) for each in (family.first.row["check"], level))
    verdicts = f"{low} {first} and {when}" if low == high else f"{low} {first}, but {high} {when}"
    verdicts = f"{low} {first}" if first == when else verdicts  # a game with no choices has one level
    return formatter.say(
        template.replace("{verdicts}", verdicts),
        low=family.at(top).equal(low),
        top=broken.at(top) if high == "broken" else top.equal(high),
    )


def _won(verdicts: Assertion) -> Assertion:
    """Return the seat advantages of the cases in which most games have a winner."""
    return verdicts.equal("fair", "unfair", "undecided").leads()


def _advantage_sentence(formatter: SentenceFormatter, family: Assertion, top: Assertion) -> Sentence | None:
    advantages = _won(top)
    widest = advantages.most().alone
    if not (widest and (before := _won(family).at(widest).keep(lambda cell: cell != widest.first))):
        return formatter.say_if(advantages, "{x:among}, the best seat's lead is {x:span}.")
    clearly = widest.first.estimate.low > 0 and widest.first.column == "seat_lead"
    return formatter.say(
        "The best seat's lead{lead:in} is {before} {before:among}, and {lead} {lead:among}"
        + (", where seat {lead:best_seat} wins {wins} of games." if clearly else "."),
        before=before,
        lead=widest,
        wins=widest.beside("best_win_rate"),
    )


def _in_between(formatter: SentenceFormatter, family: Assertion, top: Assertion) -> Sentence | None:
    """Return a sentence on any middle skill level that is unfair although neither extreme was shown to be."""
    levels = formatter.report_data.levels("verdict")
    unfair = levels.equal("unfair").not_at([*family.equal("unfair"), *top.equal("unfair")])
    if not (widest := unfair.leads().most().alone):
        return None
    best = top.at(widest).leads().first
    is_habit = is_strong(best) and not is_strong(widest.first) and best.value < widest.first.value
    return formatter.say(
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


def perfect_play(formatter: SentenceFormatter) -> Finding | None:
    verdicts = formatter.report_data.everywhere("checks", "verdict").where(check=PERFECT)
    if not verdicts:
        return None
    reported = formatter.report_data.everywhere("scorecard", "verdict").where(players=verdicts.first.players)
    first, *others = filter(None, map(verdicts.equal, ("unfair", "fair", "undecided")))
    widest = first.leads().most().alone
    return Finding.of(
        "Perfect play",
        formatter.say("With {x:players} players, {x:variants} {x:are} {x} under perfect play", x=first),
        formatter.say(
            "In {lead:variants}, seat {lead:best_seat} wins {wins} of games. Those bounds are proved.",
            lead=widest,
            wins=widest.beside("best_win_rate"),
        ),
        formatter.say_if(
            reported.equal("fair").at(verdicts.equal("unfair")), "Among {bots}, {x:variants} only seem{x:s} fair."
        ),
        *(formatter.say("Played perfectly, {x:variants} {x:are} {x}.", x=group) for group in others),
        formatter.say_if(reported.not_at(verdicts), "There is no quick solution of {x:variants}."),
    )
