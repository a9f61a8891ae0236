"""Reads the code that is generated for a CPU, and says which lane loops were vectorised.

    python benchmarks/simd.py [x86-64-v3 | aarch64]

It fails if one was not. Code for Arm is only generated, and never run.
"""

import copy
import os
import re
import sys
import tempfile
from collections.abc import Iterator
from typing import Any

STRATEGIES = {"multi-card": ("simple", "regular", "expert"), "number-bluff": ("simple", "regular")}
_VECTOR_REGISTER = {"x86-64-v3": r"%ymm\d", "aarch64": r"\bv\d+\.(2d|4s|8h|16b)"}


def lane_loops(module: Any) -> dict[str, int]:
    """Return how many lane loops are still marked in each function. Vectorising a loop removes its mark."""
    from bluffsim.sim.compiler.simd.vectoriser import marked_ends

    ends = marked_ends(text := str(module))
    bodies = re.findall(r'^define [^@]*@"?([^("]*).*\n((?:.*\n)*?)\}$', text, re.MULTILINE)
    return {name: sum(line.endswith(ends) for line in body.split("\n")) for name, body in bodies}


def for_arm(module: Any, generator: Any) -> tuple[Any, Any]:
    from llvmlite import binding

    binding.initialize_all_targets()
    binding.initialize_all_asmprinters()
    triple, module, generator = "aarch64-unknown-linux-gnu", module.clone(), copy.copy(generator)
    generator._tm = binding.Target.from_triple(triple).create_target_machine(features="+neon", opt=3)
    generator.magic_tuple = lambda: (triple, "generic", "+neon")
    module.triple, module.data_layout = triple, str(generator._tm.target_data)
    return module, generator


def functions(target: str) -> Iterator[tuple[str, int, int, int]]:
    """Yield each function with lane loops: its name, its loops, those not vectorised, and its vector instructions."""
    from bluffsim.sim.compiler.backend import linking, optimiser
    from bluffsim.sim.engine.match import Match
    from bluffsim.sim.variant_loader import ruleset
    from bluffsim.strategies.loading.loader import line_up

    rows, marked, compiling = [], dict[str, int](), [""]
    vectorised = optimiser.vectorised

    def counting(text: str, registers: Any) -> str:
        marked.update(lane_loops(text))
        return vectorised(text, registers)

    def reading(module: Any, generator: Any) -> Any:
        theirs, its_generator = for_arm(module, generator) if target == "aarch64" else (module, generator)
        result = optimiser.optimised(theirs, its_generator)
        assembly = its_generator._tm.emit_assembly(result.clone())
        for name, left in lane_loops(result).items():
            if marked.get(name):
                code = assembly.partition(f"\n{name}:")[2].partition(".Lfunc_end")[0]
                vectors = sum(bool(re.search(_VECTOR_REGISTER[target], line)) for line in code.split("\n"))
                rows.append((f"{compiling[-1]}: {_demangled(name)}", marked[name], left, vectors))
        return result if theirs is module else optimiser.optimised(module, generator)

    vars(optimiser)["vectorised"], vars(linking)["optimised"] = counting, reading
    for variant, names in STRATEGIES.items():
        for name in names:
            rules = ruleset(variant)
            Match(rules, line_up(name, rules)).compile(compiling.append)
            yield from rows
            rows.clear()


def _demangled(symbol: str) -> str:
    rest, name = symbol.removeprefix("_ZN"), ""
    while length := re.match(r"\d+", rest):
        end = length.end() + int(length[0])
        name, rest = rest[length.end() : end], rest[end:]
    return re.sub(r"_[0-9a-f]{24}$", "", name)


def main(target: str = "x86-64-v3") -> None:
    if target != "aarch64":
        os.environ |= {"NUMBA_CPU_NAME": target, "NUMBA_CPU_FEATURES": ""}
    with tempfile.TemporaryDirectory() as os.environ["BLUFFSIM_CACHE"]:
        print("| function | lane loops | not vectorised | vector instructions |\n|---|---|---|---|")
        failed = []
        for name, loops, left, vectors in functions(target):
            print(f"| {name} | {loops} | {left} | {vectors} |", flush=True)
            failed += [name] if left or vectors < loops else []
    sys.exit(f"Not vectorised for {target}: {', '.join(failed)}" if failed else 0)


if __name__ == "__main__":
    main(*sys.argv[1:])
