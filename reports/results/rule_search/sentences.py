"""Writes the sentences about a rule search that its page, its chart and its rule file share."""

from bluffsim.analyses.balance.measures import MEASURES
from bluffsim.analyses.rule_search.candidates import RuleCandidate
from bluffsim.analyses.rule_search.goals import GoalResult
from bluffsim.analyses.rule_search.search import TAKING_PART, RuleSearch
from bluffsim.analyses.rule_search.trial import Trial
from bluffsim.reports.common import phrases
from bluffsim.reports.render.numbers import scale, with_interval
from bluffsim.sim.util.text import counted, format_value, join_words

_NO_CHANGE = "no change"
_MAX_NAMED = 2  # sets of rules in a finding
_OVERLOOKED = {
    "no_turn": ("the share of games in which somebody never gets a turn is", "no_turn<{:g}%"),
    "wait_minutes": ("a game's longest wait for a turn averages", "wait<{:g}"),
}


def goals(search: RuleSearch) -> str:
    return join_words(goal.text for goal in search.asked)


def changes(candidate: RuleCandidate) -> str:
    """Describe a candidate's changes. A handicap also gets every seat's value, as it may change the others' cards."""
    text = ", ".join(f"{name}={value}" for name, value in candidate.changes.items()) or _NO_CHANGE
    by_seat = candidate.ruleset.rules.given_by_seat().items()
    seat_values = [
        format_value(seats) for key, seats in by_seat if any(name.endswith(f".{key}") for name in candidate.changes)
    ]
    return f"{text} ({', '.join(seat_values)})" if seat_values else text


def misses(trial: Trial) -> str:
    """Describe a trial's unmet goals, as in `misses wait<3, at 3.4 minutes (3.3–3.5) among casual players`."""
    stalls = [result for result in trial.unmet if result.stalls and result.goal.implied]  # then little else counts
    return "; ".join(map(_miss, stalls or trial.unmet))


def _miss(result: GoalResult) -> str:
    goal, among = result.goal, f" among {result.strategy} players" if result.strategy else ""
    if result.estimate is None:
        return f"{goal.text} could not be measured{among}"
    if result.unwon:
        return f"misses {goal.text}, as most games have no winner{among}"
    figure = with_interval(result.estimate, goal.unit) + among
    if result.status == "open":
        return f"too close to call on {goal.text}, at {figure}"
    if not goal.implied:
        return f"misses {goal.text}, at {figure}"
    fault = "is seldom won" if goal.measure == "drawn" else "stalls"
    return f"{fault}, with {figure.replace(')', f') {goal.measure}', 1)}"


def finding(search: RuleSearch) -> str:
    """Return the search's conclusion, with no final full stop because it is also a chart's title."""
    sizes: dict[str, list[int]] = {}  # by the changes that they need
    for players in search.solved:
        sizes.setdefault(changes(search.best[players]), []).append(players)
    parts = []
    if len(sizes) > _MAX_NAMED:
        parts.append(
            f"With {join_words(search.solved, 'or')} players every goal is met, by rules that differ by table size"
        )
    elif sizes:
        clauses = (
            f"{'as the rules stand' if text == _NO_CHANGE else f'by {text}'} with {join_words(players, 'or')} players"
            for text, players in sizes.items()
        )
        parts.append(f"Every goal is met {'; and '.join(clauses)}")
    if unsolved := search.unsolved:
        any_undecided = any(tried.trial.outcome == "undecided" for players in unsolved for tried in search.at(players))
        none = (
            "has passed so far" if search.partial else f"{'is shown to meet' if any_undecided else 'meets'} every goal"
        )
        parts.append(f"With {join_words(unsolved, 'or')} players no candidate {none}")
    return ". ".join(parts)


def overlooked(search: RuleSearch) -> list[str]:
    """Return a warning for each measure of taking part that is poor under the chosen rules and has no goal."""
    warnings, bots = [], phrases.table_of(search.grid.bots)
    for name, by_size in search.overlooked.items():
        what, goal = _OVERLOOKED[name]
        unit, limit = MEASURES[name].unit, TAKING_PART[name]
        figures = join_words(
            f"{with_interval(estimate, unit)} with {players} players" for players, estimate in by_size.items()
        )
        which = " or ".join(sorted({"best" if players in search.solved else "nearest" for players in by_size}))
        warnings.append(
            f"Under the {which} rules, among {bots}, {what} {figures}. No goal limits that: "
            f'add --want "{goal.format(limit * scale(unit))}".'
        )
    return warnings


def confirmed(search: RuleSearch) -> str:
    """Return a sentence that names the players with whom the chosen rules were checked."""
    verb = "Confirmed" if search.solved else "Checked"
    if search.real_table:
        table = join_words(dict.fromkeys(bot.label for bot in search.grid.bots))
        return f"{verb} on fresh deals at the table of {table}, and for no other players."
    if not search.ladder:
        return f"{verb} on fresh deals among {search.grid.bots[0].spec} players, and for no other players."
    tables = dict.fromkeys([*search.ladder, search.grid.bots[0].spec])
    return f"{verb} on fresh deals among {join_words(tables)} players, each at a table of their own."


def method(search: RuleSearch) -> list[str]:
    """Return the sentences that explain how the search judged its candidates."""
    lines = [
        f"Of {counted(len(search.trials), 'candidate')}, {search.dropped:,} were dropped in screening. The search "
        f"played {counted(search.played, 'game')}, at most {search.games:,} at one table. A candidate passes only if "
        "the games show every goal to hold, allowing for how many were tried."
    ]
    if search.levels:
        lines.append("Each figure is from the players who did worst on that goal.")
    elif search.real_table and search.sizes[-1] > len(search.grid.bots):
        lines.append(f"{search.grid.bots[-1].label} fills the remaining seats, and a chance is that of one seat.")
    if limits := [f"over {goal.high:.0%} of games are {goal.measure}" for goal in search.goals if goal.implied]:
        lines.append(f"Rules under which {join_words(limits, 'or')} never pass.")
    if any(goal.text == "fair" for goal in search.goals):
        lines.append(f"Fair means that the seat advantage is at most {phrases.tolerance(search.tolerance)}.")
        if any(trial.ruleset.rules.plays_for_place for trial in search.trials):
            lines.append("Where players play for place, the gap in being last counts too, and the wider is shown.")
        if search.real_table:
            lines.append('It says nothing of who wins: for that, use a goal such as "everyone>=20%".')
    if any(goal.unit == "minutes" or "time" in goal.measure for goal in search.goals):
        lines.append(f"Minutes are at {search.pace:g} seconds a turn.")
    return lines


def assumptions(search: RuleSearch) -> list[str]:
    return list(dict.fromkeys(line for trial in search.trials for line in trial.ruleset.rules.assumptions()))
