"""A `learn` from its first round to its last figure. Wherever it stops, its player is kept."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from bluffsim.analyses.learning.course import Course, has_practised_enough
from bluffsim.analyses.learning.exam import Exam
from bluffsim.analyses.search.evolution import Stop
from bluffsim.sim.engine.runner import Runner
from bluffsim.sim.interrupts import uninterrupted
from bluffsim.strategies.loading import shelf


@dataclass
class LearnUnderWay:
    course: Course
    exam: Exam
    threads: int | None
    stopped_by: Stop | None = None  # None while it learns

    def play(self, runner: Runner, before_measuring: Callable[[], None]) -> Iterator[None]:
        """It yields after each round."""
        course, exam = self.course, self.exam
        try:
            yield from self._rounds(runner)
        except KeyboardInterrupt:
            if course.rounds:
                before_measuring()
                exam.take(course.milestones, runner, briefly=True)
            raise
        before_measuring()
        exam.take(course.milestones, runner)
        exam.meet_challenger(self.threads, runner)
        self.stopped_by = "time" if course.ran_out_of_time else "games"
        will_do = has_practised_enough(exam.attained) and not (exam.against or exam.is_weak or exam.seldom_won)
        shelf.keep(exam.player, as_learned=will_do)

    def _rounds(self, runner: Runner) -> Iterator[None]:
        runner.progress.begin("Learning")
        try:
            for _ in self.course.steps(self.threads, runner.progress):
                self.exam.attained = self.course.attained
                yield
        finally:
            with uninterrupted():
                self.exam.attained, self.stopped_by = self.course.attained, "interrupted"  # until it is measured too
                if self.course.rounds:
                    shelf.keep(self.exam.attained.player)
