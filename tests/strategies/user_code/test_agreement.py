"""Compiled, a strategy gives what it gives as plain Python, or else raises or is not compiled."""

import numpy as np
import pytest
from numba import njit, types

from bluffsim import InputError
from bluffsim.cheat import lay, make_cards
from bluffsim.sim.compiler import calls
from bluffsim.sim.compiler.program import Program

ORDINARY_PYTHON = """
STEPS, TABLE = [1, 0.5, 2], [[1, 2], [0.5, 3]]

def ways(n):
    return 1 if n < 2 else n * ways(n - 1)

def even(n):
    return True if n == 0 else odd(n - 1)

def odd(n):
    return False if n == 0 else even(n - 1)

def step(place, steps=STEPS, *, scale=2):
    return steps[place % 3] * scale

def play(view):
    held = np.array([view.hand.count(rank) for rank in range(15)])
    cards = view.hand.of(np.argmax(held), 2) or view.hand.lowest
    if cards and not view.my_pile - view.my_pile:
        rank = view.allowed.below(np.argmax(held)).lowest
    return lay(cards, rank)

def doubt(view, nerve=0.3, wary=False, least=2):
    view.memory[view.mover.seat] += view.count
    near = [rank for rank in view.hand if abs(rank - view.rank) < least]
    least += np.array([rank for rank in view.allowed])[0]
    if any([other.hand_size < 3 for other in view.opponents]) and even(sum(view.hand)):
        return not wary
    weight = step(len(near) + least) * TABLE[view.turn % 2][view.count % 2]
    weight *= ways(view.count) / math.comb(5, view.count)
    return view.dice.random() * sum(STEPS + STEPS) < nerve * weight + view.memory[view.mover.seat] / 9
"""


def test_ordinary_python_plays_the_same_either_way(rows_of):
    compiled = rows_of(ORDINARY_PYTHON, options=":nerve=0.9")
    assert compiled.equals(rows_of(None, compile=False, options=":nerve=0.9"))
    assert not compiled["calls_1"].equals(rows_of(None, options=":nerve=0.1")["calls_1"])


def compiled(source):
    """A function of `n`, as plain Python and compiled as a strategy is."""
    scope = {"__name__": "__main__"}
    exec(f"import math, numpy as np\nSMALL, W = np.array([100], np.int8), np.ones(3)\n{source}", scope)
    inner = Program(scope["f"]).clones("test").of(scope["f"])
    calls.compiled_for(inner, (types.int64,))
    return scope["f"], njit(lambda n: inner(n))


@pytest.mark.parametrize(
    ("source", "fine", "not_fine"),
    [
        ("def f(n):\n    if n:\n        x = 5\n    return x", 1, 0),
        ("def f(n):\n    for i in range(n):\n        last = i\n    return last", 3, 0),
        ("def f(n): return 2 ** n", 62, -1),
        ("def f(n): return pow(10, n)", 18, 19),
        ("def f(n): return n * n", 3 * 10**9, 4 * 10**9),
        ("def f(n): return n + n", 2**62 - 1, 2**62),
        ("def f(n): return -n - n - 1", 2**62 - 1, 2**62),
        ("def f(n): return 3 << n", 61, 62),
        ("def f(n): return 1024 >> n", 63, 64),
        ("def f(n): return SMALL[0] + n", 27, 28),
        ("def f(n): return math.log(n) + math.sqrt(n)", 1, 0),
        ("def f(n): return (n / 1) ** 0.5", 4, -4),
        ("def f(n): return int(1e18 * n)", 9, 10),
        ("def f(n): return math.comb(n, n // 2)", 66, 67),
        ("def call(g, n): return g(n)\ndef f(n): return call(lambda i: W[i], n)", 2, 3),
        ("def f(n): return 0.0 if n == 0 else 1 + f(n - 1) / (2 + n * n)", 500, -1),
    ],
)
def test_what_numba_would_get_wrong_raises(source, fine, not_fine):
    plain, fast = compiled(source)
    assert fast(fine) == plain(fine)
    with pytest.raises((ArithmeticError, IndexError, UnboundLocalError)):
        fast(not_fine)


@pytest.mark.parametrize(
    ("source", "fine", "not_fine"),
    [
        ("def f(n): return W.flat[n]", -3, 3),
        ("def f(n):\n    a = np.ones((2, 2)).T\n    a.flat[n] = 5\n    return a[1, 1]", -1, -5),
        ("def f(n):\n    a = np.zeros(3)\n    a += W[:n]\n    return a[2]", 1, 2),
        ("def f(n): return np.add(W[:n], 1, np.zeros(3))[2]", 3, 2),
        ("def f(n): return np.take(np.eye(3), n, axis=0)[2]", 2, 3),
        ("def f(n): return np.delete(W, np.array([n]))[0]", 2, 3),
        ("def f(n): return np.lib.stride_tricks.as_strided(W, (2,), (8 * n,))[1]", 2, 3),
        ("def f(n): return np.lib.stride_tricks.as_strided(W, (2,), (8 * n,))[1]", 0, -1),
        ("def f(n): return np.frombuffer(W, np.float64, 1, 8 * n)[0]", 0, -1),
    ],
)
def test_it_reads_and_writes_only_its_own_memory(source, fine, not_fine):
    plain, fast = compiled(source)
    assert fast(fine) == plain(fine)
    with pytest.raises((IndexError, ValueError)):
        fast(not_fine)


def test_an_empty_array_holds_nothing_of_earlier_ones():
    _, fast = compiled("def f(n):\n    total = np.full(n, 7.0).sum()\n    return np.empty(n) + 0 * total")
    assert not np.any([fast(9), fast(9)])


@pytest.mark.parametrize(
    ("test", "cause"),
    [
        ("view.hand is NO_CARDS", "compare with =="),
        ("~view.is_lead == 0", "write 'not'"),
        ("[rank for rank in {view.rank, view.count}][0] == 2", "sorted"),
        ("len(range(view.count / 2)) > 0", "whole number is needed"),
        ("(view.memory[0] > 0) + (view.memory[1] > 0) > 1", r"int\(a\) \+ int\(b\)"),
        ("len(view.allowed & view.hand) > 0", "cannot do Ranks & Cards"),
        ("view.dice.position[99] > 0", "memory that is not its own"),
        ("view.memory.ctypes.data > 0", "memory that is not its own"),
    ],
)
def test_what_would_mean_something_else_is_refused(rows_of, test, cause):
    with pytest.raises(InputError, match=cause):
        rows_of(f"def doubt(view): return {test}")


def test_a_list_of_whole_numbers_does_not_round_a_fraction(rows_of):
    with pytest.raises(InputError, match=r"start it with 0\.0.\n.*line 4"):
        rows_of(
            "def doubt(view):\n    scores = [0] * 3\n    scores[view.turn % 3] += view.luck\n    return scores[0] > 0"
        )


def test_plain_python_refuses_mixed_kinds_too():
    cards = make_cards("2 2 K")
    with pytest.raises(TypeError):
        cards.ranks & cards
    with pytest.raises(TypeError, match="must be Cards"):
        lay([2, 2], 2)


def test_a_whole_parameter_refuses_a_fraction(rows_of):
    with pytest.raises(InputError, match=r"whole number\. To allow fractions, write its default as 0\.0"):
        rows_of("def doubt(view, nerve=0): return view.luck < nerve", options=":nerve=0.4")
    assert rows_of("def doubt(view, nerve: float = 0): return nerve == 0.4", False, options=":nerve=0.4")[
        "calls_2"
    ].all()
