"""Writes the findings that recommend which rules to play.

A template names what it recommends `pick`. A pick never has a drawback, and `cost` says what it costs.
"""

from collections.abc import Iterable, Sequence

from bluffsim.analyses.balance.evidence.assertions import Assertion, TableCell, differ
from bluffsim.analyses.balance.evidence.report_data import ReportData
from bluffsim.reports.balance.findings.audience import beginners, is_strong
from bluffsim.reports.balance.findings.fairness import reading
from bluffsim.reports.balance.findings.wording import Finding, Sentence, SentenceFormatter
from bluffsim.reports.balance.names import DRAWBACKS
from bluffsim.sim.util.text import join_words
from bluffsim.strategies.learned.player import LEARNED

_COSTS = {
    "unfinished": "{x} of games{x:in} never finish, against {best}{best:in}",
    "minutes_median": "a game{x:in} takes {x}, against {best}{best:in}",
    "no_turn": "somebody gets no turn in {x} of games{x:in}, against {best}{best:in}",
    "wait_minutes": "the longest wait{x:in} is {x}, against {best}{best:in}",
}
_MIN_COST_RATIO = 1.15  # a cost is mentioned only above this multiple of the best variant's figure
_FAR_LONGER = 1.5  # times the quickest fair variant's length
# What a variant does, if a measure gets better and if it gets worse.
_EFFECTS = {
    "fairness": ("is fairer", "is less fair"),
    "completion": ("finishes more often", "finishes less often"),
    "length": ("makes games shorter", "makes games longer"),  # by the sign of the change, since either may be wanted
    "skill": ("rewards skill more", "rewards skill less"),
    "bluffing": ("rewards bluffing more", "rewards bluffing less"),
}


def before_and_after(formatter: SentenceFormatter) -> Finding | None:
    """Choose between two variants, by which of the measures got better and which got worse."""
    report_data = formatter.report_data
    marks, reported = report_data.figures("comparison", "mark"), report_data.score("verdict")
    if len(formatter.section.candidates) != 2 or not marks or len(reported) < 2:
        return None
    better, worse, sound = marks.equal("better"), marks.equal("worse"), report_data.sound(reported)
    old, new = sound.not_at(marks), sound.at(marks)
    if report_data.figures("changes", "untested").equal(True) and not (better or worse):
        headline = formatter.say("{reported}, the new rule of {x:names} never came into play", x=marks)
        return Finding.of("Which rules?", headline, formatter.say("So it is untested, and may still matter to people."))
    gains, losses = better.where(aspect="fairness"), worse.where(aspect="fairness")
    if new and (better or not old) and not worse:
        headline = formatter.say("{With}play {pick:names}", pick=new)
    elif old and (worse or not new) and not better:
        headline = formatter.say("{With}keep {pick:names}", pick=old)
    elif better and worse and (fairer := new if gains else old if losses else None) and not (gains and losses):
        headline = formatter.say(
            "{With}" + ("play" if gains else "keep") + " {pick:names}, the fairer of the two", pick=fairer
        )
    elif better and worse:
        headline = formatter.say("{With}{x:names} is a trade-off against {x:against}", x=marks)
    else:
        headline = formatter.say("{With}these games give no clear choice between {x:against} and {x:name}", x=marks)
    unfair = _unfair(report_data, pick) if isinstance(pick := headline.parts.get("pick"), Assertion) else Assertion(())
    return Finding.of(
        "Which rules?",
        headline,
        _effects(formatter, better, "It " if pick is new else "{x:name} "),
        _effects(formatter, worse, "But it " if better else "{x:name} "),
        None if better and worse else formatter.say(f"Nothing {'else ' * bool(better or worse)}clearly changes."),
        formatter.say_if(unfair, "{x:name} is still unfair {x:among}."),
        _fairer_reading(formatter, unfair),
        *(_drawback(formatter, reported.where(variant=variant)) for variant in reported.variants),
    )


def _effects(formatter: SentenceFormatter, marks: Assertion, subject: str) -> Sentence | None:
    effects = {}
    for cell in marks:
        aspect = cell.row["aspect"]
        is_second = cell.row["change"] > 0 if aspect == "length" else cell.value == "worse"
        effects[aspect] = _EFFECTS[aspect][is_second] + (" {seats:among}" if aspect == "fairness" else "")
    if not marks:
        return None
    return formatter.say(f"{subject}{join_words(effects.values())}.", x=marks, seats=marks.where(aspect="fairness"))


def _drawback(formatter: SentenceFormatter, rows: Assertion) -> Sentence | None:
    for kind, claim in formatter.report_data.drawbacks(rows):
        return formatter.say(f"{{x:among}}, {{x:names}} has a drawback: {DRAWBACKS[kind]}.", x=claim.alone)
    return None


def advice(formatter: SentenceFormatter) -> dict[str, Finding]:
    """Recommend the rules that are fair for as many kinds of player as possible, and then some for the strongest."""
    if not formatter.several:
        return {}
    report_data, section = formatter.report_data, formatter.section
    reported, levels = report_data.score("verdict"), report_data.levels("verdict")
    strong = levels.keep(is_strong)
    strong = strong if strong or section.practises else report_data.top("verdict").at(levels)
    everyone = Assertion.of([*reported, *levels]).at(strong or levels)
    if picks := _fair_for(report_data, everyone):
        headline = formatter.say("{With}play {pick:names}", pick=picks.alone)
        why = formatter.say("It is fair at every level of skill tried.", x=levels.at(picks.alone).equal("fair"))
        return {"choice": Finding.of("Which rules?", headline, why, *_caveats(formatter, picks, everyone))}
    new = levels.where(check=beginners(section))
    audiences = [reported] if section.mixed else [Assertion.of([*new, *reported]).at(new), new, reported]
    whom = next((rows for rows in audiences if _fair_for(report_data, rows)), reported)
    is_casual = any(cell in new.figures for cell in whom)
    advised = "{With}choose {pick:names} " + ("for a casual game" if is_casual else "{reported}")
    found = {
        "choice": _choice(formatter, "Which rules?", advised, whom)
        or Finding.of(
            "Which rules?",
            _none_fair(formatter, whom, "{With}"),
            _passed_over(formatter, whom),
            _nearest(formatter, whom),
        )
    }
    if strong:
        found["strong players"] = _for_strong_players(formatter, strong)
    return found


def _fair_for(report_data: ReportData, rows: Assertion) -> Assertion:
    """Return a cell for each variant that is fair in all its rows and has no drawback, with the best choice first.

    Those that take far longer than the quickest come last. Otherwise the best is unfair at the fewest other levels,
    and then the fairest.
    """
    fair = report_data.sound(rows.at(report_data.score("verdict")), report_data.score("verdict"))
    gaps = fair.not_at(rows.keep(lambda cell: cell.value != "fair")).advantages()
    widest = [gaps.where(variant=variant).most().first for variant in gaps.variants]
    unfair = report_data.levels("verdict").equal("unfair").keep(lambda cell: not is_strong(cell))  # all have those
    slow = _slow(rows.at(gaps))
    widest.sort(key=lambda cell: (len(slow.at([cell])), len(unfair.at([cell])), cell.value))
    return Assertion.of(widest).beside("verdict").equal("fair")


def _lengths(rows: Assertion) -> Assertion:
    """Return the typical lengths among the first bots of these rows, so that like is compared with like."""
    lengths = rows.beside("minutes_median").measured
    return lengths.keep(lambda cell: cell.row.get("check") == lengths.first.row.get("check"))


def _slow(rows: Assertion) -> Assertion:
    lengths = _lengths(rows)
    return lengths.over(_FAR_LONGER * min((cell.value for cell in lengths), default=0))


def _choice(formatter: SentenceFormatter, topic: str, headline: str, rows: Assertion) -> Finding | None:
    """Recommend a variant for the players of these rows, if any is fair for them and has no drawback."""
    if not (picks := _fair_for(formatter.report_data, rows)):
        return None
    why = formatter.say("It is fair {x:among}.", x=rows.at(picks.alone).equal("fair"))
    return Finding.of(topic, formatter.say(headline, pick=picks.alone), why, *_caveats(formatter, picks, rows))


def _for_strong_players(formatter: SentenceFormatter, strong: Assertion) -> Finding:
    """Recommend a variant for the strongest bots. Failing that, the experts' verdicts count as well as theirs."""
    topic = "And for strong players?"
    if choice := _choice(formatter, topic, "Choose {pick:names} for strong players", strong):
        return choice
    experts = formatter.report_data.levels("verdict").where(check="expert").keep(lambda c: c not in strong.figures)
    hopes = experts.not_at(strong.equal("unfair", "fair"))
    sound = _fair_for(formatter.report_data, hopes)
    alternatives = [
        _passed_over(formatter, strong),
        formatter.say_if(sound, "{x:names} {x:are} fair {x:among}.") or _passed_over(formatter, hopes, "{x:among}"),
    ]
    nearest = None if any(alternatives) else _nearest(formatter, strong, experts.at(strong))
    return Finding.of(topic, _none_fair(formatter, strong), *alternatives, nearest)


def _none_fair(formatter: SentenceFormatter, rows: Assertion, start: str = "") -> Sentence:
    unless = " without a drawback" if rows.equal("fair") else ""
    return formatter.say(start + f"no variant{unless} was shown to be fair {{x:among either}}", x=rows)


def _nearest(formatter: SentenceFormatter, rows: Assertion, experts: Iterable[TableCell] = ()) -> Sentence | None:
    """Say which variants come nearest to fair, judging each by its widest seat advantage."""
    report_data, reported = formatter.report_data, formatter.report_data.score("verdict")
    gaps = report_data.won(Assertion.of([*rows, *experts])).at(report_data.won(rows))
    widest = Assertion.of(gaps.where(variant=variant).most().first for variant in gaps.variants)
    nearest = report_data.sound(widest.at(reported), rows, reported).least()
    if not nearest.stands_out:
        return formatter.say_if(rows.equal("undecided"), "More games may settle {x:names}.")
    if widest.under(nearest.first.value):
        start = "Of those with no drawback, "
    elif len(rows.where(check=LEARNED)) == len(widest) < len(reported):
        start = "Of those with learned bots, "
    else:
        start = ""
    is_unfair = all(cell.row["verdict"] == "unfair" for cell in nearest)
    template = "{pick:names} " + ("{pick:are} the least unfair" if is_unfair else "come{pick:s} nearest")
    if len(gaps) > len(widest):
        template += f" at {'its' if len(nearest) == 1 else 'their'} worst level"
    return formatter.say(start + template + ": {pick:range} {pick:among either}.", pick=nearest)


def _unfair(report_data: ReportData, pick: Assertion) -> Assertion:
    """Return the levels at which a pick is unfair, or else the reported players if it is unfair among them."""
    levels, reported = (rows.at(pick) for rows in (report_data.levels("verdict"), report_data.score("verdict")))
    return levels.equal("unfair") or reported.equal("unfair")


def _caveats(formatter: SentenceFormatter, picks: Assertion, rows: Assertion) -> list[Sentence | None]:
    """Say why the first pick beats the other variants that are fair in these rows, and where it is unfair."""
    report_data, pick = formatter.report_data, picks.alone
    readings = report_data.figures("checks", "verdict").where(kind="reading", flips=True).at(pick).equal("unfair")
    own, unfair = _lengths(rows.at(picks)).at(pick), _unfair(report_data, pick)
    slow = _slow(rows.at(picks)).not_at(pick) if own else own
    template = (
        "So {x:are} {x:names}, but {own:among} a game takes " + "at least " * (len(slow) > 1) + "{least}, not {own}."
    )
    return [
        formatter.say_if(slow, template, least=slow.least().alone, own=own),
        formatter.say_if(picks.not_at([*pick, *slow]), "{x:names} would do too."),
        _passed_over(formatter, rows, "too"),
        formatter.say_if(unfair, "{x:among}, though, {x:name} is unfair.")
        or formatter.say_if(readings, "Under another reading of the printed rules, though, {x:name} is unfair."),
        _fairer_reading(formatter, unfair),
    ]


def _fairer_reading(formatter: SentenceFormatter, unfair: Assertion) -> Sentence | None:
    """Advise the reading of the rules that makes an unfair variant fairest among the reported players.

    It passes over a reading that has a drawback, or that takes far longer than another cure.
    """
    report_data = formatter.report_data
    fair = report_data.figures("checks", "verdict").where(kind="reading").equal("fair")
    cures = fair.at(report_data.score("verdict").equal("unfair").at(unfair))
    cures = cures.keep(lambda cell: not report_data.drawbacks(Assertion.of([cell])))
    # A chance stands for what people notice or remember, which is no rule that they can adopt.
    cures = cures.keep(lambda cell: "chance" not in reading(formatter, cell, "check"))
    if not cures:
        return None
    limit = _FAR_LONGER * min(cell.row["minutes_median"] for cell in cures)
    best = min(cures.advantages(), key=lambda cell: (cell.row["minutes_median"] > limit, cell.value))
    start = "If you play regularly, add" if formatter.section.reports_on("regular") else "Add"
    template = start + " the rule {reading}, which makes it fair {reported}."
    return formatter.say(template, x=cures.where(check=best.row["check"]), reading=reading(formatter, best, "check"))


def _passed_over(formatter: SentenceFormatter, rows: Assertion, whom: str = "for them") -> Sentence | None:
    """Name the variants that are fair in these rows but have a drawback."""
    report_data = formatter.report_data
    fair = rows.equal("fair").not_at(rows.keep(lambda cell: cell.value != "fair")).at(report_data.score("verdict"))
    flawed = fair.not_at(_fair_for(report_data, rows))
    drawbacks = report_data.drawbacks(Assertion.of([*rows, *report_data.score("verdict")]).at(flawed))
    shared = [DRAWBACKS[kind] for kind, claim in drawbacks if not flawed.not_at(claim)]
    if all(kind in ("long", "drags") for kind, _ in drawbacks):
        but = "can run long"
    else:
        but = f"at the price of {shared[0] if shared else 'some drawback'}"
    names = "{x:others}" if whom == "too" else "{x:names}"
    return formatter.say_if(flawed, f"{names} {{x:are}} fair {whom}, but {but}.")


def cost(formatter: SentenceFormatter, advice: Sequence[Finding]) -> Finding | None:
    """Compare the variants that some advice picks with the best on each measure, among the reported players."""
    parts = [finding.headline.parts.get("pick") for finding in advice]
    picks = Assertion.of(cell for part in parts if isinstance(part, Assertion) for cell in part)
    tables = formatter.report_data.score("unfinished")
    tables, costs = tables.not_at(formatter.report_data.seldom_won(tables)), []
    if not any(len(tables.where(players=pick.players)) > 1 for pick in picks):
        return None
    for column, template in _COSTS.items():
        for worst in tables.beside(column).at(picks).most().alone:
            best = tables.beside(column).where(players=worst.players).least()
            if worst.value > _MIN_COST_RATIO * best.first.value and differ(worst, best.first, len(best.among)):
                costs.append(formatter.say(f"{template}.", x=Assertion.of([worst]), best=best.alone))
    if costs:
        headline = formatter.say("{reported}, choosing {x:or} over the other variants has a cost", x=picks)
        return Finding.of("The cost", headline, *costs)
    return Finding.of(
        "The cost",
        formatter.say("{reported}, no other variant was shown to be much quicker than {x:or}", x=picks),
        formatter.say("Nor was any much better at finishing games, or at giving everybody a turn."),
    )


def kindness(formatter: SentenceFormatter) -> Finding | None:
    """For a mixed line-up, recommend the rules that give the weakest player the best chance."""
    report_data, topic = formatter.report_data, "Your table"
    chances = report_data.figures("chances", "win_rate").where(players=formatter.section.focus)
    if not (formatter.section.mixed and (tables := report_data.score("verdict").at(chances))):
        return None
    weakest = Assertion.of(chances.at([table]).least().first for table in tables)
    kindest = weakest.at(report_data.sound(tables)).most()
    whom = (
        "the weakest player, {weak:strategy},"
        if len({cell.row["strategy"] for cell in weakest}) == 1
        else "the weakest player,"
    )
    if len(report_data.seldom_won(tables)) == len(tables):
        headline = formatter.say("Most games have no winner, so they say little of the players", x=tables)
    elif len(tables) == 1:
        template = (
            "No player is clearly the weakest" if len(chances.least()) > 1 else "The weakest player is {x:strategy}"
        )
        headline = formatter.say(template, x=chances.least())
    elif not kindest:
        headline = formatter.say("{With}every variant has a drawback at your table")
    elif len(kindest.among) > 1 and not kindest.stands_out:
        headline = formatter.say(f"For {whom} no variant is clearly kindest", weak=weakest)
    else:
        but = " of those with no drawback" if len(kindest.among) < len(tables) else ""
        headline = formatter.say(f"For {whom} {{pick:names}} {{pick:are}} kindest{but}", weak=weakest, pick=kindest)
    table = chances.at(kindest.alone or tables.alone)
    template = "{reported}, {x:strategy} wins {x} of games{x:in}, and {best:strategy} wins {best}."
    return Finding.of(topic, headline, formatter.say(template, x=table.least().alone, best=table.most().alone))
