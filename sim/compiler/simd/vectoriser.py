"""Finds a module's lane loops, and puts a loop over whole vectors of lanes in front of each."""

import logging
import re
from typing import NamedTuple

from bluffsim.sim.compiler.simd.builder import Registers, Value, VectorBuilder
from bluffsim.sim.compiler.simd.legality import LaneLoop
from bluffsim.sim.compiler.simd.llvm_ir import BITS, Function, Instruction, NotVectorisableError
from bluffsim.sim.compiler.simd.predication import ActiveLanes, LoopBuilder, Predicator
from bluffsim.sim.compiler.simd.ranges import MAX_SHORT, RangeAnalysis
from bluffsim.sim.compiler.simd.widening import NOWHERE, Widener
from bluffsim.sim.compiler.simd.widths import WidthAnalysis

MARK = "lanes.loop"  # among the hints of a loop that is yet to be vectorised
# To try, each with and without `pairs`. Narrow steps save registers, and those beside wider ones cost conversions.
_FORMS = ((16, False), (32, False), (64, False), (16, True), (32, True))


class _Version(NamedTuple):
    """A loop over vectors."""

    out: VectorBuilder
    lines: list[str]
    done: str  # how many lanes it takes
    found: dict[Instruction, str]  # what each of the loop's findings comes to


def marked_ends(module: str) -> tuple[str, ...]:
    """How the last line of a marked loop can end."""
    marks = set(re.findall(rf'^(!\d+) = !\{{!"{MARK}"\}}', module, re.MULTILINE))
    hints = re.findall(r"^(!\d+) = distinct !\{(.*)\}", module, re.MULTILINE)
    return tuple(f", !llvm.loop {name}" for name, parts in hints if marks & set(parts.split(", ")))


def vectorised(module: str, registers: Registers) -> str:
    """It must have no switch, a name for everything, and its loops in LLVM's simplified and closed (LCSSA) form."""
    ends, needs = marked_ends(module), set[str]()

    def rewritten(found: re.Match[str]) -> str:
        if not any(line.endswith(ends) for line in found[0].split("\n")):
            return found[0]
        function = Function(found[0])
        for number, first in enumerate(function.loops):
            if any(function.lines[label][-1].endswith(ends) for label in function.latches(first)):
                try:
                    _vectorise(LaneLoop(function, first), f"lanes{number}", registers, needs)
                except NotVectorisableError as why:
                    logging.getLogger(__name__).debug("A loop of %s is not vectorised: %s", function.head, why)
        return str(function)

    text = re.sub(r"^define .*\n(?:.*\n)*?\}$", rewritten, module, flags=re.MULTILINE)
    declared = set(re.findall(r"^declare .*?(@[\w.]+)\(", module, re.MULTILINE))
    new = sorted(line for line in needs if line[line.index("@") : line.index("(")] not in declared)
    return "\n".join([text, *new, f"{NOWHERE} = internal global [512 x i8] zeroinitializer"])


def _vectorise(loop: LaneLoop, tag: str, registers: Registers, needs: set[str]) -> None:
    """The first version that suits is taken, or none, and then the old loop takes what lanes are left."""
    hopeful = RangeAnalysis(loop.function, loop.instructions, short=True)
    forms = [(least, pairs) for least, pairs in _FORMS if not (pairs and registers.for_masks)]
    versions: list[_Version] = []
    for spans in (
        [hopeful, RangeAnalysis(loop.function, loop.instructions, short=False)] if hopeful.assumptions else [hopeful]
    ):
        outs = (VectorBuilder(f"{tag}v{len(versions)}", least, pairs, registers, needs) for least, pairs in forms)
        tries = [_version(loop, out, spans, tag, f"%{tag}v{len(versions) + 1}") for out in outs]
        versions.append(min(tries, key=lambda version: version.out.cost()))
    none = f"%{tag}v{len(versions)}"

    def whichever(kind: str, otherwise: str, *each: str) -> str:
        sources = (f"[ {name}, {version.out.label} ]" for name, version in zip(each, versions, strict=True))
        return f"phi {kind} [ {otherwise}, {none} ], {', '.join(sources)}"

    resumed = {phi: f"%{tag}.from{number}" for number, phi in enumerate(loop.function.phis(loop.first))}
    lines = [f"  %{tag}.gap = sub i64 {loop.most}, {loop.least}", f"  %{tag}.count = add i64 %{tag}.gap, {loop.more}"]
    lines += [f"  br label %{tag}v0", *(line for version in versions for line in version.lines)]
    lines += [f"{none[1:]}:", f"  br label %{tag}.rest", f"{tag}.rest:"]
    lines += [f"  %{tag}.done = {whichever('i64', '0', *(version.done for version in versions))}"]
    for phi in loop.reductions:
        lines += [f"  {resumed[phi]} = {whichever(phi.kind, loop.start(phi), *(v.found[phi] for v in versions))}"]
    for phi, step in loop.counters.items():
        lines += [f"  {resumed[phi]}.by = mul i64 %{tag}.done, {step}"]
        lines += [f"  {resumed[phi]} = add i64 {loop.start(phi)}, {resumed[phi]}.by"]

    text = loop.function.lines
    text[loop.before][-1:] = [*lines, f"  br label {loop.first}"]
    text[loop.last][-1] = text[loop.last][-1].partition(", !")[0]
    for place, (phi, name) in enumerate(resumed.items()):
        sources = f"[ {name}, %{tag}.rest ], [ {phi.incoming(loop.last)}, {loop.last} ]"
        text[loop.first][place] = f"  {phi.name} = phi {phi.kind} {sources}"
    for place, phi in enumerate(loop.function.phis(loop.exit)):
        finding = loop.finals.get(phi.operands[0])
        more = (f", [ {v.found[finding] if finding else phi.operands[0]}, {v.out.label} ]" for v in versions)
        text[loop.exit][place] = f"  {phi.name} = {phi.text}{''.join(more)}"


def _version(loop: LaneLoop, out: VectorBuilder, spans: RangeAnalysis, tag: str, otherwise: str) -> _Version:
    count, widths = f"%{tag}.count", WidthAnalysis(loop.instructions, spans, loop.carried, out.least)
    steps = Widener(loop.function, out, spans, widths)
    out.begin(f"%{out.tag}")
    suits, done = out.write(f"icmp sge i64 {count}, {out.lanes}"), out.write(f"and i64 {count}, {-out.lanes}")
    for name in spans.assumptions:
        suits = out.write(f"and i1 {suits}, {out.write(f'icmp ule i64 {name}, {MAX_SHORT}')}")
    out.lines.append(f"  br i1 {suits}, label %{out.tag}.start, label {otherwise}")

    out.begin(f"%{out.tag}.start")
    start, rounds = len(out.lines), LoopBuilder(out)
    lane = rounds.carry(steps.value("0", "i64"), None)
    for phi in loop.reductions:
        width = out.flag_width if phi.kind == "i1" else BITS[phi.kind]
        steps.values[phi.name] = rounds.carry(steps.value(loop.start(phi), phi.kind), width)
    rounds.begin()
    for phi, step in loop.counters.items():
        gone = out.write(f"mul i64 {lane.name}, {step}")
        steps.values[phi.name] = Value("i64", out.write(f"add i64 {gone}, {loop.start(phi)}"), step)
    (back,) = Predicator(loop.function, out, steps, widths).follow(loop.first, ActiveLanes())[loop.first]
    finals = {phi: rounds.becomes(steps.values[phi.name], back.brings[phi]) for phi in loop.reductions}
    following = rounds.becomes(lane, Value("i64", out.write(f"add i64 {lane.name}, {out.lanes}"), 0))
    rounds.end(out.write(f"icmp ne i64 {following.name}, {done}"))

    found = {phi: out.in_any_lane(final).name for phi, final in finals.items()}
    out.lines.append(f"  br i1 {out.write(f'icmp eq i64 {done}, {count}')}, label {loop.exit}, label %{tag}.rest")
    return _Version(out, [*out.lines[:start], *out.before, *out.lines[start:]], done, found)
