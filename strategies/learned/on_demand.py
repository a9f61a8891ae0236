"""Holds the callback that trains a player when `learned` has none for some rules.

Training lives in `analyses/`, which this package may not import, so the public functions set the callback, and
`model_store.py` calls it.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from bluffsim.sim.core.variants import Ruleset
    from bluffsim.strategies.learned.player import LearnedPlayer

TrainCallback = Callable[["Ruleset"], "LearnedPlayer"]  # it must store the player too
TRAIN_CALLBACK: ContextVar[TrainCallback | None] = ContextVar("train_callback", default=None)


@contextmanager
def training_with(callback: TrainCallback | None) -> Iterator[None]:
    """Train missing players with this callback inside the block. With None, a missing player is an error."""
    token = TRAIN_CALLBACK.set(callback)
    try:
        yield
    finally:
        TRAIN_CALLBACK.reset(token)
