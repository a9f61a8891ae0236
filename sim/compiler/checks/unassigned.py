"""A pass that `strict` runs, so that reading a variable which the path taken did not assign raises, as in Python."""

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
    """Gives each variable that may be unassigned a flag, which is set with it and tested where it is read."""

    _name = "bluffsim_flag_unassigned"

    def __init__(self) -> None:
        super().__init__()

    def run_pass(self, state: Any) -> bool:
        blocks = state.func_ir.blocks
        unsafe = _unsafe_reads(blocks)
        if not unsafe:
            return False
        first = blocks[min(blocks)]
        scope, names = first.scope, sorted({name for names in unsafe.values() for name in names})
        flags = {name: scope.redefine(f"assigned_{position}_", first.loc) for position, name in enumerate(names)}
        for block in blocks.values():
            body = [ir.Assign(ir.Const(False, first.loc), flag, first.loc) for flag in flags.values() if block is first]
            for stmt in block.body:
                for name in unsafe.get(id(stmt), ()):
                    require, nothing = scope.make_temp(stmt.loc), scope.make_temp(stmt.loc)
                    body.append(ir.Assign(ir.Global("_require", _require, stmt.loc), require, stmt.loc))
                    body.append(ir.Assign(ir.Expr.call(require, [flags[name]], (), stmt.loc), nothing, stmt.loc))
                body.append(stmt)
                if isinstance(stmt, ir.Assign) and stmt.target.name in flags:
                    body.append(ir.Assign(ir.Const(True, stmt.loc), flags[stmt.target.name], stmt.loc))
            block.body = body
        state.func_ir._definitions = build_definitions(blocks)
        return True


def _unsafe_reads(blocks: dict[int, Any]) -> dict[int, list[str]]:
    """Return, by the id of each statement, the variables that it reads and that some path to it does not assign."""
    graph = compute_cfg_from_blocks(blocks)
    assigns = {label: {stmt.target.name for stmt in block.find_insts(ir.Assign)} for label, block in blocks.items()}
    every = set[str]().union(*assigns.values())
    sure = {label: set() if label == min(blocks) else every for label in blocks}
    while True:
        before = dict(sure)
        for label in blocks:
            sure[label] = sure[label].intersection(*(sure[at] | assigns[at] for at, _ in graph.predecessors(label)))
        if sure == before:
            break
    unsafe = {}
    for label, block in blocks.items():
        assigned = set(sure[label])
        for stmt in block.body:
            read = [variable.name for variable in stmt.list_vars()]
            if isinstance(stmt, ir.Assign):
                read.remove(stmt.target.name)
            if unsure := sorted(name for name in every.intersection(read) - assigned if not name.startswith("$")):
                unsafe[id(stmt)] = unsure
            if isinstance(stmt, ir.Assign):
                assigned.add(stmt.target.name)
    return unsafe
