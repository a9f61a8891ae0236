"""Lane loops made up at random, with every kind of step, branch and inner loop that a strategy might have."""

from random import Random

import numpy as np

from bluffsim.sim.compiler import bits, jit
from bluffsim.sim.compiler.lane_loops import lane_range
from bluffsim.sim.engine.batch.record import COLUMN_LENGTH

WHOLES = {"a": "i8", "b": "i8", "c": "i4", "d": "u4", "e": "i2", "f": "i2", "g": "u1"}
FLOATS = {"x": "f8", "y": "f4"}
COLUMNS = [(name + side, kind, COLUMN_LENGTH) for side in ("", "_out") for name, kind in (WHOLES | FLOATS).items()]
LAYOUT = np.dtype([*COLUMNS, ("table", "i8", 16), ("width", "i8"), ("rule", "i8"), ("chance", "f8")], align=True)
SCOPE = {"np": np, "lane_range": lane_range, "block_at": jit.record_at(LAYOUT), "__name__": __name__, **vars(bits)}

_NUMBERS = (
    0,
    1,
    2,
    3,
    7,
    13,
    15,
    100,
    255,
    256,
    32767,
    32768,
    65535,
    2**31 - 1,
    2**31,
    2**32 - 1,
    2**62,
    -1,
    -5,
    -32768,
)
_WHOLE = """{w} + {w}; {w} - {w}; {w} * {w}; {w} & {w}; {w} | {w}; {w} ^ {w}; {w} & {n}; {w} & 15; -{w}; ~{w}; abs({w})
{w} << ({w} & 7); {w} << ({w} & 63); {w} >> ({w} & 31); {w} >> ({w} & 63); {w} >> 3; {w} >> 20; {w} >> 40; {w} << 9
np.uint64({w}) >> np.uint64({w} & 63); min({w}, {w}); max({w}, {w}); min(np.uint64({w}), np.uint64({w})); {w} // 13
{w} % (({w} & 15) + 1); ({w} & 1023) // (({w} & 7) + 1); np.int16({w}); np.uint8({w}); np.uint32({w}); np.int32({w})
count_bits({w}); lowest_bit({w}); highest_bit({w}); trailing_zeros({w}); {w} if {b} else {w}; either({b}, {w}, {w}); {b}
int(min(max({f}, -1e6), 1e6)); {w} & usually_short(t.rule)"""
_FLOAT = """{f} + {f}; {f} * {f}; {f} - {f}; {f} / (abs({f}) + 1); float({w}); float({w} & 65535); np.float32({f})
min({f}, {f}); {f} if {b} else {f}; np.sqrt(abs({f})); np.floor({f}); float({b})"""
_FLAG = """{w} < {w}; {w} == {w}; {w} >= {n}; {w} != 0; {w} & 1 == 1; np.uint64({w}) < np.uint64({w}); {f} < {f}
{b} and {b}; {b} or {b}; not {b}; {b} != {b}; t.rule & 2 != 0; t.rule > 100"""
_FORMS = {kind: text.replace("\n", "; ").split("; ") for kind, text in zip("wfb", (_WHOLE, _FLOAT, _FLAG), strict=True)}
_LEAVES = {
    "w": [*(f"t.{name}[i]" for name in WHOLES), "p", "q", "p", "q", "t.rule", "t.width"],
    "f": ["t.x[i]", "t.y[i]", "z", "t.chance", "0.5"],
    "b": ["p > q", "t.e[i] < 0", "t.g[i] & 1 != 0"],
}


def _expression(random, kind, depth):
    if kind == "n" or (kind == "w" and random.random() < 0.1):
        return f"({random.choice(_NUMBERS)})"
    form = random.choice(_FORMS[kind] if depth and random.random() < 0.85 else _LEAVES[kind])
    first, *rest = form.split("{")
    text = first + "".join(_expression(random, part[0], max(depth - 1, 0)) + part[2:] for part in rest)
    return {"w": "np.int64({})", "f": "np.float64({})", "b": "({})"}[kind].format(text)


def _statements(random, depth, count, in_a_loop=False):
    for _ in range(count):
        whole, flag, kind = _expression(random, "w", 3), _expression(random, "b", 2), random.random()
        if depth and kind < 0.35:
            loops = random.random() < 0.4
            times = random.choice(["5", "t.rule & 7", "t.g[i] & 7"])
            yield f"for _ in range({times}):" if loops else f"if {flag}:"
            yield from ("    " + line for line in _statements(random, depth - 1, 2, in_a_loop or loops))
            if loops:
                yield f"    if {flag}: {random.choice(['break', 'continue'])}"
                yield f"    q += {_expression(random, 'w', 1)}"
            elif random.random() < 0.5:
                yield "else:"
                yield from ("    " + line for line in _statements(random, depth - 1, 1, in_a_loop))
        elif kind < 0.42 and not in_a_loop:
            yield f"p = t.table[{whole} & 15]"
        elif kind < 0.55:
            yield f"{random.choice(['z', 't.x_out[i]', 't.y_out[i]'])} = {_expression(random, 'f', 2)}"
        else:
            yield f"{random.choice(['p', 'q', f't.{random.choice(list(WHOLES))}_out[i]'])} = {whole}"


def source(seed):
    """Of an entry point, `run`, whose loop is over `lanes`."""
    random = Random(seed)
    body = [
        "anyone |= t.a[i] == t.b[i]",
        "p, q, z = np.int64(t.e[i]), np.int64(t.c[i] & 63), t.chance",
        *_statements(random, 2, 5),
    ]
    body += ["t.f_out[i] += p", "t.b_out[i] ^= q", "t.x_out[i] += z"]
    head = ["def run(address):", "t, anyone = block_at(address), False", "for i in lanes(t.width):"]
    return "\n    ".join([*head, *("    " + line for line in body), "return anyone"])


def block(seed):
    """With numbers of every size, and many at the edges of a type."""
    random, t = np.random.default_rng(seed), np.zeros(LAYOUT.itemsize + 64, np.uint8)
    t = t[-t.ctypes.data % 64 :][: LAYOUT.itemsize].view(LAYOUT)
    for name in LAYOUT.names:
        shape = t[name].shape
        numbers = random.integers(-(2**63), 2**63, shape) >> random.integers(0, 64, shape)
        numbers = np.where(random.random(shape) < 0.3, random.choice(_NUMBERS, shape), numbers)
        t[name] = random.normal(size=shape) * 10 if t[name].dtype.kind == "f" else numbers.astype(t[name].dtype)
    t["width"] = random.choice([0, 5, 32, 77, 256, 256])
    return t
