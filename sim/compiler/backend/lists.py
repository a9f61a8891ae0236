"""Changes how numba's lists manage their memory, while `jit.entry_point` compiles. Their layout stays numba's."""

from contextlib import AbstractContextManager
from typing import Any

from numba.core import cgutils
from numba.cpython.listobj import ListInstance, get_itemsize

from bluffsim.sim.compiler.backend.patching import patched

_FIRST_BYTES = 400  # of items, which is as many as the pool's smallest block holds
_FIRST_SLOTS = 8  # in a list of lists, whose spare slots must be cleared

_allocate, _resize, _move = ListInstance.allocate_ex, ListInstance.resize, ListInstance.move
_zfill, _get_dtor = ListInstance.zfill, ListInstance.get_dtor


def _holds_references(items: Any) -> bool:
    return bool(items._datamodel.contains_nrt_meminfo())


def _allocate_with_room(context: Any, builder: Any, typ: Any, size: Any) -> Any:
    """Allocate a list with room to grow, so that most comprehensions never move their items."""
    is_plain = not context.data_model_manager[typ.dtype].contains_nrt_meminfo()
    room = cgutils.intp_t(_FIRST_BYTES // max(get_itemsize(context, typ), 1) if is_plain else _FIRST_SLOTS)
    size = cgutils.intp_t(size) if isinstance(size, int) else size
    return _allocate(context, builder, typ, builder.select(builder.icmp_unsigned("<", size, room), room, size))


def _clear(items: Any, start: Any, stop: Any) -> None:
    """Clear some slots, if they may hold references.

    numba releases whatever a slot held before it writes there. So in a list of lists, `pop(0)` and then `append` would
    free a list that is still in use, unless each slot is cleared when its item leaves.
    """
    if _holds_references(items):
        with items._builder.if_then(items._builder.icmp_signed("<", start, stop)):
            _zfill(items, start, stop)


def _resize_without_shrinking(items: Any, size: Any) -> None:
    build = items._builder
    _clear(items, size, items.size)
    with build.if_then(build.icmp_signed("<", items._payload.allocated, size), likely=False):
        _resize(items, size)
    items.size = size


def _move_and_clear(items: Any, target: Any, source: Any, count: Any) -> None:
    _move(items, target, source, count)
    _clear(items, source, target)


def _destructor(items: Any) -> Any:
    return _get_dtor(items) if _holds_references(items) else cgutils.voidptr_t(None)


def pooled_lists() -> AbstractContextManager[None]:
    methods = {"zfill": _clear, "resize": _resize_without_shrinking, "move": _move_and_clear, "get_dtor": _destructor}
    return patched(ListInstance, allocate_ex=staticmethod(_allocate_with_room), **methods)
