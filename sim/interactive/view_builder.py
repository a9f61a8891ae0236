"""Holds the parts that each game's `make_view` shares. That builds a view from keywords, to test a strategy with."""

import re
import weakref
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import fields, replace
from typing import Any, TypeVar

import numpy as np

from bluffsim.sim.core.game import Game
from bluffsim.sim.core.house_rule import COUNTERS_PER_FILE
from bluffsim.sim.core.settings import BaseRules
from bluffsim.sim.core.variant_like import VariantLike
from bluffsim.sim.core.variants import Ruleset
from bluffsim.sim.engine.batch.block import MEMORY
from bluffsim.sim.engine.batch.game_kernels import GameKernels
from bluffsim.sim.engine.batch.record import rounded_up
from bluffsim.sim.engine.batch.rng import Dice
from bluffsim.sim.engine.batch.seats import Seats
from bluffsim.sim.engine.hooks.rule_counters import Counters
from bluffsim.sim.errors import InputError
from bluffsim.sim.util.text import quoted, suggest
from bluffsim.sim.variant_loader import ruleset

T = TypeVar("T")

# By a view's id. A view has no field for these, since a strategy must not tell a made view from a game's.
_origins: dict[int, tuple[Ruleset, str]] = {}


def empty_block(
    game: Game, decision: str, variant: VariantLike, settings: Mapping[str, object] | None, players: int | None
) -> tuple[Ruleset, Any]:
    """Return the ruleset, and a block that is set up for it but has no game in it. Nothing is compiled."""
    chosen = ruleset(variant, settings, players)
    decisions = [decision.name for decision in GameKernels.of(game).decisions]
    if chosen.game is not game:
        raise InputError(f"The variant {quoted(variant)} is {chosen.game.title}, not {game.title}.")
    if decision not in decisions:
        raise InputError(f"{quoted(decision)} is not a decision of {game.title}. {suggest(str(decision), decisions)}")
    return chosen, GameKernels.of(game).new_block(chosen.rules)


def with_origin(view: T, rules: Ruleset, decision: str) -> T:
    """Return the view, after noting for `origin_of` which rules and decision it was made for."""
    _origins[id(view)] = rules, decision
    weakref.finalize(view, _origins.pop, id(view))
    return view


def origin_of(view: object) -> tuple[Ruleset, str] | None:
    """Return the rules and the decision of a view from `make_view`, or None for anything else."""
    return _origins.get(id(view))


def words(value: object) -> list[Any]:
    """Return the items of `"2 2 K"`, of `"2, 2, K"` or of a list. Any other value is a single item."""
    if isinstance(value, str):
        return re.findall(r"[^\s,]+", value)
    return list(value) if isinstance(value, Iterable) else [value]


def check_names(kind: type, keys: Iterable[str]) -> None:
    names = [field.name for field in fields(kind)]
    for name in keys:
        if name not in names:
            raise InputError(f"A {kind.__name__} has no field {quoted(name)}. {suggest(name, names)}")


def changed(record: T, changes: Any) -> T:
    """Return a record with `changes` applied, which is a dict of some of its fields or a whole replacement."""
    if isinstance(changes, type(record)):
        return changes
    if not isinstance(changes, Mapping):
        raise InputError(f"A {type(record).__name__} is given as a dict of its fields, not as {quoted(changes)}.")
    check_names(type(record), changes)
    return replace(record, **changes)  # type: ignore[type-var]


def seat_of(changes: Any, default: int, players: int) -> int:
    """Return the seat, from 0, that a description of a player names, or else `default`."""
    seat = changes.get("seat", default + 1) if isinstance(changes, Mapping) else getattr(changes, "seat", default + 1)
    if seat not in range(1, players + 1):
        raise InputError(f"There is no seat {quoted(seat)}: they run from 1 to {players}.")
    return int(seat) - 1


def seat_or_nobody(seat: Any, players: int) -> int:
    """Return a checked seat, counted from 1, or 0 for nobody."""
    return 0 if seat == 0 else seat_of({"seat": seat}, 0, players) + 1


def seats(value: Any, players: int) -> Seats:
    """Return the seats in a value such as `[2, 3]`, `"2 3"` or `2`."""
    numbers = [int(word) if isinstance(word, str) and word.isdecimal() else word for word in words(value)]
    return Seats(sum({1 << seat_of({"seat": seat}, 0, players) for seat in numbers}))


def entries(kind: type, name: str, log: Any) -> list[dict[str, Any]]:
    """Return a dict of the fields that the user gave for each entry of a log."""
    if not isinstance(log, list | tuple) or not all(isinstance(entry, Mapping | kind) for entry in log):
        raise InputError(f"The {name} must be a list, with a dict of some fields for each {kind.__name__}.")
    dicts = [dict(entry if isinstance(entry, Mapping) else vars(entry)) for entry in log]
    check_names(kind, (name for entry in dicts for name in entry))
    return dicts


def seated(table: Sequence[T], me: int, opponents: Sequence[Any], named: Iterable[tuple[int, Any]]) -> list[T]:
    """Return the players with changes applied: first `opponents`, clockwise from my left, then the `named` seats."""
    if isinstance(opponents, Mapping) or len(opponents) >= len(table):
        raise InputError(f"The opponents are a list of up to {len(table) - 1} dicts, clockwise from my left.")
    players = list(table)
    for seat, changes in [
        *(((me + step) % len(table), opponent) for step, opponent in enumerate(opponents, 1)),
        *named,
    ]:
        players[seat] = changed(players[seat], changes)
    return players


def private_view_fields(seed: int, overrides: Mapping[str, Any], rules: BaseRules) -> dict[str, Any]:
    """Return a view's `luck`, `dice`, `memory` and `counters`.

    A list gives the first numbers of the memory or the counters. An array is used as the memory itself.
    """
    position, key = map(int, np.random.SeedSequence(seed).generate_state(2))
    dice, memory = Dice([position], key), overrides.get("memory", ())
    if not isinstance(memory, np.ndarray):
        memory = np.concatenate([np.array(memory, float), np.zeros(max(MEMORY - len(memory), 0))])
    first = [int(number) for number in overrides.get("counters", ())]
    count = max(rules.rule_counters, rounded_up(len(first), COUNTERS_PER_FILE))
    counters = Counters((*first, *[0] * (count - len(first))), count, False)
    random_fields = {"luck": overrides.get("luck", dice.random()), "dice": overrides.get("dice", dice)}
    return random_fields | {"memory": memory, "counters": counters}
