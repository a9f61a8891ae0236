"""Traces machine instructions back to the user's lines, to say why a loop is not vectorised. `profile` asks for it.

LLVM keeps an instruction's debug location through all its optimisations. Ours name a line and a file, and no more.
"""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from llvmlite import ir
from numba.core.lowering import Lower

from bluffsim.sim.compiler.backend import optimiser
from bluffsim.sim.compiler.backend.patching import patched
from bluffsim.sim.compiler.diagnostics import Problem
from bluffsim.sim.compiler.program import Program
from bluffsim.sim.compiler.simd.builder import Registers
from bluffsim.sim.compiler.simd.llvm_ir import Instruction, NotVectorisableError
from bluffsim.sim.compiler.simd.vectoriser import vectorised

# By the text of an instruction that cannot be vectorised. The first that matches counts.
_CAUSES = {
    r"@NRT_|@bluffsim_pool|@new_block": "It makes or uses a list, a set, a dict, a string or an array",
    r"@(?:llvm\.)?(exp|log\w*|pow|a?(?:sin|cos|tan)h?)\b": r"It calls \1, whose vector form rounds differently",
    r"^store |@llvm\.mem": "It writes to view.memory or to an array",
    r"^load ": "It looks something up, in an array or the history, inside a loop",
    r"<\d+ x ": "It has a loop that the compiler has already vectorised within one game",
    r"call i32 ": "It calls a function that cannot be inlined, such as a recursive one",
    r"": "It uses an operation that cannot be vectorised",
}
_ALLOCATES, *_, _OTHER = _CAUSES.values()


@contextmanager
def recording_scalar_lines(program: Program) -> Iterator[list[Problem]]:
    """Yield a list of the lines that keep the lane loops that are compiled inside the `with` from being vectorised."""
    problems: list[Problem] = []
    lower_inst = Lower.lower_inst

    def lower_with_line(lower: Any, inst: Any) -> None:
        if (file := lower.func_ir.func_id.func.__code__.co_filename) in program.files:
            _set_line(lower.builder, file, inst.loc.line)
        lower_inst(lower, inst)

    def vectorise_and_record(module: str, registers: Registers) -> str:
        def record(error: NotVectorisableError) -> None:
            found = [(_cause(inst), *place) for inst in error.instructions if (place := _place(module, inst))]
            problems.extend(found or [program.problem("It has a loop of a shape that cannot be vectorised")])

        try:
            return vectorised(module, registers, record)
        except Exception:  # the optimiser then leaves every loop scalar
            record(NotVectorisableError())
            raise

    with patched(Lower, lower_inst=lower_with_line), patched(optimiser, vectorised=vectorise_and_record):
        yield problems
    allocating = {problem[1:] for problem in problems if problem[0] == _ALLOCATES}  # which explains all else there
    kept = {problem for problem in problems if problem[0] == _ALLOCATES or problem[1:] not in allocating}
    problems[:] = sorted({problem for problem in kept if problem[0] != _OTHER} or kept)


def _set_line(builder: Any, file: str, line: int) -> None:
    """Give this line to the instructions that follow."""
    module, function = builder.module, builder.function
    if "dbg" not in function.metadata:
        source = module.add_debug_info("DIFile", {"filename": os.fsencode(file).hex(), "directory": ""})
        about = {"language": ir.DIToken("DW_LANG_C"), "file": source, "emissionKind": ir.DIToken("NoDebug")}
        unit = module.add_debug_info("DICompileUnit", about, is_distinct=True)
        module.add_named_metadata("llvm.dbg.cu", unit)
        if "llvm.module.flags" not in module.namedmetadata:
            module.add_named_metadata("llvm.module.flags", [ir.IntType(32)(2), "Debug Info Version", ir.IntType(32)(3)])
        about = {"file": source, "unit": unit, "isDefinition": True}
        function.set_metadata("dbg", module.add_debug_info("DISubprogram", about, is_distinct=True))
    builder.debug_metadata = module.add_debug_info("DILocation", {"line": line, "scope": function.metadata["dbg"]})


def _place(module: str, inst: Instruction) -> tuple[str, int] | None:
    """Return the file and the line of an instruction, unless it has none or LLVM has merged several."""

    def field(node: str, name: str) -> str:
        start = module.find(f"\n{node} = ") + 1
        match = re.search(rf'\b{name}: "?([!\w]+)', module[start : module.find("\n", start)]) if node else None
        return match[1] if match else ""

    line = int(field(inst.location, "line") or 0)
    file = field(field(field(inst.location, "scope"), "file"), "filename")
    return (os.fsdecode(bytes.fromhex(file)), line) if line else None


def _cause(inst: Instruction) -> str:
    return next(match.expand(cause) for pattern, cause in _CAUSES.items() if (match := re.search(pattern, inst.text)))
