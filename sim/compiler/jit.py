"""The decorators that compile the engine's code, its cached entry points, and intrinsics for raw memory."""

import ctypes
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TypeVar, cast

import numpy as np
from llvmlite import binding, ir
from numba import cfunc, from_dtype, types
from numba.core import cgutils
from numba.core.compiler import Flags
from numba.core.registry import cpu_target
from numba.core.runtime import rtsys
from numba.extending import intrinsic, overload, register_jitable

from bluffsim.sim.compiler import cache
from bluffsim.sim.compiler.backend.linking import is_self_contained, whole_program_linking
from bluffsim.sim.compiler.backend.lists import pooled_lists
from bluffsim.sim.compiler.backend.numba_config import jit, pinned_config
from bluffsim.sim.compiler.backend.sets import bit_sets
from bluffsim.sim.compiler.backend.speedups import faster_compiling
from bluffsim.sim.compiler.lane_loops import LaneLoopCompiler

F = TypeVar("F", bound=Callable[..., Any])

# Nothing but an entry point is called from Python, so nothing else needs a wrapper, which is slow to compile.
INTERNAL_OPTIONS = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True}
INLINE_OPTIONS = {**INTERNAL_OPTIONS, "forceinline": True, "error_model": "numpy", "_nrt": False, "boundscheck": False}

LlvmOptions = Sequence[tuple[str, int, int]]  # each has a name, the value to compile with, and LLVM's default
# This lets LLVM copy a loop for each outcome of a test that is the same in every lane, such as `if rules.miscount`.
# Each copy is then simplified for its case, and its numbers can be narrower.
UNSWITCHING: LlvmOptions = [("unswitch-threshold", 600, 50)]
# A lane loop cannot be vectorised once LLVM has vectorised a loop inside it.
NO_INNER_VECTORS: LlvmOptions = [("force-vector-width", 1, 0), ("force-vector-interleave", 1, 0)]


def kernel(function: F) -> F:
    """Compile one step of a game. Reference counting is off, since it is costly in a hot loop."""
    function.is_kernel = True  # type: ignore[attr-defined]
    return cast(F, jit(function, LaneLoopCompiler, error_model="numpy", _nrt=False, **INTERNAL_OPTIONS))


def shared(function: F) -> F:
    """Mark a small function that is inlined in compiled code, and is plain Python everywhere else."""
    return cast(F, register_jitable(**INLINE_OPTIONS)(function))


def compiled_as(implementation: Callable[..., Any]) -> Callable[[F], F]:
    """Return a decorator that gives a Python function a different body, `implementation`, in compiled code."""

    def register(function: F) -> F:
        overload(function, strict=False, jit_options=INLINE_OPTIONS)(lambda *args, **kwargs: implementation)
        function.compiled = implementation  # type: ignore[attr-defined]
        return function

    return register


def llvm_intrinsic(typer: Callable[..., Any]) -> Callable[..., Any]:
    """Define a function that generates LLVM instructions, as numba's `intrinsic` does."""
    return cast(Callable[..., Any], intrinsic(typer))


def call_inlined(context: Any, builder: Any, function: Callable[..., Any], signature: Any, args: Any) -> Any:
    """Emit an inlined call from an intrinsic. `compile_internal` may leave a call, which prevents vectorising."""
    flags = Flags()
    flags.forceinline, flags.nrt = True, context.enable_nrt
    compiled = context.compile_subroutine(builder, function, signature, flags=flags)
    return context.call_internal(builder, compiled.fndesc, signature, args)


ENTRY_TYPE = ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_int64)


class EntryPoint:
    """Machine code that takes an address and returns a number. It runs without the GIL."""

    def __init__(self, library: Any, symbol: str) -> None:
        self._library = library
        self.address: int = library.get_pointer_to_function(symbol)
        self.call: Callable[[int], int] = ENTRY_TYPE(self.address)


_entries: dict[str, EntryPoint] = {}
_entries_lock = threading.RLock()


def entry_point(
    key: str,
    build: Callable[[], Callable[[int], int]],
    on_compile: Callable[[], None] | None = None,
    options: LlvmOptions = (),
) -> EntryPoint:
    """Return the entry point for `key` from memory or from the disk, or else compile the result of `build()`."""
    with _entries_lock:
        if key not in _entries:
            with pinned_config():
                if (entry := _load(key)) is None:
                    if on_compile:
                        on_compile()
                    library, symbol = compile_entry(key, build, options)
                    if is_self_contained(library):
                        cache.save(key, (library.serialize_using_object_code(), symbol))
                    entry = EntryPoint(library, symbol)
            _entries[key] = entry
        return _entries[key]


@contextmanager
def _llvm_options(options: LlvmOptions) -> Iterator[None]:
    for name, setting, _ in options:
        binding.set_option("", f"-{name}={setting}")
    try:
        yield
    finally:
        for name, _, default in options:
            binding.set_option("", f"-{name}={default}")


def _load(key: str) -> EntryPoint | None:
    if (stored := cache.load(key)) is None:
        return None
    code, symbol = stored
    context = cpu_target.target_context
    rtsys.initialize(context)
    return EntryPoint(context.codegen().unserialize_library(code), symbol)


def compile_entry(key: str, build: Callable[[], Callable[[int], int]], options: LlvmOptions) -> tuple[Any, str]:
    """Compile the result of `build()`, whatever is in the cache, and return its library and its symbol."""
    with pinned_config(), faster_compiling(), whole_program_linking(), pooled_lists(), bit_sets():
        function = build()
        function.__qualname__ = f"{function.__name__}_{key}"  # symbols are shared by the whole process
        compile_as_c = cfunc(
            types.int64(types.voidptr), error_model="numpy", _nrt=False, pipeline_class=LaneLoopCompiler
        )
        with _llvm_options(options):
            compiled = compile_as_c(function)
    return compiled._library, compiled.native_name


def record_at(layout: np.dtype[Any]) -> Callable[[int], Any]:
    """Return a compiled function that views the memory at an address as a record of this layout."""
    return _at(from_dtype(layout))


def numbers_at(dtype: type[np.generic]) -> Callable[[int], Any]:
    """Return a compiled function that views the memory at an address as a pointer to numbers of this type."""
    return _at(pointer_to(dtype))


def pointer_to(dtype: type[np.generic]) -> Any:
    """Return the numba type of the pointers that `numbers_at` and `stack_array` give."""
    return types.CPointer(from_dtype(np.dtype(dtype)))


def _at(typ: Any) -> Callable[[int], Any]:
    @llvm_intrinsic
    def at(_: Any, address: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            if address != types.voidptr:
                return builder.inttoptr(args[0], context.get_value_type(typ))
            if isinstance(typ, types.Record):  # an entry's own argument: LLVM may read it ahead of any branch
                builder.function.args[-1].attributes.dereferenceable = typ.size
                builder.function.args[-1].attributes.align = 64
            return builder.bitcast(args[0], context.get_value_type(typ))

        return typ(types.voidptr if address == types.voidptr else types.int64), generate

    return at


@llvm_intrinsic
def address_of(_: Any, record: Any) -> Any:
    """Return the address of a record, or the one that a pointer holds."""
    return types.int64(record), lambda context, builder, signature, args: builder.ptrtoint(args[0], ir.IntType(64))


@llvm_intrinsic
def array_at(_: Any, address: Any, length: Any) -> Any:
    """Return the floats at an address as an array that owns no memory. numba's `carray` needs reference counting."""
    typ = types.float64[::1]

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        array, size = context.make_array(typ)(context, builder), context.get_constant(types.intp, 8)
        data = builder.inttoptr(args[0], array.data.type)
        context.populate_array(array, data=data, shape=[args[1]], strides=[size], itemsize=size, meminfo=None)
        return array._getvalue()

    return typ(types.int64, types.int64), generate


def stack_array(dtype: type[np.generic], count: int) -> Callable[[], Any]:
    """Return a compiled function that allocates numbers on its caller's stack, where nothing aliases them."""
    number = from_dtype(np.dtype(dtype))

    @llvm_intrinsic
    def allocate(_: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            return cgutils.alloca_once(builder, context.get_value_type(number), size=count)

        return types.CPointer(number)(), generate

    return allocate


def stack_record(layout: np.dtype[Any]) -> Callable[[], Any]:
    """Return a compiled function that allocates an uninitialised record on its caller's stack."""
    typ = from_dtype(layout)

    @llvm_intrinsic
    def allocate(_: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            words = cgutils.alloca_once(builder, ir.IntType(64), size=layout.itemsize // 8)
            words.align = 64
            return builder.bitcast(words, context.get_value_type(typ))

        return typ(), generate

    return allocate


@llvm_intrinsic
def prefetch(_: Any, address: Any) -> Any:
    """Start to bring the memory at an address into the processor's cache, without waiting for it."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        read, keep, data = map(cgutils.int32_t, (0, 3, 1))
        typ = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, *[cgutils.int32_t] * 3])
        fetch = cgutils.get_or_insert_function(builder.module, typ, "llvm.prefetch.p0")
        builder.call(fetch, [builder.inttoptr(args[0], cgutils.voidptr_t), read, keep, data])
        return context.get_dummy_value()

    return types.none(types.int64), generate


@llvm_intrinsic
def call_entry(_: Any, address: Any, argument: Any) -> Any:
    """Call an `EntryPoint` from compiled code, with an entry's own argument or with a record."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        pointer = builder.bitcast(args[1], cgutils.voidptr_t)
        function = ir.FunctionType(ir.IntType(64), [pointer.type])
        return builder.call(builder.inttoptr(args[0], function.as_pointer()), [pointer])

    return types.int64(types.int64, argument), generate


@llvm_intrinsic
def shifted(_: Any, pointer: Any, count: Any) -> Any:
    """Return a pointer, such as one from `stack_array`, moved on by so many numbers."""
    return pointer(pointer, types.int64), lambda context, builder, signature, args: builder.gep(args[0], [args[1]])
