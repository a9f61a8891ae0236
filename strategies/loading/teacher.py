"""Who learns a player that `learned` lacks. Learning is done above this folder, so the public functions say."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from bluffsim.sim.rules.variants import Ruleset
    from bluffsim.strategies.loading.learned import Player

Teacher = Callable[["Ruleset"], "Player"]  # it puts the player on the shelf too
TEACHER: ContextVar[Teacher | None] = ContextVar("teacher", default=None)


@contextmanager
def taught_by(teacher: Teacher | None) -> Iterator[None]:
    """With None, `learned` does not fit rules that have no player yet."""
    token = TEACHER.set(teacher)
    try:
        yield
    finally:
        TEACHER.reset(token)
