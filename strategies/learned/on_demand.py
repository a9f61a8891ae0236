"""Who learns a player that `learned` lacks. Learning is done above this folder, so the public functions say."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from bluffsim.sim.core.variants import Ruleset
    from bluffsim.strategies.learned.player import LearnedPlayer

TrainCallback = Callable[["Ruleset"], "LearnedPlayer"]  # it puts the player on the shelf too
TRAIN_CALLBACK: ContextVar[TrainCallback | None] = ContextVar("teacher", default=None)


@contextmanager
def training_with(teacher: TrainCallback | None) -> Iterator[None]:
    """With None, `learned` does not fit rules that have no player yet."""
    token = TRAIN_CALLBACK.set(teacher)
    try:
        yield
    finally:
        TRAIN_CALLBACK.reset(token)
