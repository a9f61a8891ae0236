"""The resumable work of `learn`: it trains a player, then evaluates it. Wherever it stops, the player is stored."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from bluffsim.analyses.execution.differences import differences
from bluffsim.analyses.execution.resumable import Resumable
from bluffsim.analyses.setup import Setup
from bluffsim.analyses.training.evaluation import CurvePoint, Evaluation
from bluffsim.analyses.training.ppo import TrainState
from bluffsim.analyses.training.trainer import Trainer, TrainingBudget, is_fully_trained, starting_state
from bluffsim.analyses.tuning.cma_search import StopReason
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


@dataclass
class ResumableLearn(Resumable[SavedTraining, Evaluation]):
    """Trains a player, a round at each step, and then evaluates it. `notify` is called with messages for the user."""

    ruleset: Ruleset
    against: Sequence[Bot]
    seed: int
    budget: TrainingBudget
    threads: int | None
    notify: Callable[[str], None]
    stopped_by: StopReason | None = field(default=None, init=False)  # None during training
    _saved: SavedTraining | None = field(default=None, init=False)

    def restore(self, saved: SavedTraining) -> list[str]:
        self._saved = saved
        before, now = saved.setup, Setup.of(self.ruleset, self.against, self.seed)
        if len(before.strategies) != len(now.strategies):
            old, new = (", ".join(quoted(record.label) for record in s.strategies) or "itself" for s in (before, now))
            return [f"it learned against {old}, and would now against {new}"]
        same_rules = before.ruleset.rules.plays_as(now.ruleset.rules)
        return differences(replace(before, ruleset=now.ruleset) if same_rules else before, now)

    @cached_property
    def _trainer(self) -> Trainer:
        start = self._saved.state if self._saved else starting_state(self.ruleset, self.against)
        return Trainer(self.ruleset, start, self.against, self.seed, self.budget)

    @cached_property
    def evaluation(self) -> Evaluation:
        """The player and its figures so far. It starts from any restored state, so read it only after `restore`."""
        curve = self._saved.curve if self._saved else []
        return Evaluation(self.ruleset, self._trainer.state, self.against, self.seed, curve)

    def so_far(self) -> Evaluation | None:
        return self.evaluation if self._trainer.rounds else None

    def play(self, runner: Runner) -> Iterator[bool]:
        trainer, evaluation = self._trainer, self.evaluation
        try:
            yield from self._train(runner)
        except KeyboardInterrupt:
            if trainer.rounds:
                yield True
                if trainer.fraction_done < 1:
                    self.notify("Measuring the player so far. Ctrl-C again skips that.")
                evaluation.run(trainer.snapshots, runner, briefly=True)
            raise
        yield True  # the evaluation is one long step
        evaluation.run(trainer.snapshots, runner)
        evaluation.train_challenger(self.threads, runner)
        self.stopped_by = "time" if trainer.ran_out_of_time else "games"
        is_unsuitable = evaluation.against or evaluation.is_weak or evaluation.seldom_won
        model_store.store(evaluation.player, as_learned=is_fully_trained(evaluation.state) and not is_unsuitable)

    def _train(self, runner: Runner) -> Iterator[bool]:
        trainer = self._trainer
        runner.progress.begin("Training")
        try:
            for _ in trainer.steps(self.threads, runner.progress):
                self.evaluation.state = trainer.state
                yield False
        finally:
            with uninterrupted():
                self.evaluation.state, self.stopped_by = trainer.state, "interrupted"  # until it is evaluated too
                if trainer.rounds:
                    model_store.store(trainer.state.player)
