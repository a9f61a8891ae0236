"""`Practice`, which trains a player in stages and stops when the evidence says that more would not change it.

Each stage anneals the learning rate afresh, and doubles the practice so far. `learn`, `report --learn` and the first
use of `learned` all train through it.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from bluffsim.analyses.run import Run
from bluffsim.analyses.stats.intervals import Estimate
from bluffsim.analyses.training import trainer
from bluffsim.analyses.training.challengers import COPY, OUTSIDER, Challenger, challenge
from bluffsim.analyses.training.matchups import play_matchups, self_play_run, turns_for
from bluffsim.analyses.training.ppo import TrainState
from bluffsim.analyses.training.trainer import Trainer, TrainingBudget
from bluffsim.sim.engine.bot import Bot
from bluffsim.sim.engine.jobs.runner import Progress, Runner
from bluffsim.sim.util.text import counted
from bluffsim.strategies.learned.evidence import Evidence, Gain

StoppedBy = Literal["evidence", "cap", "time", "games", "interrupted"]

CAP = 16  # times the first stage's rounds
USUAL = 8  # about as many as it takes, with the challengers, for estimates of time
_ROUNDS_AGAINST = 4  # the same, for training against others with no limit
_FIRST_SHARE = 0.45  # of a limit on time or games
_AT_MOST_HALF = 0.6  # of the practice, with some slack, since a limit on time does not fix the rounds
_ANNEALED = 0.95  # a player that is this far along its schedule is fit to compare with


@dataclass(frozen=True)
class Stage:
    """The player at the end of a stage, and how it compares with itself after half the practice, if it was."""

    games: int
    seat_advantage: Estimate
    improvement: Estimate | None = None
    seat_shift: float | None = None


def seat_shift(first: Run, second: Run) -> float:
    """Return the largest change, from one table to the other, in the gap between two seats' win rates."""
    return float(np.ptp((first.seats["win_rate"] - second.seats["win_rate"]).to_numpy()))


def time_to_settle(start: TrainState, threads: int | None, progress: Progress) -> str:
    """Time a few rounds, and say how long self-play with no limit will take on this machine."""
    minutes = trainer.first_rounds(start.player.ruleset) * trainer.seconds_per_round(start, [], threads, progress) / 60
    usual, most = (counted(max(round(stages * minutes), 1), "minute") for stages in (USUAL, CAP + USUAL))
    return f"about {usual}, and at most {most}"


class Practice:
    """Trains from `start`, by self-play or against tables of `against`.

    With no `limit`, it goes on until the player has settled and no challenger beats it, or until `cap` times the first
    stage's rounds. With one, that is cut into two stages. Training against others takes a single stage.
    """

    def __init__(
        self,
        start: TrainState,
        seed: int,
        limit: TrainingBudget | None = None,
        against: Sequence[Bot] = (),
        cap: int | None = None,
    ) -> None:
        self._first_rounds = first = trainer.first_rounds(start.player.ruleset)
        if against and limit is None:
            limit = TrainingBudget(rounds=_ROUNDS_AGAINST * first)
        self._start, self.seed, self._limit, self.against = start, seed, limit, against
        self.state = start
        self.snapshots: list[TrainState] = []  # for a learning curve
        self.stages: list[Stage] = []
        self.table: Run | None = None  # the player in every seat, if it has not changed since
        self.challengers: dict[str, Challenger] = {}  # of the player as it is now
        self.stopped_by: StoppedBy | None = None
        self._earlier: list[TrainState] = [start] if start.rounds and start.stage >= _ANNEALED else []
        self._latest: Stage | None = None
        # The cap leaves room for one doubling. A start that is unfit to compare with needs a stage before that.
        self.max_rounds = max((cap or CAP) * first, 2 * (start.rounds + (0 if self._earlier else first)))

    @property
    def rounds(self) -> int:
        """The rounds trained since the start."""
        return self.state.rounds - self._start.rounds

    @property
    def has_practised(self) -> bool:
        """Whether the player has had two first stages' worth of rounds. Brief practice may seem to change nothing."""
        return self.state.rounds >= 2 * self._first_rounds

    @property
    def evidence(self) -> Evidence:
        """What is known of the player as it is now. An `Evaluation` adds the built-in strategies to it."""
        gains = {name: Gain(*challenger.gain) for name, challenger in self.challengers.items()}
        evidence = Evidence(rounds=self.state.rounds, challengers=gains)
        if not (self._latest and self._latest.improvement):
            return evidence
        compared = {"improvement": Gain(*self._latest.improvement), "seat_shift": self._latest.seat_shift}
        return evidence.model_copy(update=compared)

    def steps(self, threads: int | None, runner: Runner) -> Iterator[bool]:
        """Train. Yield False after each round, and True before each long step of measuring."""
        while not self.stopped_by:
            training = Trainer(self.state.player.ruleset, self.state, self.against, self.seed, self._next_budget())
            runner.progress.begin("Training")
            try:
                for _ in training.steps(threads, runner.progress):
                    self._advance_to(training.state)
                    yield False
            finally:
                self._advance_to(training.state)  # Ctrl-C may come between a round and its step
                self.snapshots += training.snapshots if not self.stages else training.snapshots[:1]
            yield True
            if not self.against:
                self._measure_stage(runner)
            self.stopped_by = self._reason_to_stop(threads, runner)

    def _advance_to(self, state: TrainState) -> None:
        """Adopt a later state, and forget what was measured of the last."""
        if state is not self.state:
            self.challengers, self.table, self._latest, self.state = {}, None, None, state

    def _next_budget(self) -> TrainingBudget:
        if (limit := self._limit) is None:
            wanted = max(self._first_rounds, self.state.rounds if self._earlier else 0)
            return TrainingBudget(rounds=min(wanted, self.max_rounds - self.state.rounds))
        if self.against:
            return limit
        if not self.stages:
            return TrainingBudget(_FIRST_SHARE * limit.seconds, _FIRST_SHARE * limit.games, _FIRST_SHARE * limit.rounds)
        games = self.state.games - self._start.games
        return TrainingBudget((1 - _FIRST_SHARE) * limit.seconds, limit.games - games, limit.rounds - self.rounds)

    def _measure_stage(self, runner: Runner) -> None:
        state, ruleset, turns = self.state, self.state.player.ruleset, turns_for(self.state.rounds)
        runner.progress.begin("Measuring")
        self.table = table = self_play_run(ruleset, state.player.bot, self.seed, turns, runner)
        stage = Stage(state.games, table.seat_gap[2])
        if halves := [each for each in self._earlier if each.rounds <= _AT_MOST_HALF * state.rounds]:
            half = halves[-1].player.bot
            before = self_play_run(ruleset, half, self.seed, turns / 2, runner)
            [matchup] = play_matchups(ruleset, [(state.player.bot, half)], self.seed, turns, runner)
            stage = replace(stage, improvement=matchup.gain(before), seat_shift=seat_shift(table, before))
        self._latest = stage
        self.stages.append(stage)
        self._earlier.append(replace(state, critic=None))

    def _reason_to_stop(self, threads: int | None, runner: Runner) -> StoppedBy | None:
        if limit := self._limit:
            if self.state.games - self._start.games >= limit.games:
                return "games"
            if self.rounds >= limit.rounds:
                return "cap"
            return "time" if self.against or len(self.stages) > 1 else None
        has_settled = self.has_practised and self.evidence.has_settled
        if has_settled and not self.challenge(threads, runner, until_beaten=True).is_beaten:
            return "evidence"
        return "cap" if self.state.rounds >= self.max_rounds else None

    def challenge(self, threads: int | None, runner: Runner, until_beaten: bool = False) -> Evidence:
        """Train the challengers that the player has not yet met, after self-play, and return the evidence."""
        for name in (COPY, OUTSIDER):
            if self.table and name not in self.challengers and not (until_beaten and self.evidence.is_beaten):
                self.challengers[name] = challenge(self.state, self.table, name, self.seed, threads, runner)
        return self.evidence
