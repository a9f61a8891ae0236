"""What a result rests on: the rules, the strategies and the seed. It is data, so it can be saved and opened safely."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from bluffsim.sim.compiler.cache import digest
from bluffsim.sim.core.parameter import Number
from bluffsim.sim.core.variants import Ruleset
from bluffsim.sim.engine.batch.block import MEMORY
from bluffsim.sim.engine.bot import Bot
from bluffsim.sim.version import FORMAT, VERSION

FINGERPRINT_VERSION = 2  # version 1 also covered the source of any built-in code that a user's strategy reached


@dataclass(frozen=True)
class StrategyRecord:
    """A strategy, as a result remembers it."""

    label: str  # its player's name, or else the strategy as typed
    name: str
    parameters: dict[str, Number]
    built_in: bool
    inherited: dict[str, str]  # the decisions that come up and are a base strategy's, and whose
    fingerprint: str  # of the user's source and of all the data that it reads; what is built in counts by name
    other_values: dict[str, dict[str, Number]] = field(default_factory=dict)
    """By decision, its parameters that have another value than their namesakes in `parameters`."""
    person: str = ""  # the name in `Mum=expert`
    typed: str = ""  # the strategy, where the label is something else
    fingerprint_version: int = 1

    @property
    def spec(self) -> str:
        return self.typed or self.label

    @classmethod
    def of(cls, bot: Bot, ruleset: Ruleset) -> "StrategyRecord":
        decisions = ruleset.rules.decisions()
        values = {name: parameter.value for name, parameter in bot.parameters.items()}
        others = {
            decision: {
                each.name: each.value
                for each in bot.decision_fns[decision].parameters
                if each.value != values[each.name]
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
            {decision: found for decision, found in others.items() if found},
            bot.person,
            bot.typed,
            FINGERPRINT_VERSION,
        )

    def values_in(self, decision: str) -> dict[str, Number]:
        return self.parameters | self.other_values.get(decision, {})

    def may_be(self, other: "StrategyRecord") -> bool:
        """Whether the two may have the same code. If their fingerprints cannot be compared, only games can tell."""
        if self.fingerprint == other.fingerprint:
            return True
        return self.fingerprint_version != other.fingerprint_version and Path(self.name).name == Path(other.name).name


def fingerprint(bot: Bot, ruleset: Ruleset) -> str:
    fns = [bot.decision_fns[decision] for decision in ruleset.rules.decisions()]
    sources = [fn.owner if fn.built_in else fn.program.fingerprint for fn in fns]
    sources += [fn.external_policy.fingerprint for fn in fns if fn.external_policy]
    larger = [bot.memory_size] if bot.memory_size != MEMORY else []
    return digest(bot.name if bot.built_in else sources, *larger)


@dataclass(frozen=True)
class Setup:
    ruleset: Ruleset
    strategies: tuple[StrategyRecord, ...]
    seed: int
    version: str = VERSION
    findings: Iterable[str] = field(default=(), compare=False)  # warnings about the strategies

    @classmethod
    def of(cls, ruleset: Ruleset, bots: Iterable[Bot], seed: int) -> "Setup":
        bots = list(bots)
        fns = [bot.decision_fns[decision] for bot in bots for decision in ruleset.rules.decisions()]
        findings = tuple(dict.fromkeys(warning for fn in fns for warning in fn.warnings))
        return cls(ruleset, tuple(StrategyRecord.of(bot, ruleset) for bot in bots), seed, VERSION, findings)

    @property
    def is_current(self) -> bool:
        """Whether this release made it, and its fingerprints too."""
        return self.version == VERSION and all(e.fingerprint_version == FINGERPRINT_VERSION for e in self.strategies)

    @property
    def names(self) -> dict[str, str]:
        """Each named player's strategy, as typed."""
        return {record.person: record.spec for record in self.strategies if record.person}

    def warnings(self) -> list[str]:
        return [*self.ruleset.rules.warnings(), *self.findings]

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
            **({"names": self.names} if self.names else {}),
        }
