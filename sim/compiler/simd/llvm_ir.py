"""A function as LLVM prints it. llvmlite can read optimised code, but has no other way to change it."""

import re
from dataclasses import dataclass
from functools import cached_property

NAME = re.compile(r'%(?:"[^"]*"|[-\w$.]+)')
BITS = {"i1": 1, "i8": 8, "i16": 16, "i32": 32, "i64": 64, "ptr": 64, "float": 32, "double": 64}
FLOATS = ("float", "double")
CASTS = ("sext", "zext", "trunc", "ptrtoint", "inttoptr", "freeze")  # between whole numbers

UNDEFINED = ("undef", "poison")
_LABEL = re.compile(r'("[^"]*"|[-\w$.]+):')
_NOTES = re.compile(r", (?:align \d+|![\w.]+ !\d+)| #\d+$")
# What LLVM has proved of the lanes that get there, which does not hold of those that are carried along.
_PROMISES = re.compile(r"\b(?:nuw|nsw|nusw|exact|disjoint|nneg|samesign|inbounds|noundef|tail|range\([^)]*\)) ")
_OPERAND = re.compile(r'(?:"[^"]*"|\([^()]*\)|\[[^\[\]]*\]|[^,])+')


class NotVectorisableError(Exception):
    """The loop stays as it is, a lane at a time."""


@dataclass(eq=False)
class Instruction:
    """One instruction."""

    name: str
    op: str  # for a call of one of LLVM's own functions, its name, such as "smin"
    kind: str  # the type of the result
    operands: list[str]
    kinds: list[str]
    text: str  # of all but the name
    test: str = ""  # of a comparison; or the type that an address counts in
    labels: tuple[str, ...] = ()  # where a branch goes, or where a phi's operands come from

    def incoming(self, label: str) -> str:
        return self.operands[self.labels.index(label)]


def _step(line: str) -> Instruction:
    name, _, text = line.strip().partition(" = ") if line.startswith("  %") else ("", "", line.strip())
    text = _PROMISES.sub("", _NOTES.sub("", text))
    op, _, rest = text.partition(" ")
    kind = test = ""
    if op == "phi":
        pairs = re.findall(rf"\[ (.*?), ({NAME.pattern}) \]", rest)
        kind = rest.partition(" [ ")[0]
        return Instruction(
            name, op, kind, [p[0] for p in pairs], [kind] * len(pairs), text, "", tuple(p[1] for p in pairs)
        )
    if op == "call" and (call := re.fullmatch(r"(\w+) @((?:llvm|lanes)\.[\w.]+)\((.*)\)", rest)):
        kind, op, rest = call[1], re.sub(r"^llvm\.|\.[ifp]\d+", "", call[2]), call[3]
    elif op in ("icmp", "fcmp"):
        kind, (test, _, rest) = "i1", rest.partition(" ")
    elif op in ("load", "getelementptr"):
        test, _, rest = rest.partition(", ")
        kind = test if op == "load" else "ptr"
    elif cast := re.fullmatch(r"(.*) to (\w+)", rest):
        rest, kind = cast.groups()
    kinds, operands, labels = list[str](), list[str](), list[str]()
    for part in map(str.strip, _OPERAND.findall(rest)):
        first, _, second = part.partition(" ")
        if first == "label":
            labels.append(second)
        else:  # the second operand of a sum has no type written
            kinds.append(first if second or not kinds else kinds[-1])
            operands.append(second or first)
    return Instruction(
        name, op, kind or (kinds[-1] if name and kinds else ""), operands, kinds, text, test, tuple(labels)
    )


class Function:
    def __init__(self, text: str) -> None:
        self.head, *lines, _ = text.split("\n")
        self.lines: dict[str, list[str]] = {}  # by label. These are what is changed
        block: list[str] = []
        for line in filter(None, lines):
            if found := _LABEL.match(line):
                block = self.lines[f"%{found[1]}"] = []
            else:
                block.append(line)
        self.blocks = {label: [_step(line) for line in block] for label, block in self.lines.items()}
        self.instructions = {step.name: step for block in self.blocks.values() for step in block if step.name}
        self.successors = {label: block[-1].labels for label, block in self.blocks.items()}
        self.predecessors: dict[str, list[str]] = {label: [] for label in self.blocks}
        for label, targets in self.successors.items():
            for target in dict.fromkeys(targets):
                self.predecessors[target].append(label)

    def __str__(self) -> str:
        blocks = ("\n".join([f"{label[1:]}:", *lines]) for label, lines in self.lines.items())
        return "\n".join([self.head, *blocks, "}"])

    def phis(self, label: str) -> list[Instruction]:
        return [step for step in self.blocks[label] if step.op == "phi"]

    @cached_property
    def loops(self) -> dict[str, set[str]]:
        """The blocks of each, by its first."""
        place = {label: n for n, label in enumerate(reverse_postorder(next(iter(self.blocks)), self.successors))}
        loops: dict[str, set[str]] = {}
        for first in place:
            waiting = [label for label in self.predecessors[first] if place.get(label, -1) >= place[first]]
            while waiting:
                if (label := waiting.pop()) not in loops.setdefault(first, {first}):
                    loops[first].add(label)
                    waiting += self.predecessors[label]
        return loops

    def latches(self, first: str) -> list[str]:
        """Those from which a loop goes round again."""
        return [label for label in self.predecessors[first] if label in self.loops[first]]


def reverse_postorder(first: str, after: dict[str, tuple[str, ...]]) -> list[str]:
    """Each label comes before those that it leads to, unless it is going round a loop."""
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
    """With its sign, so that True is -1: a lane with every bit set."""
    if operand.lstrip("-").isdigit():
        return int(operand)
    return {"true": -1, "false": 0, "undef": 0, "poison": 0, "null": 0}.get(operand)
