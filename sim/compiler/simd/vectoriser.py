"""Finds a module's lane loops, and puts a vector loop in front of each. `backend/optimiser.py` calls it."""

import logging
import re
from collections.abc import Callable
from typing import NamedTuple

from bluffsim.sim.compiler.simd.builder import Registers, Value, VectorBuilder
from bluffsim.sim.compiler.simd.conversions import wider_lanes
from bluffsim.sim.compiler.simd.legality import LaneLoop
from bluffsim.sim.compiler.simd.llvm_ir import BITS, Function, Instruction, NotVectorisableError
from bluffsim.sim.compiler.simd.predication import ActiveLanes, LoopBuilder, Predicator
from bluffsim.sim.compiler.simd.ranges import MAX_SHORT, RangeAnalysis
from bluffsim.sim.compiler.simd.widening import NOWHERE, Widener
from bluffsim.sim.compiler.simd.widths import WidthAnalysis

MARK = "lanes.loop"  # among the hints of a loop that is yet to be vectorised
# The (min_width, pairs) to try. Narrow lanes save registers, but cost conversions where they meet wider ones.
_FORMS = ((16, False), (32, False), (64, False), (16, True), (32, True))


class _Version(NamedTuple):
    """One vectorised version of a loop."""

    out: VectorBuilder
    lines: list[str]
    done: str  # how many lanes it takes
    reductions: dict[Instruction, str]  # the result of each reduction


def marked_ends(module: str) -> tuple[str, ...]:
    """Return the metadata suffixes by which the latch of a lane loop can be recognised."""
    marks = set(re.findall(rf'^(!\d+) = !\{{!"{MARK}"\}}', module, re.MULTILINE))
    hints = re.findall(r"^(!\d+) = distinct !\{(.*)\}", module, re.MULTILINE)
    return tuple(f", !llvm.loop {name}" for name, parts in hints if marks & set(parts.split(", ")))


def vectorised(
    module: str, registers: Registers, on_failure: Callable[[NotVectorisableError], None] = lambda why: None
) -> str:
    """Return the text of a module with its lane loops vectorised.

    The module must have no switch, a name for every value, and its loops in LLVM's simplified and LCSSA form.
    """
    ends, needs = marked_ends(module), set[str]()

    def rewritten(match: re.Match[str]) -> str:
        if not any(line.endswith(ends) for line in match[0].split("\n")):
            return match[0]
        function = Function(match[0])
        for number, header in enumerate(function.loops):
            if any(function.lines[label][-1].endswith(ends) for label in function.latches(header)):
                try:
                    _vectorise(LaneLoop(function, header), f"lanes{number}", registers, needs)
                except NotVectorisableError as why:
                    logging.getLogger(__name__).debug("A loop of %s is not vectorised: %s", function.head, why)
                    on_failure(why)
        return str(function)

    text = re.sub(r"^define .*\n(?:.*\n)*?\}$", rewritten, module, flags=re.MULTILINE)
    declared = set(re.findall(r"^declare .*?(@[\w.]+)\(", module, re.MULTILINE))
    new = sorted(line for line in needs if line[line.index("@") : line.index("(")] not in declared)
    return "\n".join([text, *new, f"{NOWHERE} = internal global [512 x i8] zeroinitializer"])


def _vectorise(loop: LaneLoop, tag: str, registers: Registers, needs: set[str]) -> None:
    """Insert vector loops. At run time the first whose assumptions hold runs, and the scalar loop takes the rest."""
    optimistic = RangeAnalysis(loop.function, loop.instructions, short=True)
    forms = [(min_width, pairs) for min_width, pairs in _FORMS if not (pairs and registers.for_masks)]
    versions: list[_Version] = []
    for ranges in (
        [optimistic, RangeAnalysis(loop.function, loop.instructions, short=False)]
        if optimistic.assumptions
        else [optimistic]
    ):
        outs = (
            VectorBuilder(f"{tag}v{len(versions)}", min_width, pairs, registers, needs) for min_width, pairs in forms
        )
        tries = [_version(loop, out, ranges, tag, f"%{tag}v{len(versions) + 1}") for out in outs]
        versions.append(min(tries, key=lambda version: version.out.cost()))
    none = f"%{tag}v{len(versions)}"

    def whichever(typ: str, otherwise: str, *names: str) -> str:
        sources = (f"[ {name}, {version.out.label} ]" for name, version in zip(names, versions, strict=True))
        return f"phi {typ} [ {otherwise}, {none} ], {', '.join(sources)}"

    resumed = {phi: f"%{tag}.from{number}" for number, phi in enumerate(loop.function.phis(loop.header))}
    lines = [f"  %{tag}.gap = sub i64 {loop.high}, {loop.low}", f"  %{tag}.count = add i64 %{tag}.gap, {loop.extra}"]
    lines += [f"  br label %{tag}v0", *(line for version in versions for line in version.lines)]
    lines += [f"{none[1:]}:", f"  br label %{tag}.rest", f"{tag}.rest:"]
    lines += [f"  %{tag}.done = {whichever('i64', '0', *(version.done for version in versions))}"]
    for phi in loop.reductions:
        lines += [f"  {resumed[phi]} = {whichever(phi.typ, loop.start(phi), *(v.reductions[phi] for v in versions))}"]
    for phi, step in loop.counters.items():
        lines += [f"  {resumed[phi]}.by = mul i64 %{tag}.done, {step}"]
        lines += [f"  {resumed[phi]} = add i64 {loop.start(phi)}, {resumed[phi]}.by"]

    text = loop.function.lines
    text[loop.preheader][-1:] = [*lines, f"  br label {loop.header}"]
    text[loop.latch][-1] = text[loop.latch][-1].partition(", !")[0]
    for index, (phi, name) in enumerate(resumed.items()):
        sources = f"[ {name}, %{tag}.rest ], [ {phi.incoming(loop.latch)}, {loop.latch} ]"
        text[loop.header][index] = f"  {phi.name} = phi {phi.typ} {sources}"
    for index, phi in enumerate(loop.function.phis(loop.exit)):
        reduction = loop.finals.get(phi.operands[0])
        more = (f", [ {v.reductions[reduction] if reduction else phi.operands[0]}, {v.out.label} ]" for v in versions)
        text[loop.exit][index] = f"  {phi.name} = {phi.text}{''.join(more)}"


def _version(loop: LaneLoop, out: VectorBuilder, ranges: RangeAnalysis, tag: str, otherwise: str) -> _Version:
    count, needed = f"%{tag}.count", WidthAnalysis(loop.instructions, ranges, loop.carried, out.min_width, {})
    wider = wider_lanes(loop.instructions, loop.varying, needed, out.min_width)
    widths = WidthAnalysis(loop.instructions, ranges, loop.carried, out.min_width, wider)
    widener = Widener(loop.function, out, ranges, widths)
    out.begin(f"%{out.tag}")
    applies, done = out.write(f"icmp sge i64 {count}, {out.lanes}"), out.write(f"and i64 {count}, {-out.lanes}")
    for name in ranges.assumptions:
        applies = out.write(f"and i1 {applies}, {out.write(f'icmp ule i64 {name}, {MAX_SHORT}')}")
    out.lines.append(f"  br i1 {applies}, label %{out.tag}.start, label {otherwise}")

    out.begin(f"%{out.tag}.start")
    start, vector_loop = len(out.lines), LoopBuilder(out)
    lane = vector_loop.carry(widener.value("0", "i64"), None)
    for phi in loop.reductions:
        width = out.flag_width if phi.typ == "i1" else BITS[phi.typ]
        widener.values[phi.name] = vector_loop.carry(widener.value(loop.start(phi), phi.typ), width)
    vector_loop.begin()
    for phi, step in loop.counters.items():
        gone = out.write(f"mul i64 {lane.name}, {step}")
        widener.values[phi.name] = Value("i64", out.write(f"add i64 {gone}, {loop.start(phi)}"), step)
    (back,) = Predicator(loop.function, out, widener, widths).follow(loop.header, ActiveLanes())[loop.header]
    finals = {phi: vector_loop.becomes(widener.values[phi.name], back.values_in[phi]) for phi in loop.reductions}
    following = vector_loop.becomes(lane, Value("i64", out.write(f"add i64 {lane.name}, {out.lanes}"), 0))
    vector_loop.end(out.write(f"icmp ne i64 {following.name}, {done}"))

    reductions = {phi: out.in_any_lane(final).name for phi, final in finals.items()}
    out.lines.append(f"  br i1 {out.write(f'icmp eq i64 {done}, {count}')}, label {loop.exit}, label %{tag}.rest")
    return _Version(out, [*out.lines[:start], *out.before, *out.lines[start:]], done, reductions)
