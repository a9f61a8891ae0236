"""Works out the range of values that each integer in a loop can take, for `widths` and `widening`."""

from collections.abc import Sequence
from typing import NamedTuple

from bluffsim.sim.compiler.simd.llvm_ir import BITS, FLOATS, Function, Instruction, constant

USUALLY_SHORT = "lanes.usually_short"  # see `bits.usually_short`
MAX_SHORT = 2**31 - 1


class ValueRange(NamedTuple):
    low: int
    high: int

    @property
    def bits(self) -> int:
        """The number of bits that the range needs, including one for the sign."""
        return max(~self.low, self.high, 0).bit_length() + 1

    @property
    def is_natural(self) -> bool:
        return self.low >= 0


def full_range(bits: int) -> ValueRange:
    return ValueRange(-(1 << bits - 1), (1 << bits - 1) - 1)


def covering(*numbers: int) -> ValueRange:
    return ValueRange(min(numbers), max(numbers))


class RangeAnalysis:
    def __init__(self, function: Function, instructions: Sequence[Instruction], short: bool) -> None:
        """Analyse a loop's instructions, in order. With `short`, assume that `usually_short` values are short."""
        self._function, self._short = function, short
        self._ranges: dict[str, ValueRange] = {
            inst.name: full_range(BITS[inst.typ]) for inst in instructions if inst.typ in BITS
        }
        self.assumptions: list[str] = []  # the names that are assumed to be short, all from before the loop
        for _ in range(2):  # a second pass tightens the values that an inner loop carries
            for inst in instructions:
                if inst.typ in BITS:
                    self._ranges[inst.name] = self._of_instruction(inst)

    def of(self, operand: str, typ: str) -> ValueRange:
        if (number := constant(operand)) is not None:
            return ValueRange(number, number)
        if operand not in self._ranges:
            inst, self._ranges[operand] = self._function.instructions.get(operand), full_range(BITS.get(typ, 64))
            if inst and inst.op == USUALLY_SHORT and self._short:
                self.assumptions.append(operand)
                self._ranges[operand] = ValueRange(0, MAX_SHORT)
            elif inst and inst.op != "phi" and inst.typ == typ and typ in BITS:
                self._ranges[operand] = self._of_instruction(inst)
        return self._ranges[operand]

    def operands(self, inst: Instruction) -> list[ValueRange]:
        """Return the range of each operand, except the flag that some of LLVM's intrinsics take."""
        args = [self.of(operand, typ) for operand, typ in zip(inst.operands, inst.arg_types, strict=True)]
        return args[:1] if inst.op in ("abs", "cttz", "ctlz") else args

    def _of_instruction(self, inst: Instruction) -> ValueRange:
        full = full_range(BITS[inst.typ])
        if inst.typ in (*FLOATS, "ptr") or inst.op in ("load", "call") or not set(inst.arg_types) <= BITS.keys():
            return full
        result = _result_range(inst, self.operands(inst))
        return result if result and result.bits <= full.bits else full  # or else it may wrap round


def _result_range(inst: Instruction, args: list[ValueRange]) -> ValueRange | None:
    a, b, bits = args[0], args[-1], BITS[inst.arg_types[0]]
    natural = a.is_natural and b.is_natural
    match inst.op:
        case "phi" | "select":
            return covering(*(end for operand in args[inst.op == "select" :] for end in operand))
        case "sext" | "trunc" | "freeze":
            return a
        case "zext":
            return a if a.is_natural else ValueRange(0, (1 << bits) - 1)
        case "add":
            return ValueRange(a.low + b.low, a.high + b.high)
        case "sub":
            return ValueRange(a.low - b.high, a.high - b.low)
        case "mul":
            return covering(*(x * y for x in a for y in b))
        case "and" if a.is_natural or b.is_natural:
            return ValueRange(0, min(operand.high for operand in args if operand.is_natural))
        case "and" | "or" | "xor":
            full = full_range(max(a.bits, b.bits))
            return ValueRange(0, full.high) if natural else full
        case "shl":
            return covering(*(x << y for x in a for y in shift_range(b, bits)))
        case "lshr" if not a.is_natural:
            return ValueRange(0, (1 << bits) - 1 >> shift_range(b, bits).low)
        case "lshr" | "ashr":
            return covering(*(x >> y for x in a for y in shift_range(b, bits)))
        case "smin" | "umin" if natural or inst.op == "smin":
            return ValueRange(min(a.low, b.low), min(a.high, b.high))
        case "umin" if a.is_natural or b.is_natural:
            return ValueRange(0, max(operand.high for operand in args if operand.is_natural))
        case "smax" | "umax" if natural or inst.op == "smax":
            return ValueRange(max(a.low, b.low), max(a.high, b.high))
        case "abs":
            return ValueRange(0, max(-a.low, a.high))
        case "ctpop":
            return ValueRange(0, a.bits - 1 if a.is_natural else bits)
        case "cttz" | "ctlz":
            return ValueRange(0, bits)
        case "udiv" | "sdiv" | "urem" | "srem" | "usub.sat" if natural:
            return ValueRange(0, a.high)
    return None


def shift_range(shift: ValueRange, bits: int) -> ValueRange:
    """Return the range of a shift's amount. A shift by `bits` or more is undefined, so its result is never used."""
    return ValueRange(*(min(max(end, 0), bits - 1) for end in shift))
