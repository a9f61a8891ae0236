"""Each step of a lane loop, taken in all the lanes at once."""

import re

from bluffsim.sim.compiler.simd.builder import FALSE, TRUE, Value, VectorBuilder, lane_of
from bluffsim.sim.compiler.simd.llvm_ir import (
    BITS,
    CASTS,
    FLOATS,
    NAME,
    UNDEFINED,
    Function,
    Instruction,
    NotVectorisableError,
    constant,
)
from bluffsim.sim.compiler.simd.ranges import USUALLY_SHORT, RangeAnalysis, places
from bluffsim.sim.compiler.simd.widths import SHIFTS, WidthAnalysis

NOWHERE = "@lanes.nowhere"  # what an idle lane reads, since its own address may be anything
_NOTES = ("assume", "lifetime.start", "lifetime.end", "experimental.noalias.scope.decl")
_DIVISIONS = ("udiv", "sdiv", "urem", "srem")
_OPERATORS = ("add", "sub", "mul", "and", "or", "xor", "fadd", "fsub", "fmul", "fdiv", "fneg", *_DIVISIONS)
_CONVERSIONS = ("sitofp", "uitofp", "fptosi", "fptoui", "fpext", "fptrunc", "bitcast")
# Each gives exactly what it does for one lane.
_FUNCTIONS = {"smin", "smax", "umin", "umax", "abs", "ctpop", "cttz", "ctlz", "usub.sat", "uadd.sat", "fshl", "fshr"}
_FUNCTIONS |= {"fabs", "sqrt", "floor", "ceil", "rint", "copysign"}
_OTHERS = ("icmp", "fcmp", "select", "phi", "br", "load", "store", "getelementptr", USUALLY_SHORT)
_KNOWN = {*_NOTES, *_OPERATORS, *_CONVERSIONS, *_FUNCTIONS, *SHIFTS, *CASTS, *_OTHERS}
_SIGNED = {"ult": "slt", "ule": "sle", "ugt": "sgt", "uge": "sge", "umin": "smin", "umax": "smax"}


def checked(step: Instruction) -> bool:
    """False for a mere note."""
    if step.op in _NOTES:
        return False
    if step.op not in _KNOWN or not {*step.kinds, step.kind or "ptr"} <= BITS.keys():
        raise NotVectorisableError(step.text)
    return True


class Widener:
    def __init__(self, function: Function, out: VectorBuilder, spans: RangeAnalysis, widths: WidthAnalysis) -> None:
        self._function, self._out, self._spans, self._widths = function, out, spans, widths
        self.values: dict[str, Value] = {"true": TRUE, "false": FALSE}
        self.gathers = 0  # loads from wherever each lane points, which go a lane at a time

    def value(self, operand: str, kind: str) -> Value:
        if operand in UNDEFINED and kind == "i1":
            return FALSE
        return self.values.get(operand) or Value(kind, operand, 0, True)

    def widen(self, step: Instruction, busy: Value, is_sure: bool) -> None:
        """In the lanes that are `busy`. It `is_sure` if every round gets here."""
        given = [self.value(operand, kind) for operand, kind in zip(step.operands, step.kinds, strict=True)]
        if step.op == "store":
            self._store(step, given[0], given[1], busy)
        elif step.op == "load":
            self.values[step.name] = self._load(step, given[0], busy, is_sure)
        else:
            if step.op in _DIVISIONS and constant(given[1].name) in (None, 0, -1):
                dividing = self._out.in_any_lane(busy) if given[0].is_uniform and given[1].is_uniform else busy
                given[1] = self._out.chosen(dividing, given[1], self.value("1", step.kind), BITS[step.kind])
            stride = _stride(step, given)
            self.values[step.name] = self._vector(step, given) if stride is None else self._first(step, given, stride)

    def _first(self, step: Instruction, given: list[Value], stride: int) -> Value:
        """For the first lane alone, where the others follow from it."""
        out, names = self._out, dict(zip(step.operands, (value.name for value in given), strict=True))
        if step.op in _DIVISIONS:  # never beforehand, where it might be by zero
            return out.made(Value(step.kind, out.write(f"{step.op} {step.kind} {given[0].name}, {given[1].name}"), 0))
        return out.scalar(
            step.kind, NAME.sub(lambda name: names.get(name[0], name[0]), step.text), *given, stride=stride
        )

    def _vector(self, step: Instruction, given: list[Value]) -> Value:
        out, op, width, spans = self._out, step.op, self._widths.of[step], self._spans.operands(step)
        natural = all(span.is_natural for span in spans)
        lane = lane_of(step.kinds[-1] if op == "select" else step.kinds[0], width)
        vector = out.vector(lane)
        if op in ("freeze", USUALLY_SHORT):
            return given[0]
        if op in CASTS and step.kind != "i1":
            keeps = natural if op == "zext" else spans[0].bits <= BITS[step.kind]
            return Value(step.kind, "", source=given[0], keeps_number=keeps)
        if op == "select":
            return out.chosen(given[0], given[1], given[2], width)
        if op == "trunc":
            width = max(min(self._own_width(given[0]), BITS[step.kinds[0]]), 8)
            low = out.write(f"and {out.vector(width)} {out.at(given[0], width)}, splat (i{width} 1)")
            return out.flags(out.write(f"icmp eq {out.vector(width)} {low}, splat (i{width} 1)"), width)
        if step.kinds[0] == "i1":
            return self._of_flags(step, given)
        if op == "getelementptr":
            return self._address(step, given)
        names = [out.at(value, BITS[value.kind] if op in _CONVERSIONS[2:] else width) for value in given[:1]]
        names += [out.at(value, width) for value in given[1:] if value.kind != "i1"]
        if op in ("icmp", "fcmp"):
            test = _SIGNED.get(step.test, step.test) if natural and op == "icmp" else step.test
            return out.flags(out.write(f"{op} {test} {vector} {names[0]}, {names[1]}"), width)
        if op in _CONVERSIONS:
            old, width = width if op in _CONVERSIONS[:2] else BITS[step.kinds[0]], BITS[step.kind]
            name = self._converted(step, names[0], old, natural)
        elif op in SHIFTS:
            name = self._shift(step, names[0], names[1], width)
        elif op in _FUNCTIONS:
            name = self._call(step, _SIGNED.get(op, op) if natural else op, names, lane)
        else:
            name = out.write(f"{op} {vector} {', '.join(names)}")
        is_natural = step.kind not in FLOATS and self._spans.of(step.name, step.kind).is_natural
        return out.made(Value(step.kind, name, width=width, is_natural=is_natural))

    def _converted(self, step: Instruction, name: str, old: int, natural: bool) -> str:
        out, lane, vector = self._out, lane_of(step.kinds[0], old), self._out.vector(step.kind)
        if natural and (lane, step.kind) == (32, "double") and step.op != "bitcast" and out.is_paired(64):
            name = out.joined(name, "splat (i32 1127219200)", 64)  # the bits of 2**52 plus the number
            return out.write(
                f"fsub {vector} {out.write(f'bitcast {out.vector(64)} {name} to {vector}')}, splat (double {2.0**52:f})"
            )
        op, name = (
            "sitofp" if step.op == "uitofp" and natural else step.op,
            out.reordered(name, lane, old, BITS[step.kind]),
        )
        return out.write(f"{op} {out.vector(lane)} {name} to {vector}")

    def _own_width(self, value: Value) -> int:
        return self._own_width(value.source) if value.source else value.width

    def _of_flags(self, step: Instruction, given: list[Value]) -> Value:
        out = self._out
        if step.op in ("and", "or", "xor"):
            return out.logic(step.op, given[0], given[1])
        if step.op == "uitofp":
            return out.chosen(given[0], self.value("1.0", step.kind), self.value("0.0", step.kind), BITS[step.kind])
        raise NotVectorisableError(step.text)

    def _shift(self, step: Instruction, number: str, by: str, width: int) -> str:
        out, vector = self._out, self._out.vector(width)
        op = "lshr" if step.op == "ashr" and not self._widths.needs_sign(step) else step.op
        if places(self._spans.operands(step)[1], BITS[step.kind]).most >= width:  # all of a narrow lane goes
            if op == "ashr":
                limit = (vector, f"splat (i{width} {width - 1})")
                by = out.call(vector, f"umin.{out.suffix(width)}", (vector, by), limit)
            else:
                within = out.write(f"icmp ult {vector} {by}, splat (i{width} {width})")
                shifted = out.write(f"{op} {vector} {number}, {by}")
                return out.write(f"select {out.vector(1)} {within}, {vector} {shifted}, {vector} zeroinitializer")
        return out.write(f"{op} {vector} {number}, {by}")

    def _call(self, step: Instruction, op: str, names: list[str], lane: str | int) -> str:
        out, vector = self._out, self._out.vector(lane)
        arguments = [(vector, name) for name in names] + [("i1", "false")] * step.kinds.count("i1")
        if op == "ctpop" and (span := self._spans.operands(step)[0]).is_natural and span.most < 256:
            each = f"<{out.lanes * int(lane) // 8} x i8>"  # counting is by bytes, and these need not be added up
            counts = out.call(
                each, f"ctpop.v{each[1:].split()[0]}i8", (each, out.write(f"bitcast {vector} {names[0]} to {each}"))
            )
            return out.write(f"bitcast {each} {counts} to {vector}")
        name = out.call(vector, f"{op}.{out.suffix(lane)}", *arguments)
        if op in ("ctlz", "cttz") and (more := BITS[step.kind] - int(lane)):  # the zeros that a narrow lane lacks
            added = f"splat (i{lane} {more})"
            if op == "cttz":
                none = out.write(f"icmp eq {vector} {names[0]}, zeroinitializer")
                added = out.write(f"select {out.vector(1)} {none}, {vector} {added}, {vector} zeroinitializer")
            name = out.write(f"add {vector} {name}, {added}")
        return name

    def _address(self, step: Instruction, given: list[Value]) -> Value:
        out, vector = self._out, self._out.vector(64)
        name = out.at(given[0], 64)
        for index, size in zip(given[1:], _sizes(step), strict=False):
            offset = out.write(f"mul {vector} {out.at(index, 64)}, splat (i64 {size})")
            name = out.write(f"add {vector} {name}, {offset}")
        return out.made(Value("ptr", name, width=64))

    def _load(self, step: Instruction, address: Value, busy: Value, is_sure: bool) -> Value:
        out, kind, width = self._out, step.kind, BITS[step.kind]
        if kind == "i1":
            raise NotVectorisableError(step.text)
        if address.is_uniform:
            fixed = address.is_fixed and is_sure and busy is TRUE  # no lane may change what another reads
            text = f"load {kind}, ptr {self._safe(step.operands[0], address, busy)}, align 1"
            return out.made(Value(kind, out.write(text, fixed, once=False), 0, fixed))
        lane = lane_of(kind, width)
        vector = out.vector(lane)
        if address.stride == width // 8:
            return out.made(self._loaded(kind, self._safe(step.operands[0], address, busy)))
        self.gathers += 1
        addresses, name = out.at(out.chosen(busy, address, self.value(NOWHERE, "ptr"), 64), 64), "poison"
        for n, which in enumerate(out.order(width)):
            at = out.order(64).index(which)
            place = out.write(
                f"inttoptr i64 {out.write(f'extractelement {out.vector(64)} {addresses}, i64 {at}')} to ptr"
            )
            one = kind if kind in FLOATS else f"i{width}"
            loaded = out.write(f"load {one}, ptr {place}, align 1", once=False)
            name = out.write(f"insertelement {vector} {name}, {one} {loaded}, i64 {n}")
        return out.made(Value(kind, name, width=width))

    def _store(self, step: Instruction, value: Value, address: Value, busy: Value) -> None:
        out, width = self._out, BITS[value.kind]
        if address.stride != width / 8:
            raise NotVectorisableError(step.text)
        vector, place = out.vector(lane_of(value.kind, width)), self._safe(step.operands[1], address, busy)
        if busy is not TRUE:
            value = out.chosen(busy, value, self._loaded(value.kind, place), width)
        name = out.reordered(out.at(value, width), lane_of(value.kind, width), width, 0)
        # Were it not volatile, LLVM might make a masked store of it, at which AMD's AVX2 is very slow.
        out.lines.append(
            f"  store {'' if out.has_mask_registers else 'volatile '}{vector} {name}, ptr {place}, align 1"
        )

    def _loaded(self, kind: str, place: str) -> Value:
        out, width = self._out, BITS[kind]
        name = out.write(f"load {out.vector(lane_of(kind, width))}, ptr {place}, align 1", once=False)
        return Value(kind, out.reordered(name, lane_of(kind, width), 0, width), width=width)

    def _safe(self, operand: str, address: Value, busy: Value) -> str:
        """If one lane may go there, all may. With none busy, only a column of the block is sure to be there."""
        if busy is TRUE or self._is_a_column(operand):
            return address.name
        return self._out.write(f"select i1 {self._out.in_any_lane(busy).name}, ptr {address.name}, ptr {NOWHERE}")

    def _is_a_column(self, operand: str) -> bool:
        if not (step := self._function.instructions.get(operand)):
            return re.search(rf"dereferenceable\(\d+\) {re.escape(operand)}[,)]", self._function.head) is not None
        if step.op == "alloca":
            return True
        indexes = (self._function.instructions.get(index) for index in step.operands[1:] if constant(index) is None)
        plain = all(index and index.op == "phi" and self.value(index.name, "i64").stride == 1 for index in indexes)
        return step.op == "getelementptr" and plain and self._is_a_column(step.operands[0])


def _sizes(step: Instruction) -> list[int]:
    """In bytes, of what each of an address's indexes counts."""
    if not (found := re.fullmatch(r"((?:\[\d+ x )*)(i8|i16|i32|i64|ptr|float|double)\]*", step.test)):
        raise NotVectorisableError(step.text)
    sizes = [BITS[found[2]] // 8]
    for length in reversed(re.findall(r"\d+", found[1])):
        sizes.insert(0, sizes[0] * int(length))
    return sizes


def _stride(step: Instruction, given: list[Value]) -> int | None:
    """From one lane's result to the next, if that is known."""
    strides = [value.stride for value in given if value.stride is not None]
    if len(strides) < len(given) or not any(strides):
        return None if len(strides) < len(given) else 0
    if BITS[step.kind] < 64 or any(BITS[value.kind] < 64 and value.stride for value in given):
        return None
    factor = constant(step.operands[-1])
    match step.op:
        case "add" | "inttoptr" | "ptrtoint":
            return sum(strides)
        case "sub":
            return strides[0] - strides[1]
        case "mul" | "shl" if factor is not None:
            return strides[0] * factor if step.op == "mul" else strides[0] << factor
        case "getelementptr":
            return strides[0] + sum(stride * size for stride, size in zip(strides[1:], _sizes(step), strict=False))
    return None
