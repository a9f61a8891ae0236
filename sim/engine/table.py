"""A table: some rules, and a bot in each seat."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from bluffsim.sim.engine.agreement import examine, examine_rules
from bluffsim.sim.engine.bot import Bot, Way
from bluffsim.sim.engine.decider import decider
from bluffsim.sim.engine.follower import enforcer, follower
from bluffsim.sim.engine.scribe import view_scribe
from bluffsim.sim.engine.sitting import Column, Rows, Sitting, advancer, dealer, decisions_of, driver
from bluffsim.sim.jit.compile_errors import CompileError, WrongReturn, compile_all
from bluffsim.sim.rules.variants import Ruleset


@dataclass(frozen=True)
class Table:
    ruleset: Ruleset
    bots: Sequence[Bot | None]  # None: the caller of `steps` answers for that seat

    @property
    def ways(self) -> list[Way]:
        """Of the decisions that can come up."""
        names = self.ruleset.rules.decisions()
        return [bot.ways[name] for bot in self.bots if bot for name in names]

    @property
    def warnings(self) -> list[str]:
        """Of what the users' strategies and rules have been found to do so far."""
        return list(dict.fromkeys(line for way in (*self.ways, *self.ruleset.ways) for line in way.warnings))

    @property
    def needs_scribe(self) -> bool:
        """Whether Python will be shown views, if only to check that a user's code plays the same when compiled."""
        return not all(self.bots) or not all(way.compiled and way.built_in for way in self.ways)

    def compile(self, on_compile: Callable[[str], None] | None = None) -> None:
        """Get all machine code ready. `on_compile` hears the name of whatever is not in the cache."""
        with suppress(WrongReturn):  # the games will raise it, and can say where it happens
            self._compile(on_compile or (lambda name: None))

    def _compile(self, tell: Callable[[str], None]) -> None:
        game = self.ruleset.game
        advancer(game, lambda: tell(game.title))
        dealer(game, lambda: tell(game.title))
        driver(lambda: tell(game.title))
        if self.needs_scribe:
            view_scribe(game, lambda: tell(game.title))
        loops: dict[object, Callable[[], object]] = {}
        for rule in self.ruleset.rules.house_rules:
            enforcer(game, lambda: tell(game.title))
            for name, step in rule.ways.items():
                if step.compiled:
                    loops[name, step.program] = partial(follower, game, name, step, partial(tell, step.owner))
        for bot in self.bots:
            for index, name in decisions_of(self.ruleset):
                if bot and (way := bot.ways[name]).compiled:
                    loops[name, way.program] = partial(decider, game, index, way, partial(tell, way.owner))
        compile_all(loops.values())
        examine(self.ruleset, self.bots)
        examine_rules(self.ruleset, self.bots)

    def playable(self, on_compile: Callable[[str], None] = lambda name: None) -> "Table":
        """Compiled; or, if a strategy or a rule cannot be, as a run would have had to play it: with --no-compile."""
        try:
            self._compile(on_compile)
        except (CompileError, WrongReturn):
            plain = self.own_uncompiled()
            plain.compile(on_compile)
            return plain
        return self

    def own_uncompiled(self) -> "Table":
        return Table(self.ruleset.uncompiled(), [bot and bot.own_uncompiled() for bot in self.bots])

    @property
    def in_python(self) -> bool:
        """Whether some rule, or some decision that can come up, is not compiled."""
        return not all(self.bots) or any(way.in_python for way in (*self.ways, *self.ruleset.ways))

    def sit(self, seed: int, deals: range, *, half_times: Column | None = None, narrated: bool = False) -> Sitting:
        """Start these deals, to be played a step at a time."""
        return Sitting(self.ruleset, self.bots, seed, deals, half_times, narrated)

    def hear(self, seed: int, deal: int, *, narrated: bool = False) -> Sitting:
        """Start one deal, in which every decision is a `Question`, even for a compiled strategy."""
        return Sitting(self.ruleset, self.bots, seed, range(deal, deal + 1), narrated=narrated, heard=self.ways)

    def play(self, seed: int, deals: range, half_times: Column | None = None, *, pooled: bool = False) -> Rows:
        """Play these deals to their ends. If nobody will ask whose a count was, it is quicker to have them `pooled`."""
        return Sitting(self.ruleset, self.bots, seed, deals, half_times, pooled=pooled).finish()

    def drama(self, seed: int, deals: range) -> Rows:
        """Play them twice: the first time says when half time is, and the second follows the lead and the waits."""
        return self.play(seed, deals, half_times=self.play(seed, deals).turns // 2)
