"""Translates each instruction of a lane loop into instructions that work on all lanes at once, for `predication`."""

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
from bluffsim.sim.compiler.simd.ranges import USUALLY_SHORT, RangeAnalysis, shift_range
from bluffsim.sim.compiler.simd.widths import SHIFTS, WidthAnalysis

NOWHERE = "@lanes.nowhere"  # what an inactive lane reads, since its own address may be anything
_HINTS = ("assume", "lifetime.start", "lifetime.end", "experimental.noalias.scope.decl")
_DIVISIONS = ("udiv", "sdiv", "urem", "srem")
_OPERATORS = ("add", "sub", "mul", "and", "or", "xor", "fadd", "fsub", "fmul", "fdiv", "fneg", *_DIVISIONS)
_CONVERSIONS = ("sitofp", "uitofp", "fptosi", "fptoui", "fpext", "fptrunc", "bitcast")
# Each gives exactly what it does for one lane.
_FUNCTIONS = {"smin", "smax", "umin", "umax", "abs", "ctpop", "cttz", "ctlz", "usub.sat", "uadd.sat", "fshl", "fshr"}
_FUNCTIONS |= {"fabs", "sqrt", "floor", "ceil", "rint", "copysign"}
_OTHERS = ("icmp", "fcmp", "select", "phi", "br", "load", "store", "getelementptr", USUALLY_SHORT)
_SUPPORTED = {*_OPERATORS, *_CONVERSIONS, *_FUNCTIONS, *SHIFTS, *CASTS, *_OTHERS}
_SIGNED = {"ult": "slt", "ule": "sle", "ugt": "sgt", "uge": "sge", "umin": "smin", "umax": "smax"}


def is_hint(inst: Instruction) -> bool:
    return inst.op in _HINTS


def has_vector_form(inst: Instruction) -> bool:
    return inst.op in _SUPPORTED and {*inst.arg_types, inst.typ or "ptr"} <= BITS.keys()


class Widener:
    def __init__(self, function: Function, out: VectorBuilder, ranges: RangeAnalysis, widths: WidthAnalysis) -> None:
        self._function, self._out, self._ranges, self._widths = function, out, ranges, widths
        self.values: dict[str, Value] = {"true": TRUE, "false": FALSE}
        self.gathers: list[Instruction] = []  # loads from wherever each lane points, which go a lane at a time

    def value(self, operand: str, typ: str) -> Value:
        if operand in UNDEFINED and typ == "i1":
            return FALSE
        return self.values.get(operand) or Value(typ, operand, 0, True)

    def widen(self, inst: Instruction, active: Value, always_runs: bool) -> None:
        """Emit an instruction for the `active` lanes. `always_runs` says whether every iteration reaches it."""
        args = [self.value(operand, typ) for operand, typ in zip(inst.operands, inst.arg_types, strict=True)]
        if inst.op == "store":
            self._store(inst, args[0], args[1], active)
        elif inst.op == "load":
            self.values[inst.name] = self._load(inst, args[0], active, always_runs)
        else:
            if inst.op in _DIVISIONS and constant(args[1].name) in (None, 0, -1):
                dividing = self._out.in_any_lane(active) if args[0].is_uniform and args[1].is_uniform else active
                args[1] = self._out.chosen(dividing, args[1], self.value("1", inst.typ), BITS[inst.typ])
            stride = _stride(inst, args)
            self.values[inst.name] = self._vector(inst, args) if stride is None else self._first(inst, args, stride)

    def _first(self, inst: Instruction, args: list[Value], stride: int) -> Value:
        """Emit a scalar instruction for the first lane, where the other lanes follow from it by `stride`."""
        out, names = self._out, dict(zip(inst.operands, (value.name for value in args), strict=True))
        if inst.op in _DIVISIONS:  # never hoisted, since the divisor might then be zero
            return out.made(Value(inst.typ, out.write(f"{inst.op} {inst.typ} {args[0].name}, {args[1].name}"), 0))
        return out.scalar(inst.typ, NAME.sub(lambda name: names.get(name[0], name[0]), inst.text), *args, stride=stride)

    def _vector(self, inst: Instruction, args: list[Value]) -> Value:
        out, op, width, ranges = self._out, inst.op, self._widths.of[inst], self._ranges.operands(inst)
        natural = all(operand_range.is_natural for operand_range in ranges)
        lane = lane_of(inst.arg_types[-1] if op == "select" else inst.arg_types[0], width)
        vector = out.vector(lane)
        if op in ("freeze", USUALLY_SHORT):
            return args[0]
        if op in CASTS and inst.typ != "i1":
            keeps = natural if op == "zext" else ranges[0].bits <= BITS[inst.typ]
            return Value(inst.typ, "", source=args[0], keeps_number=keeps)
        if op == "select":
            return out.chosen(args[0], args[1], args[2], width)
        if op == "trunc":
            width = max(min(self._own_width(args[0]), BITS[inst.arg_types[0]]), 8)
            low = out.write(f"and {out.vector(width)} {out.at(args[0], width)}, splat (i{width} 1)")
            return out.flags(out.write(f"icmp eq {out.vector(width)} {low}, splat (i{width} 1)"), width)
        if inst.arg_types[0] == "i1":
            return self._of_flags(inst, args)
        if op == "getelementptr":
            return self._address(inst, args)
        names = [out.at(value, BITS[value.typ] if op in _CONVERSIONS[2:] else width) for value in args[:1]]
        names += [out.at(value, width) for value in args[1:] if value.typ != "i1"]
        if op in ("icmp", "fcmp"):
            test = _SIGNED.get(inst.test, inst.test) if natural and op == "icmp" else inst.test
            return out.flags(out.write(f"{op} {test} {vector} {names[0]}, {names[1]}"), width)
        if op in _CONVERSIONS:
            old, width = width if op in _CONVERSIONS[:2] else BITS[inst.arg_types[0]], BITS[inst.typ]
            name = self._converted(inst, names[0], old, natural)
        elif op in SHIFTS:
            name = self._shift(inst, names[0], names[1], width)
        elif op in _FUNCTIONS:
            name = self._call(inst, _SIGNED.get(op, op) if natural else op, names, lane)
        else:
            name = out.write(f"{op} {vector} {', '.join(names)}")
        is_natural = inst.typ not in FLOATS and self._ranges.of(inst.name, inst.typ).is_natural
        return out.made(Value(inst.typ, name, width=width, is_natural=is_natural))

    def _converted(self, inst: Instruction, name: str, old: int, natural: bool) -> str:
        out, lane, vector = self._out, lane_of(inst.arg_types[0], old), self._out.vector(inst.typ)
        if natural and (lane, inst.typ) == (32, "double") and inst.op != "bitcast" and out.is_paired(64):
            name = out.joined(name, "splat (i32 1127219200)", 64)  # the bits of 2**52 plus the number
            return out.write(
                f"fsub {vector} {out.write(f'bitcast {out.vector(64)} {name} to {vector}')}, splat (double {2.0**52:f})"
            )
        op, name = (
            "sitofp" if inst.op == "uitofp" and natural else inst.op,
            out.reordered(name, lane, old, BITS[inst.typ]),
        )
        return out.write(f"{op} {out.vector(lane)} {name} to {vector}")

    def _own_width(self, value: Value) -> int:
        return self._own_width(value.source) if value.source else value.width

    def _of_flags(self, inst: Instruction, args: list[Value]) -> Value:
        out = self._out
        if inst.op in ("and", "or", "xor"):
            return out.logic(inst.op, args[0], args[1])
        if inst.op == "uitofp":
            return out.chosen(args[0], self.value("1.0", inst.typ), self.value("0.0", inst.typ), BITS[inst.typ])
        raise NotVectorisableError(inst)

    def _shift(self, inst: Instruction, number: str, by: str, width: int) -> str:
        out, vector = self._out, self._out.vector(width)
        op = "lshr" if inst.op == "ashr" and not self._widths.needs_sign(inst) else inst.op
        if shift_range(self._ranges.operands(inst)[1], BITS[inst.typ]).high >= width:  # all of a narrow lane goes
            if op == "ashr":
                limit = (vector, f"splat (i{width} {width - 1})")
                by = out.call(vector, f"umin.{out.suffix(width)}", (vector, by), limit)
            else:
                within = out.write(f"icmp ult {vector} {by}, splat (i{width} {width})")
                shifted = out.write(f"{op} {vector} {number}, {by}")
                return out.write(f"select {out.vector(1)} {within}, {vector} {shifted}, {vector} zeroinitializer")
        return out.write(f"{op} {vector} {number}, {by}")

    def _call(self, inst: Instruction, op: str, names: list[str], lane: str | int) -> str:
        out, vector = self._out, self._out.vector(lane)
        arguments = [(vector, name) for name in names] + [("i1", "false")] * inst.arg_types.count("i1")
        if op == "ctpop" and (operand_range := self._ranges.operands(inst)[0]).is_natural and operand_range.high < 256:
            as_bytes = f"<{out.lanes * int(lane) // 8} x i8>"  # counting is by bytes, and these need not be added up
            counts = out.call(
                as_bytes,
                f"ctpop.v{as_bytes[1:].split()[0]}i8",
                (as_bytes, out.write(f"bitcast {vector} {names[0]} to {as_bytes}")),
            )
            return out.write(f"bitcast {as_bytes} {counts} to {vector}")
        name = out.call(vector, f"{op}.{out.suffix(lane)}", *arguments)
        if op in ("ctlz", "cttz") and (more := BITS[inst.typ] - int(lane)):  # the zeros that a narrow lane lacks
            added = f"splat (i{lane} {more})"
            if op == "cttz":
                none = out.write(f"icmp eq {vector} {names[0]}, zeroinitializer")
                added = out.write(f"select {out.vector(1)} {none}, {vector} {added}, {vector} zeroinitializer")
            name = out.write(f"add {vector} {name}, {added}")
        return name

    def _address(self, inst: Instruction, args: list[Value]) -> Value:
        out, vector = self._out, self._out.vector(64)
        name = out.at(args[0], 64)
        for index, size in zip(args[1:], _sizes(inst), strict=False):
            offset = out.write(f"mul {vector} {out.at(index, 64)}, splat (i64 {size})")
            name = out.write(f"add {vector} {name}, {offset}")
        return out.made(Value("ptr", name, width=64))

    def _load(self, inst: Instruction, address: Value, active: Value, always_runs: bool) -> Value:
        out, typ, width = self._out, inst.typ, BITS[inst.typ]
        if typ == "i1":
            raise NotVectorisableError(inst)
        if address.is_uniform:
            fixed = address.is_fixed and always_runs and active is TRUE  # no lane may change what another reads
            text = f"load {typ}, ptr {self._safe(inst.operands[0], address, active)}, align 1"
            return out.made(Value(typ, out.write(text, fixed, once=False), 0, fixed))
        lane = lane_of(typ, width)
        vector = out.vector(lane)
        if address.stride == width // 8:
            return out.made(self._loaded(typ, self._safe(inst.operands[0], address, active)))
        self.gathers.append(inst)
        addresses, name = out.at(out.chosen(active, address, self.value(NOWHERE, "ptr"), 64), 64), "poison"
        for n, which in enumerate(out.order(width)):
            at = out.order(64).index(which)
            pointer = out.write(
                f"inttoptr i64 {out.write(f'extractelement {out.vector(64)} {addresses}, i64 {at}')} to ptr"
            )
            one = typ if typ in FLOATS else f"i{width}"
            loaded = out.write(f"load {one}, ptr {pointer}, align 1", once=False)
            name = out.write(f"insertelement {vector} {name}, {one} {loaded}, i64 {n}")
        return out.made(Value(typ, name, width=width))

    def _store(self, inst: Instruction, value: Value, address: Value, active: Value) -> None:
        out, width = self._out, BITS[value.typ]
        if address.stride != width / 8:
            raise NotVectorisableError(inst)
        vector, pointer = out.vector(lane_of(value.typ, width)), self._safe(inst.operands[1], address, active)
        if active is not TRUE:
            value = out.chosen(active, value, self._loaded(value.typ, pointer), width)
        name = out.reordered(out.at(value, width), lane_of(value.typ, width), width, 0)
        # Were it not volatile, LLVM might make a masked store of it, at which AMD's AVX2 is very slow.
        out.lines.append(
            f"  store {'' if out.has_mask_registers else 'volatile '}{vector} {name}, ptr {pointer}, align 1"
        )

    def _loaded(self, typ: str, pointer: str) -> Value:
        out, width = self._out, BITS[typ]
        name = out.write(f"load {out.vector(lane_of(typ, width))}, ptr {pointer}, align 1", once=False)
        return Value(typ, out.reordered(name, lane_of(typ, width), 0, width), width=width)

    def _safe(self, operand: str, address: Value, active: Value) -> str:
        """Return an address that is safe to access.

        If one lane is active, all may use its address. With none active, only a column of the block is sure to exist.
        """
        if active is TRUE or self._is_a_column(operand):
            return address.name
        return self._out.write(f"select i1 {self._out.in_any_lane(active).name}, ptr {address.name}, ptr {NOWHERE}")

    def _is_a_column(self, operand: str) -> bool:
        if not (inst := self._function.instructions.get(operand)):
            return re.search(rf"dereferenceable\(\d+\) {re.escape(operand)}[,)]", self._function.head) is not None
        if inst.op == "alloca":
            return True
        indexes = (self._function.instructions.get(index) for index in inst.operands[1:] if constant(index) is None)
        plain = all(index and index.op == "phi" and self.value(index.name, "i64").stride == 1 for index in indexes)
        return inst.op == "getelementptr" and plain and self._is_a_column(inst.operands[0])


def _sizes(inst: Instruction) -> list[int]:
    """Return the size in bytes of what each index of a `getelementptr` counts."""
    if not (match := re.fullmatch(r"((?:\[\d+ x )*)(i8|i16|i32|i64|ptr|float|double)\]*", inst.test)):
        raise NotVectorisableError(inst)
    sizes = [BITS[match[2]] // 8]
    for length in reversed(re.findall(r"\d+", match[1])):
        sizes.insert(0, sizes[0] * int(length))
    return sizes


def _stride(inst: Instruction, args: list[Value]) -> int | None:
    """Return the difference between one lane's result and the next lane's, or None if it is not known."""
    strides = [value.stride for value in args if value.stride is not None]
    if len(strides) < len(args) or not any(strides):
        return None if len(strides) < len(args) else 0
    if BITS[inst.typ] < 64 or any(BITS[value.typ] < 64 and value.stride for value in args):
        return None
    factor = constant(inst.operands[-1])
    match inst.op:
        case "add" | "inttoptr" | "ptrtoint":
            return sum(strides)
        case "sub":
            return strides[0] - strides[1]
        case "mul" | "shl" if factor is not None:
            return strides[0] * factor if inst.op == "mul" else strides[0] << factor
        case "getelementptr":
            return strides[0] + sum(stride * size for stride, size in zip(strides[1:], _sizes(inst), strict=False))
    return None
