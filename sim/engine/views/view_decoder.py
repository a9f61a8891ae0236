"""Builds the views that plain Python gets, from the words that `view_encoder.py` writes.

Each view keeps its own copy of the words, and decodes a field when it is first read. `Question` and `python_driver.py`
get their views here.
"""

from array import array
from collections.abc import Callable, Sequence
from dataclasses import FrozenInstanceError, fields
from functools import cache, partial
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
        w, constants, memory, log_cache = view._source
        decoded = instance_dict(view)[{name!r}] = {expression}
        return decoded
"""
_SPECIAL_FIELDS = {
    "luck": f"w[{view_encoder.LUCK}] / {view_encoder.LUCK_STEPS}",
    "dice": f"Dice([w[{view_encoder.POSITION}]], w[{view_encoder.KEY}])",
    "memory": "memory",
}


class ViewDecoder:
    """Makes views for the seats of one block."""

    def __init__(self, game: Game, t: Block, memories: NDArray[np.float64], sizes: Sequence[int]) -> None:
        self._class, size = _view_class(game.name, t.players, t.counters_kept)
        self._slot, self._set_source = t.slot, self._class._source.__set__
        slots = memories if t.keeps_memory else np.zeros((t.max_lanes, t.players, 0))
        self._memories = [[memory[:size] for memory, size in zip(slot, sizes, strict=True)] for slot in slots]
        self._constants = {kind: read(t) for kind, read in GameKernels.of(game).constants.items()}
        self._log_caches: dict[int, _LogCache] = {}
        self.words, self.request = array("q", bytes(8 * size)), view_encoder.EncodeRequest()
        self.encoder = view_encoder.view_encoder_entry(game)
        self.request.block, self.request.words = t.address, self.words.buffer_info()[0]

    def view_of(self, seat: int, lane: int, afresh: bool = False) -> Any:
        """Encode and return a seat's view. With `afresh`, its logs are sent whole, and not just their new entries."""
        request = self.request
        request.views[seat] *= not afresh
        request.opcode, request.seat, request.lane = view_encoder.ENCODE_VIEW, seat, lane
        return self.view(self.encoder.call(request.address), seat, self._slot[lane])

    def view(self, length: int, seat: int, slot: int = 0) -> Any:
        """Return the view whose `length` words the encoder has just written."""
        view, words = object.__new__(self._class), self.words[:length]
        if not words[view_encoder.FOLLOWS]:
            self._log_caches[seat] = _LogCache()
        (log_cache := self._log_caches[seat]).views.append(words)
        self._set_source(view, (words, self._constants, self._memories[slot][seat], log_cache))
        return view


class _LogCache:
    """The words of one seat's views of one game. Each log entry is decoded once, and only if that log is read."""

    def __init__(self) -> None:
        self.views: list[array[int]] = []
        self._decoded: dict[int, tuple[list[Any], int]] = {}  # by log: its entries, and from how many views

    def log(self, words: "array[int]", header: int, size: int, make: Callable[[Any], Any]) -> tuple[Any, ...]:
        """Return a log as one view has it. `header` is the index of the log's header words, and `size` an entry's."""
        entries, done = self._decoded.get(header, ([], 0))
        for earlier in self.views[done:]:
            first, new_entries = earlier[header + view_encoder.NEW_AT], earlier[header + view_encoder.NEW_COUNT]
            entries += [make(earlier[at : at + size]) for at in range(first, first + new_entries * size, size)]
        self._decoded[header], sent = (entries, len(self.views)), words[header + view_encoder.SENT]
        return tuple(entries[sent - words[header + view_encoder.LENGTH] : sent])


def _reject_assignment(view: object, name: str, value: object) -> None:
    raise FrozenInstanceError(f"cannot assign to field {name!r}")


@cache
def _view_class(game: str, players: int, counters: int) -> tuple[Any, int]:
    """Return a lazy subclass of a game's `View`, and the maximum number of words that a view takes.

    To code that inspects, copies or pickles it, an instance looks like a plain `View`.
    """
    kernels, places = GameKernels.of(game_named(game)), count(view_encoder.FIRST_FIELD)
    codec, names = Codec(kernels.constants), [field.name for field in fields(kernels.view)]
    scope: dict[str, Any] = {"Dice": Dice, "instance_dict": vars(kernels.view)["__dict__"].__get__}
    body: dict[str, Any] = {
        "__slots__": ("_source",),
        "__class__": kernels.view,
        "__dict__": property(lambda view: {name: getattr(view, name) for name in names}),
        "__reduce__": lambda view: (partial(kernels.view, **vars(view)), ()),
        "__setattr__": _reject_assignment,
    }
    hints = view_encoder.encoded_fields(kernels)
    expressions = {
        name: codec.decode_source(hint, places, scope, counters if hint is Counters else players - 1)
        for name, hint in hints.items()
    }
    max_words = next(places)
    for name, log in kernels.logs.items():
        header, places = view_encoder.FIRST_LOG + log.index * view_encoder.LOG_WORDS, count()
        entry, size = codec.decode_source(item_of(get_type_hints(kernels.view)[name]), places, scope), next(places)
        expressions[name] = f"log_cache.log(w, {header}, {size}, lambda w: {entry})"
        max_words += log.capacity * size
    for name, expression in (expressions | _SPECIAL_FIELDS).items():
        exec(_FIELD.format(name=name, expression=expression), scope)
        body[name] = scope["Field"]()
    return type("View", (kernels.view,), body), max_words
