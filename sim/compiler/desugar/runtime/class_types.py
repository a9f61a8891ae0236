"""The numba types of a user's objects, named tuples and enums. `constants` and `containers` make a set per class."""

import dataclasses
import operator
from collections.abc import Callable, Mapping, Sequence
from enum import Enum
from functools import partial
from typing import Any

from numba import types
from numba.core import cgutils
from numba.core.imputils import impl_ret_borrowed, lower_builtin, lower_cast, lower_getattr_generic
from numba.core.typeconv import Conversion
from numba.core.typing.templates import AttributeTemplate, infer_getattr
from numba.extending import models, overload_method, register_model

from bluffsim.sim.compiler.cache import digest
from bluffsim.sim.compiler.desugar.runtime.overloads import STRICT_OPTIONS, register_overload
from bluffsim.sim.compiler.inspection.objects import is_named_tuple
from bluffsim.sim.compiler.jit import llvm_intrinsic

_ORDER = {f"__{name}__": getattr(operator, name) for name in ("lt", "le", "gt", "ge")}
_EQUALITY = {"__eq__": operator.eq, "__ne__": operator.ne}
OPERATORS = {
    **_ORDER,
    **_EQUALITY,
    **{f"__{name}__": getattr(operator, name) for name in ("add", "sub", "mul", "truediv", "neg")},
    **{f"__{name}__": getattr(operator, name) for name in ("contains", "getitem", "setitem")},
    "__bool__": bool,
    "__len__": len,
}


class OpaqueType(types.Dummy):  # type: ignore[misc]
    """The type of a value that compiled code can hold, such as a field that it never reads, but cannot use."""


register_model(OpaqueType)(models.OpaqueModel)


class ClassInfo:
    """Holds the numba types of one class in one program, since its methods have that program's globals built in."""

    def __init__(self, cls: Any, tag: str, base: type | None = None) -> None:
        self.cls, self.tag = cls, tag
        self.operators: dict[str, Callable[[], Any]] = {}  # each returns the implementation, when it is first needed
        bases: list[type] = [base or Instance]
        if issubclass(cls, Enum):
            bases = [IntEnumMemberType if issubclass(cls, int) else EnumMemberType]
        elif is_named_tuple(cls):
            bases = [_MixedTuple, _UniformTuple]
        self.type_classes = [type(cls.__name__, (parent,), {"class_info": self}) for parent in bases]
        for type_class in self.type_classes:
            register_model(type_class)(type_class.model)  # type: ignore[attr-defined]

    def instance_type(self, fields: Mapping[str, Any]) -> Any:
        """Return the numba type of an instance whose fields have these types."""
        fields = {name: types.unliteral(typ) for name, typ in fields.items()}
        return self.type_classes[-1 if len(set(fields.values())) == 1 else 0](fields)

    def name(self, fields: Mapping[str, Any]) -> str:
        """Return a type name that is unique in the process, as symbols must be. Messages omit what follows the #."""
        return f"{self.cls.__name__}#{digest(self.tag, [(name, repr(typ)) for name, typ in fields.items()])[:12]}"


class HasFields:
    """A type that unifies field by field, so one variable can hold `Option(0, rank)` and `Option(0.5, rank)`."""

    class_info: ClassInfo
    members: dict[str, Any]

    @property
    def key(self) -> object:
        return tuple(self.members.items())

    def unify(self, context: Any, other: Any) -> Any:
        if getattr(other, "class_info", None) is not self.class_info or list(other.members) != list(self.members):
            return None
        fields = {name: context.unify_pairs(typ, other.members[name]) for name, typ in self.members.items()}
        return None if None in fields.values() else self.class_info.instance_type(fields)

    def can_convert_to(self, context: Any, other: Any) -> Any:
        return Conversion.safe if self.unify(context, other) == other else None


class Instance(HasFields, types.Type):  # type: ignore[misc]
    def __init__(self, members: dict[str, Any]) -> None:
        self.members = members
        super().__init__(self.class_info.name(members))

    @staticmethod
    def model(manager: Any, typ: Any) -> Any:
        return models.StructModel(manager, typ, [(f"f{n}", member) for n, member in enumerate(typ.members.values())])


class _MixedTuple(HasFields, types.NamedTuple):  # type: ignore[misc]
    model = models.TupleModel

    def __init__(self, members: dict[str, Any]) -> None:
        super().__init__(list(members.values()), self.class_info.cls)
        self.members, self.name = members, self.class_info.name(members)


class _UniformTuple(HasFields, types.NamedUniTuple):  # type: ignore[misc]
    model = models.UniTupleModel

    def __init__(self, members: dict[str, Any]) -> None:
        super().__init__(next(iter(members.values())), len(members), self.class_info.cls)
        self.members, self.name = members, self.class_info.name(members)


class EnumMemberType(types.EnumMember):  # type: ignore[misc]
    """The type of an enum's member, which is stored as its position in the enum, whatever its value."""

    class_info: ClassInfo
    model = models.EnumModel

    def __init__(self, _: object) -> None:
        super().__init__(self.class_info.cls, types.int64)
        self.name = self.class_info.name({})


class IntEnumMemberType(types.Integer):  # type: ignore[misc]
    """The type of an `IntEnum`'s member, which is an integer that also has a name."""

    class_info: ClassInfo
    model = models.IntegerModel

    def __init__(self, _: object) -> None:
        super().__init__(self.class_info.name({}), 64, True)

    def can_convert_to(self, context: Any, other: Any) -> Any:
        conversion = context.can_convert(types.int64, other)
        return conversion and max(conversion, Conversion.promote)

    def unify(self, context: Any, other: Any) -> Any:
        return context.unify_pairs(types.int64, other) if isinstance(other, types.Number | types.Boolean) else None

    def __str__(self) -> str:
        return "int64"  # from which numba makes numpy's type

    def cast_python_value(self, number: int) -> int:
        return int(number)


def _order_members(compare: Any, context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return context.get_function(compare, types.boolean(types.int64, types.int64))(builder, args)


for _compare in _ORDER.values():  # `min` and `max` ask for these by the members' own type
    lower_builtin(_compare, IntEnumMemberType, IntEnumMemberType)(partial(_order_members, _compare))


def code_of(member: Enum) -> int:
    """Return the integer that represents an enum's member in compiled code."""
    return int(member) if isinstance(member, int) else list(type(member).__members__.values()).index(member)


@llvm_intrinsic
def coded(_: Any, member: Any) -> Any:
    """Return `code_of(member)` in compiled code."""
    return types.int64(member), lambda context, builder, signature, args: args[0]


def constructor(class_info: ClassInfo, names: Sequence[str]) -> Callable[..., Any]:
    """Return a compiled function that makes an object from a tuple with the values of these fields."""

    @llvm_intrinsic
    def make(_: Any, fields: Any) -> Any:
        typ = class_info.instance_type(dict(zip(names, fields, strict=True)))

        def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            return _packed(context, builder, typ, cgutils.unpack_tuple(builder, args[0]), fields)

        return typ(fields), generate

    return make


def replacer(names: Sequence[str]) -> Callable[..., Any]:
    """Return a compiled function that copies an object, given a tuple of new values for these fields."""

    @llvm_intrinsic
    def replace(_: Any, old: Any, fields: Any) -> Any:
        if not isinstance(old, HasFields) or set(names) - old.members.keys() or _has_custom_init(old.class_info.cls):
            return None
        arg_types = old.members | dict(zip(names, fields, strict=True))
        typ = old.class_info.instance_type(arg_types)

        def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            parts = dict(zip(old.members, cgutils.unpack_tuple(builder, args[0], len(old.members)), strict=True))
            parts |= zip(names, cgutils.unpack_tuple(builder, args[1]), strict=True)
            return _packed(context, builder, typ, list(parts.values()), list(arg_types.values()))

        return typ(old, fields), generate

    return replace


def _has_custom_init(cls: type) -> bool:
    return not is_named_tuple(cls) and (hasattr(cls, "__post_init__") or not dataclasses.is_dataclass(cls))


def _packed(context: Any, builder: Any, typ: Any, parts: Sequence[Any], arg_types: Sequence[Any]) -> Any:
    packed = context.get_constant_undef(typ)
    for position, (part, source, target) in enumerate(zip(parts, arg_types, typ.members.values(), strict=True)):
        packed = builder.insert_value(packed, context.cast(builder, part, source, target), position)
    return impl_ret_borrowed(context, builder, typ, packed)


def _widen(context: Any, builder: Any, source: Any, target: Any, value: Any) -> Any:
    parts = cgutils.unpack_tuple(builder, value, len(source.members))
    widened = _packed(context, builder, target, parts, list(source.members.values()))
    context.nrt.decref(builder, target, widened)  # a cast borrows
    return widened


lower_cast(Instance, Instance)(_widen)
for _source in (_MixedTuple, _UniformTuple):
    for _target in (_MixedTuple, _UniformTuple):
        lower_cast(_source, _target)(_widen)


@infer_getattr
class _Fields(AttributeTemplate):  # type: ignore[misc]
    key = Instance

    def generic_resolve(self, typ: Any, name: str) -> Any:
        return typ.members.get(name)


@lower_getattr_generic(Instance)  # type: ignore[untyped-decorator]
def read_field(context: Any, builder: Any, typ: Any, value: Any, name: str) -> Any:
    field = builder.extract_value(value, list(typ.members).index(name))
    return impl_ret_borrowed(context, builder, typ.members[name], field)


def field_reader(name: str) -> Callable[[Any], Any]:
    @llvm_intrinsic
    def read(_: Any, typ: Any) -> Any:
        return typ.members[name](typ), lambda context, builder, _, args: read_field(
            context, builder, typ, args[0], name
        )

    return lambda instance: read(instance)


@llvm_intrinsic
def _compared(_: Any, instance: Any) -> Any:
    names = [field.name for field in dataclasses.fields(instance.class_info.cls) if field.compare]
    typ = types.BaseTuple.from_types([instance.members[name] for name in names])

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return context.make_tuple(builder, typ, [read_field(context, builder, instance, args[0], n) for n in names])

    return typ(instance), generate


def _operator(name: str, first: Any, *others: Any) -> Any:
    """Return the implementation of an operator: the user's method, or the default of a dataclass or an object."""
    if not isinstance(first, Instance):
        return None
    class_info, operation = first.class_info, OPERATORS[name]
    if name in class_info.operators:
        return class_info.operators[name]()
    if name == "__bool__":  # a plain `True` would have a type that cannot be false
        return (lambda a: len(a) != 0) if "__len__" in class_info.operators else lambda a: bool(1)
    if name == "__ne__":
        return lambda a, b: not a == b  # noqa: SIM201
    options = getattr(class_info.cls, "__dataclass_params__", None)
    if options and (options.eq if name == "__eq__" else options.order and name in _ORDER):
        same_class = getattr(others[0], "class_info", None) is class_info
        return (lambda a, b: operation(_compared(a), _compared(b))) if same_class else None
    return None


for _name, _function in OPERATORS.items():
    register_overload(_function, partial(_operator, _name))
overload_method(EnumMemberType, "__hash__", jit_options=STRICT_OPTIONS)(
    lambda member: lambda member: hash(coded(member))
)
