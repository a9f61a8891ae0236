"""A `learn` from its first round to its last figure. Wherever it stops, its player is kept."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from bluffsim.analyses.training.evaluation import Evaluation
from bluffsim.analyses.training.trainer import Trainer, is_fully_trained
from bluffsim.analyses.tuning.cma_search import StopReason
from bluffsim.sim.engine.jobs.runner import Runner
from bluffsim.sim.util.interrupts import uninterrupted
from bluffsim.strategies.learned import model_store


@dataclass
class ResumableLearn:
    trainer: Trainer
    evaluation: Evaluation
    threads: int | None
    stopped_by: StopReason | None = None  # None while it learns

    def play(self, runner: Runner, before_measuring: Callable[[], None]) -> Iterator[None]:
        """It yields after each round."""
        trainer, evaluation = self.trainer, self.evaluation
        try:
            yield from self._rounds(runner)
        except KeyboardInterrupt:
            if trainer.rounds:
                before_measuring()
                evaluation.run(trainer.snapshots, runner, briefly=True)
            raise
        before_measuring()
        evaluation.run(trainer.snapshots, runner)
        evaluation.train_challenger(self.threads, runner)
        self.stopped_by = "time" if trainer.ran_out_of_time else "games"
        will_do = is_fully_trained(evaluation.state) and not (
            evaluation.against or evaluation.is_weak or evaluation.seldom_won
        )
        model_store.store(evaluation.player, as_learned=will_do)

    def _rounds(self, runner: Runner) -> Iterator[None]:
        runner.progress.begin("Learning")
        try:
            for _ in self.trainer.steps(self.threads, runner.progress):
                self.evaluation.state = self.trainer.state
                yield
        finally:
            with uninterrupted():
                self.evaluation.state, self.stopped_by = self.trainer.state, "interrupted"  # until it is measured too
                if self.trainer.rounds:
                    model_store.store(self.evaluation.state.player)
