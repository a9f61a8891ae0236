"""Gets matches ready to play: compiles their code, and decides which users' code runs as plain Python.

`Runner.compile` calls it before a job's first chunk.
"""

from collections.abc import Callable, Iterable

from bluffsim.sim.engine.jobs.precompile import precompile_matches
from bluffsim.sim.engine.jobs.verification import verify
from bluffsim.sim.engine.match import Match


def prepare(
    matches: Iterable[Match],
    on_compile: Callable[[str], None] = lambda name: None,
    *,
    seed: int = 0,
    cores: int = 1,
    require_compile: bool = False,
) -> None:
    """Compile the matches, check users' code against Python on the seed's first games, and announce any fallback.

    Call this before any thread plays. `on_compile` is called with the name of whatever is not in the cache.
    """
    # Other seatings of the same bots need nothing new.
    distinct = {(id(match.ruleset), frozenset(map(id, match.bots))): match for match in matches}.values()
    precompile_matches(distinct, cores, on_compile)
    for match in distinct:
        match.compile(on_compile)
        verify(match, seed)
        # Under --no-compile, nothing has fallen back.
        for user in dict.fromkeys(
            fn.user for fn in (*match.decision_fns, *match.ruleset.decision_fns) if fn.user and fn.may_compile
        ):
            user.announce(require_compile)
