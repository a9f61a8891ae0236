"""Random lines of Python, built from the list of what is known to agree, and awkward values to run them on."""

import math
import random
import re
from typing import NamedTuple

import numpy as np
from numba.core.utils import BINOPS_TO_OPERATORS

from bluffsim.sim.compiler.checks.allowlist import FORMS

HEAD = """import bisect, builtins, dataclasses, enum, functools, heapq, itertools, math, operator, statistics, typing
import numpy as np
from collections import Counter, defaultdict
Slot = enum.IntEnum("Slot", "FIRST SECOND")
class Pair(typing.NamedTuple):
    first: int
    second: float
STEPS, WEIGHTS, TABLE = [1, 0.5, 3], {1: 0.5, 2: 1, -1: 2.5}, np.array([0.5, -2.0, 0.35, 7.0])
ROWS = [1, 0]
def same(given): return given
"""

# What each kind of value may be written as. `item` is of one family in each case, so that containers can hold it.
GENERATORS = {
    "anything": "simple; list; set; dict; optional; range",
    "none": "None",
    "member": "Slot.FIRST; (Slot.SECOND if p else Slot.FIRST)",
    "text": "'ab'; ''; ('b' if p else 'abc'); str(n)",
    "stable": "'stable'; 'mergesort'",
    "infinity": "'inf'; '-inf'",
    "simple": "number; item; item; optional; text; (item, item); [item, item][:n]",
    "optional": "(None if rarely else int); (number if p else None)",
    "rarely": "n == 3; a == b; x > 1e9; not len(I)",
    "int": "a; b; n; m; 2; -1; I[n]; member; (a if rarely else n); same(b)",
    "truth": "True; False; flag",
    "whole": "n; m; n; 2; 0; p; n * 21; (n if rarely else p)",
    "float": "x; y; 0.5; n / 20; F[n]; F[0]; same(x); (x if rarely else F[m]); STEPS[n]",
    "fraction": "float",
    "flag": "p; (a < b); (F[0] > 0); (I[n] != 1)",
    "number": "int; int; float; float; flag; (n if rarely else x); (x if rarely else n)",
    "real": "number; number; number; H[n]",
    "numpys": "I[n]; F[n]; H[n]; K[n]",
    "integers": "int; ints",
    "small": "K[n]; U[n]",
    "stored": "number; number; number; number; small; H[n]",
    "flags": "mask; mask; (M > 0)",
    "ints": "I; J; I[::-1]; M",
    "floats": "F; G; F[::-1]; N; N.T; TABLE",
    "bits": "n; a; flag; ints; flags",
    "reals": "ints; floats; floats; H",
    "array": "reals; reals; reals; flags",
    "operand": "real; stored; array; array; array; table",
    "wide": "number; ints; floats; flags",
    "table": "array; array; K; U; N; N.reshape(1, -1, 2)",
    "contiguous": "I; F; M; N; H",
    "flat": "F.flat; M.flat; N.T.flat",
    "vector": "I; J; F; G; F[::-1]; I[1:]",
    "matrix": "M; N; N.T",
    "grid": "matrix; matrix; (M > 0)",
    "plane": "grid; H.reshape(2, -1); K.reshape(-1, 2)",
    "cube": "N.reshape(1, -1, 2); M.reshape(2, 1, -1)",
    "hypercube": "N.reshape((1, -1, 2, 1))",
    "places": "J; J[:2]; np.abs(J)",
    "mask": "(I > 0); (F < G); (J[1:] == 1)",
    "vectors": "(vector, vector); (vector, mask); [F, G, F]",
    "matrices": "(matrix, matrix); (M, M > 0)",
    "size": "n; m; 2; -1",
    "axis": "0; 1; -1; n",
    "shape": "size; (size, size)",
    "dtype": "builtins.int; builtins.float; builtins.bool; np.float32; np.int64",
    "counting": "builtins.int; builtins.float; np.float32; np.int64",
    "slice": "slice(end, end); slice(end, end, end); slice(1, None); slice(None, -1)",
    "end": "n; m; None; -1",
    "place": "n; m; 0; slice",
    "list": "[item, item, item][:n]; [item, item]; [item for _ in J]",
    "tuple": "(item, item, item); (item,); (n, x)",
    "set": "{item, item}; set(list)",
    "dict": "{item: value for _ in range(n)}; {item: value, item: value}",
    "entries": "{item: 1, item: 2}.keys(); {v: item for v in range(n)}.values()",
    "range": "range(n); range(m, n); range(n, m, -2)",
    "iterator": "iter(list); iter(range)",
    "items": "list; tuple; range; vector; dict; simples",
    "numbers": "[number, number, number][:n]; (number, number); range; vector; [v / 10 for v in range(n + 9)]",
    "simples": "list; list; numbers; (item, item); [text, text]",
    "wholes": "{a, b, n}",
    "more": "list; (item, item)",
    "value": "n; 2",
    "alike": "OWNER",
}
GENERATORS = {kind: text.split("; ") for kind, text in GENERATORS.items()}
FAMILIES = ["a; n; m; 1", "n; m; 1", "x; y; n / 2", "x; 0.5; n", "(n if p else None); m; 1", "(n, x); (m, y); (1, 0.5)"]
FAMILIES += ["p; n > 0", "text"]

# What is rewritten before numba sees it, and so is not on the list, and steps that go wrong only together.
TEMPLATES = """
sorted(simples); sorted(simples, reverse=p); sorted(numbers, key=abs); sorted(set); tuple(items); frozenset(list)
max(numbers, key=lambda v: v % 3, default=None); min((v for v in numbers if v > n), default=number); max(tuple, tuple)
sum(v * number for v in numbers); sum((v > 0 for v in numbers), number); math.prod(numbers); math.fsum(numbers)
any(v > number for v in numbers); all(v for v in simples); next((v for v in simples if v), None)
list(map(abs, numbers)); list(filter(None, simples)); list(reversed(items)); dict(zip(list, numbers))
list(zip(items, items, strict=p)); list(enumerate(items, start=int)); [v for v in set(list)]
heapq.nlargest(size, numbers); heapq.nsmallest(size, simples); functools.reduce(operator.sub, numbers)
bisect.bisect_left(numbers, number); bisect.bisect_right(numbers, number); operator.neg(number)
statistics.mean(numbers); statistics.fmean(numbers); statistics.median(numbers)
math.factorial(whole); math.perm(whole, whole); math.log(number, number); math.isclose(number, number)
list(itertools.accumulate(numbers)); list(itertools.pairwise(list)); list(itertools.chain(list, list))
list(itertools.combinations(list, 2)); list(itertools.product(list, range))
Counter(simples).most_common(size); Counter(list)[item]; Counter(list).total(); WEIGHTS.get(number, number)
c = Counter() | c[size] += number | c[size] += 1 | list(c.items())
c = Counter(list) | c[item] -= number | list(c.values())
c = defaultdict(builtins.int) | c[number] += number | c[size] | list(c.items())
c = defaultdict(builtins.float) | c[size] += number | list(c.items())
c = [1] | c.append(optional or 1) | c.append(2) | c.insert(size, 3) | c.pop(), c
c = [1] | c.append(n if p else x) | c.append(2) | c.extend([3]) | c.reverse() | c
c = [optional] | c.append(2) | c.count(2), c.index(2), 2 in c, c == c[::-1], c
c = set() | c.add(item) | c.add(item) | c
c = dict() | c[item] = number | c
c = {1} | c.add(n if p else x) | c.add(2) | c
c = {1} | c.add(optional or 1) | c.add(2) | len(c), 2 in c
c = {1: optional} | c[2] = 2 | c[size] = None | c.get(size), c[2], list(c.values())
c = {} | c[optional] = 1 | c[2] = 2 | len(c), c[2]
c = (optional, 2) if p else (1, optional) | c[size], c == (1, 2), 2 in c
c = Pair(int, number) | c._replace(first=n) < c, c.second
c = number | c += number | c *= number | c
c = list | d = c | d += list | c
c = matrix | c -= c[size] | c
c = vector | c[slice] = c[slice] | c
c = vector | c[1:] += c[:-1] | c
c = vector | c[places] += 1 | c
c = matrix | c[:, size] = c[size] | c
c = np.array([number, number]) | c[0] += 0.5 | c
c = np.full(2, number) | c[0] = 0.5 | c
np.clip(operand, number, number); np.clip(operand, None, wide); array.clip(number, number); np.clip(numbers, 0, 1)
np.round(wide, size); np.around(wide); floats.round(2); round(float, 1); round(float, size); round(x * y, n + 9)
reals @ reals; np.dot(wide, wide); np.matmul(array, array); np.inner(vector, reals); vector.dot(vector)
np.array([vector, vector]); np.fromiter((v for v in numbers), dtype); vector.tolist(); np.absolute(numbers)
np.amax(grid, axis=axis); np.amin(array); grid.min(axis=axis); np.mean(grid, axis=axis); grid.std(axis)
np.any(grid, axis=axis); grid.all(axis=axis); np.sum(numbers); np.mean(numbers); np.argmax(numbers); np.sort(numbers)
np.sum(np.linspace(x, y, 300) ** 2); f'{int}-{text}'; matrix[ROWS]; list == ROWS; (n, m) == ROWS
"""
TEMPLATES = [each.replace(" | ", "\n") for line in TEMPLATES.strip().splitlines() for each in line.split("; ")]
TEMPLATES += [f"operator.{each.__name__}(int, int)" for each in BINOPS_TO_OPERATORS.values()]
ALL = [*FORMS, *TEMPLATES]

# Where a float's last digit may differ: numpy has its own code for these, which varies with the processor.
INEXACT = re.compile(
    r"np\.(exp|log|sin\b|sinh|cos|tan|arctan|power|dot|inner|matmul|linalg|average|interp|linspace)|\.dot|@|\*\*|pow\("
    r"|(sum|mean|std)\(.*axis|statistics\.f?mean|math\.(hypot|fsum|l?gamma)"
)
_KIND = re.compile(r"(?<![\w.'])[a-z]+(?![\w('=])")
# How to use what cannot be shown as it is. In Python, an empty array holds whatever was there before.
_SHOWN = {r"^np\.empty": "{}.shape", r"^slice\(": "F[{}]", r"\.dtype$": "np.ones(1, {})", r"^list\(\)": "{} + [n]"}
_LITERAL_KINDS = ("dtype", "counting", "stable", "infinity", "none", "vectors", "matrices")  # which get no variable
_NESTS = {"number": "number", "real": "number", "operand": "array", "array": "array", "simple": "number"}
_INNER = {
    kind: [form for form in FORMS if re.match(start, form) and not INEXACT.search(form)]
    for kind, start in (
        ("number", r"stored \S+ stored|(abs|m..|round|math\.\w+)\(n|int\("),
        ("array", r"operand \S+ op"),
    )
}


class Case(NamedTuple):
    lines: list[str]  # of which those that start with `show(` give its results
    is_exact: bool


def case(form: str, dice: random.Random, tag: str = "") -> Case:
    """Each operand gets a variable. Those that can change are shown afterwards."""
    generators = GENERATORS | {"item": dice.choice(FAMILIES).split("; ")}
    lines, kinds = [], []

    def written(kind: str, nests: bool = False) -> str:
        if kind not in generators:
            return kind
        choices = _INNER[_NESTS[kind]] if nests and kind in _NESTS and dice.random() < 0.15 else generators[kind]
        text = dice.choice(choices).replace("OWNER", kinds[0] if kinds else "")
        text = _KIND.sub(lambda found: written(found[0]), text)
        return text if choices is generators[kind] and " " not in text else f"({text})"

    def operand(found: re.Match) -> str:
        if found[0] not in generators:
            return f"{found[0]}{tag}" if found[0] in "cd" else found[0]
        text = written(found[0], nests=True)
        if found[0] in _LITERAL_KINDS or text.lstrip("-").isdigit():
            return text if text[0] != "-" else f"({text})"
        kinds.append(found[0])
        lines.append(f"v{len(kinds)}{tag} = {text}")
        return f"v{len(kinds)}{tag}"

    *steps, last = _KIND.sub(operand, form).splitlines()
    last = next((shown.format(last) for pattern, shown in _SHOWN.items() if re.search(pattern, form)), last)
    is_a_statement = bool(re.search(r"^del | \S*(?<![=!<>])= ", last))
    lines += [*steps, *([last] if is_a_statement else [f"r{tag} = {last}", f"show(out, r{tag})"])]
    if kinds and (is_a_statement or re.match(r"(list|set|dict)\.|\w+\.(sort|fill)\(\w*\)", form)):
        lines.append(f"show(out, v1{tag})" if kinds[0] != "flat" else "show(out, (F, M, N))")
    return Case(lines, not INEXACT.search(form))


_INTS = [0, 1, -1, 2, 3, -7, 25, 63, 64, 2**31, 2**53 + 1, 2**62, 2**63 - 1, -(2**63)]
_FLOATS = [0.0, -0.0, 1.0, -1.0, 0.5, 2.5, -1.5, 0.1, 0.35, 2.675, 1e-300, 2.0**53, 1e19, 1e308, math.inf, -math.inf]


def inputs(dice: random.Random) -> dict:
    """Half are ordinary, so that most lines get as far as an answer."""
    awkward, length = dice.choice([0, 0, 0.2, 0.7]), dice.choice([0, 1, 2, 3, 4, 4, 4, 4, 11])

    def whole():
        return dice.choice(_INTS) if dice.random() < awkward else dice.randint(-3, 5)

    def fraction():
        is_awkward = dice.random() < awkward
        return (
            dice.choice([*_FLOATS, math.nan, math.nan])
            if is_awkward
            else dice.choice([whole() / 2, dice.uniform(-1, 3)])
        )

    def array(item, dtype, *shape):
        shape = shape or [length if dice.random() > awkward / 4 else dice.randrange(4)]
        with np.errstate(all="ignore"):
            return np.array([item() for _ in range(math.prod(shape))]).astype(dtype).reshape(shape)

    shape = (dice.choice([length, 2]), dice.choice([length, 2]))
    return {
        **{"a": whole(), "b": whole(), "n": dice.randint(-2, 4), "m": dice.randint(-2, 4), "p": dice.random() < 0.5},
        **{"x": fraction(), "y": fraction(), "F": array(fraction, float), "G": array(fraction, float)},
        **{"I": array(whole, int), "J": array(lambda: dice.randint(-1, 2), int), "H": array(fraction, np.float32)},
        **{"K": array(lambda: 50 * whole() % 256, np.int8), "U": array(lambda: whole() % 256, np.uint8)},
        **{"M": array(whole, int, *shape), "N": array(fraction, float, *shape)},
    }
