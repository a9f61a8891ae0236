"""Searches for a dominant strategy, for `report --exploit`: one that beats the default players, and has no answer."""

from dataclasses import dataclass
from typing import Literal

from bluffsim.analyses.balance.case import Case
from bluffsim.analyses.training.exploit import learned_exploit
from bluffsim.analyses.tuning.evaluator import Budget
from bluffsim.analyses.tuning.exploit import Exploit, search_exploit
from bluffsim.sim.engine.bot import Bot
from bluffsim.sim.engine.jobs.runner import Runner


@dataclass(frozen=True)
class Dominance:
    """The results of two exploit searches.

    Both gains are lower bounds, so dominance can be refuted but never proved.
    """

    best: Exploit  # against the default players
    answer: Exploit  # against a table of that best
    tolerance: float

    @classmethod
    def search(cls, case: Case, default: Bot, tolerance: float, runner: Runner, budget: Budget) -> "Dominance":
        def against(target: Bot, seed: int) -> Exploit:
            if case.ruleset.game.is_file:  # it has no family of strategies to search
                exploit = learned_exploit(case.ruleset, target, seed, runner, budget, None)
            else:
                exploit = search_exploit(case.ruleset, target, seed, runner, budget)
            if exploit.stop == "interrupted":  # half a search is no finding
                raise KeyboardInterrupt
            return exploit

        best = against(default.for_ruleset(case.ruleset), case.seed)
        return cls(best, against(best.bot, case.seed ^ 1), tolerance)  # not on the deals that it was tuned on

    @property
    def verdict(self) -> Literal["none found", "has an answer", "may dominate", "undecided"]:
        if self.best.gain.high <= self.tolerance:
            return "undecided" if self.best.seldom_won else "none found"
        if self.best.gain.low <= self.tolerance:
            return "undecided"
        if self.answer.gain.low > self.tolerance:
            return "has an answer"
        unanswered = self.answer.gain.high <= self.tolerance and not self.answer.seldom_won
        return "may dominate" if unanswered else "undecided"
