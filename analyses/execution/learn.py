"""The resumable work of `learn`: it trains a player, then evaluates it. Wherever it stops, the player is stored."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from bluffsim.analyses.execution.differences import differences
from bluffsim.analyses.execution.resumable import Resumable
from bluffsim.analyses.setup import Setup
from bluffsim.analyses.training.evaluation import CurvePoint, Evaluation
from bluffsim.analyses.training.ppo import TrainState, initial_state
from bluffsim.analyses.training.practice import Practice, Stage, StoppedBy, time_to_settle
from bluffsim.analyses.training.trainer import TrainingBudget, starting_state
from bluffsim.sim.core.variants import Ruleset
from bluffsim.sim.engine.bot import Bot
from bluffsim.sim.engine.jobs.runner import Runner
from bluffsim.sim.util.interrupts import uninterrupted
from bluffsim.sim.util.text import quoted
from bluffsim.strategies.learned import model_store


@dataclass(frozen=True)
class SavedTraining:
    """The checkpoint of a `learn`, which `reports/storage/training.py` reads from its result file."""

    setup: Setup  # its strategies are the opponents that the player trained against
    state: TrainState
    curve: list[CurvePoint]
    stages: list[Stage]


@dataclass
class ResumableLearn(Resumable[SavedTraining, Evaluation]):
    """Trains a player, a round at each step, and then evaluates it. `notify` is called with messages for the user."""

    ruleset: Ruleset
    against: Sequence[Bot]
    seed: int
    limit: TrainingBudget | None
    from_scratch: bool
    threads: int | None
    notify: Callable[[str], None]
    tells_time: bool = False  # whether to time a few rounds first, and say how long training will take
    stopped_by: StoppedBy | None = field(default=None, init=False)  # None during training
    _saved: SavedTraining | None = field(default=None, init=False)

    def restore(self, saved: SavedTraining) -> list[str]:
        self._saved = saved
        before, now = saved.setup, Setup.of(self.ruleset, self.against, self.seed)
        if len(before.strategies) != len(now.strategies):
            old, new = (", ".join(quoted(record.label) for record in s.strategies) or "itself" for s in (before, now))
            return [f"it learned against {old}, and would now against {new}"]
        if self.from_scratch and saved.state.origin:
            return [f"it started from the player {saved.state.origin}, and not from scratch"]
        same_rules = before.ruleset.rules.plays_as(now.ruleset.rules)
        return differences(replace(before, ruleset=now.ruleset) if same_rules else before, now)

    @cached_property
    def evaluation(self) -> Evaluation:
        """The player and its figures so far. It starts from any restored state, so read it only after `restore`."""
        if saved := self._saved:
            start = replace(saved.state, player=replace(saved.state.player, ruleset=self.ruleset))
            return Evaluation(Practice(start, self.seed, self.limit, self.against), saved.curve, saved.stages)
        start = initial_state(self.ruleset) if self.from_scratch else starting_state(self.ruleset, self.against)
        return Evaluation(Practice(start, self.seed, self.limit, self.against))

    def so_far(self) -> Evaluation | None:
        return self.evaluation if self.evaluation.practice.rounds else None

    def play(self, runner: Runner) -> Iterator[bool]:
        evaluation, practice = self.evaluation, self.evaluation.practice
        try:
            yield from self._train(runner)
        except KeyboardInterrupt:
            if practice.rounds:
                yield True
                self.notify("Measuring the player so far. Ctrl-C again skips that.")
                evaluation.run(runner, briefly=True)
            raise
        yield True  # the evaluation is one long step
        evaluation.run(runner)
        practice.challenge(self.threads, runner)
        self.stopped_by = practice.stopped_by
        is_final = not self.against and (evaluation.player.holds or self.stopped_by == "cap")
        model_store.store(evaluation.player, as_learned=is_final)
        yield True  # so that the finished player is saved first
        evaluation.make_crib_sheet(runner)

    def _train(self, runner: Runner) -> Iterator[bool]:
        practice = self.evaluation.practice
        if self.tells_time and not (self.limit or self.against or self._saved):
            needed = time_to_settle(practice.state, self.threads, runner.progress)
            self.notify(f"Training takes {needed}. Ctrl-C stops it, and keeps the player so far.")
        try:
            yield from practice.steps(self.threads, runner)
        finally:
            with uninterrupted():
                self.stopped_by = "interrupted"  # until it is evaluated too
                if practice.rounds:
                    model_store.store(practice.state.player)
