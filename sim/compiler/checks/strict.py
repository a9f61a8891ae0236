"""The numba pipeline for a user's function, which makes it agree with plain Python or else fail. `clones` uses it.

Left alone, numba wraps integers at 64 bits, makes `2 ** -1` zero and `math.log(0)` minus infinity, reads an unassigned
variable as zero, and overruns the stack. Each would silently give a wrong figure, or crash.
"""

import ctypes
import math
import operator
from collections.abc import Sequence
from contextlib import AbstractContextManager
from typing import Any

from llvmlite import binding, ir
from numba import types
from numba.core import cgutils, inline_closurecall
from numba.core.compiler import CompilerBase, DefaultPassBuilder
from numba.core.compiler_machinery import FunctionPass, register_pass
from numba.core.errors import NumbaWarning, TypingError, WarningsFixer
from numba.core.ir import Arg, Assign, Expr, Global, SetItem, StaticSetItem, Var
from numba.core.typed_passes import NativeLowering, NopythonRewrites, NopythonTypeInference
from numba.core.untyped_passes import InlineClosureLikes, MakeFunctionToJitFunction
from numba.core.utils import INPLACE_BINOPS_TO_OPERATORS
from numba.extending import is_jitted

from bluffsim.sim.compiler.backend.numba_config import jit
from bluffsim.sim.compiler.backend.patching import patched
from bluffsim.sim.compiler.backend.sets import Set
from bluffsim.sim.compiler.checks import missing_builtins  # noqa: F401
from bluffsim.sim.compiler.checks.allowlist import OUTLIVES, NoteUnknown
from bluffsim.sim.compiler.checks.bounds import CHECKED_OPTIONS
from bluffsim.sim.compiler.checks.empty_containers import Inferer, typing_empty_containers
from bluffsim.sim.compiler.checks.guards import GuardedLower
from bluffsim.sim.compiler.checks.operations import DESUGAR_PREFIX, method_name, non_optional, parts_of
from bluffsim.sim.compiler.checks.repairs import repair
from bluffsim.sim.compiler.checks.unassigned import FlagUnassigned
from bluffsim.sim.compiler.dict_type import Dict, build_empty

NEXT_ERROR = "\n-- and --\n"  # between the messages, in an error that has several
SET_ORDER = "a set has another order when compiled: loop over sorted(...) of it"
_SET_TYPE = "a set keeps the type that it starts with: for fractions, start it with a float such as 1.0"
KEEPS_ITS_ITEMS = (
    "a list or a set keeps one type of item, which is whole numbers if the function that makes it puts nothing in: "
    "fill it there, or start it with the right type, as in [0.0][:0]"
)
_WORD, _POINTER = ir.IntType(64), ir.IntType(8).as_pointer()
_MAX_STACK = 1 << 19  # bytes, for recursion
_MAX_EXPONENT = 0x10000  # numba computes a higher power of an integer in floats
_MATH = {function for function in vars(math).values() if callable(function)}
_ADDRESSES = (types.CPointer, types.ArrayCTypes, types.RawPointer, types.MemInfoPointer)
_TO_INTEGER = {int, round, math.floor, math.ceil, math.trunc}
_PLAIN = {operator.iadd: operator.add, operator.isub: operator.sub, operator.imul: operator.mul}
_PLAIN |= {operator.ipow: operator.pow, operator.ilshift: operator.lshift, operator.irshift: operator.rshift}

# Each thread's highest stack frame so far is kept under this key. Cached code finds the key by its name.
_stack_key = (ctypes.c_int64 * 8)()
ctypes.pythonapi.PyThread_tss_create(_stack_key)
binding.add_symbol("bluffsim_stack_key", ctypes.addressof(_stack_key))


class _StrictLower(GuardedLower):
    def lower(self) -> None:
        self._errors: list[Exception] = []
        super().lower()
        if self._errors:
            raise _combined(self._errors)

    def _refuse(self, cause: str) -> None:
        self._errors.append(TypingError(cause, self.loc))

    def lower_inst(self, inst: Any) -> None:
        self.loc = inst.loc
        if isinstance(inst, SetItem | StaticSetItem) and isinstance(items := self._type(inst.target), types.List):
            value = self._type(inst.value)
            if _narrows(value.dtype if isinstance(value, types.List) else value, items.dtype):
                self._refuse("a list keeps the type that it starts with: for fractions, start it with 0.0")
        if isinstance(inst, Assign) and _changes_items(self._source_type(inst.value), self._type(inst.target)):
            self._refuse(_SET_TYPE if isinstance(self._type(inst.target), types.Set) else KEEPS_ITS_ITEMS)
            raise _combined(self._errors)  # numba would fail an assertion
        super().lower_inst(inst)

    def _source_type(self, value: Any) -> Any:
        """Return the type of what is assigned, before it is converted to that of the variable."""
        if isinstance(value, Arg):
            return self.fndesc.argtypes[value.index]
        if isinstance(value, Var):
            return self._type(value)
        return getattr(self.fndesc.calltypes.get(value), "return_type", None) if isinstance(value, Expr) else None

    def lower_expr(self, resty: Any, expr: Any) -> Any:
        if isinstance(resty, _ADDRESSES) and not self.fndesc.modname.startswith(DESUGAR_PREFIX):
            self._refuse("an address lets it read memory that is not its own: index the array itself")
        if expr.op == "unary" and expr.fn is operator.invert and isinstance(self._type(expr.value), types.Boolean):
            self._refuse("~True is -2 in Python: write 'not'")
        if expr.op == "getiter" and isinstance(self._type(expr.value), types.Set):
            self._refuse(SET_ORDER)
        if expr.op in ("getitem", "static_getitem") and self._type(expr.value).name.startswith("View("):
            self._refuse("the view's fields go by name, as in view.turn")
        if expr.op == "build_map" and isinstance(resty, Dict):
            return build_empty(self.context, self.builder, resty)
        return super().lower_expr(resty, expr)

    def lower_binop(self, resty: Any, expr: Any, op: Any) -> Any:
        arg_types, plain = [self._type(expr.lhs), self._type(expr.rhs)], _PLAIN.get(op, op)
        if op in (operator.is_, operator.is_not) and all(map(_is_an_object, arg_types)):
            self._refuse("'is' means something else in plain Python: compare with == or !=")
        self._reject_truncation(expr, arg_types)
        arg_types = [non_optional(typ) for typ in arg_types]
        result = super().lower_binop(resty, expr, op)
        if plain in _PLAIN.values() and isinstance(resty, types.Integer) and all(map(_is_integer, arg_types)):
            first, second = (self._as(side, types.int64) for side in (expr.lhs, expr.rhs))
            return self._check_integers(plain, first, second, result, resty, arg_types)
        if plain is operator.pow and isinstance(resty, types.Float):
            self._check_finite([expr.lhs, expr.rhs], result, resty)
        return result

    def lower_call(self, resty: Any, expr: Any) -> Any:
        callee, function = self._type(expr.func), self._callee(expr)
        arg_types = [self._type(argument) for argument in expr.args]
        self._reject_truncation(expr, arg_types)
        if isinstance(callee, types.RecursiveCall):
            self._check_stack()
        if isinstance(callee, types.BoundFunction) and _is_stale(callee, self.fndesc.calltypes[expr].recvr):
            self._refuse("a list or a set must start with the type of items that it will hold")
        if isinstance(resty, types.Set) and non_optional(self.fndesc.calltypes[expr].return_type).dtype != resty.dtype:
            raise TypingError(_SET_TYPE, self.loc)  # numba would fail before the errors were collected
        if function is list and arg_types and isinstance(arg_types[0], types.Set):
            self._refuse("a set has another order when compiled: use sorted(...)")
        if function in _TO_INTEGER and isinstance(resty, types.Integer) and isinstance(arg_types[0], types.Float):
            self._fail_unless(self._under(self._as(expr.args[0], types.float64), 2.0**63))
        result = super().lower_call(resty, expr)
        if function is pow and isinstance(resty, types.Integer):
            first, second = (self._as(argument, types.int64) for argument in expr.args)
            return self._check_integers(operator.pow, first, second, result, resty, arg_types)
        if (function in _MATH or function is pow) and isinstance(resty, types.Float):
            self._check_finite(expr.args, result, resty)
        return result

    def _reject_truncation(self, expr: Any, arg_types: list[Any]) -> None:
        """Reject a float where numba would truncate it: it accepts `range(2.5)`, and finds 2.5 in `[2]`."""
        if any(map(_narrows, arg_types, self.fndesc.calltypes[expr].args)):
            self._refuse("a float is used where a whole number is needed: write int(...) or //")

    def _check_integers(self, op: Any, first: Any, second: Any, result: Any, resty: Any, arg_types: list[Any]) -> Any:
        """Emit checks that integer arithmetic did not overflow, and return its result.

        Sums are checked by their signs, since LLVM's overflow intrinsics would keep a loop from vectorising.
        """
        build, zero = self.builder, _WORD(0)
        wide = self.context.cast(build, result, resty, types.int64)
        if op in (operator.add, operator.sub):
            same_sign = build.xor(second, wide) if op is operator.add else build.xor(first, second)
            self._fail_unless(build.icmp_signed(">=", build.and_(build.xor(first, wide), same_sign), zero))
        elif op is operator.mul:
            self._fail_unless(build.not_(build.extract_value(build.smul_with_overflow(first, second), 1)))
        elif op is operator.pow:
            power = build.module.declare_intrinsic("llvm.pow", [ir.DoubleType()])
            size = build.call(power, [build.sitofp(side, ir.DoubleType()) for side in (first, second)])
            is_exact = build.icmp_unsigned("<=", second, _WORD(_MAX_EXPONENT))
            self._fail_unless(build.and_(is_exact, self._under(size, 2.0**63)))
        else:
            self._fail_unless(build.icmp_unsigned("<", second, _WORD(64)))
            if op is operator.lshift:
                self._fail_unless(build.icmp_signed("==", build.ashr(wide, second), first))
        # Uncompiled, an item of an int8 or unsigned array stays one in a sum, and numpy wraps it.
        for typ in arg_types:
            if isinstance(typ, types.Integer) and types.unliteral(typ) != types.int64:
                fits = build.icmp_signed(">=", wide, _WORD(typ.minval))
                self._fail_unless(build.and_(fits, build.icmp_signed("<=", wide, _WORD(min(typ.maxval, 2**63 - 1)))))
        return result

    def _check_finite(self, arguments: list[Any], result: Any, resty: Any) -> None:
        """Emit a check that raises, as Python does, if the result is NaN, or is infinite though no argument is."""
        result = self.context.cast(self.builder, result, resty, types.float64)
        fine = self._under(result, math.inf)
        for argument in arguments:
            if isinstance(self._type(argument), types.Float):
                finite = self._under(self._as(argument, types.float64), math.inf)
                fine = self.builder.or_(fine, self.builder.not_(finite))
        self._fail_unless(self.builder.and_(fine, self.builder.fcmp_ordered("==", result, result)))

    def _check_stack(self) -> None:
        """Emit a check that raises before recursion has used more than `_MAX_STACK` bytes of stack."""
        build, module = self.builder, self.builder.module
        key = module.globals.get("bluffsim_stack_key") or ir.GlobalVariable(module, ir.IntType(8), "bluffsim_stack_key")
        get = cgutils.get_or_insert_function(module, ir.FunctionType(_POINTER, [_POINTER]), "PyThread_tss_get")
        setter = ir.FunctionType(ir.IntType(32), [_POINTER, _POINTER])
        put = cgutils.get_or_insert_function(module, setter, "PyThread_tss_set")
        here, top = cgutils.alloca_once(build, ir.IntType(8)), build.call(get, [key])
        depth = build.sub(build.ptrtoint(top, _WORD), build.ptrtoint(here, _WORD))
        with build.if_then(build.icmp_signed("<", depth, _WORD(0))):
            build.call(put, [key, here])
        self._fail_unless(build.icmp_signed("<", depth, _WORD(_MAX_STACK)))


def _changes_items(source: Any, target: Any) -> bool:
    return any(
        isinstance(source, cls) and isinstance(target, cls) and source.dtype != target.dtype
        for cls in (types.List, types.Set)
    )


def _is_stale(method: Any, receiver: Any) -> bool:
    return isinstance(receiver, types.List | types.Set) and receiver.dtype != non_optional(method.this).dtype


def _refreshed_methods(context: Any) -> AbstractContextManager[None]:
    """Resolve a list's or a set's methods again when its item type widens. numba would keep the first ones."""
    original = types.BoundFunction.copy

    def copy(method: Any, this: Any) -> Any:
        is_a_container = isinstance(this, types.List | types.Set)
        return context.resolve_getattr(this, method_name(method)) if is_a_container else original(method, this)

    return patched(types.BoundFunction, copy=copy)


def _checked_calls(context: Any, function_id: Any) -> AbstractContextManager[None]:
    """Reject, with the cause, the calls at which numba would fail with an internal error, and make sets of our type."""
    original = context.resolve_function_type

    def resolve(function: Any, args: Any, kwargs: Any) -> Any:
        if cause := _why_unsupported(key := getattr(function, "typing_key", function), args):
            raise TypingError(cause)
        signature = original(function, args, kwargs)
        is_own_set = key is set and signature and context.callstack[0].func_id is function_id  # and no library's
        return Set(signature.return_type.dtype)(*signature.args) if is_own_set else signature

    return patched(context, resolve_function_type=resolve)


def _why_unsupported(key: Any, args: Sequence[Any]) -> str | None:
    if key in ("set.add", "set.update", set) and any(typ == types.none or _holds_none(typ) for typ in args):
        return "a set cannot hold None: test for it first, or use a number such as -1 in its place"
    if key in (operator.eq, operator.ne, operator.contains) and _compares_none(key, *map(non_optional, args)):
        return "a list or a tuple that may hold None cannot be compared or searched: use a number such as -1"
    if key in INPLACE_BINOPS_TO_OPERATORS.values():
        if isinstance(args[0], types.Array) and not args[0].mutable:
            return OUTLIVES
        if {typ.dtype for typ in args if isinstance(typ, types.Set)} == {types.int64, types.float64}:
            return _SET_TYPE
    return None


def _compares_none(key: Any, first: Any, second: Any) -> bool:
    if key is operator.contains:
        if not isinstance(first, types.List | types.UniTuple):
            return isinstance(first, types.Tuple) and _holds_none(first)
        first = non_optional(first.dtype)
    are_sequences = all(isinstance(typ, types.List | types.BaseTuple) for typ in (first, second))
    return are_sequences and (_holds_none(first) or _holds_none(second))


def _holds_none(typ: Any) -> bool:
    return isinstance(typ, types.Optional) or any(map(_holds_none, parts_of(typ)))


def _is_an_object(typ: Any) -> bool:
    """Return whether a type is an object, which has no identity when compiled. An enum's members do have one."""
    return hasattr(non_optional(typ), "python_class") or hasattr(non_optional(typ), "members")


def _combined(errors: Sequence[Exception]) -> Any:
    return TypingError(NEXT_ERROR.join(map(str, errors)))


def _narrows(source: Any, target: Any) -> bool:
    source, target = non_optional(source), non_optional(target)
    if isinstance(source, types.Float):
        return _is_integer(target)
    return isinstance(source, types.Integer) and isinstance(target, types.Boolean)


def _is_integer(typ: Any) -> bool:
    return isinstance(typ, types.Integer | types.Boolean)


@register_pass(mutates_CFG=True, analysis_only=False)
class _StrictLowering(NativeLowering):  # type: ignore[misc]
    _name = "bluffsim_strict_lowering"
    lowering_class = _StrictLower


@register_pass(mutates_CFG=True, analysis_only=False)
class _StrictTyping(NopythonTypeInference):  # type: ignore[misc]
    _name = "bluffsim_strict_typing"

    def run_pass(self, state: Any) -> bool:
        declared = state.return_type
        with (
            _refreshed_methods(state.typingctx),
            _checked_calls(state.typingctx, state.func_id),
            typing_empty_containers(state.func_ir),
        ):
            self._infer(state)
            while repair(state):
                state.return_type = declared
                self._infer(state)
        return True

    def _infer(self, state: Any) -> Any:
        """Infer types, and raise with every error. numba finds them all, but reports only the first."""
        try:
            return super().run_pass(state)
        except TypingError as first:
            if state.func_id.modname.startswith(DESUGAR_PREFIX):  # only the last message would say who called it
                raise
            inferer = Inferer(state.typingctx, state.func_ir, WarningsFixer(NumbaWarning))
            with state.typingctx.callstack.register(state.targetctx.target, inferer, state.func_id, state.args):
                for position, (name, typ) in enumerate(zip(state.func_ir.arg_names, state.args, strict=True)):
                    inferer.seed_argument(name, position, typ)
                inferer.build_constraint()
                errors = inferer.propagate(raise_errors=False)
            raise _combined(errors or [first]) from None


@register_pass(mutates_CFG=False, analysis_only=False)
class _StrictLambdas(FunctionPass):  # type: ignore[misc]
    """Compiles a lambda that is passed on, as to `sorted`, with our checks. numba would give it none."""

    _name = "bluffsim_strict_lambdas"

    def __init__(self) -> None:
        super().__init__()

    def run_pass(self, state: Any) -> bool:
        for block in state.func_ir.blocks.values():
            for reference in (stmt.value for stmt in block.find_insts(Assign) if isinstance(stmt.value, Global)):
                if is_jitted(reference.value) and not reference.value.targetoptions.get("boundscheck"):
                    reference.value = jit(reference.value.py_func, StrictCompiler, **CHECKED_OPTIONS)
        return True


@register_pass(mutates_CFG=True, analysis_only=False)
class _InlineClosures(InlineClosureLikes):  # type: ignore[misc]
    """numba's pass, without its shortcut for `np.array([... for ...])`, which cannot loop over cards."""

    _name = "bluffsim_inline_closures"

    def run_pass(self, state: Any) -> Any:
        with patched(inline_closurecall, enable_inline_arraycall=False):
            return super().run_pass(state)


class StrictCompiler(CompilerBase):  # type: ignore[misc]
    def define_pipelines(self) -> list[Any]:
        passes = DefaultPassBuilder.define_nopython_pipeline(self.state)
        passes.add_pass_after(FlagUnassigned, InlineClosureLikes)
        passes.add_pass_after(_StrictLambdas, MakeFunctionToJitFunction)
        passes.add_pass_after(NoteUnknown, NopythonTypeInference)
        replacements = {NativeLowering: _StrictLowering, InlineClosureLikes: _InlineClosures}
        replacements[NopythonTypeInference] = _StrictTyping
        # NopythonRewrites fuses array operations into one loop, which computes in other types than numpy would.
        passes.passes = [
            (replacements.get(stage, stage), name) for stage, name in passes.passes if stage is not NopythonRewrites
        ]
        passes.finalize()
        return [passes]
