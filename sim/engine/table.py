"""A table: some rules, and a bot in each seat."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from bluffsim.sim.engine.bot import Bot, Way
from bluffsim.sim.engine.decider import decider
from bluffsim.sim.engine.follower import enforcer, follower
from bluffsim.sim.engine.isolation import SharedDataChanged
from bluffsim.sim.engine.modes import BatchMode, Mode
from bluffsim.sim.engine.rows import Column, Rows
from bluffsim.sim.engine.scribe import view_scribe
from bluffsim.sim.engine.sitting import CompiledCodeFailed, Sitting, advancer, dealer, decisions_of, driver
from bluffsim.sim.engine.user_code import UserCode
from bluffsim.sim.jit.compile_errors import CompileError
from bluffsim.sim.rules.variants import Ruleset


@dataclass(frozen=True)
class Table:
    """Analyses need only `play`. Whatever follows a game decision by decision uses `start`."""

    ruleset: Ruleset
    bots: Sequence[Bot | None]  # None: the caller of `Sitting.steps` answers for that seat

    def play(self, seed: int, deals: range, half_times: Column | None = None, *, pooled: bool = False) -> Rows:
        """Play these deals to their ends, and return a row for each. `BatchMode` explains the options.

        A game in which a user's compiled code fails is played as plain Python, which either can go on or says why not.
        """
        played: list[Rows] = []
        waiting = [(self, range(len(deals)))]
        while waiting:
            table, places = waiting.pop()
            part = slice(places.start, places.stop)
            mode = BatchMode(half_times=None if half_times is None else half_times[part], pooled=pooled)
            try:
                played.append(table.start(seed, deals[part], mode).finish())
            except SharedDataChanged:
                waiting.append((table, places))
            except CompiledCodeFailed as failure:
                at = deals[part].index(failure.deal)
                pieces = (table, places[at + 1 :]), (table.own_uncompiled(), places[at : at + 1]), (table, places[:at])
                waiting += [piece for piece in pieces if piece[1]]
        return Rows.joined(played)

    def drama(self, seed: int, deals: range) -> Rows:
        """Play them twice: the first time says when half time is, and the second follows the lead and the waits."""
        return self.play(seed, deals, half_times=self.play(seed, deals).turns // 2)

    def start(self, seed: int, deals: range, mode: Mode = BatchMode()) -> Sitting:  # noqa: B008  (it is frozen)
        """Deal these games, for the caller to play on."""
        self._compile_loops(lambda name: None, [way for way in (*self.ways, *self.ruleset.ways) if way.user])
        return Sitting(self.ruleset, self.bots, seed, deals, mode)

    @property
    def ways(self) -> list[Way]:
        """Of the decisions that can come up."""
        names = self.ruleset.rules.decisions()
        return [bot.ways[name] for bot in self.bots if bot for name in names]

    @property
    def users(self) -> list[UserCode]:
        """The strategies and rules here that users wrote."""
        return list(dict.fromkeys(way.user for way in (*self.ways, *self.ruleset.ways) if way.user))

    @property
    def warnings(self) -> list[str]:
        return list(dict.fromkeys(line for way in self.ways for line in way.warnings))

    @property
    def in_python(self) -> bool:
        """Whether some rule, or some decision that can come up, is not compiled."""
        return not all(self.bots) or any(way.in_python for way in (*self.ways, *self.ruleset.ways))

    def own_uncompiled(self, but: UserCode | None = None) -> "Table":
        """The same table with what users wrote as plain Python, except for one strategy or rule if it is given."""
        bots = {id(bot): bot and bot.own_uncompiled(but) for bot in self.bots}
        return Table(self.ruleset.uncompiled(but), [bots[id(bot)] for bot in self.bots])

    @property
    def needs_scribe(self) -> bool:
        """Whether Python will be shown views, if only to check that a user's code plays the same when compiled."""
        return not all(self.bots) or not all(way.compiled and way.built_in for way in self.ways)

    def compile(self, on_compile: Callable[[str], None] = lambda name: None) -> None:
        """Get all machine code ready. A user's code that cannot be compiled falls back to plain Python."""
        game, tell = self.ruleset.game, partial(on_compile, self.ruleset.game.title)
        advancer(game, tell)
        dealer(game, tell)
        driver(tell)
        if self.needs_scribe:
            view_scribe(game, tell)
        if self.ruleset.rules.house_rules:
            enforcer(game, tell)
        self._compile_loops(on_compile, [*self.ways, *self.ruleset.ways])

    def _compile_loops(self, on_compile: Callable[[str], None], ways: Sequence[Way]) -> None:
        """Every function of a strategy is tried before it falls back, so that all its problems can be listed."""
        if not (wanted := {id(way) for way in ways if way.compiled}):
            return
        game, house_rules = self.ruleset.game, self.ruleset.rules.house_rules
        loops = [(partial(follower, game, name), way) for rule in house_rules for name, way in rule.ways.items()]
        for index, name in decisions_of(self.ruleset):
            loops += [(partial(decider, game, index), bot.ways[name]) for bot in self.bots if bot]
        for compile_loop, way in {id(way): (loop, way) for loop, way in loops if id(way) in wanted}.values():
            try:
                compile_loop(way, partial(on_compile, way.owner))
            except CompileError as error:
                if not way.user:
                    raise
                way.user.fall_back(error.problems)
            if way.user:
                way.user.has_compiled = not way.user.problems
