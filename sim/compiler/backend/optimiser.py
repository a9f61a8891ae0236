"""Optimises and vectorises the LLVM module of an entry point, once `linking` has put it together."""

import logging
import re
from typing import Any

from llvmlite import binding

from bluffsim.sim.compiler.backend.memory_pool import hide_pool, link_pool
from bluffsim.sim.compiler.simd.builder import Registers
from bluffsim.sim.compiler.simd.ranges import USUALLY_SHORT
from bluffsim.sim.compiler.simd.vectoriser import vectorised

_ATOMIC_COUNT = re.compile(r"(?m)^define .* @NRT_(incref|decref)\(.*\n(?:.*\n)*?\}$")
_STARTS_THREADS = "@numba_parallel_for"  # as a library's `parallel=True` does
# No list or array leaves the call of an entry point, so unless that starts threads, no other counts its references.
_COUNTING = """define internal void @NRT_{name}(ptr %memory) alwaysinline {{
start:
  %is_none = icmp eq ptr %memory, null
  br i1 %is_none, label %end, label %count
count:
  %old = load i64, ptr %memory
  %new = add i64 %old, {change}
  store i64 %new, ptr %memory
  %is_unused = icmp eq i64 %new, 0
  br i1 %is_unused, label %free, label %end
free:
  {free}br label %end
end:
  ret void
}}"""
_COUNTS = {
    "incref": _COUNTING.format(name="incref", change=1, free=""),
    "decref": _COUNTING.format(name="decref", change=-1, free="call void @NRT_MemInfo_call_dtor(ptr %memory)\n  "),
}


def optimised(module: Any, codegen: Any) -> Any:
    """Return the optimised module. `codegen` is numba's code generator for the target processor."""
    binding.set_option("", "-unroll-runtime=false")  # it makes two loops of each, and vectors would take both
    try:
        _run(module, codegen, "sroa", "instruction_combine", "refprune")  # before inlining hides which paths raise
        _run_standard(module, codegen, loop_vectorize=False, opt=1)  # this lets numba drop needless references
        starts_threads = any(function.name == _STARTS_THREADS[1:] for function in module.functions)
        has_pool = link_pool(module, opens=not starts_threads)
        _run_standard(module, codegen)
    finally:
        binding.set_option("", "-unroll-runtime=true")
    _run(module, codegen, "lower_switch", "loop_simplify", "lcssa", "instruction_namer")
    try:
        result = _parsed(vectorised(str(module), registers_of(codegen)))
    except Exception:  # users' code can hold anything, and vectors are only for speed
        logging.getLogger(__name__).debug("%s is not vectorised", module.name, exc_info=True)
        result = _parsed(str(module))
    result.name = module.name
    if has_pool:
        hide_pool(result)
    _run(result, codegen, "always_inliner", "aggressive_dce", "simplify_cfg", "global_dead_code_eliminate")
    return result


def _parsed(text: str) -> Any:
    text = re.sub(rf"(?:tail )?call i64 @{USUALLY_SHORT}\((.*)\).*", r"add \1, 0", text)
    if _STARTS_THREADS not in text:
        text = _ATOMIC_COUNT.sub(lambda match: _COUNTS[match[1]], text)
    module = binding.parse_assembly(text)
    module.verify()
    return module


def _run_standard(module: Any, codegen: Any, **options: Any) -> None:
    passes, builder = codegen._module_pass_manager(**options)
    passes.run(module, builder)


def _run(module: Any, codegen: Any, *names: str) -> None:
    passes = binding.create_new_module_pass_manager()
    for name in names:
        getattr(passes, f"add_{name}_pass")()
    passes.run(module, codegen._pass_builder())


def registers_of(codegen: Any) -> Registers:
    """Return the target's vector registers. Those of 128 bits, as on Arm, are used in pairs."""
    _, cpu, features = codegen.magic_tuple()
    return Registers(512, True) if "+avx512bw" in features or cpu == "x86-64-v4" else Registers(256, False)
