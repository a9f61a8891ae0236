"""A compiler pass: reading a variable that was not assigned on the path taken raises, as it does in Python."""

from typing import Any

from numba.core import ir
from numba.core.analysis import compute_cfg_from_blocks
from numba.core.compiler_machinery import FunctionPass, register_pass
from numba.core.ir_utils import build_definitions

from bluffsim.sim.compiler.jit import shared


@shared
def _require(assigned: bool) -> None:
    if not assigned:
        raise UnboundLocalError


@register_pass(mutates_CFG=False, analysis_only=False)
class FlagUnassigned(FunctionPass):  # type: ignore[misc]
    """Each variable in doubt gets a flag, which is set beside it and tested where it is read."""

    _name = "bluffsim_flag_unassigned"

    def __init__(self) -> None:
        super().__init__()

    def run_pass(self, state: Any) -> bool:
        blocks = state.func_ir.blocks
        doubts = _doubtful_reads(blocks)
        if not doubts:
            return False
        first = blocks[min(blocks)]
        scope, names = first.scope, sorted({name for names in doubts.values() for name in names})
        flags = {name: scope.redefine(f"assigned_{place}_", first.loc) for place, name in enumerate(names)}
        for block in blocks.values():
            body = [ir.Assign(ir.Const(False, first.loc), flag, first.loc) for flag in flags.values() if block is first]
            for step in block.body:
                for name in doubts.get(id(step), ()):
                    require, nothing = scope.make_temp(step.loc), scope.make_temp(step.loc)
                    body.append(ir.Assign(ir.Global("_require", _require, step.loc), require, step.loc))
                    body.append(ir.Assign(ir.Expr.call(require, [flags[name]], (), step.loc), nothing, step.loc))
                body.append(step)
                if isinstance(step, ir.Assign) and step.target.name in flags:
                    body.append(ir.Assign(ir.Const(True, step.loc), flags[step.target.name], step.loc))
            block.body = body
        state.func_ir._definitions = build_definitions(blocks)
        return True


def _doubtful_reads(blocks: dict[int, Any]) -> dict[int, list[str]]:
    """For each statement, by its id, the variables that it reads and some path to it does not assign."""
    graph = compute_cfg_from_blocks(blocks)
    assigns = {label: {step.target.name for step in block.find_insts(ir.Assign)} for label, block in blocks.items()}
    every = set[str]().union(*assigns.values())
    sure = {label: set() if label == min(blocks) else every for label in blocks}
    while True:
        before = dict(sure)
        for label in blocks:
            sure[label] = sure[label].intersection(*(sure[at] | assigns[at] for at, _ in graph.predecessors(label)))
        if sure == before:
            break
    doubts = {}
    for label, block in blocks.items():
        assigned = set(sure[label])
        for step in block.body:
            read = [variable.name for variable in step.list_vars()]
            if isinstance(step, ir.Assign):
                read.remove(step.target.name)
            if unsure := sorted(name for name in every.intersection(read) - assigned if not name.startswith("$")):
                doubts[id(step)] = unsure
            if isinstance(step, ir.Assign):
                assigned.add(step.target.name)
    return doubts
