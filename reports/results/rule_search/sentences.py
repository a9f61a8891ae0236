"""Sentences about a search, for its page, its chart and its rule file."""

from bluffsim.analyses.balance.measures import MEASURES
from bluffsim.analyses.rule_search.candidates import RuleCandidate
from bluffsim.analyses.rule_search.goals import GoalResult
from bluffsim.analyses.rule_search.search import TAKING_PART, RuleSearch
from bluffsim.analyses.rule_search.trial import Trial
from bluffsim.reports.common import phrases
from bluffsim.reports.render.numbers import scale, with_interval
from bluffsim.sim.util.text import counted, format_value, join_words
from bluffsim.strategies.loading.strategy_like import LADDER

_NO_CHANGE = "no change"
_MAX_NAMED = 2  # sets of rules in a finding
_OVERLOOKED = {
    "no_turn": ("the share of games in which somebody never gets a turn is", "no_turn<{:g}%"),
    "wait_minutes": ("a game's longest wait for a turn averages", "wait<{:g}"),
}


def goals(search: RuleSearch) -> str:
    return join_words(goal.text for goal in search.asked)


def changes(candidate: RuleCandidate) -> str:
    """With what a handicap makes of the whole table, for it may move the others' cards too."""
    told = ", ".join(f"{name}={value}" for name, value in candidate.changes.items()) or _NO_CHANGE
    by_seat = candidate.ruleset.rules.given_by_seat().items()
    whole = [
        format_value(seats) for key, seats in by_seat if any(name.endswith(f".{key}") for name in candidate.changes)
    ]
    return f"{told} ({', '.join(whole)})" if whole else told


def misses(trial: Trial) -> str:
    """`misses wait<3, at 3.4 minutes (3.3–3.5) among casual players`."""
    stalls = [reading for reading in trial.unmet if reading.stalls and reading.goal.implied]  # then little else counts
    return "; ".join(map(_miss, stalls or trial.unmet))


def _miss(reading: GoalResult) -> str:
    goal, among = reading.goal, f" among {reading.strategy} players" if reading.strategy else ""
    if reading.estimate is None:
        return f"{goal.text} could not be measured{among}"
    if reading.unwon:
        return f"misses {goal.text}, as most games have no winner{among}"
    figure = with_interval(reading.estimate, goal.unit) + among
    if reading.status == "open":
        return f"too close to call on {goal.text}, at {figure}"
    if not goal.implied:
        return f"misses {goal.text}, at {figure}"
    fault = "is seldom won" if goal.measure == "drawn" else "stalls"
    return f"{fault}, with {figure.replace(')', f') {goal.measure}', 1)}"


def finding(search: RuleSearch) -> str:
    """With no full stop, for it is also a title."""
    sizes: dict[str, list[int]] = {}  # by the changes that they need
    for players in search.solved:
        sizes.setdefault(changes(search.best[players]), []).append(players)
    told = []
    if len(sizes) > _MAX_NAMED:
        told.append(
            f"With {join_words(search.solved, 'or')} players every goal is met, by rules that differ by table size"
        )
    elif sizes:
        ways = (
            f"{'as the rules stand' if each == _NO_CHANGE else f'by {each}'} with {join_words(players, 'or')} players"
            for each, players in sizes.items()
        )
        told.append(f"Every goal is met {'; and '.join(ways)}")
    if unsolved := search.unsolved:
        open_ = any(each.trial.outcome == "undecided" for players in unsolved for each in search.at(players))
        none = "has passed so far" if search.partial else f"{'is shown to meet' if open_ else 'meets'} every goal"
        told.append(f"With {join_words(unsolved, 'or')} players no candidate {none}")
    return ". ".join(told)


def overlooked(search: RuleSearch) -> list[str]:
    told, bots = [], phrases.table_of(search.grid.bots)
    for name, by_size in search.overlooked.items():
        what, goal = _OVERLOOKED[name]
        unit, most = MEASURES[name].unit, TAKING_PART[name]
        figures = join_words(f"{with_interval(each, unit)} with {players} players" for players, each in by_size.items())
        which = " or ".join(sorted({"best" if players in search.solved else "nearest" for players in by_size}))
        told.append(
            f"Under the {which} rules, among {bots}, {what} {figures}. No goal limits that: "
            f'add --want "{goal.format(most * scale(unit))}".'
        )
    return told


def confirmed(search: RuleSearch) -> str:
    verb = "Confirmed" if search.solved else "Checked"
    if search.real_table:
        table = join_words(dict.fromkeys(bot.label for bot in search.grid.bots))
        return f"{verb} on fresh deals at the table of {table}, and for no other players."
    tables = dict.fromkeys([*LADDER, search.grid.bots[0].spec])
    return f"{verb} on fresh deals among {join_words(tables)} players, each at a table of their own."


def method(search: RuleSearch) -> list[str]:
    told = [
        f"Of {counted(len(search.trials), 'candidate')}, {search.dropped:,} fell in screening. The search played "
        f"{counted(search.played, 'game')}, at most {search.games:,} at one table. A candidate passes only if the "
        "games show every goal to hold, allowing for how many were tried."
    ]
    if not search.real_table:
        told.append("Each figure is from the table that suits its goal least.")
    elif search.sizes[-1] > len(search.grid.bots):
        told.append(f"{search.grid.bots[-1].label} fills the remaining seats, and a chance is that of one seat.")
    if limits := [f"over {goal.high:.0%} of games are {goal.measure}" for goal in search.goals if goal.implied]:
        told.append(f"Rules under which {join_words(limits, 'or')} never pass.")
    if any(goal.text == "fair" for goal in search.goals):
        told.append(f"Fair means that the best seat leads the worst by at most {phrases.tolerance(search.tolerance)}.")
        if search.real_table:
            told.append('It says nothing of who wins: for that, use a goal such as "everyone>=20%".')
    if any(goal.unit == "minutes" or "time" in goal.measure for goal in search.goals):
        told.append(f"Minutes are at {search.pace:g} seconds a turn.")
    return told


def assumptions(search: RuleSearch) -> list[str]:
    return list(dict.fromkeys(line for trial in search.trials for line in trial.ruleset.rules.assumptions()))
