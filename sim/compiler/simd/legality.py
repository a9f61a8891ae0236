"""What a lane loop is made of, and whether its lanes can be taken together."""

from bluffsim.sim.compiler.simd.llvm_ir import Function, Instruction, NotVectorisableError, constant, reverse_postorder
from bluffsim.sim.compiler.simd.widening import checked

# The tests for going round again that a counter can have, by its step and by whether they hold or fail.
_TESTS = {(1, True): ("ne", "slt", "ult"), (1, False): ("eq", "sge", "uge")}
_TESTS |= {(-1, True): ("ne", "sgt", "ugt"), (-1, False): ("eq", "sle", "ule")}


class LaneLoop:
    """It has `most - least + more` lanes. From one to the next pass only counters, and findings such as `anyone`."""

    def __init__(self, function: Function, first: str) -> None:
        self.function, self.first, body = function, first, function.loops[first]
        exits = [(label, target) for label in body for target in function.successors[label] if target not in body]
        if len(function.predecessors[first]) != 2 or [label for label, _ in exits] != function.latches(first):
            raise NotVectorisableError("it can be left early")
        ((self.last, self.exit),) = exits
        (self.before,) = (label for label in function.predecessors[first] if label != self.last)
        blocks = _blocks_in_order(function, first)
        self.instructions = [step for label in blocks for step in function.blocks[label] if checked(step)]
        starts = (phi for label in blocks if label in function.loops for phi in function.phis(label))
        self.carried = [operand for phi in starts for operand in phi.operands]  # round this loop, or one inside it
        self._inside = {step.name for step in self.instructions}

        steps = {phi: induction_step(function, phi) if phi.kind == "i64" else None for phi in function.phis(first)}
        self.counters = {phi: step for phi, step in steps.items() if step is not None}
        self.reductions = [phi for phi, step in steps.items() if step is None]
        self.finals = {self._final(phi): phi for phi in self.reductions}
        if any(phi.operands[0] in self._inside - self.finals.keys() for phi in function.phis(self.exit)):
            raise NotVectorisableError("what the last lane worked out is used after it")
        self.most, self.least, self.more = self._count()

    def start(self, phi: Instruction) -> str:
        return phi.incoming(self.before)

    def _final(self, finding: Instruction) -> str:
        """It must only be joined by `or` to what each lane finds."""
        name, final = finding.name, finding.incoming(self.last)
        while users := [step for step in self.instructions if name in step.operands and step is not finding]:
            step, *others = users
            if name == final or others or not (step.op == "or" or (step.op, *step.operands[1:2]) == ("select", "true")):
                break
            name = step.name
        if users or name != final:
            raise NotVectorisableError(f"{finding.name} passes from lane to lane")
        return final

    def _count(self) -> tuple[str, str, int]:
        branch = self.function.blocks[self.last][-1]
        if (test := self.function.instructions.get(branch.operands[0])) and test.op == "icmp":
            number, limit = test.operands
            if test.test in ("eq", "ne") and limit in self._inside:
                number, limit = limit, number
            for phi, step in self.counters.items():
                counts = number in (phi.name, phi.incoming(self.last)) and limit not in self._inside
                if counts and test.test in _TESTS.get((step, branch.labels[0] == self.first), ()):
                    most, least = (limit, self.start(phi))[::step]
                    return most, least, int(number == phi.name)
        raise NotVectorisableError("it does not count its lanes")


def induction_step(function: Function, phi: Instruction) -> int | None:
    """What is added each round to a phi that only counts. LLVM may have copied the sum into several branches."""

    def added(name: str, passed: set[str]) -> set[int | None]:
        step = function.instructions.get(name)
        if step and step.op == "phi" and name not in passed:
            return set().union(*(added(operand, passed | {name}) for operand in step.operands))
        return {constant(step.operands[1]) if step and step.op == "add" and step.operands[0] == phi.name else None}

    first = next(first for first in function.loops if phi in function.blocks[first])
    rounds = (added(phi.incoming(last), {phi.name}) for last in function.latches(first))
    step, *others = set[int | None]().union(*rounds)
    return None if others else step


def outline(function: Function, first: str) -> dict[str, tuple[str, ...]]:
    """A loop's blocks in order, and where each leads. An inner loop counts as its first block."""
    after = {label: function.successors[label] for label in function.blocks if label in function.loops[first]}
    for label in [label for label in after if label in function.loops and label != first]:
        if first in (inner := function.loops[label]):
            raise NotVectorisableError("a loop has two ways in")
        if label in after:
            leaving = (target for block in function.blocks if block in inner for target in function.successors[block])
            after = {block: targets for block, targets in after.items() if block == label or block not in inner}
            after[label] = tuple(target for target in leaving if target not in inner)
    return {label: after[label] for label in reverse_postorder(first, after)}


def _blocks_in_order(function: Function, first: str) -> list[str]:
    return [
        block
        for label in outline(function, first)
        for block in (_blocks_in_order(function, label) if label != first and label in function.loops else [label])
    ]
