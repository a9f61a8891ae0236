"""Parses a function as LLVM prints it, for the rest of `simd/`. llvmlite has no other way to edit optimised code."""

import re
from dataclasses import dataclass
from functools import cached_property

NAME = re.compile(r'%(?:"[^"]*"|[-\w$.]+)')
BITS = {"i1": 1, "i8": 8, "i16": 16, "i32": 32, "i64": 64, "ptr": 64, "float": 32, "double": 64}
FLOATS = ("float", "double")
CASTS = ("sext", "zext", "trunc", "ptrtoint", "inttoptr", "freeze")  # between whole numbers

_CHECKED_PRODUCT = "@llvm.smul.with.overflow.i64("
UNDEFINED = ("undef", "poison")
_LABEL = re.compile(r'("[^"]*"|[-\w$.]+):')
_METADATA = re.compile(r", (?:align \d+|![\w.]+ !\d+)| #\d+(?=,|$)")
# Flags that LLVM proved for the lanes that reach an instruction, and that need not hold for inactive lanes.
_FLAGS = re.compile(r"\b(?:nuw|nsw|nusw|exact|disjoint|nneg|samesign|inbounds|noundef|tail|range\([^)]*\)) ")
_OPERAND = re.compile(r'(?:"[^"]*"|\([^()]*\)|\[[^\[\]]*\]|[^,])+')


class NotVectorisableError(Exception):
    """Raised when a loop must stay scalar, with the reason or with the instructions that are to blame."""

    def __init__(self, *causes: "str | Instruction") -> None:
        super().__init__("; ".join(cause if isinstance(cause, str) else cause.text for cause in causes))
        self.instructions = [cause for cause in causes if isinstance(cause, Instruction)]


@dataclass(eq=False)
class Instruction:
    name: str
    op: str  # for a call of one of LLVM's own functions, its name, such as "smin"
    typ: str  # the type of the result
    operands: list[str]
    arg_types: list[str]
    text: str  # without the name
    test: str = ""  # of a comparison; or the type that an address counts in
    labels: tuple[str, ...] = ()  # where a branch goes, or where a phi's operands come from
    location: str = ""  # the name of its debug location, if it has one

    def incoming(self, label: str) -> str:
        return self.operands[self.labels.index(label)]


def _located(line: str) -> Instruction:
    inst = _parse_instruction(line)
    inst.location = line.partition(", !dbg ")[2].partition(",")[0]
    return inst


def _parse_instruction(line: str) -> Instruction:
    name, _, text = line.strip().partition(" = ") if line.startswith("  %") else ("", "", line.strip())
    text = _FLAGS.sub("", _METADATA.sub("", text))
    op, _, rest = text.partition(" ")
    typ = test = ""
    if op == "phi":
        pairs = re.findall(rf"\[ (.*?), ({NAME.pattern}) \]", rest)
        typ = rest.partition(" [ ")[0]
        return Instruction(
            name, op, typ, [p[0] for p in pairs], [typ] * len(pairs), text, "", tuple(p[1] for p in pairs)
        )
    if op == "call" and (call := re.fullmatch(r"(\w+) @((?:llvm|lanes)\.[\w.]+)\((.*)\)", rest)):
        typ, op, rest = call[1], re.sub(r"^llvm\.|\.[ifp]\d+", "", call[2]), call[3]
    elif op in ("icmp", "fcmp"):
        typ, (test, _, rest) = "i1", rest.partition(" ")
    elif op in ("load", "getelementptr"):
        test, _, rest = rest.partition(", ")
        typ = test if op == "load" else "ptr"
    elif cast := re.fullmatch(r"(.*) to (\w+)", rest):
        rest, typ = cast.groups()
    arg_types, operands, labels = list[str](), list[str](), list[str]()
    for part in map(str.strip, _OPERAND.findall(rest)):
        first, _, second = part.partition(" ")
        if first == "label":
            labels.append(second)
        else:  # the second operand of a sum has no type written
            arg_types.append(first if second or not arg_types else arg_types[-1])
            operands.append(second or first)
    return Instruction(
        name, op, typ or (arg_types[-1] if name and arg_types else ""), operands, arg_types, text, test, tuple(labels)
    )


def _without_pairs(inst: Instruction, products: dict[str, Instruction]) -> list[Instruction]:
    """Return plain instructions in place of those of a checked product, which gives a pair that no vector holds.

    A product has overflowed if it is far from the product of floats, since wrapping changes it by at least 2**64.
    """
    if inst.name in products:
        return []
    part = re.fullmatch(rf"extractvalue \{{ i64, i1 \}} ({NAME.pattern}), ([01])", inst.text)
    if not part or part[1] not in products:
        return [inst]
    first, second = re.findall(r"i64 ([^,)]+)", products[part[1]].text.partition(_CHECKED_PRODUCT)[2])
    tag = f"%product.{inst.name.encode().hex()}"
    overflows = [
        f"{tag}.wrapped = mul i64 {first}, {second}",
        f"{tag}.first = sitofp i64 {first} to double",
        f"{tag}.second = sitofp i64 {second} to double",
        f"{tag}.result = sitofp i64 {tag}.wrapped to double",
        f"{tag}.true = fmul double {tag}.first, {tag}.second",
        f"{tag}.error = fsub double {tag}.true, {tag}.result",
        f"{tag}.square = fmul double {tag}.error, {tag}.error",
        f"{inst.name} = fcmp ogt double {tag}.square, {2.0**100:f}",
    ]
    lines = overflows if part[2] == "1" else [f"{inst.name} = mul i64 {first}, {second}"]
    return [_parse_instruction(f"  {line}") for line in lines]


class Function:
    def __init__(self, text: str) -> None:
        self.head, *lines, _ = text.split("\n")
        self.lines: dict[str, list[str]] = {}  # by label; the vectoriser edits these
        block: list[str] = []
        for line in filter(None, lines):
            if match := _LABEL.match(line):
                block = self.lines[f"%{match[1]}"] = []
            else:
                block.append(line)
        parsed = {label: [_located(line) for line in block] for label, block in self.lines.items()}
        products = {inst.name: inst for block in parsed.values() for inst in block if _CHECKED_PRODUCT in inst.text}
        self.blocks = {
            label: [part for inst in block for part in _without_pairs(inst, products)]
            for label, block in parsed.items()
        }
        self.instructions = {inst.name: inst for block in self.blocks.values() for inst in block if inst.name}
        self.successors = {label: block[-1].labels for label, block in self.blocks.items()}
        self.predecessors: dict[str, list[str]] = {label: [] for label in self.blocks}
        for label, targets in self.successors.items():
            for target in dict.fromkeys(targets):
                self.predecessors[target].append(label)

    def __str__(self) -> str:
        blocks = ("\n".join([f"{label[1:]}:", *lines]) for label, lines in self.lines.items())
        return "\n".join([self.head, *blocks, "}"])

    def phis(self, label: str) -> list[Instruction]:
        return [inst for inst in self.blocks[label] if inst.op == "phi"]

    @cached_property
    def loops(self) -> dict[str, set[str]]:
        """The blocks of each loop, by the label of its header."""
        order = {label: n for n, label in enumerate(reverse_postorder(next(iter(self.blocks)), self.successors))}
        loops: dict[str, set[str]] = {}
        for header in order:
            waiting = [label for label in self.predecessors[header] if order.get(label, -1) >= order[header]]
            while waiting:
                if (label := waiting.pop()) not in loops.setdefault(header, {header}):
                    loops[header].add(label)
                    waiting += self.predecessors[label]
        return loops

    def latches(self, header: str) -> list[str]:
        """Return the blocks from which a loop branches back to its header."""
        return [label for label in self.predecessors[header] if label in self.loops[header]]


def reverse_postorder(first: str, after: dict[str, tuple[str, ...]]) -> list[str]:
    """Return the labels so that each comes before its successors, apart from the back edges of loops."""
    seen, done, path = {first}, [], [(first, iter(after[first]))]
    while path:
        label = next((target for target in path[-1][1] if target in after and target not in seen), None)
        if label is None:
            done.append(path.pop()[0])
        else:
            seen.add(label)
            path.append((label, iter(after[label])))
    return done[::-1]


def constant(operand: str) -> int | None:
    """Return an operand's signed value, or None if it is not constant. True is -1: a lane with every bit set."""
    if operand.lstrip("-").isdigit():
        return int(operand)
    return {"true": -1, "false": 0, "undef": 0, "poison": 0, "null": 0}.get(operand)
