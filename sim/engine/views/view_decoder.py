"""Views for plain Python. Each holds its own copy of the scribe's words, and makes a field when that is first read."""

from array import array
from collections.abc import Callable, Sequence
from dataclasses import FrozenInstanceError, fields
from functools import cache
from itertools import count
from typing import Any, get_type_hints

import numpy as np
from numpy.typing import NDArray

from bluffsim.sim.core.game import Game, game_named
from bluffsim.sim.engine.batch.block import Block
from bluffsim.sim.engine.batch.game_kernels import GameKernels
from bluffsim.sim.engine.batch.rng import Dice
from bluffsim.sim.engine.hooks.rule_counters import Counters
from bluffsim.sim.engine.views import view_encoder
from bluffsim.sim.engine.views.codec import Codec, item_of

# A `cached_property` would take a lock, and ask for the whole `__dict__`.
_FIELD = """
class Field:
    def __get__(self, view, owner=None):
        if view is None:
            return self
        w, fixed, memory, recall = view._given
        made = kept(view)[{name!r}] = {reading}
        return made
"""
_SPECIAL_FIELDS = {
    "luck": f"w[{view_encoder.LUCK}] / {view_encoder.LUCK_STEPS}",
    "dice": f"Dice([w[{view_encoder.POSITION}]], w[{view_encoder.KEY}])",
    "memory": "memory",
}


class ViewDecoder:
    """For the seats of one block."""

    def __init__(self, game: Game, t: Block, memories: NDArray[np.float64], sizes: Sequence[int]) -> None:
        self._class, size = _view_class(game.name, t.players, t.counters_kept)
        self._slot, self._give = t.slot, self._class._given.__set__
        slots = memories if t.keeps_memory else np.zeros((t.max_lanes, t.players, 0))
        self._memories = [[memory[:size] for memory, size in zip(slot, sizes, strict=True)] for slot in slots]
        self._fixed = {kind: read(t) for kind, read in GameKernels.of(game).constants.items()}
        self._recalls: dict[int, _Recall] = {}
        self.words, self.request, self.encoder = (
            array("q", bytes(8 * size)),
            view_encoder.EncodeRequest(),
            view_encoder.view_encoder_entry(game),
        )
        self.request.block, self.request.words = t.address, self.words.buffer_info()[0]

    def view_of(self, seat: int, lane: int, afresh: bool = False) -> Any:
        job = self.request
        job.views[seat] *= not afresh
        job.opcode, job.seat, job.lane = view_encoder.ENCODE_VIEW, seat, lane
        return self.view(self.encoder.call(job.address), seat, self._slot[lane])

    def view(self, length: int, seat: int, slot: int = 0) -> Any:
        """The one that the scribe has just written."""
        view, words = object.__new__(self._class), self.words[:length]
        if not words[view_encoder.FOLLOWS]:
            self._recalls[seat] = _Recall()
        (recall := self._recalls[seat]).views.append(words)
        self._give(view, (words, self._fixed, self._memories[slot][seat], recall))
        return view


class _Recall:
    """The words of one seat's views of one game. Each entry of a log is made once, and only if that log is read."""

    def __init__(self) -> None:
        self.views: list[array[int]] = []
        self._made: dict[int, tuple[list[Any], int]] = {}  # by log: its entries, and from how many views

    def log(self, words: "array[int]", about: int, size: int, make: Callable[[Any], Any]) -> tuple[Any, ...]:
        """As one view has it. `about` is where its words on that log start, and `size` is an entry's."""
        entries, done = self._made.get(about, ([], 0))
        for earlier in self.views[done:]:
            first, news = earlier[about + view_encoder.NEWS_AT], earlier[about + view_encoder.NEWS]
            entries += [make(earlier[at : at + size]) for at in range(first, first + news * size, size)]
        self._made[about], told = (entries, len(self.views)), words[about + view_encoder.TOLD]
        return tuple(entries[told - words[about + view_encoder.LENGTH] : told])


def _refuse(view: object, name: str, thing: object) -> None:
    raise FrozenInstanceError(f"cannot assign to field {name!r}")


@cache
def _view_class(game: str, players: int, counters: int) -> tuple[Any, int]:
    """A game's `View`, to all that looks at it, copies it or pickles it. Also gives the most words that one takes."""
    kernels, places = GameKernels.of(game_named(game)), count(view_encoder.FIRST_FIELD)
    codec, names = Codec(kernels.constants), [field.name for field in fields(kernels.view)]
    scope: dict[str, Any] = {"Dice": Dice, "kept": vars(kernels.view)["__dict__"].__get__}
    body: dict[str, Any] = {
        "__slots__": ("_given",),
        "__class__": kernels.view,
        "__dict__": property(lambda view: {name: getattr(view, name) for name in names}),
        "__reduce__": lambda view: (kernels.view, tuple(vars(view).values())),
        "__setattr__": _refuse,
    }
    hints = view_encoder.encoded_fields(kernels)
    readings = {
        name: codec.decode_source(hint, places, scope, counters if hint is Counters else players - 1)
        for name, hint in hints.items()
    }
    most_words = next(places)
    for name, log in kernels.logs.items():
        about, places = view_encoder.FIRST_LOG + log.index * view_encoder.LOG_WORDS, count()
        entry, size = codec.decode_source(item_of(get_type_hints(kernels.view)[name]), places, scope), next(places)
        readings[name] = f"recall.log(w, {about}, {size}, lambda w: {entry})"
        most_words += log.capacity * size
    for name, reading in (readings | _SPECIAL_FIELDS).items():
        exec(_FIELD.format(name=name, reading=reading), scope)
        body[name] = scope["Field"]()
    return type("View", (kernels.view,), body), most_words
