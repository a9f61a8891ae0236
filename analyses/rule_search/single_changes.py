"""The search behind `report --suggest`: it finds a variant's worst fault, and tries each change of one setting on it.

As in `search.py`, the changes are screened on some deals and confirmed on others. The goals are the report's own
limits. The figures all come from the confirming deals, so they are not flattered by the choice of the best of many.
"""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import islice, takewhile
from math import inf

from bluffsim.analyses import sweep_measures
from bluffsim.analyses.balance import training_jobs
from bluffsim.analyses.balance.candidate import Candidate, Section
from bluffsim.analyses.balance.case import Case, play_items
from bluffsim.analyses.balance.evidence.report_data import LONG_GAME, LONG_WAIT, MANY_DRAWN, OFTEN_LEFT_OUT
from bluffsim.analyses.balance.measures import MEASURES
from bluffsim.analyses.balance.study import Study
from bluffsim.analyses.balance.suggestions import Effect, Fault, Suggestion, Suggestions
from bluffsim.analyses.rule_search.goals import FAIR, Goal, Multiplicity
from bluffsim.analyses.rule_search.neighbours import Neighbour, neighbours
from bluffsim.analyses.rule_search.trial import TrialCase
from bluffsim.analyses.run import MANY_UNFINISHED
from bluffsim.analyses.stats import intervals
from bluffsim.analyses.stats.intervals import Estimate
from bluffsim.analyses.training import trainer
from bluffsim.sim.core.variants import Ruleset
from bluffsim.sim.engine.jobs.runner import Runner
from bluffsim.sim.errors import IncompatibleError, RunError
from bluffsim.strategies.learned import model_store
from bluffsim.strategies.learned.on_demand import training_with
from bluffsim.strategies.loading.loader import reseated

SUGGESTIONS = 3
_FINALISTS = 8  # they are confirmed in turn, until enough have passed
_SCREENING, _CONFIRMING = 2, 3  # each alters the report's seed, whose own deals picked the fault
_FIRST_SCREEN, _MIN_SCREEN = 200, 1000  # games; the first drops the rules that stall, which are slow to play
_SHORT_LIST = 16  # changes that get the last screen
_SIDE_SHARE = 4  # the tables without the fault, and the last screen, play this much less
_COSTS = ("seat_lead", "unfinished", "drawn", "minutes_median", "no_turn", "wait_minutes")
_GAINS = ("skill", "bluffing")  # more of these is better; they are measured at the fault's table only
_LEAST_RATE, _LEAST_TIME = 0.01, 0.1  # a smaller difference, or share of a time, is not worth calling a cost


def suggest(study: Study, runner: Runner, announce: training_jobs.Announce) -> None:
    """Give each of a played study's variants its suggestions."""
    for section in study.sections:
        for candidate in section.candidates:
            tables, goals = _tables(section, candidate), _goals(candidate.focus, study.tolerance)
            faults = sorted(_faults(tables, goals), key=lambda fault: _severity(fault, goals), reverse=True)
            if not faults:
                candidate.suggestions = Suggestions(tables)
                continue
            limited = [fault for fault in faults if not _can_try_all(fault.case, study.request.learn)]
            fault = next((fault for fault in faults if fault not in limited), faults[0])
            passed_over = limited[0] if limited and fault not in limited else None
            found = _Search(study, runner, announce, tables, fault, goals).run()
            candidate.suggestions = replace(found, passed_over=passed_over)


def _tables(section: Section, candidate: Candidate) -> list[Case]:
    """Return the reported players and each level of skill that can be trusted. A real table stands alone."""
    focus, checks = candidate.focus, candidate.played("skill", candidate.focus.players)
    if section.mixed and focus.is_trusted:
        return [focus]
    cases = [focus, *(checks[level, focus.players] for level in section.ladder), candidate.learned]
    return [case for case in dict.fromkeys(cases) if case and case.is_trusted]


def _goals(case: Case, tolerance: float) -> dict[str, Goal]:
    """Return the limits beyond which a report advises against some rules, by measure."""
    printed = case.ruleset.game.printed_minutes
    shortest, longest = case.within or (0, printed[1] if printed else LONG_GAME)
    limits = {
        "unfinished": MANY_UNFINISHED,
        "drawn": MANY_DRAWN,
        "no_turn": OFTEN_LEFT_OUT,
        "minutes_p90": 2 * longest,
        "wait_minutes": LONG_WAIT,
    }
    goals = {name: Goal(name, name, high=limit) for name, limit in limits.items()}
    goals["minutes_median"] = Goal("minutes", "minutes_median", shortest or -inf, longest)
    # A rotating dealer evens out the seats over an evening.
    return goals if case.rotate_dealer else goals | {"seat_lead": Goal(FAIR, "seat_lead", high=tolerance)}


def _figure(case: Case, measure: str) -> Estimate | None:
    return case.judged_lead if measure == "seat_lead" else MEASURES[measure].of(case)


def _faults(tables: Sequence[Case], goals: Mapping[str, Goal]) -> list[Fault]:
    """Return every missed limit. Where most games have no winner, nothing else counts."""
    faults = []
    for case in tables:
        for name in [case.unwon[0]] if case.seldom_won else goals:
            goal, estimate = goals[name], _figure(case, name)
            counts = name != "seat_lead" or case.verdict == "unfair"
            if counts and estimate and not goal.holds(estimate.value):
                faults.append(Fault(case, name, estimate, goal.low if goal.too_low(estimate.value) else goal.high))
    return faults


def _severity(fault: Fault, goals: Mapping[str, Goal]) -> tuple[bool, float]:
    return fault.case.seldom_won, _excess(goals[fault.measure], fault.estimate)


def _excess(goal: Goal, estimate: Estimate | None) -> float:
    return goal.excess(estimate.value, estimate.value) if estimate else inf


def _can_try_all(case: Case, may_learn: bool) -> bool:
    """Return whether the case's players can play any rules of their game."""
    if case.is_learned:
        return may_learn
    return not any(fn.refit for bot in case.bots for fn in bot.decision_fns.values())


@dataclass
class _Search:
    study: Study
    runner: Runner
    announce: training_jobs.Announce
    tables: Sequence[Case]
    fault: Fault
    goals: Mapping[str, Goal]
    failed: list[Neighbour] = field(default_factory=list)
    unchanged: dict[Case, Case] = field(default_factory=dict)  # each table on the confirming deals

    @property
    def goal(self) -> Goal:
        return self.goals[self.fault.measure]

    @property
    def _learns(self) -> bool:
        return self.fault.case.is_learned and self.study.request.learn

    def run(self) -> Suggestions:
        changes, case = neighbours(self.fault.case), self.fault.case
        seated = [(change, self._seated(case, change.ruleset) or self._stand_in(change.ruleset)) for change in changes]
        playable = [(change, replace(table, seed=case.seed ^ _SCREENING)) for change, table in seated if table]
        finalists = self._screen(playable)[: SUGGESTIONS if self._learns else _FINALISTS]
        if self._learns:
            missing = [case.with_changes(change.ruleset) for change in finalists]
            training_jobs.train_missing(missing, [], self.study.given, self.runner, self.announce)
        ready = [change for change in finalists if self._seated(case, change.ruleset)]
        best = sorted(self._confirm(ready), key=lambda found: _excess(self.goal, found.effects[0].after))
        unlearned = len(changes) - len(playable) + len(finalists) - len(ready)
        tried, failed = len(changes) - unlearned - len(self.failed), [change.change for change in self.failed]
        return Suggestions(self.tables, self.fault, None, best, tried, unlearned, failed)

    def _seated(self, case: Case, rules: Ruleset) -> Case | None:
        """Return the case's players under other rules, or None if their games there could not be trusted."""
        if case.is_learned:
            return training_jobs.relearned(case, rules, self.study.given)
        with training_with(None), suppress(IncompatibleError):
            other = case.with_changes(rules, reseated(case.bots, rules))
            return other if other.is_trusted else None
        return None

    def _stand_in(self, rules: Ruleset) -> Case | None:
        """Return a table of the learned player before it learns these rules. It only picks the rules to be learned."""
        case = self.fault.case
        if self._learns and (player := model_store.best_for(case.ruleset, self.study.given)):
            return case.with_changes(rules, [trainer.state_from(player, rules).player.unchecked_bot])
        return None

    def _play(self, change: Neighbour | None, case: Case, measures: Sequence[str], played: int, games: int) -> bool:
        """Take a case from `played` games to `games`, and return False if a user's code fails under the change."""
        table = TrialCase(case, [Goal(name, name) for name in measures])
        try:
            play_items(table.work_items(played, games, *sweep_measures.skill_pair(case.ruleset)), self.runner)
        except RunError:
            if change is None:
                raise
            self.failed.append(change)
            return False
        return True

    def _backfires(self, case: Case, table: Case) -> bool:
        """Return whether a change is shown to give one of the report's tables a worse fault than the one in hand.

        The cheapest way to even the seats is often that games never end, or that somebody gets no turn.
        """
        if not table.seldom_won and case.run.drawn_share.low > MANY_DRAWN:
            return True
        worst = inf if self.fault.case.seldom_won else _excess(self.goal, self.fault.estimate)
        for name, goal in self.goals.items():
            old, new = _figure(table, name), _figure(case, name)
            if old and new and goal.excess(new.low, new.high) > max(worst, _excess(goal, old)):
                return True
        return False

    def _screen(self, trials: list[tuple[Neighbour, Case]]) -> list[Neighbour]:
        """Return the changes that do not backfire, the most promising first."""
        most, played = self.study.first_games[self.fault.case], 0
        looks = (_FIRST_SCREEN, max(most // _SIDE_SHARE**2, _MIN_SCREEN), max(most // _SIDE_SHARE, _MIN_SCREEN))
        for look, games in enumerate(min(games, most) for games in looks):
            if look == len(looks) - 1:
                trials = self._in_order(trials)[:_SHORT_LIST]
            trials = [trial for trial in trials if self._play(*trial, [*self.goals], played, games)]
            trials = [(change, case) for change, case in trials if not self._backfires(case, self.fault.case)]
            played = games
        return [change for change, _ in self._in_order(trials)]

    def _in_order(self, trials: Sequence[tuple[Neighbour, Case]]) -> list[tuple[Neighbour, Case]]:
        """Sort the trials, the most helpful first. Of those that seem to help, each setting's best comes first."""
        bar = self.goal.excess(*self.fault.estimate[1:])
        excess = {case: _excess(self.goal, _figure(case, self.fault.measure)) for _, case in trials}
        ranked = sorted(trials, key=lambda trial: excess[trial[1]])

        def rank(trial: tuple[Neighbour, Case]) -> tuple[bool, int]:
            change, case = trial
            earlier = takewhile(lambda other: other is not trial, ranked)
            better = sum(other.setting == change.setting for other, _ in earlier)
            return excess[case] >= bar, better

        return sorted(ranked, key=rank)

    def _confirm(self, finalists: Sequence[Neighbour]) -> list[Suggestion]:
        """Return the first few finalists that help on fresh deals, and that backfire at no table."""
        confirmed = filter(None, (self._confirmed(change, len(finalists)) for change in finalists))
        return list(islice(confirmed, SUGGESTIONS))

    def _confirmed(self, change: Neighbour, finalists: int) -> Suggestion | None:
        effects: list[Effect] = []
        for table in dict.fromkeys([self.fault.case, *self.tables]):
            if not (seated := self._seated(table, change.ruleset)):
                continue
            measures, games = self._measures(table), self._confirming_games(table)
            changed = replace(seated, seed=table.seed ^ _CONFIRMING)
            if not self._play(change, changed, measures, 0, games) or self._backfires(changed, table):
                return None
            if table not in self.unchanged:
                self.unchanged[table] = replace(table.with_changes(), seed=changed.seed)
                self._play(None, self.unchanged[table], measures, 0, games)
            effects += filter(None, (self._effect(table, changed, name, finalists) for name in measures))
            if not effects or (effects[0].measure, effects[0].verdict) != (self.fault.measure, "better"):
                return None
        result = self.goal.evaluate(effects[0].case, Multiplicity(finalists, finalists), last=False)
        return Suggestion(change.change, change.rule, result.status == "met", effects)

    def _measures(self, table: Case) -> list[str]:
        """Return what to measure at a table, the fault's measure first."""
        wanted = (self.fault.measure, *_COSTS, *(_GAINS if table is self.fault.case else ()))
        return [name for name in dict.fromkeys(wanted) if name in sweep_measures.names_for(table.ruleset)]

    def _confirming_games(self, table: Case) -> int:
        games = self.study.first_games[table]
        return games if table is self.fault.case else max(games // _SIDE_SHARE, min(games, _MIN_SCREEN))

    def _effect(self, table: Case, changed: Case, measure: str, finalists: int) -> Effect | None:
        """Compare one measure. The fault's test allows for the finalists, and any other for all the comparisons."""
        cases = self.unchanged[table], changed
        before, after = (_figure(case, measure) for case in cases)
        seldom_won = any(2 * case.run.wins.games_won < case.run.games for case in cases)
        if not (before and after) or (seldom_won and measure in ("seat_lead", "bluffing")):
            return None
        if (
            measure in _GAINS and max(before.low, after.low) <= 0
        ):  # bots that lose by bluffing show nothing of its worth
            return None
        difference, is_fault = intervals.minus(after, before), (table, measure) == self.fault[:2]
        among = finalists if is_fault else SUGGESTIONS * sum(len(self._measures(each)) for each in self.tables)
        least = _LEAST_TIME * before.value if MEASURES[measure].unit == "minutes" else _LEAST_RATE
        if not intervals.sign(intervals.widened(difference, among)) or (abs(difference.value) < least and not is_fault):
            return Effect(changed, measure, before, after, difference, "no clear change")
        if is_fault:
            is_better = _excess(self.goal, after) < _excess(self.goal, before)
        else:
            is_better = (difference.value > 0) == _more_is_better(table, measure, before.value, after.value)
        return Effect(changed, measure, before, after, difference, "better" if is_better else "worse")


def _more_is_better(case: Case, measure: str, *values: float) -> bool:
    """Return whether a rise in the measure is welcome. A longer game is, if the user wants it longer."""
    shortest, longest = case.within or (0, inf)
    return measure in _GAINS or (measure == "minutes_median" and min(values) < shortest and max(values) <= longest)
