"""Finds the instructions that are cheaper in wider lanes than they need, because their neighbours are wide.

Converting a vector between widths costs more than an operation on it. For each width, the choice of which instructions
are at least that wide is a minimum cut (Stone, 1977): an edge is cut where a value must be converted.
"""

from collections import defaultdict
from collections.abc import Collection, Hashable, Sequence

import numpy as np

from bluffsim.sim.compiler.simd.llvm_ir import BITS, CASTS, FLOATS, Instruction
from bluffsim.sim.compiler.simd.widths import WidthAnalysis

_WIDE, _NARROW = "wide", "narrow"  # the source and the sink
_OPERATION, _CONVERSION, _FORCED = 4, 20, 10**6  # the costs


def wider_lanes(
    instructions: Sequence[Instruction], varying: Collection[str], needed: WidthAnalysis, min_width: int
) -> dict[Instruction, int]:
    """Return the best width for those instructions where it is more than `needed`.

    `varying` names the values that are vectors, since those that are the same in all lanes are never converted.
    """
    by_name = {inst.name: inst for inst in instructions if inst.name in varying}

    def maker(name: str) -> Instruction | None:
        inst = by_name.get(name)
        return maker(inst.operands[0]) if inst and inst.op in CASTS else inst if inst and inst.typ != "i1" else None

    vectors = [inst for inst in instructions if (inst.name in varying or inst.op == "store") and inst.op not in CASTS]
    vectors = [inst for inst in vectors if needed.of[inst] > 1]
    uses = [(made, inst) for inst in vectors for made in dict.fromkeys(map(maker, inst.operands)) if made]
    widths: dict[Instruction, int] = {}
    for width in (width for width in (32, 64) if width > min_width):
        edges: dict[tuple[Hashable, Hashable], int] = defaultdict(int)
        for inst in vectors:
            if needed.of[inst] >= width:
                edges[_WIDE, inst] = _FORCED
            else:
                edges[inst, _NARROW] = _cost_when_wide(inst) if _largest_width(inst) >= width else _FORCED
        for made, user in uses:  # a value is converted once, however many use it
            source = (_WIDE if BITS[made.typ] >= width else _NARROW) if made.typ in FLOATS else made
            target = (_WIDE if BITS[user.arg_types[0]] >= width else _NARROW) if user.op == "store" else user
            edges[target, (made, _WIDE)] = edges[(made, _NARROW), target] = _FORCED
            edges[(made, _WIDE), source] = edges[source, (made, _NARROW)] = _CONVERSION
        wide = _source_side(edges)
        widths |= {inst: width for inst in vectors if inst in wide and needed.of[inst] < width}
    return widths


def _largest_width(inst: Instruction) -> int:
    return BITS[inst.arg_types[0] if inst.op in ("icmp", "sitofp", "uitofp", "store") else inst.typ]


def _cost_when_wide(inst: Instruction) -> int:
    return _OPERATION * {"mul": 4, "icmp": 2, "select": 2, "phi": 2}.get(inst.op, 1)


def _source_side(edges: dict[tuple[Hashable, Hashable], int]) -> set[Hashable]:
    """Return the nodes on the source's side of a minimum cut."""
    from scipy.sparse import csgraph, csr_array  # only a compile needs it, and it is slow to import

    nodes = list(dict.fromkeys([_WIDE, _NARROW, *(node for edge in edges for node in edge)]))
    number = {node: place for place, node in enumerate(nodes)}
    ends = np.array([[number[node] for node in edge] for edge in edges], np.int32).reshape(-1, 2).T
    graph = csr_array((np.array([*edges.values()], np.int32), tuple(ends)), (len(nodes), len(nodes)))
    unused = graph - csgraph.maximum_flow(graph, 0, 1).flow
    return {nodes[place] for place in csgraph.breadth_first_order(unused > 0, 0, return_predecessors=False)}
