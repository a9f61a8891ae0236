"""Screens every candidate on a few games, confirms the survivors on fresh deals, and picks the best.

`bluffsim.sweep` runs a `RuleSearch` when it is given goals, and `reports/results/rule_search/` presents it.

Two kinds of mistake are bounded apart. That any candidate passes which should not has a chance of 2.5% at most, since
each is tested among all the candidates and looks. That a given one which meets every goal is dropped has a chance of 1%
at most, since each miss is tested among all of its own goals, tables and looks.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from math import inf

from bluffsim.analyses import sweep_measures
from bluffsim.analyses.balance import measures
from bluffsim.analyses.balance.case import Case, games_in, play_items
from bluffsim.analyses.balance.evidence.report_data import LONG_WAIT, OFTEN_LEFT_OUT
from bluffsim.analyses.balance.plan import DEFAULT_FOCUS, any_ruleset
from bluffsim.analyses.rule_search.candidates import MAX_VARIED, RuleCandidate, as_given, candidates
from bluffsim.analyses.rule_search.goal_parser import GoalParser
from bluffsim.analyses.rule_search.goals import Goal, Multiplicity
from bluffsim.analyses.rule_search.trial import Trial, TrialCase, run_trials
from bluffsim.analyses.setup import Setup
from bluffsim.analyses.stats.intervals import Estimate
from bluffsim.analyses.sweep_grid import SweepGrid
from bluffsim.sim.core.variants import Ruleset, VariantSpec
from bluffsim.sim.engine.bot import Bot
from bluffsim.sim.engine.jobs.runner import Runner
from bluffsim.sim.engine.match import Match
from bluffsim.sim.errors import InputError
from bluffsim.sim.util.interrupts import uninterrupted
from bluffsim.strategies.learned.on_demand import training_with
from bluffsim.strategies.loading.loader import load
from bluffsim.strategies.loading.strategy_like import StrategyLike

MAX_GAMES = 10**8
NEAREST = 3  # to give for a table size at which none passes
_GROWTH = 4  # of the games, from one look to the next
_FIRST_SCREEN, _SCREENS, _FIRST_CONFIRMATION = 500, 3, 2000
_DROP_FACTOR = 5  # divides the 5% error rate, so that a good candidate is dropped once in a hundred
_BATCH = 60  # trials that are played together; Ctrl-C loses the current batch
_CLOSER_LOOKS = 8  # rounds in which to find the nearest
_PARTICIPATION_GAMES = 2000  # games
TAKING_PART = {"no_turn": OFTEN_LEFT_OUT, "wait_minutes": LONG_WAIT}  # over these, a report advises against the rules

Tables = dict[Trial, list[TrialCase]]


@dataclass(eq=False)
class RuleSearch:
    grid: SweepGrid
    goals: Sequence[Goal]
    sizes: Sequence[int]
    candidates: Sequence[RuleCandidate]  # the fewest changes first
    left_out: Sequence[str]
    games: int  # the most at one table
    seed: int
    tolerance: float
    pace: float
    rotate_dealer: bool
    played: int = 0  # games
    dropped: int = 0  # trials, in screening
    watched: dict[int, Case] = field(default_factory=dict)  # the best rules by table size, to measure participation
    partial: bool = True
    _reserve: float = 0  # games that the bar has been told of in advance, as a guess

    @classmethod
    def of(
        cls,
        variant: VariantSpec,
        vary: Mapping[str, object],
        want: object,
        settings: Mapping[str, object],
        sizes: Sequence[int],
        strategy: StrategyLike | Sequence[StrategyLike] | None,
        *,
        games: int,
        seed: int,
        tolerance: float,
        pace: float | None,
        rotate_dealer: bool = False,
        compile: bool = True,
    ) -> "RuleSearch":
        """Return an unplayed search, or raise `InputError` if anything that was typed is wrong."""
        if len(vary) > MAX_VARIED:
            raise InputError(f"A search varies at most {MAX_VARIED} things beside the players, not {len(vary)}.")
        if games > MAX_GAMES:
            raise InputError(f"A search plays at most {MAX_GAMES:,} games at one table, not {games:,}.")
        with training_with(None):  # a player for each candidate would take hours
            start = any_ruleset(variant)
            grid = SweepGrid.of(variant, vary, settings, strategy, compile=compile, start=start)
            names = list(dict.fromkeys(bot.label for bot in grid.bots))
            sizes = sizes or [_default_size(grid, start)]
            with grid.noting_ambiguities():
                listed, left_out = candidates(grid, sizes)
            known = dict.fromkeys(name for other in listed for name in sweep_measures.names_for(other.ruleset))
            parser = GoalParser(start.game.title, list(known), names if names[1:] else [], tolerance, min(sizes))
            goals = parser.parse(want)
        pace, rotate_dealer = pace or start.game.seconds_per_turn, rotate_dealer or grid.has_handicap
        return cls(grid, goals, sizes, listed, left_out, games, seed, tolerance, pace, rotate_dealer)

    @cached_property
    def trials(self) -> list[Trial]:
        return list(dict.fromkeys(candidate.trial for candidate in self.candidates))

    @cached_property
    def setup(self) -> Setup:
        """The setup of the candidate with the fewest changes."""
        first = self.candidates[0]
        return Setup.of(first.ruleset, {id(bot): bot for bot in first.trial.bots}.values(), self.seed)

    @property
    def given(self) -> Ruleset:
        """The rules before any change, at the table size that is nearest to the default focus."""
        return as_given(self.grid, min(self.sizes, key=lambda players: abs(players - DEFAULT_FOCUS)))

    @property
    def asked(self) -> list[Goal]:
        return [goal for goal in self.goals if not goal.implied]

    @property
    def measured(self) -> list[Goal]:
        """The first goal on each measure."""
        columns = [goal.column for goal in self.goals]
        return [self.goals[columns.index(column)] for column in dict.fromkeys(columns)]

    @property
    def strategy_warnings(self) -> list[str]:
        """Warnings about what users' strategies and rules were found to do."""
        matches = (Match(trial.ruleset, trial.bots) for trial in self.trials)
        return list(dict.fromkeys(line for match in matches for line in match.warnings))

    @property
    def real_table(self) -> bool:
        """Whether the players differ. The goals are then for these players alone, and no other level is checked."""
        return len(set(map(id, self.grid.bots))) > 1

    @cached_property
    def ladder(self) -> dict[str, Bot]:
        ruleset = self.trials[0].ruleset
        return {name: load(name, ruleset) for name in sweep_measures.ladder_of(ruleset)}

    @property
    def levels(self) -> list[str]:
        """The ladder's strategies whose tables confirm a candidate, beside that of the players given."""
        tuned = any(axis.kind == "parameter" for axis in self.grid.axes)
        return [] if self.real_table else [name for name in self.ladder if tuned or name != self.grid.bots[0].label]

    @cached_property
    def looks(self) -> tuple[list[int], list[int]]:
        """The numbers of games after which a case is judged, in screening and in confirming."""
        every = [self.games // _GROWTH**power for power in reversed(range(self.games.bit_length()))]
        screens = [games for games in every if games >= _FIRST_SCREEN][:_SCREENS]
        return screens or [self.games], [games for games in every if games >= _FIRST_CONFIRMATION] or [self.games]

    @property
    def multiplicity(self) -> Multiplicity:
        screens, confirmations = map(len, self.looks)
        checks = len(self.goals) * (screens + confirmations * (1 + len(self.levels)))
        return Multiplicity(met=confirmations * len(self.trials), missed=_DROP_FACTOR * checks)

    def play(self, runner: Runner) -> None:
        """Screen and confirm the trials in batches. After Ctrl-C, any trial that has results has all of them."""
        for done in range(0, len(self.trials), _BATCH):
            batch = self.trials[done : done + _BATCH]
            to_come = self.played / done * (len(self.trials) - done) if done else len(self.trials) * self.games / 4
            runner.progress.expect(to_come - self._reserve)
            self._reserve = to_come
            screened = {trial: [TrialCase(self._case(trial, trial.bots, self.seed ^ 1), self.goals)] for trial in batch}
            self._run_trials(runner, screened, confirming=False)
            survivors = [trial for trial, (trial_case,) in screened.items() if not trial_case.has("missed")]
            confirmed = self._confirm(runner, survivors)
            self._record(screened | confirmed, confirmed)
            self.dropped += len(batch) - len(survivors)
        for _ in range(_CLOSER_LOOKS):
            nearest = [
                candidate.trial for players in self.unsolved for candidate in self._by_shortfall(players)[:NEAREST]
            ]
            closer = self._confirm(runner, [trial for trial in nearest if not trial.thorough], thorough=True)
            self._record(closer, closer, thorough=True)
        self._measure_participation(runner)
        self.partial = False

    def _measure_participation(self, runner: Runner) -> None:
        """Measure whether everybody gets to play under the best rules.

        Few users think to ask for that, and the cheapest way to even the seats is often that some players get no turn.
        """
        cases = {
            players: self._case(candidate.trial, candidate.trial.bots, self.seed)
            for players, candidate in self._best(or_nearest=True).items()
        }
        items = [case.check_item(min(self.games, _PARTICIPATION_GAMES)) for case in cases.values()]
        play_items(items, runner)
        self.played += games_in(items)
        self.watched = cases

    @property
    def overlooked(self) -> dict[str, dict[int, Estimate]]:
        """The figures, by measure and table size, that keep somebody out of play and that no goal limits."""
        limited = {goal.measure for goal in self.goals if goal.high < inf}
        figures: dict[str, dict[int, Estimate]] = {}
        for name, limit in TAKING_PART.items():
            for players, case in self.watched.items():
                if name not in limited and (figure := measures.MEASURES[name].of(case)) and figure.value > limit:
                    figures.setdefault(name, {})[players] = figure
        return figures

    def _case(self, trial: Trial, bots: Sequence[Bot], seed: int) -> Case:
        return Case(trial.ruleset, bots, seed, self.pace, rotate_dealer=self.rotate_dealer)

    def _confirm(self, runner: Runner, trials: list[Trial], *, thorough: bool = False) -> Tables:
        """Play the trials on fresh deals, with the players given and at each other level of skill."""
        others = [goal for goal in self.goals if goal.measure != "skill"]  # it has a table of its own, so once will do
        tables = {
            trial: [
                TrialCase(self._case(trial, trial.bots, self.seed), self.goals),
                *(TrialCase(self._case(trial, [self.ladder[name]], self.seed), others) for name in self.levels),
            ]
            for trial in trials
        }
        self._run_trials(runner, tables, confirming=True, thorough=thorough)
        return tables

    def _run_trials(self, runner: Runner, tables: Tables, *, confirming: bool, thorough: bool = False) -> None:
        casual, expert = sweep_measures.skill_pair(self.trials[0].ruleset)

        def play_on(trial_cases: list[TrialCase], played: int, games: int) -> None:
            items = [item for table in trial_cases for item in table.work_items(played, games, casual, expert)]
            released = min(self._reserve, games_in(items))
            runner.progress.expect(-released)
            self._reserve -= released
            play_items(items, runner)
            self.played += games_in(items)

        run_trials(
            list(tables.values()),
            self.looks[confirming],
            self.multiplicity,
            play_on,
            final=confirming,
            thorough=thorough,
        )

    def _record(self, tables: Tables, confirmed: Tables, *, thorough: bool = False) -> None:
        with uninterrupted():
            for trial, trial_cases in tables.items():
                trial.results = [result for trial_case in trial_cases for result in trial_case.results]
                trial.confirming = trial in confirmed
                trial.thorough = thorough or trial.outcome != "fail"

    def at(self, players: int) -> list[RuleCandidate]:
        """Return a candidate for each trial of this size: of those that play the same games, the least changed."""
        firsts: dict[Trial, RuleCandidate] = {}
        for candidate in self.candidates:
            if candidate.players == players:
                firsts.setdefault(candidate.trial, candidate)
        return list(firsts.values())

    def passing(self, players: int) -> list[RuleCandidate]:
        return [candidate for candidate in self.at(players) if candidate.trial.outcome == "pass"]

    @property
    def solved(self) -> list[int]:
        """The table sizes at which some candidate passes."""
        return [players for players in self.sizes if self.passing(players)]

    @property
    def unsolved(self) -> list[int]:
        return [players for players in self.sizes if not self.passing(players)]

    def _by_shortfall(self, players: int) -> list[RuleCandidate]:
        return sorted(self.at(players), key=lambda candidate: (candidate.trial.unplayable, candidate.trial.shortfall))

    def nearest(self, players: int) -> list[RuleCandidate]:
        """Return the candidates that come nearest to passing, if none passes and the search was finished."""
        return [] if self.partial or self.passing(players) else self._nearest(players)

    def _nearest(self, players: int) -> list[RuleCandidate]:
        return [candidate for candidate in self._by_shortfall(players) if candidate.trial.thorough][:NEAREST]

    @cached_property
    def best(self) -> dict[int, RuleCandidate]:
        """The best candidate for each table size.

        The point that passes at the most sizes is used wherever it passes, so that few sizes need rules of their own.
        Where none passes, the nearest is used, unless it is unplayable.
        """
        return self._best(or_nearest=not self.partial)

    def _best(self, *, or_nearest: bool) -> dict[int, RuleCandidate]:
        by_point: dict[object, list[RuleCandidate]] = {}
        for candidate in self.candidates:
            if candidate.trial.outcome == "pass":
                by_point.setdefault(candidate.point, []).append(candidate)

        def cost(passes: list[RuleCandidate]) -> tuple[float, ...]:
            return (
                -len(passes),
                sum(len(candidate.changes) for candidate in passes),
                sum(candidate.distance for candidate in passes),
            )

        common = min(by_point.values(), key=cost, default=[])
        best = {}
        for players in self.sizes:
            choices = [*(candidate for candidate in common if candidate.players == players), *self.passing(players)]
            if or_nearest and not choices:
                choices = [candidate for candidate in self._nearest(players) if not candidate.trial.unplayable]
            if choices:
                best[players] = choices[0]
        return best


def _default_size(grid: SweepGrid, start: Ruleset) -> int:
    """Return the variant's number of players, or one seat each if the players all have names and it sets none."""
    all_named = len(grid.bots) > 1 and all(bot.person for bot in grid.bots)
    return len(grid.bots) if all_named and "players" not in grid.variant.settings else start.rules.players
