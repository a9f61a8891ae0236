"""Tells LLVM that in a kernel's `for i in lanes:`, no lane touches another's memory.

Otherwise it compares every pair of columns for overlap each time such a loop starts, which takes longer than the loop.
"""

from typing import Any

from llvmlite import ir
from numba.core import compiler, lowering, typed_passes
from numba.core.analysis import compute_cfg_from_blocks
from numba.core.compiler_machinery import register_pass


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

    @staticmethod
    def _starts_lane_loop(block: Any) -> bool:
        return any(start.value.name.partition(".")[0] == "lanes" for start in block.find_exprs("getiter"))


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
