"""What a report says in plain sentences, worded from the figures. The seats have `fairness.py`."""

from collections.abc import Callable, Sequence

from bluffsim.analyses.balance import measures
from bluffsim.analyses.balance.changes import Change
from bluffsim.analyses.balance.plan import Candidate, Section
from bluffsim.analyses.balance.ranking import Ranking, playable, ranked, weakest, worth_flips
from bluffsim.analyses.stats.intervals import Estimate, negated, sign
from bluffsim.reports.balance import dominance, fairness, phrases
from bluffsim.reports.balance.phrases import Finding, agree, minutes, named
from bluffsim.reports.render.numbers import figure_and_interval, percent, points, with_interval
from bluffsim.sim.text import listing, plural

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
        draws(section),
        rule_files(section),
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


def _in(section: Section, variants: str) -> str:
    """Where there is only one variant, it goes without saying."""
    return f" in {variants}" if len(section.candidates) > 1 else ""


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
    detail = f"Each {weak} player's chance is {_spread(ranking, with_interval)}.{tie}{_left_out(section)}"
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
    most = all(case.stalls for case in stalling.values())
    shares = [
        f"{with_interval(case.run.unfinished_share)} in {name} with {case.players} players"
        for name, case in stalling.items()
    ]
    detail = f"Cut off with no winner: {listing(shares)}. Stalling is often the bots' doing, so try other players."
    return Finding("Completion", f"{'Most' if most else 'Some'} games of {listing(stalling)} don't finish", detail)


def draws(section: Section) -> Finding | None:
    most = {
        candidate.name: max(
            candidate.cases.values(),
            key=lambda case: (case is candidate.focus and case.run.drawn > 0, case.run.drawn_share),
        )
        for candidate in section.candidates
    }
    if not (drawing := {name: case for name, case in most.items() if case.run.drawn}):
        return None
    shares = [
        f"{with_interval(case.run.drawn_share)} in {name} with {case.players} players" for name, case in drawing.items()
    ]
    some = "Most" if all(case.run.drawn_share.low > 0.5 for case in drawing.values()) else "Some"
    detail = f"Drawn: {listing(shares)}. Nobody wins those, so every seat's share is lower, and so is any lead."
    return Finding("Draws", f"{some} games of {listing(drawing)} are drawn", detail)


def rule_files(section: Section) -> Finding | None:
    """How often each changed anything. One that never did is `untested`."""
    told = []
    for candidate in section.candidates:
        for rule in candidate.focus.ruleset.rules.house_rules:
            games, turns = (use.rate for use in candidate.uses if use.setting == rule.name)
            if games and turns and games.value:
                told.append((candidate.name, rule.name, games, turns))
    if not told:
        return None
    (_, first, share, _), *others = told
    headline = (
        "How often each rule file changes the game" if others else f"{first} changes {percent(share.value, 0)} of games"
    )
    sentences = [
        f"In {variant}, {rule if others else 'it'} changed something in {with_interval(games)} of games and "
        f"{with_interval(turns)} of turns."
        for variant, rule, games, turns in told
    ]
    return Finding("Your rules", headline, " ".join(sentences))


def untested(section: Section) -> Finding | None:
    reasons = {}
    for candidate in section.candidates:
        if unused := [use.label for use in candidate.uses if use.untested]:
            reasons[candidate.name] = f"in {candidate.name} there were no {listing(unused, 'or')}"
        elif candidate.change and candidate.change.untested:
            reasons[candidate.name] = f"in {candidate.name} the players never met the rule that differs"
    if not reasons:
        return None
    detail = f"With {phrases.focus(section)}, {'; '.join(reasons.values())}. That is no evidence that it has no effect."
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
    return {-1: down, 1: up, 0: unclear}[sign(change)]


def _lead_way(change: Change) -> str:
    return "" if change.seldom_won else _way(change.lead, "narrows the seat lead", "widens the seat lead", "")


def change_of(candidate: Candidate) -> str:
    change = candidate.change
    assert change is not None
    if not change.settings:
        return f"The rules of {candidate.name} are the same."
    if change.untested:
        return f"The rule of {candidate.name} is untested."
    what, shift = ("drawn share", change.drawn) if change.seldom_won else ("seat lead", change.lead)
    what, shift = ("unfinished share", change.unfinished) if change.stalls else (what, shift)
    return (
        f"In {candidate.name}, the {what} changes by {with_interval(shift, 'points', signed=True)}, "
        f"and the mean length by {with_interval(change.turns, 'turns', signed=True)}."
    )


def length(section: Section) -> Finding:
    ranking = ranked(section, lambda case: case.minutes(case.turns(50)))
    if not ranking.figures:
        return Finding("Length", "Most games never finish", "Lengths count them at the cap, so they are too short.")
    cases = {candidate.name: candidate.focus for candidate in playable(section)}
    quick, slow = ranking.lowest[0], ranking.highest[0]
    least, most = ranking.figures[quick].value, ranking.figures[slow].value
    typical = _time(most) if minutes(least) == minutes(most) else f"{minutes(least)} to {minutes(most)} minutes"
    headline = f"A typical game takes {typical}"
    longest = max(cases.values(), key=lambda case: case.turns(90))
    alike = all(case.turns(90).value == longest.turns(90).value for case in cases.values())
    even = "" if alike else f", even in {longest.ruleset.name}"
    medians = _spread(ranking, lambda median: _time(median.value))
    sentences = [
        f"At {longest.pace:g} seconds a turn, the median is {medians}.",
        "Over one game in ten is cut off unfinished."
        if longest.run.cut_off(90)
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
        up_to = "up to " if len(idle.figures) > 1 else ""
        sentences.append(f"The first player out waits {up_to}{_time(wait)} on average.")
    return Finding("Length", headline, " ".join(sentences) + _left_out(section))


def _time(value: float) -> str:
    return f"{minutes(value)} {plural('minute', round(value, 1))}"


def _printed_time(section: Section, box: str) -> str:
    holding: dict[str, list[int]] = {}
    for count in section.counts:
        seated = [candidate for candidate in section.candidates if count in candidate.cases]
        if names := [candidate.name for candidate in seated if candidate.cases[count].usual_time == "within"]:
            holding.setdefault(named(section, names), []).append(count)
    if not holding:
        return f"At no table tried were most games shown to last {box}."
    where = [f"with {listing(counts, 'or')} players{_in(section, names)}" for names, counts in holding.items()]
    return f"Most games do last {box} {', and '.join(where)}."


def skill(section: Section) -> Finding:
    """This measure has players of its own, so it stands even where the report's players stall."""
    swaps = {candidate.name: candidate.focus.swap("skill") for candidate in section.candidates}
    ranking = Ranking.of({name: swap.gain for name, swap in swaps.items()})
    top = swaps[ranking.highest[0]]
    if not ranking.any_above_zero:
        detail = f"The measured gain is {_spread(ranking, points)}."
        return Finding("Skill", "An expert shows no clear gain at a casual table", detail)
    if ranking.clear:
        headline = f"Skill counts most in {_end(ranking.highest)}"
    else:
        most = "up to " if len(swaps) > 1 else ""
        headline = f"An expert wins {most}{percent(top.after.value, 0)} of games at a casual table"
    detail = (
        f"An expert among casual players gains {_spread(ranking, points)}"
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
    if pays and len(pays) == len(ranking.figures) and ranking.clear:
        headline = f"{topic} pays, most of all in {_end(ranking.highest)}"
    elif pays:
        headline = f"{topic} pays{_in(section, named(section, pays))}"
    elif costs:
        where = f" in {named(section, costs)}" if len(costs) < len(section.candidates) else ""
        headline = f"A player does better by never {name}{where}"
    else:
        headline = f"{topic} shows no clear worth to these players"
    most, least = ranking.highest[0], ranking.lowest[0]
    ends = dict.fromkeys([most, least] if pays else [least, most])
    effects = [_effect(ranking.figures[end]) + _in(section, end) for end in ends]
    sentences = [f"A player who {never} {', and '.join(effects)}."]
    if not pays and not costs:
        sentences = [f"The measured loss of a player who {never} is {_spread(ranking, points)}."]
    sentences += [f"It is untested in {listing(idle)}."] if idle else []
    if turned := [candidate.name for candidate in playable(section) if worth_flips(candidate, name)]:
        sentences.append(f"At another skill level the answer flips{_in(section, named(section, turned))}.")
    return Finding(topic, headline, " ".join(sentences))


def _effect(loss: Estimate) -> str:
    unclear = f"shows no clear loss ({figure_and_interval(loss, 'points')[1]} points)"
    return _way(loss, f"gains {points(negated(loss))}", f"loses {points(loss)}", unclear)


def drama(section: Section) -> Finding:
    comebacks, swings = ranked(section, lambda case: case.comebacks), ranked(section, lambda case: case.lead_changes)
    if not comebacks.figures or not swings.figures:
        return Finding("Drama", "No finished game had a leader at half time", "A leader must lead alone.")
    ends = dict.fromkeys(f"{end(comebacks.figures.values()).value * 100:.0f}" for end in (min, max))
    detail = f"The lead changes hands {_spread(swings, lambda mean: f'{mean.value:.1f} times a game')}."
    if comebacks.clear:
        detail += f" Comebacks are commonest in {_end(comebacks.highest)}."
    return Finding("Drama", f"The leader at half time loses {'–'.join(ends)}% of games", detail + _left_out(section))
