"""Resolves what a sweep varies, and gives the rules and the bots at each point of the resulting grid.

`sweep.py` and the rule search both build on `SweepGrid`.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product
from math import prod
from pathlib import Path
from typing import Any, NamedTuple
from unicodedata import normalize

from bluffsim.analyses import sweep_axes
from bluffsim.analyses.balance.plan import any_ruleset
from bluffsim.analyses.sweep_axes import Axis, AxisKind, StepRange
from bluffsim.sim.core.variants import Ruleset, VariantSpec
from bluffsim.sim.engine.bot import Bot
from bluffsim.sim.errors import InputError
from bluffsim.sim.util.parsing import match_choice, normalise_keys
from bluffsim.sim.util.text import join_words, quoted, suggest
from bluffsim.sim.variant_loader import ruleset
from bluffsim.strategies.loading.loader import check_seats, listed, load_all, reseated, seated
from bluffsim.strategies.loading.strategy_like import StrategyLike

Point = tuple[Any, ...]  # a value for each axis


@dataclass(frozen=True)
class SweepGrid:
    variant: VariantSpec
    settings: Mapping[str, object]
    specs: Sequence["_AxisSpec"]
    bots: Sequence[Bot]

    @classmethod
    def of(
        cls,
        variant: VariantSpec,
        vary: Mapping[str, object],
        settings: Mapping[str, object],
        strategy: StrategyLike | Sequence[StrategyLike] | None,
        *,
        compile: bool,
        start: Ruleset | None = None,
    ) -> "SweepGrid":
        """Return the grid that `vary` describes, without listing any range yet, or raise `InputError`.

        The strategies are loaded for the ruleset `start`, or else for that of the first point.
        """
        base = any_ruleset(variant)
        fields = base.rules.values()
        settings, vary = normalise_keys(settings, fields), normalise_keys(vary, fields)
        if fixed := [name for name in vary if name in fields and name in settings]:
            raise InputError(f"{fixed[0]} is both varied and given one value. Drop one of the two.")
        setting_specs = {name: _AxisSpec.of(name, typed, base) for name, typed in vary.items() if name in fields}
        with _noting_ambiguities(setting_specs.values()):
            start = start or ruleset(variant, {**settings, **{key: spec.first for key, spec in setting_specs.items()}})
        bots = load_all(listed(strategy) or [start.game.default_strategy], start, compile=compile)
        specs = [setting_specs.get(name) or _AxisSpec.of(name, typed, base, bots) for name, typed in vary.items()]
        targets = [(spec.key, spec.owner) for spec in specs]
        if repeated := [key for key, owner in targets if targets.count((key, owner)) > 1]:
            raise InputError(f"{repeated[0]} is varied twice.")
        if len(bots) > 1 and len(set(map(id, bots))) == 1 and any(spec.owner is not None for spec in specs):
            bots[0] = replace(
                bots[0], label=f"{bots[0].label} (varied)", typed=bots[0].spec
            )  # the others stay unvaried
        elif len(bots) == 1 and (lone := [spec.name for spec in specs if spec.kind == "handicap"]):
            raise InputError(
                f"{quoted(lone[0])} is one player's handicap, but that player has every seat. Name the others too, as "
                "in --strategy Ann=casual --strategy Mum=expert."
            )
        return cls(variant, settings, specs, bots)

    @property
    def lengths(self) -> list[int]:
        """The number of values on each axis. Check these before reading `axes`, which lists every value."""
        return [sweep_axes.size(spec.values) for spec in self.specs]

    @property
    def size(self) -> str:
        """The number of points as text, such as `9 × 2 = 18`."""
        total = f"{prod(self.lengths):,}"
        return f"{' × '.join(f'{length:,}' for length in self.lengths)} = {total}" if len(self.specs) > 1 else total

    @cached_property
    def axes(self) -> tuple[Axis, ...]:
        return tuple(
            Axis.of(spec.name, spec.key, spec.values, spec.owner, spec.kind, spec.is_flag) for spec in self.specs
        )

    @property
    def ambiguities(self) -> tuple[str, ...]:
        """Warnings that a list of values may have been misread."""
        return tuple(spec.ambiguity for spec in self.specs if spec.ambiguity)

    @property
    def has_handicap(self) -> bool:
        """Whether a handicap is varied. A handicap follows its player only if the dealer rotates."""
        return any(spec.kind == "handicap" for spec in self.specs)

    def noting_ambiguities(self) -> AbstractContextManager[None]:
        return _noting_ambiguities(self.specs)

    def points(self) -> Iterator[Point]:
        return product(*(axis.values for axis in self.axes))

    def chosen(self, point: Point, kind: AxisKind) -> list[tuple[Axis, Any]]:
        """Return each axis of this kind, with its value at the point."""
        return [(axis, axis.meant(value)) for axis, value in zip(self.axes, point, strict=True) if axis.kind == kind]

    def common_rules(self, point: Point, players: int | None = None) -> Ruleset:
        """Return the rules at a point, before anybody's handicap."""
        varied = {axis.key: value for axis, value in self.chosen(point, "setting")}
        rules = ruleset(self.variant, {**self.settings, **varied}, players)
        check_seats(len(self.bots), rules.rules.players)
        return rules

    def handicapped(self, point: Point, common: Ruleset) -> Ruleset:
        """Return the `common` rules with the point's handicaps applied to their players' seats."""
        by_setting: dict[str, dict[int, int]] = {}
        for axis, value in self.chosen(point, "handicap"):
            by_setting.setdefault(axis.key, {}).update(dict.fromkeys(self.seats_of(axis, common), value))
        changes = {key: common.rules.with_handicaps(key, values) for key, values in by_setting.items()}
        changes = {key: seats for key, seats in changes.items() if seats != common.rules.with_handicaps(key, {})}
        return common.changed(**changes) if changes else common

    def seats_of(self, axis: Axis, rules: Ruleset) -> list[int]:
        """Return the seats of the player whose parameter or handicap the axis varies."""
        line_up = seated(self.bots, rules.rules.players)
        return [seat for seat, bot in enumerate(line_up) if axis.owner is not None and bot is self.bots[axis.owner]]

    def bots_at(self, point: Point, rules: Ruleset) -> list[Bot]:
        """Return the bots with the point's parameters. Seats that shared a bot still do. It may train `learned`."""
        bots = reseated(self.bots, rules)
        for axis, value in self.chosen(point, "parameter"):
            old = bots[axis.owner or 0]
            new = old.set_to({axis.key: value})
            bots = [new if bot is old else bot for bot in bots]
        return bots


@dataclass(frozen=True)
class _AxisSpec:
    """An axis as it was asked for, before its values are listed."""

    name: str
    key: str
    values: StepRange | list[Any]
    owner: int | None
    kind: AxisKind
    ambiguity: str
    is_flag: bool

    @classmethod
    def of(cls, name: str, typed: object, rules: Ruleset, bots: Sequence[Bot] = ()) -> "_AxisSpec":
        name, (key, owner, kind) = _find(name, rules, bots)
        default = bots[owner or 0].parameters[key].value if kind == "parameter" else rules.rules.values()[key]
        fractional = isinstance(default, float)
        values = sweep_axes.read_values(name, typed, fractional=fractional)
        if kind == "setting" and isinstance(values, list) and key in rules.game.rules.model_fields:
            words = rules.game.rules.words(key)
            values = [match_choice(value, words) if isinstance(value, str) else value for value in values]
        if kind == "handicap" and isinstance(values, list) and (wrong := [v for v in values if not isinstance(v, int)]):
            raise InputError(f"One player's {key} cannot be {quoted(wrong[0])}: give {name} whole numbers, as in 3..6.")
        ambiguity = sweep_axes.ambiguity_warning(name, typed, fractional=fractional)
        return cls(name, key, values, owner, kind, ambiguity, isinstance(default, bool))

    @property
    def first(self) -> object:
        return (replace(self.values, size=1).listed() if isinstance(self.values, StepRange) else self.values)[0]


@contextmanager
def _noting_ambiguities(specs: Iterable[_AxisSpec]) -> Iterator[None]:
    """Add the ambiguity warnings to any `InputError`, since a misread list may be why a value is rejected."""
    try:
        yield
    except InputError as error:
        raise type(error)(" ".join([str(error), *(spec.ambiguity for spec in specs if spec.ambiguity)])) from None


class _Target(NamedTuple):
    key: str
    owner: int | None
    kind: AxisKind


def _find(name: str, rules: Ruleset, bots: Sequence[Bot]) -> tuple[str, _Target]:
    """Return the proper spelling of `name` and what it refers to, or raise `InputError`.

    It is a setting; or else a parameter of the strategy named, or of the first that has it; or else a handicap.
    """
    known = {key: _Target(key, None, "setting") for key in rules.rules.values()}
    for place, bot in enumerate(bots):
        for key in bot.parameters:
            for alias in (key, *(f"{owner}.{key}" for owner in (bot.label, bot.name, Path(bot.name).stem))):
                known.setdefault(alias, _Target(key, place, "parameter"))
        for key in rules.rules.seat_settings():
            known.setdefault(f"{bot.label}.{key}", _Target(key, place, "handicap"))
    if (name := match_choice(normalize("NFC", str(name)), known)) in known:
        return name, known[name]
    labels = ", ".join(dict.fromkeys(bot.label for bot in bots))
    choices = [alias for alias in known if ("." in alias) == ("." in name)] or list(known)
    hint, key = suggest(name, choices), match_choice(name.rpartition(".")[2], rules.rules.values())
    if key in rules.rules.values() and key not in rules.rules.seat_settings():
        hint = f"{key} is the same for every player: only {join_words(rules.rules.seat_settings())} can differ."
    raise InputError(f"{quoted(name)} is neither a setting of {rules.game.title} nor a parameter of {labels}. {hint}")
