"""The type of a set that a user's code makes. It keeps the whole numbers from 0 to 63, such as ranks, as bits.

Its other items go in numba's hash table, so it holds all that numba's set does. The bits take the table's `finger`,
which only `pop` uses. `checks/strict.py` gives sets this type, and `bit_sets` turns on the code for it.
"""

from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Any

from numba import types
from numba.core import cgutils
from numba.core.errors import TypingError
from numba.cpython import setobj
from numba.cpython.setobj import SetInstance, SetIterInstance
from numba.extending import lower_cast, models, register_model

from bluffsim.sim.compiler.backend.patching import patched

_WORD, _BITS = cgutils.intp_t, 64


class Set(types.Set):  # type: ignore[misc]
    def copy(self, dtype: Any = None, reflected: Any = None) -> "Set":
        return Set(self.dtype if dtype is None else dtype)

    def unify(self, context: Any, other: Any) -> "Set | None":
        dtype = context.unify_pairs(self.dtype, other.dtype) if isinstance(other, Set) else None
        return None if dtype is None else Set(dtype)

    @property
    def mangling_args(self) -> Any:
        return "bit_set", (self.dtype,)


register_model(Set)(models.SetModel)


def _has_bits(typ: Any) -> bool:
    return isinstance(typ, Set) and typ.dtype == types.int64


def _require_alike(first: Any, second: Any) -> None:
    if _has_bits(first) != _has_bits(second):
        raise TypingError("a set that a library made cannot be mixed with another: write set(...) round it")


def _cast(context: Any, builder: Any, source: Any, target: Any, value: Any) -> Any:
    _require_alike(source, target)
    return setobj.set_to_set(context, builder, source, target, value)


for _pair in ((Set, Set), (Set, types.Set), (types.Set, Set)):
    lower_cast(*_pair)(_cast)


def _of_alike_sets(operation: Callable[..., Any]) -> Callable[..., Any]:
    def checked(first: Any, second: Any, **options: Any) -> Any:
        _require_alike(first._ty, second._ty)
        return operation(first, second, **options)

    return checked


class _AnySet(SetInstance):  # type: ignore[misc]
    """Emits the code for a set of any type. numba's own code serves for those that have no bits."""

    intersect, difference = _of_alike_sets(SetInstance.intersect), _of_alike_sets(SetInstance.difference)
    symmetric_difference, equals = _of_alike_sets(SetInstance.symmetric_difference), _of_alike_sets(SetInstance.equals)
    issubset, isdisjoint = _of_alike_sets(SetInstance.issubset), _of_alike_sets(SetInstance.isdisjoint)

    def __new__(cls, context: Any, builder: Any, typ: Any, value: Any) -> "_AnySet":
        return object.__new__(_BitSet if _has_bits(typ) else _AnySet)

    @classmethod
    def allocate_ex(cls, context: Any, builder: Any, typ: Any, size: Any = None) -> Any:
        return super().allocate_ex(context, builder, typ, None if _has_bits(typ) else size)


class _BitSet(_AnySet):
    @property
    def bits(self) -> Any:
        return self.payload.finger

    @bits.setter
    def bits(self, bits: Any) -> None:
        self.payload.finger = bits

    def _either(self, is_usual: Any, usual: Callable[[], Any], otherwise: Callable[[], Any]) -> Any:
        """Emit both functions' code, and return the flag that the one that runs gives, if they give any."""
        build = self._builder
        result = cgutils.alloca_once_value(build, cgutils.true_bit)
        with build.if_else(is_usual, likely=True) as branches:
            for branch, emit in zip(branches, (usual, otherwise), strict=True):
                with branch:
                    if (flag := emit()) is not None:
                        build.store(flag, result)
        return build.load(result)

    def _for_item(self, item: Any, with_bit: Callable[[Any], Any], in_table: Callable[[Any], Any]) -> Any:
        build = self._builder
        is_small = build.icmp_unsigned("<", item, _WORD(_BITS))
        return self._either(is_small, lambda: with_bit(build.shl(_WORD(1), item)), lambda: in_table(item))

    def _for_tables(self, other: Any, operation: Callable[..., Any]) -> Any:
        """Apply one of numba's operations to the hash tables, or else give True if both are empty."""
        are_empty = cgutils.is_null(self._builder, self._builder.or_(self.payload.used, other.payload.used))
        return self._either(are_empty, lambda: None, lambda: operation(self, other))

    def _holds(self, bit: Any) -> Any:
        return cgutils.is_not_null(self._builder, self._builder.and_(self.bits, bit))

    def add(self, item: Any, do_resize: bool = True) -> None:
        self._for_item(item, lambda bit: setattr(self, "bits", self._builder.or_(self.bits, bit)), super().add)

    def contains(self, item: Any) -> Any:
        return self._for_item(item, self._holds, super().contains)

    def discard(self, item: Any) -> Any:
        def drop(bit: Any) -> Any:
            held, self.bits = self._holds(bit), self._builder.and_(self.bits, self._builder.not_(bit))
            return held

        return self._for_item(item, drop, super().discard)

    def pop(self) -> Any:
        raise TypingError("a set has another order when compiled: take its min(...) and remove that")

    def copy(self) -> Any:
        other = super().copy()
        other.bits = self.bits
        return other

    def get_size(self) -> Any:
        return self._builder.add(self.payload.used, self._builder.ctpop(self.bits))

    @_of_alike_sets
    def intersect(self, other: Any) -> None:
        self.bits = self._builder.and_(self.bits, other.bits)
        self._for_tables(other, SetInstance.intersect)

    @_of_alike_sets
    def difference(self, other: Any) -> None:
        self.bits = self._builder.and_(self.bits, self._builder.not_(other.bits))
        self._for_tables(other, SetInstance.difference)

    @_of_alike_sets
    def symmetric_difference(self, other: Any) -> None:
        self.bits = self._builder.xor(self.bits, other.bits)
        self._for_tables(other, SetInstance.symmetric_difference)

    @_of_alike_sets
    def issubset(self, other: Any, strict: bool = False) -> Any:
        build = self._builder
        fits = build.icmp_signed("<" if strict else "<=", self.get_size(), other.get_size())
        within = build.and_(fits, build.not_(self._holds(build.not_(other.bits))))
        return build.and_(within, self._for_tables(other, SetInstance.issubset))

    @_of_alike_sets
    def isdisjoint(self, other: Any) -> Any:
        apart = self._builder.not_(self._holds(other.bits))
        return self._builder.and_(apart, self._for_tables(other, SetInstance.isdisjoint))

    @_of_alike_sets
    def equals(self, other: Any) -> Any:
        same = self._builder.icmp_unsigned("==", self.bits, other.bits)
        return self._builder.and_(same, self._for_tables(other, SetInstance.equals))

    def upsize(self, size: Any) -> None:
        super().upsize(self.payload.used)  # not ahead of time, since the new items may all be bits

    def _resize(self, *args: Any) -> None:
        bits = self.bits  # a new table starts with none
        super()._resize(*args)
        self.bits = bits


class _Iterator(SetIterInstance):  # type: ignore[misc]
    """Gives the bits first, while its index is negative, and then the hash table's items."""

    index: Any

    @classmethod
    def from_set(cls, context: Any, builder: Any, typ: Any, value: Any) -> Any:
        iterator = super().from_set(context, builder, typ, value)
        if _has_bits(typ.container):
            iterator.index = _WORD(-_BITS)
        return iterator

    def iternext(self, result: Any) -> None:
        if not _has_bits(self._ty.container):
            super().iternext(result)
            return
        build, index = self._builder, self.index
        is_in_bits = build.icmp_signed("<", index, _WORD(0))
        unread = build.select(is_in_bits, build.shl(_WORD(-1), build.and_(index, _WORD(_BITS - 1))), _WORD(0))
        bits = build.and_(self._payload.finger, unread)
        with build.if_else(cgutils.is_not_null(build, bits)) as (has_bit, has_none):
            with has_bit:
                result.set_valid()
                result.yield_(item := build.cttz(bits, cgutils.true_bit))
                self.index = build.sub(item, _WORD(_BITS - 1))
            with has_none:
                result.set_exhausted()
                with build.if_then(cgutils.is_not_null(build, self._payload.used), likely=False):
                    self.index = build.select(is_in_bits, _WORD(0), index)
                    super().iternext(result)


def bit_sets() -> AbstractContextManager[None]:
    return patched(setobj, SetInstance=_AnySet, SetIterInstance=_Iterator)
