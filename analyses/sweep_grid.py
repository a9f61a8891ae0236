"""What `sweep` varies, and the rules and the players at each point of the grid that this makes."""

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
from bluffsim.strategies.loading.strategy_like import DEFAULT, StrategyLike

Point = tuple[Any, ...]  # a value for each axis


@dataclass(frozen=True)
class SweepGrid:
    variant: VariantSpec
    settings: Mapping[str, object]
    asked: Sequence["_Asked"]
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
        """The strategies are loaded for `start`, or else for the first point. No range is listed yet."""
        plain = any_ruleset(variant)
        fields = plain.rules.values()
        settings, vary = normalise_keys(settings, fields), normalise_keys(vary, fields)
        if fixed := [name for name in vary if name in fields and name in settings]:
            raise InputError(f"{fixed[0]} is both varied and given one value. Drop one of the two.")
        own = {name: _Asked.of(name, given, plain) for name, given in vary.items() if name in fields}
        with _doubting(own.values()):
            start = start or ruleset(variant, {**settings, **{key: each.first for key, each in own.items()}})
        bots = load_all(listed(strategy) or [DEFAULT], start, compile=compile)
        asked = [own.get(name) or _Asked.of(name, given, plain, bots) for name, given in vary.items()]
        targets = [(each.key, each.owner) for each in asked]
        if twice := [key for key, owner in targets if targets.count((key, owner)) > 1]:
            raise InputError(f"{twice[0]} is varied twice.")
        if len(bots) > 1 and len(set(map(id, bots))) == 1 and any(each.owner is not None for each in asked):
            bots[0] = replace(bots[0], label=f"{bots[0].label} (varied)", typed=bots[0].spec)  # against its own kind
        elif len(bots) == 1 and (lone := [each.name for each in asked if each.kind == "handicap"]):
            raise InputError(
                f"{quoted(lone[0])} is one player's handicap, but that player has every seat. Name the others too, as "
                "in --strategy Ann=casual --strategy Mum=expert."
            )
        return cls(variant, settings, asked, bots)

    @property
    def lengths(self) -> list[int]:
        """Of each axis. Check these before asking for the axes."""
        return [sweep_axes.size(each.values) for each in self.asked]

    @property
    def size(self) -> str:
        """As in `9 × 2 = 18`."""
        total = f"{prod(self.lengths):,}"
        return f"{' × '.join(f'{length:,}' for length in self.lengths)} = {total}" if len(self.asked) > 1 else total

    @cached_property
    def axes(self) -> tuple[Axis, ...]:
        return tuple(
            Axis.of(each.name, each.key, each.values, each.owner, each.kind, each.is_flag) for each in self.asked
        )

    @property
    def ambiguities(self) -> tuple[str, ...]:
        """About what was typed."""
        return tuple(each.doubt for each in self.asked if each.doubt)

    @property
    def has_handicap(self) -> bool:
        """It follows its player only if the dealer rotates."""
        return any(each.kind == "handicap" for each in self.asked)

    def noting_ambiguities(self) -> AbstractContextManager[None]:
        return _doubting(self.asked)

    def points(self) -> Iterator[Point]:
        return product(*(axis.values for axis in self.axes))

    def chosen(self, point: Point, kind: AxisKind) -> list[tuple[Axis, Any]]:
        return [(axis, axis.meant(value)) for axis, value in zip(self.axes, point, strict=True) if axis.kind == kind]

    def common_rules(self, point: Point, players: int | None = None) -> Ruleset:
        """Before anybody's handicap."""
        varied = {axis.key: value for axis, value in self.chosen(point, "setting")}
        rules = ruleset(self.variant, {**self.settings, **varied}, players)
        check_seats(len(self.bots), rules.rules.players)
        return rules

    def handicapped(self, point: Point, common: Ruleset) -> Ruleset:
        own: dict[str, dict[int, int]] = {}
        for axis, value in self.chosen(point, "handicap"):
            own.setdefault(axis.key, {}).update(dict.fromkeys(self.seats_of(axis, common), value))
        changes = {key: common.rules.with_handicaps(key, values) for key, values in own.items()}
        changes = {key: seats for key, seats in changes.items() if seats != common.rules.with_handicaps(key, {})}
        return common.changed(**changes) if changes else common

    def seats_of(self, axis: Axis, rules: Ruleset) -> list[int]:
        """Those of the player whom an axis is about."""
        line_up = seated(self.bots, rules.rules.players)
        return [seat for seat, bot in enumerate(line_up) if axis.owner is not None and bot is self.bots[axis.owner]]

    def bots_at(self, point: Point, rules: Ruleset) -> list[Bot]:
        """Seats that shared a bot still do. This may mean learning a player."""
        bots = reseated(self.bots, rules)
        for axis, value in self.chosen(point, "parameter"):
            old = bots[axis.owner or 0]
            new = old.set_to({axis.key: value})
            bots = [new if bot is old else bot for bot in bots]
        return bots


@dataclass(frozen=True)
class _Asked:
    """One thing to vary, before its values are listed."""

    name: str
    key: str
    values: StepRange | list[Any]
    owner: int | None
    kind: AxisKind
    doubt: str
    is_flag: bool

    @classmethod
    def of(cls, name: str, given: object, rules: Ruleset, bots: Sequence[Bot] = ()) -> "_Asked":
        name, (key, owner, kind) = _find(name, rules, bots)
        default = bots[owner or 0].parameters[key].value if kind == "parameter" else rules.rules.values()[key]
        fractional = isinstance(default, float)
        values = sweep_axes.read_values(name, given, fractional=fractional)
        if kind == "setting" and isinstance(values, list) and key in rules.game.rules.model_fields:
            words = rules.game.rules.words(key)
            values = [match_choice(value, words) if isinstance(value, str) else value for value in values]
        if kind == "handicap" and isinstance(values, list) and (odd := [v for v in values if not isinstance(v, int)]):
            raise InputError(f"One player's {key} cannot be {quoted(odd[0])}: give {name} whole numbers, as in 3..6.")
        doubt = sweep_axes.ambiguity_warning(name, given, fractional=fractional)
        return cls(name, key, values, owner, kind, doubt, isinstance(default, bool))

    @property
    def first(self) -> object:
        return (replace(self.values, size=1).listed() if isinstance(self.values, StepRange) else self.values)[0]


@contextmanager
def _doubting(asked: Iterable[_Asked]) -> Iterator[None]:
    """A list that was misread may be why a value is refused."""
    try:
        yield
    except InputError as error:
        raise type(error)(" ".join([str(error), *(each.doubt for each in asked if each.doubt)])) from None


class _Target(NamedTuple):
    key: str
    owner: int | None
    kind: AxisKind


def _find(name: str, rules: Ruleset, bots: Sequence[Bot]) -> tuple[str, _Target]:
    """A setting; else a parameter of the strategy named, or of the first that has it; else a player's handicap."""
    known = {key: _Target(key, None, "setting") for key in rules.rules.values()}
    for place, bot in enumerate(bots):
        for key in bot.parameters:
            for spelling in (key, *(f"{owner}.{key}" for owner in (bot.label, bot.name, Path(bot.name).stem))):
                known.setdefault(spelling, _Target(key, place, "parameter"))
        for key in rules.rules.seat_settings():
            known.setdefault(f"{bot.label}.{key}", _Target(key, place, "handicap"))
    if (name := match_choice(normalize("NFC", str(name)), known)) in known:
        return name, known[name]
    labels = ", ".join(dict.fromkeys(bot.label for bot in bots))
    choices = [spelling for spelling in known if ("." in spelling) == ("." in name)] or list(known)
    hint, key = suggest(name, choices), match_choice(name.rpartition(".")[2], rules.rules.values())
    if key in rules.rules.values() and key not in rules.rules.seat_settings():
        hint = f"{key} is the same for every player: only {join_words(rules.rules.seat_settings())} can differ."
    raise InputError(f"{quoted(name)} is neither a setting of {rules.game.title} nor a parameter of {labels}. {hint}")
