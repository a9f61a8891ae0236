"""Provides counter-based random numbers: each draw is a function of (seed, deal, turn, stream).

No state is carried from one decision to the next, so a game is the same whichever thread, chunk or machine plays it,
and whatever else was drawn in it. The games' kernels draw from it directly, and users' code through `Dice`.
"""

from typing import Annotated, Any

import numpy as np

from bluffsim.sim.compiler.bits import as_int32, as_int64, wrap32
from bluffsim.sim.compiler.jit import pointer_to, shared
from bluffsim.sim.compiler.values import value
from bluffsim.sim.engine.batch.block import Block

STREAMS = 256  # in each turn
TABLE_STREAMS = 128  # the first stream for the game's own draws; those below belong to the seats' decisions
RULE_STREAMS = 192  # the first stream for rule files, which have one for each step of each file
_GOLDEN = np.uint64(0x9E3779B97F4A7C15)


@shared
def splitmix64(state: Any) -> Any:
    """Apply SplitMix64's output function (Steele, Lea and Flood, 2014) to a uint64. Only for compiled code."""
    state = (state ^ state >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    state = (state ^ state >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return state ^ state >> np.uint64(31)


@shared
def split(key: Any, number: int) -> Any:
    """Return the 64-bit child key with this number. Only for compiled code."""
    return splitmix64(np.uint64(key) + np.uint64(number + 1) * _GOLDEN)


@shared
def mix(position: int, key: int) -> int:
    """Return 32 random bits, by Wellons's two-round hash with half of the game's key mixed in. It vectorises well."""
    bits = wrap32(position)
    bits = wrap32(wrap32(bits ^ bits >> 16) * 0x21F0AAAD)
    bits = wrap32(bits ^ wrap32(key))
    bits = wrap32(wrap32(bits ^ bits >> 15) * 0x735A2D97)
    return wrap32(bits ^ bits >> 15)


@shared
def spread(number: int) -> int:
    """Return a 32-bit multiplicative hash, which puts neighbouring numbers far apart."""
    return wrap32(wrap32(number) * 0x61C88647)


@shared
def position(t: Block, lane: int, turn: int, stream: int) -> int:
    """Return the position at which a stream starts in one turn of a lane's game."""
    return wrap32(wrap32(t.key_low[lane] + spread(turn * STREAMS)) + spread(stream))


@shared
def draw(t: Block, lane: int, turn: int, stream: int) -> int:
    """Return the first 32 bits of a stream."""
    return mix(position(t, lane, turn, stream), t.key_high[lane])


@shared
def fraction(bits: int) -> float:
    """Turn 32 random bits into a float in [0, 1). It keeps 31 of them, since a signed integer converts faster."""
    return as_int32(bits >> 1) * 2.0**-31


@shared
def happens(t: Block, lane: int, stream: int, chance: float) -> bool:
    """Return True with this probability. The result is the same throughout one turn and stream."""
    return fraction(draw(t, lane, t.turns[lane], stream)) < chance


@shared
def below(bits: int, limit: int) -> int:
    """Turn 32 random bits into an integer in [0, limit), where `limit` is below 2**31."""
    return as_int64(bits) * (limit & 0x7FFFFFFF) >> 32


@value
class Dice:
    """A source of as many random draws as a decision needs. The same seed gives the same draws."""

    position: Annotated[Any, pointer_to(np.uint32)]
    key: int

    def random(self) -> float:
        """Return a number from 0 up to, but not including, 1."""
        return fraction(_roll(self))

    def chance(self, chance: float) -> bool:
        """Return True with this probability."""
        return self.random() < chance

    def below(self, limit: int) -> int:
        """Return one of 0, 1, … `limit` − 1, each as likely as the others."""
        if limit < 1 or limit >= 2**31:
            raise ValueError("dice.below() needs a limit of at least 1, and under 2**31")
        return below(_roll(self), limit)

    def __repr__(self) -> str:
        return "Dice()"


@shared
def _roll(dice: Dice) -> int:
    dice.position[0] = wrap32(dice.position[0] + 0x2C1B3C6D)
    return mix(dice.position[0], dice.key)
