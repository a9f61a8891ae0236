"""What a result rests on: the rules, the strategies and the seed.

Every analysis records a `Setup`, and `reports/storage/` saves it. It holds no strategy's code, so it is safe to open.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from bluffsim.sim.compiler.cache import digest
from bluffsim.sim.core.parameter import Number
from bluffsim.sim.core.variants import Ruleset
from bluffsim.sim.engine.batch.block import MEMORY
from bluffsim.sim.engine.bot import EVEN_CHOICE, Bot
from bluffsim.sim.version import FORMAT, VERSION

FINGERPRINT_VERSION = 2  # version 1 also covered the source of any built-in code that a user's strategy reached


@dataclass(frozen=True)
class StrategyRecord:
    """What a result stores about a strategy: enough to describe it, and to recognise it again."""

    label: str  # its player's name, or else the strategy as typed
    name: str
    parameters: dict[str, Number]
    built_in: bool
    inherited: dict[str, str]  # for each decision in play that comes from a base strategy, that base
    fingerprint: str  # of the user's source and of all the data that it reads; what is built in counts by name
    other_values: dict[str, dict[str, Number]] = field(default_factory=dict)
    """For each decision, the parameters whose value there differs from that in `parameters`."""
    person: str = ""  # the name in `Mum=expert`
    typed: str = ""  # the strategy, where the label is something else
    fingerprint_version: int = 1

    @property
    def spec(self) -> str:
        """The strategy as it was typed, without any player's name."""
        return self.typed or self.label

    @classmethod
    def of(cls, bot: Bot, ruleset: Ruleset) -> "StrategyRecord":
        decisions = ruleset.rules.decisions()
        values = {name: parameter.value for name, parameter in bot.parameters.items()}
        other_values = {
            decision: {
                parameter.name: parameter.value
                for parameter in bot.decision_fns[decision].parameters
                if parameter.value != values[parameter.name]
            }
            for decision in decisions
        }
        return cls(
            bot.label,
            bot.name,
            values,
            bot.built_in,
            {decision: owner for decision, owner in bot.inherited.items() if decision in decisions},
            fingerprint(bot, ruleset),
            {decision: differing for decision, differing in other_values.items() if differing},
            bot.person,
            bot.typed,
            FINGERPRINT_VERSION,
        )

    def values_in(self, decision: str) -> dict[str, Number]:
        """Return the parameters' values as one decision sees them."""
        return self.parameters | self.other_values.get(decision, {})

    def may_be(self, other: "StrategyRecord") -> bool:
        """Return whether the two may have the same code. Across fingerprint versions, only their games can tell."""
        if self.fingerprint == other.fingerprint:
            return True
        return self.fingerprint_version != other.fingerprint_version and Path(self.name).name == Path(other.name).name


def fingerprint(bot: Bot, ruleset: Ruleset) -> str:
    """Return a digest of the user's code that the bot runs under these rules. Built-in code counts by name alone."""
    fns = [bot.decision_fns[decision] for decision in ruleset.rules.decisions()]
    sources = [fn.owner if fn.built_in else fn.program.fingerprint for fn in fns]
    sources += [fn.external_policy.fingerprint for fn in fns if fn.external_policy]
    custom_memory = [bot.memory_size] if bot.memory_size != MEMORY else []
    return digest(bot.name if bot.built_in else sources, *custom_memory)


@dataclass(frozen=True)
class Setup:
    ruleset: Ruleset
    strategies: tuple[StrategyRecord, ...]
    seed: int
    version: str = VERSION
    strategy_warnings: Iterable[str] = field(default=(), compare=False)

    @classmethod
    def of(cls, ruleset: Ruleset, bots: Iterable[Bot], seed: int) -> "Setup":
        bots = list(bots)
        fns = [bot.decision_fns[decision] for bot in bots for decision in ruleset.rules.decisions()]
        strategy_warnings = tuple(dict.fromkeys(warning for fn in fns for warning in fn.warnings))
        return cls(ruleset, tuple(StrategyRecord.of(bot, ruleset) for bot in bots), seed, VERSION, strategy_warnings)

    @property
    def is_current(self) -> bool:
        """Whether this release made the result, with the current kind of fingerprint."""
        return self.version == VERSION and all(s.fingerprint_version == FINGERPRINT_VERSION for s in self.strategies)

    @property
    def names(self) -> dict[str, str]:
        """Each named player's strategy, as typed."""
        return {record.person: record.spec for record in self.strategies if record.person}

    def even_choices(self, record: StrategyRecord) -> list[str]:
        """Return the choices of a game file or rule file that a strategy has no function for, and so makes evenly."""
        return [name for name in self.ruleset.rules.choices if record.inherited.get(name) == EVEN_CHOICE.owner]

    def warnings(self) -> list[str]:
        return [*self.ruleset.rules.warnings(), *self.strategy_warnings]

    def to_dict(self) -> dict[str, Any]:
        """Return the keys that every command's JSON starts with."""
        evenly = {record.label: choices for record in self.strategies if (choices := self.even_choices(record))}
        return {
            "format": FORMAT,
            "version": self.version,
            "variant": self.ruleset.name,
            "game": self.ruleset.game.name,
            "rules": self.ruleset.rules.model_dump(mode="json"),
            "assumptions": self.ruleset.rules.assumptions(),
            "seed": self.seed,
            **({"names": self.names} if self.names else {}),
            **({"chooses_evenly": evenly} if evenly else {}),
        }
