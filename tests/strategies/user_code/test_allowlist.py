"""What is listed as known to agree gives Python's answer when compiled, or raises. For more, see
ordinary_python/fuzz.py.
"""

import functools
import math
import random
from collections import Counter

import pytest
from numba import types

from bluffsim.sim.compiler import calls
from bluffsim.sim.compiler.checks import allowlist, exact_math, forms
from bluffsim.sim.compiler.desugar.builtin_macros import MACROS, METHOD_MACROS
from bluffsim.sim.compiler.program import Program
from bluffsim.sim.user_code.importing import run_file
from tests.strategies.user_code.ordinary_python import fuzz, grammar


def test_every_entry_has_a_generator():
    used = {kind for form in map(forms.parse, allowlist.FORMS) for kind in (*form.kinds, *form.keywords.values())}
    assert used - {"item"} <= grammar.GENERATORS.keys()
    assert used <= forms.KINDS.keys() | forms.HELD.keys()
    text = "\n".join(grammar.ALL)
    assert [name for name in [*(each.__name__ for each in MACROS), *METHOD_MACROS] if f"{name}(" not in text] == []
    for form in grammar.ALL:
        compile("\n".join(grammar.case(form, random.Random(1)).lines), "<case>", "exec")


@pytest.mark.parametrize("seed", [0, 1])
def test_random_programs_agree(seed):
    found = list(fuzz.check(fuzz.forms_for(seed), seed))
    assert [reason for verdict, _, reason in found if verdict == "differed"] == []
    assert Counter(verdict for verdict, _, _ in found)["agreed"] > fuzz.CASES / 2


def verdicts(texts):
    """Each text is some statements and an expression, over the variables of `grammar.inputs`."""
    cases = {}
    for place, text in enumerate(texts):
        *steps, last = text.replace("$", f"c{place}").split("; ")
        cases[text] = grammar.Case([*steps, f"r{place} = {last}", f"show(out, r{place})"], is_exact=True)
    dice, by_case = random.Random(1), {id(case): text for text, case in cases.items()}
    found = fuzz.outcomes(list(cases.values()), [grammar.inputs(dice) for _ in range(400)])
    return {by_case[id(case)]: (verdict, reason) for verdict, case, reason in found}


MENDED = {
    "containers": [
        "$ = [1]; $.append((n if p else None) or 1); $.append(2); $[2]",
        "$ = [1]; $.append(n if p else x); $.append(2); $[2]",
        "$ = Counter(); $[n] += 0.5; $[m] += 1; $[n]",
        "$ = Counter([x, x]); $[x] -= y; $[x]",
        "$ = defaultdict(int); $[x] += y; $[x], len($)",
        "[n, m] == ROWS",
        "$ = ROWS[:]; $ += ROWS; $_ = ROWS.copy(); $_.append(n); $, $_, ROWS * m + [a], [b] + ROWS",
        "range(n, 9, 2)[m], range(9, m, -2)[n:], range(7)[::-1][m:n], range(n)[-1]",
        "$ = {k: [] for k in range(3)}; $[n].append((m, x)); $[2] = $.pop(0); $[2].append((a, y)); $, $.get(m, [])",
        "$ = dict.fromkeys((2, n, 1), []); $[1].append(m); $_ = {**$, m: [7]}; $_[2].append(a); del $_[n]; $, $_",
        "$ = {n: 0, m: 1}; $_ = $.values(); $[2] = x; $.setdefault(1, 5); $, sum($_), 5 in $_, dict($).pop(3, -1)",
        "$ = {0: 1, 1: 2}; [$.setdefault(n, $.pop(k)) for k in $ if k == m]",
        "$ = [[0], [1], [2]]; $.pop(n); $.append([m]); $[1:1] = [[a]]; $_ = [[b] for _ in range(9)]; $, $_",
        "$ = [(k * n % 3, k) for k in range(m * 9)]; sorted($, key=lambda pair: pair[0], reverse=p), [n] * p",
        "$ = defaultdict(int); $[0] = 1; [$[k + n] for k in $]",
        "$ = defaultdict(int); $[0] = 1; [$[k + n] for k in $.keys()]",
        "$ = defaultdict(int); $[0] = 1; [$[v + n] for v in $.values()]",
        "$ = defaultdict(int); $[0] = 1; [$[k + n] for k, _ in $.items()]",
        "$ = Counter(J); max($.values()), sum($.values()), n in $.keys(), sorted($.values()), Counter($.values())[1]",
        "$ = [x, y, 0.5]; $.sort(); $",
    ],
    "numbers": [
        "[round(k / 20 + n, 1) for k in range(20)], round(x, n), round(25 * n, -1)",
        "[round(np.float64(k / 20), 1) for k in range(20)]",
        "round(same(x), 2)",
        *("x**3", "-a", "a // b", "a / b", "a == x", "max(x, y)", "sum([a, b])", "operator.add(a, b)"),
        *(
            "math.sin(x)",
            "math.floor(I[n])",
            "[v for v, _ in enumerate(J, a)]",
            "float(H[n]) * 0.1",
            "H[n] > 0.1",
            "statistics.mean(v for v in range(n))",
            "round(a)",
            "np.round(a, -1)",
            "(-1) ** a",
            "p / b",
            "(x if p else -1) ** a",
            "I[n] * (x if p else m)",
            "a - (x if p else m)",
            "(a if p else x) % 7",
        ),
    ],
    "arrays": [
        *(
            "np.clip(J, x, 4.0)",
            "J**n",
            "F[I > 0]",
            "F.astype(int)",
            "F.argmax()",
            "N.reshape(-1)[n]",
            "I // -1",
            "N[ROWS]",
        ),
        "M -= M[0]; M",
        "M @ J",
        "np.array([a < b, x]), np.sum((p, n))",
        "_, $ = max((v > 0, v) for v in range(n)); F[$]",
        *("F**0.5 >= 0", "I * (x if p else m)", "np.sum((a, x if p else m))"),
        *("I % J", "a % J", "np.mod(a, n)", "$ = I + 0; $ %= n; $"),
        "F[1:] = F[:-1]; F",
        "(J if p else I)[J] = 1; J",
        "F.sum(), (np.arange(300) * x).mean()",
    ],
}


@pytest.mark.parametrize("group", MENDED)
def test_what_numba_gets_wrong_is_mended(group):
    assert verdicts(MENDED[group]) == dict.fromkeys(MENDED[group], ("agreed", ""))


def test_what_is_not_listed_says_what_to_write():
    advice = {
        "np.exp(I > 0)": "astype(int)",
        "(F[0] > 0) * p + (F[1] > 0) * p": "int(a) + int(b)",
        "K[0] * 2": "int8",
        "H[0] * same(x)": "float32",
        "$ = np.full(2, x if p else 0); $[0] = 0.5; $": "dtype=float",
        "F // 0.1": "'//'",
        "n.item()": "item()",
        "len({x: 1, y: 2})": "whole numbers or texts",
        "statistics.mean(J)": "fmean()",
        "list(itertools.accumulate(F > 0))": "int(a) + int(b)",
        "math.copysign(x, y)": "copysign()",
        "np.absolute([I[0] != 1, 0.5][:n])": "int(",
        "np.interp(p, F, J)": "interp()",
        "(x if p else n) % (J == 1)": "float(...)",
        "round(F[0] > 0)": "round()",
        "np.array([a < b, x][:n])": "int(...)",
        "np.sign(U)": "uint8",
        "np.arange(n, dtype=bool)": "arange()",
        "(I > 0) % (x if p else n)": "float(...)",
        "J ** (x if p else n)": "float(...)",
        "statistics.mean([F[0] > 0, x])": "int(",
        "statistics.mean((F[0] > 0, x))": "int(...)",
        "$ = [x]; $.append(F[0] > 0); $": "int(a) + int(b)",
        "sum((v > 0 for v in F), p)": "int(...)",
        "np.exp(n if a else p)": "int(...)",
        "str(n if a else p)": "int(...)",
        "f'{max(n, p)}'": "int(...)",
        "F[[n, p][m]]": "int(...)",
        "N[0, n if a else p]": "int(...)",
        "$ = ROWS; N[$]": "module-level list",
        "same(ROWS) == (n, m)": "module-level list",
    }
    found = verdicts(advice)
    assert {text: verdict for text, (verdict, _) in found.items()} == dict.fromkeys(advice, "unlisted")
    assert [text for text in advice if advice[text] not in found[text][1]] == []


def test_what_breaks_numba_gets_a_plain_message():
    causes = {
        "{1, n or None}": "cannot hold None",
        "$ = {1}; $.add(n or None); $": "cannot hold None",
        "$ = {1}; $.add(x); $": "start it with a float",
        "$ = {1}; $ |= {x}; $": "start it with a float",
        "[n or None] == [m]": "may hold None",
        "$ = [(n or None, 1)]; (m, 1) in $": "may hold None",
        "$ = (n or None, 1); m in $": "may hold None",
        "$ = TABLE; $ += 1; $": "outlives",
    }
    found = verdicts(causes)
    assert [text for text in causes if causes[text] not in found[text][1]] == []


def test_a_difference_is_found(monkeypatch):
    monkeypatch.setattr("bluffsim.sim.compiler.checks.strict.repair", lambda state: False)
    ((verdict, program),) = verdicts(["round(7 / 20 + n, 1)"]).values()
    assert verdict == "differed" and "# Python:" in program


def compiled(source, tmp_path):
    (path := tmp_path / "bot.py").write_text(f"import functools, numpy as np\n{source}\n")
    plain = run_file(str(path)).f
    fast = Program(plain).clones(tmp_path.name).of(plain)
    fast.targetoptions["no_cpython_wrapper"] = False
    calls.compiled_for(fast, (types.int64,))
    return fast


@pytest.mark.parametrize(
    "source",
    [
        "def up(a): a[0] += 1\ndef f(n): up(T[n])",
        "def up(a=A): a[:] = 1\ndef f(n): up()",
        "def f(n): T[n].flat[0] = 1",
        "def f(n): T[n].reshape(1, 2)[0, 0] = 1",
        "def f(n): T[n].T.ravel()[0] = 1",
        "def f(n): np.asarray(T[n])[0] = 1",
        "def f(n): np.flip(T[n])[0] = 1",
        "def f(n): np.expand_dims(T[n], 0)[0, 0] = 1",
        "def f(n): (A if n else np.ones(2)).fill(1)",
        "L = [1]\ndef f(n):\n    mine = L\n    mine += L",
        "@functools.cache\ndef box(): return [0]\ndef up(a): a[0] += 1\ndef f(n): up(box())",
    ],
)
def test_a_change_to_what_outlives_the_call_is_not_listed(source, tmp_path):
    with allowlist.recording_unknown() as notes:
        try:
            compiled(f"A = np.zeros(2); T = (A, A)\n{source}", tmp_path)
        except Exception as error:  # numba has no one class for all that it refuses
            notes.append(str(error))
    assert "outlives" in str(notes) or "readonly" in str(notes)


def test_sums_are_compensated_from_python_3_12(monkeypatch, tmp_path):
    monkeypatch.setattr(exact_math, "COMPENSATES", True)
    source = "def f(n): return sum([0.1] * n), sum(0.1 for _ in range(n)), sum(v for v in np.full(n, 0.1))"
    in_turn = functools.reduce(float.__add__, [0.1] * 10)
    assert compiled(source, tmp_path)(10) == (math.fsum([0.1] * 10), 1.0, in_turn) and in_turn != 1.0
