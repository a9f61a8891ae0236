"""Maps each of a strategy's parameters to the unit interval and back, for the search in `cma_search.py`."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from math import ceil, floor, isfinite, log

from bluffsim.sim.core.parameter import Number, Parameter
from bluffsim.sim.core.variants import Ruleset
from bluffsim.sim.engine.bot import Bot
from bluffsim.sim.errors import InputError
from bluffsim.sim.util.parsing import normalise_keys, split_options
from bluffsim.sim.util.text import format_value, quoted, suggest

Bounds = tuple[float, float]
_RANGE_FACTOR = 4  # with no range given, a parameter is tried up to this many times its value


@dataclass(frozen=True)
class Dimension:
    """A parameter, and the range in which it is searched."""

    parameter: Parameter
    low: float
    high: float
    guessed: bool = False  # the range is ours, as the strategy gives none

    @classmethod
    def of(cls, parameter: Parameter) -> "Dimension":
        """Return a parameter's dimension, guessing any missing end. A guess keeps the sign, which may matter."""
        value, low, high = parameter.value, parameter.low, parameter.high
        if parameter.kind is bool:
            return cls(parameter, 0, 1)
        guessed = not (isfinite(low) and isfinite(high))
        far = _RANGE_FACTOR * value or (_RANGE_FACTOR if parameter.kind is int else 1)
        low = low if isfinite(low) else min(far, 0 if high > 0 else high - 1)
        high = high if isfinite(high) else max(far, 0 if low < 0 else low + 1)
        return cls(parameter, low, high, guessed)

    @property
    def name(self) -> str:
        return self.parameter.name

    @property
    def steps(self) -> int:
        """How many values it has, or 0 for a float."""
        return 0 if self.parameter.kind is float else floor(self.high) - ceil(self.low) + 1

    @property
    def _exponent(self) -> float:
        """The power that warps the interval, so that a value near the low end of a long range gets finer steps."""
        share = (self.parameter.value - self.low) / (self.high - self.low)
        return min(log(share) / log(0.5), 2.5) if 0 < share < 0.5 else 1.0

    def position(self, value: Number) -> float:
        """Return where a value lies in the unit interval."""
        value = min(max(value, self.low), self.high)
        if self.steps:
            return min(max((value - ceil(self.low) + 0.5) / self.steps, 0), 1)
        return float(((value - self.low) / (self.high - self.low)) ** (1 / self._exponent))

    def value(self, position: float) -> Number:
        """Return the value at a position.

        It is rounded as it will be printed, so that what is pasted is what was measured.
        """
        if self.steps:
            return self.parameter.kind(ceil(self.low) + min(int(position * self.steps), self.steps - 1))
        width = self.high - self.low
        places = (4 if self._exponent > 2 else 3) - ceil(log(width, 10) - 1e-9)
        value = round(self.low + width * float(position) ** self._exponent, places)
        return float(min(max(value, self.low), self.high)) + 0.0  # never -0


def dimensions_of(bot: Bot, ruleset: Ruleset, chosen: Mapping[str, Bounds | None] | None = None) -> list[Dimension]:
    """Return the dimensions of the `chosen` parameters, or else of all those whose decisions these rules ask for."""
    owners: dict[str, str] = {}
    for fn in bot.decision_fns.values():
        for parameter in fn.parameters:
            owners.setdefault(parameter.name, fn.owner)
    fns = [bot.decision_fns[decision] for decision in ruleset.rules.decisions()]
    in_use = {parameter.name for fn in fns for parameter in fn.parameters if owners[parameter.name] == fn.owner}
    dimensions = {name: Dimension.of(parameter) for name, parameter in bot.parameters.items() if name in in_use}
    chosen = normalise_keys(chosen or {}, owners)
    for name, bounds in chosen.items():
        if name not in owners:
            raise InputError(
                f"The strategy {quoted(bot.name)} has no parameter {quoted(name)}. {suggest(name, owners)}"
            )
        if name not in dimensions:
            raise InputError(f"The parameter {name} belongs to a decision that never comes up in {ruleset.name}.")
        if bounds:
            low, high = (float(bot.set_to({name: end}).parameters[name].value) for end in bounds)
            if low >= high:
                raise InputError(f"The range of {name} must go from a lower value to a higher one.")
            dimensions[name] = Dimension(dimensions[name].parameter, low, high)
    return [
        dimension
        for name, dimension in dimensions.items()
        if (not chosen or name in chosen) and dimension.low < dimension.high
    ]


def changes(bot: Bot, start: Bot) -> dict[str, Number]:
    """Return the bot's value of each parameter that differs from `start`."""
    return {name: now.value for name, now in bot.parameters.items() if bot.values_of(name) != start.values_of(name)}


def relabelled(bot: Bot, start: Bot) -> Bot:
    """Return the bot labelled as `--strategy` takes it: what was typed for `start`, less any name, with the changes."""
    typed = split_options(start.spec)[1] if start.spec.startswith(f"{start.name}:") else {}
    typed = normalise_keys(typed, start.parameters)
    values = {**typed, **{name: format_value(value).removesuffix(".0") for name, value in changes(bot, start).items()}}
    options = ",".join(f"{name}={value}" for name, value in values.items())
    return replace(bot, label=f"{start.name}:{options}" if options else start.name, person="", typed="")
