"""Chooses how many bits each instruction of a loop is computed in. The fewer, the more lanes a register holds."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence

from bluffsim.sim.compiler.simd.llvm_ir import BITS, CASTS, FLOATS, Instruction, constant
from bluffsim.sim.compiler.simd.ranges import RangeAnalysis, shift_range

SHIFTS = ("shl", "lshr", "ashr")
# The low bits of these come from the low bits of their operands alone.
_LOW_BITS = ("add", "sub", "mul", "and", "or", "xor", "shl", "select", "phi")
# These give the same in any width that holds their operands; the second kind, only if none is negative.
_ANY_SIGN = ("icmp", "smin", "smax", "umin", "umax", "ashr", "abs", "sitofp")
_NO_SIGN = ("lshr", "ctpop", "cttz", "ctlz", "udiv", "urem", "sdiv", "srem", "usub.sat", "uitofp")


class WidthAnalysis:
    def __init__(
        self,
        instructions: Sequence[Instruction],
        ranges: RangeAnalysis,
        carried: Collection[str],
        min_width: int,
        wider: Mapping[Instruction, int],
    ) -> None:
        """Analyse instructions in order. `carried` values feed a loop's phis.

        No width is under `min_width`, or under what `wider` gives for that instruction.
        """
        self._ranges, self._min_width, self._wider = ranges, min_width, wider
        self.used: dict[str, int] = defaultdict(int, dict.fromkeys(carried, 64))  # how many of the low bits matter
        self.of: dict[Instruction, int] = {}
        for inst in reversed(instructions):
            self.of[inst] = self._width(inst)
            for index, operand in enumerate(inst.operands):
                self.used[operand] = max(self.used[operand], self._used(inst, index))

    def _width(self, inst: Instruction) -> int:
        typ = inst.arg_types[0] if inst.op in ("icmp", "fcmp", "sitofp", "uitofp", "store") else inst.typ
        if typ in (*FLOATS, "ptr", "i1") or typ not in BITS:
            return BITS.get(typ, 0)
        args, result = self._ranges.operands(inst), self._ranges.of(inst.name, inst.typ)
        if inst.op in _LOW_BITS:
            needed = min(result.bits, self.used[inst.name])
        elif inst.op in SHIFTS and (bits_read := self._bits_read(inst)) < args[0].bits:
            needed = bits_read
        elif inst.op in _ANY_SIGN or (inst.op in _NO_SIGN and all(operand.is_natural for operand in args)):
            needed = 32 if inst.typ in FLOATS else result.bits  # no processor makes a float of fewer
            needed = max(needed, *(operand.bits for operand in args[: 1 if inst.op in SHIFTS else None]))
        else:
            return BITS[typ]
        if inst.op in SHIFTS and constant(inst.operands[1]) is None:
            needed = max(needed, 32)  # nor does AVX2 shift narrower lanes, each by its own amount
        return min(BITS[typ], max(self._wider.get(inst, self._min_width), 1 << (max(needed, 1) - 1).bit_length()))

    def _used(self, inst: Instruction, index: int) -> int:
        used = self.used[inst.name]
        if inst.op == "trunc" and self._ranges.operands(inst)[0].bits > BITS[inst.typ]:
            return min(used, BITS[inst.typ])
        if inst.op in (*CASTS, "phi") or (inst.op == "select" and index):  # the operand itself may stand for these
            return used
        if inst.op in SHIFTS[1:] and index == 0 and self._bits_read(inst) <= self.of[inst]:
            return self._bits_read(inst)
        if inst.op == "store" and index == 0:
            return self.of[inst]
        if inst.op not in _LOW_BITS or (inst.op, index) in (("shl", 1), ("select", 0)):
            return 64
        if inst.op == "and" and (mask := constant(inst.operands[1])) is not None and mask >= 0:
            used = min(used, mask.bit_length())
        return min(used, self.of[inst])

    def _bits_read(self, shift: Instruction) -> int:
        """Return how many low bits of its operand a right shift needs."""
        return self.used[shift.name] + shift_range(self._ranges.operands(shift)[1], BITS[shift.typ]).high

    def needs_sign(self, shift: Instruction) -> bool:
        """Return whether anything reads the bits that a right shift brings in. AVX2 has no 64-bit arithmetic shift."""
        return not self._ranges.operands(shift)[0].is_natural and self._bits_read(shift) > self.of[shift]
