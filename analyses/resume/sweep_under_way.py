"""A sweep under way. Its points are played in order, so its result so far is that of its first points."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import islice

from bluffsim.analyses.balance.jobs import DramaJob
from bluffsim.analyses.resume.checkpoint import Played, check_same_play, play_on
from bluffsim.analyses.setup import Setup
from bluffsim.analyses.sweep import Sweep
from bluffsim.sim.engine.runner import Runner
from bluffsim.sim.engine.tally import Tally
from bluffsim.sim.interrupts import uninterrupted
from bluffsim.sim.jit.cache import digest


class SweepUnderWay:
    def __init__(self, sweep: Sweep) -> None:
        self.sweep, self.parts = sweep, sweep.parts()
        self.played: Sequence[Played] = [Played() for _ in self.parts]
        self._parts_each = len(self.parts) // len(sweep.cases)

    @cached_property
    def setups(self) -> list[Setup]:
        return [Setup.of(case.ruleset, case.schedule.bots, case.seed) for case in self.sweep.cases.values()]

    @cached_property
    def fingerprints(self) -> list[str]:
        """Of each point. A later one may read another deck than the first, or ask a strategy other questions."""
        return [
            digest(
                sorted(case.ruleset.rules.model_dump(mode="json", exclude_defaults=True).items()),
                [setup.strategies[index].fingerprint for index in case.schedule.seatings[0]],
            )
            for setup, case in zip(self.setups, self.sweep.cases.values(), strict=True)
        ]

    def take_up(self, played: Sequence[Played]) -> None:
        """Games that were followed before waits were measured are played again, for their tally has none."""
        outdated = [
            isinstance(part.job, DramaJob) and "left out" not in done.tally.sums
            for part, done in zip(self.parts, played, strict=True)
        ]
        self.played = [Played() if old else done for old, done in zip(outdated, played, strict=True)]

    def play(self, runner: Runner) -> Iterator[None]:
        check_same_play(runner, [part.job for part in self.parts], self.played)
        yield from play_on(runner, [(part.job, len(part.deals)) for part in self.parts], self.played)

    def finished(self) -> Sweep:
        """The points that have all their games, judged."""
        pairs = list(zip(self.parts, self.played, strict=True))
        unplayed = next((at for at, (part, done) in enumerate(pairs) if done.units < len(part.deals)), len(pairs))
        points = unplayed // self._parts_each
        for first in range(0, points * self._parts_each, self._parts_each):
            if pairs[first][0].tally == Tally():
                with uninterrupted():
                    for (_, _, total), done in pairs[first : first + self._parts_each]:
                        total += done.tally
        sweep = replace(self.sweep, cases=dict(islice(self.sweep.cases.items(), points)))
        if points:
            sweep.judge()
        return sweep
