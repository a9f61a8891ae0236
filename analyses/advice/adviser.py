"""Defines `Adviser`, the player whose choices are given as advice, and finds the best one for some rules."""

import json
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from importlib import import_module
from typing import Any

import numpy as np

from bluffsim.analyses.solve import solver_for
from bluffsim.sim.core.variants import Ruleset
from bluffsim.sim.engine.bot import Bot
from bluffsim.sim.engine.solver_protocol import NotSolvableError
from bluffsim.sim.errors import InputError
from bluffsim.sim.interactive.chances import Chances, chances_at
from bluffsim.sim.util.files import write_atomically
from bluffsim.sim.util.output_guard import untracked_reads
from bluffsim.strategies.learned import model_store
from bluffsim.strategies.learned.player import LEARNED
from bluffsim.strategies.loading.loader import load

_BEST_BUILT_IN, _SOLVED = "champion", "solved"
_SOLVING_SECONDS = 120  # a limit that rules which are quick to solve do not come near


@dataclass(frozen=True)
class Adviser:
    ruleset: Ruleset
    bot: Bot
    reason: str = ""  # why it was picked, unless the user named it

    def chances(self, decision: str, view: Any, tries: int, rng: np.random.Generator) -> Chances:
        """Return the chance of each answer at a view. It is asked `tries` times if they cannot be found exactly."""
        return chances_at(self.bot, self.ruleset, decision, self._with_memory(view), tries, rng)

    @cached_property
    def _with_memory(self) -> Callable[[Any], Any]:
        if self.bot.policy is None:
            return lambda view: view
        solved = import_module(f"bluffsim.strategies.{self.ruleset.game.package}.trainable.solved")
        follow: Callable[[Any], Any] = solved.follower(self.bot.policy)
        return follow

    def keeps_notes(self, decision: str) -> bool:
        """Return whether it may rely on what it noted earlier in a game, which advice cannot give it."""
        fn = self.bot.decision_fns[decision]
        has_state = fn.is_method or bool(fn.user and fn.user.initial_state.variables(False))
        return self.bot.policy is None and not fn.external_policy and (has_state or "memory" in fn.names)


def best_adviser(ruleset: Ruleset, on_solving: Callable[[], None]) -> Adviser:
    """Return the best player of a built-in game's own decisions. Nothing is trained, and only seconds go on solving."""
    is_solvable = False
    with suppress(NotSolvableError):
        solver, is_solvable = solver_for(ruleset), True
        if solver.is_quick(ruleset.rules) and (bot := _solved_bot(ruleset, on_solving)):
            return Adviser(
                ruleset, bot, "It is the policy that `bluffsim solve` finds, which is close to perfect play."
            )
    better = " `bluffsim solve --out FILE` makes a better one, for --strategy FILE." if is_solvable else ""
    if (player := model_store.found_for(ruleset)) and player.holds:
        reason = "It learned these rules by self-play, and no challenger gains much against it."
        return Adviser(ruleset, load(LEARNED, ruleset), reason + better)
    lack = "the learned player for these rules has not been shown to hold" if player else "none has learned these rules"
    reason = f"It is the strongest built-in player, and {lack}.{better or ' `bluffsim learn` trains one.'}"
    return Adviser(ruleset, load(_BEST_BUILT_IN, ruleset), reason)


def choice_adviser(ruleset: Ruleset) -> Adviser | None:
    """Return the player to ask about a game file's or a rule file's choices. Built-in ones make those at random."""
    return Adviser(ruleset, load(LEARNED, ruleset)) if model_store.found_for(ruleset) else None


@untracked_reads()
def _solved_bot(ruleset: Ruleset, on_solving: Callable[[], None]) -> Bot | None:
    """Return the policy that is kept for these rules, solving them if need be, or None if it could not be kept."""
    if not model_store.can_keep():
        return None
    path = model_store.policy_path(ruleset)
    with suppress(InputError):  # it is missing or damaged
        return _renamed(load(path, ruleset))
    on_solving()
    solved = solver_for(ruleset).solve(ruleset.rules, None, _SOLVING_SECONDS, 2, lambda exploitability: None)
    try:
        path.parent.mkdir(exist_ok=True, mode=0o700)
        write_atomically(path, json.dumps({"policy": solved.policy()}).encode())
    except OSError:
        return None
    return _renamed(load(path, ruleset))


def _renamed(bot: Bot) -> Bot:
    """Return a kept policy's bot under a plain name, in place of its file's."""
    fns = {name: replace(fn, owner=_SOLVED) if fn.owner == bot.name else fn for name, fn in bot.decision_fns.items()}
    return replace(bot, label=_SOLVED, name=_SOLVED, decision_fns=fns)
