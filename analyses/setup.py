"""What a result rests on: the rules, the strategies and the seed. It is data, so it can be saved and opened safely."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from bluffsim.sim.engine.bot import Bot, Number
from bluffsim.sim.jit.cache import digest
from bluffsim.sim.rules.variants import Ruleset
from bluffsim.sim.version import FORMAT, VERSION


@dataclass(frozen=True)
class Entrant:
    """A strategy, as a result remembers it."""

    label: str  # as typed
    name: str
    parameters: dict[str, Number]
    built_in: bool
    inherited: dict[str, str]  # the decisions that come up and are a base strategy's, and whose
    fingerprint: str  # of the user's source and of all the data that it reads; what is built in counts by name

    @classmethod
    def of(cls, bot: Bot, ruleset: Ruleset) -> "Entrant":
        decisions = ruleset.rules.decisions()
        ways = [bot.ways[decision] for decision in decisions]
        sources = [way.owner if way.built_in else way.program.fingerprint for way in ways]
        return cls(
            bot.label,
            bot.name,
            {name: parameter.value for name, parameter in bot.parameters.items()},
            bot.built_in,
            {decision: owner for decision, owner in bot.inherited.items() if decision in decisions},
            digest(bot.name if bot.built_in else sources),
        )


@dataclass(frozen=True)
class Setup:
    ruleset: Ruleset
    strategies: tuple[Entrant, ...]
    seed: int
    version: str = VERSION

    @classmethod
    def of(cls, ruleset: Ruleset, bots: Iterable[Bot], seed: int) -> "Setup":
        return cls(ruleset, tuple(Entrant.of(bot, ruleset) for bot in bots), seed)

    def to_dict(self) -> dict[str, Any]:
        """The keys that every command's JSON starts with."""
        return {
            "format": FORMAT,
            "version": self.version,
            "variant": self.ruleset.name,
            "game": self.ruleset.game.name,
            "rules": self.ruleset.rules.model_dump(mode="json"),
            "assumptions": self.ruleset.rules.assumptions(),
            "seed": self.seed,
        }
