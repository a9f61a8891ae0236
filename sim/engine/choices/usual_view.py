"""Lets compiled code read a seat's usual view at a rule's choice, in which that seat and its lane are known."""

from typing import Any, get_type_hints

from bluffsim.sim.compiler import calls
from bluffsim.sim.core.variants import games
from bluffsim.sim.engine.batch.block import Block
from bluffsim.sim.engine.batch.game_kernels import GameKernels
from bluffsim.sim.engine.strategy_loop import CASTS, field_type


def package_of(block: type[Block]) -> str:
    """Return the folder of `sim/games/` that a class of block is from."""
    return block.__module__.removeprefix("bluffsim.sim.games.").partition(".")[0]


def usual_fields(block: type[Block], names: frozenset[str] | None = None) -> dict[str, tuple[str, Any]]:
    """Return the source that reads each field, or each of `names`, and its compiled type. A game file has none.

    The source needs `t`, `i` and `seat`, and the functions of `reader_scope`.
    """
    if (game := games().get(package_of(block))) is None:
        return {}
    kernels = GameKernels.of(game)
    return {
        name: (f"{CASTS.get(hint, '')}(read_{name}(t, i, seat))", field_type(kernels, name, hint))
        for name, hint in get_type_hints(kernels.view).items()
        if name in kernels.readers and (names is None or name in names)
    }


def usual_names(block: type[Block]) -> list[str]:
    game = games().get(package_of(block))
    return list(GameKernels.of(game).readers) if game else []


def reader_scope(block: type[Block]) -> dict[str, Any]:
    game = games().get(package_of(block))
    return {f"read_{name}": calls.inlined(read) for name, read in GameKernels.of(game).readers.items()} if game else {}
