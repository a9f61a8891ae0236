"""`for i in each_lane(t):` promises that no lane touches another's memory, and this passes the promise on to LLVM.

Otherwise it compares every pair of columns for overlap each time such a loop starts, which takes longer than the loop.
"""

from typing import Any, Protocol

from llvmlite import ir
from numba import types
from numba.core import compiler, lowering, typed_passes
from numba.core.analysis import compute_cfg_from_blocks
from numba.core.compiler_machinery import register_pass
from numba.core.ir_utils import get_definition, guard
from numba.extending import lower_builtin, type_callable


class _HasLanes(Protocol):
    width: int


def each_lane(t: _HasLanes) -> range:
    """A block's lanes, for a loop whose turns could be taken in any order, or all at once."""
    return range(t.width)


def side_by_side(count: int) -> range:
    """The same promise, for any other range."""
    return range(count)


def _range_in_place(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    """Not a call, even an inlined one: LLVM would shape the loop before it knew the step, and not vectorise it."""
    (kind,), (given,) = signature.args, args
    if isinstance(kind, types.Record):
        given, kind = context.get_getattr(kind, "width")(context, builder, kind, given, "width"), types.int64
    count = context.cast(builder, given, kind, types.int64)
    return context.get_function(range, signature.return_type(types.int64))(builder, [count])


_PROMISES = (each_lane, side_by_side)
for _promise in _PROMISES:
    type_callable(_promise)(lambda context: lambda given: types.range_state64_type)
    lower_builtin(_promise, types.Any)(_range_in_place)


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
        accesses = _Distinct(self.module)
        independent = self.module.add_metadata(["llvm.loop.parallel_accesses", accesses])
        for instruction in (instruction for block in self.function.blocks for instruction in block.instructions):
            if instruction.opname in ("load", "store", "call"):
                instruction.set_metadata("llvm.access.group", accesses)
        for loop in compute_cfg_from_blocks(self.blocks).loops().values():
            if any(self._starts_lane_loop(self.blocks[entry]) for entry in loop.entries):
                hints = _Distinct(self.module)
                hints.operands = (hints, independent)
                for block in (self.blocks[label] for label in loop.body):
                    if loop.header in block.terminator.get_targets():
                        self._last_instructions[id(block)].set_metadata("llvm.loop", hints)
        return result

    def lower_block(self, block: Any) -> None:
        super().lower_block(block)
        self._last_instructions[id(block)] = self.builder.block.terminator

    def _starts_lane_loop(self, block: Any) -> bool:
        sources = (guard(get_definition, self.func_ir, start.value) for start in block.find_exprs("getiter"))
        callees = (self.typeof(source.func.name) for source in sources if getattr(source, "op", "") == "call")
        return any(getattr(callee, "typing_key", None) in _PROMISES for callee in callees)


@register_pass(mutates_CFG=True, analysis_only=False)
class _Lowering(typed_passes.NativeLowering):  # type: ignore[misc]
    _name = "lower_with_lane_loops"
    lowering_class = _Lower


class LaneLoops(compiler.CompilerBase):  # type: ignore[misc]
    """numba's usual pipeline, with the lowering above."""

    def define_pipelines(self) -> list[Any]:
        pipeline = compiler.DefaultPassBuilder.define_nopython_pipeline(self.state)
        pipeline.passes = [
            (_Lowering if step is typed_passes.NativeLowering else step, what) for step, what in pipeline.passes
        ]
        pipeline.finalize()
        return [pipeline]
