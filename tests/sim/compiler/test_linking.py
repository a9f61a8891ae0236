"""A user's own numba code works as ever, though it was first compiled on the way to an entry point."""

import re

import numba
import pytest

from bluffsim.sim.compiler import cache
from bluffsim.sim.compiler.backend import optimiser
from bluffsim.sim.compiler.jit import entry_point
from tests.processes import PATIENCE, python

SCRIPT = """
import numba, numpy as np
from bluffsim.sim.compiler.jit import entry_point as entry

@numba.vectorize
def twice(n): return 2 * n
@numba.vectorize(cache=True)
def thrice(n): return 3 * n
def more(n): raise NotImplementedError
numba.extending.overload(more, jit_options={"cache": True})(lambda n: lambda n: n + 1)

def run(address): return twice(5) + thrice(5) + more(np.int64(5))
print(entry("key", lambda: run).call(0), twice(np.arange(3)), thrice(4), numba.njit(lambda n: more(twice(n)))(4))
"""
# Machine code that leans on the process which made it.
LEANING = """
import numba
from bluffsim.sim.compiler.jit import entry_point as entry

@numba.njit(_nrt=True)
def even(n): return n == 0 or odd(n - 1)
@numba.njit(_nrt=True)
def odd(n): return n != 0 and even(n - 1)
@numba.njit(parallel=True, _nrt=True)
def total(count):
    found = 0
    for n in numba.prange(count):
        found += n
    return found

@numba.njit
def thread(): return numba.get_thread_id()

def asking(address): return thread() == 0
def recursing(address): return even(10)
def threading(address): return total(10)
print(*(entry(run.__name__, lambda: run).call(0) for run in (asking, recursing, threading)))
"""


def test_what_was_compiled_on_the_way_can_be_called_and_cached(tmp_path):
    (tmp_path / "script.py").write_text(SCRIPT)
    for caches in ("first", "second"):  # the second finds numba's own cache
        with python("script.py", cwd=tmp_path, BLUFFSIM_CACHE=tmp_path / caches) as process:
            assert process.wait(PATIENCE) == 0, process.said()
        assert process.said()[0] == "31 [0 2 4] 12 9\n"


def test_a_second_process_runs_what_the_first_compiled(tmp_path):
    (tmp_path / "script.py").write_text(LEANING)
    for _ in range(2):
        with python("script.py", cwd=tmp_path, BLUFFSIM_CACHE=tmp_path / "cache") as process:
            assert process.wait(PATIENCE) == 0, process.said()
        assert process.said()[0] == "1 1 45\n"


@pytest.mark.parametrize("parallel", [False, True])
def test_references_are_counted_atomically_only_where_threads_start(parallel, monkeypatch, tmp_path):
    monkeypatch.setenv("BLUFFSIM_CACHE", str(tmp_path))
    texts, parse = [], optimiser.binding.parse_assembly
    monkeypatch.setattr(optimiser.binding, "parse_assembly", lambda text: texts.append(text) or parse(text))

    @numba.njit(parallel=parallel, _nrt=True)
    def total(count):
        lists = [[n] for n in range(count)]
        found = 0
        for n in numba.prange(count):
            found += lists[n][0]
        return found

    entry_point(cache.digest("references", parallel), lambda: lambda address: total(9))
    entry = [text for text in texts if "%Header = type" not in text][-1]  # the memory pool is parsed after it
    assert "@NRT_MemInfo_call_dtor" in entry
    assert bool(re.search(r"atomicrmw|call .*\.atomic\.", entry)) == parallel
