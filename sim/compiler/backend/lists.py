"""Changes how numba's lists manage their memory, while bluffsim compiles. Their layout stays numba's."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from numba import types
from numba.core import cgutils
from numba.cpython import listobj
from numba.cpython.listobj import ListInstance, get_itemsize

from bluffsim.sim.compiler.backend.patching import patched

_FIRST_BYTES = 400  # of items, which is as many as the pool's smallest block holds
_DATA_WORD = 3  # of numba's record of an allocation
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


def _tagged(instruction: Any, name: str) -> Any:
    """Tell LLVM that a load or a store never overlaps those of another name, so that it need not repeat them."""
    module, zero = instruction.module, cgutils.intp_t(0)
    kind = module.add_metadata([name, module.add_metadata(["lists"]), zero])
    instruction.set_metadata("tbaa", module.add_metadata([kind, kind, zero]))
    return instruction


def _payload(context: Any, build: Any, typ: Any, value: Any) -> Any:
    words = build.bitcast(value.meminfo, cgutils.voidptr_t.as_pointer())
    address = _tagged(build.load(cgutils.gep_inbounds(build, words, _DATA_WORD)), "payload")
    payload = types.ListPayload(typ)
    return context.make_data_helper(
        build, payload, ref=build.bitcast(address, context.get_data_type(payload).as_pointer())
    )


def _get_size(items: Any) -> Any:
    return _tagged(items._builder.load(items._payload._get_ptr_by_name("size")), "size")


def _set_size(items: Any, size: Any) -> None:
    _tagged(items._builder.store(size, items._payload._get_ptr_by_name("size")), "size")


def _init_item(items: Any, index: Any, item: Any, incref: bool = True) -> None:
    _tagged(items._builder.store(items._datamodel.as_data(items._builder, item), items._gep(index)), "item")
    if incref:
        items.incref_value(item)


def _set_item(items: Any, index: Any, item: Any, incref: bool, decref_old_value: bool = True) -> None:
    if decref_old_value:
        items.decref_value(items.getitem(index))
    _init_item(items, index, item, incref)


@contextmanager
def pooled_lists() -> Iterator[None]:
    methods = {"zfill": _clear, "resize": _resize_without_shrinking, "move": _move_and_clear, "get_dtor": _destructor}
    methods |= {"inititem": _init_item, "setitem": _set_item}
    with (
        patched(ListInstance, allocate_ex=staticmethod(_allocate_with_room), **methods),
        patched(listobj._ListPayloadMixin, size=property(_get_size, _set_size)),
        patched(listobj, get_list_payload=_payload),
    ):
        yield
