"""A strategy ready to be seated: a function for each decision, and the values of their parameters."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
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

Refit = Callable[[Ruleset], "Bot"]  # who plays these rules in a bot's place; it raises Misfit if nobody can


@dataclass(frozen=True)
class DecisionFn:
    """How a bot makes one decision, or how a rule file takes one step."""

    program: Program
    parameters: tuple[Parameter, ...]
    owner: str  # the strategy that wrote it: the bot itself, or a base
    may_compile: bool = True
    built_in: bool = False
    refit: Refit | None = field(default=None, compare=False, repr=False)  # None if it suits any rules of its game
    user: UserCode | None = field(default=None, compare=False, repr=False)  # if a user wrote it
    net: Any = field(
        default=None, compare=False, repr=False
    )  # of a learned player: see policy_net.py. It is always compiled
    role: Role = STRATEGY
    memory_size: int = MEMORY
    is_method: bool = False  # then it is never compiled, and is also given its seat's objects: see user_code/classes.py
    caveat: str = ""  # known before it plays, as the rest of a sentence about it
    external_policy: ExternalPolicy | None = None  # a policy in Python, which chooses in place of the `net`

    @property
    def compiled(self) -> bool:
        return self.may_compile and not (self.user and self.user.problems)

    @property
    def in_python(self) -> bool:
        return not self.compiled or self.external_policy is not None

    @cached_property
    def function(self) -> Callable[..., Any]:
        """The plain function, with the values of its parameters."""
        return partial(self.program.function, **{parameter.name: parameter.value for parameter in self.parameters})

    def user_code_uncompiled(self, but: UserCode | None = None) -> "DecisionFn":
        return replace(self, may_compile=False) if self.user and self.user is not but else self

    @property
    def author(self) -> str:
        """The start of a sentence."""
        return f"The {self.role.noun} {quoted(self.owner)}"

    @property
    def warnings(self) -> list[str]:
        return [f"{self.author} {self.caveat}"] if self.caveat else []


@dataclass(frozen=True)
class Bot:
    label: str  # what results call it: its player's name, or else the strategy as typed
    name: str  # without its parameters
    summary: str
    decision_fns: Mapping[str, DecisionFn]  # for every decision of its game, its own first
    barred: frozenset[str] = field(default=frozenset())  # of game.HANDICAPS
    policy: object = field(default=None, compare=False, repr=False)  # the solver's, if that is all that it plays
    person: str = ""  # the name in `Mum=expert`
    typed: str = ""  # the strategy, where the label is something else

    @property
    def spec(self) -> str:
        """The strategy as typed, without any player's name."""
        return self.typed or self.label

    @property
    def argument(self) -> str:
        """As `--strategy` takes it."""
        return f"{self.person}={self.spec}" if self.person else self.spec

    def named(self, person: str) -> "Bot":
        return replace(self, label=person, person=person, typed=self.spec) if person else self

    def numbered(self, number: int) -> "Bot":
        """One of several that would share a label."""
        return replace(self, label=f"{self.label} #{number}", typed=self.spec)

    @property
    def parameters(self) -> dict[str, Parameter]:
        """What can be set. A parameter of its own hides a base's of the same name."""
        return {name: parameter for name, (_, parameter) in self._owned().items()}

    def _owned(self) -> dict[str, tuple[str, Parameter]]:
        found: dict[str, tuple[str, Parameter]] = {}
        for fn in self.decision_fns.values():
            for parameter in fn.parameters:
                found.setdefault(parameter.name, (fn.owner, parameter))
        return found

    def values_of(self, name: str) -> list[Number]:
        """A parameter's value in each decision that has it. Their defaults may differ, but setting it sets them all."""
        owner = self._owned()[name][0]
        fns = (fn for fn in self.decision_fns.values() if fn.owner == owner)
        return [parameter.value for fn in fns for parameter in fn.parameters if parameter.name == name]

    @property
    def inherited(self) -> dict[str, str]:
        """Each decision that comes from a base strategy, and that strategy."""
        return {decision: fn.owner for decision, fn in self.decision_fns.items() if fn.owner != self.name}

    @property
    def memory_size(self) -> int:
        return max(fn.memory_size for fn in self.decision_fns.values())

    def with_memory_size(self, size: int) -> "Bot":
        """With at least so many numbers in `view.memory`. Its bases share that, but what is built in sees the usual."""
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
        """The same bot, with the same label, and some parameters changed. It needs no compiling."""
        owned, who = self._owned(), quoted(self.name)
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

    def tied_to_rules(self, refit: Refit) -> "Bot":
        """For a player that was made for one set of rules. Whoever takes it as a base is then tied too."""
        return replace(
            self, decision_fns={decision: replace(fn, refit=refit) for decision, fn in self.decision_fns.items()}
        )

    def for_ruleset(self, ruleset: Ruleset) -> "Bot":
        """The bot that loading it for these rules would give, without running a file again. It may raise Misfit."""
        others = {refit: refit(ruleset) for refit in {fn.refit for fn in self.decision_fns.values()} if refit}
        bot, fns = self, dict(self.decision_fns)
        for decision, old in self.decision_fns.items():
            if old.refit:
                other, values = others[old.refit], {each.name: each.value for each in old.parameters}
                new = other.decision_fns[decision]
                kept = tuple(replace(each, value=values.get(each.name, each.value)) for each in new.parameters)
                fns[decision] = replace(new, parameters=kept, may_compile=old.may_compile, refit=old.refit)
                if old.owner == self.name:  # it is no mere base
                    bot = replace(other, label=self.label, barred=self.barred, person=self.person, typed=self.typed)
        return replace(bot, decision_fns=fns) if others else self

    def uncompiled(self) -> "Bot":
        """The same bot, run as plain Python."""
        fns = {name: replace(fn, may_compile=fn.net is not None) for name, fn in self.decision_fns.items()}
        return replace(self, decision_fns=fns)

    def user_code_uncompiled(self, but: UserCode | None = None) -> "Bot":
        """The same bot with what its user wrote as plain Python, as under --no-compile."""
        return replace(
            self, decision_fns={name: fn.user_code_uncompiled(but) for name, fn in self.decision_fns.items()}
        )

    def barred_from(self, handicap: str) -> "Bot":
        return replace(self, label=f"{self.label} (no {handicap})", barred=self.barred | {handicap})
