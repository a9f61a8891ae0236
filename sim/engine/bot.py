"""Defines `Bot`, a strategy that is ready to be seated: a function for each decision, with its parameters' values.

`strategies/loading/` makes bots, and a `Match` seats them.
"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cache, cached_property, partial
from typing import Any

from bluffsim.sim.compiler.program import Program
from bluffsim.sim.core.parameter import Number, Parameter
from bluffsim.sim.core.variants import Ruleset
from bluffsim.sim.engine.batch.block import MEMORY
from bluffsim.sim.engine.fallback import UserCode
from bluffsim.sim.engine.policy.external_policy import ExternalPolicy
from bluffsim.sim.errors import InputError
from bluffsim.sim.util import parsing
from bluffsim.sim.util.roles import STRATEGY, Role
from bluffsim.sim.util.text import quoted, suggest

Refit = Callable[[Ruleset], "Bot"]  # returns a bot's counterpart for other rules, or raises IncompatibleError

program_of: Callable[[Callable[..., Any]], Program] = cache(Program)  # for built-in functions, which never change


@dataclass(frozen=True)
class DecisionFn:
    """The function with which a bot makes one decision, or a rule file takes one step, and how to run it."""

    program: Program
    parameters: tuple[Parameter, ...]
    owner: str  # the name of the strategy or rule file that defines it, which may be a bot's base
    may_compile: bool = True
    built_in: bool = False
    refit: Refit | None = field(default=None, compare=False, repr=False)  # None if it suits any rules of its game
    user: UserCode | None = field(default=None, compare=False, repr=False)  # if a user wrote it
    net: Any = field(default=None, compare=False, repr=False)  # a `PolicyNet`; with one, it is always compiled
    evidence: Any = field(default=None, compare=False, repr=False)  # a learned player's `Evidence`
    unread: frozenset[str] = frozenset()  # fields of the view that only feed features which its network lacks
    role: Role = STRATEGY
    memory_size: int = MEMORY
    is_method: bool = False  # if so, it is never compiled and also takes its seat's objects: see loading/classes.py
    caveat: str = ""  # a warning that is known before it plays, worded to follow `author`
    external_policy: ExternalPolicy | None = None  # a policy in Python, which chooses in place of the `net`
    one_lane: bool = False  # whether it is only ever asked about one game at a time, and is best compiled for that

    @property
    def compiled(self) -> bool:
        return self.may_compile and not (self.user and self.user.problems)

    @property
    def in_python(self) -> bool:
        return not self.compiled or self.external_policy is not None

    @cached_property
    def function(self) -> Callable[..., Any]:
        """The uncompiled function, with its parameters bound to their values."""
        return partial(self.program.function, **{parameter.name: parameter.value for parameter in self.parameters})

    def user_code_uncompiled(self, but: UserCode | None = None) -> "DecisionFn":
        """Return a copy that runs as plain Python if a user wrote it, unless it belongs to `but`."""
        return replace(self, may_compile=False) if self.user and self.user is not but else self

    @property
    def first_option(self) -> Program | None:
        """In a learned player, the function that writes the features of the first option: see policy/actor.py."""
        describe = getattr(self.program.function, "describe_first_option", None)
        return program_of(describe) if describe else None

    @cached_property
    def names(self) -> frozenset[str]:
        """Every name that its code mentions. A field of the view that is not here is never read."""
        return (self.program.names | (self.first_option.names if self.first_option else set())) - self.unread

    @property
    def author(self) -> str:
        """Its owner as the subject of a message, such as "The strategy 'bot.py'"."""
        return f"The {self.role.noun} {quoted(self.owner)}"

    @property
    def warnings(self) -> list[str]:
        return [f"{self.author} {self.caveat}"] if self.caveat else []


def choose_evenly(view: Any) -> Any:
    """Make a choice for a strategy that has no function of its name. The engine does the same without calling this."""
    return view.options[int(view.luck * len(view.options))]


EVEN_CHOICE = DecisionFn(Program(choose_evenly), (), "random", built_in=True)


def chooses_evenly(fn: DecisionFn) -> bool:
    return fn.program.function is choose_evenly


@dataclass(frozen=True)
class Bot:
    """A loaded strategy. It is immutable, so its methods return changed copies."""

    label: str  # what results call it: its player's name, or else the strategy as typed
    name: str  # without its parameters
    summary: str
    decision_fns: Mapping[str, DecisionFn]  # for every decision of its game; inherited ones come last
    barred: frozenset[str] = field(default=frozenset())  # the HANDICAPS that it plays under
    policy: object = field(default=None, compare=False, repr=False)  # a solver's policy, if it plays nothing else
    person: str = ""  # the name in `Mum=expert`
    typed: str = ""  # the strategy as typed, if that differs from the label

    @property
    def spec(self) -> str:
        """The strategy as typed, without any player's name."""
        return self.typed or self.label

    @property
    def argument(self) -> str:
        """The text that selects this bot after `--strategy`."""
        return f"{self.person}={self.spec}" if self.person else self.spec

    def named(self, person: str) -> "Bot":
        return replace(self, label=person, person=person, typed=self.spec) if person else self

    def numbered(self, number: int) -> "Bot":
        """Return a copy with a number after its label, to tell it from others with the same label."""
        return replace(self, label=f"{self.label} #{number}", typed=self.spec)

    @property
    def parameters(self) -> dict[str, Parameter]:
        """The parameters that can be set, by name. One defined here hides a base's parameter of the same name."""
        return {name: parameter for name, (_, parameter) in self._parameter_owners().items()}

    def _parameter_owners(self) -> dict[str, tuple[str, Parameter]]:
        owners: dict[str, tuple[str, Parameter]] = {}
        for fn in self.decision_fns.values():
            for parameter in fn.parameters:
                owners.setdefault(parameter.name, (fn.owner, parameter))
        return owners

    def values_of(self, name: str) -> list[Number]:
        """Return a parameter's value in each decision that has it. The defaults may differ, but setting it sets all."""
        owner = self._parameter_owners()[name][0]
        fns = (fn for fn in self.decision_fns.values() if fn.owner == owner)
        return [parameter.value for fn in fns for parameter in fn.parameters if parameter.name == name]

    @property
    def inherited(self) -> dict[str, str]:
        """The name of the base strategy for each decision that comes from one."""
        return {decision: fn.owner for decision, fn in self.decision_fns.items() if fn.owner != self.name}

    @property
    def memory_size(self) -> int:
        return max((fn.memory_size for fn in self.decision_fns.values()), default=MEMORY)

    def with_memory_size(self, size: int) -> "Bot":
        """Return a copy with at least `size` numbers in `view.memory`.

        Its bases share that memory, but built-in functions and networks see only the default size.
        """
        size = max(size, self.memory_size)
        fns = {
            name: fn if fn.built_in or fn.net is not None else replace(fn, memory_size=size)
            for name, fn in self.decision_fns.items()
        }
        return replace(self, decision_fns=fns)

    @property
    def built_in(self) -> bool:
        return all(fn.built_in and not fn.external_policy for fn in self.decision_fns.values())

    def set_to(self, values: Mapping[str, Any]) -> "Bot":
        """Return a copy with the same label and some parameters changed. It needs no new compiling."""
        owned, who = self._parameter_owners(), quoted(self.name)
        values = parsing.normalise_keys(values, owned)
        for name in values:
            if name not in owned:
                raise InputError(f"The strategy {who} has no parameter {quoted(name)}. {suggest(name, owned)}")

        def changed(fn: DecisionFn, parameter: Parameter) -> Parameter:
            wanted = parameter.name in values and owned[parameter.name][0] == fn.owner
            return parameter.set_to(values[parameter.name], who) if wanted else parameter

        fns = {
            decision: replace(fn, parameters=tuple(changed(fn, parameter) for parameter in fn.parameters))
            for decision, fn in self.decision_fns.items()
        }
        return replace(self, decision_fns=fns)

    def choosing(self, choices: Iterable[str]) -> "Bot":
        """Return a bot that can make all these choices: evenly, where it has no function of its own."""
        missing = {name: EVEN_CHOICE for name in choices if name not in self.decision_fns}
        return replace(self, decision_fns={**self.decision_fns, **missing}) if missing else self

    def tied_to_rules(self, refit: Refit) -> "Bot":
        """Mark a bot that was made for one ruleset, so that `for_ruleset` replaces it, even where it is a base."""
        return replace(
            self, decision_fns={decision: replace(fn, refit=refit) for decision, fn in self.decision_fns.items()}
        )

    def for_ruleset(self, ruleset: Ruleset) -> "Bot":
        """Return the bot that loading this one for other rules would give, without running its file again.

        Raise `IncompatibleError` if it cannot play those rules.
        """
        others = {refit: refit(ruleset) for refit in {fn.refit for fn in self.decision_fns.values()} if refit}
        bot, fns = self, dict(self.decision_fns)
        for decision, old in self.decision_fns.items():
            if old.refit and decision not in others[old.refit].decision_fns:  # a choice that the new rules lack
                del fns[decision]
            elif old.refit:
                other, values = others[old.refit], {p.name: p.value for p in old.parameters}
                new = other.decision_fns[decision]
                kept = tuple(replace(p, value=values.get(p.name, p.value)) for p in new.parameters)
                fns[decision] = replace(new, parameters=kept, may_compile=old.may_compile, refit=old.refit)
                if old.owner == self.name:  # the bot itself is tied to the rules, and not just its base
                    bot = replace(other, label=self.label, barred=self.barred, person=self.person, typed=self.typed)
        for other in others.values():
            fns |= {name: fn for name, fn in other.decision_fns.items() if chooses_evenly(fns.get(name, EVEN_CHOICE))}
        return (replace(bot, decision_fns=fns) if others else self).choosing(ruleset.rules.choices)

    def for_one_lane(self) -> "Bot":
        """Return a bot whose networks are compiled for one game at a time, without the cost of preparing batches."""
        fns = {name: replace(fn, one_lane=True) for name, fn in self.decision_fns.items() if fn.first_option}
        return replace(self, decision_fns={**self.decision_fns, **fns}) if fns else self

    def uncompiled(self) -> "Bot":
        """Return a copy that runs as plain Python, except for any network."""
        fns = {name: replace(fn, may_compile=fn.net is not None) for name, fn in self.decision_fns.items()}
        return replace(self, decision_fns=fns)

    def user_code_uncompiled(self, but: UserCode | None = None) -> "Bot":
        """Return a copy in which a user's code runs as plain Python, as under --no-compile, except for `but`."""
        return replace(
            self, decision_fns={name: fn.user_code_uncompiled(but) for name, fn in self.decision_fns.items()}
        )

    def barred_from(self, handicap: str) -> "Bot":
        return replace(self, label=f"{self.label} (no {handicap})", barred=self.barred | {handicap})
