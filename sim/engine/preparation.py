"""Gets some tables ready to play: compiles their code, and settles which users' code plays as plain Python."""

from collections.abc import Callable, Iterable

from bluffsim.sim.engine.errands import compile_ahead
from bluffsim.sim.engine.table import Table
from bluffsim.sim.engine.verification import verify


def prepare(
    tables: Iterable[Table],
    on_compile: Callable[[str], None] = lambda name: None,
    *,
    seed: int = 0,
    cores: int = 1,
    require_compile: bool = False,
) -> None:
    """Compile what is known to agree with Python, check that on the first games of the seed, and announce the rest.

    Call this before any thread plays. `on_compile` is told the name of whatever is not in the cache.
    """
    # Other seatings of the same bots need nothing new.
    distinct = {(id(table.ruleset), frozenset(map(id, table.bots))): table for table in tables}.values()
    compile_ahead(distinct, cores, on_compile)
    for table in distinct:
        table.compile(on_compile)
        verify(table, seed)
        # Under --no-compile, nothing has fallen back.
        for user in dict.fromkeys(
            way.user for way in (*table.ways, *table.ruleset.ways) if way.user and way.may_compile
        ):
            user.announce(require_compile)
