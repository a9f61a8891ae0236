"""Compiles random programs, and compares each line's answers with Python's.

For an hour, from seed 1:  python -m tests.strategies.user_code.ordinary_python.fuzz 60 1
"""

import argparse
import linecache
import math
import multiprocessing
import random
import re
import time
import warnings
from collections import Counter
from copy import deepcopy

import numpy as np
from numba import typeof, types
from numba.extending import overload

from bluffsim.sim.compiler import calls
from bluffsim.sim.compiler.backend.numba_config import pinned_config
from bluffsim.sim.compiler.backend.speedups import faster_compiling
from bluffsim.sim.compiler.checks import allowlist
from bluffsim.sim.compiler.desugar.runtime.polyfills import in_order, unwrap_optional
from bluffsim.sim.compiler.dict_type import Dict
from bluffsim.sim.compiler.jit import llvm_intrinsic
from bluffsim.sim.compiler.program import Program
from tests.strategies.user_code.ordinary_python import grammar

CASES, INPUTS = 20, 150  # for each program
ROOM = 2000  # numbers, for one answer
_NONE, _END, _ARRAY = -1e101, -1e102, -1e103  # marks among an answer's numbers
_files = iter(range(10**9))


def flattened(thing):
    """An answer as a list of numbers. Whole numbers and floats may mix, so of an array's type only the width counts."""
    if thing is None:
        return [_NONE]
    if isinstance(thing, int | float | np.generic):
        return [thing.item() if isinstance(thing, np.generic) else thing]
    if isinstance(thing, np.ndarray):
        return [_ARRAY, thing.itemsize, *thing.shape, *thing.ravel().tolist()]
    if isinstance(thing, str):
        return [*map(ord, thing), _END]
    items = sorted(thing) if isinstance(thing, set | frozenset) else thing.items() if isinstance(thing, dict) else thing
    return [*(number for item in items for number in flattened(item)), _END]


def _write(out, thing):
    """`flattened`, compiled. Row 0 of `out` counts the others, which each hold a float or a whole number."""

    def number(out, thing):
        out[0, 0] += 1
        out[out[0, 0], 0] = is_float
        if is_float:
            out.view(np.float64)[out[0, 0], 1] = thing
        else:
            out[out[0, 0], 1] = thing

    def array(out, thing):
        _write(out, _ARRAY)
        for fact in (thing.itemsize, *thing.shape):
            _write(out, fact)
        for item in thing.flat:
            _write(out, item)

    def each(out, thing):
        for item in thing:
            _write(out, item)
        _write(out, _END)

    def parts(out, thing):
        _write(out, thing[0])
        _write(out, thing[1:])

    is_float = isinstance(getattr(thing, "dtype", thing), types.Float)
    ways = {
        types.NoneType: lambda out, thing: _write(out, _NONE),
        types.Optional: lambda out, thing: _write(out, _NONE) if thing is None else _write(out, unwrap_optional(thing)),
        types.Number | types.Boolean: number,
        types.Array: array,
        types.UnicodeType: lambda out, thing: _write(out, [ord(letter) for letter in thing]),
        types.Set: lambda out, thing: _write(out, in_order(thing, False)),
        Dict: lambda out, thing: _write(out, thing.items()),
        types.BaseTuple: parts if getattr(thing, "count", 0) else lambda out, thing: _write(out, _END),
        types.IterableType: each,
    }
    return next((way for kind, way in ways.items() if isinstance(thing, kind)), None)


overload(_write, strict=False, jit_options={"boundscheck": True, "no_cpython_wrapper": True})(_write)


@llvm_intrinsic
def _show(context, out, thing):
    writer = context.resolve_value_type(_write)
    signature = writer.get_call_type(context, (out, types.unliteral(thing)), {})
    return signature, lambda target, builder, _, args: target.get_function(writer, signature)(builder, args)


def _compile(cases, sample):
    """The function both ways, or None for the compiled one, and the text that tells against each case."""
    lines, owners = [*grammar.HEAD.splitlines(), f"def f(which, out, {', '.join(sample)}):"], {}
    for which, case in enumerate(cases):
        lines.append(f"    if which == {which}:")
        owners |= dict.fromkeys(range(len(lines), len(lines) + len(case.lines) + 1), which)
        lines += [f"        {line}" for line in [*case.lines, "return"]]
    file, text = f"fuzz_{next(_files)}.py", "\n".join(lines) + "\n"
    linecache.cache[file] = (len(text), None, text.splitlines(keepends=True), file)
    exec(compile(text, file, "exec"), scope := {"__name__": "__main__", "show": _show})
    kinds = (types.int64, types.int64[:, ::1], *map(typeof, sample.values()))
    try:
        with pinned_config(), faster_compiling(), allowlist.recording_unknown() as notes:
            fast = Program(scope["f"]).clones(file[:-3]).of(scope["f"])
            fast.targetoptions["no_cpython_wrapper"] = False
            calls.compiled_for(fast, kinds)
    except Exception as error:  # numba has no one class for all that it refuses
        blamed = {}
        for part in str(error).split("-- and --"):
            for line in re.findall(rf'{file}(?:", line | \()(\d+)', part):
                blamed.setdefault(owners.get(int(line)), part)
        blamed.pop(None, None)
        return None, None, blamed or ({0: repr(error)} if len(cases) == 1 else {})
    scope["show"] = lambda out, thing: out.extend(flattened(thing))
    mine = [(owners.get(line), text) for text, _, line in notes if not lines[line - 1].strip().startswith("show(")]
    return scope["f"], fast.overloads[kinds].entry_point, dict(mine)


def outcomes(cases, given):
    """For each case: "refused", "unlisted", "raised", "agreed" or "differed", the case, and the reason."""
    if not cases:
        return
    plain, fast, against = _compile(cases, given[0])
    if fast is None:
        yield from (("refused", cases[which], text) for which, text in against.items())
        rest = [case for which, case in enumerate(cases) if which not in against]
        for part in [rest] if against else (rest[::2], rest[1::2]):
            yield from outcomes(part, given)
        return
    for which, case in enumerate(cases):
        yield ("unlisted", case, against[which]) if which in against else _compare(plain, fast, which, case, given)


def _compare(plain, fast, which, case, given):
    verdict, out = "raised", np.zeros((ROOM, 2), np.int64)
    for values in given:
        out[0], expected = 0, []
        try:
            fast(which, out, *deepcopy(values).values())
        except Exception:  # the run is then played as Python
            continue
        rows = out[1 : out[0, 0] + 1]
        found = [bits.view(float).item() if is_float else bits.item() for is_float, bits in rows]
        try:
            with warnings.catch_warnings(action="ignore"):
                plain(which, expected, *deepcopy(values).values())
        except Exception as error:
            expected = error
        if isinstance(expected, Exception) or not _same(found, expected, case):
            return "differed", case, _report(case, values, found, expected)
        verdict = "agreed"
    return verdict, case, ""


def _same(found, expected, case):
    if len(found) != len(expected):
        return False
    text = "\n".join(case.lines)
    tolerance = 0 if case.is_exact else 1e-5 if re.search(r"\bH\b|float32", text) else 1e-12
    return all(
        a == b
        or (a != a and b != b)
        or (float in (type(a), type(b)) and math.isclose(a, b, rel_tol=tolerance, abs_tol=tolerance))
        for a, b in zip(found, expected, strict=True)
    )


def _report(case, values, found, expected):
    used = [name for name in values if re.search(rf"(?<![\w.]){name}\b", "\n".join(case.lines))]
    lines = [f"{name} = {' '.join(repr(values[name]).split())}" for name in used]
    return "\n".join([*lines, *case.lines, f"# compiled: {found}"[:300], f"# Python:   {expected!r}"[:300]])


def check(forms, seed):
    """One program, with a case of each of these forms. Gives each outcome, with its form."""
    dice = random.Random(seed)
    made = [(grammar.case(form, dice, f"_{place}"), form) for place, form in enumerate(forms)]
    by_case = {id(case): form for case, form in made}
    for verdict, case, reason in outcomes([case for case, _ in made], [grammar.inputs(dice) for _ in range(INPUTS)]):
        yield verdict, by_case[id(case)], reason


def forms_for(seed):
    """Seeds that follow one another go through every form in turn."""
    turn, start = divmod(seed, math.ceil(len(grammar.ALL) / CASES))
    return random.Random(turn).sample(grammar.ALL, len(grammar.ALL))[start * CASES :][:CASES]


def _run(seed):
    return list(check(forms_for(seed), seed))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("minutes", type=float)
    parser.add_argument("seed", type=int, help="of the first program")
    given = parser.parse_args()
    end, seed, counts, told = time.monotonic() + 60 * given.minutes, given.seed, Counter(), set()
    tried, answered = set(), set()
    while time.monotonic() < end:
        # In another process, which may crash or hang, and which gives back the memory of what it compiled.
        with multiprocessing.Pool(1, maxtasksperchild=50) as pool:
            while time.monotonic() < end:
                seed += 1
                try:
                    found = pool.apply_async(_run, (seed - 1,)).get(timeout=240)
                except multiprocessing.TimeoutError:
                    counts["crashed"] += 1
                    print(f"# The program of seed {seed - 1} crashed or hung.\n", flush=True)
                    break
                counts.update(verdict for verdict, _, _ in found)
                tried.update(form for _, form, _ in found)
                answered.update(form for verdict, form, _ in found if verdict == "agreed")
                for verdict, form, reason in found:
                    if verdict == "differed" and form not in told:
                        told.add(form)
                        print(f"# Seed {seed - 1}, from {form!r}\n{reason}\n", flush=True)
    print(f"These forms never got as far as an answer: {sorted(tried - answered - told)}")
    tally = ", ".join(f"{count} {verdict}" for verdict, count in counts.most_common())
    print(f"Tried {seed - given.seed} programs with {counts.total()} expressions, each on {INPUTS} inputs: {tally}.")
    raise SystemExit(bool(counts["differed"] or counts["crashed"]))


if __name__ == "__main__":
    main()
