"""Declares what a game counts for each seat as it is played, and the rates that are reported from those counts.

Each game fills a `CounterRegistry`. The engine reads it to lay out its rows, and the analyses to compute rates.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Generic, Literal, TypeVar

from bluffsim.sim.core.settings import BaseRules

R = TypeVar("R", bound=BaseRules)
Topic = Literal["plays", "end", "costs", "use"]

GAMES = "games"  # in a rate's denominator, the number of games
RULE_COUNTER_PREFIX = "changed_"  # the start of the names of each rule file's two counters


@dataclass(frozen=True)
class Rate:
    """The sum of the counters in `part`, divided by the sum of those in `whole`.

    Its topic is how a strategy `plays`, how games `end`, what `costs` a player, or the `use` of the rule in `setting`.
    """

    name: str
    label: str
    topic: Topic
    part: tuple[str, ...]
    whole: tuple[str, ...]
    setting: str


class CounterRegistry(Generic[R]):
    """A game's counters and rates. The counters' names and order are those of the columns of `--rows`."""

    def __init__(self) -> None:
        self.names: list[str] = []
        self.rates: list[Rate] = []
        self.turns: Sequence[int] = ()  # the counters that add up to a game's length
        self._conditions: list[Callable[[R], object]] = []

    def add(self, name: str, only_if: Callable[[R], object] = lambda rules: True) -> int:
        """Declare a counter, and return its index in a block's `counts`. `only_if` says which rules need it."""
        self.names.append(name)
        self._conditions.append(only_if)
        return len(self.names) - 1

    def rate(
        self, topic: Topic, name: str, label: str, part: int, whole: Sequence[int] = (), setting: str = ""
    ) -> None:
        """Declare a rate. With no `whole`, its denominator is the number of games."""
        over = tuple(self.names[counter] for counter in whole) or (GAMES,)
        self.rates.append(Rate(name, label, topic, (self.names[part],), over, setting))

    def under(self, rules: R) -> tuple[str, ...]:
        """Return the names of the counters that can be nonzero under these rules, with the rule files' last."""
        own = [name for name, applies in zip(self.names, self._conditions, strict=True) if applies(rules)]
        return (*own, *(rate.name for rate in self._of_rule_files(rules)))

    def _of_rule_files(self, rules: R) -> list[Rate]:
        """Return each rule file's two rates: the shares of games and of turns in which it changed anything.

        A change is counted for the seat whose turn it was.
        """
        wholes, rates = {"games": (GAMES,), "turns": tuple(self.names[counter] for counter in self.turns)}, []
        for number, rule in enumerate(rules.house_rules, 1):
            for unit, whole in wholes.items():
                name = f"{RULE_COUNTER_PREFIX}{unit}_{number}"
                rates.append(Rate(name, f"{unit} that {rule.name} changed", "use", (name,), whole, rule.name))
        return rates

    def rates_under(self, rules: R) -> list[Rate]:
        """Return the rates that have a meaning under these rules, without the counters that stay at zero."""
        kept, rates = {*self.under(rules), GAMES}, []
        for rate in (*self.rates, *self._of_rule_files(rules)):
            part, whole = (tuple(name for name in names if name in kept) for names in (rate.part, rate.whole))
            if part and whole:
                rates.append(replace(rate, part=part, whole=whole))
        return rates
