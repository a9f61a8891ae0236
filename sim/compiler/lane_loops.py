"""Loops whose iterations are independent, for the games' kernels, and the numba pipeline that marks them for `simd/`.

`for i in each_lane(t):` promises that no lane touches another's memory.
"""

from typing import Any, Protocol

from llvmlite import ir
from numba import types
from numba.core import cgutils, compiler, lowering, typed_passes
from numba.core.analysis import compute_cfg_from_blocks
from numba.core.compiler_machinery import register_pass
from numba.core.imputils import RefType, iternext_impl
from numba.core.ir_utils import get_definition, guard
from numba.extending import lower_builtin, models, register_model, type_callable

from bluffsim.sim.compiler.simd.vectoriser import MARK


class _HasLanes(Protocol):
    width: int


def each_lane(t: _HasLanes) -> range:
    """Return the lanes of a block, for a loop whose iterations could run in any order, or all at once."""
    return range(t.width)


def lane_range(count: int) -> range:
    """Return `count` lanes, with the same promise as `each_lane`."""
    return range(count)


def independent_range(count: int) -> range:
    """Return a range with the same promise, for simple array loops that LLVM's own vectoriser handles well."""
    return range(count)


class _Lanes(types.SimpleIteratorType):  # type: ignore[misc]
    """An iterator with one counter. numba's `range` has three, which LLVM does not always merge."""


_LANES, _PROMISES = _Lanes("lanes", types.int64), (each_lane, lane_range, independent_range)
_FIELDS = [("last", types.EphemeralPointer(types.int64)), ("count", types.int64)]
register_model(_Lanes)(lambda manager, typ: models.StructModel(manager, typ, _FIELDS))


def _first_lane(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    (typ,), (source,) = signature.args, args
    if isinstance(typ, types.Record):
        source, typ = context.get_getattr(typ, "width")(context, builder, typ, source, "width"), types.int64
    lanes = context.make_helper(builder, _LANES)
    lanes.count = context.cast(builder, source, typ, types.int64)
    lanes.last = cgutils.alloca_once_value(builder, lanes.count.type(-1))
    return lanes._getvalue()


for _promise in _PROMISES:
    type_callable(_promise)(lambda context: lambda source: _LANES)
    lower_builtin(_promise, types.Any)(_first_lane)


@lower_builtin("iternext", _Lanes)  # type: ignore[untyped-decorator]
@iternext_impl(RefType.UNTRACKED)  # type: ignore[untyped-decorator]
def _next_lane(context: Any, builder: Any, signature: Any, args: Any, result: Any) -> None:
    lanes = context.make_helper(builder, _LANES, value=args[0])
    lane = builder.add(builder.load(lanes.last), lanes.count.type(1), flags=["nsw"])
    builder.store(lane, lanes.last)
    result.set_valid(builder.icmp_signed("<", lane, lanes.count))
    result.yield_(lane)


class _Distinct(ir.MDValue):  # type: ignore[misc]
    """A `distinct` metadata node, which llvmlite has no other way to write."""

    def __init__(self, module: Any) -> None:
        super().__init__(module, (), name=str(len(module.metadata)))

    def descr(self, buffer: list[str]) -> None:
        buffer.append("distinct ")
        super().descr(buffer)


class _Lower(lowering.Lower):  # type: ignore[misc]
    def lower_function_body(self) -> Any:
        self._last_instructions: dict[int, Any] = {}
        result = super().lower_function_body()
        if getattr(self.func_ir.func_id.func, "is_kernel", False) and not self.fndesc.inline:
            self._mark_kernel()
        accesses = _Distinct(self.module)
        for instruction in (instruction for block in self.function.blocks for instruction in block.instructions):
            if instruction.opname in ("load", "store", "call"):
                instruction.set_metadata("llvm.access.group", accesses)
        simd_hints = [[MARK], ["llvm.loop.unroll.disable"], ["llvm.loop.vectorize.enable", cgutils.false_bit]]
        for loop in compute_cfg_from_blocks(self.blocks).loops().values():
            if promises := {promise for entry in loop.entries for promise in self._promises(self.blocks[entry])}:
                hints = _Distinct(self.module)
                properties = (
                    [["llvm.loop.parallel_accesses", accesses]] if independent_range in promises else simd_hints
                )
                hints.operands = (hints, *map(self.module.add_metadata, properties))
                for block in (self.blocks[label] for label in loop.body):
                    if loop.header in block.terminator.get_targets():
                        self._last_instructions[id(block)].set_metadata("llvm.loop", hints)
        return result

    def _mark_kernel(self) -> None:
        """Keep a kernel out of line, which compiles faster and shows in a profile. Mark its block as safe to read."""
        self.function.attributes.add("noinline")
        for argument, typ in zip(self.call_conv.get_arguments(self.function), self.fndesc.argtypes, strict=False):
            if isinstance(typ, types.Record):
                argument.attributes.dereferenceable, argument.attributes.align = typ.size, 8

    def lower_block(self, block: Any) -> None:
        super().lower_block(block)
        self._last_instructions[id(block)] = self.builder.block.terminator

    def _promises(self, block: Any) -> list[Any]:
        sources = (guard(get_definition, self.func_ir, start.value) for start in block.find_exprs("getiter"))
        callees = (self.typeof(source.func.name) for source in sources if getattr(source, "op", "") == "call")
        return [callee.typing_key for callee in callees if getattr(callee, "typing_key", None) in _PROMISES]


@register_pass(mutates_CFG=True, analysis_only=False)
class _Lowering(typed_passes.NativeLowering):  # type: ignore[misc]
    _name = "lower_with_lane_loops"
    lowering_class = _Lower


class LaneLoopCompiler(compiler.CompilerBase):  # type: ignore[misc]
    """numba's default pipeline, with a lowering pass that marks lane loops."""

    def define_pipelines(self) -> list[Any]:
        pipeline = compiler.DefaultPassBuilder.define_nopython_pipeline(self.state)
        pipeline.passes = [
            (_Lowering if step is typed_passes.NativeLowering else step, description)
            for step, description in pipeline.passes
        ]
        pipeline.finalize()
        return [pipeline]
