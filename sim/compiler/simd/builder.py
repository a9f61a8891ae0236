"""Emits LLVM vector code for `widening` and `predication`: values at whatever width they are needed, and masks."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import count
from typing import NamedTuple

from bluffsim.sim.compiler.simd.llvm_ir import BITS, FLOATS, constant

_VECTOR = re.compile(r"<(\d+) x (\w+)>")
_FREE = re.compile(r"= (bitcast|phi|load) |arithmetic.fence|= sext <\d+ x i1>|slt .* zeroinitializer")
_SLOW = re.compile(r"= (trunc|sext|zext) |= (shl|lshr) <\d+ x i16> [^,]*, %")


class Registers(NamedTuple):
    bits: int
    for_masks: bool  # whether there are mask registers, with a bit for each lane


@dataclass(eq=False)
class Value:
    """A value of the scalar loop, in all lanes at once. A flag has either all of its lane's bits set, or none."""

    typ: str  # its type in the scalar loop
    name: str
    stride: int | None = None  # from one lane to the next, if known. `name` is then the first lane's, and no vector
    is_fixed: bool = False  # loop-invariant, so it is computed before the loop
    width: int = 0  # of each lane of the vector
    is_natural: bool = False  # never negative
    source: "Value | None" = None  # of a cast, which costs nothing until it is known what width is wanted
    keeps_number: bool = False  # whether the cast preserves the numeric value
    logic: "tuple[str, Value, Value] | None" = None  # the operation that makes a flag from two others, also deferred

    @property
    def is_uniform(self) -> bool:
        return self.stride == 0


TRUE, FALSE = Value("i1", "true", 0, True), Value("i1", "false", 0, True)


class VectorBuilder:
    def __init__(self, tag: str, min_width: int, pairs: bool, registers: Registers, needs: set[str]) -> None:
        """A register holds every lane of a number of `min_width` bits. For `pairs`, see `order`."""
        self.tag, self.min_width, self.lanes = tag, min_width, registers.bits // min_width
        self.has_mask_registers, self.flag_width = registers.for_masks, 1 if registers.for_masks else min_width
        self.pairs = pairs
        self._needs, self._numbers = needs, count()  # `needs` collects the declarations for the module
        self.before: list[str] = []  # the lines that go before the loop
        self.lines: list[str] = []
        self.label = ""
        self._made: list[Value] = []
        self._known: dict[object, str] = {}  # the name of each value that has been emitted and is in scope

    def new_name(self) -> str:
        return f"%{self.tag}.{next(self._numbers)}"

    def begin(self, label: str) -> None:
        self.label = label
        self.lines.append(f"{label[1:]}:")

    def write(self, text: str, fixed: bool = False, once: bool = True) -> str:
        if not once or text not in self._known:
            name = self._known[text] = self.new_name()
            (self.before if fixed else self.lines).append(f"  {name} = {text}")
        return self._known[text]

    def call(self, result: str, function: str, *arguments: tuple[str, str]) -> str:
        self._needs.add(f"declare {result} @llvm.{function}({', '.join(typ for typ, _ in arguments)})")
        return self.write(f"call {result} @llvm.{function}({', '.join(map(' '.join, arguments))})")

    def cost(self) -> float:
        """Return a rough count of the instructions that each lane takes."""
        total = 4.0  # the loop's own overhead
        for line in self.lines:
            if (sizes := [int(n) * BITS[typ] for n, typ in _VECTOR.findall(line)]) and not _FREE.search(line):
                registers = max(max(sizes) / self.lanes / self.min_width, 1)
                total += registers * (2 if _SLOW.search(line) else 0.75 if "shufflevector" in line else 1)
        # With few registers to an operation, each instruction waits for the one before.
        return total / self.lanes * (1 + self.min_width // 32 * 0.3)

    def vector(self, lane: str | int) -> str:
        return f"<{self.lanes} x {f'i{lane}' if isinstance(lane, int) else lane}>"

    def suffix(self, lane: str | int) -> str:
        return f"v{self.lanes}" + (f"i{lane}" if isinstance(lane, int) else f"f{BITS[lane]}")

    def type_of(self, value: Value) -> str:
        return value.typ if value.stride is not None else self.vector(lane_of(value.typ, value.width))

    def made(self, value: Value) -> Value:
        self._made.append(value)
        return value

    def scalar(self, typ: str, text: str, *args: Value, stride: int = 0) -> Value:
        fixed = all(value.is_fixed for value in args)
        return self.made(Value(typ, self.write(text, fixed), stride, fixed))

    @contextmanager
    def only_if(self, condition: Value) -> Iterator[None]:
        """Skip the code emitted inside the `with` if a uniform condition is false. Its values are then zeros."""
        skipping, inside, after = self.label, self.new_name(), self.new_name()
        made, known = len(self._made), self._known
        self.lines.append(f"  br i1 {condition.name}, label {inside}, label {after}")
        self.begin(inside)
        self._known = dict(known)
        yield
        inside, self._known = self.label, known
        self.lines.append(f"  br label {after}")
        self.begin(after)
        for value in self._made[made:]:
            if not value.is_fixed:
                value.name = self.write(
                    f"phi {self.type_of(value)} [ {value.name}, {inside} ], [ zeroinitializer, {skipping} ]"
                )

    def at(self, value: Value, width: int) -> str:
        """Return the name of a value as a vector. If it holds integers, they have this many bits."""
        if (key := (value, width)) not in self._known:
            self._known[key] = self._at(value, width)
        return self._known[key]

    def _at(self, value: Value, width: int) -> str:
        if value.stride is not None:
            return self._broadcast(value, width)
        if value.logic and value.width in (0, width):
            op, first, second = value.logic
            return self.write(f"{op} {self.vector(width)} {self.at(first, width)}, {self.at(second, width)}")
        if value.typ == "i1":
            return self._resized(
                self.at(value, value.width) if value.logic else value.name, value.width, width, False, True
            )
        if source := value.source:
            if width <= min(BITS[source.typ], BITS[value.typ]) or value.keeps_number:
                return self.at(source, width)
            if source.typ == "i1":
                return self.write(f"lshr {self.vector(width)} {self.at(source, width)}, splat (i{width} {width - 1})")
            if BITS[source.typ] < BITS[value.typ]:
                return self._resized(self.at(source, BITS[source.typ]), BITS[source.typ], width, True)
            return self._resized(self.at(source, BITS[value.typ]), BITS[value.typ], width, False)
        return value.name if value.typ in FLOATS else self._resized(value.name, value.width, width, value.is_natural)

    def _resized(self, name: str, old: int, new: int, is_natural: bool, is_flag: bool = False) -> str:
        if old == new:
            return name
        if not self.is_paired(max(old, new)):
            op = "trunc" if new < old else "zext" if is_natural else "sext"
            return self.write(f"{op} {self.vector(old)} {name} to {self.vector(new)}")
        if new < old:
            if is_flag and old < 64:  # which lets LLVM pack them in one step
                name = self._signs(name, old)
            halves = f"<{2 * self.lanes} x i{old // 2}>"
            name = self.write(f"bitcast {self.vector(old)} {name} to {halves}")
            name = self.shuffled(halves, name, [2 * self.order(old).index(n) for n in self.order(old // 2)])
            return self._resized(name, old // 2, new, is_natural, is_flag)
        low = self._resized(name, old, new // 2, is_natural, is_flag)
        high = low if is_flag else "zeroinitializer" if is_natural else self._signs(low, new // 2)
        return self.joined(low, high, new)

    def _signs(self, name: str, width: int) -> str:
        return self.write(f"ashr {self.vector(width)} {name}, splat (i{width} {width - 1})")

    def joined(self, low: str, high: str, width: int) -> str:
        """Return integers of this width, made from vectors of their low and high halves."""
        half = width // 2
        indexes = [self.order(half).index(n) + side for n in self.order(width) for side in (0, self.lanes)]
        name = self.shuffled(self.vector(half), low, indexes, high)
        return self.write(f"bitcast <{2 * self.lanes} x i{half}> {name} to {self.vector(width)}")

    def shuffled(self, vector: str, name: str, indexes: Sequence[int], second: str = "poison") -> str:
        mask = f"<{len(indexes)} x i32> <{', '.join(f'i32 {index}' for index in indexes)}>"
        return self.write(f"shufflevector {vector} {name}, {vector} {second}, {mask}")

    def is_paired(self, width: int) -> bool:
        return self.pairs and width > self.min_width

    def order(self, width: int) -> list[int]:
        """Return the order of the lanes in a vector of this width.

        With `pairs`, a lane is in the same half of a register at any width. AVX2 is slow to cross between halves, and
        then only loads and stores need to.
        """
        if not self.is_paired(width):
            return list(range(self.lanes))
        half, per_half = self.lanes // 2, 128 // width
        return [side + start + n for start in range(0, half, per_half) for side in (0, half) for n in range(per_half)]

    def reordered(self, name: str, lane: str | int, old: int, new: int) -> str:
        """Shuffle a vector from the lane order of one width to that of another. Width 0 is the order in memory."""
        old_order, new_order = self.order(old), self.order(new)
        if old_order == new_order:
            return name
        return self.shuffled(self.vector(lane), name, [old_order.index(n) for n in new_order])

    def _broadcast(self, value: Value, width: int) -> str:
        lane, name, fixed = value.typ if value.typ in FLOATS else f"i{width}", value.name, value.is_fixed
        if value.typ not in FLOATS and (number := constant(name)) is not None:
            return f"splat ({lane} {_wrapped(number, width)})"
        if lane != value.typ:
            op = "ptrtoint" if value.typ == "ptr" else "trunc" if width < BITS[value.typ] else "sext"
            name = self.write(f"{op} {value.typ} {name} to {lane}", fixed)
        vector = self.vector(lane)
        first = self.write(f"insertelement {vector} poison, {lane} {name}, i64 0", fixed)
        name = self.write(f"shufflevector {vector} {first}, {vector} poison, {self.vector(32)} zeroinitializer", fixed)
        if value.stride:
            offsets = ", ".join(f"{lane} {_wrapped(value.stride * n, width)}" for n in self.order(width))
            name = self.write(f"add {vector} {name}, <{offsets}>")
        return name

    def flags(self, bits: str, width: int) -> Value:
        """Return a flag made from a vector of single bits, which came from comparing lanes of this width."""
        if self.has_mask_registers:
            return self.made(Value("i1", bits, width=1))
        name = self.write(f"sext {self.vector(1)} {bits} to {self.vector(width)}")
        if width * self.lanes % 128 == 0:  # or LLVM packs every flag to one width, and unpacks it for each use
            floats = f"<{width * self.lanes // 32} x float>"
            name = self.write(f"bitcast {self.vector(width)} {name} to {floats}")
            name = self.call(floats, f"arithmetic.fence.v{width * self.lanes // 32}f32", (floats, name))
            name = self.write(f"bitcast {floats} {name} to {self.vector(width)}")
        return self.made(Value("i1", name, width=width))

    def logic(self, op: str, first: Value, second: Value) -> Value:
        for one, other in ((first, second), (second, first)):
            if (op, one) in (("and", TRUE), ("or", FALSE), ("xor", FALSE)):
                return other
            if (op, one) in (("and", FALSE), ("or", TRUE)):
                return one
        if first.is_uniform and second.is_uniform:
            return self.scalar("i1", f"{op} i1 {first.name}, {second.name}", first, second)
        widths = {flag.width for flag in (first, second) if not flag.is_uniform}
        return Value("i1", "", width=widths.pop() if len(widths) == 1 else 0, logic=(op, first, second))

    def negated(self, flag: Value) -> Value:
        return self.logic("xor", flag, TRUE)

    def in_any_lane(self, flag: Value) -> Value:
        """Return whether a flag is set in any lane or, for a number, the bitwise or of its lanes."""
        if flag.is_uniform:
            return flag
        if flag.typ != "i1":
            numbers = (self.vector(flag.width), flag.name)
            return Value(flag.typ, self.call(flag.typ, f"vector.reduce.or.{self.suffix(flag.width)}", numbers), 0)
        bits = (self.vector(1), self._bits(flag, flag.width or self.min_width))
        return self.made(Value("i1", self.call("i1", f"vector.reduce.or.{self.suffix(1)}", bits), 0))

    def _bits(self, flag: Value, width: int) -> str:
        if self.has_mask_registers:
            return self.at(flag, 1)
        return self.write(f"icmp slt {self.vector(width)} {self.at(flag, width)}, zeroinitializer")

    def chosen(self, flag: Value, yes: Value, no: Value, width: int) -> Value:
        """Return `yes` in the lanes where the flag is set, and `no` in the others."""
        typ = yes.typ
        if flag is TRUE or yes is no:
            return yes
        if flag.is_uniform and yes.stride is not None and yes.stride == no.stride:
            text = f"select i1 {flag.name}, {typ} {yes.name}, {typ} {no.name}"
            return self.scalar(typ, text, flag, yes, no, stride=yes.stride)
        if typ == "i1":
            if yes is TRUE or no is TRUE:
                return self.logic("or", flag, no) if yes is TRUE else self.logic("or", self.negated(flag), yes)
            return self.logic("or", self.logic("and", flag, yes), self.logic("and", self.negated(flag), no))
        vector = self.vector(lane_of(typ, width))
        if not self.has_mask_registers and typ not in FLOATS and 0 in (constant(yes.name), constant(no.name)):
            mask, kept = self.at(flag, width), yes if constant(no.name) == 0 else no
            mask = mask if kept is yes else self.write(f"xor {vector} {mask}, splat (i{width} -1)")
            text = f"and {vector} {mask}, {self.at(kept, width)}"
        else:
            sides = f"{vector} {self.at(yes, width)}, {vector} {self.at(no, width)}"
            text = f"select {self.vector(1)} {self._bits(flag, width)}, {sides}"
        return self.made(Value(typ, self.write(text), width=width))


def lane_of(typ: str, width: int) -> str | int:
    return typ if typ in FLOATS else width


def _wrapped(number: int, bits: int) -> int:
    return (number + (1 << bits - 1)) % (1 << bits) - (1 << bits - 1)
