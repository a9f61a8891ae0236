"""What a lane loop is made of, and whether its lanes can be taken together."""

from bluffsim.sim.jit.vectors.code import Function, Step, UnsuitedError, constant, in_order
from bluffsim.sim.jit.vectors.steps import checked

# The tests for going round again that a counter can have, by its step and by whether they hold or fail.
_TESTS = {(1, True): ("ne", "slt", "ult"), (1, False): ("eq", "sge", "uge")}
_TESTS |= {(-1, True): ("ne", "sgt", "ugt"), (-1, False): ("eq", "sle", "ule")}


class LaneLoop:
    """It has `most - least + more` lanes. From one to the next pass only counters, and findings such as `anyone`."""

    def __init__(self, function: Function, first: str) -> None:
        self.function, self.first, body = function, first, function.loops[first]
        exits = [(label, target) for label in body for target in function.after[label] if target not in body]
        if len(function.before[first]) != 2 or [label for label, _ in exits] != function.last_blocks(first):
            raise UnsuitedError("it can be left early")
        ((self.last, self.exit),) = exits
        (self.before,) = (label for label in function.before[first] if label != self.last)
        blocks = _blocks_in_order(function, first)
        self.steps = [step for label in blocks for step in function.blocks[label] if checked(step)]
        starts = (phi for label in blocks if label in function.loops for phi in function.phis(label))
        self.carried = [operand for phi in starts for operand in phi.operands]  # round this loop, or one inside it
        self._inside = {step.name for step in self.steps}

        steps = {phi: step_of(function, phi) if phi.kind == "i64" else None for phi in function.phis(first)}
        self.counters = {phi: step for phi, step in steps.items() if step is not None}
        self.findings = [phi for phi, step in steps.items() if step is None]
        self.finals = {self._final(phi): phi for phi in self.findings}
        if any(phi.operands[0] in self._inside - self.finals.keys() for phi in function.phis(self.exit)):
            raise UnsuitedError("what the last lane worked out is used after it")
        self.most, self.least, self.more = self._count()

    def start(self, phi: Step) -> str:
        return phi.coming_from(self.before)

    def _final(self, finding: Step) -> str:
        """It must only be joined by `or` to what each lane finds."""
        name, final = finding.name, finding.coming_from(self.last)
        while users := [step for step in self.steps if name in step.operands and step is not finding]:
            step, *others = users
            if name == final or others or not (step.op == "or" or (step.op, *step.operands[1:2]) == ("select", "true")):
                break
            name = step.name
        if users or name != final:
            raise UnsuitedError(f"{finding.name} passes from lane to lane")
        return final

    def _count(self) -> tuple[str, str, int]:
        branch = self.function.blocks[self.last][-1]
        if (test := self.function.steps.get(branch.operands[0])) and test.op == "icmp":
            number, limit = test.operands
            if test.test in ("eq", "ne") and limit in self._inside:
                number, limit = limit, number
            for phi, step in self.counters.items():
                counts = number in (phi.name, phi.coming_from(self.last)) and limit not in self._inside
                if counts and test.test in _TESTS.get((step, branch.labels[0] == self.first), ()):
                    most, least = (limit, self.start(phi))[::step]
                    return most, least, int(number == phi.name)
        raise UnsuitedError("it does not count its lanes")


def step_of(function: Function, phi: Step) -> int | None:
    """What is added each round to a phi that only counts. LLVM may have copied the sum into several branches."""

    def added(name: str, passed: set[str]) -> set[int | None]:
        step = function.steps.get(name)
        if step and step.op == "phi" and name not in passed:
            return set().union(*(added(operand, passed | {name}) for operand in step.operands))
        return {constant(step.operands[1]) if step and step.op == "add" and step.operands[0] == phi.name else None}

    first = next(first for first in function.loops if phi in function.blocks[first])
    rounds = (added(phi.coming_from(last), {phi.name}) for last in function.last_blocks(first))
    step, *others = set[int | None]().union(*rounds)
    return None if others else step


def outline(function: Function, first: str) -> dict[str, tuple[str, ...]]:
    """A loop's blocks in order, and where each leads. An inner loop counts as its first block."""
    after = {label: function.after[label] for label in function.blocks if label in function.loops[first]}
    for label in [label for label in after if label in function.loops and label != first]:
        if first in (inner := function.loops[label]):
            raise UnsuitedError("a loop has two ways in")
        if label in after:
            leaving = (target for block in function.blocks if block in inner for target in function.after[block])
            after = {block: targets for block, targets in after.items() if block == label or block not in inner}
            after[label] = tuple(target for target in leaving if target not in inner)
    return {label: after[label] for label in in_order(first, after)}


def _blocks_in_order(function: Function, first: str) -> list[str]:
    return [
        block
        for label in outline(function, first)
        for block in (_blocks_in_order(function, label) if label != first and label in function.loops else [label])
    ]
