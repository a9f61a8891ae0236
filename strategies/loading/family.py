"""The flexible family of strategies that `exploit` searches: each game's `_exploiter.py`."""

from dataclasses import dataclass
from importlib import import_module
from math import ceil

from bluffsim.sim.engine.bot import Bot
from bluffsim.sim.rules.parameter import Number
from bluffsim.sim.rules.variants import Ruleset
from bluffsim.strategies.loading.loader import EXPLOITER, load


@dataclass(frozen=True)
class Family:
    plain: Bot  # with none of the habits
    starts: list[Bot]
    words: dict[str, str | tuple[str, str]]

    @classmethod
    def of(cls, ruleset: Ruleset) -> "Family":
        module = import_module(f"bluffsim.strategies.{ruleset.game.name}._{EXPLOITER}")
        plain = load(EXPLOITER, ruleset)
        return cls(plain, [plain.set_to(values) for values in module.STARTS], module.WORDS)

    def habit(self, name: str, value: Number) -> str:
        """Completes "It …"."""
        words = self.words[name]
        words = words if isinstance(words, str) else words[value > self.plain.parameters[name].value]
        return words.format(whole=int(value), ceiling=ceil(value), chance=f"{value:.0%}")
