"""Decides whether a lane loop can be vectorised, and finds its counters and reductions for `vectoriser`."""

from functools import cached_property

from bluffsim.sim.compiler.simd.llvm_ir import Function, Instruction, NotVectorisableError, constant, reverse_postorder
from bluffsim.sim.compiler.simd.widening import has_vector_form, is_hint

# The comparisons that a counter's latch can have, by its step and by whether the loop continues when they hold.
_TESTS = {(1, True): ("ne", "slt", "ult"), (1, False): ("eq", "sge", "uge")}
_TESTS |= {(-1, True): ("ne", "sgt", "ugt"), (-1, False): ("eq", "sle", "ule")}


class LaneLoop:
    """A loop of `high - low + extra` lanes, in which only counters and `or` reductions pass from lane to lane."""

    def __init__(self, function: Function, header: str) -> None:
        self.function, self.header, body = function, header, function.loops[header]
        exits = [(label, target) for label in body for target in function.successors[label] if target not in body]
        if len(function.predecessors[header]) != 2 or [label for label, _ in exits] != function.latches(header):
            raise NotVectorisableError("it can be left early")
        ((self.latch, self.exit),) = exits
        (self.preheader,) = (label for label in function.predecessors[header] if label != self.latch)
        blocks = _blocks_in_order(function, header)
        self.instructions = [inst for label in blocks for inst in function.blocks[label] if not is_hint(inst)]
        starts = (phi for label in blocks if label in function.loops for phi in function.phis(label))
        self.carried = [operand for phi in starts for operand in phi.operands]  # round this loop, or one inside it
        self._inside = {inst.name for inst in self.instructions}

        steps = {phi: induction_step(function, phi) if phi.typ == "i64" else None for phi in function.phis(header)}
        self.counters = {phi: step for phi, step in steps.items() if step is not None}
        loaded = self._following_from_lanes(set())
        scatters = [inst for inst in self.instructions if inst.op == "store" and inst.operands[1] in loaded]
        if unsupported := [*(inst for inst in self.instructions if not has_vector_form(inst)), *scatters]:
            raise NotVectorisableError(*unsupported)
        self.reductions = [phi for phi, step in steps.items() if step is None]
        self.finals = {self._final(phi): phi for phi in self.reductions}
        if any(phi.operands[0] in self._inside - self.finals.keys() for phi in function.phis(self.exit)):
            raise NotVectorisableError("the last lane's value is used after it")
        self.high, self.low, self.extra = self._count()

    @cached_property
    def varying(self) -> set[str]:
        """The values that are likely to need a vector. A phi may, even if all that comes into it is uniform."""
        phis = (inst for inst in self.instructions if inst.op == "phi" and inst.typ != "ptr")
        return self._following_from_lanes({phi.name for phi in phis if phi not in self.counters})

    def _following_from_lanes(self, varying: set[str]) -> set[str]:
        """Return these values, and all that follow from them or from what each lane loads."""
        indexes = {phi.name for phi in self.counters}
        for inst in self.instructions:
            is_indexed = not indexes.isdisjoint(inst.operands)
            if not varying.isdisjoint(inst.operands) or (inst.op == "load" and is_indexed):
                varying.add(inst.name)
            elif is_indexed:
                indexes.add(inst.name)
        return varying - {""}

    def start(self, phi: Instruction) -> str:
        return phi.incoming(self.preheader)

    def _final(self, reduction: Instruction) -> str:
        """Return the last value of a reduction. Raise unless it is only combined by `or` with each lane's result."""
        name, final = reduction.name, reduction.incoming(self.latch)
        while users := [inst for inst in self.instructions if name in inst.operands and inst is not reduction]:
            inst, *others = users
            if name == final or others or not (inst.op == "or" or (inst.op, *inst.operands[1:2]) == ("select", "true")):
                break
            name = inst.name
        if users or name != final:
            raise NotVectorisableError(f"{reduction.name} passes from lane to lane")
        return final

    def _count(self) -> tuple[str, str, int]:
        branch = self.function.blocks[self.latch][-1]
        if (test := self.function.instructions.get(branch.operands[0])) and test.op == "icmp":
            number, limit = test.operands
            if test.test in ("eq", "ne") and limit in self._inside:
                number, limit = limit, number
            for phi, step in self.counters.items():
                counts = number in (phi.name, phi.incoming(self.latch)) and limit not in self._inside
                if counts and test.test in _TESTS.get((step, branch.labels[0] == self.header), ()):
                    high, low = (limit, self.start(phi))[::step]
                    return high, low, int(number == phi.name)
        raise NotVectorisableError("it does not count its lanes")


def induction_step(function: Function, phi: Instruction) -> int | None:
    """Return the constant that each iteration adds to a phi, or None. LLVM may have copied the sum into branches."""

    def added(name: str, passed: set[str]) -> set[int | None]:
        inst = function.instructions.get(name)
        if inst and inst.op == "phi" and name not in passed:
            return set().union(*(added(operand, passed | {name}) for operand in inst.operands))
        return {constant(inst.operands[1]) if inst and inst.op == "add" and inst.operands[0] == phi.name else None}

    header = next(header for header in function.loops if phi in function.blocks[header])
    increments = (added(phi.incoming(latch), {phi.name}) for latch in function.latches(header))
    step, *others = set[int | None]().union(*increments)
    return None if others else step


def outline(function: Function, header: str) -> dict[str, tuple[str, ...]]:
    """Return a loop's blocks in order, each with its successors. An inner loop counts as its header."""
    after = {label: function.successors[label] for label in function.blocks if label in function.loops[header]}
    for label in [label for label in after if label in function.loops and label != header]:
        if header in (inner := function.loops[label]):
            raise NotVectorisableError("a loop has two entries")
        if label in after:
            leaving = (target for block in function.blocks if block in inner for target in function.successors[block])
            after = {block: targets for block, targets in after.items() if block == label or block not in inner}
            after[label] = tuple(target for target in leaving if target not in inner)
    return {label: after[label] for label in reverse_postorder(header, after)}


def _blocks_in_order(function: Function, header: str) -> list[str]:
    return [
        block
        for label in outline(function, header)
        for block in (_blocks_in_order(function, label) if label != header and label in function.loops else [label])
    ]
