"""How many bits each step of a loop is worked in: the fewer, the more lanes a register holds."""

from collections import defaultdict
from collections.abc import Collection, Sequence

from bluffsim.sim.compiler.simd.llvm_ir import BITS, CASTS, FLOATS, Instruction, constant
from bluffsim.sim.compiler.simd.ranges import RangeAnalysis, places

SHIFTS = ("shl", "lshr", "ashr")
# The low bits of these come from the low bits of their operands alone.
_LOW_BITS = ("add", "sub", "mul", "and", "or", "xor", "shl", "select", "phi")
# These give the same in any width that holds their operands; the second kind, only if none is negative.
_ANY_SIGN = ("icmp", "smin", "smax", "umin", "umax", "ashr", "abs", "sitofp")
_NO_SIGN = ("lshr", "ctpop", "cttz", "ctlz", "udiv", "urem", "sdiv", "srem", "usub.sat", "uitofp")


class WidthAnalysis:
    def __init__(
        self, steps: Sequence[Instruction], spans: RangeAnalysis, carried: Collection[str], least: int
    ) -> None:
        """`steps` are in order, and `carried` go round a loop. Nothing is narrowed to under `least` bits."""
        self._spans, self._least = spans, least
        self.used: dict[str, int] = defaultdict(int, dict.fromkeys(carried, 64))  # how many of the low bits matter
        self.of: dict[Instruction, int] = {}
        for step in reversed(steps):
            self.of[step] = self._width(step)
            for place, operand in enumerate(step.operands):
                self.used[operand] = max(self.used[operand], self._used(step, place))

    def _width(self, step: Instruction) -> int:
        kind = step.kinds[0] if step.op in ("icmp", "fcmp", "sitofp", "uitofp", "store") else step.kind
        if kind in (*FLOATS, "ptr", "i1") or kind not in BITS:
            return BITS.get(kind, 0)
        given, result = self._spans.operands(step), self._spans.of(step.name, step.kind)
        if step.op in _LOW_BITS:
            needed = min(result.bits, self.used[step.name])
        elif step.op in SHIFTS and (reach := self._reach(step)) < given[0].bits:
            needed = reach
        elif step.op in _ANY_SIGN or (step.op in _NO_SIGN and all(span.is_natural for span in given)):
            needed = 32 if step.kind in FLOATS else result.bits  # no processor makes a float of fewer
            needed = max(needed, *(span.bits for span in given[: 1 if step.op in SHIFTS else None]))
        else:
            return BITS[kind]
        if step.op in SHIFTS and constant(step.operands[1]) is None:
            needed = max(needed, 32)  # nor does AVX2 shift narrower lanes, each by its own amount
        return min(BITS[kind], max(self._least, 1 << (max(needed, 1) - 1).bit_length()))

    def _used(self, step: Instruction, place: int) -> int:
        used = self.used[step.name]
        if step.op == "trunc" and self._spans.operands(step)[0].bits > BITS[step.kind]:
            return min(used, BITS[step.kind])
        if step.op in (*CASTS, "phi") or (step.op == "select" and place):  # the operand itself may stand for these
            return used
        if step.op in SHIFTS[1:] and place == 0 and self._reach(step) <= self.of[step]:
            return self._reach(step)
        if step.op == "store" and place == 0:
            return self.of[step]
        if step.op not in _LOW_BITS or (step.op, place) in (("shl", 1), ("select", 0)):
            return 64
        if step.op == "and" and (mask := constant(step.operands[1])) is not None and mask >= 0:
            used = min(used, mask.bit_length())
        return min(used, self.of[step])

    def _reach(self, shift: Instruction) -> int:
        """How many of a number's low bits a shift to the right brings into use."""
        return self.used[shift.name] + places(self._spans.operands(shift)[1], BITS[shift.kind]).most

    def needs_sign(self, shift: Instruction) -> bool:
        """Whether anything reads the bits that a shift to the right brings in. AVX2 cannot bring in 64-bit signs."""
        return not self._spans.operands(shift)[0].is_natural and self._reach(shift) > self.of[shift]
