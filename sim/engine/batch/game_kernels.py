"""Defines `GameKernels`, which is all that the engine needs from a game: its kernels, its view and its decisions.

Each game's `binding.py` exports one as `KERNELS`, built with the helpers here.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from bluffsim.sim.compiler.jit import address_of, compiled_as, record_at, shared
from bluffsim.sim.compiler.values import private_fields, value
from bluffsim.sim.core.game import Game
from bluffsim.sim.core.settings import BaseRules
from bluffsim.sim.engine.batch.block import Block
from bluffsim.sim.engine.batch.event_log import EventLog
from bluffsim.sim.engine.batch.record import nested

Reader = Callable[[Any, int, int], Any]
"""(block, lane, seat) -> one field of that seat's view. A strategy sees the game only through readers."""


@shared
def _always_legal(t: Block, lane: int, seat: int, yes: int) -> int:
    return 0


@shared
def _one_word(answer: Any) -> tuple[int, ...]:
    return (answer,)


@dataclass(frozen=True)
class Decision:
    """A kind of choice that a player makes. The defaults describe a yes-or-no question."""

    name: str  # of the function that makes it
    prompt: str  # as put to a person
    returns: type = bool
    expected: str = "True or False"
    columns: tuple[str, ...] = ("yes",)  # where the answer goes
    encode: Callable[[Any], tuple[int, ...]] = _one_word  # the answer, as a number for each column
    decode: Callable[[Any, int], Any] = lambda t, lane: t.yes[lane] != 0  # (block, lane) -> the answer in the columns
    fault: Callable[..., int] = _always_legal  # (block, lane, seat, *words) -> 0, or 1 + a reason
    reasons: tuple[str, ...] = ()
    describe: Callable[[Any], str] = str  # an answer, in words
    is_call: Callable[[Any], bool] = lambda answer: False  # whether an answer disputes the turn's claim
    hides: tuple[str, ...] = ()  # the keys of `GameKernels.hidden_state` that apply when it is asked
    reveals: tuple[str, ...] = ()  # the keys that apply once it is answered, such as whether the play is a lie


@dataclass(frozen=True)
class GameKernels:
    """A game's compiled steps and the description of its view, which the engine drives without knowing the game."""

    block: type[Block]
    advance: Callable[[int], int]  # see lanes.py
    replace_games: Callable[[int], int]  # records finished games and deals new ones; called at `t.deal_entry`
    set_up: Callable[[Any, Any, frozenset[str]], None]  # (block, rules, the names that the strategies read)
    decisions: Sequence[Decision]
    view: type
    readers: Mapping[str, Reader]  # for each field of the view but `luck`, `dice` and `memory`
    logs: Mapping[str, EventLog]  # for each field that is a history. Only compiled code can call their readers
    constants: Mapping[type, Callable[[Any], Any]]  # block -> each part of a view that is the same in all its games
    seat_asked: Callable[[Any, int], int]  # (block, lane) -> a valid seat, even in an idle lane
    is_asked: Callable[[Any, int], bool]  # (block, who) -> whether the strategy in `t.player` answers for that seat
    hidden_state: Mapping[str, tuple[Any, Reader]]  # what a seat cannot see, and its type. A tuple is read seat by seat
    # (block, lane, row, scores) -> (first seat, words written). It describes the full state: see rollout_buffer.py.
    critic_features: Callable[[Any, int, Any, Any], tuple[int, int]]

    @staticmethod
    def of(game: Game) -> "GameKernels":
        kernels: GameKernels = game.module("binding").KERNELS
        return kernels

    def new_block(self, rules: BaseRules, names_read: frozenset[str] = frozenset()) -> Any:
        """Return a block that is set up for these rules, with no game in it yet."""
        t: Any = self.block()
        t.players = rules.players
        for name, setting in rules.numeric_settings().items():
            setattr(t.rules, name, setting.of(rules))
        self.set_up(t, rules, names_read)
        return t


def rules_layout(settings: type[BaseRules]) -> Any:
    """Return the layout of a block's `rules`. Small integers take 16 bits, so that arithmetic on them does too."""
    numeric = settings.numeric_settings().items()
    return nested(
        {name: np.int16 if setting.kind is int and not setting.is_large else setting.kind for name, setting in numeric}
    )


def view_rules_class(settings: type[BaseRules], module: str) -> Any:
    """Return the class of `view.rules`, which has the numeric settings that strategies may see."""
    fields = {name: setting.kind for name, setting in settings.numeric_settings().items() if setting.visible}
    about = "The settings, as a strategy needs them."
    return value(type("Rules", (), {"__annotations__": fields, "__module__": module, "__doc__": about}))


def opponents_reader(player: Callable[[Any, int, int, int], Any], player_class: type, block: type[Block]) -> Reader:
    """Return a reader of the other players, clockwise from the seat's left.

    Compiled, it reads a player only when the strategy looks at them, which keeps ten-player tables fast.
    """
    block_at = record_at(block.layout)

    @value
    class Opponents:
        __module__ = player_class.__module__  # numba tells types apart by name, and each game has one of these
        _address: int  # of the block: numba cannot return a record inside a tuple
        _lane: int
        _seat: int
        _players: int

        def __len__(self) -> int:
            players: int = private_fields(self)[3]
            return players - 1

        def __getitem__(self, index: int) -> Any:
            address, lane, seat, players = private_fields(self)
            if not 1 - players <= index < players - 1:
                raise IndexError("there is no such opponent")
            other = seat + index + (1 if index >= 0 else players)
            return player(block_at(address), lane, seat, other - players if other >= players else other)

        def _start(self) -> int:
            return len(self)

        def _take(self, left: int) -> tuple[player_class, int]:  # type: ignore[valid-type]
            return self[len(self) - left], left - 1

    @compiled_as(lambda t, lane, seat: Opponents(address_of(t), lane, seat, t.players))
    def opponents(t: Block, lane: int, seat: int) -> Any:
        return tuple(player(t, lane, seat, (seat + step) % t.players) for step in range(1, t.players))

    return opponents
