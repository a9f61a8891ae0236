"""`for i in each_lane(t):` promises that no lane touches another's memory, and marks the loop for `simd/`."""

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
    """A block's lanes, for a loop whose turns could be taken in any order, or all at once."""
    return range(t.width)


def lane_range(count: int) -> range:
    """The same, for so many lanes."""
    return range(count)


def independent_range(count: int) -> range:
    """The same promise, for plain sums over arrays, which LLVM vectorises well once it need not check for overlap."""
    return range(count)


class _Lanes(types.SimpleIteratorType):  # type: ignore[misc]
    """Not numba's `range`, whose three counters LLVM does not always make one."""


_LANES, _PROMISES = _Lanes("lanes", types.int64), (each_lane, lane_range, independent_range)
_FIELDS = [("last", types.EphemeralPointer(types.int64)), ("count", types.int64)]
register_model(_Lanes)(lambda manager, kind: models.StructModel(manager, kind, _FIELDS))


def _first_lane(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    (kind,), (given,) = signature.args, args
    if isinstance(kind, types.Record):
        given, kind = context.get_getattr(kind, "width")(context, builder, kind, given, "width"), types.int64
    lanes = context.make_helper(builder, _LANES)
    lanes.count = context.cast(builder, given, kind, types.int64)
    lanes.last = cgutils.alloca_once_value(builder, lanes.count.type(-1))
    return lanes._getvalue()


for _promise in _PROMISES:
    type_callable(_promise)(lambda context: lambda given: _LANES)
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
    """llvmlite has no other way to write such a node."""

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
            self._keep_apart()
        accesses = _Distinct(self.module)
        for instruction in (instruction for block in self.function.blocks for instruction in block.instructions):
            if instruction.opname in ("load", "store", "call"):
                instruction.set_metadata("llvm.access.group", accesses)
        ours = [[MARK], ["llvm.loop.unroll.disable"], ["llvm.loop.vectorize.enable", cgutils.false_bit]]
        for loop in compute_cfg_from_blocks(self.blocks).loops().values():
            if promises := {promise for entry in loop.entries for promise in self._promises(self.blocks[entry])}:
                hints = _Distinct(self.module)
                wanted = [["llvm.loop.parallel_accesses", accesses]] if independent_range in promises else ours
                hints.operands = (hints, *map(self.module.add_metadata, wanted))
                for block in (self.blocks[label] for label in loop.body):
                    if loop.header in block.terminator.get_targets():
                        self._last_instructions[id(block)].set_metadata("llvm.loop", hints)
        return result

    def _keep_apart(self) -> None:
        """A kernel stays a function, which is quicker to compile and shows in a profile. It may read all its block."""
        self.function.attributes.add("noinline")
        for argument, kind in zip(self.call_conv.get_arguments(self.function), self.fndesc.argtypes, strict=False):
            if isinstance(kind, types.Record):
                argument.attributes.dereferenceable, argument.attributes.align = kind.size, 8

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
    """numba's usual pipeline, with the lowering above."""

    def define_pipelines(self) -> list[Any]:
        pipeline = compiler.DefaultPassBuilder.define_nopython_pipeline(self.state)
        pipeline.passes = [
            (_Lowering if step is typed_passes.NativeLowering else step, what) for step, what in pipeline.passes
        ]
        pipeline.finalize()
        return [pipeline]
