"""Measures a learned player on deals that it did not train on, and completes the evidence on whether it holds.

`learn` fills in an `Evaluation`. The balance report and the first use of `learned` call `trained_to_hold`.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from bluffsim.analyses.explain import store
from bluffsim.analyses.explain.explanation import GAMES, CribSheet, explain
from bluffsim.analyses.run import Run, seldom_won
from bluffsim.analyses.stats import intervals
from bluffsim.analyses.stats.intervals import Estimate
from bluffsim.analyses.training.challengers import COPY, OUTSIDER
from bluffsim.analyses.training.matchups import Matchup, play_matchups, self_play_run
from bluffsim.analyses.training.ppo import TrainState
from bluffsim.analyses.training.practice import Practice, Stage
from bluffsim.analyses.tuning.evaluator import Budget
from bluffsim.sim.core.variants import Ruleset
from bluffsim.sim.engine.bot import Bot
from bluffsim.sim.engine.jobs.runner import Runner
from bluffsim.strategies.learned.evidence import Evidence, Gain
from bluffsim.strategies.learned.player import LearnedPlayer
from bluffsim.strategies.loading.loader import load_all
from bluffsim.strategies.loading.reading import roster
from bluffsim.strategies.loading.strategy_like import LADDER

_MANY_UNFINISHED = 0.1  # a share of games
_TURNS_PER_ROUND, _MIN_TURNS, _MAX_TURNS = 1000, 20_000, 500_000  # per matchup; brief training, brief evaluation
_MAIN, _MINOR = 4, 0.25  # multiples of those turns: for the figures behind a verdict, and for each point of a curve
_SHEET_GAMES_PER_ROUND, _MIN_SHEET_GAMES = 2000, 20_000


def _baseline(ruleset: Ruleset) -> str:
    """Return the name of the opponent of a learning curve."""
    return ruleset.game.default_strategy if ruleset.game.is_file else LADDER[-1]


@dataclass(frozen=True)
class CurvePoint:
    """One point of a learning curve: the player's strength after `games` games of training."""

    games: int
    opponent: str
    alone: Estimate  # the player's win rate at a table of the opponent
    opponent_alone: Estimate | None  # the opponent's at a table of the player


@dataclass
class Evaluation:
    """The measurements of a player. They are filled in one at a time, so that Ctrl-C loses only the rest."""

    practice: Practice
    curve: list[CurvePoint] = field(default_factory=list)
    earlier_stages: Sequence[Stage] = ()  # from before a resume
    own: Run | None = None  # the player in every seat
    tables: dict[str, Run] = field(default_factory=dict)  # each of `against` in every seat
    alone: dict[str, Matchup] = field(default_factory=dict)  # the player at a table of each opponent
    visited: dict[str, Matchup] = field(default_factory=dict)  # each opponent at a table of the player
    crib_sheet: CribSheet | None = None

    @property
    def state(self) -> TrainState:
        return self.practice.state

    @property
    def stages(self) -> list[Stage]:
        return [*self.earlier_stages, *self.practice.stages]

    @property
    def ruleset(self) -> Ruleset:
        return self.state.player.ruleset

    @property
    def against(self) -> Sequence[Bot]:
        return self.practice.against

    @property
    def seed(self) -> int:
        return self.practice.seed

    def run(self, runner: Runner, *, briefly: bool = False) -> None:
        """Take every measurement but the trained challengers' and the crib sheet.

        `briefly` plays few games, and only with strategies that are likely to be compiled already.
        """
        ruleset, bot, seed = self.ruleset, self.state.player.bot, self.seed
        turns = _MIN_TURNS if briefly else self._turns
        runner.progress.begin("Measuring")
        self.own = self.practice.table or self_play_run(ruleset, bot, seed, _MAIN * turns, runner)
        self.tables = {
            other.label: self_play_run(ruleset, other, seed, _MAIN * turns, runner) for other in self.against
        }
        self._play_against(self.against, _MAIN * turns, runner)
        self._extend_curve([*self.practice.snapshots, self.state], _MINOR * turns, runner)
        names = [_baseline(ruleset)] if briefly else roster(ruleset.game)
        self._play_against(load_all([name for name in names if name not in self.alone], ruleset), turns, runner)

    def make_crib_sheet(self, runner: Runner) -> None:
        """Describe the player, more briefly after brief training. One that holds has its sheet kept for reports."""
        player = self.player
        if player.holds:
            self.crib_sheet = store.made_for(self.ruleset, player.bot, runner)
            return
        games = min(max(_SHEET_GAMES_PER_ROUND * self.state.rounds, _MIN_SHEET_GAMES), GAMES)
        bot = replace(player.bot, label=store.PLAYER)
        self.crib_sheet = explain(self.ruleset, bot, self.seed, runner, Budget(games), self.against)

    def try_built_ins(self, runner: Runner) -> None:
        """Take only the measurements that the evidence needs: each built-in strategy at a table of the player."""
        runner.progress.begin("Measuring")
        others, bot = load_all(roster(self.ruleset.game), self.ruleset), self.state.player.bot
        played = play_matchups(self.ruleset, [(other, bot) for other in others], self.seed, self._turns, runner)
        self.own, self.visited = self.practice.table, {o.label: each for o, each in zip(others, played, strict=True)}

    @property
    def _turns(self) -> int:
        return min(max(_TURNS_PER_ROUND * self.state.rounds, _MIN_TURNS), _MAX_TURNS)

    def _play_against(self, others: Sequence[Bot], turns: float, runner: Runner) -> None:
        bot = self.state.player.bot
        pairs = [pair for other in others for pair in ((bot, other), (other, bot))]
        played = play_matchups(self.ruleset, pairs, self.seed, turns, runner)
        for other, alone, visited in zip(others, played[::2], played[1::2], strict=True):
            self.visited[other.label], self.alone[other.label] = visited, alone

    def _extend_curve(self, snapshots: Sequence[TrainState], turns: float, runner: Runner) -> None:
        other = self.against[0] if self.against else load_all([_baseline(self.ruleset)], self.ruleset)[0]
        known = {point.games for point in self.curve}
        new = {state.games: state.player.bot for state in snapshots if state.games not in known}
        alone = play_matchups(self.ruleset, [(bot, other) for bot in new.values()], self.seed, turns, runner)
        pairs = [] if self.against else [(other, bot) for bot in new.values()]
        visited = iter(matchup.wins for matchup in play_matchups(self.ruleset, pairs, self.seed, turns, runner))
        for games, matchup in zip(new, alone, strict=True):
            self.curve.append(CurvePoint(games, other.label, matchup.wins, next(visited, None)))

    @property
    def gains(self) -> dict[str, Estimate]:
        """The player's gain over a fair share at each table that it trained against."""
        return {name: self.alone[name].gain(table) for name, table in self.tables.items() if name in self.alone}

    def stalls_with(self, name: str) -> bool:
        """Return whether many games are unfinished in either matchup with this opponent."""
        return max(self.alone[name].unfinished.value, self.visited[name].unfinished.value) > _MANY_UNFINISHED

    @property
    def evidence(self) -> Evidence | None:
        """All that is known of whether the player holds. One that was trained against others has no such evidence.

        Where most games have no winner nobody can gain much, so a lack of gains does not vouch for a player there.
        """
        if self.against:
            return None
        evidence = self.practice.evidence
        built_ins = {name: Gain(*matchup.gain(self.own)) for name, matchup in self.visited.items() if self.own}
        challengers = evidence.challengers | built_ins
        has_met_all = {COPY, OUTSIDER, *roster(self.ruleset.game)} <= challengers.keys()
        is_thorough = has_met_all and self.practice.has_practised and not self.seldom_won
        return evidence.model_copy(update={"challengers": challengers, "is_thorough": is_thorough})

    @property
    def is_weak(self) -> bool | None:
        """True if the player is shown to be beaten, False if it holds, and None if neither is shown.

        One that was trained against others is weak unless it is shown to gain at each of their tables.
        """
        if evidence := self.evidence:
            return True if evidence.is_beaten else False if evidence.holds else None
        if any(intervals.sign(gain) <= 0 for gain in self.gains.values()):
            return True
        return False if self.gains and not self.seldom_won else None

    @property
    def player(self) -> LearnedPlayer:
        """The player, with its evidence."""
        return replace(self.state.player, evidence=self.evidence)

    @property
    def _unwon(self) -> list[tuple[Estimate, Estimate]]:
        """The unfinished and the drawn share at each table that the player trained at."""
        if self.against:
            return [(self.alone[name].unfinished, self.alone[name].drawn) for name in self.gains]
        return [(self.own.unfinished_share, self.own.drawn_share)] if self.own else []

    @property
    def seldom_won(self) -> bool:
        return any(seldom_won(*shares) for shares in self._unwon)

    @property
    def mostly_unfinished(self) -> bool:
        return any(seldom_won(unfinished) for unfinished, _ in self._unwon)


def trained_to_hold(practice: Practice, threads: int | None, runner: Runner) -> LearnedPlayer:
    """Finish some self-play, and return the player with its evidence."""
    for _ in practice.steps(threads, runner):
        pass
    practice.challenge(threads, runner, until_beaten=True)
    evaluation = Evaluation(practice)
    evaluation.try_built_ins(runner)
    return evaluation.player
