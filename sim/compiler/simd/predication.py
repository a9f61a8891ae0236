"""Turns the branches and inner loops of a lane loop into masks, for `vectoriser`.

Lanes may diverge, so every path is executed, each for the lanes that are active on it.
"""

from collections import Counter, defaultdict
from contextlib import nullcontext
from functools import reduce
from typing import NamedTuple

from bluffsim.sim.compiler.simd.builder import FALSE, TRUE, Value, VectorBuilder
from bluffsim.sim.compiler.simd.legality import induction_step, outline
from bluffsim.sim.compiler.simd.llvm_ir import UNDEFINED, Function, Instruction, NotVectorisableError, constant
from bluffsim.sim.compiler.simd.widening import Widener, is_hint
from bluffsim.sim.compiler.simd.widths import WidthAnalysis

_WORTH_SKIPPING = 6  # instructions


class ActiveLanes(NamedTuple):
    """The lanes in which both flags hold. The uniform one, such as a rule, is kept apart so code can be skipped."""

    uniform: Value = TRUE
    varying: Value = TRUE


class IncomingEdge(NamedTuple):
    """An edge into a block, with the lanes that take it."""

    active: ActiveLanes
    values_in: dict[Instruction, Value]  # for each of its phis


class Predicator:
    def __init__(self, function: Function, out: VectorBuilder, widener: Widener, widths: WidthAnalysis) -> None:
        self._function, self._out, self._widener, self._widths = function, out, widener, widths

    def follow(self, header: str, active: ActiveLanes) -> dict[str, list[IncomingEdge]]:
        """Emit one iteration of a loop whose phis have values, and return its exits and back edges by target."""
        after, edges = outline(self._function, header), defaultdict[str, list[IncomingEdge]](list)
        equivalent, lanes = _control_equivalent(after), {header: active}
        for label in after:
            if label == header:
                leaving = self._block(label, active)
            else:
                into = edges.pop(label)
                lanes[label] = lanes[equivalent[label]] if label in equivalent else self._joined(into)
                for phi in self._function.phis(label):
                    self._widener.values[phi.name] = self._phi_value(phi, into)
                leaving = (self._loop if label in self._function.loops else self._block)(label, lanes[label])
            for target, edge in leaving:
                edges[target].append(edge)
        return edges

    def _block(self, label: str, active: ActiveLanes) -> list[tuple[str, IncomingEdge]]:
        out, value = self._out, self._widener.value
        *body, branch = (inst for inst in self._function.blocks[label] if inst.op != "phi" and not is_hint(inst))
        skips = len(body) > _WORTH_SKIPPING or any(inst.op.endswith(("load", "store", "div", "rem")) for inst in body)
        with out.only_if(active.uniform) if skips and active.uniform is not TRUE else nullcontext():
            for inst in body:
                self._widener.widen(inst, active.varying, active.uniform is TRUE)
        lanes = [active]
        if branch.operands:
            test = value(branch.operands[0], "i1")
            part = "uniform" if test.is_uniform else "varying"
            lanes = [
                active._replace(**{part: out.logic("and", getattr(active, part), t)}) for t in (test, out.negated(test))
            ]
        phis = self._function.phis
        return [
            (target, IncomingEdge(going, {phi: value(phi.incoming(label), phi.typ) for phi in phis(target)}))
            for target, going in zip(branch.labels, lanes, strict=True)
        ]

    def _flag(self, active: ActiveLanes) -> Value:
        return self._out.logic("and", *active)

    def _joined(self, edges: list[IncomingEdge]) -> ActiveLanes:
        def any_of(flags: list[Value]) -> Value:
            return reduce(lambda one, other: self._out.logic("or", one, other), dict.fromkeys(flags))

        uniform, varying = [edge.active.uniform for edge in edges], [edge.active.varying for edge in edges]
        is_simple = len(set(uniform)) == 1 or len(set(varying)) == 1
        return ActiveLanes(
            any_of(uniform), any_of(varying if is_simple else [self._flag(edge.active) for edge in edges])
        )

    def _phi_value(self, phi: Instruction, edges: list[IncomingEdge]) -> Value:
        """Return the value of a phi, selected in each lane by the edge that the lane took."""

        def key(value: Value) -> object:
            return value.name if value.is_fixed else value

        edges = [edge for edge in edges if edge.values_in[phi].name not in UNDEFINED] or edges
        commonest = Counter(key(edge.values_in[phi]) for edge in edges).most_common(1)[0][0]
        result = next(edge.values_in[phi] for edge in edges if key(edge.values_in[phi]) == commonest)
        uniform, varying = {edge.active.uniform for edge in edges}, {edge.active.varying for edge in edges}
        for active, values_in in edges:
            if key(values_in[phi]) != commonest:
                flag = (
                    active.uniform if len(varying) == 1 else active.varying if len(uniform) == 1 else self._flag(active)
                )
                result = self._out.chosen(flag, values_in[phi], result, self._widths.of[phi])
        return result

    def _loop(self, header: str, active: ActiveLanes) -> list[tuple[str, IncomingEdge]]:
        """Emit an inner loop, which runs until no lane is active. Each lane keeps the values that it left with."""
        out, function, values, before = self._out, self._function, self._widener.values, len(self._widener.gathers)
        entering, leaving = self._flag(active), []
        with out.only_if(out.in_any_lane(entering)):
            loop = LoopBuilder(out)
            staying = loop.carry(entering, out.flag_width)
            for phi in function.phis(header):
                start = values[phi.name]
                counts = start.is_uniform and induction_step(function, phi) is not None
                values[phi.name] = loop.carry(start, None if counts else self._width(phi))
            loop.begin()
            edges = self.follow(header, ActiveLanes(TRUE, staying))
            back = edges.pop(header)
            for target, exits in edges.items():
                flag, left = self._flag(self._joined(exits)), loop.carry(FALSE, staying.width)
                values_in = {}
                for phi in function.phis(target):
                    kept = loop.carry(self._widener.value("0", phi.typ), self._width(phi))
                    brought = out.chosen(flag, self._phi_value(phi, exits), kept, kept.width)
                    values_in[phi] = loop.becomes(kept, brought)
                exited = loop.becomes(left, out.logic("or", left, flag))
                leaving.append((target, IncomingEdge(ActiveLanes(active.uniform, exited), values_in)))
            for phi in function.phis(header):
                old = values[phi.name]
                added = f"add {phi.typ} {old.name}, {induction_step(function, phi)}"
                loop.becomes(old, out.scalar(phi.typ, added, old) if old.is_uniform else self._phi_value(phi, back))
            loop.end(out.in_any_lane(loop.becomes(staying, self._flag(self._joined(back)))).name)
        # Look-ups go no faster in lanes. But a loop for some settings may never run.
        if (gathers := self._widener.gathers[before:]) and active.uniform is TRUE:
            raise NotVectorisableError(*gathers)
        return leaving

    def _width(self, phi: Instruction) -> int:
        return self._out.flag_width if phi.typ == "i1" else self._widths.of[phi]


class LoopBuilder:
    """Emits a loop in the vector code, with the values that it carries from one iteration to the next."""

    def __init__(self, out: VectorBuilder) -> None:
        self._out, self._before, self._label = out, out.label, out.new_name()
        self._starts: dict[Value, str] = {}
        self._next: dict[Value, str] = {}
        self._phi_line = 0

    def carry(self, start: Value, width: int | None) -> Value:
        """Return a new carried value, scalar if `width` is None. After `begin`, `start` must be a constant."""
        out = self._out
        value = Value(start.typ, out.new_name(), 0 if width is None else None, width=width or 0)
        is_zero = constant(start.name) == 0
        self._starts[value] = "zeroinitializer" if is_zero else start.name if width is None else out.at(start, width)
        return value

    def begin(self) -> None:
        self._out.lines.append(f"  br label {self._label}")
        self._before = self._out.label
        self._out.begin(self._label)
        self._phi_line = len(self._out.lines)

    def becomes(self, value: Value, new: Value) -> Value:
        """Set a carried value for the next iteration, and return what it is after the last one."""
        self._next[value] = new.name if value.is_uniform else self._out.at(new, value.width)
        return self._out.made(Value(value.typ, self._next[value], value.stride, width=value.width))

    def end(self, again: str) -> None:
        out, after = self._out, self._out.new_name()
        out.lines[self._phi_line : self._phi_line] = [
            f"  {value.name} = phi {out.type_of(value)} "
            f"[ {start}, {self._before} ], [ {self._next[value]}, {out.label} ]"
            for value, start in self._starts.items()
        ]
        out.lines.append(f"  br i1 {again}, label {self._label}, label {after}")
        out.begin(after)


def _control_equivalent(after: dict[str, tuple[str, ...]]) -> dict[str, str]:
    """Map each block where branches meet again to an earlier block that exactly the same lanes pass through."""
    header, *rest = after
    passed, ahead = {header: {header}}, dict[str, set[str]]()  # each block's dominators and post-dominators
    for label in after:
        for target in after[label]:
            if target in after and target != header:
                passed[target] = passed.get(target, passed[label]) & passed[label] | {target}
    for label in reversed(after):
        ahead[label] = set.intersection(*(ahead.get(target, set()) for target in after[label] or [""])) | {label}
    pairs = ((label, earlier) for label in rest for earlier in after if earlier in passed[label] - {label})
    return {label: earlier for label, earlier in pairs if label in ahead[earlier]}
