"""Does one strategy dominate a variant? It would have to beat the usual players, and have no answer itself."""

from dataclasses import dataclass
from typing import Literal

from bluffsim.analyses.balance.case import Case
from bluffsim.analyses.tuning.evaluator import Budget
from bluffsim.analyses.tuning.exploit import Exploit, search_exploit
from bluffsim.sim.engine.bot import Bot
from bluffsim.sim.engine.jobs.runner import Runner


@dataclass(frozen=True)
class Dominance:
    """Both gains are lower bounds, so that a strategy dominates can be refuted, but never proved."""

    best: Exploit  # against the usual players
    answer: Exploit  # against a table of that best
    tolerance: float

    @classmethod
    def search(cls, case: Case, usual: Bot, tolerance: float, runner: Runner, budget: Budget) -> "Dominance":
        def against(target: Bot, seed: int) -> Exploit:
            found = search_exploit(case.ruleset, target, seed, runner, budget)
            if found.stop == "interrupted":  # half a search is no finding
                raise KeyboardInterrupt
            return found

        best = against(usual, case.seed)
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
