"""Defines `@value`, for small immutable classes such as a hand of cards, which work in Python and in compiled code.

A NamedTuple would do for the fields, but compiled code would take `len(hand)` and `rank in allowed` to be about the
tuple, and silently give a wrong answer.
"""

import dataclasses
import inspect
import operator
from collections.abc import Callable, Iterator
from functools import partial, wraps
from types import NoneType
from typing import Annotated, Any, TypeVar, dataclass_transform, get_args, get_origin, get_type_hints

import numpy as np
from numba import types
from numba.core import cgutils
from numba.core.imputils import RefType, iternext_impl, lower_builtin, lower_constant
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import (
    make_attribute_wrapper,
    models,
    overload,
    overload_attribute,
    overload_method,
    register_model,
    typeof_impl,
)

from bluffsim.sim.compiler.jit import INLINE_OPTIONS, call_inlined, compiled_as, llvm_intrinsic

C = TypeVar("C", bound=type)
T = TypeVar("T")

_TYPES: dict[type, Any] = {int: types.int64, bool: types.boolean, float: types.float64, NoneType: types.none}
_PRIVATE_FIELDS: dict[type, list[str]] = {}
_OPERATORS: dict[str, Callable[..., Any]] = {
    "__add__": operator.add,
    "__and__": operator.and_,
    "__bool__": bool,
    "__contains__": operator.contains,
    "__getitem__": operator.getitem,
    "__len__": len,
    "__or__": operator.or_,
    "__reversed__": reversed,
    "__setitem__": operator.setitem,
    "__sub__": operator.sub,
}
_IN_PLACE = {"__add__": operator.iadd, "__and__": operator.iand, "__or__": operator.ior, "__sub__": operator.isub}


def numba_type(hint: Any) -> Any:
    """Return the numba type for an annotation. `Annotated[Any, numba_type]` names one directly."""
    if get_origin(hint) is Annotated:
        return get_args(hint)[1]
    return _TYPES[hint]


def public_names(type_name: str) -> list[str]:
    """Return the public fields and methods of the value class that numba knows by this name."""
    classes = [cls for cls, typ in _TYPES.items() if typ.name == type_name and dataclasses.is_dataclass(cls)]
    return [name for cls in classes for name in (*get_type_hints(cls), *dir(cls)) if not name.startswith("_")]


class _Value(types.Type):  # type: ignore[misc]
    python_class: Any


class _Cursor(types.SimpleIteratorType):  # type: ignore[misc]
    def __init__(self, over: Any, item: Any) -> None:
        self.over = over
        super().__init__(f"iter({over})", item)


@dataclass_transform(frozen_default=True)
def value(cls: C) -> C:
    """Make a frozen dataclass that compiled code can build, compare and use.

    Its fields, properties, methods and operators carry over, and so do those of a base that is a dataclass. A field
    that starts with `_` is read only through `private_fields`. With `_start()` and `_take(cursor) -> (item, cursor)`
    it can be looped over, until the cursor is 0. With `_slice(part)`, compiled code can slice it.
    """
    hints = get_type_hints(cls, include_extras=True)
    cls.__init__ = _initialiser(cls, hints)  # type: ignore[misc]
    dataclasses.dataclass(init=False, frozen=True, repr="__repr__" not in vars(cls))(cls)
    _PRIVATE_FIELDS[cls] = [name for name in hints if name.startswith("_")]
    members = {name: numba_type(hint) for name, hint in hints.items()}
    loops = hasattr(cls, "_take")
    body = {"python_class": cls, "iterator_type": property(lambda self: _cursor_type(self))}
    type_class = type(cls.__name__, (_Value, types.IterableType) if loops else (_Value,), body)
    # numba tells types apart by name, and each game has its own `Cards`.
    typ = _TYPES[cls] = type_class(f"{cls.__module__.split('.')[-2]}.{cls.__name__}")

    register_model(type_class)(lambda manager, typ: models.StructModel(manager, typ, list(members.items())))
    typeof_impl.register(cls)(lambda instance, context: typ)
    _add_constructor(cls, typ, members)
    for name in members:
        if not name.startswith("_"):
            make_attribute_wrapper(type_class, name, name)
    for name, member in inspect.getmembers_static(cls):
        if isinstance(member, property):
            makes_an_array = "NDArray" in str(inspect.signature(member.fget).return_annotation)  # type: ignore[arg-type]
            options = INLINE_OPTIONS | {"_nrt": makes_an_array}
            overload_attribute(type_class, name, strict=False, jit_options=options)(_always(member.fget))
        elif inspect.isfunction(member) and not name.startswith("_"):
            options = getattr(member, "jit_options", INLINE_OPTIONS)
            overload_method(type_class, name, strict=False, jit_options=options)(_always(member))
    for name in _IN_PLACE.keys() & vars(cls).keys():
        setattr(cls, name, _same_class_only(vars(cls)[name]))
    if loops:
        cls.__iter__ = _iterate  # type: ignore[attr-defined]
    return cls


def _initialiser(cls: type, hints: dict[str, Any]) -> Any:
    """Return an `__init__`. A frozen dataclass's is several times slower, and Python strategies make many values."""
    lines = [f"def __init__(self, {', '.join(hints)}):", "fields = self.__dict__"]
    scope: dict[str, Any] = {"__name__": cls.__module__, "checked": _checked}
    for name, hint in hints.items():
        scope[f"_{name}_kind"] = hint
        check = f" if type({name}) is _{name}_kind else checked(self, {name!r}, {name}, _{name}_kind)"
        lines.append(f"fields[{name!r}] = {name}{check if isinstance(hint, type) else ''}")
    exec("\n    ".join(lines), scope)
    scope["__init__"].__qualname__ = f"{cls.__name__}.__init__"
    return scope["__init__"]


def _checked(instance: Any, name: str, field: Any, wanted: Any) -> Any:
    """Return a field as compiled code would hold it. A numpy number becomes Python's, and a wrong class raises."""
    if isinstance(field, np.generic):
        return field.item()
    if dataclasses.is_dataclass(wanted):
        raise TypeError(f"the {name} of a {type(instance).__name__} must be {wanted.__name__}, not {field!r}")  # type: ignore[union-attr]
    return field


def _same_class_only(operation: Callable[[Any, Any], Any]) -> Callable[[Any, Any], Any]:
    """Restrict an operator to operands of one class, since `ranks & cards` would mix unrelated bits."""
    return wraps(operation)(lambda self, other: operation(self, other) if type(other) is type(self) else NotImplemented)


def _always(function: Any) -> Callable[..., Any]:
    return wraps(function)(lambda *args, **kwargs: function)


def _add_constructor(cls: Any, typ: Any, members: dict[str, Any]) -> None:
    fields = inspect.signature(cls)

    def fits(actual: Any, wanted: Any) -> bool:
        if isinstance(wanted, types.Integer | types.Boolean):  # not a float: 2.9 must not become 2
            return isinstance(actual, types.Integer | types.Boolean)
        return isinstance(actual, types.Number) if isinstance(wanted, types.Float) else actual == wanted

    class Constructor(AbstractTemplate):  # type: ignore[misc]
        key = cls

        def generic(self, args: Any, kwargs: Any) -> Any:
            actual = fields.bind(*args, **kwargs).arguments
            if all(fits(actual[name], wanted) for name, wanted in members.items()):
                return typ(*members.values()).replace(pysig=fields)
            return None

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return cgutils.make_anonymous_struct(builder, args, context.get_value_type(typ))

    def constant(context: Any, builder: Any, _: Any, instance: Any) -> Any:
        parts = [context.get_constant_generic(builder, part, getattr(instance, name)) for name, part in members.items()]
        return build(context, builder, None, parts)

    infer_global(cls, types.Function(Constructor))
    lower_builtin(cls, *members.values())(build)
    lower_constant(type(typ))(constant)


def from_record(cls: type[T]) -> Callable[[Any], T]:
    """Return a function that makes a value from a record which has fields of the same names."""
    hints, typ = get_type_hints(cls), _TYPES[cls]

    @llvm_intrinsic
    def copy(_: Any, record: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            read = {name: context.get_getattr(record, name)(context, builder, record, args[0], name) for name in hints}
            fields = [context.cast(builder, read[name], record.typeof(name), _TYPES[hints[name]]) for name in hints]
            return cgutils.make_anonymous_struct(builder, fields, context.get_value_type(typ))

        return typ(record), generate

    @compiled_as(lambda record: copy(record))
    def copied(record: Any) -> T:
        return cls(*(getattr(record, name) for name in hints))

    return copied


@llvm_intrinsic
def _private_fields(_: Any, instance: Any) -> Any:
    return _fields(instance, lambda field: field.name.startswith("_"))


@compiled_as(lambda instance: _private_fields(instance))
def private_fields(instance: Any) -> tuple[Any, ...]:
    """Return the fields of a value whose names start with `_`."""
    return tuple(map(vars(instance).__getitem__, _PRIVATE_FIELDS[type(instance)]))


@llvm_intrinsic
def _compared(_: Any, instance: Any) -> Any:
    return _fields(instance, lambda field: field.compare)


def _fields(typ: Any, wanted: Callable[[Any], bool]) -> Any:
    hints = get_type_hints(typ.python_class, include_extras=True)
    fields = enumerate(dataclasses.fields(typ.python_class))
    chosen = {place: numba_type(hints[field.name]) for place, field in fields if wanted(field)}
    result = types.BaseTuple.from_types(list(chosen.values()))

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return context.make_tuple(builder, result, [builder.extract_value(args[0], place) for place in chosen])

    return result(typ), generate


def _add_operator(function: Callable[..., Any], find: Callable[..., Any]) -> None:
    def choose(first: Any, *others: Any) -> Any:
        return find(first, *others) if isinstance(first, _Value) else None

    overload(function, strict=False, jit_options=INLINE_OPTIONS)(choose)


def _method(name: str, typ: Any, *others: Any) -> Any:
    is_sliced = name == "__getitem__" and isinstance(others[0], types.SliceType)
    method = getattr(typ.python_class, "_slice" if is_sliced else name, None)
    if name == "__bool__" and method is None:  # a plain `True` would have a type that cannot be false
        return (lambda a: len(a) != 0) if hasattr(typ.python_class, "__len__") else lambda a: bool(1)
    if name in _IN_PLACE:
        return method.__wrapped__ if method and others == (typ,) else None
    return method


def _add_operators() -> None:
    for name, function in [*_OPERATORS.items(), *_IN_PLACE.items()]:
        _add_operator(function, partial(_method, name))
    _add_operator(operator.eq, lambda typ, other: (lambda a, b: _compared(a) == _compared(b)) if typ == other else None)
    _add_operator(operator.ne, lambda typ, other: (lambda a, b: _compared(a) != _compared(b)) if typ == other else None)
    overload_method(_Value, "__hash__", jit_options=INLINE_OPTIONS | {"_nrt": True})(
        lambda a: lambda a: hash(_compared(a))
    )
    _add_operator(operator.not_, lambda typ: lambda a: False if a else True)  # noqa: SIM211


_add_operators()


def _iterate(self: Any) -> Iterator[Any]:
    cursor = self._start()
    while cursor:
        item, cursor = self._take(cursor)
        yield item


def _cursor_type(typ: Any) -> Any:
    item, _ = get_args(get_type_hints(typ.python_class._take, include_extras=True)["return"])
    return _Cursor(typ, numba_type(item))


@register_model(_Cursor)  # type: ignore[untyped-decorator]
def _cursor_model(manager: Any, typ: Any) -> Any:
    return models.StructModel(manager, typ, [("over", typ.over), ("cursor", types.EphemeralPointer(types.int64))])


@lower_builtin("getiter", _Value)  # type: ignore[untyped-decorator]
def _start_loop(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    (typ,) = signature.args
    loop = context.make_helper(builder, signature.return_type)
    loop.over = args[0]
    start = context.compile_internal(builder, typ.python_class._start, types.int64(typ), args)
    loop.cursor = cgutils.alloca_once_value(builder, start)
    return loop._getvalue()


@lower_builtin("iternext", _Cursor)  # type: ignore[untyped-decorator]
@iternext_impl(RefType.UNTRACKED)  # type: ignore[untyped-decorator]
def _continue_loop(context: Any, builder: Any, signature: Any, args: Any, result: Any) -> None:
    (typ,) = signature.args
    loop = context.make_helper(builder, typ, value=args[0])
    cursor = builder.load(loop.cursor)
    more = cgutils.is_not_null(builder, cursor)
    result.set_valid(more)
    with builder.if_then(more):
        take = types.BaseTuple.from_types([typ.yield_type, types.int64])(typ.over, types.int64)
        taken = call_inlined(context, builder, typ.over.python_class._take, take, [loop.over, cursor])
        result.yield_(builder.extract_value(taken, 0))
        builder.store(builder.extract_value(taken, 1), loop.cursor)
