"""What a report says in plain sentences, worded from the figures. The seats have `fairness.py`."""

from collections.abc import Callable, Sequence

from bluffsim.analyses.balance import measures
from bluffsim.analyses.balance.changes import Change
from bluffsim.analyses.balance.plan import Candidate, Section
from bluffsim.analyses.balance.ranking import Ranking, playable, ranked, weakest
from bluffsim.analyses.stats.intervals import Estimate
from bluffsim.reports.balance import dominance, fairness, words
from bluffsim.reports.balance.words import Finding, agree, minutes, named
from bluffsim.reports.wording import percent
from bluffsim.sim.text import listing

_NO_FIGURE = "Too few games finish to say."
_FEW = 3


def findings(section: Section) -> list[Finding]:
    """Those that open the page, the most useful first."""
    found = [
        kindness(section),
        fairness.choice(section),
        fairness.seats(section),
        fairness.table_sizes(section),
        fairness.robustness(section),
        stalls(section),
        changes(section) if len(section.candidates) <= _FEW else None,
        untested(section),
        length(section),
        skill(section),
        worth(section, "bluffing"),
        worth(section, "calling"),
        drama(section),
        dominance.finding(section),
    ]
    return [finding for finding in found if finding]


def _spread(ranking: Ranking, say: Callable[[Estimate], str]) -> str:
    """`from 1 in a to 2 in b`, or the one figure."""
    low, high = ranking.lowest[0], ranking.highest[0]
    if len(ranking.figures) == 1:
        return say(ranking.figures[low])
    if say(ranking.figures[low]) == say(ranking.figures[high]):
        return f"{say(ranking.figures[low])} in each"
    return f"from {say(ranking.figures[low])} in {low} to {say(ranking.figures[high])} in {high}"


def _left_out(section: Section) -> str:
    stalled = [candidate.name for candidate in section.candidates if candidate not in playable(section)]
    return f" This leaves out {listing(stalled)}, where most games don't finish." if stalled else ""


def _end(names: Sequence[str]) -> str:
    return listing(names) if len(names) <= _FEW else f"{names[0]} and {len(names) - 1} others"


def kindness(section: Section) -> Finding | None:
    if not section.mixed:
        return None
    topic, (weak, *as_weak) = "Your table", weakest(section)
    ranking = ranked(section, lambda case: case.chances[weak])
    if not ranking.figures:
        return Finding(topic, "Most games at this table don't finish", _NO_FIGURE)
    tie = f" These games cannot tell {weak} from {listing(as_weak)}." if as_weak else ""
    detail = f"Each {weak} player's chance is {_spread(ranking, words.share)}.{tie}{_left_out(section)}"
    if len(ranking.figures) == 1:
        return Finding(
            topic, "No player is clearly the weakest" if as_weak else f"The weakest player is {weak}", detail
        )
    if not ranking.clear:
        return Finding(topic, f"No variant is clearly kindest to the weakest player, {weak}", detail)
    kindest = f"{named(section, ranking.highest)} {agree(ranking.highest, 'is', 'are')} kindest"
    return Finding(topic, f"For the weakest player, {weak}, {kindest}", detail)


def stalls(section: Section) -> Finding | None:
    worst = {
        candidate.name: max(candidate.cases.values(), key=lambda case: case.run.unfinished_share)
        for candidate in section.candidates
    }
    stalling = {name: case for name, case in worst.items() if case.run.many_unfinished}
    if not stalling:
        return None
    most = all(case.verdict == "mostly unfinished" for case in stalling.values())
    shares = [
        f"{words.share(case.run.unfinished_share)} in {name} with {case.players} players"
        for name, case in stalling.items()
    ]
    detail = f"Cut off with no winner: {listing(shares)}. Stalling is often the bots' doing, so try other players."
    return Finding("Completion", f"{'Most' if most else 'Some'} games of {listing(stalling)} don't finish", detail)


def untested(section: Section) -> Finding | None:
    reasons = {}
    for candidate in section.candidates:
        if unused := [use.label for use in candidate.uses if use.untested]:
            reasons[candidate.name] = f"in {candidate.name} there were no {words.either(unused)}"
        elif candidate.change and candidate.change.untested:
            reasons[candidate.name] = f"in {candidate.name} the players never met the rule that differs"
    if not reasons:
        return None
    detail = f"With {words.focus(section)}, {'; '.join(reasons.values())}. That is no evidence that it has no effect."
    return Finding("Untested", f"A rule of {listing(reasons)} is untested: these players never used it", detail)


def changes(section: Section) -> Finding | None:
    changed = [candidate for candidate in section.candidates if candidate.change]
    if not changed:
        return None
    headline = f"Against {section.candidates[0].name}, on the same deals"
    if len(changed) == 1 and (change := changed[0].change) and change.settings and not change.untested:
        longer = _way(change.turns, "makes games shorter", "makes games longer", "")
        effects = [effect for effect in (_lead_way(change), longer) if effect]
        headline = (
            f"Against {section.candidates[0].name}, {changed[0].name} {listing(effects or ['shows no clear change'])}"
        )
    return Finding("What changes", headline, " ".join(map(change_of, changed)))


def _way(change: Estimate, down: str, up: str, unclear: str) -> str:
    return down if change.high < 0 else up if change.low > 0 else unclear


def _lead_way(change: Change) -> str:
    stalled = "mostly unfinished" in (change.before.verdict, change.after.verdict)
    return "" if stalled else _way(change.lead, "narrows the seat lead", "widens the seat lead", "")


def change_of(candidate: Candidate) -> str:
    change = candidate.change
    assert change is not None
    if not change.settings:
        return f"The rules of {candidate.name} are the same."
    if change.untested:
        return f"The rule of {candidate.name} is untested."
    turns = "{} turns ({})".format(*words.in_unit(change.turns, "", signed=True)).replace("? to ?", "too few games")
    lead = f"the seat lead changes by {words.points(change.lead, signed=True)}"
    if "mostly unfinished" in (change.before.verdict, change.after.verdict):
        lead = f"the unfinished share changes by {words.points(change.unfinished, signed=True)}"
    return f"In {candidate.name}, {lead}, and the mean length by {turns}."


def length(section: Section) -> Finding:
    ranking = ranked(section, lambda case: case.minutes(case.turns(50)))
    if not ranking.figures:
        return Finding("Length", "Most games never finish", "Lengths count them at the cap, so they are too short.")
    cases = {candidate.name: candidate.focus for candidate in playable(section)}
    quick, slow = ranking.lowest[0], ranking.highest[0]
    ends = dict.fromkeys(minutes(ranking.figures[name].value) for name in (quick, slow))
    headline = f"A typical game takes {' to '.join(ends)} minute{'s' * (list(ends) != ['1'])}"
    longest = max(cases.values(), key=lambda case: case.turns(90))
    even = f", even in {longest.ruleset.name}" * (len({case.turns(90).value for case in cases.values()}) > 1)
    medians = _spread(ranking, lambda median: _time(median.value))
    sentences = [
        f"At {longest.pace:g} seconds a turn, the median is {medians}.",
        "Over one game in ten is cut off unfinished."
        if longest.run.unfinished_share.value > 0.1
        else f"Nine games in ten end within {_time(longest.minutes(longest.turns(90)).value)}{even}.",
    ]
    if not any(case.run.unfinished for case in section.headline):
        sentences.append("Every game finished.")
    if printed := section.game.printed_minutes:
        box = f"the printed {printed[0]}–{printed[1]}"
        usual = {case.usual_time for case in cases.values()}
        endings = {"shorter": f", under {box}", "within": f", within {box}", "longer": f", over {box}"}
        headline += endings.get(usual.pop() or "", "") if len(usual) == 1 else ""
        sentences.append(_printed_time(section, f"{box} minutes"))
    idle = ranked(section, lambda case: case.idle_turns and case.minutes(case.idle_turns))
    if idle.figures and (wait := idle.figures[idle.highest[0]].value):
        most = "up to " * (len(idle.figures) > 1)
        sentences.append(f"The first player out waits {most}{_time(wait)} on average.")
    return Finding("Length", headline, " ".join(sentences) + _left_out(section))


def _time(value: float) -> str:
    return f"{minutes(value)} minute{'s' * (minutes(value) != '1')}"


def _printed_time(section: Section, box: str) -> str:
    holding: dict[str, list[int]] = {}
    for count in section.counts:
        seated = [candidate for candidate in section.candidates if count in candidate.cases]
        if names := [candidate.name for candidate in seated if candidate.cases[count].usual_time == "within"]:
            holding.setdefault(named(section, names), []).append(count)
    if not holding:
        return f"At no table tried were most games shown to last {box}."
    where = [
        f"with {words.either(counts)} players" + f" in {names}" * (len(section.candidates) > 1)
        for names, counts in holding.items()
    ]
    return f"Most games do last {box} {', and '.join(where)}."


def skill(section: Section) -> Finding:
    """This measure has players of its own, so it stands even where the report's players stall."""
    swaps = {candidate.name: candidate.focus.swap("skill") for candidate in section.candidates}
    ranking = Ranking.of({name: swap.gain for name, swap in swaps.items()})
    top = swaps[ranking.highest[0]]
    if not any(swap.gain.low > 0 for swap in swaps.values()):
        detail = f"The measured gain is {_spread(ranking, words.points)}."
        return Finding("Skill", "An expert shows no clear gain at a casual table", detail)
    if ranking.clear:
        headline = f"Skill counts most in {_end(ranking.highest)}"
    else:
        most = "up to " * (len(swaps) > 1)
        headline = f"An expert wins {most}{percent(top.after.value, 0)} of games at a casual table"
    detail = (
        f"An expert among casual players gains {_spread(ranking, words.points)}"
        f"{', where it' if len(swaps) > 1 else ': it'} wins {percent(top.after.value)} of games instead of "
        f"{percent(top.before.value)}."
    )
    return Finding("Skill", headline, detail)


def worth(section: Section, name: str) -> Finding:
    """`name` is bluffing or calling."""
    topic, never = name.title(), {"bluffing": "never lies by choice", "calling": "never calls"}[name]
    ranking = ranked(section, lambda case: measures.worth(case, name))
    idle = [candidate.name for candidate in playable(section) if candidate.name not in ranking.figures]
    if not ranking.figures:
        detail = "Barring it altered no game: these players never do it." if idle else _NO_FIGURE
        return Finding(topic, f"The worth of {name} is untested", detail)
    pays, costs = ranking.signs()
    several = len(section.candidates) > 1
    if pays and len(pays) == len(ranking.figures) and ranking.clear:
        headline = f"{topic} pays, most of all in {_end(ranking.highest)}"
    elif pays:
        headline = f"{topic} pays" + f" in {named(section, pays)}" * several
    elif costs:
        where = f" in {named(section, costs)}" * (len(costs) < len(section.candidates))
        headline = f"A player does better by never {name}{where}"
    else:
        headline = f"{topic} shows no clear worth to these players"
    ends = dict.fromkeys([ranking.highest[0], ranking.lowest[0]][:: 1 if pays else -1])
    effects = [_effect(ranking.figures[end]) + f" in {end}" * several for end in ends]
    sentences = [f"A player who {never} {', and '.join(effects)}."]
    if not pays and not costs:
        sentences = [f"The measured loss of a player who {never} is {_spread(ranking, words.points)}."]
    sentences += [f"It is untested in {listing(idle)}."] if idle else []
    if turned := [candidate.name for candidate in playable(section) if _turns_round(candidate, name)]:
        sentences.append(f"At another skill level the answer flips{f' in {named(section, turned)}' * several}.")
    return Finding(topic, headline, " ".join(sentences))


def _effect(loss: Estimate) -> str:
    if loss.low > 0:
        return f"loses {words.points(loss)}"
    if loss.high < 0:
        return f"gains {words.points(Estimate(-loss.value, -loss.high, -loss.low))}"
    return f"shows no clear loss ({words.bounds(loss.scaled(100))} points)"


def _turns_round(candidate: Candidate, name: str) -> bool:
    cases = [candidate.focus, *(check.case for check in candidate.checks if check.kind == "skill")]
    losses = [loss for case in cases if (loss := measures.worth(case, name))]
    return any(loss.low > 0 for loss in losses) and any(loss.high < 0 for loss in losses)


def drama(section: Section) -> Finding:
    comebacks, swings = ranked(section, lambda case: case.comebacks), ranked(section, lambda case: case.lead_changes)
    if not comebacks.figures or not swings.figures:
        return Finding("Drama", "No finished game had a leader at half time", "A leader must lead alone.")
    ends = dict.fromkeys(f"{end(comebacks.figures.values()).value * 100:.0f}" for end in (min, max))
    detail = f"The lead changes hands {_spread(swings, lambda mean: f'{mean.value:.1f} times a game')}."
    if comebacks.clear:
        detail += f" Comebacks are commonest in {_end(comebacks.highest)}."
    return Finding("Drama", f"The leader at half time loses {'–'.join(ends)}% of games", detail + _left_out(section))
