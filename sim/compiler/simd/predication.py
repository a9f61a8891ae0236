"""The branches and inner loops of a lane loop. Lanes may part ways, so every way is taken, by those that are busy."""

from collections import Counter, defaultdict
from contextlib import nullcontext
from functools import reduce
from typing import NamedTuple

from bluffsim.sim.compiler.simd.builder import FALSE, TRUE, Value, VectorBuilder
from bluffsim.sim.compiler.simd.legality import induction_step, outline
from bluffsim.sim.compiler.simd.llvm_ir import UNDEFINED, Function, Instruction, NotVectorisableError, constant
from bluffsim.sim.compiler.simd.widening import Widener, checked
from bluffsim.sim.compiler.simd.widths import WidthAnalysis

_WORTH_SKIPPING = 6  # steps


class ActiveLanes(NamedTuple):
    """The lanes for which both hold. What all lanes share, such as a rule, is kept apart to skip code by."""

    alike: Value = TRUE
    each: Value = TRUE


class IncomingEdge(NamedTuple):
    """Into a block."""

    busy: ActiveLanes
    brings: dict[Instruction, Value]  # for each of its phis


class Predicator:
    def __init__(self, function: Function, out: VectorBuilder, steps: Widener, widths: WidthAnalysis) -> None:
        self._function, self._out, self._steps, self._widths = function, out, steps, widths

    def follow(self, first: str, busy: ActiveLanes) -> dict[str, list[IncomingEdge]]:
        """Once round a loop whose phis have their values. Gives the ways out of it, and back to its start."""
        after, ways = outline(self._function, first), defaultdict[str, list[IncomingEdge]](list)
        twins, lanes = _twins(after), {first: busy}
        for label in after:
            if label == first:
                leaving = self._block(label, busy)
            else:
                into = ways.pop(label)
                lanes[label] = lanes[twins[label]] if label in twins else self._joined(into)
                for phi in self._function.phis(label):
                    self._steps.values[phi.name] = self._brought(phi, into)
                leaving = (self._loop if label in self._function.loops else self._block)(label, lanes[label])
            for target, way in leaving:
                ways[target].append(way)
        return ways

    def _block(self, label: str, busy: ActiveLanes) -> list[tuple[str, IncomingEdge]]:
        out, value = self._out, self._steps.value
        *steps, branch = (step for step in self._function.blocks[label] if step.op != "phi" and checked(step))
        skips = len(steps) > _WORTH_SKIPPING or any(step.op.endswith(("load", "store", "div", "rem")) for step in steps)
        with out.only_if(busy.alike) if skips and busy.alike is not TRUE else nullcontext():
            for step in steps:
                self._steps.widen(step, busy.each, busy.alike is TRUE)
        lanes = [busy]
        if branch.operands:
            test = value(branch.operands[0], "i1")
            part = "alike" if test.is_uniform else "each"
            lanes = [
                busy._replace(**{part: out.logic("and", getattr(busy, part), t)}) for t in (test, out.negated(test))
            ]
        return [
            (
                target,
                IncomingEdge(going, {phi: value(phi.incoming(label), phi.kind) for phi in self._function.phis(target)}),
            )
            for target, going in zip(branch.labels, lanes, strict=True)
        ]

    def _flag(self, busy: ActiveLanes) -> Value:
        return self._out.logic("and", *busy)

    def _joined(self, ways: list[IncomingEdge]) -> ActiveLanes:
        def any_of(flags: list[Value]) -> Value:
            return reduce(lambda one, other: self._out.logic("or", one, other), dict.fromkeys(flags))

        alike, each = [way.busy.alike for way in ways], [way.busy.each for way in ways]
        is_simple = len(set(alike)) == 1 or len(set(each)) == 1
        return ActiveLanes(any_of(alike), any_of(each if is_simple else [self._flag(way.busy) for way in ways]))

    def _brought(self, phi: Instruction, ways: list[IncomingEdge]) -> Value:
        def key(value: Value) -> object:
            return value.name if value.is_fixed else value

        ways = [way for way in ways if way.brings[phi].name not in UNDEFINED] or ways
        usual = Counter(key(way.brings[phi]) for way in ways).most_common(1)[0][0]
        result = next(way.brings[phi] for way in ways if key(way.brings[phi]) == usual)
        alike, each = {way.busy.alike for way in ways}, {way.busy.each for way in ways}
        for busy, brings in ways:
            if key(brings[phi]) != usual:
                flag = busy.alike if len(each) == 1 else busy.each if len(alike) == 1 else self._flag(busy)
                result = self._out.chosen(flag, brings[phi], result, self._widths.of[phi])
        return result

    def _loop(self, first: str, busy: ActiveLanes) -> list[tuple[str, IncomingEdge]]:
        """It goes round until no lane is left in it. Each keeps what it had when it left."""
        out, function, values, gathers = self._out, self._function, self._steps.values, self._steps.gathers
        entering, leaving = self._flag(busy), []
        with out.only_if(out.in_any_lane(entering)):
            rounds = LoopBuilder(out)
            staying = rounds.carry(entering, out.flag_width)
            for phi in function.phis(first):
                start = values[phi.name]
                counts = start.is_uniform and induction_step(function, phi) is not None
                values[phi.name] = rounds.carry(start, None if counts else self._width(phi))
            rounds.begin()
            ways = self.follow(first, ActiveLanes(TRUE, staying))
            back = ways.pop(first)
            for target, out_by in ways.items():
                flag, left = self._flag(self._joined(out_by)), rounds.carry(FALSE, staying.width)
                brings = {}
                for phi in function.phis(target):
                    kept = rounds.carry(self._steps.value("0", phi.kind), self._width(phi))
                    brought = out.chosen(flag, self._brought(phi, out_by), kept, kept.width)
                    brings[phi] = rounds.becomes(kept, brought)
                leaving.append(
                    (
                        target,
                        IncomingEdge(
                            ActiveLanes(busy.alike, rounds.becomes(left, out.logic("or", left, flag))), brings
                        ),
                    )
                )
            for phi in function.phis(first):
                old = values[phi.name]
                added = f"add {phi.kind} {old.name}, {induction_step(function, phi)}"
                rounds.becomes(old, out.scalar(phi.kind, added, old) if old.is_uniform else self._brought(phi, back))
            rounds.end(out.in_any_lane(rounds.becomes(staying, self._flag(self._joined(back)))).name)
        if self._steps.gathers > gathers:
            raise NotVectorisableError("an inner loop looks things up, which goes no faster in lanes")
        return leaving

    def _width(self, phi: Instruction) -> int:
        return self._out.flag_width if phi.kind == "i1" else self._widths.of[phi]


class LoopBuilder:
    """A loop in the new code, and the values that it carries from one round to the next."""

    def __init__(self, out: VectorBuilder) -> None:
        self._out, self._before, self._label = out, out.label, out.new_name()
        self._starts: dict[Value, str] = {}
        self._next: dict[Value, str] = {}
        self._place = 0

    def carry(self, start: Value, width: int | None) -> Value:
        """With no width, it is a single number. Once the loop has begun, it must start as a constant."""
        out = self._out
        value = Value(start.kind, out.new_name(), 0 if width is None else None, width=width or 0)
        is_zero = constant(start.name) == 0
        self._starts[value] = "zeroinitializer" if is_zero else start.name if width is None else out.at(start, width)
        return value

    def begin(self) -> None:
        self._out.lines.append(f"  br label {self._label}")
        self._before = self._out.label
        self._out.begin(self._label)
        self._place = len(self._out.lines)

    def becomes(self, value: Value, new: Value) -> Value:
        """Gives what it is after the last round."""
        self._next[value] = new.name if value.is_uniform else self._out.at(new, value.width)
        return self._out.made(Value(value.kind, self._next[value], value.stride, width=value.width))

    def end(self, again: str) -> None:
        out, after = self._out, self._out.new_name()
        out.lines[self._place : self._place] = [
            f"  {value.name} = phi {out.type_of(value)} "
            f"[ {start}, {self._before} ], [ {self._next[value]}, {out.label} ]"
            for value, start in self._starts.items()
        ]
        out.lines.append(f"  br i1 {again}, label {self._label}, label {after}")
        out.begin(after)


def _twins(after: dict[str, tuple[str, ...]]) -> dict[str, str]:
    """For a block where branches meet again, the earlier one that just the same lanes pass through."""
    first, *rest = after
    passed, ahead = {first: {first}}, dict[str, set[str]]()  # the blocks that every way to one, or from it, takes
    for label in after:
        for target in after[label]:
            if target in after and target != first:
                passed[target] = passed.get(target, passed[label]) & passed[label] | {target}
    for label in reversed(after):
        ahead[label] = set.intersection(*(ahead.get(target, set()) for target in after[label] or [""])) | {label}
    pairs = ((label, earlier) for label in rest for earlier in after if earlier in passed[label] - {label})
    return {label: earlier for label, earlier in pairs if label in ahead[earlier]}
