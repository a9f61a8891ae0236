"""The least and the most that each whole number in a loop can be."""

from collections.abc import Sequence
from typing import NamedTuple

from bluffsim.sim.compiler.simd.llvm_ir import BITS, FLOATS, Function, Instruction, constant

USUALLY_SHORT = "lanes.usually_short"  # see `bits.usually_short`
MAX_SHORT = 2**31 - 1


class ValueRange(NamedTuple):
    least: int
    most: int

    @property
    def bits(self) -> int:
        """With one for the sign."""
        return max(~self.least, self.most, 0).bit_length() + 1

    @property
    def is_natural(self) -> bool:
        return self.least >= 0


def whole(bits: int) -> ValueRange:
    return ValueRange(-(1 << bits - 1), (1 << bits - 1) - 1)


def around(*numbers: int) -> ValueRange:
    return ValueRange(min(numbers), max(numbers))


class RangeAnalysis:
    def __init__(self, function: Function, steps: Sequence[Instruction], short: bool) -> None:
        """`steps` are a loop's, in order. If `short`, what is usually short is taken to be."""
        self._function, self._short = function, short
        self._found: dict[str, ValueRange] = {step.name: whole(BITS[step.kind]) for step in steps if step.kind in BITS}
        self.assumptions: list[str] = []  # the names that are taken to be short, all from before the loop
        for _ in range(2):  # what goes round an inner loop is known better the second time
            for step in steps:
                if step.kind in BITS:
                    self._found[step.name] = self._of_step(step)

    def of(self, operand: str, kind: str) -> ValueRange:
        if (number := constant(operand)) is not None:
            return ValueRange(number, number)
        if operand not in self._found:
            step, self._found[operand] = self._function.instructions.get(operand), whole(BITS.get(kind, 64))
            if step and step.op == USUALLY_SHORT and self._short:
                self.assumptions.append(operand)
                self._found[operand] = ValueRange(0, MAX_SHORT)
            elif step and step.op != "phi" and step.kind == kind and kind in BITS:
                self._found[operand] = self._of_step(step)
        return self._found[operand]

    def operands(self, step: Instruction) -> list[ValueRange]:
        """Without the flag that some of LLVM's functions take."""
        given = [self.of(operand, kind) for operand, kind in zip(step.operands, step.kinds, strict=True)]
        return given[:1] if step.op in ("abs", "cttz", "ctlz") else given

    def _of_step(self, step: Instruction) -> ValueRange:
        every = whole(BITS[step.kind])
        if step.kind in (*FLOATS, "ptr") or step.op in ("load", "call") or not set(step.kinds) <= BITS.keys():
            return every
        found = _span(step, self.operands(step))
        return found if found and found.bits <= every.bits else every  # or else it may wrap round


def _span(step: Instruction, given: list[ValueRange]) -> ValueRange | None:
    a, b, bits = given[0], given[-1], BITS[step.kinds[0]]
    natural = a.is_natural and b.is_natural
    match step.op:
        case "phi" | "select":
            return around(*(end for span in given[step.op == "select" :] for end in span))
        case "sext" | "trunc" | "freeze":
            return a
        case "zext":
            return a if a.is_natural else ValueRange(0, (1 << bits) - 1)
        case "add":
            return ValueRange(a.least + b.least, a.most + b.most)
        case "sub":
            return ValueRange(a.least - b.most, a.most - b.least)
        case "mul":
            return around(*(x * y for x in a for y in b))
        case "and" if a.is_natural or b.is_natural:
            return ValueRange(0, min(span.most for span in given if span.is_natural))
        case "and" | "or" | "xor":
            every = whole(max(a.bits, b.bits))
            return ValueRange(0, every.most) if natural else every
        case "shl":
            return around(*(x << y for x in a for y in places(b, bits)))
        case "lshr" if not a.is_natural:
            return ValueRange(0, (1 << bits) - 1 >> places(b, bits).least)
        case "lshr" | "ashr":
            return around(*(x >> y for x in a for y in places(b, bits)))
        case "smin" | "umin" if natural or step.op == "smin":
            return ValueRange(min(a.least, b.least), min(a.most, b.most))
        case "umin" if a.is_natural or b.is_natural:
            return ValueRange(0, max(span.most for span in given if span.is_natural))
        case "smax" | "umax" if natural or step.op == "smax":
            return ValueRange(max(a.least, b.least), max(a.most, b.most))
        case "abs":
            return ValueRange(0, max(-a.least, a.most))
        case "ctpop":
            return ValueRange(0, a.bits - 1 if a.is_natural else bits)
        case "cttz" | "ctlz":
            return ValueRange(0, bits)
        case "udiv" | "sdiv" | "urem" | "srem" | "usub.sat" if natural:
            return ValueRange(0, a.most)
    return None


def places(shift: ValueRange, bits: int) -> ValueRange:
    """A shift by more has no meaning, so its result is never used."""
    return ValueRange(*(min(max(end, 0), bits - 1) for end in shift))
